//! A deadline or a window that the plan relies on moves.

use super::delay::time_lost;
use super::scene::{Change, Scene, tidy, try_each};
use crate::base::{Decimal, HashSet};
use crate::check::semantics::Need;
use crate::pddl::model::GroundChange;
use fastrand::Rng;

pub(super) fn shift(scene: &mut Scene, percent: u32, rng: &mut Rng) -> Change {
    let time = time_lost(scene, percent).ok_or("the task has no time")?;
    let causal = scene.problem.explain(&scene.plan).map_err(|_| "the plan is not valid")?;
    let needs = causal.links().iter().map(|link| &link.need.need);
    let needed =
        HashSet::from_iter(needs.filter_map(|it| if let Need::Fact(atom, _) = it { Some(atom) } else { None }));
    let is_needed = |at: &usize| match &scene.problem.world.timed[*at].change {
        GroundChange::Add(atom) | GroundChange::Delete(atom) => needed.contains(atom),
        GroundChange::Assign(..) => false,
    };
    let moves =
        (0..scene.problem.world.timed.len()).filter(is_needed).flat_map(|at| [(at, time), (at, -time)]).collect();
    let breaks = |scene: &mut Scene, &(at, by): &(usize, f64)| move_by(scene, at, by).filter(|_| scene.is_broken());
    try_each(scene, moves, rng, breaks).ok_or("no window or deadline can move so far and break the plan")
}

/// A window moves whole, and no change passes another of its fact.
fn move_by(scene: &mut Scene, at: usize, by: f64) -> Option<String> {
    let (model, timed) = (&scene.problem.model, &scene.problem.world.timed);
    let opens = |place: usize| matches!(timed[place].change, GroundChange::Add(_));
    let is_related = |&other: &usize| timed[other].change.subject() == timed[at].change.subject();
    let other_end = match opens(at) {
        true => (at + 1..timed.len()).find(is_related).filter(|&it| !opens(it)),
        false => (0..at).rfind(is_related).filter(|&it| opens(it)),
    };
    let ends = [Some(at), other_end].into_iter().flatten();
    let moves = Vec::from_iter(ends.map(|it| (model.spell_timed(&timed[it]), tidy(timed[it].time + by))));
    moves.iter().all(|&(_, time)| time > 0.0).then_some(())?;
    scene.problem.move_timed_changes(&moves).ok()?;
    let words = moves.iter().map(|(change, time)| format!("{change} moved to {}", Decimal(*time)));
    Some(Vec::from_iter(words).join("; "))
}
