//! Running actions that cannot finish, whatever is planned.

use super::call::Halt;
use super::refutation::Refutation;
use crate::base::HashSet;
use crate::check::semantics::{GroundStep, State};
use crate::pddl::model::{Change, Condition, GroundAtom, GroundChange, Problem, Running, World};

/// Names a running action whose invariant is already false.
pub(super) fn violated_invariant(problem: &Problem) -> Option<String> {
    let (model, state) = (&*problem.model, State::new(&problem.model, &problem.world));
    problem.world.running.iter().find_map(|running| {
        let step = GroundStep { action: running.action, args: running.args.clone() };
        let invariant = &model.actions[running.action].durative.as_ref()?.invariant;
        let broken = !state.holds(invariant, &step.scope(model, Some(running.duration)));
        broken.then(|| format!("{} is running and its invariant is false, so it needs a bail-out", step.to_step(model)))
    })
}

/// Refutes a problem in which a running action needs a fact that only timed literals change, when it is false.
pub(super) fn check_running(problem: &Problem, epsilon: f64) -> Result<(), Halt> {
    let (model, world) = (&*problem.model, &problem.world);
    if world.running.is_empty() {
        return Ok(());
    }
    let changed = HashSet::from_iter(model.all_changes().filter_map(|change| match change {
        Change::Add(atom) | Change::Delete(atom) => Some(atom.predicate),
        _ => None,
    }));
    for running in &world.running {
        let Some(durative) = &model.actions[running.action].durative else { continue };
        let step = GroundStep { action: running.action, args: running.args.clone() };
        let scope = step.scope(model, Some(running.duration));
        let fails = |part: &Condition, at_end: bool| {
            let (inner, wanted) = if let Condition::Not(inner) = part { (&**inner, false) } else { (part, true) };
            let Condition::Atom(atom) = inner else { return false };
            let is_fixed = !changed.contains(&atom.predicate) && model.predicates[atom.predicate].stratum.is_none();
            is_fixed && is_denied(world, (&scope.atom(atom), wanted), (running, at_end), epsilon)
        };
        for (condition, at_end, name) in
            [(&durative.invariant, false, "its invariant fails"), (&durative.end.condition, true, "it cannot end")]
        {
            if condition.conjuncts().iter().any(|part| fails(part, at_end)) {
                let cause = format!("{} is running and {name}, so it needs a bail-out", step.to_step(model));
                return Err(Refutation::Because(cause).into());
            }
        }
    }
    Ok(())
}

/// Whether the atom has the wrong value during the action, or at its end. Changes within epsilon count in its favour.
fn is_denied(
    world: &World,
    (atom, wanted): (&GroundAtom, bool),
    (running, at_end): (&Running, bool),
    epsilon: f64,
) -> bool {
    let later = world.timed.iter().filter_map(|timed| match &timed.change {
        GroundChange::Add(it) if it == atom => Some((timed.time, true)),
        GroundChange::Delete(it) if it == atom => Some((timed.time, false)),
        _ => None,
    });
    let values = [(0.0, world.facts.contains(atom))].into_iter().chain(later);
    let (right, wrong): (Vec<_>, Vec<_>) = values.partition(|it| it.1 == wanted);
    // The present value restores nothing.
    let right = &right[usize::from(world.facts.contains(atom) == wanted)..];
    wrong.iter().take_while(|it| it.0 < running.ends_at - epsilon).any(|&(time, _)| {
        let next = right.get(right.partition_point(|it| it.0 < time - epsilon));
        next.is_none_or(|it| it.0 > epsilon + if at_end { running.ends_at } else { time })
    })
}
