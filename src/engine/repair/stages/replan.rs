//! Searches from scratch. As the last resort of mending, it takes the first plan.

use super::stage::Stage;
use crate::engine::planner::{Planner, Quality};
use crate::engine::repair::job::{Attempt, Job, RepairMode};

pub(super) struct Replan;

impl Stage for Replan {
    fn run(&self, job: Job, planner: &mut Planner, _: Attempt) -> Attempt {
        job.solve(
            planner,
            if job.mode == RepairMode::Mend || job.prices.is_some() { Quality::First } else { job.planning.quality },
        )
    }
}
