//! The kinds of experiment.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mode {
    /// Disrupt each task's plan, and let every method answer
    Repair,
    /// Only solve each task, for coverage
    Solve,
    /// Run each plan to its end under every trigger of the monitor
    Episodes,
}
