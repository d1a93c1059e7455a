//! How many disruptions were drawn, and what became of them.

use crate::front::bench::report::breakdown::kind_name;
use crate::front::bench::report::results::{Results, count, grouped};
use crate::front::bench::report::table::{Cell, Table};
use crate::front::bench::row::{Stage, Status};
use std::collections::BTreeMap;

const COLUMNS: [&str; 11] = [
    "kind",
    "harmless draws",
    "unsolvable draws",
    "undecided draws",
    "solvable draws",
    "nothing to draw",
    "none kept",
    "cases",
    "plan works",
    "unsolvable",
    "broken and solved",
];
const NOTE: &str = "Draws are those that were passed over: a disruption is drawn again until it breaks the plan and a short \
                    search finds another, or for `fatal` proves that there is none. So the share of unsolvable cases is \
                    set by the experiment, and says nothing of the domains. The last three columns are of the cases.";

pub(super) fn by_kind(results: &Results) -> Table {
    let mut tallies = BTreeMap::<_, [usize; 6]>::new();
    for row in results.at_stage(Stage::Disrupt) {
        let (draws, is_made) = (row.measure.draws, row.measure.status == Status::Made);
        let passed = [draws.harmless_draws, draws.unsolvable_draws, draws.undecided_draws, draws.solvable_draws]
            .map(usize::from);
        let is_void = row.measure.status == Status::NotApplicable && passed == [0; 4];
        let counts = passed.into_iter().chain([is_void, !is_made && !is_void].map(usize::from));
        row.key.disruption.into_iter().for_each(|kind| {
            tallies.entry(kind).or_default().iter_mut().zip(counts.clone()).for_each(|(sum, count)| *sum += count)
        });
    }
    let groups = grouped(&results.contests, |it| it.key().disruption);
    let rows = tallies.into_iter().map(|(kind, tally)| {
        let cases = groups.get(&kind).map_or(&[][..], Vec::as_slice);
        let (works, unsolvable) = (count(cases, |it| !it.is_broken()), count(cases, |it| it.is_unsolvable()));
        let ends = [cases.len(), works, unsolvable, count(cases, |it| it.is_broken() && it.has(Status::Solved))];
        [Cell::text(kind_name(kind))].into_iter().chain(tally.into_iter().chain(ends).map(Cell::Count)).collect()
    });
    Table::new(("draws", "Disruptions"), NOTE, COLUMNS, rows)
}
