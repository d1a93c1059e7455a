//! Keeps the best plan so far, or an old plan that is still valid and has lost no goal.

use super::stage::Stage;
use crate::engine::planner::Planner;
use crate::engine::repair::job::{Attempt, Found, Job, Origin, RepairMode};

pub(super) struct Keep;

impl Stage for Keep {
    fn run(&self, job: Job, planner: &mut Planner, so_far: Attempt) -> Attempt {
        if let Some(start) = job.start
            && let Ok(solution) = job.incumbent(planner.problem()).try_sole(start.clone())?
        {
            return Ok(Found::new(solution, Origin::Given));
        }
        let is_to_stand =
            job.mode == RepairMode::Mend && !job.retime && (job.cancelled.is_empty() || job.prices.is_some());
        job.checked.intact.clone().filter(|_| is_to_stand).map_or(so_far, |it| Ok(Found::new(it, Origin::Given)))
    }
}
