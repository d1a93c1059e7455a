//! Replays a plan into a verdict and a trace.

mod flaw;
mod interference;
mod replay;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;
mod trace;
mod verdict;

pub use flaw::{Actor, Flaw, FlawKind, Moment};
pub(crate) use replay::{Mode, Replayed, replay};
pub(crate) use trace::{Entry, Trace};
pub use verdict::Verdict;

pub use crate::semantics::Role;

use crate::base::{Budget, Stop};
use crate::model::Problem;
use crate::plan::Plan;

/// The tolerance on times and durations, unless the caller chooses another.
pub(crate) const DEFAULT_EPSILON: f64 = 0.001;

impl Problem {
    /// Runs the plan from the initial state, and says whether it reaches the goal or where it first fails.
    ///
    /// Times and durations have a tolerance of 0.001.
    pub fn validate(&self, plan: &Plan) -> Verdict {
        self.validate_with_epsilon(plan, DEFAULT_EPSILON)
    }

    /// Like [`validate`](Self::validate), with another tolerance: a duration may miss its bounds by `epsilon`,
    /// and events within a tenth of `epsilon` are simultaneous.
    pub fn validate_with_epsilon(&self, plan: &Plan, epsilon: f64) -> Verdict {
        replay(self, plan, Mode { epsilon, ..Mode::default() }, &Budget::unlimited()).verdict
    }
}

/// Every flaw of a plan, in order of time.
///
/// Each step takes effect whether or not its conditions hold, so one break does not hide or cause the next.
/// A step that does not exist is a flaw, and has no effects.
pub(crate) fn all_flaws(problem: &Problem, plan: &Plan, budget: &Budget) -> Result<Vec<Flaw>, Stop> {
    let replayed = replay(problem, plan, Mode { tolerant: true, ..Mode::default() }, budget);
    replayed.state.stopped().map(|()| replayed.verdict.flaws)
}
