//! `replan repair`.

use crate::base::Error;
use crate::cli::Answer;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        Err(Error::input("`repair` is not available yet"))
    }
}
