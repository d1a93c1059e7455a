//! Room for delays, written into the problem: at the edges of windows, and around what a step needs throughout.

use super::edits::{conjoin, declare_predicate};
use crate::base::arithmetic::sum;
use crate::base::{HashMap, HashSet, IndexMap};
use crate::pddl::model::{Atom, Condition, GroundAtom, GroundChange, PredicateId, Problem, Symbol, Timed};
use std::sync::Arc;

fn literal(condition: &Condition) -> Option<(&Atom, bool)> {
    match condition {
        Condition::Atom(atom) => Some((atom, true)),
        Condition::Not(inner) => literal(inner).map(|(atom, is_positive)| (atom, !is_positive)),
        _ => None,
    }
}

/// A schedule keeps events apart, but lets an invariant begin and end with them. So it is also tested as an event.
pub(super) fn test_invariants_at_both_ends(problem: &mut Problem) {
    let changed = HashSet::from_iter(problem.model.all_changes().map(|change| change.subject().0));
    for action in &mut Arc::make_mut(&mut problem.model).actions {
        let own = HashSet::from_iter(action.start.effects.iter().flat_map(|it| &it.changes).map(|it| it.subject().0));
        let Some(durative) = &mut action.durative else { continue };
        for part in durative.invariant.conjuncts() {
            let Some(symbol) = literal(part).map(|(atom, _)| Symbol::Predicate(atom.predicate)) else { continue };
            if changed.contains(&symbol) && !own.contains(&symbol) {
                conjoin(&mut action.start.condition, part.clone());
                conjoin(&mut durative.end.condition, part.clone());
            }
        }
    }
}

/// Lets each step that needs a timed fact also need a copy of it, whose windows are narrower by the margin.
pub(super) fn narrow_windows(problem: &mut Problem, margin: f64) {
    let mut histories = IndexMap::<&GroundAtom, Vec<(f64, bool)>>::default();
    let world = problem.world.clone();
    for Timed { time, change } in &world.timed {
        if let GroundChange::Add(fact) | GroundChange::Delete(fact) = change {
            histories.entry(fact).or_default().push((*time, matches!(change, GroundChange::Add(_))));
        }
    }
    let (model, mut copies) =
        (Arc::make_mut(&mut problem.model), HashMap::<(PredicateId, bool), PredicateId>::default());
    let timed = HashSet::from_iter(histories.keys().map(|fact| fact.predicate));
    let mut actions = std::mem::take(&mut model.actions);
    for action in &mut actions {
        let later = action.durative.iter_mut().flat_map(|it| [&mut it.invariant, &mut it.end.condition]);
        for condition in [&mut action.start.condition].into_iter().chain(later) {
            let parts = condition.conjuncts().iter().filter_map(literal).filter(|it| timed.contains(&it.0.predicate));
            let clear = parts.map(|(atom, is_positive)| {
                let name = format!("{} near {is_positive}", model.predicates[atom.predicate].name);
                let copy = copies.entry((atom.predicate, is_positive));
                let predicate = *copy.or_insert_with(|| declare_predicate(model, name, atom.args.len()));
                Condition::Not(Box::new(Condition::Atom(Atom { predicate, ..atom.clone() })))
            });
            clear.collect::<Vec<_>>().into_iter().for_each(|part| conjoin(condition, part));
        }
    }
    model.actions = actions;
    for (fact, history) in &histories {
        for wanted in [true, false] {
            let Some(&predicate) = copies.get(&(fact.predicate, wanted)) else { continue };
            let copy = GroundAtom { predicate, args: fact.args.clone() };
            for (from, until) in near_edges(history, wanted, margin) {
                if from <= 0.0 {
                    problem.world.facts.insert(copy.clone());
                } else {
                    problem.world.timed.push(Timed { time: from, change: GroundChange::Add(copy.clone()) });
                }
                problem.world.timed.push(Timed { time: until, change: GroundChange::Delete(copy.clone()) });
            }
        }
    }
    problem.world.timed.sort_by(|one, other| one.time.total_cmp(&other.time));
}

/// The times that are less than the margin after a change to the wanted value, or before a change from it.
fn near_edges(history: &[(f64, bool)], wanted: bool, margin: f64) -> Vec<(f64, f64)> {
    let edge = |&(time, value): &(f64, bool)| {
        if value == wanted { (time, sum(time, margin)) } else { (sum(time, -margin), time) }
    };
    let mut spans = Vec::from_iter(history.iter().map(edge));
    spans.sort_by(|one, other| one.0.total_cmp(&other.0));
    spans.dedup_by(|later, first| (later.0 <= first.1).then(|| first.1 = first.1.max(later.1)).is_some());
    spans
}
