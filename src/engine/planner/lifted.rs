//! Grounds a problem, in alternation with the searches that need no full grounding.

use super::cache::Cache;
use super::call::{Call, Halt};
use super::options::Quality;
use super::outcome::Solution;
use super::piecewise;
use crate::base::Stop;
use crate::solve::ground::{Grounding, Lifted};
use crate::solve::portfolio::{Scheduler, Search};
use crate::solve::search::{Finding, LiftedBfws};
use crate::solve::tuning;
use std::ops::ControlFlow;

/// Grounding cannot be paused, so each side begins anew with ever more work.
pub(super) fn ground_or_solve(call: &mut Call, cache: &mut Cache) -> Result<ControlFlow<Solution, Grounding>, Halt> {
    let wanted =
        call.options.search == Search::Auto && call.options.quality != Quality::Optimal && call.max_cost.is_none();
    let (is_liftable, mut has_pieces) = (Lifted::suits(call.problem), true);
    let may_pause = wanted && (is_liftable || piecewise::goals_of(call.problem).is_some());
    let mut steps = if may_pause { tuning::FIRST_GROUNDING_STEPS } else { u64::MAX };
    loop {
        let out_of_memory = match cache.take_within(call, steps) {
            Ok(grounding) if steps == tuning::FIRST_GROUNDING_STEPS && is_liftable => {
                return Ok(solve_if_large(call, cache, grounding));
            }
            Ok(grounding) => return Ok(ControlFlow::Continue(grounding)),
            Err(stop @ (Stop::Work | Stop::Memory)) if steps < u64::MAX => stop == Stop::Memory,
            Err(stop) => return Err(stop.into()),
        };
        call.meter.hold(0)?;
        if std::mem::take(&mut has_pieces) {
            match solve_piecewise(call, 1) {
                Err(Halt::GaveUp(_) | Halt::Stopped(Stop::Memory)) => {}
                ended => return ended.map(ControlFlow::Break),
            }
        }
        if !is_liftable {
            steps = u64::MAX;
            continue;
        }
        let allowance =
            if out_of_memory { u64::MAX } else { steps.saturating_mul(tuning::LIFTED_WORK_PER_GROUNDING_STEP) };
        steps = match search(call, allowance) {
            Ok(solution) => return Ok(ControlFlow::Break(solution)),
            Err(Halt::GaveUp(_) | Halt::Stopped(Stop::Memory)) => u64::MAX,
            Err(Halt::Stopped(Stop::Work)) => steps.saturating_mul(tuning::GROUNDING_GROWTH),
            Err(halt) => return Err(halt),
        };
    }
}

fn solve_if_large(call: &mut Call, cache: &mut Cache, grounding: Grounding) -> ControlFlow<Solution, Grounding> {
    let actions = grounding.action_count() as u64;
    // Better plans need the grounding anyway. A limit that ends this turn ends the next step too.
    if actions > tuning::MANY_ACTIONS
        && (call.options.quality, call.options.top_k) == (Quality::First, 1)
        && let Ok(solution) = search(call, actions * tuning::LIFTED_WORK_PER_ACTION)
    {
        cache.grounding = Some(grounding);
        return ControlFlow::Break(solution);
    }
    ControlFlow::Continue(grounding)
}

/// `patience` multiplies the usual work.
pub(super) fn solve_piecewise(call: &mut Call, patience: u64) -> Result<Solution, Halt> {
    let (mut best, plan) =
        (call.incumbent(), piecewise::search(call.problem, patience, call.options.seed, call.budget)?);
    plan.map(|plan| best.try_offer(plan)).transpose()?;
    call.statistics.improvements = std::mem::take(&mut best.improvements);
    let best = best
        .into_best()
        .ok_or_else(|| Halt::GaveUp("solving goal by goal is incomplete, and has found no plan".into()))?;
    call.statistics.search = Some(Search::Piecewise.name());
    call.within_bound(best, false, None)
}

/// An anytime search that has a plan goes on for shorter ones, within the whole budget of the call.
pub(super) fn search(call: &mut Call, mut allowance: u64) -> Result<Solution, Halt> {
    let (mut best, goes_on) = (call.incumbent(), call.options.quality == Quality::Anytime);
    let search = LiftedBfws::new(call.problem, allowance, call.budget);
    let ended = call.search(u64::MAX, |run| {
        let mut scheduler = Scheduler::new(run);
        scheduler.add(Search::Lifted.name(), 1, || Box::new(search));
        while let Finding::Plan(plan) = scheduler.run(run, allowance)?
            && best.try_offer(plan)?.is_ok()
            && goes_on
        {
            allowance = u64::MAX;
        }
        Err(Halt::GaveUp("the lifted search is incomplete, and has found no valid plan".into()))
    });
    call.statistics.improvements = std::mem::take(&mut best.improvements);
    best.into_best().map_or(ended, |best| call.within_bound(best, false, call.budget.check().err()))
}
