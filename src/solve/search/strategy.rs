//! What the scheduler asks of every search.

use crate::base::{Metered, Score, Transform};
use crate::solve::task::Op;

/// The bytes that a search reports once it has run out of node numbers. No budget admits them.
pub(crate) const FULL: usize = usize::MAX / 64;

#[derive(Debug)]
pub(crate) enum Finding<P = Vec<Op>> {
    Plan(P),
    /// Every state that could lead to the goal has been seen.
    Exhausted,
    /// An incomplete search has run out of states.
    GaveUp,
}

impl<P> Finding<P> {
    /// What a finding about a transformed task says about the original.
    pub(crate) fn through(self, transform: &impl Transform<Plan = P>) -> Self {
        match self {
            Self::Plan(plan) => Self::Plan(transform.map_back(plan)),
            Self::Exhausted if transform.preserves_proofs() => Self::Exhausted,
            _ => Self::GaveUp,
        }
    }
}

/// A plan with its score. For a temporal plan, that includes what the metric charges for the makespan.
#[derive(Clone, Debug)]
pub(crate) struct Scored {
    pub(crate) ops: Vec<Op>,
    pub(crate) score: Score,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    /// The lowest estimate so far, or `u32::MAX`.
    pub(crate) best_estimate: u32,
}

impl Default for Counts {
    fn default() -> Self {
        Self { expanded: 0, generated: 0, best_estimate: u32::MAX }
    }
}

impl std::ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (expanded, generated) = (self.expanded + other.expanded, self.generated + other.generated);
        Self { expanded, generated, best_estimate: self.best_estimate.min(other.best_estimate) }
    }
}

/// A search that can be run a little at a time.
pub(crate) trait Strategy<P = Vec<Op>>: Metered + Send {
    /// Does one small piece of work.
    fn advance(&mut self) -> Option<Finding<P>>;
    fn counts(&self) -> Counts;

    /// How high a bound on the cost of any plan it had proved after this much work.
    fn lower_bound(&self, _work: u64) -> f64 {
        0.0
    }

    /// The best plan of a search that keeps improving one.
    fn best(&self) -> Option<&Scored> {
        None
    }

    /// The facts of a state that it has met, in which many goals hold.
    fn nearest(&self) -> Option<&[u64]> {
        None
    }

    /// Whether it has reason to expect gains that may take long to come.
    fn suits_the_task(&self) -> bool {
        false
    }

    /// Hears of the best plan that any search has found, as a bound or as a plan to start from.
    fn learn(&mut self, _best: &Scored) {}

    fn advance_until(&mut self, work: u64) -> Option<Finding<P>> {
        while self.work() < work {
            if let Some(finding) = self.advance() {
                return Some(finding);
            }
        }
        None
    }
}
