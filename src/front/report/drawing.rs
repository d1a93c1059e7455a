//! The style, the measures and the labels that the drawings of plans share.

use crate::base::Decimal;
use maud::PreEscaped;

pub(super) const STYLE: PreEscaped<&str> = PreEscaped(include_str!("drawing.css"));
/// Of the 12-pixel monospace font of the labels.
const CHARACTER_WIDTH: f64 = 7.3;
const MAX_LABEL: usize = 48;

/// One decimal is finer than a screen shows.
pub(super) fn pixels(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

pub(super) fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

pub(super) fn clipped(label: &str) -> String {
    match label.char_indices().nth(MAX_LABEL) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.to_owned(),
    }
}

pub(super) fn interval((start, end): (f64, f64)) -> String {
    if start == end { format!("at {}", Decimal(start)) } else { format!("{} to {}", Decimal(start), Decimal(end)) }
}

/// The multiples of a round number, no less than `finest`, that cut a range into at most `parts`.
pub(super) fn ticks((low, high): (f64, f64), parts: u32, finest: f64) -> impl Iterator<Item = f64> {
    let least = ((high - low) / f64::from(parts)).max(finest);
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|&it| it >= least).unwrap_or(10.0 * power);
    let first = (low / step).ceil();
    (0..=parts).map(move |count| (first + f64::from(count)) * step).filter(move |&tick| tick <= high)
}
