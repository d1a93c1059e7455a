//! The rows as CSV, for other programs.

use crate::front::bench::experiment::Mode;
use crate::front::bench::row::{Episode, Row};
use serde_json::Value;
use std::io::{self, Write};

/// The columns are the fields of the JSON rows.
pub(super) fn csv(rows: &[Row], mode: Mode, out: &mut dyn Write) -> io::Result<()> {
    let mut sample = Row::default();
    sample.measure.episode = (mode == Mode::Episodes).then(Episode::default);
    let sample = serde_json::to_value(sample)?;
    let columns: Vec<&String> = sample.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(&columns)?;
    for row in rows {
        let fields = serde_json::to_value(row)?;
        writer.write_record(columns.iter().map(|&column| cell(&fields[column])))?;
    }
    writer.flush()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => crate::front::wire::text_cell(text),
        other => other.to_string(),
    }
}
