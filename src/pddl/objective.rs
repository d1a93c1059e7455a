//! What makes one plan better than another.

use super::model::{Expression, Metric, Problem};
use super::plan::Plan;
use crate::base::{Comparator, HashMap, Score, pair_in_order};

/// The metric, and for a repair how far a plan is from the old one. It alone knows which way the metric points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Objective<'a> {
    /// Negative for a metric that is maximised.
    metric_weight: f64,
    old: Option<&'a Plan>,
    /// Without these, the distance comes before the metric.
    pub(crate) prices: Option<Prices>,
    /// A plan that is further loses to any that is not.
    pub(crate) max_distance: Option<usize>,
}

/// In units of the metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Prices {
    /// For a step that is added or removed.
    pub(crate) change: f64,
    /// For moving the start of a step by one unit of time.
    pub(crate) shift: f64,
}

/// Scores that are compared one after the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank([Score; 4]);

impl Rank {
    pub(crate) fn beats(self, other: Self) -> bool {
        let mut pairs = self.0.into_iter().zip(other.0);
        pairs.find(|&(ours, theirs)| ours.beats(theirs) || theirs.beats(ours)).is_some_and(|it| it.0.beats(it.1))
    }
}

impl<'a> Objective<'a> {
    /// The problem's metric. Without one, that is the makespan or the number of steps.
    pub(crate) fn of(problem: &Problem) -> Self {
        let maximizes = problem.metric.as_ref().is_some_and(|metric| metric.maximize);
        Self { metric_weight: if maximizes { -1.0 } else { 1.0 }, old: None, prices: None, max_distance: None }
    }

    pub(crate) fn near(self, old: &'a Plan, prices: Option<Prices>, max_distance: Option<usize>) -> Self {
        Self { old: Some(old), prices, max_distance, ..self }
    }

    /// What one unit of the metric adds to a score.
    pub(crate) fn metric_weight(&self) -> f64 {
        self.metric_weight
    }

    /// How a value of the metric compares with one that it is no worse than.
    pub(crate) fn no_worse(&self) -> Comparator {
        if self.metric_weight < 0.0 { Comparator::AtLeast } else { Comparator::AtMost }
    }

    /// Whether a value of the metric is worse than a bound. An undefined one is.
    pub(crate) fn misses(&self, metric: Option<f64>, bound: f64) -> bool {
        metric.is_none() || self.score(Some(bound)).beats(self.score(metric))
    }

    /// `metric` is `None` where it is undefined, which is worse than any value.
    pub(crate) fn score(&self, metric: Option<f64>) -> Score {
        metric.map_or(Score::WORST, |metric| Score(self.metric_weight * metric))
    }

    pub(crate) fn rank(&self, plan: &Plan, metric: Option<f64>) -> Rank {
        let (score, nothing) = (self.score(metric), Score(0.0));
        let Some(old) = self.old else { return Rank([score, nothing, nothing, nothing]) };
        let (distance, shift) = (old.distance(plan), Score(old.shift(plan)));
        let excess = Score(self.max_distance.map_or(0, |most| distance.saturating_sub(most)) as f64);
        let distance = Score(distance as f64);
        Rank(match self.prices {
            Some(it) => [excess, Score(score.0 + it.change * distance.0 + it.shift * shift.0), distance, shift],
            None => [excess, distance, score, shift],
        })
    }
}

impl Problem {
    pub(crate) fn minimizes_makespan(&self) -> bool {
        let is_time = |it: &Metric| !it.maximize && matches!(it.expression, Expression::TotalTime);
        self.is_temporal() && self.metric.as_ref().is_none_or(is_time)
    }
}

impl Plan {
    /// The number of steps that only one of the two plans has, counting repeats, whatever their times and order.
    ///
    /// This is the measure of stability of Fox, Gerevini, Long and Serina (2006).
    pub fn distance(&self, other: &Self) -> usize {
        let mut balance = HashMap::<_, isize>::default();
        self.steps.iter().for_each(|step| *balance.entry(step.name()).or_default() += 1);
        other.steps.iter().for_each(|step| *balance.entry(step.name()).or_default() -= 1);
        balance.values().map(|count| count.unsigned_abs()).sum()
    }

    /// The places of the steps with times that both plans have. Equal steps are paired so that they move least.
    pub(crate) fn pairs_in_time(&self, other: &Self) -> Vec<(usize, usize)> {
        let mut timed = Vec::new();
        for (side, plan) in [self, other].into_iter().enumerate() {
            timed.extend(plan.steps.iter().enumerate().filter_map(|(at, it)| Some((it.name(), side, it.time?, at))));
        }
        timed.sort_by(|one, next| (one.0, one.1).cmp(&(next.0, next.1)).then(one.2.total_cmp(&next.2)));
        let mut pairs = Vec::new();
        for equals in timed.chunk_by(|one, next| one.0 == next.0) {
            let (ours, theirs) = equals.split_at(equals.partition_point(|it| it.1 == 0));
            let [old, new] = [ours, theirs].map(|all| Vec::from_iter(all.iter().map(|it| it.2)));
            pairs.extend(pair_in_order(&old, &new).into_iter().map(|(was, at)| (ours[was].3, theirs[at].3)));
        }
        pairs
    }

    /// By how much the starts of the steps that both plans have differ, in sum.
    pub(crate) fn shift(&self, other: &Self) -> f64 {
        let shift = |(was, at): (usize, usize)| Some((self.steps[was].time? - other.steps[at].time?).abs());
        self.pairs_in_time(other).into_iter().filter_map(shift).sum()
    }
}
