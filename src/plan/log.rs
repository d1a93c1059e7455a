//! Finds the plan within a planner's console output.

use std::ops::Range;

/// How the steps are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// `(move a b)` or `0.000: (move a b) [5.000]`.
    Parenthesised,
    /// FF's `step 0: MOVE A B`, with `step` on the first line only.
    Numbered,
    /// Fast Downward's console: `move a b (1)`.
    Costed,
}

/// What planners print before a plan.
const HEADINGS: [(&str, Dialect); 8] = [
    ("found legal plan", Dialect::Numbered),
    ("The empty plan solves it", Dialect::Numbered),
    ("Actual search time", Dialect::Costed),
    ("Plan computed:", Dialect::Parenthesised),
    (";;;; Solution Found", Dialect::Parenthesised),
    ("; Plan found with metric", Dialect::Parenthesised),
    ("Found Plan:", Dialect::Parenthesised),
    ("Problem Solved", Dialect::Parenthesised),
];

/// The lines within `range`, each with its offset.
pub(super) fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()].split_inclusive(['\n', '\r']).scan(range.start, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    })
}

/// The part of the text that holds the steps: the last plan of a log, or else everything.
pub(super) fn find_plan(text: &str) -> (Range<usize>, Dialect) {
    let headings = HEADINGS.iter().filter_map(|&(heading, dialect)| Some((text.rfind(heading)?, dialect)));
    let first_line = lines(text, 0..text.len()).map(|(_, line)| line.trim()).find(|line| !is_blank(line));
    let bare = [Dialect::Numbered, Dialect::Costed]
        .into_iter()
        .find(|dialect| first_line.is_some_and(|line| dialect.starts(line)));
    let whole = (0..text.len(), bare.unwrap_or(Dialect::Parenthesised));
    let Some((heading, dialect)) = headings.max_by_key(|&(offset, _)| offset) else { return whole };
    let mut steps = lines(text, heading..text.len()).skip(1).filter(|(_, line)| dialect.starts(line.trim()));
    match steps.next() {
        Some(first) => {
            // Whatever lies between the first step and the last is read strictly, so that no step is skipped.
            let (offset, line) = steps.last().unwrap_or(first);
            (first.0..offset + line.len(), dialect)
        }
        // A heading quoted in a comment below the steps.
        None if first_line.is_some_and(|line| whole.1.starts(line)) => whole,
        None => (0..0, dialect),
    }
}

pub(super) fn is_blank(line: &str) -> bool {
    line.is_empty() || line.starts_with(';') || line.starts_with("```")
}

impl Dialect {
    /// Whether a trimmed line begins like a step.
    fn starts(self, line: &str) -> bool {
        match self {
            Self::Parenthesised => after_number(line).unwrap_or(line).starts_with('('),
            Self::Numbered => numbered_step(line).is_some(),
            Self::Costed => costed_step(line).is_some(),
        }
    }
}

/// What follows `12:` or `1.5:`.
fn after_number(line: &str) -> Option<&str> {
    let (number, rest) = line.split_once(':')?;
    number.trim().parse::<f64>().is_ok().then(|| rest.trim_start())
}

fn are_names(words: &str) -> bool {
    !words.trim().is_empty() && !words.contains(['(', ')', '[', ']', ':', ';'])
}

/// The words of `step 0: MOVE A B`.
pub(super) fn numbered_step(line: &str) -> Option<&str> {
    after_number(line.strip_prefix("step").unwrap_or(line)).filter(|words| are_names(words))
}

/// The words of `move a b (1)`.
pub(super) fn costed_step(line: &str) -> Option<&str> {
    let (words, cost) = line.strip_suffix(')')?.rsplit_once(" (")?;
    (cost.parse::<u64>().is_ok() && are_names(words)).then_some(words)
}
