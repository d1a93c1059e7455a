//! Which searches run on a task, and what is worked out for them first.
//!
//! A first, short race has almost no set-up, and settles most tasks. If it does not, the set-up that only hard
//! tasks repay follows (mutexes, a factored graph, landmarks), and a second race runs to the end.

use super::frontier::Offer;
use super::greedy::{Greedy, Key, Recipe};
use super::race::{Counts, Finding, Finish, Race, Runner, Strategy};
use super::walker::{Terrain, Walker};
use super::width::Width;
use super::{Context, eliminate::eliminate};
use crate::base::{Budget, Stop};
use crate::heuristic::{Graph, Landmarks};
use crate::task::timing::Timing;
use crate::task::{Bits, Mutexes, Op, Packing, Successors, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Lookahead,
    Greedy,
    Width,
}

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

pub(crate) fn knob(name: &str, default: i64) -> i64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

/// Finds a plan, as operators of `task`.
pub(crate) fn find_plan(task: &Task, timing: Option<&Timing>, settings: Settings, budget: &Budget) -> Finish {
    let mutex_work = Some(Mutexes::likely_work(task)).filter(|work| *work <= MUTEX_ALLOWANCE).unwrap_or(0);
    let set_up = (1_000_000 + 40 * task.size() + mutex_work) * knob("QUICK", 100) as u64 / 100;
    let quick = Settings { allowance: settings.allowance.min(set_up), ..settings };
    let first = stopped_or(race(Terrain { task, timing, mutexes: None }, false, quick, budget));
    if !matches!(first.result, Err(Stop::Work) | Ok((Finding::GaveUp, _))) || settings.allowance <= set_up {
        return first;
    }
    let report = |counts| (settings.report)(first.counts + counts);
    let rest = Settings { allowance: settings.allowance - set_up, report: &report, ..settings };
    let second = stopped_or(thorough(task, timing, rest, budget));
    Finish { counts: first.counts + second.counts, work: first.work + second.work, ..second }
}

fn stopped_or(finish: Result<Finish, Stop>) -> Finish {
    finish.unwrap_or_else(|stop| Finish { result: Err(stop), counts: Counts::default(), work: 0 })
}

fn thorough(task: &Task, timing: Option<&Timing>, settings: Settings, budget: &Budget) -> Result<Finish, Stop> {
    let mut meter = budget.meter();
    let t = std::time::Instant::now();
    let found = Mutexes::find(task, MUTEX_ALLOWANCE, &mut meter)?;
    if knob("V", 0) > 0 {
        eprintln!(
            "h2 {:?} est {}ms useful {:?}/{}",
            t.elapsed(),
            Mutexes::likely_work(task) / 1000000,
            found.as_ref().map(|m| m.useful.len()),
            task.ops
        );
    }
    let Some(mutexes) = found else {
        return race(Terrain { task, timing, mutexes: None }, true, settings, budget);
    };
    if !mutexes.allows(&task.goal) || !mutexes.allows(&task.init.facts.ones().collect::<Vec<_>>()) {
        return Ok(Finish { result: Ok((Finding::Exhausted, "mutexes")), counts: Counts::default(), work: 0 });
    }
    let pruned = (mutexes.useful.len() < task.ops).then(|| task.restricted(&mutexes.useful));
    meter.hold(mutexes.bytes() + pruned.as_ref().map_or(0, Task::bytes))?;
    let terrain = Terrain { task: pruned.as_ref().unwrap_or(task), timing, mutexes: Some(&mutexes) };
    let groups = mutexes.groups(task);
    let mut finish = race_packed(terrain, &groups, true, settings, budget)?;
    if let Ok((Finding::Plan(plan), _)) = &mut finish.result {
        plan.iter_mut().for_each(|op| *op = mutexes.useful[*op as usize]);
    }
    Ok(finish)
}

fn race(terrain: Terrain, thorough: bool, settings: Settings, budget: &Budget) -> Result<Finish, Stop> {
    race_packed(terrain, &[], thorough, settings, budget)
}

fn race_packed(
    terrain: Terrain,
    groups: &[Vec<u32>],
    thorough: bool,
    settings: Settings,
    budget: &Budget,
) -> Result<Finish, Stop> {
    let (task, mut meter) = (terrain.task, budget.meter());
    let t = std::time::Instant::now();
    let (successors, packing) = (Successors::new(task), Packing::new(task, groups));
    let graph = Graph::new(task, thorough && knob("FACTOR", 1) > 0, &mut meter)?;
    let t1 = t.elapsed();
    meter.hold(graph.bytes() + successors.bytes())?;
    let landmarks = thorough.then(|| Landmarks::find(task, &graph, terrain.mutexes, &mut meter)).transpose()?;
    let t2 = t.elapsed();
    let searched = Terrain { timing: terrain.timing.filter(|timing| timing.can_fail()), ..terrain };
    let context = Context {
        terrain: searched,
        successors: &successors,
        packing: &packing,
        graph: &graph,
        landmarks: landmarks.as_ref(),
    };
    let race = Race { budget, threads: settings.threads, allowance: settings.allowance, report: settings.report };
    let mut finish = race.run(runners(context, thorough, settings));
    let t3 = t.elapsed();
    let mut len = 0;
    if let Ok((Finding::Plan(plan), _)) = &mut finish.result {
        len = plan.len();
        let schedulable = |plan: &[Op]| {
            searched.timing.is_none() || {
                let mut walker = Walker::new(searched);
                plan.iter().all(|&op| walker.step(op).is_some())
            }
        };
        // A limit that cuts in now only leaves the plan longer.
        let _ = eliminate(task, plan, 20_000_000 + finish.work / 2, &mut meter, schedulable);
    }
    if knob("V", 0) > 0 {
        eprintln!(
            "facts {} ops {} words {} graph {} {t1:?} lm {:?} race {:?} work {}ms elim {:?} len {len} {:?}",
            task.facts,
            task.ops,
            packing.words(),
            graph.size(),
            t2 - t1,
            t3 - t2,
            finish.work / 1000000,
            t.elapsed() - t3,
            finish.counts
        );
    }
    Ok(finish)
}

fn runners<'t>(context: Context<'t>, thorough: bool, settings: Settings) -> Vec<Runner<'t>> {
    let seed = settings.seed;
    let spec =
        std::env::var(if thorough { "S" } else { "Q" }).unwrap_or(if thorough { "fFlLn2,fFk,w" } else { "fFk" }.into());
    spec.split(',')
        .zip(0..)
        .map(|(spec, i)| {
            let name: &'static str = Box::leak(spec.to_owned().into_boxed_str());
            let share = spec.chars().find_map(|c| c.to_digit(10)).unwrap_or(1) as u64;
            let queues = spec
                .chars()
                .filter_map(|c| {
                    let key = match c.to_ascii_lowercase() {
                        'f' => Key::RelaxedPlan,
                        'a' => Key::Additive,
                        'l' => Key::Landmarks,
                        'd' => Key::GoalDistance,
                        'n' => Key::Novelty,
                        't' => Key::Type,
                        _ => return None,
                    };
                    Some((key, if c.is_uppercase() { Offer::Preferred } else { Offer::All }))
                })
                .collect();
            let recipe = Recipe {
                queues,
                lookahead: spec.contains('k'),
                bridges: spec.contains('b'),
                weighted: spec.contains('c'),
                boost: if spec.contains('z') { 0 } else { 1000 },
                shuffle: spec.contains('s'),
            };
            Runner {
                name,
                share,
                start: Box::new(move || -> Box<dyn Strategy> {
                    if name.contains('w') {
                        Box::new(Width::new(context, seed + i))
                    } else {
                        Box::new(Greedy::new(context, recipe, seed + i))
                    }
                }),
            }
        })
        .collect()
}
