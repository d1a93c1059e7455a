//! Tables that print as text, as HTML, as JSON and as CSV.

use super::statistics::Estimate;
use crate::front::wire::text_cell;
use comfy_table::{CellAlignment, presets};
use serde::Serialize;
use std::fmt;
use std::io::{self, Write};

#[derive(Serialize)]
pub(super) struct Table {
    /// That of its files.
    pub(super) name: String,
    pub(super) title: String,
    /// How to read it, and what it leaves out.
    pub(super) note: String,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
    /// Left out of the terminal's summary.
    #[serde(skip)]
    pub(super) is_detail: bool,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum Cell {
    Text(String),
    Count(usize),
    Number(Option<f64>),
    Estimate(Option<Estimate>),
}

impl Table {
    pub(super) fn new<'c>(
        (name, title): (impl Into<String>, impl Into<String>),
        note: impl Into<String>,
        columns: impl IntoIterator<Item = &'c str>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let (columns, rows) = (columns.into_iter().map(String::from).collect(), rows.into_iter().collect());
        Self { name: name.into(), title: title.into(), note: note.into(), columns, rows, is_detail: false }
    }

    pub(super) fn detail_if(self, is_detail: bool) -> Self {
        Self { is_detail, ..self }
    }

    pub(super) fn is_text(&self, column: usize) -> bool {
        self.rows.iter().all(|row| matches!(row[column], Cell::Text(_)))
    }

    /// Numbers have all their digits, and the ends of an interval have columns of their own.
    pub(super) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let has_intervals = |column: usize| self.rows.iter().any(|row| matches!(row[column], Cell::Estimate(_)));
        let widths = Vec::from_iter((0..self.columns.len()).map(|column| if has_intervals(column) { 3 } else { 1 }));
        let mut writer = csv::Writer::from_writer(out);
        let titles = |(title, &width)| {
            ["", " low", " high"].into_iter().take(width).map(move |end| text_cell(&format!("{title}{end}")))
        };
        writer.write_record(self.columns.iter().zip(&widths).flat_map(titles))?;
        for row in &self.rows {
            writer.write_record(
                row.iter().zip(&widths).flat_map(|(cell, &width)| cell.fields().into_iter().take(width)),
            )?;
        }
        writer.flush()
    }
}

impl Cell {
    pub(super) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    fn fields(&self) -> [String; 3] {
        let numbers = match *self {
            Self::Text(ref text) => return [text_cell(text), String::new(), String::new()],
            Self::Count(count) => [Some(count as f64), None, None],
            Self::Number(number) => [number, None, None],
            Self::Estimate(None) => [None; 3],
            Self::Estimate(Some(Estimate { value, interval })) => {
                [Some(value), interval.map(|it| it.0), interval.map(|it| it.1)]
            }
        };
        numbers.map(|number| number.map(|it| it.to_string()).unwrap_or_default())
    }
}

pub(super) fn without_controls(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// So many significant digits, and no exponent.
fn rounded(number: f64, digits: u8) -> String {
    let decimals =
        if number == 0.0 { 0.0 } else { (f64::from(digits) - 1.0 - number.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{:.*}", decimals as usize, number + 0.0)
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |number: f64| rounded(number, if number.abs() < 1.0 { 2 } else { 3 });
        match self {
            Self::Text(text) => out.write_str(&without_controls(text)),
            Self::Count(count) => write!(out, "{count}"),
            Self::Number(None) | Self::Estimate(None) => out.write_str("-"),
            Self::Number(Some(number)) => out.write_str(&rounded(*number, 3)),
            Self::Estimate(Some(Estimate { value, interval })) => {
                out.write_str(&short(*value))?;
                interval.iter().try_for_each(|&(low, high)| write!(out, " [{}, {}]", short(low), short(high)))
            }
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).add_row(&self.columns).add_rows(&self.rows);
        for column in table.column_iter_mut() {
            let alignment = if self.is_text(column.index) { CellAlignment::Left } else { CellAlignment::Right };
            column.set_padding((2, 0)).set_cell_alignment(alignment);
        }
        writeln!(out, "{}\n{}\n{}", self.title, table.trim_fmt(), self.note)
    }
}
