//! Solves a problem with time, splitting more and more actions into a start and an end until a plan is found.

use super::Outcome;
use super::call::{Call, Halt};
use crate::base::Stop;
use crate::ground::{Grounding, Split};
use crate::model::Problem;
use crate::plan::{Plan, Step};
use crate::schedule::Scheduled;
use crate::search::{Finding, Terrain, Walker};
use crate::semantics::{GroundStep, State};
use crate::task::timing::Ticks;
use crate::task::{Op, TICKS_PER_UNIT};

/// The work given to the first split that might do. Each further one gets a quarter of it, and each round four times more.
const FIRST_ALLOWANCE: u64 = 12_000_000_000;

pub(super) fn solve(call: &mut Call, grounding: &mut Grounding) -> Result<Outcome, Halt> {
    let envelopes = grounding.has_envelopes().then_some(Split::Envelopes);
    let mut splits: Vec<Split> = [Some(Split::Fewest), envelopes, Some(Split::All)].into_iter().flatten().collect();
    let (mut allowance, mut refutable) = (FIRST_ALLOWANCE, true);
    while !splits.is_empty() {
        let mut unfinished = Vec::new();
        for &split in &splits {
            let share = if unfinished.is_empty() { allowance } else { allowance / 4 };
            match attempt(call, grounding, split, share) {
                Ok(Some(outcome)) => return Ok(outcome),
                Ok(None) => {}
                Err(Halt::Stopped(Stop::Work)) if call.budget.work_limit().is_none_or(|limit| limit > share) => {
                    unfinished.push(split)
                }
                Err(halt) => return Err(halt),
            }
            if std::mem::take(&mut refutable)
                && let Some(reason) = call.grounding(|problem, budget| grounding.refute_temporal(problem, budget))?
            {
                return Ok(Outcome::Unsolvable(stranded(call.problem).unwrap_or(reason)));
            }
        }
        (splits, allowance) = (unfinished, allowance.saturating_mul(4));
    }
    let incomplete = || {
        "no plan was found; the search does not try every duration, simultaneous starts or ends, self-overlap, or durations below epsilon or above 9e9".into()
    };
    Ok(Outcome::GaveUp(stranded(call.problem).unwrap_or_else(incomplete)))
}

/// Names a running action whose invariant is already false.
fn stranded(problem: &Problem) -> Option<String> {
    let (model, state) = (&*problem.model, State::new(&problem.model, &problem.world));
    problem.world.running.iter().find_map(|running| {
        let step = GroundStep { action: running.action, args: running.args.clone() };
        let invariant = &model.actions[running.action].durative.as_ref()?.invariant;
        let broken = !state.holds(invariant, &step.scope(model, Some(running.duration)));
        broken.then(|| format!("{} is running and its invariant is false, so it needs a bail-out", step.to_step(model)))
    })
}

/// `None` if this split has no plan to offer.
fn attempt(call: &mut Call, grounding: &mut Grounding, split: Split, allowance: u64) -> Result<Option<Outcome>, Halt> {
    let epsilon = call.options.epsilon;
    let Some(temporal) = call.grounding(|problem, budget| grounding.temporal(problem, split, epsilon, budget))? else {
        return Ok(None);
    };
    call.meter.hold(temporal.grounding.bytes() + temporal.task.bytes())?;
    let Finding::Plan(ops) = call.find_plan(&temporal.task, Some(&temporal.timing), allowance)? else {
        return Ok(None);
    };
    let terrain = Terrain { task: &temporal.task, timing: Some(&temporal.timing), mutexes: None };
    Ok(call.finish(terrain, &ops, &|ops| scheduled(temporal.grounding, terrain, ops))?.map(Outcome::Solved))
}

/// The plan in order of starting time.
pub(super) fn scheduled(grounding: &Grounding, terrain: Terrain, ops: &[Op]) -> Option<Plan> {
    let mut walker = Walker::new(terrain);
    ops.iter().try_for_each(|&op| walker.step(op).map(drop))?;
    let mut steps: Vec<Scheduled> = walker.timeline?.schedule().collect();
    steps.sort_by_key(|step| step.start);
    let time = |ticks: Ticks| ticks as f64 / TICKS_PER_UNIT;
    let named = |step: &Scheduled| Step {
        time: Some(time(step.start)),
        duration: step.duration.map(time),
        ..grounding.step(step.action)
    };
    Some(steps.iter().map(named).collect())
}
