//! What the methods say of their own work: the stage of repair that answered, and the figures in outside planners' logs.

use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Results, count, grouped};
use crate::front::bench::report::statistics::geometric_mean;
use crate::front::bench::report::table::{Cell, Table};
use statrs::statistics::{Data, Median};
use std::collections::BTreeMap;

pub(super) fn answers(results: &Results, pairs: &[Pair]) -> Table {
    let mut rows = Vec::new();
    for &method in &results.methods {
        let pair = pairs.iter().find(|pair| pair.ours == method);
        for (stage, cases) in grouped(&results.headline, |it| it.decision(method)?.repair_stage.as_deref()) {
            let minimal = count(&cases, |it| it.solution(method).is_some_and(|own| own.minimal == Some(true)));
            let counts = [
                count(&cases, |it| it.solution(method).is_some()),
                minimal,
                count(&cases, |it| it.refutation(method).is_some()),
            ];
            let time = Cell::Estimate(pair.and_then(|pair| geometric_mean(&cases, |it| pair.par2_ratio(it))));
            rows.push(
                [method, stage].map(Cell::text).into_iter().chain(counts.map(Cell::Count)).chain([time]).collect(),
            );
        }
    }
    let columns = ["method", "stage", "solved", "proved minimal", "proved unsolvable", "time ratio"];
    let note = format!(
        "Of cases with a broken plan. Times are against {}, which counts twice the limit where it has no answer.",
        results.baseline
    );
    Table::new(("stages", "Which stage of repair answered"), note, columns, rows).detail_if(true)
}

pub(super) fn figures(results: &Results) -> Table {
    let mut rows = Vec::new();
    for &method in &results.methods {
        let mut all = BTreeMap::<&str, Vec<f64>>::new();
        results
            .answers(method)
            .flat_map(|it| &it.figures)
            .for_each(|(name, &value)| all.entry(name).or_default().push(value));
        for (name, values) in all {
            let (runs, total) = (Cell::Count(values.len()), values.iter().sum());
            let figures = [Data::new(values).median(), total].map(|it| Cell::Number(Some(it)));
            rows.push([Cell::text(method), Cell::text(name), runs].into_iter().chain(figures).collect());
        }
    }
    let (columns, note) =
        (["planner", "figure", "runs", "median", "total"], "Over the runs whose output has the figure.");
    Table::new(("logs", "Figures from the logs of outside planners"), note, columns, rows).detail_if(true)
}
