//! Goal serialisation with partial grounding, for problems with very many objects.
//!
//! Each goal in turn gets a relaxed plan without grounding. Only the objects of that plan are grounded, and the small
//! problem is solved as any other. This is incomplete, and a plan may be invalid where a condition ranges over all objects.

mod agenda;
mod piece;

use crate::base::{Budget, IndexSet, Meter, Stop};
use crate::pddl::model::{Condition, Excerpts, GroundAtom, Problem, Term};
use crate::pddl::plan::{Plan, Step};
use crate::solve::ground::{Literal, Rules, Support};
use crate::solve::tuning;
use agenda::Agenda;
use piece::Situation;
use std::collections::VecDeque;

/// How many objects of each role a relaxed plan may choose from, in turn.
const WIDTHS: [usize; 3] = [1, 8, 512];

struct Serialiser<'p> {
    rules: Rules<'p>,
    excerpts: Excerpts<'p>,
    agenda: Agenda,
    seed: u64,
    budget: &'p Budget,
    /// The small steps that it has in hand, and what each further goal earns.
    credit: u64,
    reward: u64,
    most_reached: usize,
    /// An index into `WIDTHS`: the least that has served lately.
    width: usize,
}

type Staged = Result<(Vec<Step>, Vec<Literal>), Ending>;

enum Ending {
    Plan(Plan),
    /// The agenda has changed.
    Reordered,
    StuckAt(usize),
}

/// The goal as literals, if it is no more than that and the problem has no time and no axioms.
pub(super) fn goals_of(problem: &Problem) -> Option<IndexSet<Literal>> {
    let fact = |condition: &Condition| {
        let Condition::Atom(atom) = condition else { return None };
        let args = atom.args.iter().map(Term::named_object).collect::<Option<_>>()?;
        Some(GroundAtom { predicate: atom.predicate, args })
    };
    let literal = |part: &Condition| match part {
        Condition::Not(inner) => Some((fact(inner)?, false)),
        _ => Some((fact(part)?, true)),
    };
    (!problem.is_temporal() && problem.model.axioms.is_empty())
        .then(|| problem.goal_parts().iter().map(literal).collect())?
}

/// It gives up once it has spent `patience` times the usual work for the goals that it has reached.
pub(super) fn search(problem: &Problem, patience: u64, seed: u64, budget: &Budget) -> Result<Option<Plan>, Stop> {
    let Some(goals) = goals_of(problem) else { return Ok(None) };
    let (start, steps) = (Situation::new(problem), |work: u64| patience * work / tuning::WORK_PER_STEP);
    let mut serialiser = Serialiser {
        rules: Rules::new(&problem.model),
        excerpts: Excerpts::new(problem),
        agenda: Agenda::new(goals, &start.facts),
        seed,
        budget,
        credit: steps(tuning::PIECEWISE_WORK.of(0)),
        reward: steps(tuning::PIECEWISE_WORK.of(1) - tuning::PIECEWISE_WORK.of(0)),
        most_reached: 0,
        width: 0,
    };
    let mut failures = 0;
    while failures < tuning::MAX_PIECEWISE_FAILURES {
        match serialiser.run(start.clone()) {
            Ok(Ending::Plan(plan)) => return Ok(Some(plan)),
            Ok(Ending::Reordered) => {}
            Ok(Ending::StuckAt(goal)) => (failures, _) = (failures + 1, serialiser.agenda.blame(goal)),
            Err(Stop::Work) => break,
            Err(stop) => return Err(stop),
        }
    }
    Ok(None)
}

impl Serialiser<'_> {
    fn run(&mut self, mut situation: Situation) -> Result<Ending, Stop> {
        let (mut queue, mut plan) = (VecDeque::from(self.agenda.order()), Vec::<Step>::new());
        let (mut settled, mut reached) = (IndexSet::default(), 0);
        while let Some(goal) = queue.pop_front() {
            if !situation.holds(&self.agenda.goals[goal]) {
                let mut meter = self.budget.limited_to_steps(self.credit).meter();
                let stage = self.stage(goal, &settled, &mut situation, &mut meter);
                self.credit = self.credit.saturating_sub(meter.ticks());
                let (steps, undone) = match stage? {
                    Ok(progress) => progress,
                    Err(ending) => return Ok(ending),
                };
                plan.extend(steps);
                let undone = undone.iter().filter_map(|literal| self.agenda.goals.get_index_of(literal));
                queue.extend(undone.filter(|goal| settled.swap_remove(goal)));
                reached += 1;
            }
            settled.insert(goal);
            if reached.min(settled.len()) > self.most_reached {
                (self.most_reached, self.credit) = (self.most_reached + 1, self.credit + self.reward);
            }
        }
        Ok(Ending::Plan(plan.into_iter().collect()))
    }

    /// The steps to one more goal, and the literals that they have made false.
    fn stage(
        &mut self,
        goal: usize,
        settled: &IndexSet<usize>,
        situation: &mut Situation,
        meter: &mut Meter,
    ) -> Result<Staged, Stop> {
        for (place, width) in WIDTHS.into_iter().enumerate().skip(self.width) {
            let support = self.rules.support(&situation.facts, &self.agenda.goals[goal], width, meter)?;
            let Some(Support { objects, considered, undone }) = support else { continue };
            let at_stake = undone.iter().filter(|it| situation.holds(it));
            let at_stake = IndexSet::from_iter(at_stake.filter_map(|it| self.agenda.goals.get_index_of(it)));
            if at_stake.iter().filter(|&&undone| self.agenda.learn(goal, undone)).count() > 0 {
                return Ok(Err(Ending::Reordered));
            }
            meter.spend(settled.len() as u64)?;
            let (wanted, kept) = (&self.agenda.goals[goal], settled.difference(&at_stake));
            for objects in [&objects, &considered].into_iter().take(1 + usize::from(considered.len() > objects.len())) {
                let mut piece = situation.piece(&self.excerpts, objects.iter().copied(), meter)?;
                let goals = kept.clone().map(|&it| &self.agenda.goals[it]).chain([wanted]);
                if let Some(steps) = piece.solve(goals, (self.seed, self.budget), meter)? {
                    self.width = place;
                    return Ok(situation.advance(&piece, &steps).map(|it| (steps, it)).ok_or(Ending::StuckAt(goal)));
                }
            }
        }
        Ok(Err(Ending::StuckAt(goal)))
    }
}
