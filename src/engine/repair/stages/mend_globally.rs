//! Grounds the whole problem, and edits the old plan.

use super::stage::Stage;
use crate::base::Stop;
use crate::engine::planner::mending::Mending;
use crate::engine::planner::{Halt, Planner};
use crate::engine::repair::job::{Attempt, Job};

pub(super) struct MendGlobally;

impl Stage for MendGlobally {
    fn run(&self, job: Job, planner: &mut Planner, so_far: Attempt) -> Attempt {
        let mending = Mending { start: None, ..job.mending(planner.problem()) };
        match job.call(planner, |it| it.mend(mending, job.budget)) {
            // A search from scratch can do without the grounding.
            Err(Halt::Stopped(Stop::Memory)) => so_far,
            attempt => attempt.map(Into::into),
        }
    }
}
