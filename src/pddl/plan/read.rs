//! Reads a plan as Fast Downward, FF, LPG, POPF and ENHSP write it.

use super::log::{self, Dialect, Found};
use super::{Plan, Step};
use crate::base::{Budget, Diagnostic, Error, ErrorKind, Meter, Source, Span};
use crate::pddl::syntax::{is_space, stray_punctuation};

const SPELLING: &str = "a step is written `(move a b)`, or `0.000: (move a b) [5.000]`";

impl Plan {
    /// Reads a plan file, or the last plan in the console output of Fast Downward, FF, LPG, POPF or ENHSP.
    /// A log that holds no plan is an error.
    ///
    /// Names are not looked up here: a step that a problem does not know makes the plan invalid for it.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        Self::parse_within(source, &Budget::unlimited())
    }

    /// Like [`parse`](Self::parse), within a budget, whose end is [`Error::Stopped`].
    pub fn parse_within(source: &Source, budget: &Budget) -> Result<Self, Error> {
        let mut meter = budget.meter();
        let (range, dialect) = match log::find_plan(source.text(), &mut meter).map_err(Error::Stopped)? {
            Found::Steps(range, dialect) => (range, dialect),
            Found::NoPlan(offset) => {
                let message = format!("`{}` is a planner's log, but no plan can be read from it", source.name());
                let error = Diagnostic::error(ErrorKind::Syntax, message).at(source, Span::new(offset, offset));
                return Err(error.with_help("if the planner found a plan, give its plan file").into());
            }
        };
        let (at, end, bytes) = (range.start, range.end, source.text().len());
        let mut read = Reader { source, at, end, steps: Vec::new(), spans: Vec::new(), meter, bytes };
        match dialect {
            Dialect::Parenthesised => read.parenthesised_steps()?,
            Dialect::Costed => read.bare_steps(log::costed_step)?,
            Dialect::Numbered => {
                read.bare_steps(log::numbered_step)?;
                // FF ends with a step of its own making when the goal is disjunctive.
                read.steps.pop_if(|step| step.action == "reach-goal" && step.args.is_empty());
            }
        }
        Ok(Self { steps: read.steps, origin: Some((source.clone(), read.spans)), ..Self::default() })
    }
}

struct Reader<'s> {
    source: &'s Source,
    /// The part of the text that is left to read.
    at: usize,
    end: usize,
    /// The steps read so far, with their places.
    steps: Vec<Step>,
    spans: Vec<Span>,
    meter: Meter,
    bytes: usize,
}

impl<'s> Reader<'s> {
    fn push(&mut self, step: Step, span: Span) -> Result<(), Error> {
        if self.steps.first().is_some_and(|first| first.time.is_some() != step.time.is_some()) {
            let mixed = Diagnostic::error(ErrorKind::Syntax, "some steps have a time and others have none");
            return Err(mixed.at(self.source, span).with_help("give every step a time, or none").into());
        }
        let words = 1 + step.args.len();
        self.bytes += Step::bytes(1, words) + (span.end - span.start) as usize;
        // Declaring memory takes longer than reading a step.
        if self.steps.len().is_multiple_of(256) {
            self.meter.hold(self.bytes).map_err(Error::Stopped)?;
        }
        self.steps.push(step);
        self.spans.push(span);
        self.meter.spend(words as u64).map_err(Error::Stopped)
    }

    /// Steps without parentheses, one a line.
    fn bare_steps(&mut self, words: fn(&str) -> Option<&str>) -> Result<(), Error> {
        let lines = log::lines(self.source.text(), self.at..self.end);
        for (offset, line) in lines.filter(|(_, line)| !log::is_blank(line.trim_matches(is_space))) {
            let span = Span::new(offset + line.len() - line.trim_start().len(), offset + line.trim_end().len());
            let mut words =
                words(log::uncommented(line)).unwrap_or_default().split(is_space).filter(|it| !it.is_empty());
            let unlike = || Diagnostic::error(ErrorKind::Syntax, "expected a step like those before it");
            let action = words.next().ok_or_else(|| unlike().at(self.source, span))?;
            self.push(Step::new(action, words), span)?;
        }
        Ok(())
    }

    fn parenthesised_steps(&mut self) -> Result<(), Error> {
        while !self.skip_blanks().is_empty() {
            self.step()?;
        }
        Ok(())
    }

    fn step(&mut self) -> Result<(), Error> {
        let time = if self.rest().starts_with('(') { None } else { Some(self.number("a step")?) };
        if time.is_some() {
            self.expect(":")?;
        }
        self.expect("(")?;
        let start = self.at - 1;
        let action = self.name()?;
        if action.is_empty() {
            return Err(self.unexpected("the name of an action"));
        }
        let args = std::iter::from_fn(|| self.name().map(|name| Some(name).filter(|it| !it.is_empty())).transpose());
        let mut step = Step::new(action, args.collect::<Result<Vec<_>, _>>()?);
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
        self.push(step, span)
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

    /// Empty if no name follows.
    fn name(&mut self) -> Result<&'s str, Error> {
        // A name may begin like a Markdown fence.
        while self.take_until(|c| !is_space(c)).len() + self.skip_comment() > 0 {}
        let name = self.take_until(|c| is_space(c) || matches!(c, '(' | ')' | '[' | ']' | ';'));
        let Some((message, help)) = stray_punctuation(name) else { return Ok(name) };
        let span = Span::new(self.at - name.len(), self.at);
        Err(Diagnostic::error(ErrorKind::Syntax, message).at(self.source, span).with_help(help).into())
    }

    /// Returns its length.
    fn skip_comment(&mut self) -> usize {
        if self.rest().starts_with(';') { self.take_until(|c| matches!(c, '\n' | '\r')).len() } else { 0 }
    }

    fn number(&mut self, expected: &str) -> Result<f64, Error> {
        let start = self.at;
        self.skip_blanks();
        let word = self.take_until(|c| is_space(c) || "()[]:;".contains(c));
        word.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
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
        if let Err(fault) = self.source.check_encoding(&self.rest()[..found.len()]) {
            return fault.into();
        }
        let shown = if found.is_empty() { "the end of the plan".into() } else { format!("`{}`", found.escape_debug()) };
        let error = Diagnostic::error(ErrorKind::Syntax, format!("expected {expected}, found {shown}"));
        let number = found.trim_end_matches([':', ']']);
        let cure = stray_punctuation(number).filter(|_| number.starts_with(|c: char| c.is_ascii_digit()));
        let help = cure.map_or(SPELLING.to_owned(), |(_, help)| help);
        error.at(self.source, Span::new(self.at, self.at + found.len())).with_help(help).into()
    }
}
