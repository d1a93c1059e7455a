//! The stages of a search for a cheapest plan.
//!
//! A* with LM-cut runs under a small work limit. If that runs out, mutexes and symmetries are computed, and the optimal
//! searches share rounds of growing length. The highest lower bound at equal work gets the largest share of the next.
//! Later, symbolic search and the search for an upper bound join in.

use super::catalog::{Boxed, Kind, Search};
use super::run::Run;
use super::scheduler::Scheduler;
use super::upper_bound::UpperBound;
use crate::base::{Budget, Score, Stop, Transform};
use crate::solve::analysis::{Mutexes, Prices, TaskView, least_costs};
use crate::solve::heuristic::admissible::{CutGraph, DEAD_END, Estimator, InheritedCuts, Visit};
use crate::solve::search::astar::{AStarTables, Refusal, prices_or_refusal};
use crate::solve::search::{Finding, Scored};
use crate::solve::task::Task;
use crate::solve::transform::Pruned;
use crate::solve::tuning;
use std::cell::OnceCell;

/// What is known of a task when a limit cuts in.
#[derive(Default)]
pub(crate) struct Standing {
    pub(crate) plan: Option<Scored>,
    /// No plan beats this.
    pub(crate) bound: Option<Score>,
}

/// Finds a cheapest plan among those that beat `bound`, with `search` if it is an optimal one and otherwise with all.
pub(crate) fn find_optimal(
    task: &Task,
    bound: Score,
    search: Search,
    standing: &mut Standing,
    run: &mut Run,
) -> Result<Result<Finding, Refusal>, Stop> {
    let prices = match prices_or_refusal(task, run.allowance, &mut run.budget.meter())? {
        Ok(prices) => prices,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let tables = AStarTables::new(TaskView::new(task, None), prices, None, run.budget)?;
    let allowance =
        tuning::FIRST_OPTIMAL_STAGE_WORK.of(task.size()) + 2 * Mutexes::work_within(task, tuning::OPTIMAL_MUTEX_WORK);
    let mut scheduler = Scheduler::new(run);
    OptimalSearches::add(&mut scheduler, &tables, bound, search, run);
    match scheduler.run(run, allowance) {
        Err(Stop::Work) if !run.is_spent() => {}
        // The chosen search needs the tables of the second stage.
        Ok(Finding::GaveUp) => {}
        result => return result.map(Ok),
    }
    drop(scheduler);
    let prices = tables.into_prices();
    second_stage(task, prices, bound, search, standing, run).map(Ok)
}

/// LM-cut at the start, or as much of it as the budget allows. `None` if a step or the final state may gain.
pub(crate) fn first_bound(task: &Task, budget: &Budget) -> Option<Score> {
    let meter = &mut budget.meter();
    let least =
        least_costs(task, meter).ok().filter(|all| task.final_cost.is_none() && all.iter().all(|&cost| cost >= 0.0))?;
    let prices = Prices::new(task, &least);
    let graph = CutGraph::new(task, &prices, meter).ok()?;
    let price = InheritedCuts::new(&graph, budget).full_bound(Visit { node: 0, way: None }, &task.init);
    (price != DEAD_END).then(|| Score(prices.cost_of_amount(prices.amount_of_price(price))))
}

pub(crate) fn second_stage(
    task: &Task,
    prices: Prices,
    bound: Score,
    search: Search,
    standing: &mut Standing,
    run: &mut Run,
) -> Result<Finding, Stop> {
    let Some(pruned) = Pruned::new(task, tuning::OPTIMAL_MUTEX_WORK, run.budget)? else {
        run.finder = Some("mutexes");
        return Ok(Finding::Exhausted);
    };
    let prices = pruned.mutexes.as_ref().map(|mutexes| prices.restricted(&mutexes.useful)).unwrap_or(prices);
    let tables = AStarTables::new(pruned.view(TaskView::new(task, None)), prices, Some(&pruned.groups), run.budget)?;
    let full_tables = OnceCell::new();
    let (mut scheduler, began) = (Scheduler::new(run), run.work);
    let mut searches = OptimalSearches::add(&mut scheduler, &tables, bound, search, run);
    let mut is_complete = matches!(search.kind(), Kind::Optimal { .. });
    let mut upper = (!bound.beats(Score::WORST)).then(|| UpperBound::new(&pruned, &full_tables));
    loop {
        let round = tuning::FIRST_OPTIMAL_ROUND + (run.work - began) / tuning::OPTIMAL_ROUND_DIVISOR;
        let ended = scheduler.run(run, round);
        standing.bound = Some(searches.lower_bound(&mut scheduler))
            .filter(|new| standing.bound.is_none_or(|old| old.beats(*new)))
            .or(standing.bound);
        match (ended, &standing.plan) {
            (Err(Stop::Work), _) if !run.is_spent() => searches.favour_highest_bound(&mut scheduler, usize::MAX),
            (Ok(Finding::Exhausted), Some(best)) => return Ok(Finding::Plan(best.ops.clone())),
            (ended, _) => return Ok(ended?.through(&pruned)),
        }
        if run.work - began >= tuning::WORK_BEFORE_LATE_SEARCHES && !std::mem::replace(&mut is_complete, true) {
            searches.add_late(&mut scheduler, &tables, standing.plan.as_ref().map_or(bound, |it| it.score), run);
        }
        if run.work - began >= tuning::WORK_BEFORE_ANY_PLAN
            && let Some(plan) = upper.as_mut().and_then(|it| it.lower(round / tuning::ANY_PLAN_DIVISOR, run))
        {
            scheduler.searches().for_each(|(_, search)| search.learn(plan));
            standing.plan = Some(Scored { ops: pruned.map_back(plan.ops.clone()), score: plan.score });
        }
    }
}

/// The optimal searches of a scheduler.
pub(super) struct OptimalSearches<'t> {
    /// The place of each, and its share while it is behind.
    members: Vec<(usize, u64)>,
    /// Those from this place on have had less work than the others.
    first_late: usize,
    prices: &'t Prices,
}

impl<'t> OptimalSearches<'t> {
    pub(super) fn add(
        scheduler: &mut Scheduler<'t>,
        tables: &'t AStarTables<'t>,
        bound: Score,
        chosen: Search,
        run: &Run<'t>,
    ) -> Self {
        let (alone, mut members) = (matches!(chosen.kind(), Kind::Optimal { .. }), Vec::new());
        for &search in Search::ALL.iter().filter(|&&search| !alone || search == chosen) {
            if let Kind::Optimal { start, share, late } = search.kind()
                && (alone || !late)
            {
                let started = start(tables, bound, run.seed, run.budget);
                members.push((scheduler.add_started(search.name(), tuning::LEADING_SHARE, started), share));
            }
        }
        Self { members, first_late: usize::MAX, prices: &tables.prices }
    }

    fn add_late(&mut self, scheduler: &mut Scheduler<'t>, tables: &'t AStarTables<'t>, bound: Score, run: &Run<'t>) {
        for search in Search::ALL {
            if let Kind::Optimal { start, share, late: true } = search.kind() {
                let place = scheduler.add_started(search.name(), share, start(tables, bound, run.seed, run.budget));
                self.members.push((place, share));
                self.first_late = self.first_late.min(place);
            }
        }
    }

    fn searches<'s>(&self, scheduler: &'s mut Scheduler<'t>) -> Vec<(usize, u64, &'s Boxed<'t>)> {
        let share = |place: usize| self.members.iter().find(|member| member.0 == place).map(|member| member.1);
        scheduler.searches().filter_map(|(place, search)| Some((place, share(place)?, &*search))).collect()
    }

    /// No plan beats this.
    pub(super) fn lower_bound(&self, scheduler: &mut Scheduler<'t>) -> Score {
        let amounts = self.searches(scheduler).into_iter().map(|(_, _, search)| search.lower_bound(u64::MAX));
        Score(self.prices.cost_of_amount(amounts.fold(0.0, f64::max)))
    }

    /// All rest while they hold more than `room` bytes together.
    /// Shares depend only on counted work and bytes, so they are the same on any number of threads.
    pub(super) fn favour_highest_bound(&self, scheduler: &mut Scheduler<'t>, room: usize) {
        let searches = self.searches(scheduler);
        let early = || searches.iter().filter(|it| it.0 < self.first_late).map(|it| it.2);
        let highest_after = |work: u64| early().map(|search| search.lower_bound(work)).fold(0.0, f64::max);
        let work = early().map(|search| search.work()).min().unwrap_or(0);
        let is_full = searches.iter().map(|it| it.2.bytes()).sum::<usize>() > room;
        let share = |place: usize, least: u64, search: &Boxed| match place < self.first_late {
            _ if is_full => 0,
            true if search.lower_bound(work) == highest_after(work) => tuning::LEADING_SHARE,
            false if search.lower_bound(u64::MAX) >= highest_after(u64::MAX) => tuning::LATE_LEADING_SHARE,
            _ => least,
        };
        let shares =
            Vec::from_iter(searches.iter().map(|&(place, least, search)| (place, share(place, least, search))));
        shares.into_iter().for_each(|(place, share)| scheduler.set_share(place, share));
    }
}
