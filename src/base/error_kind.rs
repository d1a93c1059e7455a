//! The sorts of error that a program can tell apart.

use serde::Serialize;
use std::fmt;

/// What sort of thing an [`Error`](crate::Error) or a [`Diagnostic`](crate::Diagnostic) reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not well formed.
    Syntax,
    /// Nothing has this name.
    UnknownName,
    /// The name is taken, or something is given twice.
    Duplicate,
    /// An argument has the wrong type, or a name stands where its sort cannot, such as a function for a predicate.
    TypeMismatch,
    /// The number of arguments is wrong.
    Arity,
    /// A feature, or the version of a format, is not supported.
    Unsupported,
    /// The input is past a fixed limit on size or depth.
    TooLarge,
    /// An option, an argument or a number is outside its range.
    InvalidValue,
    /// What is to be removed or changed is still needed.
    InUse,
    /// The input contradicts itself, or the state that it meets.
    Conflict,
    /// Reading, writing or starting a process failed.
    Io,
    /// The budget ended.
    Stopped,
    /// A fault in this crate.
    Internal,
}

/// Prints as it is spelt in JSON, such as `unknown-name`.
impl fmt::Display for ErrorKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}
