//! The document of `replan validate`.

use crate::base::Location;
use crate::validate::{Actor, Flaw, FlawKind, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whether a plan is valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Validation {
    /// The version of this format.
    pub version: u32,
    /// `valid` or `invalid`.
    pub status: String,
    /// The value of the metric, or else the makespan or the number of steps.
    pub cost: Option<f64>,
    /// When the last step of a temporal plan ends.
    pub makespan: Option<f64>,
    /// The first thing that goes wrong.
    pub flaw: Option<PlanFlaw>,
}

/// One reason why a plan is invalid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanFlaw {
    /// `unknown-step`, `timing`, `duration`, `condition`, `invariant`, `undefined-effect`, `interference` or `goal`.
    pub kind: String,
    /// The index of the failing step.
    pub step: Option<usize>,
    /// When it fails, in a plan with times.
    pub time: Option<f64>,
    /// The ground condition that is false, or the fact or fluent that is contested or undefined.
    pub condition: Option<String>,
    /// What undid the condition, or interferes with the step.
    pub culprit: Option<Party>,
    /// The failure in one sentence, in which steps count from 1.
    pub message: String,
    /// How it came about.
    pub notes: Vec<String>,
    /// `FILE:LINE:COLUMN` of the condition.
    pub location: Option<String>,
    /// `FILE:LINE:COLUMN` of the step.
    pub plan_location: Option<String>,
}

/// Something that supplies or needs a condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Party {
    /// The index of a step.
    Step(usize),
    /// `init`, `goal`, `timed` for a timed initial literal, or `running` for an action begun before the plan.
    Other(String),
}

impl From<Actor> for Party {
    fn from(actor: Actor) -> Self {
        Self::Other(String::from(match actor {
            Actor::Step(index) => return Self::Step(index),
            Actor::Init => "init",
            Actor::Goal => "goal",
            Actor::Timed(_) => "timed",
            Actor::Running(_) => "running",
        }))
    }
}

impl From<&Flaw> for PlanFlaw {
    fn from(flaw: &Flaw) -> Self {
        let kind = match flaw.kind() {
            FlawKind::UnknownStep => "unknown-step",
            FlawKind::Timing => "timing",
            FlawKind::Duration => "duration",
            FlawKind::Condition => "condition",
            FlawKind::Invariant => "invariant",
            FlawKind::UndefinedEffect => "undefined-effect",
            FlawKind::Interference => "interference",
            FlawKind::Goal => "goal",
        };
        Self {
            kind: kind.into(),
            step: flaw.step(),
            time: flaw.time(),
            condition: flaw.condition().map(String::from),
            culprit: flaw.culprit().map(Party::from),
            message: flaw.message().into(),
            notes: flaw.notes().to_vec(),
            location: flaw.location().map(Location::to_string),
            plan_location: flaw.plan_location().map(Location::to_string),
        }
    }
}

impl From<&Verdict> for Validation {
    fn from(verdict: &Verdict) -> Self {
        Self {
            version: crate::wire::VERSION,
            status: if verdict.is_valid() { "valid" } else { "invalid" }.into(),
            cost: verdict.cost(),
            makespan: verdict.makespan(),
            flaw: verdict.flaw().map(PlanFlaw::from),
        }
    }
}
