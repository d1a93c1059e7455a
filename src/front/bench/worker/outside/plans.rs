//! The plans that an outside planner has written.

use super::output::{STDOUT, tail};
use crate::base::Error;
use crate::front::bench::files;
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

pub(super) const PLAN: &str = "plan";
/// Once one plan is valid, earlier ones are validated for only so long. The runner's patience is two seconds.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct PlanFile {
    pub(super) path: PathBuf,
    pub(super) written: SystemTime,
}

pub(super) struct Valid<'a> {
    pub(super) file: &'a PlanFile,
    pub(super) plan: Plan,
    pub(super) cost: Option<f64>,
}

/// Where a plan may be, the latest first: in the plan files, or else in the output.
pub(super) fn plan_files(folder: &Path, has_plan_file: bool) -> Vec<PlanFile> {
    // Planners that improve their plan number the files: `plan.2`, `plan_2.SOL`.
    let number =
        |name: &str| match name.strip_prefix(if has_plan_file { PLAN } else { STDOUT })?.trim_end_matches(".SOL") {
            "" => Some(u32::MAX),
            suffix => suffix.strip_prefix(['.', '_'])?.parse().ok(),
        };
    let numbered = |entry: std::fs::DirEntry| {
        let written = entry.metadata().ok()?.modified().ok()?;
        Some((number(entry.file_name().to_str()?)?, PlanFile { path: entry.path(), written }))
    };
    let mut found = Vec::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(numbered));
    found.sort_by_key(|(number, _)| std::cmp::Reverse(*number));
    found.into_iter().map(|(_, file)| file).collect()
}

/// In the same order. The first file is always among those that are tried.
pub(super) fn valid_plans<'a>(all: &'a [PlanFile], problem: &Problem) -> Vec<Valid<'a>> {
    let (began, mut valid) = (Instant::now(), Vec::new());
    for (place, file) in all.iter().enumerate() {
        if valid.is_empty() || began.elapsed() < PATIENCE || place + 1 == all.len() {
            let judged = file.read().ok().map(|plan| (problem.validate(&plan), plan));
            valid.extend(judged.filter(|it| it.0.is_valid()).map(|(verdict, plan)| Valid {
                file,
                plan,
                cost: verdict.cost(),
            }));
        }
    }
    valid
}

impl PlanFile {
    pub(super) fn read(&self) -> Result<Plan, Error> {
        Plan::parse(&tail(&self.path).map_err(files::cannot("read", &self.path))?)
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn text(&self) -> String {
        tail(&self.path).map(|source| source.text().to_owned()).unwrap_or_default()
    }
}

/// Tells a plan that cannot be read from a message that there is none.
pub(super) fn has_steps(text: &str) -> bool {
    text.lines()
        .any(|line| line.trim_start_matches(|c: char| c.is_ascii_digit() || ".: \t".contains(c)).starts_with('('))
}
