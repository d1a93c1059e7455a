//! Other plans beside a repair, in JSON.

use super::PlanStep;
use crate::engine::repair::{Front, FrontPoint};
use serde::{Deserialize, Serialize};

/// The choice between a small change and a cheap plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct FrontFields {
    /// The repairs that no other beats in both cost and distance, the nearest first.
    front: Vec<Alternative>,
    /// Whether it is proved that none is missing.
    front_complete: bool,
    /// The plan from scratch, whether or not it is on the front.
    front_scratch: Option<Alternative>,
}

/// A valid plan, with its distance from the old one. It drops the goals that the repair drops.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct Alternative {
    /// The value of the metric, or else the makespan or the number of steps.
    cost: Option<f64>,
    /// When the last step of a temporal plan ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    makespan: Option<f64>,
    /// The steps removed plus the steps added.
    distance: usize,
    /// Whether it was made without a look at the old plan.
    from_scratch: bool,
    /// The plan.
    steps: Vec<PlanStep>,
}

impl From<&Front> for FrontFields {
    fn from(front: &Front) -> Self {
        Self {
            front: front.points.iter().map(Into::into).collect(),
            front_complete: front.complete,
            front_scratch: front.scratch.as_ref().map(Into::into),
        }
    }
}

impl From<&FrontPoint> for Alternative {
    fn from(FrontPoint { solution, distance, is_scratch }: &FrontPoint) -> Self {
        Self {
            cost: solution.cost,
            makespan: solution.makespan,
            distance: *distance,
            from_scratch: *is_scratch,
            steps: solution.plan.steps().iter().map(PlanStep::from).collect(),
        }
    }
}
