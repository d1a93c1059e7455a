//! Lists of tasks: a name, a domain, a problem and perhaps an old plan on each line, parted by tabs.

use super::{Entry, Inputs};
use crate::base::{Diagnostic, Error, ErrorKind, Source, Span};
use crate::bench::files;
use std::path::Path;

const LAYOUT: &str = "a line holds a name, a domain file, a problem file and perhaps an old plan, parted by tabs";

/// Paths count from the list's own folder.
pub(super) fn read(path: &Path) -> Result<Vec<Entry>, Error> {
    let (source, folder) = (files::read(path)?, path.parent().unwrap_or(path));
    let lines = source.text().split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| entry(line, &source, folder)).collect()
}

fn entry(line: &str, source: &Source, folder: &Path) -> Result<Entry, Error> {
    let fault = |kind, part: &str, message: String| {
        let start = part.as_ptr() as usize - source.text().as_ptr() as usize;
        Diagnostic::error(kind, message).at(source, Span::new(start, start + part.len()))
    };
    let file = |field: &&str| {
        let unquoted = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field);
        let found = [field, unquoted].into_iter().map(|name| folder.join(name)).find(|path| path.is_file());
        found.ok_or_else(|| fault(ErrorKind::Io, field, format!("there is no file `{}`", folder.join(field).display())))
    };
    let fields: Vec<&str> = line.split('\t').map(str::trim).collect();
    match &fields[..] {
        [name, domain, problem, old_plan @ ..] if old_plan.len() < 2 => {
            let (domain, problem, old_plan) = (file(domain)?, file(problem)?, old_plan.first().map(file).transpose()?);
            Ok(Entry { domain: name.trim_matches('"').to_owned(), files: Inputs { domain, problem, old_plan } })
        }
        _ => Err(fault(ErrorKind::Syntax, line, format!("expected 3 or 4 fields, but found {}", fields.len()))
            .with_help(LAYOUT)
            .into()),
    }
}
