//! Weighted edge lists, as CSV and in the format of the DIMACS shortest-path challenge.

use super::{end, fault, lines, whole_number};
use crate::base::{Diagnostic, Error, ErrorKind, Source};
use crate::path::{Graph, Network, Node};
use csv::StringRecord;

/// Costs are kept to nine decimals.
const UNIT: u64 = 1_000_000_000;
const MAX_COST: f64 = 1e10;
/// A DIMACS header asks for memory before it shows any edge.
const MAX_NODES: u32 = 1 << 25;
const COLUMN_NAMES: [&[&str]; 3] = [
    &["from", "source", "src", "start", "origin", "tail", "u"],
    &["to", "target", "dst", "dest", "end", "destination", "head", "v"],
    &["cost", "weight", "length", "distance", "time", "w"],
];

impl Network {
    /// Reads an edge list: DIMACS if it has a `p sp` line, otherwise CSV. With `undirected`, each edge goes both ways.
    /// Costs are rounded to nine decimals, so [`Graph::unit`] is 10⁹.
    pub fn read(source: &Source, undirected: bool) -> Result<Self, Error> {
        let first = lines(source).find(|line| line.split_whitespace().next() != Some("c"));
        let is_dimacs = first.is_some_and(|line| line.split_whitespace().take(2).eq(["p", "sp"]));
        Ok(if is_dimacs { dimacs(source, undirected) } else { spreadsheet(source, undirected) }?)
    }

    /// Turns a cost as people write it into an edge cost, or says what is wrong with it.
    pub(crate) fn units(&self, cost: f64) -> Result<u64, String> {
        if cost < 0.0 {
            Err(format!("the cost {cost} is negative"))
        } else if cost <= MAX_COST {
            Ok(cost as u64 * self.unit() + (cost.fract() * self.unit() as f64).round() as u64)
        } else {
            Err(format!("the cost {cost:e} is not a number from 0 to {MAX_COST}"))
        }
    }

    fn join(&mut self, from: Node, to: Node, cost: &str, undirected: bool) -> Result<(), String> {
        let cost = self.units(cost.parse().map_err(|_| format!("the cost `{cost}` is not a number"))?)?;
        self.add_edge(from, to, cost);
        if undirected {
            self.add_edge(to, from, cost);
        }
        Ok(())
    }
}

fn dimacs(source: &Source, undirected: bool) -> Result<Network, Diagnostic> {
    let (mut network, mut promised, mut arcs) = (Network::new(0), None, 0);
    for line in lines(source) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["c", ..] => {}
            ["p", "sp", nodes, count] if promised.is_none() => {
                let size = whole_number(source, nodes, "number of nodes")?;
                if size > MAX_NODES {
                    return Err(fault(
                        ErrorKind::TooLarge,
                        source,
                        nodes,
                        format!("{size} nodes are over the limit of {MAX_NODES}"),
                    ));
                }
                network = Network::new(size as usize).with_unit(UNIT);
                promised = Some((count, whole_number(source, count, "number of arcs")?));
            }
            ["a", from, to, cost] => {
                let outside = |word| format!("`{word}` is not a node from 1 to {}", network.node_count());
                let node =
                    |word| network.find(word).ok_or_else(|| fault(ErrorKind::UnknownName, source, word, outside(word)));
                let (from, to) = (node(from)?, node(to)?);
                network
                    .join(from, to, cost, undirected)
                    .map_err(|cause| fault(ErrorKind::InvalidValue, source, cost, cause))?;
                arcs += 1;
            }
            _ => {
                return Err(fault(
                    ErrorKind::Syntax,
                    source,
                    line,
                    "expected one `p sp NODES ARCS`, then `a FROM TO COST` or `c COMMENT`",
                ));
            }
        }
    }
    match promised {
        Some((word, count)) if count != arcs => {
            Err(fault(ErrorKind::Conflict, source, word, format!("the file has {arcs} arcs, not {count}")))
        }
        _ => Ok(network),
    }
}

fn spreadsheet(source: &Source, undirected: bool) -> Result<Network, Diagnostic> {
    let (separator, text) = dialect(source.text().trim_end_matches('\x1a'));
    let at = |row: &StringRecord, message: String| {
        let rest = text.get(row.position().map_or(0, |at| at.byte() as usize)..).unwrap_or(text).trim_start();
        fault(ErrorKind::Syntax, source, rest.split(['\r', '\n']).next().unwrap_or(rest), message)
    };
    let mut rows = records(text, separator).skip(title_rows(text, separator)).peekable();
    let first = rows.next_if(|row| header(row).is_some());
    let columns = first.as_ref().and_then(header).unwrap_or([0, 1, 2]);
    let mut network = Network::new(0).with_unit(UNIT);
    for row in rows {
        let [from, to, cost] = columns.map(|column| row.get(column).unwrap_or_default());
        if let Some((role, _)) = [("start", from), ("end", to), ("cost", cost)].iter().find(|field| field.1.is_empty())
        {
            return Err(
                at(&row, format!("this edge has no {role}")).with_help("each row of an edge list is `from,to,cost`")
            );
        }
        let (from, to) = (network.add_node(from), network.add_node(to));
        let joined = plain_number(cost, separator).and_then(|cost| network.join(from, to, &cost, undirected));
        joined.map_err(|cause| at(&row, cause))?;
    }
    // A first row of unknown titles that names a node was no header, but an edge with a bad cost.
    let names_a_node = |row: &StringRecord| row.iter().take(2).any(|field| network.find(field).is_some());
    if let Some(row) = first.filter(|row| known_columns(row).contains(&None) && names_a_node(row)) {
        return Err(at(&row, format!("the cost `{}` is not a number", &row[columns[2]])));
    }
    if network.node_count() == 0 {
        Err(fault(ErrorKind::Syntax, source, end(source), "the file holds no edge"))
    } else {
        Ok(network)
    }
}

/// The rows of a single field that stand above a header.
fn title_rows(text: &str, separator: u8) -> usize {
    let is_title = |row: &StringRecord| row.iter().filter(|field| !field.is_empty()).count() == 1;
    let first = records(text, separator).enumerate().find(|(_, row)| !is_title(row));
    first.filter(|(_, row)| header(row).is_some()).map_or(0, |(index, _)| index)
}

fn known_columns(row: &StringRecord) -> [Option<usize>; 3] {
    COLUMN_NAMES.map(|names| row.iter().position(|field| names.contains(&field.to_lowercase().as_str())))
}

/// The rows that hold anything.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Decoded text in memory, with rows of any length, cannot fail to read.
    let rows = builder.from_reader(text.as_bytes()).into_records().flatten();
    let is_comment = |row: &StringRecord| row[0].starts_with('#') && row.iter().skip(1).all(str::is_empty);
    rows.filter(move |row| !row.iter().all(str::is_empty) && !is_comment(row))
}

/// The separator, and the text after any `sep=` line of Excel's.
fn dialect(text: &str) -> (u8, &str) {
    if let [b's', b'e', b'p', b'=', separator @ ..0x80, b'\r' | b'\n', ..] = text.as_bytes() {
        return (*separator, &text[5..]);
    }
    let splits = |&separator: &u8| records(text, separator).take(10).filter(|row| row.len() >= 3).count();
    // The last wins a tie: commas also turn up in names and numbers.
    (
        [b'|', b',', b';', b'\t']
            .into_iter()
            .filter(|separator| splits(separator) > 0)
            .max_by_key(splits)
            .unwrap_or(b','),
        text,
    )
}

/// The columns of an edge's start, end and cost, if this row is a header.
fn header(row: &StringRecord) -> Option<[usize; 3]> {
    let is_title = |field: &str| {
        field.starts_with(char::is_alphabetic) && field.parse::<f64>().is_err() && !field.ends_with(char::is_numeric)
    };
    match known_columns(row) {
        [Some(from), Some(to), Some(cost)] => Some([from, to, cost]),
        _ if !row.get(2).is_some_and(is_title) => None,
        [Some(from), Some(to), None] => Some([from, to, (0..).find(|&other| other != from && other != to)?]),
        _ => Some([0, 1, 2]),
    }
}

/// Rewrites a decimal comma. Digit grouping is refused, because `1,234` has two readings.
fn plain_number(field: &str, separator: u8) -> Result<String, String> {
    match field.split_once(',') {
        Some((whole, part)) if separator != b';' && part.len() == 3 && whole != "0" => {
            Err(format!("the cost `{field}` is ambiguous: write `{whole}{part}` or `{whole}.{part}`"))
        }
        Some((whole, part)) if !whole.contains('.') && !part.contains([',', '.']) => Ok(format!("{whole}.{part}")),
        _ => Ok(field.to_owned()),
    }
}
