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
use std::time::Instant;

/// A stage with its name, the results of those before it on which it runs, and the modes in which it does.
type Row = (&'static str, &'static dyn Stage, fn(&Attempt) -> bool, &'static [RepairMode]);

const STAGES: &[Row] = &[
    ("keep", &keep::Keep, is_undecided, &[Mend, Scratch]),
    ("mend-locally", &mend_locally::MendLocally, is_undecided, &[Mend]),
    ("mend-globally", &mend_globally::MendGlobally, is_undecided, &[Mend]),
    ("replan", &replan::Replan, is_undecided, &[Mend, Scratch]),
    ("minimise-distance", &minimise_distance::MinimiseDistance, Attempt::is_ok, &[Mend]),
    ("improve", &improve::Improve, Attempt::is_ok, &[Mend, Scratch]),
];

fn is_undecided(so_far: &Attempt) -> bool {
    matches!(so_far, Err(Halt::GaveUp(_)))
}

pub(super) fn run(job: Job, planner: &mut Planner) -> Attempt {
    let mut so_far = Err(Halt::GaveUp("no plan was found".into()));
    for (name, stage, runs_on, modes) in STAGES {
        if modes.contains(&job.mode) && runs_on(&so_far) {
            so_far = stage.run(job, planner, so_far);
            book(job, name, &mut so_far);
        }
    }
    so_far
}

/// Notes which stage has answered, and when there first was a plan.
fn book(job: Job, stage: &'static str, attempt: &mut Attempt) {
    let Ok(found) = attempt else { return job.failed_stage.set(Some(stage)) };
    found.stage.get_or_insert(stage);
    if job.planning.keeps_first_plan {
        job.statistics.borrow_mut().first_plan.get_or_insert_with(|| (Instant::now(), found.solution.plan.clone()));
    }
}
