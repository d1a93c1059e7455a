//! What a repair asks of a planner.

use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};

#[derive(Clone, Copy)]
pub(crate) struct Mending<'a> {
    pub(crate) old: &'a Plan,
    pub(crate) objective: Objective<'a>,
    /// The real problem, if the planner's is only a part of it. A part is worth only a short try.
    pub(crate) whole: Option<&'a Problem>,
    /// Only distances below this are of use.
    pub(crate) bound: u32,
    /// A valid plan, which is then only to be improved.
    pub(crate) start: Option<&'a Plan>,
    pub(crate) effort: Effort,
    pub(crate) idle: IdleSteps<'a>,
}

/// How hard to look for a better repair than the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Effort {
    /// Times the usual work.
    pub(crate) factor: f64,
    /// Added to the seed.
    pub(crate) round: u64,
    /// Whether reinsertion begins with the old plan even if there is a start.
    pub(crate) afresh: bool,
}

impl Effort {
    pub(crate) fn times(factor: f64) -> Self {
        Self { factor, round: 0, afresh: false }
    }

    pub(crate) fn of(self, work: u64) -> u64 {
        (work as f64 * self.factor) as u64
    }
}

/// Which of the steps that serve nothing go, even if that is a further change.
#[derive(Clone, Copy, Default)]
pub(crate) struct IdleSteps<'a> {
    pub(crate) removal: Removal,
    /// These never do.
    pub(crate) pinned: &'a [Step],
    /// These met goals that have been cancelled.
    pub(crate) cancelled: &'a [Step],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Removal {
    #[default]
    None,
    /// Those around a step that is gone or was cancelled.
    AroundChanges,
    All,
}
