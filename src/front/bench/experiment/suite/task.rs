//! A task, with the files that it reads.

use crate::base::Error;
use crate::front::files;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The files that a run reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub(crate) domain: PathBuf,
    pub(crate) problem: PathBuf,
    pub(crate) old_plan: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Hashes {
    pub(crate) domain_sha256: String,
    pub(crate) problem_sha256: String,
    pub(crate) old_plan_sha256: Option<String>,
}

impl Inputs {
    pub(crate) fn hashes(&self) -> Result<Hashes, Error> {
        Ok(Hashes {
            domain_sha256: files::sha256_of(&self.domain)?,
            problem_sha256: files::sha256_of(&self.problem)?,
            old_plan_sha256: self.old_plan.as_deref().map(files::sha256_of).transpose()?,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) domain: String,
    /// No two tasks of a domain share this name.
    pub(crate) problem: String,
    pub(crate) files: Inputs,
    #[serde(flatten)]
    pub(crate) hashes: Hashes,
}

impl Task {
    /// Where its plans and cases go, within the experiment's folder.
    pub(crate) fn folder(&self) -> PathBuf {
        ["cases".to_owned(), file_name(&self.domain), file_name(&self.problem)].iter().collect()
    }
}

/// A name that is safe as one part of a path, and needs no quotes.
fn file_name(name: &str) -> String {
    let safe = |(at, c): (usize, char)| if c.is_ascii_alphanumeric() || (at > 0 && "-.".contains(c)) { c } else { '_' };
    let skipped = name.chars().count().saturating_sub(100);
    name.chars().skip(skipped).enumerate().map(safe).collect()
}

/// A task as a suite names it.
pub(super) struct Entry {
    pub(super) domain: String,
    pub(super) files: Inputs,
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or("suite".as_ref()).to_string_lossy().into_owned()
}
