//! The stability of a repair, in JSON.

use crate::check::causal::{Reassignment, Shift, Stability};
use serde::{Deserialize, Serialize};

/// How the steps that both plans have differ in time, in order and in who does the work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct PlanStability {
    /// The kept steps that start at another time.
    pub(crate) shifts: Vec<ShiftedStart>,
    /// The sum of the sizes of the shifts.
    pub(crate) total_shift: f64,
    /// The size of the largest shift.
    pub(crate) largest_shift: f64,
    /// How many pairs of kept steps share a resource and now start in the other order.
    pub(crate) reversed_pairs: usize,
    /// The goals that another resource now achieves.
    pub(crate) reassigned: Vec<ReassignedGoal>,
}

/// A step that both plans have, at different times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct ShiftedStart {
    /// Its index in the old plan.
    old_step: usize,
    /// Its index in the new plan.
    new_step: usize,
    /// How much later it starts. It is negative if the step starts earlier.
    by: f64,
}

/// A goal that the two plans achieve with different resources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct ReassignedGoal {
    /// The goal.
    goal: String,
    /// The resource in the old plan.
    from: String,
    /// The resource in the new plan.
    to: String,
    /// The index of the old step that achieves it.
    old_step: usize,
    /// The index of the new step that does.
    new_step: usize,
}

impl From<&Stability> for PlanStability {
    fn from(stability: &Stability) -> Self {
        let shift = |&Shift { old_step, new_step, by }| ShiftedStart { old_step, new_step, by };
        let goal =
            |Reassignment { goal, from, to, old_step, new_step }| ReassignedGoal { goal, from, to, old_step, new_step };
        Self {
            shifts: stability.shifts.iter().map(shift).collect(),
            total_shift: stability.total_shift,
            largest_shift: stability.largest_shift,
            reversed_pairs: stability.reversed_pairs,
            reassigned: stability.reassigned.iter().cloned().map(goal).collect(),
        }
    }
}
