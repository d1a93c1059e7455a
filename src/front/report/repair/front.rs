//! The chart of cost against distance.

use crate::base::Decimal;
use crate::engine::planner::Solution;
use crate::front::report::drawing::{pixels, ticks};
use crate::pddl::model::Problem;
use maud::{Markup, html};

const SIZE: (f64, f64) = (640.0, 280.0);
const LEFT: f64 = 80.0;
const BOTTOM: f64 = SIZE.1 - 44.0;
const MARGIN: f64 = 24.0;

/// Where a plan lies on the chart.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mark {
    cost: f64,
    distance: usize,
    is_scratch: bool,
}

impl Mark {
    /// A plan without a cost has no place.
    pub(super) fn new(problem: &Problem, solution: &Solution, distance: usize, is_scratch: bool) -> Option<Self> {
        Some(Self { cost: problem.cost_on_clock(solution.cost?), distance, is_scratch })
    }
}

/// `beaten` are plans from scratch that are not on the front, and `chosen` is the repair that the page shows.
pub(super) fn front_chart(front: &[Mark], beaten: &[Mark], chosen: Option<Mark>) -> Markup {
    let mut points: Vec<_> = front.iter().chain(beaten).filter(|point| point.cost.is_finite()).collect();
    points.sort_by_key(|point| point.distance);
    let range = |value: fn(&Mark) -> f64| {
        let values = || points.iter().copied().chain(&chosen).map(value);
        let (low, high) = (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(0.0));
        let pad = if high > low { (high - low) / 10.0 } else { 1.0 };
        (if low < 0.0 { low - pad } else { (low - pad).max(0.0) }, high + pad)
    };
    let (distances, costs) = (range(|point| point.distance as f64), range(|point| point.cost));
    let x = |it: f64| pixels(LEFT + (it - distances.0) / (distances.1 - distances.0) * (SIZE.0 - LEFT - MARGIN));
    let y = |it: f64| pixels(BOTTOM - (it - costs.0) / (costs.1 - costs.0) * (BOTTOM - MARGIN));
    let at = |point: &Mark| (x(point.distance as f64), y(point.cost));
    // The cost holds until the next distance, so the line goes in steps.
    let corner = |(index, (x, y))| if index == 0 { format!("M{x} {y}") } else { format!("H{x}V{y}") };
    let line: String =
        points.iter().filter(|it| !beaten.contains(it)).map(|it| at(it)).enumerate().map(corner).collect();
    let tooltip = |point: &Mark| format!("cost {}, distance {}", Decimal(point.cost), point.distance);
    let label = |point: &Mark, text: &str, rise: f64| {
        let (x, y) = at(point);
        let (anchor, shift) = if x > SIZE.0 / 2.0 { ("end", -10.0) } else { ("start", 10.0) };
        html! { text x=(x + shift) y=(y - rise) text-anchor=(anchor) { (text) } }
    };
    html! {
        svg.replan width=(SIZE.0) viewBox={ "0 0 " (SIZE.0) " " (SIZE.1) } role="img" aria-label="Cost against distance" {
            @for tick in ticks(distances, 8, 1.0) {
                line.grid x1=(x(tick)) x2=(x(tick)) y1=(MARGIN) y2=(BOTTOM) {}
                text.tick x=(x(tick)) y=(BOTTOM + 16.0) text-anchor="middle" { (Decimal(tick)) }
            }
            @for tick in ticks(costs, 6, 0.0) {
                line.grid x1=(LEFT) x2=(SIZE.0 - MARGIN) y1=(y(tick)) y2=(y(tick)) {}
                text.tick x=(LEFT - 8.0) y=(y(tick) + 4.0) text-anchor="end" { (Decimal(tick)) }
            }
            text x=(LEFT - 8.0) y="16" text-anchor="end" { "cost" }
            text x=(SIZE.0 - MARGIN) y=(SIZE.1 - 8.0) text-anchor="end" { "distance" }
            path.edge d=(line) {}
            @for point in &points {
                circle.point.scratch[point.is_scratch] cx=(at(point).0) cy=(at(point).1) r="4.5" { title { (tooltip(point)) } }
                @if point.is_scratch { (label(point, "from scratch", -18.0)) }
            }
            @if let Some(point) = &chosen {
                circle.ring cx=(at(point).0) cy=(at(point).1) r="8" { title { (tooltip(point)) } }
                (label(point, "this repair", 10.0))
            }
        }
    }
}
