//! Each method against the baseline, for parts of the cases.

use super::notes::{INTERVALS, RATIOS};
use crate::front::bench::experiment::Mode;
use crate::front::bench::report::breakdown;
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Groups, Results, count, domains};
use crate::front::bench::report::statistics::{geometric_mean, mean, ratio_of_totals};
use crate::front::bench::report::table::{Cell, Table};

const COLUMNS: [&str; 11] = [
    "domains",
    "cases",
    "total time ratio",
    "PAR2 ratio",
    "both refute",
    "refuting time ratio",
    "both solve",
    "time ratio",
    "first-plan time ratio",
    "cost ratio",
    "distance change",
];

/// Every way for the first two rivals, and by disruption and domain for the others.
pub(super) fn all(results: &Results, pairs: &[Pair]) -> Vec<Table> {
    let (is_repair, mut tables) = (results.experiment.mode == Mode::Repair, Vec::new());
    for (place, &pair) in pairs.iter().enumerate() {
        let mut add = |by: &str, caveat: &str, groups: Groups| {
            let width = COLUMNS.len() - usize::from(!is_repair);
            let rows = groups.iter().map(|(label, group)| {
                [Cell::text(label)].into_iter().chain(row(pair, group).into_iter().take(width)).collect()
            });
            let names = (format!("{}-by-{by}", pair.name()), format!("{} against {}, by {by}", pair.ours, pair.theirs));
            let note = format!("Of {}{caveat}. {RATIOS} {INTERVALS}", results.scope());
            tables.push(
                Table::new(names, note, [by].into_iter().chain(COLUMNS.into_iter().take(width)), rows).detail_if(true),
            );
        };
        add("disruption", ", unless the row says otherwise", breakdown::by_kind(results));
        add("domain", "", breakdown::by_domain(results));
        if place < 2 {
            add("difficulty", ", by the geometric mean of both times", breakdown::by_difficulty(results, pair));
            add("reach", ", by the share of old steps with a false condition", breakdown::by_reach(results));
            add("size", "", breakdown::by_size(results));
            add("phase", "", breakdown::by_phase(results));
        }
    }
    tables
}

fn row(pair: Pair, cases: &[Contest]) -> [Cell; COLUMNS.len()] {
    [
        Cell::Count(domains(cases)),
        Cell::Count(count(cases, |it| pair.answers(it).is_some())),
        Cell::Estimate(ratio_of_totals(cases, |it| pair.times(it))),
        Cell::Estimate(ratio_of_totals(cases, |it| pair.par2(it))),
        Cell::Count(count(cases, |it| pair.refutations(it).is_some())),
        Cell::Estimate(geometric_mean(cases, |it| pair.refuting_ratio(it))),
        Cell::Count(count(cases, |it| pair.solutions(it).is_some())),
        Cell::Estimate(geometric_mean(cases, |it| pair.time_ratio(it))),
        Cell::Estimate(geometric_mean(cases, |it| pair.first_time_ratio(it))),
        Cell::Estimate(geometric_mean(cases, |it| pair.cost_ratio(it))),
        Cell::Estimate(mean(cases, |it| pair.distance_change(it))),
    ]
}
