//! One file for each subcommand.

mod bench;
mod check;
mod explain;
mod lab;
mod monitor;
mod path;
mod plan_input;
mod repair;
mod schema;
mod solve;
mod validate;

use super::Answer;
use crate::base::Error;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Solve(solve::Args),
    Validate(validate::Args),
    Check(check::Args),
    Explain(explain::Args),
    Repair(repair::Args),
    Monitor(monitor::Args),
    Lab(lab::Args),
    Schema(schema::Args),
    Bench(bench::Args),
    Path(path::Args),
}

impl Command {
    pub(super) fn run(self) -> Result<Answer, Error> {
        match self {
            Self::Solve(args) => args.run(),
            Self::Validate(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Repair(args) => args.run(),
            Self::Monitor(args) => args.run(),
            Self::Lab(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Bench(args) => args.run(),
            Self::Path(args) => args.run(),
        }
    }
}
