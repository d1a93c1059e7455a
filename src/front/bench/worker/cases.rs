//! Makes a case: runs the plan up to its phase, draws the disruption, and saves both worlds as plain PDDL.

use super::job::{BEFORE, Job, Outputs, PLAN_BEFORE};
use super::methods;
use super::stopwatch::Stopwatch;
use crate::base::{Budget, Error};
use crate::engine::planner::{Outcome, Planner};
use crate::engine::repair::RepairOptions;
use crate::front::bench::disruption::{self, Prospect, Scene};
use crate::front::bench::experiment::{Case, Hashes, Inputs};
use crate::front::bench::row::{Draws, Measure, Status};
use std::path::Path;

/// The work of a search that judges a draw, for each second of the time limit: about a twentieth of it.
const WORK_PER_SECOND: f64 = 5e7;

pub(in crate::front::bench) fn case_files(folder: &Path) -> Inputs {
    let [domain, problem, old_plan] = ["domain.pddl", "problem.pddl", "old.plan"].map(|name| folder.join(name));
    Inputs { domain, problem, old_plan: Some(old_plan) }
}

pub(super) fn make(job: &Job, case: Case, task: &Hashes, outputs: &mut Outputs) -> Result<Measure, Error> {
    let stopwatch = Stopwatch::start(job.limits);
    let whole = Scene { problem: job.problem()?, plan: job.old_plan()?.unwrap_or_default() };
    let (scene, done) = whole.near(case.phase.steps_done(whole.plan.steps().len()));
    let budget = stopwatch.budget().with_work_at_most((job.limits.time_limit * WORK_PER_SECOND) as u64);
    let mut planner = Planner::with_options(scene.problem.clone(), methods::options(job));
    let (mut draws, mut rng) = (Draws::default(), disruption::random(job.limits.seed, task, case));
    let judge = |scene: &Scene| prospect(&mut planner, scene, &budget);
    let drawn = match disruption::draw((&whole.problem, &scene), case.disruption, judge, &mut draws, &mut rng) {
        Ok(drawn) => drawn,
        Err(reason) => {
            let status = if budget.check().is_ok() { Status::NotApplicable } else { Status::Timeout };
            return Ok(stopwatch.stamp(Measure { draws, ..Measure::of(status, reason) }));
        }
    };
    let (before, after, Inputs { domain, problem, old_plan }) = (drawn.before, drawn.after, case_files(&job.folder));
    outputs.push((domain, after.problem.domain_pddl()));
    outputs.push((problem, format!("; {}\n{}", drawn.change, after.problem.problem_pddl())));
    outputs.push((job.folder.join(BEFORE), before.problem.problem_pddl()));
    outputs.push((job.folder.join(PLAN_BEFORE), before.plan.to_string()));
    outputs.extend(old_plan.map(|path| (path, after.plan.to_string())));
    let (steps_done, old_steps, broken) = (Some(done), Some(after.plan.steps().len()), Some(after.is_broken()));
    Ok(stopwatch.stamp(Measure { steps_done, old_steps, broken, draws, ..Measure::of(Status::Made, drawn.change) }))
}

/// Either a search from scratch or a repair may decide, so that the cases favour neither.
fn prospect(planner: &mut Planner, scene: &Scene, budget: &Budget) -> Prospect {
    let verdict = |outcome| match outcome {
        Ok(Outcome::Solved(_)) => Some(Prospect::Solvable),
        Ok(Outcome::Unsolvable(_)) => Some(Prospect::Unsolvable),
        _ => None,
    };
    *planner.problem_mut() = scene.problem.clone();
    let mend = |planner: &mut Planner| {
        let options = RepairOptions { own: Some(Vec::new()), ..RepairOptions::default() };
        let repair =
            (!scene.plan.steps().is_empty()).then(|| planner.repair_briefly(&scene.plan, &options, 0.0, budget))?;
        verdict(repair.map(|repair| repair.outcome))
    };
    verdict(planner.solve(budget)).or_else(|| mend(planner)).unwrap_or(Prospect::Undecided)
}
