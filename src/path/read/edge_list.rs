//! Weighted edge lists, and their CSV form.

use super::columns::Header;
use super::{dimacs, end};
use crate::base::spreadsheet::{Sheet, field, is_number, plain_number, width};
use crate::base::{Diagnostic, Error, ErrorKind, HashMap, Source};
use crate::path::{Graph, Network, Node};
use csv::StringRecord;

/// How many rows show whether a column holds numbers.
const SAMPLE_ROWS: usize = 100;
/// A longer line belongs to another kind of file, and would be copied for each separator that is tried.
const MAX_LINE_BYTES: usize = 1 << 20;
const TITLES: &str = "give the file a header that titles the right columns `from`, `to` and `cost`";

impl Network {
    /// Reads an edge list: DIMACS if it has a `p sp` line, otherwise CSV. With `undirected`, each edge goes both ways.
    /// [`Graph::unit`] is 10⁹ unless the costs need another scale, as [`admit`](Self::admit) describes.
    pub fn read(source: &Source, undirected: bool) -> Result<Self, Error> {
        source.text().matches('\0').take(1).try_for_each(|zero| source.check_encoding(zero))?;
        Ok(dimacs::read(source, undirected).unwrap_or_else(|| spreadsheet(source, undirected))?)
    }

    pub(super) fn join(&mut self, from: Node, to: Node, text: &str, undirected: bool) -> Result<(), String> {
        let cost: f64 = text.parse().map_err(|_| format!("the cost `{text}` is not a number"))?;
        if cost == 0.0 && text.chars().take_while(|c| !"eE".contains(*c)).any(|c| matches!(c, '1'..='9')) {
            return Err(format!("the cost `{text}` is too small to tell from 0"));
        }
        let (cost, _) = self.try_admit(cost)?;
        self.add_edge(from, to, cost);
        if undirected {
            self.add_edge(to, from, cost);
        }
        Ok(())
    }
}

fn spreadsheet(source: &Source, undirected: bool) -> Result<Network, Diagnostic> {
    if let Some(line) = source.text().lines().flat_map(|it| it.split('\r')).find(|it| it.len() > MAX_LINE_BYTES) {
        let message = format!("this is no edge list: a line is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
        return Err(source.fault(ErrorKind::TooLarge, &line[..0], message));
    }
    let sheet = Sheet::new(source.text(), 3);
    let at = |row: &StringRecord, message: String| source.fault(ErrorKind::Syntax, sheet.line(row), message);
    let titles = title_rows(sheet);
    let first = sheet.rows().nth(titles).unwrap_or_default();
    let header = Header::of(&first);
    let rows = || sheet.rows().skip(titles + usize::from(header.is_some()));
    let sample: Vec<_> = rows().take(SAMPLE_ROWS).collect();
    let holds_numbers = |column| sample.iter().any(|row| is_number(field(row, column)));
    let columns = header.as_ref().map_or(Ok([0, 1, 2]), |header| header.columns(holds_numbers));
    let columns = columns.map_err(|cause| at(&first, cause).with_help(TITLES))?;
    let is_decimal = sheet.decimal_marks(rows(), columns[2]);
    let mut network = Network::decimal(0);
    for row in rows() {
        let [from, to, cost] = columns.map(|column| field(&row, column));
        // The other columns may hold any bytes.
        if [from, to, cost].iter().any(|field| field.contains(char::REPLACEMENT_CHARACTER)) {
            source.check_encoding(sheet.line(&row))?;
        }
        check_width(&row, header.as_ref()).map_err(|(cause, help)| at(&row, cause).with_help(help))?;
        if let Some((role, _)) = [("start", from), ("end", to), ("cost", cost)].iter().find(|it| it.1.is_empty()) {
            let help = "each row of an edge list is `from,to,cost`";
            return Err(at(&row, format!("this edge has no {role}")).with_help(help));
        }
        let (from, to) = (network.add_node(from), network.add_node(to));
        let joined = plain_number(cost, &is_decimal).and_then(|cost| network.join(from, to, &cost, undirected));
        joined.map_err(|cause| at(&row, cause))?;
    }
    // A first row of unknown titles that names a node was no header, but an edge with a bad cost.
    let names_a_node = columns[..2].iter().any(|&column| network.find(field(&first, column)).is_some());
    if header.as_ref().is_some_and(|header| !header.is_certain()) && names_a_node {
        return Err(at(&first, format!("the cost `{}` is not a number", &first[columns[2]])));
    }
    if let Some([slip, meant]) = two_spellings(&network, undirected) {
        let row = rows().find(|row| columns[..2].iter().any(|&column| field(row, column) == slip)).unwrap_or_default();
        let message = format!("`{slip}` is named only here, and differs from `{meant}` only in case or a full stop");
        let help = "spell them alike if they are one node, and further apart if they are two";
        return Err(at(&row, message).with_help(help));
    }
    if network.node_count() == 0 {
        Err(source.fault(ErrorKind::Syntax, end(source), "the file holds no edge"))
    } else {
        Ok(network)
    }
}

/// A name that one edge has, and another spelling of it. Short names and codes such as `aQx` may differ in case alone.
fn two_spellings(network: &Network, undirected: bool) -> Option<[String; 2]> {
    let is_plain = |word: &str| !word.chars().skip(1).any(char::is_uppercase) || !word.contains(char::is_lowercase);
    let is_words = |name: &str| name.matches(char::is_alphabetic).count() > 3 && name.split([' ', '-']).all(is_plain);
    let is_named_once = |node| {
        let mut ends = 0;
        network.successors(node, |_, _| ends += 1);
        network.predecessors(node, |_, _| ends += 1);
        ends == 1 + usize::from(undirected)
    };
    let mut folded = HashMap::<String, Node>::default();
    let names = network.names().filter(|(_, name)| name.contains(char::is_uppercase) || name.ends_with('.'));
    names.filter(|(_, name)| is_words(name)).find_map(|(node, name)| {
        let key = name.trim_end_matches('.').to_lowercase();
        let other = network.find(&key).or_else(|| folded.insert(key, node)).filter(|&other| other != node)?;
        let pair = [[node, other], [other, node]].into_iter().find(|pair| is_named_once(pair[0]))?;
        Some(pair.map(|node| network.name(node)))
    })
}

/// Refuses the fields that may be a part of the cost, or the real one. Gives the cause and the cure.
fn check_width(row: &StringRecord, header: Option<&Header>) -> Result<(), (String, &'static str)> {
    match header.map(Header::width) {
        Some(titles) if width(row) > titles => Err((
            format!("this row has {} fields, but the header has {titles}", width(row)),
            "a name or a number that holds the separator, such as 1,5, needs quotes",
        )),
        Some(_) => Ok(()),
        None => row.iter().skip(3).find(|field| is_number(field)).map_or(Ok(()), |extra| {
            Err((
                format!("this row has {} fields, and `{extra}` could be its cost or a part of it", width(row)),
                TITLES,
            ))
        }),
    }
}

/// The rows of a single field that stand above a header.
fn title_rows(sheet: Sheet) -> usize {
    let is_title = |row: &StringRecord| row.iter().filter(|field| !field.is_empty()).count() == 1;
    let first = sheet.rows().enumerate().find(|(_, row)| !is_title(row));
    first.filter(|(_, row)| Header::of(row).is_some()).map_or(0, |(index, _)| index)
}
