//! `replan bench`: repair against replanning, measured on whole suites.
//!
//! An [`experiment`] lists tasks, disruptions and methods. [`run`] turns it into child processes, here or on a
//! cluster; each is a [`worker`] that solves a task, makes a [`disruption`] or answers one. Every run ends as a
//! [`row`] in the [`store`], and the [`report`] is drawn from the rows alone.

mod disruption;
pub(crate) mod experiment;
pub(crate) mod report;
mod row;
pub(crate) mod run;
pub(crate) mod store;
#[cfg_attr(not(unix), path = "system_other.rs")]
mod system;
pub(crate) mod worker;

use crate::base::counted;
use crate::front::files;
use crate::front::wire::json;
use std::path::Path;

/// The version of the manifest, the rows and the summary. Those of version 1 are read too.
const FORMAT_VERSION: u32 = 2;
const PROGRAM_VERSION: &str = env!("CARGO_PKG_VERSION");

const MANIFEST: &str = "experiment.json";
const ROWS: &str = "rows.jsonl";

fn is_experiment(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file() && folder.join(ROWS).is_file()
}

/// The word for a value in files and on the command line.
pub(crate) fn word(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|word| word.get_name().to_owned()).unwrap_or_default()
}
