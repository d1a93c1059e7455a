//! What each method has achieved by a given time: the cactus plot, and quality against time.

use super::axis::Axis;
use super::chart::{Chart, Panel, Series, label};
use super::figure::{Drawing, draw};
use crate::front::bench::report::results::{Results, count};
use crate::front::bench::report::scores::{best, plans, quality as score};
use crate::front::bench::row::{Measure, Status};

/// A curve is read at so many times, so that the file does not grow with the rows. Some of them get a mark.
const SAMPLES: usize = 200;
const MARKS: usize = 5;

/// When a curve rises, and by how much.
type Rises = Vec<(f64, f64)>;

pub(super) fn cactus(results: &Results) -> Drawing {
    let cases = if results.headline.is_empty() { &results.contests } else { &results.headline };
    let name = |method: &&str| match count(cases, |it| it.answer(method).is_some() && it.decision(method).is_none()) {
        0 => label(method),
        failures => format!("{} ({failures} left)", label(method)),
    };
    let panel = |title: &str, time: fn(&Measure) -> f64| {
        let rises = |method: &&str| cases.iter().filter_map(|it| Some((time(it.decision(method)?), 1.0))).collect();
        let y = Axis::from_zero("solved or proved unsolvable", cases.len().max(5) as f64);
        panel(results, results.methods.iter().map(rises).collect(), title, y)
    };
    let panels = vec![
        panel("seconds to a first plan or a proof", |it| it.first_plan_seconds.unwrap_or(it.seconds)),
        panel("seconds to the end of the run", |it| it.seconds),
    ];
    let chart = Chart { panels, legend: results.methods.iter().map(name).enumerate().collect(), size: (350, 300) };
    let caption = format!(
        "How many of the {} {} each method answers within a time, and how many it leaves without an answer. The dashed \
         line is the limit.",
        cases.len(),
        if results.headline.is_empty() { "cases" } else { results.scope() }
    );
    draw("cactus", caption, &chart)
}

pub(super) fn quality(results: &Results) -> Drawing {
    let cases =
        Vec::from_iter(results.headline.iter().filter(|it| it.has(Status::Solved)).map(|&it| (it, best(results, it))));
    let rises = |method: &&str| {
        let (tried, mut rises) = (cases.iter().filter(|it| it.0.answer(method).is_some()).count() as f64, Rises::new());
        for (solution, best) in cases.iter().filter_map(|&(contest, best)| Some((contest.solution(method)?, best))) {
            let mut before = 0.0;
            for (time, cost) in plans(solution) {
                let now = score(solution, cost, best);
                rises.push((time, (now - std::mem::replace(&mut before, now)) / tried));
            }
        }
        rises
    };
    let legend = results.methods.iter().map(|method| label(method)).enumerate().collect();
    let (curves, y) = (results.methods.iter().map(rises).collect(), Axis::from_zero("mean quality score", 1.0));
    let chart = Chart { panels: vec![panel(results, curves, "seconds", y)], legend, size: (420, 300) };
    let caption = format!(
        "The best cost over that of the plan that each method holds at a time, or 0 before it has one, for the {} {} \
         that some method solves. Only an anytime run shows the plans between its first and its last.",
        cases.len(),
        results.scope()
    );
    draw("quality-against-time", caption, &chart)
}

fn panel(results: &Results, curves: Vec<Rises>, title: &str, y: Axis) -> Panel {
    let (limit, count) = (results.experiment.limits.time_limit, curves.len());
    let x = Axis::logarithmic(title, curves.iter().flatten().map(|rise| rise.0).chain([limit / 10.0, limit]));
    let end = curves.iter().flatten().map(|rise| rise.0).fold(limit, f64::max);
    let series = |(style, mut rises): (usize, Rises)| {
        rises.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (is_empty, mut rises, mut level) = (rises.is_empty(), rises.into_iter().peekable(), 0.0);
        let line = Vec::from_iter((0..=SAMPLES).map(|sample| {
            let time = if sample == SAMPLES { end } else { x.low * (end / x.low).powf(sample as f64 / SAMPLES as f64) };
            level += std::iter::from_fn(|| rises.next_if(|rise| rise.0 <= time)).map(|rise| rise.1).sum::<f64>();
            (time, level)
        }));
        // The marks of curves that coincide do not.
        let marks = line.iter().copied().skip((style + 1) * SAMPLES / MARKS / count).step_by(SAMPLES / MARKS);
        Series { style, marks: marks.filter(|_| !is_empty).collect(), lines: vec![line] }
    };
    let series = curves.into_iter().enumerate().map(series).collect();
    Panel { guides: vec![vec![(limit, y.low), (limit, y.high)]], x, y, series }
}
