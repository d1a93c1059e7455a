//! The tasks for which A* cannot promise a cheapest plan.

use crate::base::{Meter, Stop};
use crate::solve::analysis::{Prices, least_costs};
use crate::solve::search::registry::Registry;
use crate::solve::task::{COST, NONE, Op, Packing, Stepper, Successors, Task};
use crate::solve::tuning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// Part of the metric is read off the final state.
    FinalState,
    /// This operator improves the metric.
    NegativeCost(Op),
    /// This operator may do so, in a state too far away to check.
    DoubtfulCost(Op),
}

/// The prices of a task that has no negative cost.
///
/// Watching the steps of the search would not do: it stops at the first goal, and a gain may lie beyond.
pub(crate) fn prices_or_refusal(
    task: &Task,
    allowance: u64,
    meter: &mut Meter,
) -> Result<Result<Prices, Refusal>, Stop> {
    if task.final_cost.is_some() {
        return Ok(Err(Refusal::FinalState));
    }
    let least = least_costs(task, meter)?;
    let Some(suspect) = (0..task.ops as Op).find(|&op| least[op as usize] < 0.0) else {
        return Ok(Ok(Prices::new(task, &least)));
    };
    Ok(match audit(task, suspect, allowance, meter)? {
        Some(refusal) => Err(refusal),
        None => Ok(Prices::new(task, &least)),
    })
}

fn varies(task: &Task, op: Op) -> bool {
    task.effects_of(op).flat_map(|effect| &task.updates[effect]).any(|update| update.var == COST)
}

/// Tries every step in every reachable state.
fn audit(task: &Task, suspect: Op, allowance: u64, meter: &mut Meter) -> Result<Option<Refusal>, Stop> {
    let (packing, successors) = (Packing::new(task, &[]), Successors::new(task));
    let (mut seen, mut stepper) = (Registry::new(&packing), Stepper::new(task));
    let (mut state, mut successor, mut ops) = (task.init.clone(), task.init.clone(), Vec::new());
    let _ = seen.insert(&state, NONE, &[], |_| false);
    let (mut node, mut work) = (0, 0);
    while (node as usize) < seen.len() {
        if work + stepper.work > tuning::COST_AUDIT_WORK {
            let doubt = if varies(task, suspect) { Refusal::DoubtfulCost } else { Refusal::NegativeCost };
            return Ok(Some(doubt(suspect)));
        } else if work + stepper.work > allowance {
            return Err(Stop::Work);
        }
        seen.load(node, &mut state);
        work += successors.collect(task, &state, &mut ops) + packing.work() * ops.len() as u64;
        meter.spend(8 + 8 * ops.len() as u64)?;
        meter.afford(seen.bytes())?;
        for op in ops.drain(..) {
            successor.copy_from(&state);
            match stepper.apply(op, &mut successor) {
                Some(cost) if cost < 0.0 => return Ok(Some(Refusal::NegativeCost(op))),
                Some(_) => _ = seen.insert(&successor, node, &[op], |_| false),
                None => {}
            }
        }
        node += 1;
    }
    Ok(None)
}
