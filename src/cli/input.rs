//! Reading the files named on the command line.

use super::output;
use crate::base::{Error, ErrorKind, Source};
use crate::model::Problem;
use crate::syntax::MAX_TEXT_BYTES;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

/// No input file may be larger than this.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Reads and checks a domain and a problem, and shows their warnings.
pub(super) fn read_problem(domain: &Path, problem: &Path) -> Result<Problem, Error> {
    let problem = parse_quietly(domain, Some(problem))?;
    output::report(problem.warnings());
    Ok(problem)
}

/// Reads and checks a domain, with a problem or alone, and shows nothing.
pub(super) fn parse_quietly(domain_path: &Path, problem_path: Option<&Path>) -> Result<Problem, Error> {
    let domain = read_within(domain_path, "domain", MAX_TEXT_BYTES as u64);
    let Some(problem_path) = problem_path else { return Problem::new(&domain?) };
    // One file may hold both, and standard input can be read only once.
    let problem = match &domain {
        Ok(both) if problem_path == domain_path => Ok(both.clone()),
        _ => read_within(problem_path, "problem", MAX_TEXT_BYTES as u64),
    };
    let (domain, problem) = Error::both(domain, problem)?;
    Problem::parse(&domain, &problem)
}

/// Reads and decodes a file, or standard input for `-`. `role` says what it is for, as in "domain".
pub(super) fn read_source(path: &Path, role: &str) -> Result<Source, Error> {
    read_within(path, role, MAX_FILE_BYTES)
}

fn read_within(path: &Path, role: &str, limit: u64) -> Result<Source, Error> {
    let name = if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() };
    let failed =
        |cause: std::io::Error| Error::input(ErrorKind::Io, format!("cannot read the {role} file `{name}`: {cause}"));
    let too_large = || {
        Error::input(ErrorKind::TooLarge, format!("the {role} file `{name}` is over the limit of {} MiB", limit >> 20))
    };
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        claim_standard_input(role)?;
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    } else {
        let file = std::fs::File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        if size > limit {
            return Err(too_large());
        }
        bytes.reserve(size as usize);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    }
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(Source::from_bytes(name, &bytes))
}

/// A second reader would find nothing, and take that for an empty plan or for no rules.
fn claim_standard_input(role: &str) -> Result<(), Error> {
    static TAKEN: AtomicBool = AtomicBool::new(false);
    if !TAKEN.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let message = format!("cannot read the {role} file from `-`: only one file can come from standard input");
    Err(Error::input(ErrorKind::InvalidValue, message))
}
