//! What is known of a problem when a limit has ended the search for its first plan.

use super::Planner;
use super::sequential::cost_of_score;
use crate::base::{Budget, HashSet, Stop};
use crate::solve::ground::Keep;
use crate::solve::portfolio::first_bound;
use crate::solve::tuning;

impl Planner {
    /// It takes a small part of the work so far, beyond the limit.
    pub(super) fn keep_what_was_learnt(&mut self, stop: Stop, budget: &Budget) {
        let Self { problem, options, cache, statistics, .. } = self;
        let Some((grounding, missed)) = cache.grounding.as_mut().zip(statistics.missed_literals.take()) else { return };
        let ((least, most), missed) = (tuning::LAST_BOUND_STEPS, HashSet::from_iter(missed));
        let brief = &budget
            .with_grace()
            .limited_to_steps((statistics.work / tuning::WORK_PER_LAST_BOUND_STEP).clamp(least, most));
        for (goal, literals) in
            problem.goals().into_iter().zip(grounding.goal_literals(problem, brief).unwrap_or_default())
        {
            let is_missed = literals.iter().any(|literal| missed.contains(literal));
            if is_missed { &mut statistics.unreached_goals } else { &mut statistics.reached_goals }.push(goal);
        }
        statistics.bound = match stop {
            Stop::Cancelled => None,
            _ if problem.minimizes_makespan() => grounding.least_makespan(problem, options.epsilon, brief).ok(),
            _ => {
                let task = match problem.is_temporal() {
                    true => grounding.snaps(problem, options.epsilon, true, brief).map(|snaps| snaps.map(|it| it.task)),
                    false => grounding.sequential(problem, Keep::Relevant, brief),
                };
                task.ok().flatten().and_then(|task| cost_of_score(problem, first_bound(&task, brief)?))
            }
        };
    }
}
