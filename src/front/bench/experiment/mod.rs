//! What is to be measured: tasks, disruptions, methods and limits.

mod case;
mod competitor;
mod extension;
mod method;
mod mode;
mod options;
mod outside;
mod suite;
mod version_1;

pub(crate) use case::{Case, Disruption, Kind, Phase};
pub(crate) use competitor::Competitor;
pub(crate) use method::{Aim, Approach, Method};
pub(crate) use mode::Mode;
pub(crate) use options::{Colouring, Options, Presentation};
pub(crate) use outside::{OutsidePlanner, pattern};
pub(crate) use suite::{Hashes, Inputs, Task};
pub(crate) use version_1::upgrade;

use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Clock {
    /// Time as it passes
    #[default]
    Wall,
    /// Processor time, which a busy machine disturbs less
    Cpu,
}

/// What every run gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub(crate) seed: u64,
    pub(crate) clock: Clock,
    /// In seconds.
    pub(crate) time_limit: f64,
    /// In megabytes.
    pub(crate) memory_limit: u64,
    pub(crate) work_limit: Option<u64>,
    pub(crate) threads: usize,
}

impl Limits {
    pub(crate) fn time(&self) -> Duration {
        Duration::try_from_secs_f64(self.time_limit).unwrap_or_default()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.memory_limit.saturating_mul(1 << 20)
    }
}

/// Everything that decides the rows. How many jobs run, and where, does not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Experiment {
    pub(crate) version: u32,
    /// The version of the program that ran it last. Each row has its own.
    pub(crate) replan: String,
    pub(crate) mode: Mode,
    #[serde(flatten)]
    pub(crate) limits: Limits,
    #[serde(default)]
    pub(crate) lenient: bool,
    pub(crate) disruptions: Vec<Disruption>,
    pub(crate) phases: Vec<Phase>,
    pub(crate) repeats: u32,
    /// How often a short run is timed.
    pub(crate) timings: u16,
    pub(crate) methods: Vec<Competitor>,
    pub(crate) tasks: Vec<Task>,
}

impl Experiment {
    /// The disruptions that each task's plan meets.
    pub(crate) fn cases(&self) -> Vec<Case> {
        let timed = self.disruptions.iter().flat_map(|&disruption| self.phases.iter().map(move |&it| (disruption, it)));
        let repeated = |(disruption, phase)| (1..=self.repeats).map(move |repeat| Case { disruption, phase, repeat });
        timed.flat_map(repeated).collect()
    }
}
