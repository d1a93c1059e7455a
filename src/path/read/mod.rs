//! Reading maps, scenarios and edge lists, with errors that point into the text.

mod columns;
mod dimacs;
mod edge_list;
mod moving_ai;

use crate::base::{Diagnostic, ErrorKind, Source};
pub use moving_ai::Scenario;

/// The lines that are not blank, without trailing space. They end in LF, CRLF or a lone CR.
fn lines(source: &Source) -> impl Iterator<Item = &str> {
    // Old editors end a file with Ctrl-Z.
    source.text().trim_end_matches('\x1a').split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty())
}

/// The place for an error about something missing.
fn end(source: &Source) -> &str {
    let text = source.text().trim_end();
    &text[text.len()..]
}

fn whole_number(source: &Source, word: &str, role: &str) -> Result<u32, Diagnostic> {
    let message = || format!("the {role} `{word}` is not a whole number from 0 to 2^32 - 1");
    word.parse().map_err(|_| source.fault(ErrorKind::Syntax, word, message()))
}
