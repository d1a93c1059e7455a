//! A goal that must hold by a time, written into the problem as a deadline for the effects that bring it about.

use super::edits::{conjoin, declare_predicate};
use crate::base::{Error, ErrorKind};
use crate::pddl::model::{Atom, Change, Condition, Effect, GroundAtom, GroundChange, Problem, Term, Timed};
use std::sync::Arc;

/// After `time`, nothing makes the goal true. So a plan that ends with it has had it since then.
pub(super) fn promise(problem: &mut Problem, goal: &str, time: f64) -> Result<(), Error> {
    let fault = |kind, cause: &str| Error::input(kind, format!("cannot promise `{goal}`: {cause}"));
    let condition = problem.model.parse_condition(goal)?.condition;
    let (inner, is_positive) =
        if let Condition::Not(inner) = &condition { (&**inner, false) } else { (&condition, true) };
    let fact = if let Condition::Atom(it) = inner { Some(it) } else { None };
    let fact = fact.filter(|it| problem.model.predicates[it.predicate].stratum.is_none());
    let fact = fact.ok_or_else(|| fault(ErrorKind::Unsupported, "it must be one fact, or the negation of one"))?;
    let args = fact.args.iter().filter_map(Term::named_object).collect();
    let promised = GroundAtom { predicate: fact.predicate, args };
    if !problem.is_temporal() {
        return Err(fault(ErrorKind::Unsupported, "the problem has no durative actions or timed changes"));
    } else if problem
        .world
        .timed
        .iter()
        .any(|it| matches!(&it.change, GroundChange::Add(it) | GroundChange::Delete(it) if *it == promised))
    {
        return Err(fault(ErrorKind::Unsupported, "a timed literal changes it"));
    }
    let model = Arc::make_mut(&mut problem.model);
    let name = format!("too late for {} {is_positive}", model.predicates[fact.predicate].name);
    let is_late = match model.predicates.iter().position(|it| it.name == name) {
        Some(known) => known.into(),
        None => {
            let is_late = declare_predicate(model, name, fact.args.len());
            let in_time = |change: &Change| match (change, is_positive) {
                (Change::Add(it), true) | (Change::Delete(it), false) if it.predicate == fact.predicate => {
                    Some(Condition::Not(Box::new(Condition::Atom(Atom { predicate: is_late, ..it.clone() }))))
                }
                _ => None,
            };
            for action in &mut model.actions {
                for event in [&mut action.start].into_iter().chain(action.durative.as_mut().map(|it| &mut it.end)) {
                    for effect in std::mem::take(&mut event.effects) {
                        let is_plain =
                            effect.quantified.is_empty() && effect.guards().into_iter().all(Condition::is_trivial);
                        if is_plain {
                            effect.changes.iter().filter_map(in_time).for_each(|it| conjoin(&mut event.condition, it));
                            event.effects.push(effect);
                        } else {
                            event.effects.extend(guarded(effect, in_time));
                        }
                    }
                }
            }
            is_late
        }
    };
    let (timed, change) = (&mut problem.world.timed, GroundChange::Add(GroundAtom { predicate: is_late, ..promised }));
    timed.insert(timed.partition_point(|other| other.time <= time), Timed { time, change });
    if problem.goal_place(goal)?.is_none() {
        conjoin(&mut problem.goal.condition, condition);
    }
    Ok(())
}

/// Gives each change that needs one a further guard. A late one then has no effect, which is as if it came in vain.
fn guarded(mut effect: Effect, guard_for: impl Fn(&Change) -> Option<Condition>) -> Vec<Effect> {
    let late = Vec::from_iter(effect.changes.extract_if(.., |change| guard_for(change).is_some()));
    let apart = late.into_iter().map(|change| {
        let mut own = Effect { changes: Vec::new(), ..effect.clone() };
        guard_for(&change).into_iter().for_each(|guard| conjoin(&mut own.guard, guard));
        Effect { changes: vec![change], ..own }
    });
    apart.collect::<Vec<_>>().into_iter().chain([effect]).collect()
}
