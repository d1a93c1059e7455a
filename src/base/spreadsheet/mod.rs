//! CSV files as spreadsheets save them, with any usual separator and decimal mark.

mod marks;

pub(crate) use marks::{is_number, plain_number};

use csv::StringRecord;
use marks::decimal_mark;
use std::cell::LazyCell;

#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    text: &'a str,
    separator: u8,
}

impl<'a> Sheet<'a> {
    /// The separator is that of Excel's `sep=` line, or else of the first row with at least so many `columns`.
    pub(crate) fn new(text: &'a str, columns: usize) -> Self {
        // Old editors end a file with Ctrl-Z.
        let text = text.trim_end_matches('\x1a');
        if let [b's', b'e', b'p', b'=', separator @ ..0x80, b'\r' | b'\n', ..] = text.as_bytes() {
            return Self { text: &text[5..], separator: *separator };
        }
        // Of those that split the same line, the earlier wins: commas also turn up in names and numbers.
        let first_split = |separator| {
            let is_split = |row: &StringRecord| row.len() >= columns && !row[0].starts_with('#');
            Some((Self { text, separator }.rows().take(10).find(is_split)?.position()?.byte(), separator))
        };
        let earliest = b"\t;,|".iter().copied().filter_map(first_split).min_by_key(|&(start, _)| start);
        Self { text, separator: earliest.map_or(b',', |(_, separator)| separator) }
    }

    /// The rows that hold anything.
    pub(crate) fn rows(self) -> impl Iterator<Item = StringRecord> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        // Decoded text in memory, with rows of any length, cannot fail to read.
        let rows = builder.from_reader(self.text.as_bytes()).into_records().flatten();
        let is_comment = |row: &StringRecord| row[0].starts_with('#') && width(row) < 3;
        rows.filter(move |row| !row.iter().all(str::is_empty) && !is_comment(row))
    }

    /// The line on which a row begins.
    pub(crate) fn line(self, row: &StringRecord) -> &'a str {
        let rest = self.text.get(row.position().map_or(0, |at| at.byte() as usize)..).unwrap_or(self.text).trim_start();
        rest.split(['\r', '\n']).next().unwrap_or(rest)
    }

    /// Says of a mark whether it is the decimal mark of a column. The rows are read only if that is asked.
    pub(crate) fn decimal_marks(
        self,
        rows: impl Iterator<Item = StringRecord>,
        column: usize,
    ) -> impl Fn(char) -> bool {
        let marks = LazyCell::new(move || {
            let shown = rows.filter_map(|row| decimal_mark(field(&row, column)));
            shown.fold((false, false), |(point, comma), mark| (point || mark == '.', comma || mark == ','))
        });
        // Semicolons come from the countries that group digits with points.
        move |mark| match (mark, self.separator) {
            ('.', b',') => true,
            ('.', b';') => *marks == (true, false),
            ('.', _) => !marks.1,
            _ => *marks == (false, true),
        }
    }
}

/// A field without the quotes that a space after the separator hides from the CSV reader, as in `"a", "b", 1`.
pub(crate) fn field(row: &StringRecord, column: usize) -> &str {
    let text = row.get(column).unwrap_or_default();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"')).unwrap_or(text)
}

/// The number of fields, without the empty ones at the end.
pub(crate) fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|field| field.is_empty()).count()
}
