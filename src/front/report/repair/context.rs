//! What the page of a repair shows besides the repair itself.

/// The clock and the step numbers that the reader knows, and what else the repair came with. All of it is optional.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RepairContext {
    /// What the reader's clock shows at the problem's time 0.
    pub clock: f64,
    /// The number by which the reader knows each old step. Without them, the steps count from 1.
    pub old_numbers: Vec<usize>,
    /// The plans to chart by cost and distance.
    pub front: Vec<FrontPoint>,
    /// The goals that the new plan does not meet.
    pub dropped: Vec<DroppedGoal>,
}

/// A plan on the chart of cost against distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrontPoint {
    /// The value of the metric.
    pub cost: f64,
    /// Its distance from the old plan.
    pub distance: usize,
    /// Whether it is the plan from scratch.
    pub is_scratch: bool,
}

impl FrontPoint {
    /// A repair, or the plan from scratch.
    pub fn new(cost: f64, distance: usize, is_scratch: bool) -> Self {
        Self { cost, distance, is_scratch }
    }
}

/// A goal that a partial plan leaves out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DroppedGoal {
    /// Such as `(delivered o2)`.
    pub goal: String,
    /// Why, in a sentence.
    pub reason: String,
    /// Whether it is proved that the goal is lost.
    pub proved: bool,
}

impl DroppedGoal {
    /// A goal with the reason for its loss.
    pub fn new(goal: impl Into<String>, reason: impl Into<String>, proved: bool) -> Self {
        Self { goal: goal.into(), reason: reason.into(), proved }
    }
}
