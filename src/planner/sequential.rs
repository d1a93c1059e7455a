//! Solves a problem without time.

use super::Outcome;
use super::call::{Call, Halt};
use crate::ground::{Grounding, Keep};
use crate::search::Finding;

pub(super) fn solve(call: &mut Call, grounding: &mut Grounding) -> Result<Outcome, Halt> {
    let task = match call.grounding(|problem, budget| grounding.sequential(problem, Keep::Relevant, budget))? {
        Ok(compiled) => compiled.task,
        Err(reason) => return Ok(Outcome::Unsolvable(reason)),
    };
    call.meter.hold(grounding.bytes() + task.bytes())?;
    Ok(match call.find_plan(&task, None, u64::MAX)? {
        Finding::Plan(ops) => {
            Outcome::Solved(call.certify(ops.iter().map(|&op| grounding.step(task.origin[op as usize])).collect())?)
        }
        Finding::Exhausted => Outcome::Unsolvable("no state that can be reached satisfies the goal".into()),
        Finding::GaveUp => Outcome::GaveUp("the chosen search is incomplete, and has run out of states".into()),
    })
}
