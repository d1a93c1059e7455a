//! Reads a plan as Fast Downward, FF, LPG, POPF and ENHSP write it.

use super::log::{self, Dialect};
use super::{Plan, Step};
use crate::base::{Diagnostic, Error, ErrorKind, Source, Span};
use std::ops::Range;

const SPELLING: &str = "a step is written `(move a b)`, or `0.000: (move a b) [5.000]`";

impl Plan {
    /// Reads a plan file, or the last plan in the console output of Fast Downward, FF, LPG, POPF or ENHSP.
    ///
    /// Names are not looked up here: a step that a problem does not know makes the plan invalid for it.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        let (range, dialect) = log::find_plan(source.text());
        let placed = match dialect {
            Dialect::Parenthesised => Reader { source, at: range.start, end: range.end }.steps()?,
            Dialect::Costed => bare_steps(source, range, log::costed_step)?,
            Dialect::Numbered => {
                let mut steps = bare_steps(source, range, log::numbered_step)?;
                // FF ends with a step of its own making when the goal is disjunctive.
                steps.pop_if(|(step, _)| step.action == "reach-goal" && step.args.is_empty());
                steps
            }
        };
        if let Some((_, span)) = placed.iter().find(|(step, _)| step.time.is_some() != placed[0].0.time.is_some()) {
            let mixed = Diagnostic::error(ErrorKind::Syntax, "some steps have a time and others have none");
            return Err(mixed.at(source, *span).with_help("give every step a time, or none").into());
        }
        let (steps, spans) = placed.into_iter().unzip();
        Ok(Self { steps, origin: Some((source.clone(), spans)) })
    }
}

fn step_of(words: &str) -> Option<Step> {
    let mut words = words.split_whitespace();
    Some(Step::new(words.next()?, words))
}

/// Steps without parentheses, one a line.
fn bare_steps(
    source: &Source,
    range: Range<usize>,
    words: fn(&str) -> Option<&str>,
) -> Result<Vec<(Step, Span)>, Error> {
    let lines = log::lines(source.text(), range).filter(|(_, line)| !log::is_blank(line.trim()));
    let read = |(offset, line): (usize, &str)| {
        let span = Span::new(offset + line.len() - line.trim_start().len(), offset + line.trim_end().len());
        let step = words(line.split(';').next().unwrap_or_default().trim()).and_then(step_of);
        Ok((
            step.ok_or_else(|| {
                Diagnostic::error(ErrorKind::Syntax, "expected a step like those before it").at(source, span)
            })?,
            span,
        ))
    };
    lines.map(read).collect()
}

struct Reader<'s> {
    source: &'s Source,
    at: usize,
    end: usize,
}

impl<'s> Reader<'s> {
    fn steps(mut self) -> Result<Vec<(Step, Span)>, Error> {
        let mut steps = Vec::new();
        while !self.skip_blanks().is_empty() {
            steps.push(self.step()?);
        }
        Ok(steps)
    }

    fn step(&mut self) -> Result<(Step, Span), Error> {
        let time = if self.rest().starts_with('(') { None } else { Some(self.number("a step")?) };
        if time.is_some() {
            self.expect(":")?;
        }
        self.expect("(")?;
        let start = self.at - 1;
        let action = self.word();
        if action.is_empty() {
            return Err(self.unexpected("the name of an action"));
        }
        let mut step = Step::new(action, std::iter::from_fn(|| Some(self.word()).filter(|word| !word.is_empty())));
        if !self.eat(")") {
            let span = Span::new(start, start + 1);
            return Err(match action {
                "define" => Diagnostic::error(ErrorKind::Syntax, "this is a domain or a problem, not a plan")
                    .with_help("the files go in the order DOMAIN PROBLEM PLAN"),
                _ => Diagnostic::error(ErrorKind::Syntax, format!("the step `{action}` lacks its closing parenthesis"))
                    .with_help(SPELLING),
            }
            .at(self.source, span)
            .into());
        }
        let span = Span::new(start, self.at);
        (step.time, step.duration) = (time, self.duration()?);
        Ok((step, span))
    }

    /// `[5.000]`, or LPG's `[D:5.00; C:1.00]`. LPG sometimes adds a stray parenthesis.
    fn duration(&mut self) -> Result<Option<f64>, Error> {
        if !self.eat("[") {
            return Ok(None);
        }
        let labelled = self.eat("D:");
        let duration = self.number("a duration")?;
        if labelled {
            self.take_until(|c| matches!(c, ']' | '\n' | '\r'));
        }
        self.expect("]")?;
        self.eat(")");
        Ok(Some(duration))
    }

    fn rest(&self) -> &'s str {
        &self.source.text()[self.at..self.end]
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let taken = &rest[..rest.find(ends).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Skips spaces, comments and Markdown fences, and returns what is left.
    fn skip_blanks(&mut self) -> &'s str {
        loop {
            self.take_until(|c| !is_space(c));
            if self.rest().is_empty() || !log::is_blank(self.rest()) {
                return self.rest();
            }
            self.take_until(|c| matches!(c, '\n' | '\r'));
        }
    }

    fn word(&mut self) -> &'s str {
        self.skip_blanks();
        self.take_until(|c| is_space(c) || "()[]:;".contains(c))
    }

    fn number(&mut self, expected: &str) -> Result<f64, Error> {
        let start = self.at;
        self.word().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
            self.at = start;
            self.unexpected(expected)
        })
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.skip_blanks().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&mut self, expected: &str) -> Error {
        let found: String = self.skip_blanks().chars().take_while(|&c| !is_space(c)).take(40).collect();
        let shown = if found.is_empty() { "the end of the plan".into() } else { format!("`{}`", found.escape_debug()) };
        let error = Diagnostic::error(ErrorKind::Syntax, format!("expected {expected}, found {shown}"));
        error.at(self.source, Span::new(self.at, self.at + found.len())).with_help(SPELLING).into()
    }
}

/// Includes the invisible characters that editors and web pages leave behind.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}')
}
