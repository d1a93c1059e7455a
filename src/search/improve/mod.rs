//! Makes a plan cheaper: briefly for a first plan, or round after round for an anytime search.

mod eliminate;
mod neighbourhood;

use super::Context;
use super::greedy::{Greedy, Recipe};
use super::lineup;
use super::race::{Finding, Strategy};
use super::walker::{Terrain, Walker};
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
}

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
                for (run, recipe) in (0..).zip(lineup::retries(context).into_iter().cycle()) {
                    let plan = self.search(
                        recipe,
                        seed.wrapping_add(run),
                        if run < 4 { allowance / 3 } else { allowance / 8 },
                    )?;
                    self.offer(plan);
                    if self.left == 0 {
                        break;
                    }
                }
            }
            Means::Bounded => {
                for weight in [8, 5, 3, 2].into_iter().chain(std::iter::repeat(1)) {
                    let plan = self.search(lineup::bounded(context, weight, self.best.cost), seed, allowance)?;
                    if !self.offer(plan) {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn search(&mut self, recipe: Recipe, seed: u64, most: u64) -> Result<Option<Vec<Op>>, Stop> {
        const TURN: u64 = 2_000_000;
        let bounded = recipe.bound.is_some();
        let (mut search, most, mut finding) =
            (Greedy::new(self.improver.context, recipe, seed), most.min(self.left), None);
        while finding.is_none() && search.work() < most {
            finding = search.advance_until(most.min(search.work() + TURN));
            self.improver.budget.check()?;
            self.meter.hold(search.bytes())?;
        }
        self.exhausted |= bounded && matches!(finding, Some(Finding::Exhausted));
        self.left = self.left.saturating_sub(search.work().max(1));
        Ok(if let Some(Finding::Plan(plan)) = finding { Some(plan) } else { None })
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
