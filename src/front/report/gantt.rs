//! A Gantt chart in SVG. Times are percentages of its width, so that a zoom stretches the bars and not the text.

use super::drawing::{clipped, text_width, ticks};
use crate::base::Decimal;
use maud::{Markup, html};

/// The style sheet has a rule for each.
pub(super) const ZOOMS: [u32; 3] = [1, 4, 16];
/// The width of the chart with its labels on a full page, by which it is judged where text fits.
const WIDTH: f64 = 1080.0;
const ROW: f64 = 20.0;
const AXIS: f64 = 22.0;
const BAND_GAP: f64 = 6.0;
/// Bars that overlap go into further rows, up to so many.
const MAX_ROWS: usize = 12;

/// Lanes that belong together, on one background.
pub(super) type Band = Vec<Lane>;

pub(super) struct Lane {
    pub(super) name: String,
    /// In order of starting.
    pub(super) bars: Vec<Bar>,
}

#[derive(Default)]
pub(super) struct Bar {
    /// Bars and nodes with the same id are chosen together.
    pub(super) id: usize,
    pub(super) span: (f64, f64),
    pub(super) class: &'static str,
    /// Shown inside, wherever its first word fits.
    pub(super) text: String,
    pub(super) tooltip: String,
    /// The class of a strip above it.
    pub(super) flag: Option<&'static str>,
    /// The end of a line that shows its slack.
    pub(super) latest_end: Option<f64>,
}

pub(super) struct Axis {
    pub(super) range: (f64, f64),
    /// Whether it counts steps, and so has only whole numbers.
    pub(super) is_ordinal: bool,
    /// A time to draw a dashed line at.
    pub(super) mark: Option<f64>,
}

struct Scale {
    low: f64,
    length: f64,
    /// In pixels, without zoom.
    width: f64,
}

impl Scale {
    fn share(&self, duration: f64) -> String {
        format!("{}%", (duration / self.length * 1e5).round() / 1e3)
    }

    fn at(&self, time: f64) -> String {
        self.share(time - self.low)
    }
}

pub(super) fn gantt(bands: &[Band], axis: &Axis) -> Markup {
    let names = bands.iter().flatten().map(|lane| text_width(&clipped(&lane.name)));
    let left = (names.fold(0.0, f64::max) + 12.0).ceil();
    let (low, high) = axis.range;
    let scale = Scale { low, length: if high > low { high - low } else { 1.0 }, width: WIDTH - left };
    let (mut bottom, mut stripes, mut lanes) = (AXIS, Vec::new(), Vec::new());
    for band in bands {
        let top = bottom;
        bottom += BAND_GAP / 2.0;
        for lane in band {
            let rows = rows(&lane.bars);
            let count = rows.iter().max().map_or(1, |last| last + 1);
            lanes.push((lane, bottom, rows));
            bottom += count as f64 * ROW;
        }
        bottom += BAND_GAP / 2.0;
        stripes.push((top, bottom - top));
    }
    let stripes = html! {
        @for (top, height) in stripes.iter().step_by(2) { rect.stripe y=(top) width="100%" height=(height) {} }
    };
    html! {
        div.replan-gantt data-zoom="1" role="img" aria-label="Gantt chart" {
            svg.replan.names width=(left) height=(bottom + AXIS) {
                (stripes)
                @for (lane, top, _) in &lanes { text x="4" y=(top + 15.0) { title { (lane.name) } (clipped(&lane.name)) } }
            }
            div.scroller { div.stretched { svg.replan width="100%" height=(bottom + AXIS) {
                (stripes)
                (grid(axis, &scale, bottom))
                @for (lane, top, rows) in &lanes {
                    @for (one, &row) in lane.bars.iter().zip(rows) { (bar(one, &scale, top + row as f64 * ROW)) }
                }
            } } }
        }
    }
}

fn grid(axis: &Axis, scale: &Scale, bottom: f64) -> Markup {
    let (range, finest) = ((scale.low, scale.low + scale.length), if axis.is_ordinal { 1.0 } else { 0.0 });
    html! {
        @for zoom in ZOOMS {
            g class={ "at-zoom only-" (zoom) } {
                @for tick in ticks(range, 10 * zoom, finest) {
                    @let x = scale.at(tick);
                    line.grid x1=(x) x2=(x) y1=(AXIS - 4.0) y2=(bottom + 4.0) {}
                    @for y in [AXIS - 8.0, bottom + 17.0] { text.tick x=(x) y=(y) text-anchor="middle" { (Decimal(tick)) } }
                }
            }
        }
        @if let Some(time) = axis.mark {
            line.mark x1=(scale.at(time)) x2=(scale.at(time)) y1=(AXIS - 4.0) y2=(bottom + 4.0) {}
        }
    }
}

fn bar(bar: &Bar, scale: &Scale, top: f64) -> Markup {
    let (start, end) = bar.span;
    let duration = (end - start).max(scale.length / scale.width / 2.0);
    let (x, width, middle) = (scale.at(start), scale.share(duration), top + 11.0);
    let needed = text_width(bar.text.split(' ').next().unwrap_or_default()) + 3.0;
    let fits = |&zoom: &u32| duration / scale.length * scale.width * f64::from(zoom) >= needed;
    html! {
        g class={ "node bar " (bar.class) } data-node=(bar.id) {
            title { (bar.tooltip) }
            @if let Some(latest) = bar.latest_end.filter(|&latest| latest > end) {
                line.slack x1=(scale.at(end)) x2=(scale.at(latest)) y1=(middle) y2=(middle) {}
            }
            rect x=(x) y=(top + 4.0) width=(width) height="14" {}
            @if let Some(flag) = bar.flag {
                line class={ "flag " (flag) } x1=(x) x2=(scale.at(start + duration)) y1=(top + 1.5) y2=(top + 1.5) {}
            }
            @if let Some(zoom) = ZOOMS.into_iter().find(fits).filter(|_| !bar.text.is_empty()) {
                svg class={ "at-zoom from-" (zoom) } x=(x) y=(top + 4.0) width=(width) height="14" {
                    text x="2" y="11" { (bar.text) }
                }
            }
        }
    }
}

/// Gives each bar the first row that is free, as in the greedy colouring of intervals.
fn rows(bars: &[Bar]) -> Vec<usize> {
    let mut ends: Vec<f64> = Vec::new();
    let place = |bar: &Bar| {
        let row = ends.iter().position(|&end| end <= bar.span.0).unwrap_or(ends.len().min(MAX_ROWS - 1));
        ends.resize(ends.len().max(row + 1), bar.span.1);
        ends[row] = ends[row].max(bar.span.1);
        row
    };
    bars.iter().map(place).collect()
}

/// Orders `r2` before `r10`.
pub(super) fn natural_order(name: &str) -> (&str, usize, &str) {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    (stem, name.len(), name)
}
