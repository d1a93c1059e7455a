//! Logarithmic, linear and labelled axes.

use crate::base::Decimal;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

const MAX_TICKS: usize = 6;

#[derive(Clone)]
pub(super) struct Axis {
    pub(super) title: String,
    pub(super) low: f64,
    pub(super) high: f64,
    is_logarithmic: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Axis {
    /// It holds the positive ones of the values, with a margin.
    pub(super) fn logarithmic(title: impl Into<String>, values: impl Iterator<Item = f64>) -> Self {
        let range = values.filter(|it| *it > 0.0 && it.is_finite()).map(|it| (it, it));
        let (low, high) = range.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1.0, 1.0));
        let margin = (high / low).powf(0.06).max(1.03);
        let (low, high) = (low / margin, high * margin);
        let powers = low.log10().floor() as i32..=high.log10().ceil() as i32;
        let multiples = |digits: &[f64], step: usize| {
            let powers = powers.clone().filter(|power| power % step as i32 == 0);
            let all = powers.flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)));
            Vec::from_iter(all.filter(|it| (low..=high).contains(it)))
        };
        let sparse = (1..).map(|step| multiples(&[1.0], step));
        let mut choices = [multiples(&[1.0, 2.0, 5.0], 1), multiples(&[1.0, 3.0], 1)].into_iter().chain(sparse);
        let ticks = choices.find(|ticks| ticks.len() <= MAX_TICKS).filter(|ticks| ticks.len() > 2 || high / low > 10.0);
        let ticks = ticks.unwrap_or_else(|| even_ticks(low, high));
        Self { title: title.into(), low, high, is_logarithmic: true, ticks: labelled(ticks) }
    }

    pub(super) fn from_zero(title: impl Into<String>, most: f64) -> Self {
        let high = most * 1.03;
        Self { title: title.into(), low: 0.0, high, is_logarithmic: false, ticks: labelled(even_ticks(0.0, high)) }
    }

    /// The first label is at 0 and at the top, the next at -1, and so on.
    pub(super) fn of_rows(labels: Vec<String>) -> Self {
        let (low, ticks) = (0.5 - labels.len() as f64, (0..).map(|row| -f64::from(row)).zip(labels).collect());
        Self { title: String::new(), low, high: 0.5, is_logarithmic: false, ticks }
    }

    /// -1 below the axis, 1 above it, and 0 on it.
    pub(super) fn side_of(&self, value: f64) -> i32 {
        i32::from(value > self.high) - i32::from(value < self.low)
    }

    fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }
}

/// Multiples of 1, 2 or 5 times a power of ten.
fn even_ticks(low: f64, high: f64) -> Vec<f64> {
    let least = (high - low) / MAX_TICKS as f64;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10_f64.powf(least.log10().floor()));
    let step = steps.into_iter().find(|&step| step >= least).unwrap_or(least);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|count| count as f64 * step).collect()
}

fn labelled(ticks: Vec<f64>) -> Vec<(f64, String)> {
    let label =
        |it: f64| if it == 0.0 || (1e-4..1e6).contains(&it) { Decimal(it).to_string() } else { format!("{it:.0e}") };
    ticks.into_iter().map(|tick| (tick, label(tick))).collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let [value, low, high] =
            [self.clamp(*value), self.low, self.high].map(|it| if self.is_logarithmic { it.ln() } else { it });
        first + (f64::from(last - first) * (value - low) / (high - low)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}
