//! Drops the steps that a change has left without a purpose, but none of the user's own.

use super::identify::Own;
use crate::base::Transform;
use crate::check::causal::needless_steps;
use crate::engine::planner::Solution;
use crate::engine::repair::job::{Attempt, Found, Job, RepairMode, optional};
use crate::engine::rewrite::neighbourhood::old_steps;
use crate::engine::rewrite::order::Order;
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::Plan;
use crate::solve::tuning;
use std::collections::BTreeSet;

/// A limit that is reached now only leaves the plan longer.
pub(super) fn without_idle_steps(
    job: Job,
    problem: &Problem,
    found: Found,
    own: &Own,
    held: Option<&Order>,
) -> Attempt {
    let (old, full) = (job.old, &found.solution);
    let is_kept = full.plan == *old && job.cancelled.is_empty();
    if job.mode != RepairMode::Mend || job.options.keep_idle || job.options.min_distance || is_kept {
        return Ok(found);
    }
    let problem = &found.world(problem);
    let score = |solution: &Solution| Objective::of(problem).score(solution.cost);
    let frozen = |plan: &Plan| {
        Vec::from_iter(
            plan.steps
                .iter()
                .enumerate()
                .filter(|(at, it)| it.interval(*at).0 < job.options.freeze)
                .map(|it| it.1.clone()),
        )
    };
    let may_replace = |new: &Solution, was: &Solution| {
        !score(was).beats(score(new))
            && held.is_none_or(|it| it.holds_in(&new.plan))
            && frozen(&new.plan) == frozen(&was.plan)
    };
    let shorter = shortened(job, problem, &full.plan, own);
    let Some(mut shorter) = shorter.filter(|it| may_replace(it, full) && job.is_within_distance(&it.plan)) else {
        return Ok(found);
    };
    let is_free = job.options.promises.is_empty() && job.planning.margins(problem).is_empty();
    let may_move_up =
        problem.is_temporal() && is_free && found.interrupted.is_empty() && !shorter.plan.steps.is_empty();
    if may_move_up && let Some(Found { solution, .. }) = optional(retimed(job, problem, &shorter.plan, own))? {
        let is_same = solution.plan.distance(&shorter.plan) == 0;
        shorter = if is_same && may_replace(&solution, &shorter) { solution } else { shorter };
    }
    let minimal = found.minimal && old.distance(&shorter.plan) <= old.distance(&full.plan);
    Ok(Found { solution: Solution { dropped: full.dropped.clone(), ..shorter }, minimal, ..found })
}

fn shortened(job: Job, problem: &Problem, plan: &Plan, own: &Own) -> Option<Solution> {
    let (options, places) = (job.options, plan.places_by_name());
    let exits = options.bail_outs.iter().chain(&options.abandoned).map(|exit| &exit.instead);
    let named = options.keep.iter().chain(exits).filter_map(|step| places.get(&step.name())).flatten().copied();
    let wanted: Vec<usize> = job.old.places_in(&own.all, plan).into_iter().flatten().chain(named).collect();
    let needless = needless_steps(problem, plan, &wanted, options.own.is_some(), job.budget).ok()?;
    if needless.is_empty() {
        return None;
    }
    let rest: Vec<usize> = (0..plan.steps.len()).filter(|at| needless.binary_search(at).is_err()).collect();
    job.incumbent(problem).try_sole(plan.select(&rest)).ok()?.ok()
}

/// The plan's steps at new times, with the own ones in their order.
fn retimed(job: Job, problem: &Problem, plan: &Plan, own: &Own) -> Attempt {
    let budget = &job.budget.with_work_at_most(tuning::OPTIONAL_REPAIR_WORK);
    let places: BTreeSet<usize> = job.old.places_in(&own.ordered, plan).into_iter().flatten().collect();
    let order = Order::new(plan, &Vec::from_iter(places), Vec::new(), &own.running, budget)?;
    let part = old_steps(order.impose(problem, budget)?.task(), plan);
    Job { old: plan, budget, start: None, cancelled: &[], ..job }.mend_part(problem, &part, 0)
}
