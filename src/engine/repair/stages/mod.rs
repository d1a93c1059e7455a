//! The ways to a plan for one problem, the cheapest first.

mod improve;
mod keep;
mod mend_globally;
mod mend_locally;
mod minimise_distance;
mod replan;
mod stage;

use super::job::RepairMode::{self, Mend, Scratch};
use super::job::{Attempt, Job};
use crate::engine::planner::{Halt, Planner};
use stage::Stage;

/// A stage, the results of those before it on which it runs, and the modes in which it does.
type Row = (&'static dyn Stage, fn(&Attempt) -> bool, &'static [RepairMode]);

const STAGES: &[Row] = &[
    (&keep::Keep, is_undecided, &[Mend, Scratch]),
    (&mend_locally::MendLocally, is_undecided, &[Mend]),
    (&mend_globally::MendGlobally, is_undecided, &[Mend]),
    (&replan::Replan, is_undecided, &[Mend, Scratch]),
    (&minimise_distance::MinimiseDistance, Attempt::is_ok, &[Mend]),
    (&improve::Improve, Attempt::is_ok, &[Mend, Scratch]),
];

fn is_undecided(so_far: &Attempt) -> bool {
    matches!(so_far, Err(Halt::GaveUp(_)))
}

pub(super) fn run(job: Job, planner: &mut Planner) -> Attempt {
    let mut so_far = Err(Halt::GaveUp("no plan was found".into()));
    for (stage, runs_on, modes) in STAGES {
        if modes.contains(&job.mode) && runs_on(&so_far) {
            so_far = stage.run(job, planner, so_far);
        }
    }
    so_far
}
