//! Splits standard input into events, as they arrive.

use crate::base::{Error, ErrorKind, Source};
use std::io::BufRead;

const MAX_LINE_BYTES: usize = 64 << 20;

pub(super) struct Lines<R> {
    input: R,
    /// A line feed, in the encoding that the first bytes show.
    line_feed: &'static [u8],
}

impl<R: BufRead> Lines<R> {
    /// Waits for the first bytes.
    pub(super) fn new(mut input: R) -> Result<Self, Error> {
        let line_feed: &[u8] = match input.fill_buf().map_err(unreadable)? {
            [0xff, 0xfe, ..] | [b'{', 0, ..] => b"\n\0",
            [0xfe, 0xff, ..] | [0, b'{', ..] => b"\0\n",
            _ => b"\n",
        };
        Ok(Self { input, line_feed })
    }

    /// The next line that is not blank. The inner error is for one that is too long to hold.
    pub(super) fn next_line(&mut self) -> Result<Option<Result<String, Error>>, Error> {
        let (mut line, mut length) = (Vec::new(), 0);
        loop {
            let unit = &mut [0; 2][..self.line_feed.len()];
            let is_over = match self.input.read_exact(unit) {
                Err(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => true,
                read => read.map(|()| false).map_err(unreadable)?,
            };
            if !is_over && unit != self.line_feed {
                length += unit.len();
                line.extend(unit.iter().filter(|_| length <= MAX_LINE_BYTES));
                continue;
            }
            if length > MAX_LINE_BYTES {
                return Ok(Some(Err(Error::input(
                    ErrorKind::TooLarge,
                    format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20),
                ))));
            }
            let text = Source::from_bytes("<stdin>", &line).text().trim().to_owned();
            if is_over || !text.is_empty() {
                return Ok((!text.is_empty()).then_some(Ok(text)));
            }
            (line, length) = (Vec::new(), 0);
        }
    }
}

fn unreadable(cause: std::io::Error) -> Error {
    Error::input(ErrorKind::Io, format!("cannot read standard input: {cause}"))
}
