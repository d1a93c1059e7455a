//! Makes a plan cheaper.

mod campaign;
mod eliminate;
mod neighbourhood;

pub(crate) use campaign::keep_improving;
pub(super) use campaign::polish;

use super::Context;
use super::greedy::{Greedy, Recipe};
use super::race::{Counts, Finding, Strategy};
use super::walker::{Terrain, Walker};
use super::{lineup, parallel};
use crate::base::{Budget, Meter, Stop};
use crate::task::Op;
use rayon::prelude::*;

/// A plan with its cost. For a temporal plan, that includes what the metric charges for the makespan.
#[derive(Clone, Debug)]
pub(crate) struct Scored {
    pub(crate) ops: Vec<Op>,
    pub(crate) cost: f64,
}

/// `None` unless the steps can be taken and scheduled, and reach the goal.
fn cost_of(terrain: Terrain, ops: &[Op]) -> Option<f64> {
    let mut walker = Walker::new(Terrain { mutexes: None, ..terrain });
    let paid = ops.iter().map(|&op| walker.step(op)).sum::<Option<f64>>()?;
    walker.at_goal().then(|| walker.total_cost(paid))
}

impl Scored {
    /// Removes the useless steps of a plan. If a limit cuts in, that only leaves it longer.
    pub(crate) fn tidied(terrain: Terrain, mut ops: Vec<Op>, allowance: u64, meter: &mut Meter) -> Option<Self> {
        let mut cost = cost_of(terrain, &ops)?;
        let mut scheduled = 0;
        let no_worse = |shorter: &[Op]| {
            scheduled += 400 * shorter.len() as u64;
            terrain.timing.is_none()
                || scheduled < allowance
                    && cost_of(terrain, shorter).filter(|new| *new <= cost).inspect(|new| cost = *new).is_some()
        };
        let _ = eliminate::eliminate(terrain.task, &mut ops, allowance, meter, no_worse);
        Some(Self { cost: cost_of(terrain, &ops)?, ops })
    }

    fn beats(&self, other: &Self) -> bool {
        self.cost < other.cost - 1e-9 * other.cost.abs().max(1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Means {
    Shortcuts,
    /// Greedy searches from scratch that heed costs, each with other random choices.
    Retries,
    /// Weighted A* below the best cost, with a weight that falls at each success.
    Bounded,
}

pub(crate) struct Improver<'t> {
    pub(crate) context: Context<'t>,
    pub(crate) budget: &'t Budget,
    pub(crate) seed: u64,
    /// How many one means may use.
    pub(crate) threads: usize,
    /// Told what each search has counted.
    pub(crate) searched: &'t (dyn Fn(Counts) + Sync),
    /// Told of every plan that beats the best that its finder knew.
    pub(crate) found: &'t (dyn Fn(&Scored) + Sync),
}

impl Improver<'_> {
    /// Gives each means the same allowance, from the same plan, and keeps the best result.
    /// Returns `false` once a search below the best cost has run out of states, so that further rounds are futile.
    pub(crate) fn round(
        &self,
        best: &mut Scored,
        means: &[Means],
        allowance: u64,
        pool: Option<&rayon::ThreadPool>,
    ) -> Result<bool, Stop> {
        let attempt = |&means: &Means| {
            let mut attempt = Attempt {
                exhausted: false,
                improver: self,
                best: best.clone(),
                left: allowance,
                meter: self.budget.meter(),
            };
            (attempt.run(means), attempt.best, attempt.exhausted)
        };
        let results: Vec<_> = match pool {
            Some(pool) => pool.install(|| means.par_iter().map(attempt).collect()),
            None => means.iter().map(attempt).collect(),
        };
        let all_stopped = results.iter().map(|result| result.0).reduce(Result::or).unwrap_or(Ok(()));
        let promising = results.iter().all(|result| !result.2);
        for (_, plan, _) in results {
            if plan.beats(best) {
                *best = plan;
            }
        }
        self.budget.check().and(all_stopped).map(|()| promising)
    }

    fn search(&self, recipe: Recipe, seed: u64, allowance: u64) -> Result<Run, Stop> {
        const TURN: u64 = 2_000_000;
        let (mut search, mut meter) = (Greedy::new(self.context, recipe, seed), self.budget.meter());
        let (mut finding, mut room) = (None, Ok(()));
        while finding.is_none() && room.is_ok() && search.work() < allowance {
            finding = search.advance_until(allowance.min(search.work() + TURN));
            room = self.budget.check().and(meter.hold(search.bytes()));
        }
        (self.searched)(search.counts());
        room.map(|()| (finding, search.work()))
    }
}

/// How a search ended, and its work.
type Run = (Option<Finding>, u64);

struct Attempt<'a, 't> {
    improver: &'a Improver<'t>,
    best: Scored,
    left: u64,
    exhausted: bool,
    meter: Meter,
}

impl Attempt<'_, '_> {
    fn run(&mut self, means: Means) -> Result<(), Stop> {
        let (context, allowance) = (self.improver.context, self.left);
        let seed = self.improver.seed ^ allowance;
        match means {
            Means::Shortcuts => {
                // A small neighbourhood is tried again for as long as it helps.
                let mut size = allowance / 8;
                while size <= self.left && size > 0 {
                    self.left -= size;
                    let plan = neighbourhood::shortcut(context, &self.best.ops, size, &mut self.meter)?;
                    size = if self.offer(plan) { size } else { self.left };
                }
            }
            Means::Retries => {
                let (improver, recipes) = (self.improver, lineup::retries(context));
                // They run in pairs on any number of threads, so that the result is the same.
                for pair in (0..).step_by(2) {
                    let most = (allowance / if pair < 4 { 3 } else { 8 }).min(self.left / 2);
                    let retry = |run: usize| {
                        improver.search(recipes[run % recipes.len()].clone(), seed.wrapping_add(run as u64), most)
                    };
                    let (first, second) =
                        parallel::both(parallel::pays(improver.threads, most / 2), || retry(pair), || retry(pair + 1));
                    self.book(first?);
                    self.book(second?);
                    if self.left <= allowance / 16 {
                        break;
                    }
                }
            }
            Means::Bounded => {
                for weight in [8, 5, 3, 2].into_iter().chain(std::iter::repeat(1)) {
                    let run =
                        self.improver.search(lineup::bounded(context, weight, self.best.cost), seed, self.left)?;
                    self.exhausted |= matches!(run.0, Some(Finding::Exhausted));
                    if !self.book(run) {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Pays for a search, and says whether it has found a better plan.
    fn book(&mut self, (finding, work): Run) -> bool {
        self.left = self.left.saturating_sub(work.max(1));
        self.offer(if let Some(Finding::Plan(plan)) = finding { Some(plan) } else { None })
    }

    fn offer(&mut self, plan: Option<Vec<Op>>) -> bool {
        let Some(plan) = plan.filter(|plan| *plan != self.best.ops) else { return false };
        let steps = plan.len() as u64;
        let work = steps * (200 + steps * 10);
        let tidied = Scored::tidied(self.improver.context.terrain, plan, self.left + 1_000_000, &mut self.meter);
        self.left = self.left.saturating_sub(work);
        let Some(better) = tidied.filter(|plan| plan.beats(&self.best)) else { return false };
        (self.improver.found)(&better);
        self.best = better;
        true
    }
}
