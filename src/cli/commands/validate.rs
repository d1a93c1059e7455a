//! `replan validate`.

use super::plan_input::read_plan;
use crate::base::Error;
use crate::cli::input::read_problem;
use crate::cli::{Answer, output};
use crate::validate::DEFAULT_EPSILON;
use crate::wire::Validation;
use std::path::PathBuf;

/// Check a plan, and say where and why it fails
#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The PDDL domain
    domain: PathBuf,
    /// The PDDL problem
    problem: PathBuf,
    /// A plan file, a planner's log or a JSON plan; `-` reads standard input
    plan: PathBuf,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Tolerance on durations; events within a tenth of it are simultaneous
    #[arg(long, default_value_t = DEFAULT_EPSILON, value_parser = tolerance, allow_negative_numbers = true)]
    epsilon: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let problem = read_problem(&self.domain, &self.problem)?;
        let verdict = problem.validate_with_epsilon(&read_plan(&self.plan)?, self.epsilon);
        match self.format {
            Format::Text => output::print(&format!("{verdict}\n"))?,
            Format::Json => output::print_json(&Validation::from(&verdict))?,
        }
        Ok(if verdict.is_valid() { Answer::Yes } else { Answer::No })
    }
}

pub(super) fn tolerance(text: &str) -> Result<f64, String> {
    let positive = text.parse().ok().filter(|&epsilon: &f64| epsilon > 0.0 && epsilon.is_finite());
    positive.ok_or_else(|| "expected a number above zero".to_owned())
}
