//! Carries out the runs that an experiment still lacks, on this machine or through Slurm.

mod agenda;
mod child;
mod local;
mod slurm;
mod timing;

pub(super) use agenda::Agenda;
pub(crate) use slurm::{run_share, submit};

use super::store::{Journal, Store};
use crate::base::{Error, HashMap};
use indicatif::{ProgressBar, ProgressStyle};

/// Runs what is missing here, `jobs` at a time.
pub(crate) fn run_here(store: &Store, mut journal: Journal, jobs: usize, bar: &ProgressBar) -> Result<(), Error> {
    slurm::collect(store, &mut journal, &mut HashMap::default())?;
    local::run(store, &store.experiment.tasks, journal, jobs, bar)
}

/// Shows only on a terminal. Its length is the most runs there can be, and falls as cases prove impossible.
pub(crate) fn progress_bar(is_wanted: bool) -> ProgressBar {
    let template = "{wide_bar} {human_pos}/{human_len} runs, {eta} left {msg}";
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    if is_wanted { ProgressBar::new(0).with_style(style) } else { ProgressBar::hidden() }
}
