//! The stages of a search, and what is worked out before each.
//!
//! A first, short race has almost no set-up, and settles most tasks. If it does not, the set-up that only hard
//! tasks repay follows (mutexes, a factored graph, landmarks), and a second race runs to the end.

use super::Context;
use super::improve::{Improver, Means, Scored};
use super::lineup::{self, Method};
use super::optimal::find_optimal;
use super::race::{Counts, Finding, Finish, Race};
use super::walker::Terrain;
use crate::base::{Budget, Stop};
use crate::heuristic::{Graph, Landmarks};
use crate::task::timing::Timing;
use crate::task::{Bits, Mutexes, Op, Packing, Successors, Task};

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    /// `None` runs the portfolio.
    pub(crate) only: Option<Method>,
    pub(crate) threads: usize,
    pub(crate) seed: u64,
    /// The most work to spend on searching.
    pub(crate) allowance: u64,
    pub(crate) report: &'a (dyn Fn(Counts) + Sync),
}

const MUTEX_ALLOWANCE: u64 = 700_000_000;
const MAX_POLISH: u64 = 60_000_000;

/// Finds a plan, as operators of `task`.
pub(crate) fn find_plan(task: &Task, timing: Option<&Timing>, settings: Settings, budget: &Budget) -> Finish {
    let terrain = Terrain { task, timing, mutexes: None };
    let mutex_work = Some(Mutexes::likely_work(task)).filter(|work| *work <= MUTEX_ALLOWANCE).unwrap_or(0);
    let set_up = 1_000_000 + 20 * task.size() + mutex_work / 2;
    let quick = Settings { allowance: settings.allowance.min(set_up), ..settings };
    let first = stopped_or(prepare(terrain, &[], false, budget, |context| race(context, quick, budget)));
    if !matches!(first.result, Err(Stop::Work) | Ok((Finding::GaveUp, _))) || settings.allowance <= set_up {
        return first;
    }
    let report = |counts| (settings.report)(first.counts + counts);
    let rest = Settings { allowance: settings.allowance - set_up, report: &report, ..settings };
    let second = prepare_thoroughly(terrain, budget, |context, original| {
        let mut finish = race(context, rest, budget);
        if let Ok((Finding::Plan(plan), _)) = &mut finish.result {
            *plan = original(plan);
        }
        finish
    });
    let refuted = || Finish { result: Ok((Finding::Exhausted, "mutexes")), counts: Counts::default(), work: 0 };
    let second = stopped_or(second.map(|finish| finish.unwrap_or_else(refuted)));
    Finish { counts: first.counts + second.counts, work: first.work + second.work, ..second }
}

/// Improves a plan until the budget ends, and tells `found` of each plan that may be the best yet.
/// Returns `true` if the last is proved best.
pub(crate) fn keep_improving(
    terrain: Terrain,
    plan: &[Op],
    settings: Settings,
    budget: &Budget,
    found: &(dyn Fn(&[Op]) + Sync),
) -> Result<bool, Stop> {
    let pool = (settings.threads > 1)
        .then(|| rayon::ThreadPoolBuilder::new().num_threads(settings.threads.min(3)).build().ok())
        .flatten();
    let improved = prepare_thoroughly(terrain, budget, |context, original| {
        let origins = &context.terrain.task.origin;
        let renumbered =
            plan.iter().map(|&op| origins.binary_search(&terrain.task.origin[op as usize]).ok().map(|at| at as Op));
        let start = renumbered
            .collect::<Option<_>>()
            .and_then(|ops| Scored::tidied(context.terrain, ops, 100_000_000, &mut budget.meter()));
        let Some(mut best) = start else { return Ok(false) };
        let found = |plan: &Scored| found(&original(&plan.ops));
        found(&best);
        let improver = Improver { context, budget, seed: settings.seed, found: &found };
        let (mut allowance, mut spent) = (10_000_000_u64, 0_u64);
        while spent <= settings.allowance {
            let promising = improver.round(
                &mut best,
                &[Means::Shortcuts, Means::Retries, Means::Bounded],
                allowance,
                pool.as_ref(),
            )?;
            if terrain.timing.is_none() {
                let proof = Settings { only: None, allowance: allowance / 2, ..settings };
                match find_optimal(context.terrain.task, Some(best.cost), proof, budget).result {
                    Ok((Finding::Plan(ops), _)) => {
                        found(&Scored { ops, ..best });
                        return Ok(true);
                    }
                    Ok((Finding::Exhausted, _)) => return Ok(true),
                    _ => {}
                }
            }
            if !promising {
                return Ok(false);
            }
            (spent, allowance) = (spent.saturating_add(3 * allowance), (allowance * 2).min(1 << 60));
        }
        Err(Stop::Work)
    });
    improved?.unwrap_or(Ok(false))
}

fn stopped_or(finish: Result<Finish, Stop>) -> Finish {
    finish.unwrap_or_else(|stop| Finish { result: Err(stop), counts: Counts::default(), work: 0 })
}

/// Runs `search` on the task without its useless operators, with a way to number a plan as in the whole task.
/// Returns `None` if the mutexes prove that there is no plan.
fn prepare_thoroughly<T>(
    terrain: Terrain,
    budget: &Budget,
    search: impl FnOnce(Context, &(dyn Fn(&[Op]) -> Vec<Op> + Sync)) -> T,
) -> Result<Option<T>, Stop> {
    let (task, mut meter) = (terrain.task, budget.meter());
    let Some(mutexes) = Mutexes::find(task, MUTEX_ALLOWANCE, &mut meter)? else {
        return prepare(terrain, &[], true, budget, |context| Some(search(context, &<[Op]>::to_vec)));
    };
    if !mutexes.allows(&task.goal) || !mutexes.allows(&task.init.facts.ones().collect::<Vec<_>>()) {
        return Ok(None);
    }
    let pruned = (mutexes.useful.len() < task.ops).then(|| task.restricted(&mutexes.useful));
    meter.hold(mutexes.bytes() + pruned.as_ref().map_or(0, Task::bytes))?;
    let terrain = Terrain { task: pruned.as_ref().unwrap_or(task), mutexes: Some(&mutexes), ..terrain };
    let original = |plan: &[Op]| plan.iter().map(|&op| mutexes.useful[op as usize]).collect();
    prepare(terrain, &mutexes.groups(task), true, budget, |context| Some(search(context, &original)))
}

fn prepare<T>(
    terrain: Terrain,
    groups: &[Vec<u32>],
    thorough: bool,
    budget: &Budget,
    search: impl FnOnce(Context) -> T,
) -> Result<T, Stop> {
    let (task, mut meter) = (terrain.task, budget.meter());
    let (successors, packing) = (Successors::new(task), Packing::new(task, groups));
    let graph = Graph::new(task, thorough, &mut meter)?;
    meter.hold(graph.bytes() + successors.bytes())?;
    let landmarks = thorough.then(|| Landmarks::find(task, &graph, terrain.mutexes, &mut meter)).transpose()?;
    Ok(search(Context {
        terrain,
        successors: &successors,
        packing: &packing,
        graph: &graph,
        landmarks: landmarks.as_ref(),
    }))
}

fn race(context: Context, settings: Settings, budget: &Budget) -> Finish {
    // Where every sequence has a schedule, the search need not keep one.
    let timing = context.terrain.timing.filter(|timing| timing.can_fail());
    let searched = Context { terrain: Terrain { timing, ..context.terrain }, ..context };
    let race = Race { budget, threads: settings.threads, allowance: settings.allowance, report: settings.report };
    let mut finish = race.run(lineup::runners(searched, settings.only, settings.seed));
    if let Ok((Finding::Plan(plan), _)) = &mut finish.result {
        polish(context, plan, finish.work, settings.seed, budget);
    }
    finish
}

/// Spends on a first plan about as much again as finding it took.
fn polish(context: Context, plan: &mut Vec<Op>, work: u64, seed: u64, budget: &Budget) {
    let Some(mut best) = Scored::tidied(context.terrain, plan.clone(), 20_000_000 + work / 2, &mut budget.meter())
    else {
        return;
    };
    let Terrain { task, timing, .. } = context.terrain;
    let costs_differ = timing.is_some() || task.cost.iter().any(|cost| *cost != task.cost[0]);
    // A first schedule is often far from tight, so a temporal plan always gets a moment.
    let allowance = (work / 2 + 100 * task.size()).min(MAX_POLISH) + if timing.is_some() { 1_500_000 } else { 0 };
    let improver = Improver { context, budget, seed, found: &|_| {} };
    // A limit that cuts in now only leaves the plan as it is.
    if costs_differ {
        let _ = improver.round(&mut best, &[Means::Retries], allowance * 2, None);
    }
    let _ = improver.round(&mut best, &[Means::Shortcuts], allowance / 2, None);
    *plan = best.ops;
}
