//! The scores of the International Planning Competitions, from 0 to 1 for each case.

use super::pair::factor;
use super::results::{Contest, Results};
use crate::base::Score;
use crate::base::arithmetic::difference;
use crate::front::bench::row::{Measure, Status};

/// 1 for a first plan within a second, falling with the logarithm of its time to 0 at the limit.
pub(super) fn agile(solution: &Measure, time_limit: f64) -> f64 {
    let seconds = solution.first_plan_seconds.unwrap_or(solution.seconds);
    if seconds <= 1.0 { 1.0 } else { (1.0 - seconds.ln() / time_limit.max(1.0).ln()).max(0.0) }
}

/// The best cost over that of a plan of this run. A plan whose metric is undefined has none to lose to.
pub(super) fn quality(solution: &Measure, cost: Option<f64>, best: Option<Score>) -> f64 {
    match (cost.map(|cost| solution.score(cost)), best) {
        (Some(own), Some(best)) if best.beats(own) => factor((own.0, best.0)).map_or(0.0, f64::recip),
        (None, Some(_)) => 0.0,
        _ => 1.0,
    }
}

/// Among all plans of the contest, and the file's value if the task is as it was given.
pub(super) fn best(results: &Results, contest: Contest) -> Option<Score> {
    let solutions = || contest.measures().filter(|it| it.status == Status::Solved);
    let found = solutions().flat_map(|it| plans(it).into_iter().filter_map(|(_, cost)| Some(it.score(cost?))));
    found.chain(known(results, contest)).min_by(|a, b| a.0.total_cmp(&b.0))
}

pub(super) fn known(results: &Results, contest: Contest) -> Option<Score> {
    let value = results.best_known.of(contest.key().task()).filter(|_| contest.key().case().is_none())?;
    let solution = contest.measures().find(|it| it.status == Status::Solved)?;
    Some(solution.score(difference(value, solution.spent.unwrap_or(0.0))))
}

/// The time and the remaining cost of each plan that a run is known to have had, in order.
pub(super) fn plans(solution: &Measure) -> Vec<(f64, Option<f64>)> {
    let first = solution.first_plan_seconds.map(|time| (time, solution.first_plan_cost));
    let later = solution.improvements.iter().map(|&(time, cost)| (time, Some(cost)));
    first.into_iter().chain(later).chain([(solution.seconds, solution.remaining_cost())]).collect()
}
