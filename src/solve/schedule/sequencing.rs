//! Finds the sequence whose schedule is a given plan with times.
//!
//! In order of their starts, a step would wait for the end of an earlier one that it only has to precede. So steps are
//! sorted topologically by their first uses of each resource.

use crate::solve::task::timing::{Move, Phase, Resource, Ticks, Timing, Use};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The places of steps that are given in order of time, each with its start and end. A cycle is broken in that order.
pub(crate) fn sequence(timing: &Timing, steps: &[(Move, [Ticks; 2])]) -> Vec<usize> {
    let uses = first_uses(timing, steps);
    // After the steps come the points between two runs of uses that commute.
    let (mut successors, mut waits) = (vec![Vec::new(); steps.len()], vec![0; steps.len()]);
    for all in uses.chunk_by(|one, next| one.0 == next.0) {
        let runs = Vec::from_iter(all.chunk_by(|one, next| one.3.commutes_with(next.3)));
        for pair in runs.windows(2) {
            let point = successors.len();
            pair[0].iter().for_each(|earlier| successors[earlier.2].push(point));
            pair[1].iter().for_each(|later| waits[later.2] += 1);
            successors.push(pair[1].iter().map(|later| later.2).collect());
            waits.push(pair[0].len());
        }
    }
    let key = |node: usize| Reverse((node < steps.len(), node));
    let mut ready = BinaryHeap::from_iter((0..steps.len()).filter(|&step| waits[step] == 0).map(key));
    let (mut is_done, mut rest, mut order) = (vec![false; waits.len()], 0..steps.len(), Vec::new());
    while let Some(node) = ready.pop().map(|it| it.0.1).or_else(|| rest.find(|&step| !is_done[step])) {
        if std::mem::replace(&mut is_done[node], true) {
            continue;
        }
        order.extend((node < steps.len()).then_some(node));
        for &next in &successors[node] {
            waits[next] -= 1;
            ready.extend((waits[next] == 0).then(|| key(next)));
        }
    }
    order
}

/// By resource and in order of time, with the place of the step. Several kinds of use by one step count as exclusive.
fn first_uses(timing: &Timing, steps: &[(Move, [Ticks; 2])]) -> Vec<(Resource, Ticks, usize, Use)> {
    let mut uses = Vec::new();
    for (place, &(step, [start, end])) in steps.iter().enumerate() {
        if step.phase == Phase::Timed {
            uses.extend(timing.timed[step.subject as usize].1.iter().map(|it| (it.0, start, place, it.1)));
            continue;
        }
        let footprint = timing.footprint(step.subject);
        if step.phase != Phase::End {
            uses.extend(footprint.start.iter().map(|it| (it.0, start, place, it.1)));
            uses.extend(footprint.held.iter().map(|it| (it.0, start + 1, place, Use::Read)));
        }
        if step.phase != Phase::Start {
            uses.extend(footprint.end.iter().map(|it| (it.0, end, place, it.1)));
        }
    }
    uses.sort_unstable_by_key(|it| (it.0, it.2, it.1));
    uses.dedup_by(|later, first| {
        let is_same = (later.0, later.2) == (first.0, first.2);
        if is_same && later.3 != first.3 {
            first.3 = Use::Exclusive;
        }
        is_same
    });
    uses.sort_unstable();
    uses
}
