//! A partial plan from scratch: the goals are chosen first, and the plan for them is then improved.

use super::selection::Partial;
use crate::base::Budget;
use crate::engine::planner::incumbent::Observer;
use crate::engine::planner::mending::{Effort, Mending};
use crate::engine::planner::{Halt, Planner, Progress, Quality, Solution};
use crate::pddl::objective::{Objective, Prices};
use crate::pddl::plan::Plan;
use crate::solve::tuning;

impl Planner {
    pub(in crate::engine::planner) fn solve_partially(
        &mut self,
        budget: &Budget,
        observer: Observer,
    ) -> Result<Solution, Halt> {
        self.options.check(&self.problem)?;
        let (priorities, quality) =
            (self.options.priorities_in(&self.problem)?, std::mem::take(&mut self.options.quality));
        let (old, factor) =
            (Plan::default(), if quality == Quality::First { 1.0 } else { tuning::THOROUGH_PARTIAL_FACTOR });
        let (objective, effort) = (
            Objective::of(&self.problem).near(&old, Some(Prices { change: 0.0, shift: 0.0 }), None),
            Effort::times(factor),
        );
        let mending = Mending {
            old: &old,
            objective,
            whole: None,
            bound: u32::MAX,
            start: None,
            effort,
            idle: Default::default(),
        };
        let attempt = |planner: &mut Self, budget: &Budget| planner.solve_for_all_goals(budget, &|_| {});
        let first = self.meet_most(&Partial { priorities: &priorities, mending, attempt: &attempt }, budget);
        self.options.quality = quality;
        let first = first?;
        if quality == Quality::First {
            return Ok(first);
        }
        // Whoever hears of a plan must hear of the goals that it drops, and of none that is worse than the first.
        let partial = |it: &Solution| Solution { dropped: first.dropped.clone(), ..it.clone() };
        let is_no_worse = |cost| !objective.score(first.cost).beats(objective.score(cost));
        let relay = |progress: Progress| match progress {
            Progress::Improved(it) if is_no_worse(it.cost) => observer(Progress::Improved(&partial(it))),
            Progress::Improved(_) => {}
            Progress::Improving(it) if !is_no_worse(it.cost) => {}
            other => observer(other),
        };
        if quality == Quality::Anytime {
            observer(Progress::Improved(&first));
        }
        match self.without_goals(&first.dropped_places(), |planner| planner.solve_for_all_goals(budget, &relay)) {
            Ok(better) if is_no_worse(better.cost) => Ok(partial(&better)),
            Err(halt) if quality == Quality::Optimal || matches!(halt, Halt::Failed(_)) => Err(halt),
            _ => Ok(first),
        }
    }
}
