//! Which columns of a CSV edge list hold an edge's start, end and cost.

use crate::base::spreadsheet::{is_number, width};
use csv::StringRecord;
use heck::ToSnakeCase;

/// The earlier title wins where a file has two.
const ENDS: [&[&str]; 2] = [
    &["from", "source", "src", "origin", "tail", "u", "start"],
    &["to", "target", "dst", "dest", "destination", "head", "v", "end"],
];
const COSTS: &[&str] = &["cost", "weight", "length", "distance", "time", "w"];
/// Words that make a title a rival of those.
const MEASURES: &[&str] = &[
    "dist", "len", "duration", "delay", "latency", "price", "fare", "fee", "toll", "fuel", "energy", "km", "miles",
    "meters", "metres", "hours", "minutes", "mins", "seconds", "secs", "ms",
];
/// Titles of columns that only number the rows.
const LABELS: &[&str] = &["id", "index", "no", "nr", "number", "row", "key", "fid", "osmid", "objectid", "unnamed"];

/// The words of each title, in lower case, up to the last title that has any text.
pub(super) struct Header<'a> {
    row: &'a StringRecord,
    words: Vec<Vec<String>>,
}

impl<'a> Header<'a> {
    /// `None` if the row is an edge.
    pub(super) fn of(row: &'a StringRecord) -> Option<Self> {
        let header = Self { row, words: row.iter().take(width(row)).map(words).collect() };
        let is_title = |field: &str| {
            field.starts_with(char::is_alphabetic)
                && field.parse::<f64>().is_err()
                && !field.ends_with(char::is_numeric)
        };
        // As `1,a,c,5` is, whose first field numbers the rows.
        let is_data =
            || row.iter().skip(3).any(is_number) && !(0..header.width()).any(|it| header.mentions(it, ENDS[0]));
        (header.is_certain() || row.get(2).is_some_and(is_title) && !is_data()).then_some(header)
    }

    /// Whether all three columns have their usual titles.
    pub(super) fn is_certain(&self) -> bool {
        [ENDS[0], ENDS[1], COSTS].iter().all(|titles| titles.iter().any(|title| !self.titled(title).is_empty()))
    }

    pub(super) fn width(&self) -> usize {
        self.words.len()
    }

    /// The start, the end and the cost. `holds_numbers` tells it of a column.
    pub(super) fn columns(&self, holds_numbers: impl Fn(usize) -> bool) -> Result<[usize; 3], String> {
        let [from, to] = self.ends()?;
        let others = || (0..self.width()).filter(|&column| column != from && column != to && !self.is_label(column));
        let numbers: Vec<_> = others().filter(|&column| holds_numbers(column)).collect();
        // An unknown title in the cost's usual place, as in `from,to,kosten,km`, is a rival of a mere measure.
        let usual = numbers.first().copied().filter(|_| !numbers.iter().any(|&it| self.mentions(it, COSTS)));
        let measures = numbers.iter().copied().filter(|&column| self.is_measure(column) || Some(column) == usual);
        let has_measure = numbers.iter().any(|&column| self.is_measure(column));
        let choices: [Vec<usize>; 5] = [
            self.titled("cost"),
            measures.filter(|_| has_measure).collect(),
            others().filter(|&column| self.is_measure(column)).collect(),
            numbers.clone(),
            others().take(1).collect(),
        ];
        let candidates = choices.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default();
        Ok([from, to, self.only(&candidates, "cost")?])
    }

    fn ends(&self) -> Result<[usize; 2], String> {
        let named = |titles: &[&str], role| {
            let exact = titles.iter().map(|title| self.titled(title)).find(|columns| !columns.is_empty());
            // As in `from_id` and `Source node`.
            let is_named = |&column: &usize| self.mentions(column, titles) && !self.is_measure(column);
            let named = || (0..self.width()).filter(is_named);
            let by_id = || named().find(|&column| self.is_label(column)).map(|column| vec![column]);
            let columns = exact.or_else(by_id).unwrap_or_else(|| named().collect());
            (!columns.is_empty()).then(|| self.only(&columns, role)).transpose()
        };
        let from = named(ENDS[0], "start")?;
        let to = named(ENDS[1], "end")?.filter(|&to| Some(to) != from);
        // Ends without such titles are the first columns, after one that numbers the rows.
        let first = usize::from(self.width() > 3 && self.is_label(0) && !self.is_label(1));
        let is_free = |&column: &usize| ![from, to].contains(&Some(column)) && !self.is_measure(column);
        let mut free = (first..self.width()).filter(is_free);
        let [from, to] = [(from, "start"), (to, "end")]
            .map(|(column, role)| self.only(column.or_else(|| free.next()).as_slice(), role));
        Ok([from?, to?])
    }

    fn only(&self, columns: &[usize], role: &str) -> Result<usize, String> {
        match *columns {
            [column] => Ok(column),
            [] => Err(format!("no column holds an edge's {role}")),
            [first, second, ..] => {
                Err(format!("both `{}` and `{}` could be an edge's {role}", &self.row[first], &self.row[second]))
            }
        }
    }

    fn titled(&self, title: &str) -> Vec<usize> {
        (0..self.width()).filter(|&column| self.words[column] == [title]).collect()
    }

    fn mentions(&self, column: usize, words: &[&str]) -> bool {
        self.words[column].iter().any(|word| words.contains(&word.as_str()))
    }

    fn is_measure(&self, column: usize) -> bool {
        self.mentions(column, COSTS) || self.mentions(column, MEASURES)
    }

    fn is_label(&self, column: usize) -> bool {
        self.words[column].is_empty() || self.mentions(column, LABELS)
    }
}

/// The words of `from_id`, `From ID` or `fromId`, in lower case.
fn words(title: &str) -> Vec<String> {
    title.to_snake_case().split_terminator('_').map(String::from).collect()
}
