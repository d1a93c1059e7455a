//! One file for each subcommand.

mod check;
mod explain;
mod path;
mod plan_input;
mod validate;

use super::Answer;
use crate::base::Error;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Validate(validate::Args),
    Check(check::Args),
    Explain(explain::Args),
    Path(path::Args),
}

impl Command {
    pub(super) fn run(self) -> Result<Answer, Error> {
        match self {
            Self::Validate(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Path(args) => args.run(),
        }
    }
}
