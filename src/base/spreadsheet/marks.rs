//! Decimal marks and digit grouping in the costs of a CSV file.

use std::borrow::Cow;

const MARKS: [char; 2] = ['.', ','];
/// What only ever groups digits.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

pub(crate) fn is_number(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit()) && field.replace(MARKS, "").parse::<f64>().is_ok()
}

/// The decimal mark of a number that can be read in only one way. `1,234,567` shows that it is the point.
pub(super) fn decimal_mark(field: &str) -> Option<char> {
    let last = field.chars().rfind(|c| MARKS.contains(c))?;
    match field.matches(last).count() {
        1 => (!is_grouped(field, last)).then_some(last),
        _ => Some(other(last)),
    }
}

/// A number as Rust reads it. `is_decimal` says whether the file uses a mark as its decimal mark, which decides `1,200`.
pub(crate) fn plain_number(field: &str, is_decimal: impl Fn(char) -> bool) -> Result<Cow<'_, str>, String> {
    if let Some(spacer) = field.chars().find(|c| SPACERS.contains(c)) {
        let (whole, part) = field.split_once(MARKS).unwrap_or((field, ""));
        return Ok(if is_grouped(whole, spacer) {
            format!("{}.{part}", whole.replace(spacer, "")).into()
        } else {
            field.into()
        });
    }
    let Some(last) = field.chars().rfind(|c| MARKS.contains(c)) else { return Ok(field.into()) };
    let Some(mark) = decimal_mark(field).or_else(|| is_decimal(last).then_some(last)) else {
        let (whole, part) = field.split_once(last).unwrap_or_default();
        let fraction = match part.trim_end_matches('0') {
            "" => whole.to_owned(),
            digits if digits.len() < part.len() => format!("{whole}.{digits}"),
            digits => format!("{whole}.{digits}0"),
        };
        return Err(format!("the cost `{field}` is ambiguous: write `{whole}{part}` or `{fraction}`"));
    };
    let (whole, part) = field.split_once(mark).unwrap_or((field, ""));
    Ok(match whole.contains(other(mark)) {
        true if is_grouped(whole, other(mark)) => format!("{}.{part}", whole.replace(other(mark), "")).into(),
        false if mark == ',' && !part.contains(MARKS) => format!("{whole}.{part}").into(),
        _ => field.into(),
    })
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// Whether this is a whole number in groups of three digits.
fn is_grouped(text: &str, mark: char) -> bool {
    let mut lengths =
        text.split(mark).map(|group| group.len() * usize::from(group.bytes().all(|c| c.is_ascii_digit())));
    !text.starts_with('0') && matches!(lengths.next(), Some(1..=3)) && lengths.all(|length| length == 3)
}
