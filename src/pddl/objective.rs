//! What makes one plan better than another.

use super::model::Problem;
use super::plan::Plan;
use crate::base::{Comparator, HashMap, Score};

/// A weighted sum of the metric and of the distance from an old plan. It alone knows which way the metric points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Objective<'a> {
    /// Negative for a metric that is maximised, and zero where the metric does not count.
    metric_weight: f64,
    /// The old plan, if each step added to it or removed from it costs one.
    old: Option<&'a Plan>,
}

impl<'a> Objective<'a> {
    /// The problem's metric. Without one, that is the makespan or the number of steps.
    pub(crate) fn of(problem: &Problem) -> Self {
        let maximizes = problem.metric.as_ref().is_some_and(|metric| metric.maximize);
        Self { metric_weight: if maximizes { -1.0 } else { 1.0 }, old: None }
    }

    pub(crate) fn distance_from(old: &'a Plan) -> Self {
        Self { metric_weight: 0.0, old: Some(old) }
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
        metric.is_none_or(|metric| Score(self.metric_weight * bound).beats(Score(self.metric_weight * metric)))
    }

    /// `metric` is `None` where it is undefined, which is worse than any value.
    pub(crate) fn score(&self, plan: &Plan, metric: Option<f64>) -> Score {
        let distance = self.old.map_or(0.0, |old| old.distance(plan) as f64);
        match metric {
            Some(metric) => Score(self.metric_weight * metric + distance),
            None if self.metric_weight == 0.0 => Score(distance),
            None => Score::WORST,
        }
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
}
