//! Errors and warnings.

use crate::base::{Diagnostic, Error, Severity};
use serde_json::{Value, json};

/// One error or warning, with its place if it has one.
pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let location = diagnostic.location.as_ref();
    json!({
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "message": diagnostic.message,
        "file": location.map(|at| &at.file),
        "line": location.map(|at| at.line),
        "column": location.map(|at| at.column),
        "source": location.map(|at| &at.excerpt),
        "help": diagnostic.help,
    })
}

/// The document for a command that could not do its work.
pub fn error(error: &Error) -> Value {
    let (status, diagnostics) = match error {
        Error::Input(found) => ("error", found.iter().map(diagnostic).collect()),
        Error::Internal(cause) => ("internal-error", vec![diagnostic(&Diagnostic::error(cause))]),
    };
    json!({"version": super::VERSION, "status": status, "diagnostics": diagnostics})
}
