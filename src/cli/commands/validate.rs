//! `replan validate`.

use super::plan_input::PlanArgs;
use crate::base::Error;
use crate::cli::{Answer, output};
use crate::wire::Validation;

/// Check a plan, and say where and why it fails
#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: PlanArgs,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let (problem, plan) = self.input.read()?;
        let verdict = problem.validate_with_epsilon(&plan, self.input.epsilon);
        match self.format {
            Format::Text => output::print(&format!("{verdict}\n"))?,
            Format::Json => output::print_json(&Validation::from(&verdict))?,
        }
        Ok(if verdict.is_valid() { Answer::Yes } else { Answer::No })
    }
}
