//! A* with admissible estimates.

mod astar;
mod refusal;

pub(crate) use refusal::Refusal;

use super::race::{Race, Runner};
use super::{Counts, Finding, Finish, Settings};
use crate::base::{Budget, Stop};
use crate::heuristic::admissible::{CutGraph, InheritedCuts, Prices};
use crate::task::{Mutexes, Packing, Successors, Task};
use astar::AStar;

/// What the searches over one task share.
#[derive(Clone, Copy)]
struct Ground<'t> {
    task: &'t Task,
    prices: &'t Prices,
    /// Only plans with a lower amount are wanted.
    limit: f64,
    mutexes: Option<&'t Mutexes>,
    successors: &'t Successors,
    packing: &'t Packing,
}

/// Finds a cheapest plan among those cheaper than `bound`. [`Finding::Exhausted`] proves that there is none.
/// [`Finding::GaveUp`] stands for a [`Refusal`].
pub(crate) fn find_optimal(task: &Task, bound: Option<f64>, settings: Settings, budget: &Budget) -> Finish {
    find_or_refuse(task, bound, settings, budget).unwrap_or_else(|_| at_once(Ok((Finding::GaveUp, ""))))
}

/// Like [`find_optimal`], and says why if it cannot take the task on.
pub(crate) fn find_or_refuse(
    task: &Task,
    bound: Option<f64>,
    settings: Settings,
    budget: &Budget,
) -> Result<Finish, Refusal> {
    let finish = match refusal::prices_or_refusal(task, &mut budget.meter()) {
        Ok(prices) => search(task, &prices?, bound, settings, budget),
        Err(stop) => Err(stop),
    };
    Ok(finish.unwrap_or_else(|stop| at_once(Err(stop))))
}

fn at_once(result: Result<(Finding, &'static str), Stop>) -> Finish {
    Finish { result, counts: Counts::default(), work: 0 }
}

fn search(
    task: &Task,
    prices: &Prices,
    bound: Option<f64>,
    settings: Settings,
    budget: &Budget,
) -> Result<Finish, Stop> {
    let mut meter = budget.meter();
    let (successors, packing) = (Successors::new(task), Packing::new(task, &[]));
    let graph = CutGraph::new(task, prices, &mut meter)?;
    meter.hold(graph.bytes() + successors.bytes())?;
    let limit = prices.limit(bound);
    let ground = Ground { task, prices, limit, mutexes: None, successors: &successors, packing: &packing };
    let race = Race { budget, threads: settings.threads, allowance: settings.allowance, report: settings.report };
    let cuts = InheritedCuts::new(&graph);
    Ok(race.run(vec![Runner { name: "lm-cut", share: 1, start: Box::new(move || Box::new(AStar::new(ground, cuts))) }]))
}
