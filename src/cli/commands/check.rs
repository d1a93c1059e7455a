//! `replan check`.

use crate::base::Error;
use crate::cli::{Answer, input, output};
use std::path::PathBuf;

/// Find mistakes in a domain and a problem without solving
#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The domain file, or - for standard input
    domain: PathBuf,
    /// The problem file; without one, the domain is checked alone
    problem: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let problem = input::parse_quietly(&self.domain, self.problem.as_deref())?;
        output::report(problem.warnings());
        Ok(Answer::Yes)
    }
}
