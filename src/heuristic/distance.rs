//! The plainest estimate: unmet goals, and how far numeric goals are from holding.

use crate::task::{Bits, State, Task};

/// Counts in sixteenths, so that small numeric steps show.
pub(crate) fn goal_distance(task: &Task, state: &State) -> u32 {
    let unmet = task.goal.iter().filter(|&&goal| !state.facts.has(goal));
    let distance = |&goal: &u32| {
        task.comparison(goal).map(|test| test.deficit(&state.values)).filter(|gap| *gap > 0.0).unwrap_or(0.0) + 1.0
    };
    (unmet.map(distance).sum::<f64>() * 16.0) as u32
}
