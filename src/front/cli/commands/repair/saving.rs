//! `--problem-file`.

use crate::base::{Budget, Error, bail};
use crate::check::validate::ValidationOptions;
use crate::engine::planner::Solution;
use crate::engine::repair::Repair;
use crate::front::cli::output;
use crate::front::cli::planning::defines;
use crate::front::wire::{repaired_problem, saved_with_solution};
use crate::pddl::model::Problem;
use std::path::{Path, PathBuf};

/// The plans that it is written for count their times from now.
pub(super) struct ProblemFile<'a> {
    pub(super) path: &'a Path,
    pub(super) original: Problem,
    pub(super) changed: Problem,
    pub(super) epsilon: f64,
    pub(super) budget: &'a Budget,
}

impl ProblemFile<'_> {
    pub(super) fn write(&self, repair: &Repair) -> Result<(), Error> {
        let (options, budget) = (ValidationOptions::with_epsilon(self.epsilon), self.budget.with_grace());
        output::write_atomically(
            self.path,
            &repaired_problem(&self.original, &self.changed, repair, &options, &budget)?,
        )
    }

    /// For a plan that cuts no running action short.
    pub(super) fn write_for(&self, solution: &Solution) -> Result<(), Error> {
        let (options, budget) = (ValidationOptions::with_epsilon(self.epsilon), self.budget.with_grace());
        let text =
            saved_with_solution(&self.original, &solution.problem(&self.changed), Some(solution), &options, &budget)?;
        output::write_atomically(self.path, &text)
    }
}

/// Refuses a file that is an input, the plan file or a domain, or that cannot be written, before any time is spent.
pub(super) fn guard<'i>(
    path: &Path,
    inputs: impl Iterator<Item = &'i PathBuf>,
    plan_file: Option<&Path>,
) -> Result<(), Error> {
    output::guard(inputs, &[("the problem", path)])?;
    // The plan file may be an input, OLD_PLAN.
    plan_file.iter().try_for_each(|plan| output::guard(None::<&Path>, &[("the plan", plan), ("the problem", path)]))?;
    if defines(path, "domain") {
        bail!(Io, "cannot write the problem to `{}`: it holds a domain", path.display());
    }
    Ok(())
}
