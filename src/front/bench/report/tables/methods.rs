//! What each name in a report stands for.

use crate::front::bench::experiment::Competitor;
use crate::front::bench::report::results::Results;
use crate::front::bench::report::table::{Cell, Table};

pub(super) fn definitions(results: &Results) -> Table {
    let row = |method: &Competitor| {
        let definition = match method {
            Competitor::Own(own) => own.definition(),
            Competitor::Outside(planner) => planner.command.clone(),
        };
        vec![Cell::text(method.name()), Cell::Text(definition), Cell::Count(results.answers(method.name()).count())]
    };
    let (rows, note) = (results.experiment.methods.iter().map(row), "Runs are of the cases that it applies to.");
    Table::new(("methods", "Methods"), note, ["method", "definition", "runs"], rows).detail_if(true)
}
