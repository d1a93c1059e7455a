//! Means and ratios of totals, with 95% confidence intervals.
//!
//! The cases of a task share its plan, and the tasks of a domain its structure, so neither are independent. Domains are
//! therefore what is resampled: by the jackknife, which leaves out one at a time, with Student's quantile for their
//! number. Percentiles of a bootstrap would be too narrow for a handful of domains. Within one domain, tasks take their place.

use super::results::Contest;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// From two samples, the interval is some 13 times as wide as the gap between them.
const FEWEST_SAMPLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(super) struct Estimate {
    pub(super) value: f64,
    /// `None` with too few samples.
    pub(super) interval: Option<(f64, f64)>,
}

/// A numerator and a denominator.
type Sums = (f64, f64);

impl Estimate {
    /// For a quantity that lies between 0 and `most`.
    pub(super) fn bounded(self, most: f64) -> Self {
        Self { interval: self.interval.map(|(low, high)| (low.max(0.0), high.min(most))), ..self }
    }

    fn exp(self) -> Self {
        Self { value: self.value.exp(), interval: self.interval.map(|(low, high)| (low.exp(), high.exp())) }
    }
}

/// Each domain weighs the same, and within it each task. `contests` is sorted by task.
pub(super) fn mean(contests: &[Contest], value: impl Fn(Contest) -> Option<f64>) -> Option<Estimate> {
    let of_one = |(sum, count): Sums| (sum / count, 1.0);
    jackknife(&samples(contests, |case| Some((value(case)?, 1.0)), of_one), |(sum, count)| sum / count)
}

/// Leaves out ratios that are not positive and finite.
pub(super) fn geometric_mean(contests: &[Contest], ratio: impl Fn(Contest) -> Option<f64>) -> Option<Estimate> {
    mean(contests, |case| Some(ratio(case)?.ln()).filter(|log| log.is_finite())).map(Estimate::exp)
}

/// The sum of the first figures over that of the second, so that each case weighs as much as it takes.
pub(super) fn ratio_of_totals(contests: &[Contest], figures: impl Fn(Contest) -> Option<Sums>) -> Option<Estimate> {
    jackknife(&samples(contests, figures, |sums| sums), |(ours, theirs)| (ours / theirs).ln()).map(Estimate::exp)
}

/// One for each domain that has a figure, or for each task if only one has. `weigh` is applied to each of both.
fn samples(contests: &[Contest], figures: impl Fn(Contest) -> Option<Sums>, weigh: impl Fn(Sums) -> Sums) -> Vec<Sums> {
    let tasks = |domain: &[Contest]| {
        let tasks = domain.chunk_by(|a, b| a.key().problem == b.key().problem);
        Vec::from_iter(tasks.filter_map(|cases| total(cases.iter().filter_map(|&case| figures(case)))).map(&weigh))
    };
    let domains = contests.chunk_by(|a, b| a.key().domain == b.key().domain).map(tasks);
    match &Vec::from_iter(domains.filter(|tasks| !tasks.is_empty()))[..] {
        [only] => only.clone(),
        several => several.iter().filter_map(|tasks| total(tasks.iter().copied())).map(&weigh).collect(),
    }
}

fn total(parts: impl Iterator<Item = Sums>) -> Option<Sums> {
    parts.reduce(|sum, part| (sum.0 + part.0, sum.1 + part.1))
}

fn jackknife(samples: &[Sums], statistic: impl Fn(Sums) -> f64) -> Option<Estimate> {
    let (all, count) = (total(samples.iter().copied())?, samples.len() as f64);
    let value = Some(statistic(all)).filter(|value| value.is_finite())?;
    let without = Vec::from_iter(samples.iter().map(|one| statistic((all.0 - one.0, all.1 - one.1))));
    let centre = without.iter().sum::<f64>() / count;
    let variance = (count - 1.0) / count * without.iter().map(|it| (it - centre).powi(2)).sum::<f64>();
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok().filter(|_| samples.len() >= FEWEST_SAMPLES);
    let margin = student.map(|student| student.inverse_cdf(0.975) * variance.sqrt()).filter(|it| it.is_finite());
    Some(Estimate { value, interval: margin.map(|margin| (value - margin, value + margin)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_mean_is_students() {
        let mean = |values: &[f64]| jackknife(&Vec::from_iter(values.iter().map(|&it| (it, 1.0))), |it| it.0 / it.1);
        let (low, high) = mean(&[1.0, 2.0, 3.0, 4.0, 5.0]).and_then(|it| it.interval).unwrap();
        assert!((low - 1.037).abs() < 0.001 && (high - 4.963).abs() < 0.001);
        assert_eq!(mean(&[6.0, 8.0]), Some(Estimate { value: 7.0, interval: None }));
        assert_eq!(mean(&[]), None);
    }
}
