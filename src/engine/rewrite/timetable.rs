//! Fixes the steps that no other step can affect, and turns their effects into timed changes.
//!
//! Models without timed literals write windows and deadlines as actions that the goal forces to run. Those lie upstream
//! of all others in the causal graph, so they can be planned first. The rest then needs no concurrency with them.

use super::Restriction;
use crate::base::arithmetic::sum;
use crate::base::{HashSet, Transform};
use crate::pddl::model::{Action, Atom, Change, Condition, GroundAtom, GroundChange, Problem, Symbol, Term, Timed};
use crate::pddl::plan::Plan;
use std::sync::Arc;

pub(crate) struct Timetable {
    problem: Problem,
    fixed: Plan,
}

fn symbols_read(action: &Action) -> HashSet<Symbol> {
    let (mut read, bounds) = (HashSet::default(), action.durative.iter().flat_map(|it| &it.duration));
    action.all_conditions().for_each(|condition| condition.each_read(&mut |symbol, _| _ = read.insert(symbol)));
    bounds.for_each(|bound| bound.value.each_read(&mut |symbol, _| _ = read.insert(symbol)));
    read
}

fn symbols_written<'a>(actions: impl Iterator<Item = &'a Action>) -> HashSet<Symbol> {
    actions.flat_map(Action::all_changes).map(|change| change.subject().0).collect()
}

fn reads_any(condition: &Condition, symbols: &HashSet<Symbol>) -> bool {
    let mut found = false;
    condition.each_read(&mut |symbol, _| found |= symbols.contains(&symbol));
    found
}

/// The problem without some actions.
fn without(problem: &Problem, is_gone: impl Fn(&Action) -> bool) -> Problem {
    let mut model = (*problem.model).clone();
    model.actions.retain(|action| !is_gone(action));
    model.names.actions = model.actions.iter().enumerate().map(|(id, it)| (it.name.clone(), id.into())).collect();
    Problem { model: Arc::new(model), ..problem.clone() }
}

/// The upstream actions without parameters, and the goals that only they bear on. `None` unless they take away
/// something that the others need.
pub(crate) fn upstream(problem: &Problem) -> Option<Restriction> {
    let is_plain = |action: &&Action| {
        let sets_facts = action.all_changes().all(|change| !matches!(change, Change::Update(..)));
        action.arity == 0 && action.durative.is_some() && sets_facts && action.all_effects().all(|it| it.is_plain())
    };
    let (mut own, mut others): (Vec<&Action>, Vec<&Action>) = problem.model.actions.iter().partition(is_plain);
    if own.is_empty() || !problem.model.axioms.is_empty() || !problem.world.running.is_empty() {
        return None;
    }
    let (mut affected, mut seen) = (HashSet::default(), 0);
    while seen < others.len() {
        affected.extend(symbols_written(others[std::mem::replace(&mut seen, others.len())..].iter().copied()));
        others.extend(own.extract_if(.., |action| !symbols_read(action).is_disjoint(&affected)));
    }
    let needed = HashSet::from_iter(others.iter().flat_map(|action| symbols_read(action)));
    let mut changes = own.iter().flat_map(|action| action.all_changes());
    changes.find(|change| matches!(change, Change::Delete(_)) && needed.contains(&change.subject().0))?;
    let (written, names) = (symbols_written(own.iter().copied()), HashSet::from_iter(own.iter().map(|it| &it.name)));
    let goals = problem.goal_parts().into_iter().filter(|it| reads_any(it, &written) && !reads_any(it, &affected));
    let goals = Some(Vec::from_iter(goals)).filter(|goals| !goals.is_empty())?;
    let mut part = Problem { metric: None, ..without(problem, |action| !names.contains(&action.name)) };
    part.goal.condition = Condition::And(goals);
    Some(Restriction { problem: part, is_exact: false })
}

impl Timetable {
    /// `fixed` is a plan for the [`upstream`] part.
    pub(crate) fn new(whole: &Problem, fixed: Plan) -> Self {
        let names = HashSet::from_iter(fixed.steps().iter().map(|step| &step.action));
        let mut problem = without(whole, |action| names.contains(&action.name));
        let fact = |atom: &Atom| GroundAtom {
            predicate: atom.predicate,
            args: atom.args.iter().filter_map(Term::named_object).collect(),
        };
        for step in fixed.steps() {
            let (start, events) =
                (step.time.unwrap_or(0.0), whole.model.action_named(&step.action).map(Action::events));
            for (event, time) in events.into_iter().flatten().zip([start, sum(start, step.duration.unwrap_or(0.0))]) {
                let changes =
                    event.effects.iter().flat_map(|effect| &effect.changes).filter_map(|change| match change {
                        Change::Add(atom) => Some(GroundChange::Add(fact(atom))),
                        Change::Delete(atom) => Some(GroundChange::Delete(fact(atom))),
                        Change::Update(..) => None,
                    });
                problem.world.timed.extend(changes.map(|change| Timed { time, change }));
            }
        }
        let needed = HashSet::from_iter(problem.model.actions.iter().flat_map(symbols_read));
        let (writable, mut goals) = (symbols_written(problem.model.actions.iter()), problem.goal_parts());
        goals.retain(|goal| reads_any(goal, &writable));
        let is_wanted = |symbol| needed.contains(&symbol) || writable.contains(&symbol);
        problem.world.timed.retain(|timed| is_wanted(timed.change.subject().0));
        problem.world.timed.sort_by(|one, other| one.time.total_cmp(&other.time));
        problem.goal.condition = Condition::And(goals);
        Self { problem, fixed }
    }
}

impl Transform for Timetable {
    type Task = Problem;
    type Plan = Plan;

    fn task(&self) -> &Problem {
        &self.problem
    }

    /// It must still be validated: the other steps might not end in time, or the goal not hold after the last event.
    fn map_back(&self, plan: Plan) -> Plan {
        let mut steps = [self.fixed.steps(), plan.steps()].concat();
        steps.sort_by(|one, other| one.time.unwrap_or(0.0).total_cmp(&other.time.unwrap_or(0.0)));
        steps.into_iter().collect()
    }

    fn preserves_proofs(&self) -> bool {
        false
    }
}
