//! One file for each subcommand.

mod bench;
mod check;
mod completions;
mod explain;
mod lab;
mod man;
mod monitor;
mod path;
mod plan_input;
mod repair;
mod schema;
mod solve;
mod validate;

use super::Answer;
use super::input::Reading;
use crate::base::Error;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Solve(solve::Args),
    Validate(validate::Args),
    Check(check::Args),
    Explain(explain::Args),
    Repair(Box<repair::Args>),
    Monitor(monitor::Args),
    Lab(lab::Args),
    Schema(schema::Args),
    Bench(Box<bench::Args>),
    Path(path::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    /// `program` describes the whole command line.
    pub(super) fn run(self, reading: Reading, program: fn() -> clap::Command) -> Result<Answer, Error> {
        match self {
            Self::Solve(args) => args.run(reading),
            Self::Validate(args) => args.run(reading),
            Self::Check(args) => args.run(reading),
            Self::Explain(args) => args.run(reading),
            Self::Repair(args) => args.run(reading),
            Self::Monitor(args) => args.run(reading),
            Self::Lab(args) => args.run(reading),
            Self::Schema(args) => args.run(),
            Self::Bench(args) => args.run(reading),
            Self::Path(args) => args.run(reading),
            Self::Completions(args) => args.run(program()),
            Self::Man(args) => args.run(program()),
        }
    }
}
