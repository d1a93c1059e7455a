//! Obeys the bound on cost. It is written into the problem only if the first repair exceeds it.

use crate::engine::planner::{Halt, Planner, Quality, Requirement};
use crate::engine::repair::job::{Attempt, Found, Inner, Job, unmet};
use crate::engine::rewrite::cost_bound::bounded;
use crate::pddl::model::Problem;

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    let first = inner(job, planner)?;
    let missed = job.options.max_cost.zip(job.options.overspend(planner.problem(), &first.solution));
    let Some((bound, reason)) = missed else { return Ok(first) };
    let within_bounds = |found: Found, problem: &Problem| {
        let is_cheap = job.options.overspend(problem, &found.solution).is_none();
        let is_close = job.is_within_distance(&found.solution.plan);
        if is_cheap && is_close { Ok(found) } else { Err(Halt::GaveUp(reason.clone())) }
    };
    let second = match bounded(planner.problem(), bound, job.planning.epsilon) {
        Some(rewrite) => {
            job.repair_rewritten(planner.problem(), &rewrite, &|job, it| within_bounds(inner(job, it)?, it.problem()))
        }
        None => job.solve(planner, Quality::First).and_then(|found| within_bounds(found, planner.problem())),
    };
    let (found, max_distance) = (first.solution.cost, job.options.max_distance);
    second.map_err(|halt| unmet(halt, Requirement::cost(planner.problem(), bound, found, max_distance)))
}
