//! The goals that a partial plan does not meet, in JSON and as comments.

use crate::engine::planner::{DroppedGoal, Solution};
use serde::{Deserialize, Serialize};

/// What a partial plan leaves out. Both fields are absent if it meets every goal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct DroppedFields {
    /// The goals that the plan does not meet, such as `(at b)`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) dropped_goals: Vec<String>,
    /// The same goals, with the reasons.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    dropped: Vec<LostGoal>,
}

/// A goal that a partial plan does not meet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
struct LostGoal {
    /// The goal.
    goal: String,
    /// Why it is not met.
    reason: String,
    /// Whether it is proved that no plan meets it as well as the goals that are kept.
    proved: bool,
}

impl DroppedFields {
    pub(super) fn of(solution: Option<&Solution>) -> Self {
        let goals = || solution.into_iter().flat_map(|solution| &solution.dropped);
        let lost = |it: &DroppedGoal| LostGoal { goal: it.goal.clone(), reason: it.reason.clone(), proved: it.proved };
        Self { dropped_goals: goals().map(|it| it.goal.clone()).collect(), dropped: goals().map(lost).collect() }
    }
}

/// One line for each dropped goal, fit for a comment.
pub(crate) fn dropped_lines(solution: &Solution) -> impl Iterator<Item = String> {
    solution.dropped.iter().map(|DroppedGoal { goal, reason, proved, .. }| {
        let proof = if *proved { "proved" } else { "not proved" };
        format!("dropped goal {goal}, loss {proof}: {reason}").replace(char::is_control, " ")
    })
}
