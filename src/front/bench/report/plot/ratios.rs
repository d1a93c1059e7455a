//! Means of ratios with their intervals: by part of the cases, by size of disruption, and cost against distance.

use super::axis::Axis;
use super::chart::{Chart, Panel, Point, Series, label};
use super::figure::{Drawing, draw_with};
use crate::base::HashSet;
use crate::front::bench::experiment::Mode;
use crate::front::bench::report::breakdown::kind_name;
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Groups, Results, domains, grouped};
use crate::front::bench::report::statistics::{Estimate, geometric_mean};
use crate::front::bench::report::table::{Cell, Table};

const ROW_HEIGHT: u32 = 24;
/// An interval may widen an axis by this factor beyond the means. One that is longer ends in an arrow.
const MAX_WIDENING: f64 = 2.0;
const MEASURES: &str = "Time is the whole run, with any improving of the plan, and a run with neither a plan nor a proof \
                        counts twice the limit. The other measures leave out what either did not solve, and 1 is added to \
                        each distance. Marks are geometric means";
const BARS: &str = "Bars are 95% intervals over domains, or over tasks where there is one domain, and need three of them. \
                    One that ends in an arrow goes on.";

type Ratio<'a> = (&'static str, fn(Pair<'a>, Contest) -> Option<f64>);

fn ratios<'a>(results: &Results) -> Vec<Ratio<'a>> {
    let all: [Ratio; 4] = [
        ("time", Pair::par2_ratio),
        ("first-plan time", Pair::first_time_ratio),
        ("cost", Pair::cost_ratio),
        ("distance", Pair::distance_ratio),
    ];
    all[..if results.experiment.mode == Mode::Repair { 4 } else { 3 }].to_vec()
}

/// What a figure shows, with a row for each method and group.
fn numbers<'a: 'g, 'g>(
    results: &Results,
    pairs: &[Pair<'a>],
    groups: impl Iterator<Item = (String, &'g [Contest<'a>])>,
) -> Table {
    let (ratios, mut rows) = (ratios(results), Vec::new());
    for (name, cases) in groups {
        rows.extend(pairs.iter().map(|&pair| {
            let labels =
                [Cell::text(pair.ours), Cell::text(&name), Cell::Count(cases.len()), Cell::Count(domains(cases))];
            let means = ratios.iter().map(|(_, ratio)| Cell::Estimate(geometric_mean(cases, |it| ratio(pair, it))));
            Vec::from_iter(labels.into_iter().chain(means))
        }));
    }
    let columns = ["method", "group", "cases", "domains"].into_iter().chain(ratios.iter().map(|it| it.0));
    Table::new(("", ""), "", columns, rows)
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
            if place == 0 { format!("{}: {} in {}", label(name), cases.len(), domains(cases)) } else { String::new() }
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
        size: (190, ROW_HEIGHT * groups.len() as u32),
    };
    let caption = format!(
        "By {by}, with the numbers of cases and of domains. Left of the dashed line is better than {}. {MEASURES}. {BARS}",
        results.baseline
    );
    let numbers = numbers(results, pairs, groups.iter().map(|(name, cases)| (name.clone(), &cases[..])));
    draw_with(format!("by-{by}"), caption, &chart, Some(numbers))
}

/// Sizes are counts of changes, or else percentages.
pub(super) fn by_size<'a>(results: &Results<'a>, pair: Pair<'a>, is_in_percent: bool) -> Drawing {
    let kinds = grouped(&results.headline, |it| it.key().disruption.filter(|it| it.is_in_percent() == is_in_percent));
    let kinds = kinds.into_iter().map(|(kind, cases)| (kind_name(kind), with_every_size(&cases)));
    let kinds = Vec::from_iter(kinds.filter(|(_, sizes)| sizes.len() > 1));
    let (name, unit) = if is_in_percent { ("percent", "size (%)") } else { ("size", "changes") };
    let panel = |(what, ratio): Ratio<'a>| {
        let series = Vec::from_iter(kinds.iter().enumerate().map(|(style, (_, sizes))| {
            let point = |(size, cases): &(u32, Vec<Contest>)| {
                Some((f64::from(*size), geometric_mean(cases, |it| ratio(pair, it))?.value))
            };
            let marks = Vec::from_iter(sizes.iter().filter_map(point));
            Series { style, lines: vec![marks.clone()], marks }
        }));
        let points = || series.iter().flat_map(|it| &it.marks);
        let x = Axis::logarithmic(unit, points().map(|it| it.0));
        let y = Axis::logarithmic(format!("{what} / {}", label(pair.theirs)), points().map(|it| it.1).chain([1.0]));
        Panel { guides: vec![vec![(x.low, 1.0), (x.high, 1.0)]], x, y, series }
    };
    let legend = kinds.iter().map(|(kind, sizes)| format!("{kind}: {}", sizes[0].1.len())).enumerate().collect();
    let chart = Chart { panels: ratios(results).into_iter().map(panel).collect(), legend, size: (190, 240) };
    let caption = format!(
        "{} over {}, against the size of the disruption. A line is over the plans that were broken at each of its sizes, \
         and the legend counts them. {MEASURES}. The CSV file has their intervals.",
        pair.ours, pair.theirs
    );
    let groups = kinds
        .iter()
        .flat_map(|(kind, sizes)| sizes.iter().map(move |(size, cases)| (format!("{kind}:{size}"), &cases[..])));
    draw_with(format!("{}-by-{name}", pair.name()), caption, &chart, Some(numbers(results, &[pair], groups)))
}

/// The cases of one kind by size, for the plans that meet every size: larger sizes fit fewer tasks.
fn with_every_size<'a>(cases: &[Contest<'a>]) -> Vec<(u32, Vec<Contest<'a>>)> {
    let plan = |it: &Contest<'a>| (it.key().task(), it.key().phase, it.key().repeat);
    let mut sizes = Vec::from_iter(grouped(cases, |it| it.key().size));
    let plans = Vec::from_iter(sizes.iter().map(|(_, cases)| HashSet::from_iter(cases.iter().map(plan))));
    sizes.retain_mut(|(_, cases)| {
        cases.retain(|case| plans.iter().all(|it| it.contains(&plan(case))));
        !cases.is_empty()
    });
    sizes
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
        "Cost against distance, for the broken plans that a method and {} both solve. The dashed line joins the \
         methods that no other beats in both. 1 is added to each distance. {BARS}",
        results.baseline
    );
    let all = [("all broken plans".into(), &results.headline[..])];
    draw_with("front", caption, &chart, Some(numbers(results, pairs, all.into_iter())))
}
