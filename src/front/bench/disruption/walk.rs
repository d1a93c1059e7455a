//! Random actions, which keep the world one that the domain could have made.

use super::scene::{ATTEMPTS, Change, Scene};
use crate::base::Comparator;
use crate::check::semantics::{GroundStep, State};
use crate::pddl::model::{Problem, World};
use fastrand::Rng;

pub(super) fn drift(scene: &mut Scene, length: u32, rng: &mut Rng) -> Change {
    let steps: Option<Vec<String>> = (0..length).map(|_| random_step(&mut scene.problem, rng)).collect();
    scene.forget_cost();
    Ok(format!("drifted by {}", steps.ok_or("too few actions are applicable")?.join(" ")))
}

/// Runs a random step that changes the world, and names it.
pub(super) fn random_step(problem: &mut Problem, rng: &mut Rng) -> Option<String> {
    let mut steps = applicable(problem);
    rng.shuffle(&mut steps);
    let differs = |world: &World| world.facts != problem.world.facts || world.values != problem.world.values;
    let outcome = |step: &GroundStep| Some((world_after(problem, step).filter(differs)?, step.to_step(&problem.model)));
    let (world, step) = steps.iter().take(10 * ATTEMPTS).find_map(outcome)?;
    problem.world = world;
    Some(step.to_string())
}

/// Sorted, so that the draw does not depend on how they were found.
pub(super) fn applicable(problem: &Problem) -> Vec<GroundStep> {
    let mut steps = State::new(&problem.model, &problem.world).applicable_steps();
    steps.sort_by(|a, b| (a.action, &a.args).cmp(&(b.action, &b.args)));
    steps
}

/// The world once a step has run by itself from start to end, unless it cannot. The clock stands still.
pub(in crate::front::bench) fn world_after(problem: &Problem, step: &GroundStep) -> Option<World> {
    let (action, mut state) = (&problem.model.actions[step.action], State::new(&problem.model, &problem.world));
    let scope = step.scope(&problem.model, duration(&state, step));
    let ran = state.apply_event(&action.start, &scope)
        && action.durative.as_ref().is_none_or(|durative| {
            state.holds(&durative.invariant, &scope) && state.apply_event(&durative.end, &scope)
        });
    let mut world = World { timed: problem.world.timed.clone(), ..World::default() };
    ran.then(|| state.store(&mut world))?;
    Some(world)
}

/// The least duration that a durative step may have, or its bound from above if there is no other.
fn duration(state: &State, step: &GroundStep) -> Option<f64> {
    let bounds = &state.model.actions[step.action].durative.as_ref()?.duration;
    let lower = bounds.iter().find(|bound| !matches!(bound.comparator, Comparator::Less | Comparator::AtMost));
    state.evaluate(&lower.or(bounds.first())?.value, &step.scope(state.model, None))
}
