//! Goes on improving a repair in rounds of growing work, each of which starts from the best plan so far.

use super::job::{Attempt, Found, Job, optional};
use super::wrappers::{self, WRAPPERS};
use crate::base::Score;
use crate::engine::planner::mending::Effort;
use crate::engine::planner::{Improvement, Planner, Progress};
use crate::solve::tuning;
use std::time::Instant;

pub(super) fn keep_improving(
    job: Job,
    planner: &mut Planner,
    mut best: Found,
    (observer, started): (&(dyn Fn(Progress) + Sync), Instant),
) -> Attempt {
    let (objective, mut improvements) = (job.objective(planner.problem()), Vec::new());
    let loss = |it: &Found| Score(it.solution.dropped.iter().map(|goal| job.priorities[goal.place]).sum());
    let rank = |it: &Found| objective.rank(&it.solution.plan, it.solution.cost);
    let mut report = |it: &Found| {
        improvements.push(Improvement { elapsed: started.elapsed(), cost: it.solution.cost, bound: None });
        improvements.last().into_iter().for_each(|&last| observer(Progress::Improving(last)));
        observer(Progress::Improved(&it.solution));
    };
    report(&best);
    let mut left = job.budget.work_limit().unwrap_or(u64::MAX);
    for round in 1_u64.. {
        let effort =
            Effort { factor: (0.5 + round as f64 / 2.0).min(tuning::MAX_ANYTIME_REPAIR_FACTOR), round: round - 1 };
        let is_unchanged = job.prices.is_none() && best.solution.plan == *job.old;
        let is_final = (best.is_best || is_unchanged) && best.solution.dropped.iter().all(|goal| goal.proved);
        if is_final || left == 0 || job.budget.check().is_err() {
            break;
        }
        left = left.saturating_sub(effort.of(tuning::BALANCED_WORK));
        let next = Job { start: Some(&best.solution.plan), effort, ..job };
        let other = optional(wrappers::run(WRAPPERS, next, planner))?;
        // Whoever has heard of a plan may have acted on its bail-outs.
        let Some(other) = other.filter(|it| it.interrupted == best.interrupted) else { continue };
        if loss(&other).beats(loss(&best)) || !loss(&best).beats(loss(&other)) && rank(&other).beats(rank(&best)) {
            best = other;
            report(&best);
        } else {
            best.is_best = other.is_best;
        }
    }
    job.statistics.borrow_mut().improvements = improvements;
    Ok(best)
}
