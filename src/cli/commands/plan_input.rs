//! Reading the plan that a command is given.

use crate::base::Error;
use crate::cli::input::{read_problem, read_source};
use crate::model::Problem;
use crate::plan::Plan;
use crate::validate::DEFAULT_EPSILON;
use std::path::{Path, PathBuf};

/// The arguments of a command that judges a plan.
#[derive(clap::Args)]
pub(super) struct PlanArgs {
    /// The PDDL domain
    domain: PathBuf,
    /// The PDDL problem
    problem: PathBuf,
    /// A plan file, a planner's log or a JSON plan; `-` reads standard input
    plan: PathBuf,
    /// Tolerance on durations; events within a tenth of it are simultaneous
    #[arg(long, default_value_t = DEFAULT_EPSILON, value_parser = tolerance, allow_negative_numbers = true)]
    pub(super) epsilon: f64,
}

impl PlanArgs {
    pub(super) fn read(&self) -> Result<(Problem, Plan), Error> {
        Ok((read_problem(&self.domain, &self.problem)?, read_plan(&self.plan)?))
    }
}

/// Reads a plan file, a planner's log or a JSON plan.
pub(in crate::cli) fn read_plan(path: &Path) -> Result<Plan, Error> {
    crate::wire::read_plan(&read_source(path, "plan")?)
}

pub(super) fn tolerance(text: &str) -> Result<f64, String> {
    let positive = text.parse().ok().filter(|&epsilon: &f64| epsilon > 0.0 && epsilon.is_finite());
    positive.ok_or_else(|| "expected a number above zero".to_owned())
}
