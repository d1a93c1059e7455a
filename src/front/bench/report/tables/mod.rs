//! The tables of a report, in their order.

mod comparison;
mod control;
mod coverage;
mod draws;
mod effort;
mod episodes;
mod headline;
mod methods;
mod notes;
mod scores;
mod stages;
mod worst;

use super::pair::Pair;
use super::results::Results;
use super::table::Table;
use crate::front::bench::experiment::Mode;

/// Without those that have no rows.
pub(super) fn all(results: &Results) -> Vec<Table> {
    let (mut tables, pairs) = (vec![coverage::outcomes(results)], Pair::all(results));
    match results.experiment.mode {
        Mode::Solve => {
            tables.extend([headline::main(results, &pairs), effort::equal(results, &pairs)]);
            tables.extend(scores::all(results));
            tables.extend(comparison::all(results, &pairs));
        }
        Mode::Repair => {
            tables.extend([coverage::by_disruption(results), headline::main(results, &pairs)]);
            tables.extend([
                effort::equal(results, &pairs),
                control::distances(results, &pairs),
                draws::by_kind(results),
            ]);
            tables.extend([headline::unbroken(results, &pairs), stages::answers(results, &pairs)]);
            tables.extend(scores::all(results));
            tables.extend(comparison::all(results, &pairs));
            tables.extend(pairs.first().into_iter().flat_map(|&pair| worst::cases(results, pair)));
        }
        Mode::Episodes => {
            tables.extend([episodes::by_trigger(results), coverage::by_disruption(results), draws::by_kind(results)]);
        }
    }
    tables.extend([stages::figures(results), coverage::by_domain(results), coverage::faults(results)]);
    tables.push(methods::definitions(results));
    tables.retain(|table| !table.rows.is_empty());
    tables
}
