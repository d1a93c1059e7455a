//! Proves a plan with time the cheapest, where the metric is a sum of step costs.
//!
//! No plan costs less than the cheapest order of its [snap actions](crate::solve::ground::Snaps). A plan that costs just
//! that is optimal. That order may have no schedule, and then nothing is proved.

use super::call::{Call, Halt};
use super::outcome::Solution;
use super::refutation::Refutation;
use super::sequential::{cannot_promise, cost_of_score, explain};
use super::temporal;
use crate::base::arithmetic::difference;
use crate::base::{Decimal, Error, Score};
use crate::pddl::model::Expression;
use crate::pddl::objective::Objective;
use crate::solve::analysis::TaskView;
use crate::solve::ground::{Grounding, Snaps};
use crate::solve::improve::score_of;
use crate::solve::portfolio::{Search, Standing, find_optimal};
use crate::solve::search::Finding;
use crate::solve::search::astar::prices_or_refusal;

pub(super) fn solve(call: &mut Call, grounding: &mut Grounding) -> Result<Solution, Halt> {
    let (epsilon, objective) = (call.options.epsilon, Objective::of(call.problem));
    let snaps = call.grounding(|problem, budget| grounding.snaps(problem, epsilon, true, budget))?;
    let Some(snaps) = snaps.filter(|_| call.options.top_k == 1) else {
        return Err(match call.grounding(|problem, budget| grounding.refute_temporal(problem, epsilon, budget))? {
            true => Refutation::Unreachable.into(),
            false => refusal(call).into(),
        });
    };
    let name = |op| snaps.gainers[&op].clone();
    prices_or_refusal(&snaps.task, u64::MAX, &mut call.budget.meter())?.map_err(|refusal| explain(refusal, name))?;
    let wanted = call.max_cost.take();
    let first = temporal::solve(call, grounding)?;
    let (least, ended) = least_cost(call, &snaps, &first);
    let best = match (ended, least) {
        (Ok(()), Some(least)) if !objective.misses(first.cost, least) => Ok(first.clone()),
        (Ok(()), Some(least)) => {
            call.max_cost = Some(least);
            temporal::solve(call, grounding)
        }
        (ended, _) => Err(ended.err().unwrap_or(Halt::GaveUp(String::new()))),
    };
    (call.max_cost, call.statistics.missed) = (wanted, None);
    if best.is_err() {
        (call.statistics.bound, call.statistics.unproved) = (least, Some(Solution { bound: least, ..first }));
    }
    match best {
        Ok(best) => call.within_bound(best.proved_best(), true, None),
        Err(halt @ (Halt::Stopped(_) | Halt::Failed(_))) => Err(halt),
        Err(_) => {
            let bound = least.map(|least| format!(" of {}", Decimal(least))).unwrap_or_default();
            Err(Halt::GaveUp(format!("no plan was found that meets the bound{bound}, which ignores time")))
        }
    }
}

/// A cost that no plan beats, and whether the search for it has come to its end.
fn least_cost(call: &mut Call, Snaps { task, .. }: &Snaps, known: &Solution) -> (Option<f64>, Result<(), Halt>) {
    let (problem, objective, mut standing) = (call.problem, Objective::of(call.problem), Standing::default());
    let before = objective.score(cost_of_score(problem, Score(0.0)));
    let bound = Score(difference(objective.score(known.cost).0, before.0));
    match call.search(u64::MAX, |run| find_optimal(task, bound, Search::AStar, &mut standing, run)) {
        Ok(Ok(Finding::Exhausted)) => (known.cost, Ok(())),
        Ok(Ok(Finding::Plan(ops))) => {
            (score_of(TaskView::new(task, None), &ops).and_then(|it| cost_of_score(problem, it)), Ok(()))
        }
        Ok(_) => (None, Ok(())),
        Err(stop) => (standing.bound.and_then(|least| cost_of_score(problem, least)), Err(stop.into())),
    }
}

fn refusal(call: &Call) -> Error {
    let mut counts_time = call.problem.metric.is_none();
    call.problem
        .metric
        .iter()
        .for_each(|it| it.expression.walk(&mut |part| counts_time |= matches!(part, Expression::TotalTime)));
    cannot_promise(match call.options.top_k {
        _ if counts_time => "the problem has durative actions or timed changes, and its metric counts time",
        1 => "a condition, an effect or the metric depends on a duration, or on what held while an action ran",
        _ => "several plans are ranked only in a problem without durative actions or timed changes",
    })
}
