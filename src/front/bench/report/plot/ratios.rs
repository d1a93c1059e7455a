//! Means of ratios with their intervals: by part of the cases, by size of disruption, and cost against distance.

use super::axis::Axis;
use super::chart::{Chart, Panel, Point, Series, label};
use super::figure::{Drawing, draw};
use crate::front::bench::experiment::Mode;
use crate::front::bench::report::breakdown::kind_name;
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Groups, Results, grouped};
use crate::front::bench::report::statistics::{Estimate, geometric_mean};

const ROW_HEIGHT: u32 = 24;
/// An interval may widen an axis by this factor beyond the means. One that is longer ends at the edge.
const MAX_WIDENING: f64 = 2.0;
const MEASURES: &str = "Time is to a plan or a proof, and a run with neither counts twice the limit. Cost and distance \
                        leave out what either did not solve, and 1 is added to each distance. Marks are geometric means";

type Ratio<'a> = (&'static str, fn(Pair<'a>, Contest) -> Option<f64>);

fn ratios<'a>(results: &Results) -> Vec<Ratio<'a>> {
    let all: [Ratio; 3] = [("time", Pair::par2_ratio), ("cost", Pair::cost_ratio), ("distance", Pair::distance_ratio)];
    all[..if results.experiment.mode == Mode::Repair { 3 } else { 2 }].to_vec()
}

fn ratio_axis(what: &str, baseline: &str, estimates: impl Iterator<Item = Estimate> + Clone) -> Axis {
    let values = || estimates.clone().map(|it| it.value).chain([1.0]);
    let (least, most) = (values().fold(1.0, f64::min), values().fold(1.0, f64::max));
    let widening = (most / least).sqrt().clamp(1.1, MAX_WIDENING);
    let ends = estimates.clone().flat_map(|it| it.interval).flat_map(|(low, high)| [low, high]);
    let ends = ends.map(|end| end.clamp(least / widening, most * widening));
    Axis::logarithmic(format!("{what} / {}", label(baseline)), values().chain(ends))
}

/// A forest plot.
pub(super) fn forest<'a>(results: &Results<'a>, pairs: &[Pair<'a>], by: &str, mut groups: Groups<'a>) -> Drawing {
    if groups.is_empty() {
        return Ok(None);
    }
    let all = if results.experiment.mode == Mode::Repair { "all broken plans" } else { "all tasks" };
    groups.insert(0, (all.into(), results.headline.clone()));
    let panel = |(place, (what, ratio)): (usize, Ratio<'a>)| {
        let (mut estimates, mut series) = (Vec::new(), Vec::new());
        for (rank, &pair) in pairs.iter().enumerate() {
            let (mut own, offset) = (
                Series { style: results.place_of(pair.ours), ..Series::default() },
                0.36 * ((pairs.len() - 1) as f64 / 2.0 - rank as f64),
            );
            for (row, (_, cases)) in groups.iter().enumerate() {
                let Some(estimate) = geometric_mean(cases, |it| ratio(pair, it)) else { continue };
                let y = offset - row as f64;
                own.marks.push((estimate.value, y));
                own.lines.extend(estimate.interval.map(|(low, high)| vec![(low, y), (high, y)]));
                estimates.push(estimate);
            }
            series.push(own);
        }
        let name = |(name, cases): &(String, Vec<Contest>)| {
            if place == 0 { format!("{}: {}", label(name), cases.len()) } else { String::new() }
        };
        let (x, y) = (
            ratio_axis(what, results.baseline, estimates.into_iter()),
            Axis::of_rows(groups.iter().map(name).collect()),
        );
        Panel { guides: vec![vec![(1.0, y.low), (1.0, y.high)], vec![(x.low, -0.5), (x.high, -0.5)]], x, y, series }
    };
    let panels = ratios(results).into_iter().enumerate().map(panel).collect();
    let chart = Chart {
        panels,
        legend: pairs.iter().map(|it| (results.place_of(it.ours), label(it.ours))).collect(),
        size: (230, ROW_HEIGHT * groups.len() as u32),
    };
    let caption = format!(
        "By {by}, with the number of cases. Left of the dashed line is better than {}. {MEASURES}, with 95% intervals.",
        results.baseline
    );
    draw(format!("by-{by}"), caption, &chart)
}

pub(super) fn by_size<'a>(results: &Results<'a>, pair: Pair<'a>) -> Drawing {
    let sized = grouped(&results.headline, |it| it.key().case().map(|case| case.disruption));
    let sized =
        Vec::from_iter(sized.iter().map(|(disruption, cases)| (disruption.kind, f64::from(disruption.size), cases)));
    let kinds = Vec::from_iter(sized.chunk_by(|a, b| a.0 == b.0).filter(|sizes| sizes.len() > 1));
    let panel = |(what, ratio): Ratio<'a>| {
        let series = Vec::from_iter(kinds.iter().enumerate().map(|(style, sizes)| {
            let point = |&(_, size, cases): &(_, f64, &Vec<Contest>)| {
                Some((size, geometric_mean(cases, |it| ratio(pair, it))?.value))
            };
            let marks = Vec::from_iter(sizes.iter().filter_map(point));
            Series { style, lines: vec![marks.clone()], marks }
        }));
        let points = || series.iter().flat_map(|it| &it.marks);
        let x = Axis::logarithmic("size: changes, or percent", points().map(|it| it.0));
        let y = Axis::logarithmic(format!("{what} / {}", label(pair.theirs)), points().map(|it| it.1).chain([1.0]));
        Panel { guides: vec![vec![(x.low, 1.0), (x.high, 1.0)]], x, y, series }
    };
    let legend = kinds
        .iter()
        .map(|sizes| kind_name(sizes[0].0) + if sizes[0].0.is_in_percent() { " (%)" } else { "" })
        .enumerate()
        .collect();
    let chart = Chart { panels: ratios(results).into_iter().map(panel).collect(), legend, size: (250, 260) };
    let caption = format!(
        "{} over {}, against the size of the disruption, for broken plans. {MEASURES}. Larger sizes fit fewer tasks.",
        pair.ours, pair.theirs
    );
    draw(format!("{}-by-size", pair.name()), caption, &chart)
}

/// The Pareto front of the methods.
pub(super) fn front<'a>(results: &Results<'a>, pairs: &[Pair<'a>]) -> Drawing {
    let of = |pair: Pair<'a>| {
        let distance = geometric_mean(&results.headline, |it| pair.distance_ratio(it))?;
        Some((pair.ours, distance, geometric_mean(&results.headline, |it| pair.cost_ratio(it))?))
    };
    let (one, mut points) =
        (Estimate { value: 1.0, interval: None }, Vec::from_iter(pairs.iter().copied().filter_map(of)));
    points.extend((!points.is_empty()).then_some((results.baseline, one, one)));
    let series = |&(method, x, y): &(&str, Estimate, Estimate)| {
        let across = x.interval.map(|(low, high)| vec![(low, y.value), (high, y.value)]);
        let lines = across.into_iter().chain(y.interval.map(|(low, high)| vec![(x.value, low), (x.value, high)]));
        Series { style: results.place_of(method), marks: vec![(x.value, y.value)], lines: lines.collect() }
    };
    let mut front: Vec<Point> = points.iter().map(|it| (it.1.value, it.2.value)).collect();
    front.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    front.dedup_by(|further, nearer| further.1 >= nearer.1);
    let panel = Panel {
        x: ratio_axis("distance", results.baseline, points.iter().map(|it| it.1)),
        y: ratio_axis("cost", results.baseline, points.iter().map(|it| it.2)),
        series: points.iter().map(series).collect(),
        guides: vec![front],
    };
    let chart = Chart {
        panels: vec![panel],
        legend: points.iter().map(|it| (results.place_of(it.0), label(it.0))).collect(),
        size: (340, 300),
    };
    let caption = format!(
        "Cost against distance, for the broken plans that a method and {} both solve, with 95% intervals. The dashed \
         line joins the methods that no other beats in both. 1 is added to each distance.",
        results.baseline
    );
    draw("front", caption, &chart)
}
