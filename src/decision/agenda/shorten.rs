//! Finds steps that a change in the world has made needless, without searching.

use crate::base::Budget;
use crate::model::Problem;
use crate::plan::Plan;
use crate::semantics::{GroundStep, State};
use crate::validate::{Flaw, all_flaws};

/// Each try replays the plan.
const MOST_TRIES: usize = 32;

/// The places of the steps of a shorter valid plan, if there is one.
///
/// Steps that no longer apply go first, then each of `relieved` with those that depend on it, then those that have
/// lost their purpose. `was_idle` tells the steps that never had one.
pub(in crate::decision) fn shorten(
    view: &Problem,
    plan: &Plan,
    relieved: &[usize],
    was_idle: impl Fn(usize) -> bool,
    epsilon: f64,
) -> Option<Vec<usize>> {
    let sign = if view.metric.as_ref().is_some_and(|metric| metric.maximize) { -1.0 } else { 1.0 };
    let cost = |places: &[usize]| {
        let verdict = view.validate_with_epsilon(&select(plan, places), epsilon);
        verdict.is_valid().then(|| sign * verdict.cost().unwrap_or(0.0))
    };
    let mut kept = applicable(view, plan, (0..plan.steps.len()).collect());
    let mut best = cost(&kept)?;
    let mut consider = |kept: &mut Vec<usize>, shorter: Vec<usize>| {
        if let Some(cost) = cost(&shorter).filter(|&cost| cost <= best) {
            (*kept, best) = (shorter, cost);
        }
    };
    for skipped in relieved.iter().take(MOST_TRIES) {
        if kept.contains(skipped) {
            let shorter = applicable(view, plan, kept.iter().copied().filter(|place| place != skipped).collect());
            consider(&mut kept, shorter);
        }
    }
    if kept.len() == plan.steps.len() {
        return None;
    }
    let idle = view.explain_with_epsilon(&select(plan, &kept), epsilon).ok()?.idle_steps();
    let has_purpose = |&(index, &place): &(usize, &usize)| was_idle(place) || idle.binary_search(&index).is_err();
    let shorter = kept.iter().enumerate().filter(has_purpose).map(|(_, &place)| place).collect();
    consider(&mut kept, shorter);
    Some(kept)
}

fn select(plan: &Plan, places: &[usize]) -> Plan {
    places.iter().map(|&place| plan.steps[place].clone()).collect()
}

/// Drops each step that cannot run once the ones dropped before it are gone.
fn applicable(view: &Problem, plan: &Plan, mut places: Vec<usize>) -> Vec<usize> {
    if plan.steps.iter().all(|step| step.time.is_none()) {
        let mut state = State::new(&view.model, &view.world);
        places.retain(|&place| {
            GroundStep::resolve(&view.model, &plan.steps[place]).is_ok_and(|it| state.apply_step(&it))
        });
        return places;
    }
    loop {
        let flaws = all_flaws(view, &select(plan, &places), &Budget::unlimited()).unwrap_or_default();
        let flawed: Vec<usize> = flaws.iter().filter_map(Flaw::step).map(|index| places[index]).collect();
        if flawed.is_empty() {
            return places;
        }
        places.retain(|place| !flawed.contains(place));
    }
}
