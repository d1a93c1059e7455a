//! Files for other programs: the rows as JSON Lines and CSV, figures as SVG, and tables as CSV and LaTeX.

use super::latex;
use super::plot::Figure;
use super::table::Table;
use crate::base::{Error, IndexSet};
use crate::front::bench::experiment::{Competitor, Mode};
use crate::front::bench::row::{Record, Row};
use crate::front::bench::store::Store;
use crate::front::bench::{FORMAT_VERSION, files, json};
use crate::front::wire::text_cell;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

const INDEX: &str = "report-files.json";

/// What the last report wrote, so that the next can remove what it outdates, and nothing of the user's.
#[derive(serde::Serialize, serde::Deserialize)]
struct Index {
    version: u32,
    figures: BTreeSet<String>,
    tables: BTreeSet<String>,
}

/// The columns of the CSV are the fields of the JSON rows, with one for each figure of an outside planner.
pub(super) fn rows(store: &Store, rows: &[Record]) -> Result<(), Error> {
    store.copy_rows(rows, &store.folder.join("results.jsonl"))?;
    let mut sample = Row::default();
    sample.measure.episode = (store.experiment.mode == Mode::Episodes).then(Default::default);
    let sample = serde_json::json!(sample);
    let fields = Vec::from_iter(sample.as_object().into_iter().flat_map(|it| it.keys()).filter(|it| *it != "figures"));
    let planners =
        store.experiment.methods.iter().filter_map(|it| if let Competitor::Outside(it) = it { Some(it) } else { None });
    let figures = IndexSet::from_iter(planners.flat_map(|planner| planner.figures.keys()));
    files::write_with(&store.folder.join("results.csv"), |out| {
        let mut writer = csv::Writer::from_writer(out);
        let titles = fields.iter().map(|&it| it.clone()).chain(figures.iter().map(|name| format!("figures.{name}")));
        writer.write_record(titles)?;
        store.each_line(rows, |line| {
            let row: Value = serde_json::from_slice(line)?;
            let values = fields.iter().map(|&it| &row[it]).chain(figures.iter().map(|&it| &row["figures"][it]));
            Ok(writer.write_record(values.map(cell))?)
        })?;
        writer.flush()
    })
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Array(items) if items.is_empty() => String::new(),
        Value::String(text) => text_cell(text),
        other => other.to_string(),
    }
}

pub(super) fn figures_and_tables(folder: &Path, figures: &[Figure], tables: &[Table]) -> Result<(), Error> {
    let file = |kind: &str, name: &str, extension: &str| folder.join(kind).join(format!("{name}.{extension}"));
    let new = Index {
        version: FORMAT_VERSION,
        figures: figures.iter().map(|it| it.name.clone()).collect(),
        tables: tables.iter().map(|it| it.name.clone()).collect(),
    };
    let old = std::fs::read(folder.join(INDEX)).ok().and_then(|text| serde_json::from_slice::<Index>(&text).ok());
    for Index { figures, tables, .. } in old.iter() {
        let is_plain = |name: &&String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let figures = figures
            .difference(&new.figures)
            .filter(is_plain)
            .flat_map(|name| ["svg", "csv"].map(|it| file("figures", name, it)));
        let tables = tables
            .difference(&new.tables)
            .filter(is_plain)
            .flat_map(|name| ["csv", "tex"].map(|it| file("tables", name, it)));
        figures.chain(tables).for_each(|outdated| _ = std::fs::remove_file(outdated));
    }
    files::write(&folder.join(INDEX), &json::write(&new))?;
    for Figure { name, svg, numbers, .. } in figures {
        files::write(&file("figures", name, "svg"), svg)?;
        numbers.iter().try_for_each(|it| files::write_with(&file("figures", name, "csv"), |out| it.write_csv(out)))?;
    }
    tables.iter().try_for_each(|table| {
        files::write_with(&file("tables", &table.name, "csv"), |out| table.write_csv(out))?;
        files::write(&file("tables", &table.name, "tex"), &latex::tabular(table))
    })
}
