//! The cases in which a method does worst.

use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Results, case_name};
use crate::front::bench::report::table::{Cell, Table};
use crate::front::bench::row::Measure;
use crate::front::bench::word;

const WORST_CASES: usize = 10;

pub(super) fn cases(results: &Results, pair: Pair) -> [Table; 3] {
    let table = |what: &str, note, loss: &dyn Fn(Contest) -> Option<f64>| {
        let mut losses: Vec<_> = results.contests.iter().filter_map(|&it| Some((loss(it)?, it))).collect();
        losses.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rows = losses.iter().take(WORST_CASES).filter_map(|&(_, contest)| {
            let (ours, theirs) = pair.answers(contest)?;
            let figures = |of: &Measure| [Some(of.seconds), of.remaining_cost(), of.distance.map(|steps| steps as f64)];
            let both = figures(ours).into_iter().zip(figures(theirs)).flat_map(|(a, b)| [a, b]).map(Cell::Number);
            let labels = [case_name(contest.key()), word(&ours.status)].map(Cell::Text);
            Some(labels.into_iter().chain(both).collect())
        });
        let columns = ["case", "status", "seconds", "other's", "cost", "other's", "distance", "other's"];
        let title = format!("Worst cases for {} against {}: {what}", pair.ours, pair.theirs);
        Table::new((format!("{}-worst-{what}", pair.name()), title), note, columns, rows).detail_if(true)
    };
    let slower = |it: Contest| match pair.reversed().wins_outright(it) {
        true => Some(f64::INFINITY),
        false => pair.par2_ratio(it).filter(|&ratio| ratio > 1.0),
    };
    let dearer = |it: Contest| {
        pair.cost_ratio(it)
            .filter(|&ratio| ratio > 1.0)
            .map(|ratio| if pair.is_capped(it) { f64::INFINITY } else { ratio })
    };
    [
        table("time", "First those that only the other answered, then by ratio, proofs included.", &slower),
        table("cost", "First those without a ratio, as against a cost of 0, then by ratio.", &dearer),
        table("distance", "By difference.", &|it| pair.distance_change(it).filter(|&change| change > 0.0)),
    ]
}
