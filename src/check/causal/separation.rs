//! The small gaps that planners leave between dependent events, told apart from real waiting.

use crate::pddl::plan::Plan;
use std::collections::VecDeque;

/// The widest gap that counts as a separation: planners leave 0.001 or 0.01. The rest allows for rounding.
const WIDEST: f64 = 0.0101;

/// The widest separation in this plan. It is less where steps are so short that such a gap would matter.
pub(super) fn widest_separation(plan: &Plan) -> f64 {
    let durations = plan.steps.iter().filter_map(|step| step.duration);
    durations.filter(|&duration| duration > 0.0).fold(WIDEST, f64::min)
}

/// For each step, the most time that separations can account for in its start.
///
/// That is their greatest sum along a chain of events that follow each other closely, and one more at its beginning.
/// The chains are read from the times alone, by a sliding-window maximum.
pub(super) fn accumulated_separations(plan: &Plan) -> Vec<f64> {
    let (widest, mut events) = (widest_separation(plan), Vec::new());
    for (at, step) in plan.steps.iter().enumerate().filter(|(_, step)| step.time.is_some()) {
        let (start, end) = step.interval(at);
        events.push((start, true, at));
        events.extend((end > start).then_some((end, false, at)));
    }
    events.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut sums = vec![widest; plan.steps.len()];
    // Recent events, each with its sum less its time, which falls from front to back.
    let mut recent = VecDeque::<(f64, f64)>::new();
    for (time, is_start, at) in events {
        while recent.front().is_some_and(|it| time - it.0 > widest) {
            recent.pop_front();
        }
        if let (Some(best), true) = (recent.front(), is_start) {
            sums[at] = best.1 + time;
        }
        while recent.back().is_some_and(|it| it.1 <= sums[at] - time) {
            recent.pop_back();
        }
        recent.push_back((time, sums[at] - time));
    }
    sums
}
