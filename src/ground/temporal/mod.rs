//! The tasks of a problem with durative actions or timed changes.

mod durations;
mod footprint;
mod operators;
mod rewrite;
mod windows;

use super::Grounding;
use super::atoms::{Clause, Kind, Literal, Marker, Quantity};
use super::compile::{Program, Reachable, compile};
use crate::base::{Budget, HashMap, Meter, Stop};
use crate::model::{GroundChange, Problem};
use crate::task::timing::{Duration, Move, Phase, Timing, to_ticks};
use crate::task::{Expr, NONE, Task};
use durations::Chooser;
use footprint::Footprints;
use operators::{OperatorBuilder, Operators};

/// Which durative actions get a separate start and end, so that others can happen in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    /// Only those that cannot be described as one step.
    Fewest,
    /// Also those that provide something only while they run.
    Envelopes,
    All,
}

pub(crate) struct Temporal<'g> {
    pub(crate) task: Task,
    pub(crate) timing: Timing<'g>,
    pub(crate) grounding: &'g Grounding,
}

/// The operators, with the markers that are true at first.
type Built = (Operators, Vec<Literal>);

impl Grounding {
    /// Compiles the problem. `None` means that the goal is out of reach with this split, which proves nothing.
    pub(crate) fn temporal(
        &mut self,
        problem: &Problem,
        split: Split,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Option<Temporal<'_>>, Stop> {
        let mut meter = budget.meter();
        let (mut goal, metric) = self.goal_and_metric(problem, &mut meter)?;
        let timely = self.timely_actions(problem, &mut meter)?;
        let (built, markers) = self.operators(problem, Some(split), &timely, epsilon, &mut meter)?;
        let due: Vec<Literal> =
            (0..problem.world.timed.len() as u32).map(|at| self.atoms.marker(Marker::TimedDue, at)).collect();

        let footprints = Footprints::new(self);
        let timed: Vec<_> = problem
            .world
            .timed
            .iter()
            .map(|timed| (to_ticks(timed.time), footprints.of_timed(&timed.change)))
            .collect();
        // The goal is tested after the last timed change, so those that touch it must be seen through.
        let goal_reads = footprints.of_condition(&problem.goal.condition, &problem.goal.variables);
        let touches_goal =
            |uses: &[(u32, _)]| uses.iter().any(|used| goal_reads.binary_search_by_key(&used.0, |read| read.0).is_ok());
        goal.extend(timed.iter().zip(due).filter(|(timed, _)| touches_goal(&timed.1)).map(|(_, due)| !due));
        goal.extend(&built.at_rest);

        let program = self.program(problem, &built, markers, goal, metric);
        let reachable = Reachable::new(&self.atoms, &program, &mut meter)?;
        if !program.goal.iter().all(|&literal| reachable.can_hold(literal)) {
            return Ok(None);
        }
        let (task, numbering) = compile(&self.atoms, &program, &reachable, &mut meter)?;
        if task.breaks_an_invariant(&task.init) {
            return Ok(None);
        }
        let translate = |bounds: &[Expr]| bounds.iter().map(|bound| numbering.expr(bound)).collect();
        let durations = built
            .durations
            .iter()
            .map(|bounds| Duration { at_least: translate(&bounds.at_least), at_most: translate(&bounds.at_most) });
        let running = problem
            .world
            .running
            .iter()
            .filter_map(|running| Some((self.action_of(running)?, to_ticks(running.ends_at))));
        let resource = |literal: &Literal| self.fact_of(literal.atom()).map_or(NONE, |fact| footprints.of_fact(fact));
        let timing = Timing {
            durations: durations.collect(),
            moves: built.moves,
            charged_time: built.list.iter().map(|operator| operator.time).collect(),
            resources: numbering.literal_of[..task.basic_facts].iter().map(resource).collect(),
            timed,
            running: running.collect(),
            epsilon: to_ticks(epsilon).max(1),
            time_weight: numbering.time_weight,
            footprints: self.actions.list.iter().map(|_| Default::default()).collect(),
            describe: Box::new(move |action| footprints.of_action(action)),
        };
        Ok(Some(Temporal { task, timing, grounding: self }))
    }

    /// Proves the goal out of reach, if a relaxation that allows every overlap and duration can.
    pub(crate) fn refute_temporal(&mut self, problem: &Problem, budget: &Budget) -> Result<Option<String>, Stop> {
        let mut meter = budget.meter();
        let (goal, metric) = self.goal_and_metric(problem, &mut meter)?;
        let timely = self.timely_actions(problem, &mut meter)?;
        for allowed in [vec![true; timely.len()], timely] {
            let (built, markers) = self.operators(problem, None, &allowed, 1.0, &mut meter)?;
            let program = self.program(problem, &built, markers, goal.clone(), metric.clone());
            let reachable = Reachable::new(&self.atoms, &program, &mut meter)?;
            if !goal.iter().all(|&literal| reachable.can_hold(literal)) {
                let why = self.why_unreachable(problem, &reachable);
                let late = allowed.iter().position(|&allowed| !allowed).map(|action| self.step(action as u32));
                return Ok(Some(
                    late.map_or(why.clone(), |step| format!("{why}; actions such as {step} fit in no time window")),
                ));
            }
        }
        Ok(None)
    }

    fn program<'b>(
        &self,
        problem: &Problem,
        built: &'b Operators,
        markers: Vec<Literal>,
        goal: Vec<Literal>,
        metric: Expr,
    ) -> Program<'b> {
        Program {
            clauses: &built.clauses,
            operators: built.list.clone(),
            init: [self.true_literals(problem), markers].concat(),
            values: self.values_in(&problem.world),
            goal,
            invariants: built.invariants.clone(),
            metric,
            keep_irrelevant: false,
        }
    }

    /// With no `split`, the operators are loose ones for a test of reachability.
    fn operators(
        &mut self,
        problem: &Problem,
        split: Option<Split>,
        allowed: &[bool],
        epsilon: f64,
        meter: &mut Meter,
    ) -> Result<Built, Stop> {
        let envelopes = if split == Some(Split::Envelopes) {
            self.envelopes()
        } else {
            vec![split == Some(Split::All); allowed.len()]
        };
        let running: Vec<_> = problem
            .world
            .running
            .iter()
            .filter_map(|running| Some((self.action_of(running)?, running.duration)))
            .collect();
        let timed = self.timed_clauses(problem);
        let linear = |atom: u32| match self.atoms.kind(atom) {
            Kind::Compare(comparison) if comparison.expr.as_linear().is_some() => Some(comparison.clone()),
            _ => None,
        };
        // The goal was grounded last, and its comparisons matter most.
        let targets =
            (self.atoms.predicate.len() as u32..self.atoms.len() as u32).rev().filter_map(linear).take(256).collect();
        let chooser = Chooser {
            actions: &self.actions,
            duration: self.atoms.variable(Quantity::Duration),
            shortest: epsilon,
            targets,
        };
        let mut builder =
            OperatorBuilder { atoms: &mut self.atoms, actions: &self.actions, chooser, built: Operators::default() };
        for index in (0..allowed.len() as u32).filter(|&index| allowed[index as usize]) {
            meter.spend(32)?;
            if index % 4096 == 4095 {
                meter.hold(builder.built.clauses.bytes() * 2)?;
            }
            if split.is_some() {
                builder.add_action(index, envelopes[index as usize])
            } else {
                builder.add_loosely(index)
            }
        }
        let mut markers = Vec::new();
        for (number, (action, duration)) in (allowed.len() as u32..).zip(running) {
            let marker = builder.atoms.marker(Marker::Running, number);
            builder.add_end(action, marker, Some(Expr::constant(duration)), None);
            markers.extend(builder.guard_markers(action).into_iter().chain([marker]));
        }
        let schema = self.data.model.actions.len() as u32;
        for (subject, clause) in (0..).zip(timed) {
            let due = builder.atoms.marker(Marker::TimedDue, subject);
            markers.push(due);
            // A change that helps nothing may still have to be let pass, inside an invariant that mentions it.
            builder.built.invariants.extend((split == Some(Split::All)).then(|| (!due, Vec::new())));
            builder.push(vec![clause], schema, 0.0, Move { phase: Phase::Timed, subject, duration: 0 });
        }
        Ok((builder.built, markers))
    }

    /// Each timed change happens once, after the earlier changes of the same thing.
    fn timed_clauses(&mut self, problem: &Problem) -> Vec<Clause> {
        let timed = &problem.world.timed;
        let mut previous = HashMap::default();
        let clause = |(index, entry): (u32, &crate::model::Timed)| {
            let due = self.atoms.marker(Marker::TimedDue, index);
            let mut clause = Clause { guard: vec![due], changes: vec![!due], updates: Vec::new() };
            let subject = match &entry.change {
                GroundChange::Add(atom) | GroundChange::Delete(atom) => {
                    let same_time = &timed[timed.partition_point(|t| t.time < entry.time)
                        ..timed.partition_point(|t| t.time <= entry.time)];
                    let added = same_time
                        .iter()
                        .any(|other| matches!(&other.change, GroundChange::Add(added) if added == atom));
                    let literal = self.literal_of(atom);
                    clause.changes.extend((literal.atom() != 0).then(|| literal.signed(added)));
                    Ok(atom.clone())
                }
                GroundChange::Assign(fluent, value) => {
                    let var = self.atoms.variable(Quantity::Fluent(fluent.clone()));
                    clause.updates.push(self.atoms.update(var, true, Expr::constant(*value)));
                    Err(var)
                }
            };
            clause.guard.extend(previous.insert(subject, !due));
            clause
        };
        (0..).zip(timed).map(clause).collect()
    }

    /// By ground action: whether its start provides something that its end takes back and another action can use.
    fn envelopes(&self) -> Vec<bool> {
        let (clauses, atoms) = (&self.actions.clauses, &self.atoms);
        let mut tested = vec![false; atoms.len() * 2];
        let invariants = self.actions.durative.iter().map(|durative| &durative.invariant);
        let definitions = atoms.definitions.iter().flat_map(|definition| [definition.0, !definition.0]);
        for literal in clauses.guard.items().iter().chain(invariants).copied().chain(definitions) {
            rewrite::for_each_part(atoms, literal, &mut |part, _| tested[part.index()] = true);
        }
        let sign = |update: &crate::task::Update| {
            atoms.exprs[update.expr as usize].as_constant().filter(|_| !update.assigns).map(f64::signum)
        };
        let is_envelope = |action: &super::actions::GroundAction| {
            let Some(end) = action.durative.map(|at| self.actions.durative[at as usize].end.start) else {
                return false;
            };
            let start = action.start.start;
            let lends = |early: &Literal| tested[early.index()] && clauses.changes[end].contains(&!*early);
            let raises = |early: &crate::task::Update| {
                sign(early) != Some(-1.0)
                    && clauses.updates[end].iter().any(|late| late.var == early.var && sign(late) != Some(1.0))
            };
            clauses.changes[start].iter().any(lends) || clauses.updates[start].iter().any(raises)
        };
        self.actions.list.iter().map(is_envelope).collect()
    }

    pub(crate) fn has_envelopes(&self) -> bool {
        self.envelopes().contains(&true)
    }
}
