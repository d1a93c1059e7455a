//! Writing results to standard output and files, and remarks to standard error.

use crate::base::{Diagnostic, Error, ErrorKind, Severity};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::io::{ErrorKind::BrokenPipe, Write};
use std::path::{Path, PathBuf};

/// The formats of a command that prints no plan and no drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

/// Prints a result and flushes it. A closed pipe ends the program quietly: the reader has what it wanted.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == BrokenPipe => std::process::exit(0),
        other => {
            other.map_err(|cause| Error::input(ErrorKind::Io, format!("cannot write to standard output: {cause}")))
        }
    }
}

/// Prints one JSON document on one line.
pub(super) fn print_json(document: &impl serde::Serialize) -> Result<(), Error> {
    let line = serde_json::to_string(document).map_err(|cause| Error::Internal(cause.to_string()))?;
    print(&(line + "\n"))
}

/// Says something on standard error, where a failure to write is nobody's loss.
pub(super) fn remark(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Parses the name of a file to write.
pub(super) fn file_name() -> impl TypedValueParser<Value = PathBuf> {
    let refusal = "standard output carries the answer, so `-` cannot stand for a file to write";
    PathBufValueParser::new().try_map(move |path| if path == Path::new("-") { Err(refusal) } else { Ok(path) })
}

/// Replaces a file so that a reader sees the old contents or the new, never a part.
pub(super) fn write_atomically(path: &Path, contents: &str) -> Result<(), Error> {
    let write = || -> std::io::Result<()> {
        // Renaming over a device, a pipe or a link would replace the thing itself.
        let existing = std::fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return std::fs::write(path, contents);
        }
        let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(contents.as_bytes())?;
        file.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Error::input(ErrorKind::Io, format!("cannot write `{}`: {}", path.display(), cause.kind())))
}

pub(super) fn report_error(error: &Error) {
    match error {
        Error::Input(diagnostics) => report(diagnostics),
        Error::Stopped(_) | Error::Internal(_) => remark(&error.to_string()),
    }
}

/// Shows each diagnostic with its place and its source line.
pub(super) fn report(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(at) = diagnostic.location.as_ref().filter(|at| at.excerpt.is_empty()) {
            group = group.element(Origin::path(&at.file).line(at.line).char_column(at.column));
        } else if let Some(at) = &diagnostic.location {
            let mut line = Snippet::source(&at.excerpt).line_start(at.line);
            if at.excerpt[..at.highlight.start].chars().count() + 1 == at.column && !at.highlight.is_empty() {
                line = line.path(&at.file);
            } else {
                // The excerpt of a long line starts midway, so the renderer cannot be left to count the column.
                group = group.element(Origin::path(&at.file).line(at.line).char_column(at.column));
            }
            group = group.element(line.annotation(AnnotationKind::Primary.span(at.highlight.clone())));
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        remark(&Renderer::styled().render(&[group]));
    }
}
