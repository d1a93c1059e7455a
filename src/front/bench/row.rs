//! The record of one run.

use super::experiment::{Case, Disruption, Hashes, Kind, Limits, Phase, Task};
use crate::base::arithmetic::difference;
use crate::base::{Error, Score};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) version: u32,
    #[serde(flatten)]
    pub(crate) key: Key,
    #[serde(flatten)]
    pub(crate) measure: Measure,
    /// The version of the program.
    pub(crate) replan: String,
    #[serde(flatten)]
    pub(crate) limits: Limits,
    #[serde(flatten)]
    pub(crate) hashes: Hashes,
}

/// What the report and the runner keep of a row. The whole of it stays in its file.
pub(crate) struct Record {
    pub(crate) key: Key,
    pub(crate) measure: Measure,
    pub(crate) version: u32,
    /// Its bytes in the file.
    pub(crate) place: std::ops::Range<u64>,
}

/// The rows of one task, among rows that are sorted by key.
pub(crate) fn rows_of<'a>(task: &Task, rows: &'a [Record]) -> &'a [Record] {
    let name = (task.domain.as_str(), task.problem.as_str());
    &rows[rows.partition_point(|row| row.key.task() < name)..rows.partition_point(|row| row.key.task() <= name)]
}

/// Which run it is. Sorting by key puts a task's rows together, and within them a case's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub(crate) domain: String,
    pub(crate) problem: String,
    pub(crate) disruption: Option<Kind>,
    pub(crate) size: Option<u32>,
    pub(crate) phase: Option<Phase>,
    pub(crate) repeat: Option<u32>,
    pub(crate) stage: Stage,
    pub(crate) method: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stage {
    /// Finding the plan that is to be disrupted.
    #[default]
    Initial,
    /// Making a case.
    Disrupt,
    /// A method's answer: the runs that are compared.
    Method,
}

impl Key {
    pub(crate) fn initial(task: &Task) -> Self {
        Self { domain: task.domain.clone(), problem: task.problem.clone(), ..Self::default() }
    }

    pub(crate) fn disrupt(task: &Task, Case { disruption: Disruption { kind, size }, phase, repeat }: Case) -> Self {
        let (disruption, size, phase, repeat) = (Some(kind), Some(size), Some(phase), Some(repeat));
        Self { disruption, size, phase, repeat, stage: Stage::Disrupt, ..Self::initial(task) }
    }

    /// The run of a method on the same task or case.
    pub(crate) fn method(&self, name: &str) -> Self {
        Self { stage: Stage::Method, method: Some(name.into()), ..self.clone() }
    }

    pub(crate) fn task(&self) -> (&str, &str) {
        (&self.domain, &self.problem)
    }

    pub(crate) fn sized_disruption(&self) -> Option<Disruption> {
        Some(Disruption { kind: self.disruption?, size: self.size.unwrap_or(0) })
    }

    pub(crate) fn case(&self) -> Option<Case> {
        Some(Case { disruption: self.sized_disruption()?, phase: self.phase?, repeat: self.repeat? })
    }

    pub(crate) fn is_same_case(&self, other: &Self) -> bool {
        let case = |key: &Self| (key.disruption, key.size, key.phase, key.repeat);
        case(self) == case(other) && self.task() == other.task()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    /// A valid plan, or an episode that reached its goal.
    Solved,
    /// The disruption was made.
    Made,
    /// Proved.
    Unsolvable,
    /// An episode came to a state with no plan. The case itself may have one.
    DeadEnd,
    GaveUp,
    /// The limit on time or on work.
    Timeout,
    OutOfMemory,
    /// The plan failed validation.
    Invalid,
    #[default]
    Crashed,
    /// The input is faulty or unsupported.
    BadInput,
    NotApplicable,
}

/// What a run found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Measure {
    pub(crate) status: Status,
    /// From reading the files to the answer, on the experiment's clock.
    pub(crate) seconds: f64,
    /// Every timing of a run that was timed more than once. The other times are those of the median.
    #[serde(default)]
    pub(crate) timings: Box<[f64]>,
    pub(crate) wall_seconds: f64,
    pub(crate) cpu_seconds: Option<f64>,
    /// The part of the wall time that went into grounding.
    pub(crate) grounding_seconds: Option<f64>,
    pub(crate) peak_memory_mb: Option<f64>,
    pub(crate) expanded: Option<u64>,
    pub(crate) steps: Option<usize>,
    /// The value of the metric.
    pub(crate) cost: Option<f64>,
    /// Where there is an old plan: what the metric was before the first step. The cost that remains is the difference.
    pub(crate) spent: Option<f64>,
    /// Whether a higher cost is better.
    pub(crate) maximize: Option<bool>,
    /// Steps removed from the old plan plus steps added.
    pub(crate) distance: Option<usize>,
    /// Whether the distance is proved to be the least.
    pub(crate) minimal: Option<bool>,
    /// Whether the cost is proved to be the best.
    pub(crate) optimal: Option<bool>,
    /// The stage of repair that gave the answer, and the search that did.
    pub(crate) repair_stage: Option<Box<str>>,
    pub(crate) found_by: Option<Box<str>>,
    /// The first plan, before any improvement. Its cost is what remains.
    pub(crate) first_plan_seconds: Option<f64>,
    pub(crate) first_plan_cost: Option<f64>,
    pub(crate) first_plan_distance: Option<usize>,
    /// The time and the remaining cost of each better plan of an anytime run.
    #[serde(default)]
    pub(crate) improvements: Box<[(f64, f64)]>,
    /// What an outside planner's patterns have read from its output.
    #[serde(default)]
    pub(crate) figures: BTreeMap<String, f64>,
    /// How many steps had run when the disruption struck.
    pub(crate) steps_done: Option<usize>,
    pub(crate) old_steps: Option<usize>,
    /// Whether the old plan fails in the disturbed world.
    pub(crate) broken: Option<bool>,
    /// How many of its steps have a false condition when all are forced to run.
    pub(crate) broken_steps: Option<usize>,
    #[serde(flatten)]
    pub(crate) draws: Draws,
    /// Whether the task is one of moving about a map, to which D* Lite applies.
    pub(crate) navigation: Option<bool>,
    #[serde(flatten)]
    pub(crate) episode: Option<Box<Episode>>,
    pub(crate) plan_sha256: Option<String>,
    /// What changed, or what went wrong.
    pub(crate) note: String,
}

impl Measure {
    pub(crate) fn of(status: Status, note: impl Into<String>) -> Self {
        Self { status, note: note.into(), ..Self::default() }
    }

    pub(crate) fn of_error(status: Status, error: &Error) -> Self {
        Self::of(status, error.to_string().lines().next().unwrap_or_default())
    }

    /// What the experiment's clock showed after about so much wall-clock time.
    pub(crate) fn seconds_after(&self, wall: std::time::Duration) -> f64 {
        ((wall.as_secs_f64() / self.wall_seconds.max(1e-6)).min(1.0) * self.seconds * 1e6).round() / 1e6
    }

    pub(crate) fn remaining_cost(&self) -> Option<f64> {
        Some(difference(self.cost?, self.spent.unwrap_or(0.0)))
    }

    pub(crate) fn score(&self, cost: f64) -> Score {
        Score(if self.maximize == Some(true) { -cost } else { cost })
    }
}

/// How many draws of a disruption were passed over before one was kept, and why.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Draws {
    /// The old plan still worked.
    pub(crate) harmless_draws: u16,
    pub(crate) solvable_draws: u16,
    pub(crate) unsolvable_draws: u16,
    /// Short searches found neither a plan nor a proof.
    pub(crate) undecided_draws: u16,
}

/// How a trigger fared over a whole episode.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Episode {
    /// Searches begun while the plan in hand was valid in the true world.
    pub(crate) false_replans: usize,
    /// Breaks that the monitor let pass: it dispatched a step, or stopped, with no search.
    pub(crate) missed_replans: usize,
    /// Steps dispatched between the plan's breaking and the monitor's answer, if there were both.
    pub(crate) detection_delay: Option<usize>,
    /// Seconds spent waiting for new plans.
    pub(crate) planning_delay: f64,
    pub(crate) searches: usize,
    /// Of the steps that were still planned when the disruption struck, how many ran.
    pub(crate) commitments_kept: usize,
    pub(crate) commitments: usize,
    /// Steps that ran again with the result of their earlier run still in place.
    pub(crate) duplicated_effects: usize,
    /// Steps that no action can undo, dispatched from a broken plan.
    pub(crate) irreversible_steps: usize,
    pub(crate) goal_reached: bool,
    /// It was stopped before the monitor finished or escalated, so the counts are of a part of it.
    #[serde(default)]
    pub(crate) cut_off: bool,
}
