//! The stages of a search for a cheapest plan.
//!
//! A* with LM-cut runs under a small work limit. If that runs out, mutexes and symmetries are computed, and the optimal
//! searches share rounds of growing length. The highest lower bound at equal work gets the largest share of the next.

use super::catalog::{Kind, Search};
use super::run::Run;
use super::scheduler::Scheduler;
use crate::base::{Score, Stop};
use crate::solve::analysis::{Mutexes, Prices, TaskView};
use crate::solve::search::Finding;
use crate::solve::search::astar::{AStarTables, Refusal, prices_or_refusal};
use crate::solve::task::Task;
use crate::solve::transform::Pruned;
use crate::solve::tuning;

/// Finds a cheapest plan among those that beat `bound`, with `search` if it is an optimal one and otherwise with all.
pub(crate) fn find_optimal(
    task: &Task,
    bound: Score,
    search: Search,
    run: &mut Run,
) -> Result<Result<Finding, Refusal>, Stop> {
    let prices = match prices_or_refusal(task, &mut run.budget.meter())? {
        Ok(prices) => prices,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let tables = AStarTables::new(TaskView::new(task, None), prices, None, run.budget)?;
    let allowance =
        tuning::FIRST_OPTIMAL_STAGE_WORK.of(task.size()) + 2 * Mutexes::work_within(task, tuning::OPTIMAL_MUTEX_WORK);
    let mut scheduler = Scheduler::new(run);
    add_optimal(&mut scheduler, &tables, bound, search, run);
    match scheduler.run(run, allowance) {
        Err(Stop::Work) if !run.is_spent() => {}
        // The chosen search needs the tables of the second stage.
        Ok(Finding::GaveUp) => {}
        result => return result.map(Ok),
    }
    drop(scheduler);
    let prices = tables.into_prices();
    second_stage(task, prices, bound, search, run).map(Ok)
}

pub(crate) fn second_stage(
    task: &Task,
    prices: Prices,
    bound: Score,
    search: Search,
    run: &mut Run,
) -> Result<Finding, Stop> {
    let Some(pruned) = Pruned::new(task, tuning::OPTIMAL_MUTEX_WORK, run.budget)? else {
        run.finder = Some("mutexes");
        return Ok(Finding::Exhausted);
    };
    let prices = pruned.mutexes.as_ref().map(|mutexes| prices.restricted(&mutexes.useful)).unwrap_or(prices);
    let tables = AStarTables::new(pruned.view(TaskView::new(task, None)), prices, Some(&pruned.groups), run.budget)?;
    let (mut scheduler, began) = (Scheduler::new(run), run.work);
    add_optimal(&mut scheduler, &tables, bound, search, run);
    loop {
        match scheduler.run(run, tuning::FIRST_OPTIMAL_ROUND + (run.work - began) / 3) {
            Err(Stop::Work) if !run.is_spent() => favour_highest_bound(&mut scheduler),
            result => return Ok(result?.through(&pruned)),
        }
    }
}

pub(super) fn add_optimal<'t>(
    scheduler: &mut Scheduler<'t>,
    tables: &'t AStarTables<'t>,
    bound: Score,
    chosen: Search,
    run: &Run<'t>,
) {
    let alone = matches!(chosen.kind(), Kind::Optimal { .. });
    for &search in Search::ALL.iter().filter(|&&search| !alone || search == chosen) {
        if let Kind::Optimal { start, .. } = search.kind()
            && let Some(started) = start(tables, bound, run.seed, run.budget)
        {
            scheduler.add(search.name(), tuning::LEADING_SHARE, || started);
        }
    }
}

/// Shares depend only on counted work, so they are the same on any number of threads.
pub(super) fn favour_highest_bound(scheduler: &mut Scheduler) {
    let least_share = |name: &str| match name.parse().map(Search::kind) {
        Ok(Kind::Optimal { share, .. }) => Some(share),
        _ => None,
    };
    let optimal = scheduler.searches().filter_map(|(name, share, search)| Some((least_share(name)?, share, search)));
    let mut optimal: Vec<_> = optimal.collect();
    let work = optimal.iter().map(|it| it.2.work()).min().unwrap_or(0);
    let highest = optimal.iter().map(|it| it.2.lower_bound(work)).fold(0.0, f64::max);
    for (least, share, search) in &mut optimal {
        **share = if search.lower_bound(work) == highest { tuning::LEADING_SHARE } else { *least };
    }
}
