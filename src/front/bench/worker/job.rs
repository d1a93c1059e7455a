//! One run as the runner describes it, with its files.

use crate::base::{Budget, Error};
use crate::front::bench::experiment::{Case, Competitor, Hashes, Inputs, Limits};
use crate::front::bench::files;
use crate::front::bench::row::Measure;
use crate::pddl::model::{Problem, ReadOptions};
use crate::pddl::plan::Plan;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The world and the plan just before the disruption, in a case's folder.
pub(super) const BEFORE: &str = "before.pddl";
pub(super) const PLAN_BEFORE: &str = "before.plan";

/// What the runner asks of a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) work: Work,
    /// The case that a method answers.
    pub(crate) case: Option<Case>,
    pub(crate) inputs: Inputs,
    /// Where its files go.
    pub(crate) folder: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) lenient: bool,
    /// A further timing of a run, whose plan is neither judged nor saved.
    pub(crate) is_only_timed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "one is made for each process")]
pub(crate) enum Work {
    Initial,
    Disrupt(Case, Hashes),
    Method(Competitor),
}

impl Job {
    pub(super) fn problem(&self) -> Result<Problem, Error> {
        self.problem_in(&self.inputs.problem)
    }

    /// `None` for a case that the suite gives.
    pub(super) fn problem_before(&self) -> Result<Option<Problem>, Error> {
        let path = self.folder.join(BEFORE);
        path.exists().then(|| self.problem_in(&path)).transpose()
    }

    fn problem_in(&self, path: &Path) -> Result<Problem, Error> {
        let (domain, options) = (files::read(&self.inputs.domain)?, ReadOptions { lenient: self.lenient });
        Problem::parse_with(&domain, Some(&files::read(path)?), &options, &Budget::unlimited())
    }

    pub(super) fn old_plan(&self) -> Result<Option<Plan>, Error> {
        self.inputs.old_plan.as_deref().map(|path| Plan::parse(&files::read(path)?)).transpose()
    }
}

pub(super) type Answer = (Measure, Option<Plan>);

/// Files to be written once the clock has stopped.
pub(super) type Outputs = Vec<(PathBuf, String)>;

pub(super) fn megabytes(bytes: u64) -> f64 {
    (bytes as f64 / f64::from(1 << 20) * 10.0).round() / 10.0
}
