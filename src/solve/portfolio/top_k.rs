//! Several plans for one task: the cheapest, or some that differ widely.

use super::catalog::Search;
use super::optimal::OptimalSearches;
use super::run::Run;
use super::satisficing::find_plan;
use super::scheduler::Scheduler;
use crate::base::{Score, Stop, Transform};
use crate::solve::analysis::{Prices, TaskView};
use crate::solve::improve::{score_of, tidied};
use crate::solve::search::Finding;
use crate::solve::search::astar::AStarTables;
use crate::solve::task::{Op, Task};
use crate::solve::transform::Pruned;
use crate::solve::tuning;

/// Gives `take` the `wanted` cheapest plans that beat the bound and differ as multisets, in order, until it says no more.
pub(crate) fn find_cheapest(
    (task, prices): (&Task, Prices),
    (search, wanted, bound): (Search, usize, Score),
    mut take: impl FnMut(Vec<Op>) -> bool,
    run: &mut Run,
) -> Result<(), Stop> {
    let Some(pruned) = Pruned::new(task, tuning::OPTIMAL_MUTEX_WORK, run.budget)? else { return Ok(()) };
    let prices = pruned.mutexes.as_ref().map(|mutexes| prices.restricted(&mutexes.useful)).unwrap_or(prices);
    let view = pruned.view(TaskView::new(task, None));
    let tables = AStarTables::new(view, prices, Some(&pruned.groups), run.budget)?.for_several(wanted);
    // Of two searches that find a plan in one round, the scheduler would report only one.
    let search = if search != Search::LmCut && tables.variables.is_some() { Search::Patterns } else { Search::LmCut };
    let mut scheduler = Scheduler::new(run);
    OptimalSearches::add(&mut scheduler, &tables, bound, search, run);
    while let Finding::Plan(ops) = scheduler.run(run, u64::MAX)?
        && take(pruned.map_back(ops))
    {
        // The scheduler reports a finding in preference to a limit, and the next plan may always be at hand.
        run.budget.check()?;
    }
    Ok(())
}

/// Plans from searches in which the steps of earlier plans cost more and more (Roberts, Howe and Ray 2014).
pub(crate) struct Diversifier<'t> {
    view: TaskView<'t>,
    repriced: Task,
    /// What a step of the first plan costs on average.
    step_cost: f64,
    /// For each search.
    allowance: u64,
    random: fastrand::Rng,
}

impl<'t> Diversifier<'t> {
    /// `work` is what the first plan took.
    pub(crate) fn new(view: TaskView<'t>, first: &[Op], work: u64, seed: u64) -> Self {
        let mean = score_of(view, first).map(|score| score.0.abs() / first.len() as f64);
        let step_cost = mean.filter(|it| it.is_normal()).unwrap_or(1.0);
        let allowance = tuning::DIVERSE_WORK.of(work) + tuning::FIRST_STAGE_WORK.of(view.task.size());
        Self { view, repriced: view.task.clone(), step_cost, allowance, random: fastrand::Rng::with_seed(seed) }
    }

    /// Charges about `times` a step more for each operator of a plan.
    pub(crate) fn penalise(&mut self, plan: &[Op], times: f64) {
        plan.iter().for_each(|&op| self.repriced.cost[op as usize] += 2.0 * self.random.f64() * times * self.step_cost);
    }

    /// A plan without useless steps, which may be an earlier one.
    pub(crate) fn next(&mut self, outer: &mut Run) -> Result<Option<Vec<Op>>, Stop> {
        let (seed, allowance) = (self.random.u64(..), self.allowance.min(outer.allowance));
        let mut run = Run { seed, allowance, work: 0, heeds_costs: true, ..*outer };
        let finding = find_plan(TaskView { task: &self.repriced, ..self.view }, Search::Auto, &mut run);
        outer.counts = run.counts;
        match finding.map(|found| found.0) {
            Ok(Finding::Plan(ops)) => {
                Ok(tidied(self.view, ops, tuning::ANYTIME_TIDYING_WORK, &mut run.budget.meter()).map(|it| it.ops))
            }
            Ok(_) | Err(Stop::Work) => Ok(None),
            Err(stop) => Err(stop),
        }
    }
}
