//! Named text, and positions within it.

use super::Location;
use std::sync::{Arc, OnceLock};

/// A piece of input text with the name that diagnostics call it by. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Source(Arc<Text>);

#[derive(Debug)]
struct Text {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A range of bytes within a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }
}

/// How many characters of a very long line a [`Location`] keeps on each side of the fault.
const EXCERPT_REACH: usize = 200;

impl Source {
    /// Wraps text that is already decoded.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self(Arc::new(Text { name: name.into(), text, line_starts: OnceLock::new() }))
    }

    /// Decodes the bytes of a file: UTF-8 or UTF-16 with or without a byte order mark, otherwise Latin-1.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Self {
        let encoding = match bytes {
            [1..=127, 0, ..] => encoding_rs::UTF_16LE,
            [0, 1..=127, ..] => encoding_rs::UTF_16BE,
            _ if std::str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
            _ => encoding_rs::WINDOWS_1252,
        };
        // A byte order mark overrides the guess.
        Self::new(name, encoding.decode(bytes).0)
    }

    /// The name given at construction, usually a path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Turns a span into a line, a column and the text around it.
    pub(crate) fn locate(&self, span: Span) -> Location {
        let text = self.text();
        let starts = self.0.line_starts.get_or_init(|| line_starts(text));
        let boundary = |at: u32| (0..=text.len().min(at as usize)).rfind(|&i| text.is_char_boundary(i)).unwrap_or(0);
        let start = boundary(span.start);
        let line = starts.partition_point(|&begin| begin <= start);
        let line_end = starts.get(line).map_or(text.len(), |&next| next);
        let before = &text[starts[line - 1]..start];
        let after = text[start..line_end].trim_end_matches(['\r', '\n']);
        let column = before.chars().count() + 1;
        let kept_before = before.char_indices().rev().nth(EXCERPT_REACH).map_or(before, |(i, _)| &before[i..]);
        let kept_after = after.char_indices().nth(EXCERPT_REACH).map_or(after, |(i, _)| &after[..i]);
        let length = boundary(span.end).saturating_sub(start).min(kept_after.len());
        Location {
            file: self.name().to_owned(),
            line,
            column,
            excerpt: [kept_before, kept_after].concat(),
            highlight: kept_before.len()..kept_before.len() + length,
        }
    }
}

/// Lines end in LF, CRLF or a lone CR.
fn line_starts(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let ends_line = |&i: &usize| bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'));
    std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|i| i + 1)).collect()
}
