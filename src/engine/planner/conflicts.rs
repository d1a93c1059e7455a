//! Finds goals that cannot hold together, in a problem that has no plan (Eifler et al. 2020).

use super::subsets::{Subsets, Verdict};
use super::{Halt, Options, Planner, Quality, Search};
use crate::base::{Budget, Error, Stop};

#[derive(Default)]
pub(crate) struct Conflicts {
    /// The places of goals, each list with whether it is proved minimal.
    pub(crate) sets: Vec<(Vec<usize>, bool)>,
    /// Whether it is proved that there are no others.
    pub(crate) are_all: bool,
}

impl Options {
    /// For a search that only asks whether there is a plan.
    pub(crate) fn for_any_plan(&self) -> Self {
        Self { search: Search::Auto, quality: Quality::First, max_cost: None, partial: false, top_k: 1, ..self.clone() }
    }
}

impl Planner {
    /// Does some work for an explanation, which leaves the options and the statistics as they were.
    pub(super) fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let plain = self.options.for_any_plan();
        let kept = (std::mem::replace(&mut self.options, plain), std::mem::take(&mut self.statistics));
        let result = work(self);
        (self.options, self.statistics) = kept;
        result
    }

    /// One conflict, or `all`, as far as `work` and the budget go. The whole goal must be refuted already.
    pub(crate) fn conflicts(&mut self, all: bool, mut work: u64, budget: &Budget) -> Result<Conflicts, Error> {
        let (priorities, brief) = (vec![1.0; self.problem.goal_parts().len()], budget.with_work_at_most(work / 4));
        let (every, epsilon) = (Vec::from_iter(0..priorities.len()), self.options.epsilon);
        self.aside(|planner| {
            let unreachable =
                planner.with_grounding(budget, |call, it| Ok(it.unreachable_goals(call.problem, epsilon, budget)?));
            let unreachable = unreachable.unwrap_or_else(|_| vec![false; every.len()]);
            let (lost, open): (Vec<_>, Vec<_>) = every.iter().partition(|&&goal| unreachable[goal]);
            let mut subsets = Subsets::new(&priorities, open);
            subsets.note_conflict(&every);
            lost.iter().filter(|_| every.len() > 1).for_each(|&goal| subsets.note_conflict(&[goal]));
            let attempt = &mut |kept: &[usize]| {
                let dropped = Vec::from_iter(every.iter().copied().filter(|goal| kept.binary_search(goal).is_err()));
                let result = (work > 0).then(|| planner.without_goals(&dropped, |it| it.solve_or_halt(&brief)));
                work = work.saturating_sub(planner.statistics.work);
                match result.ok_or(Stop::Work)? {
                    Ok(_) => Ok(Verdict::Solvable),
                    Err(halt) => Verdict::of(&halt).ok_or(halt),
                }
            };
            let ended =
                if all { subsets.find_all_conflicts(attempt) } else { subsets.narrow(&every, attempt).map(|()| false) };
            match ended {
                Err(Halt::Failed(error)) => Err(error),
                ended => Ok(Conflicts { sets: subsets.least_conflicts(), are_all: ended.unwrap_or(false) }),
            }
        })
    }
}
