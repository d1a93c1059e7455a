//! `--problem-file`.

use crate::base::{Budget, Error, bail};
use crate::check::validate::ValidationOptions;
use crate::engine::repair::Repair;
use crate::front::cli::output;
use crate::front::cli::planning::defines;
use crate::front::wire::saved_problem;
use crate::pddl::model::Problem;
use std::path::{Path, PathBuf};

pub(super) struct ProblemFile<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> ProblemFile<'a> {
    /// The times of `repair` count from now.
    pub(super) fn new(
        path: &'a Path,
        original: &Problem,
        changed: &Problem,
        repair: &Repair,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let (plan, options) = (repair.outcome.solution().map(|it| &it.plan), ValidationOptions::with_epsilon(epsilon));
        Ok(Self { path, text: saved_problem(original, &repair.world(changed), plan, &options, &budget.with_grace())? })
    }

    pub(super) fn write(&self) -> Result<(), Error> {
        output::write_atomically(self.path, &self.text)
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
