//! Improves a plan that the search of the whole problem has not found itself.

use super::stage::Stage;
use crate::engine::planner::Planner;
use crate::engine::planner::mending::Mending;
use crate::engine::repair::job::{Attempt, Found, Job, Origin, RepairMode, optional};
use crate::solve::tuning;

pub(super) struct Improve;

impl Stage for Improve {
    fn run(&self, job: Job, planner: &mut Planner, so_far: Attempt) -> Attempt {
        let found = so_far?;
        let is_due = match found.origin {
            Origin::Whole => false,
            _ if job.prices.is_some() => job.effort.factor > 0.0,
            _ if job.mode == RepairMode::Scratch => false,
            Origin::Given => found.solution.plan != *job.old,
            Origin::Part => job.effort.factor > 1.0,
            Origin::Scratch => true,
        };
        if is_due && !planner.has_grounding() {
            let budget = job.budget.limited_to_steps(job.effort.of(tuning::IMPROVEMENT_GROUNDING_STEPS));
            job.call(planner, |planner| Ok(planner.ground(&budget)?))?;
        }
        if !is_due || !planner.has_grounding() {
            return Ok(found);
        }
        let mending = Mending { start: Some(&found.solution.plan), ..job.mending(planner.problem()) };
        let better = optional(job.call(planner, |planner| planner.mend(mending, job.budget)))?;
        let distance = |it: &Found| job.old.distance(&it.solution.plan);
        let better = better
            .map(Found::from)
            .filter(|it| !found.minimal || job.prices.is_some() || distance(it) <= distance(&found));
        Ok(better
            .map(|it| {
                let stage = found.stage.filter(|_| it.solution.plan == found.solution.plan);
                Found { minimal: found.minimal && distance(&it) <= distance(&found), stage, ..it }
            })
            .unwrap_or(found))
    }
}
