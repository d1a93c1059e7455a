//! Parentheses, words and numbers.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till};
use nom::combinator::all_consuming;
use nom::number::complete::recognize_float;
use nom::{IResult, Input, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Open,
    Close,
    Word,
}

/// Reads the token that `input` starts with. A `?` always starts a new word, as in `(at?x)`.
#[inline]
pub(super) fn token(input: &str) -> IResult<&str, Token, ()> {
    let mut rest = input.chars();
    match rest.next() {
        Some('(') => Ok((rest.as_str(), Token::Open)),
        Some(')') => Ok((rest.as_str(), Token::Close)),
        Some(_) => take_till(ends_word).map(|_| Token::Word).parse(rest.as_str()),
        None => Err(nom::Err::Error(())),
    }
}

/// Skips spaces and comments.
#[inline]
pub(super) fn skip_trivia(mut input: &str) -> &str {
    loop {
        input = input.trim_start_matches(is_space);
        if !input.starts_with(';') {
            return input;
        }
        input = input.take_from(input.position(|c| c == '\n' || c == '\r').unwrap_or(input.len()));
    }
}

/// Reads the marker of a Markdown code block, with the name of its language.
pub(super) fn fence(input: &str) -> IResult<&str, (), ()> {
    (alt((tag("```"), tag("~~~"))), take_till(|c| matches!(c, '\n' | '\r' | '('))).map(drop).parse(input)
}

/// The value of a decimal number, with an optional sign and exponent. `inf` and `nan` are names.
pub(super) fn number(word: &str) -> Option<f64> {
    all_consuming(recognize_float::<_, ()>).parse(word).ok()?.1.parse().ok()
}

#[inline]
fn ends_word(c: char) -> bool {
    matches!(c, '(' | ')' | ';' | '?') || is_space(c)
}

/// Includes the invisible characters that web pages and old editors leave behind.
#[inline]
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{1a}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}
