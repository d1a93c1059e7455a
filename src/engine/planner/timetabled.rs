//! Solves a problem around the steps that act as a [timetable](crate::engine::rewrite::timetable).

use super::call::{Call, Halt};
use super::incumbent::{Incumbent, Observer};
use super::options::{Options, Quality};
use super::outcome::{Progress, Solution, Statistics};
use crate::base::{Budget, Error, Transform};
use crate::engine::rewrite::timetable::{Timetable, upstream};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use crate::solve::tuning;
use std::sync::{Mutex, PoisonError};

/// `solve` answers another problem, and says what that took. `None` leaves the problem to the usual searches.
pub(super) fn solve(
    call: &mut Call,
    solve: impl Fn(Problem, Options, &Budget, Observer) -> (Result<Solution, Halt>, Statistics),
) -> Result<Option<Solution>, Halt> {
    let is_wanted = call.options.seeks_timetable && call.max_cost.is_none();
    let Some(part) = is_wanted.then(|| upstream(call.problem)).flatten() else { return Ok(None) };
    let options = Options { seeks_timetable: false, ..call.options.clone() };
    let (whole, budget, mut best, blank) = (call.problem, call.budget, call.incumbent(), call.incumbent());
    let mut attempt = |problem: &Problem, options: Options, budget: &Budget, observer: Observer| {
        let (answer, effort) = solve(problem.clone(), options, budget, observer);
        call.statistics.add(&Statistics { first_plan: None, ..effort });
        match answer {
            Err(Halt::Failed(error @ Error::Internal(_))) => Err(error),
            answer => Ok(answer.ok()),
        }
    };
    let (first, brief) =
        (Options { quality: Quality::First, ..options.clone() }, |work| budget.with_work_at_most(work));
    let alone = Options { top_k: 1, ..first.clone() };
    let fixed = attempt(part.task(), alone, &brief(tuning::TIMETABLE_WORK), &|_| {})?;
    let Some(fixed) = fixed.filter(|it| !it.plan.steps().is_empty()) else { return Ok(None) };
    let timetable = Timetable::new(call.problem, fixed.plan);
    let Some(found) = attempt(timetable.task(), first, &brief(tuning::TIMETABLED_WORK), &|_| {})? else {
        return Ok(None);
    };
    if best.try_offer(timetable.map_back(found.plan))?.is_err() {
        return Ok(None);
    }
    if options.quality == Quality::Anytime {
        let shared = Mutex::new(&mut best);
        let offer = |progress: Progress, map_back: &dyn Fn(Plan) -> Plan| {
            if let Progress::Improved(better) = progress {
                _ = shared.lock().unwrap_or_else(PoisonError::into_inner).try_offer(map_back(better.plan.clone()));
            }
        };
        attempt(timetable.task(), options.clone(), budget, &|it| offer(it, &|plan| timetable.map_back(plan)))?;
        // Once nothing is left to try there, a later timetable may still be better.
        attempt(whole, options.clone(), &brief(tuning::TIMETABLED_WORK), &|it| offer(it, &|plan| plan))?;
    }
    call.statistics.improvements = std::mem::take(&mut best.improvements);
    let others = found.alternatives.into_iter().map(|it| Incumbent::like(&blank).try_sole(timetable.map_back(it.plan)));
    let alternatives = others.filter_map(|it| it.ok()?.ok()).collect();
    Ok(best.into_best().map(|best| Solution { alternatives, ..best }.best_first(call.problem)))
}
