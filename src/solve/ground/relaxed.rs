//! What can be reached if nothing is ever undone, in the terms of the model.

use super::Grounding;
use super::atoms::{Atoms, Literal, Quantity};
use super::compile::{Program, Reachable};
use super::regression::IndexedFacts;
use crate::base::{Budget, HashMap, HashSet, Meter, Stop};
use crate::pddl::model::{GroundAtom, GroundFluent, Problem};
use crate::solve::task::{Bounds, Interval};
use crate::solve::tuning;

pub(crate) struct Relaxed {
    /// By goal: whether it is out of reach.
    pub(crate) missed: Vec<bool>,
    /// Those that can be true, with the static ones.
    pub(crate) facts: IndexedFacts,
    pub(crate) fact_count: usize,
    /// By predicate.
    is_static: Vec<bool>,
    /// The changeable facts that are never false.
    lasting: HashSet<GroundAtom>,
    /// Of the fluents that are not constant.
    ranges: HashMap<GroundFluent, Interval>,
    /// In a problem with timed changes: the facts that hold no sooner than some time after now.
    pub(crate) earliest: HashMap<GroundAtom, f64>,
}

/// Where bounding the numbers takes too long, they may take any value.
fn explore(atoms: &Atoms, program: &Program, budget: &Budget, meter: &mut Meter) -> Result<(Reachable, Bounds), Stop> {
    match Reachable::with_bounds(atoms, program, &mut budget.limited_to_steps(tuning::BOUNDED_REACH_STEPS).meter()) {
        Err(Stop::Work) => {
            Ok((Reachable::new(atoms, program, meter)?, Bounds(vec![Interval::ALL; program.values.len()])))
        }
        ended => ended,
    }
}

impl Grounding {
    /// By goal: whether it is out of reach, with bounds on the numbers. That is no proof.
    pub(crate) fn missed_goals(&mut self, problem: &Problem, epsilon: f64, budget: &Budget) -> Result<Vec<bool>, Stop> {
        let explore = |atoms: &_, program: &Program, meter: &mut _| explore(atoms, program, budget, meter);
        Ok(self.relax((problem, epsilon), &problem.goal_parts(), &mut budget.meter(), explore)?.0)
    }

    /// `None` if no goal is missed.
    pub(crate) fn relaxed(
        &mut self,
        problem: &Problem,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Option<Relaxed>, Stop> {
        let explore = |atoms: &_, program: &Program, meter: &mut _| explore(atoms, program, budget, meter);
        let meter = &mut budget.meter();
        let (missed, reachable, bounds) = self.relax((problem, epsilon), &problem.goal_parts(), meter, explore)?;
        if !missed.contains(&true) {
            return Ok(None);
        }
        let (is_static, tuples) = (self.statics.predicates.clone(), self.atoms.predicate.len());
        meter.afford(300 * (tuples + problem.world.facts.len()))?;
        let times =
            if problem.world.timed.is_empty() { Vec::new() } else { self.earliest_facts(problem, epsilon, meter)? };
        let statics = problem.world.facts.iter().filter(|fact| is_static[fact.predicate.index()]);
        let (mut facts, mut lasting, mut earliest) =
            (IndexedFacts::new(&problem.model, statics), HashSet::default(), HashMap::default());
        for atom in (1..tuples as u32).filter(|&atom| reachable.can_hold(Literal::new(atom, true))) {
            meter.spend(16)?;
            let Some(fact) = self.fact_of(atom) else { continue };
            facts.set(&fact, true);
            earliest.extend(times.get(atom as usize).filter(|&&time| time > 0.0).map(|&time| (fact.clone(), time)));
            lasting.extend((!reachable.can_hold(Literal::new(atom, false))).then_some(fact));
        }
        let ranges = self.atoms.quantities.iter().zip(bounds.0).filter_map(|(quantity, range)| match quantity {
            Quantity::Fluent(fluent) => Some((fluent.clone(), range)),
            _ => None,
        });
        let fact_count = tuples + problem.world.facts.len();
        Ok(Some(Relaxed { missed, facts, fact_count, is_static, lasting, ranges: ranges.collect(), earliest }))
    }
}

impl Relaxed {
    pub(crate) fn can_be(&self, fact: &GroundAtom, holds: bool) -> bool {
        match holds {
            false if !self.is_static[fact.predicate.index()] => !self.lasting.contains(fact),
            _ => self.facts.holds(fact) == holds,
        }
    }

    /// It is empty if the fluent never has a value.
    pub(crate) fn range(&self, problem: &Problem, fluent: &GroundFluent) -> Interval {
        let constant = || Interval::point(problem.world.values.get(fluent).copied().unwrap_or(f64::NAN));
        self.ranges.get(fluent).copied().unwrap_or_else(constant)
    }
}
