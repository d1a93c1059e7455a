//! Collecting mistakes without drowning the reader in them.

use super::requirements::Requirements;
use crate::base::{Diagnostic, Error, ErrorKind, Severity, Span};
use crate::syntax::Node;

/// At most this many errors are shown, and as many warnings.
const MAX_SHOWN: usize = 25;
/// One error is shown in at most this many places. A warning is shown once.
const MAX_PLACES: usize = 3;

#[derive(Default)]
pub(super) struct Report {
    errors: Findings,
    warnings: Findings,
    /// Those declared, and those already warned of.
    pub(super) requirements: Requirements,
    /// After a mistake in a type, the checks of arguments would only echo it.
    pub(super) types_are_broken: bool,
    /// What flattening nested effects has copied so far, in bytes of text.
    pub(super) copied: usize,
}

#[derive(Default)]
struct Findings {
    shown: Vec<(Span, Diagnostic)>,
    first_hidden: Option<Diagnostic>,
}

impl Findings {
    /// `advise` can be slow, and runs only for a diagnostic that is shown.
    fn add(&mut self, node: Node, found: Diagnostic, advise: impl FnOnce(Diagnostic) -> Diagnostic) {
        let places = if found.severity == Severity::Error { MAX_PLACES } else { 1 };
        let mut repeats = self.shown.iter().filter(|(_, shown)| shown.message == found.message);
        if repeats.clone().count() >= places || repeats.any(|&(span, _)| span == node.span()) {
            return;
        }
        if self.shown.len() == MAX_SHOWN {
            self.first_hidden.get_or_insert(found);
        } else {
            self.shown.push((node.span(), advise(found.at(node.source(), node.span()))));
        }
    }

    /// File by file, in the order of the text.
    fn into_sorted(self, overflow: &str) -> Vec<Diagnostic> {
        let file = |found: &Diagnostic| found.location.as_ref().map(|at| at.file.clone());
        let first_file = self.shown.first().and_then(|(_, found)| file(found));
        let mut shown = self.shown;
        shown.sort_by_cached_key(|(span, found)| (file(found) != first_file, span.start));
        let hidden = self.first_hidden.map(|hidden| Diagnostic { message: overflow.into(), ..hidden });
        shown.into_iter().map(|(_, found)| found).chain(hidden).collect()
    }
}

impl Report {
    /// For a piece of text that has no `:requirements` of its own.
    pub(super) fn for_fragment() -> Self {
        Self { requirements: Requirements::ALL, ..Self::default() }
    }

    pub(super) fn error(&mut self, kind: ErrorKind, node: Node, message: impl Into<String>) {
        self.errors.add(node, Diagnostic::error(kind, message), |found| found);
    }

    /// A mistake in the syntax.
    pub(super) fn fail<T>(&mut self, node: Node, message: impl Into<String>) -> Option<T> {
        self.fail_as(ErrorKind::Syntax, node, message)
    }

    pub(super) fn fail_as<T>(&mut self, kind: ErrorKind, node: Node, message: impl Into<String>) -> Option<T> {
        self.error(kind, node, message);
        None
    }

    /// A mistake in the syntax, with its cure.
    pub(super) fn fail_with_help<T>(&mut self, node: Node, message: impl Into<String>, help: &str) -> Option<T> {
        self.fail_with_help_as(ErrorKind::Syntax, node, message.into(), help)
    }

    pub(super) fn fail_with_help_as<T>(
        &mut self,
        kind: ErrorKind,
        node: Node,
        message: String,
        help: &str,
    ) -> Option<T> {
        self.errors.add(node, Diagnostic::error(kind, message), |found| found.with_help(help));
        None
    }

    pub(super) fn expected<T>(&mut self, node: Node, what: &str) -> Option<T> {
        self.fail(node, format!("expected {what}, found {}", node.quoted()))
    }

    pub(super) fn unsupported<T>(&mut self, node: Node, features: &str) -> Option<T> {
        self.fail_as(ErrorKind::Unsupported, node, format!("{features} are not supported: {}", node.quoted()))
    }

    pub(super) fn unknown<'a, T>(
        &mut self,
        node: Node,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<T> {
        let found = Diagnostic::error(ErrorKind::UnknownName, format!("unknown {kind} `{name:.100}`"));
        self.errors.add(node, found, |found| found.suggesting(name, known));
        None
    }

    pub(super) fn warn(&mut self, node: Node, message: impl Into<String>) {
        self.warnings.add(node, Diagnostic::warning(message), |found| found);
    }

    pub(super) fn warn_unknown<'a>(&mut self, name: Node, message: String, known: impl IntoIterator<Item = &'a str>) {
        self.warnings.add(name, Diagnostic::warning(message), |found| found.suggesting(name.text(), known));
    }

    /// What was read, with the warnings; or the errors, followed by the warnings.
    pub(super) fn finish<T>(self, read: Option<T>) -> Result<(T, Vec<Diagnostic>), Error> {
        let warnings = self.warnings.into_sorted("further warnings are not shown");
        let errors = self.errors.into_sorted("further errors are not shown");
        if errors.is_empty() {
            read.map(|read| (read, warnings)).ok_or_else(|| Error::Internal("reading failed without a cause".into()))
        } else {
            Err(Error::Input([errors, warnings].concat()))
        }
    }
}
