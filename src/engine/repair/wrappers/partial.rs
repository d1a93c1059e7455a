//! Drops the goals that cannot be met, if the options allow it.

use crate::base::HashSet;
use crate::engine::planner::mending::Effort;
use crate::engine::planner::partial::Partial;
use crate::engine::planner::{Halt, Planner, Solution};
use crate::engine::repair::cancelled::steps_for;
use crate::engine::repair::job::{Attempt, Found, Inner, Job, Origin, optional};

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    if job.priorities.is_empty() || job.checked.intact.is_some() && !job.retime {
        return inner(job, planner);
    }
    let goals = planner.problem().goals();
    let for_fewer = |job: Job, planner: &mut Planner| {
        let mut dropped = HashSet::from_iter(goals.iter().cloned());
        planner.problem().goals().iter().for_each(|goal| _ = dropped.remove(goal));
        let cancelled = &[job.cancelled, &steps_for(planner.problem(), job.old, &dropped)].concat();
        inner(Job { checked: &job.check(planner.problem())?, cancelled, ..job }, planner)
    };
    // Each set of goals gets a first plan, and only the best is improved.
    let attempt = |planner: &mut Planner, budget: &_| -> Result<Solution, Halt> {
        let found = for_fewer(Job { budget, effort: Effort::times(0.0), start: None, ..job }, planner);
        planner.set_statistics(Default::default());
        found.map(|found| found.solution)
    };
    let partial = Partial { priorities: job.priorities, mending: job.mending(planner.problem()), attempt: &attempt };
    let first = job.call(planner, |planner| planner.meet_most(&partial, job.budget))?;
    let improve = |planner: &mut Planner| for_fewer(Job { start: Some(&first.plan), ..job }, planner);
    Ok(match optional(planner.without_goals(&first.dropped_places(), improve))? {
        Some(found) => Found { solution: Solution { dropped: first.dropped, ..found.solution }, ..found },
        None => Found::new(first, Origin::Whole),
    })
}
