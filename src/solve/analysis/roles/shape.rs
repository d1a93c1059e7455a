//! What one operator does to each lane that it uses.

use super::jobs::Job;
use crate::solve::task::timing::{Loan, Move, Ticks, Use};
use crate::solve::task::{Fact, NONE, Var};
use smallvec::SmallVec;

/// Something that steps use in turn: a state variable, another atom, a numeric variable, or a resource of the schedule.
pub(crate) type Lane = u32;

/// Stands for the value that a lane had before.
pub(crate) const KEPT: Fact = NONE - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneKind {
    /// A state variable with movers, so that a step can have the value it needs.
    Route,
    /// A state variable whose values are the numbers from zero up, as objects.
    Counter,
    /// Any other state variable.
    Mode,
    Atom,
    Number(Var),
    /// Only a matter of time, such as a lock that each step takes and gives back.
    Resource,
}

/// How a step uses a lane in time. Uses of one kind may overlap, except the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Accumulate,
    Write,
}

impl Access {
    pub(crate) const ALL: [Self; 3] = [Self::Read, Self::Accumulate, Self::Write];

    #[inline]
    pub(crate) fn commutes_with(self, other: Self) -> bool {
        self == other && self != Self::Write
    }

    pub(super) fn of(kind: Use) -> Self {
        match kind {
            Use::Read => Self::Read,
            Use::Accumulate => Self::Accumulate,
            _ => Self::Write,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub(crate) lane: Lane,
    pub(crate) kind: LaneKind,
    /// The value that it needs, or `NONE`.
    pub(crate) needs: Fact,
    /// The value that it leaves: `KEPT`, a fact, or `NONE` if no fact of the lane holds.
    pub(crate) leaves: Fact,
    pub(crate) access: Option<Access>,
    /// Whether its first and its last use come at the step's end, rather than its start.
    pub(crate) from_end: bool,
    pub(crate) until_end: bool,
    /// Whether a new step in the lane must take it into account.
    pub(crate) is_listed: bool,
}

impl Touch {
    #[inline]
    pub(crate) fn is_logical(&self) -> bool {
        self.needs != NONE || self.leaves != KEPT
    }

    /// The value after the step, if its condition holds.
    #[inline]
    pub(crate) fn value_after(&self, before: Fact) -> Fact {
        match (self.leaves, self.needs) {
            (KEPT, needs) if needs != NONE && self.kind != LaneKind::Atom => needs,
            (KEPT, _) => before,
            (leaves, _) => leaves,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Shape {
    /// Those of kind `Resource` come last, in an order that can differ between runs.
    pub(crate) touches: SmallVec<[Touch; 4]>,
    /// The state variable of which it is a mover, or `NONE`.
    pub(crate) moves: Lane,
    /// `NONE` unless it is a service.
    pub(crate) job: Job,
    pub(crate) is_auxiliary: bool,
    /// Whether it changes nothing shared but variables with movers, so that no other step of its job must go with it.
    pub(crate) stands_alone: bool,
    /// Whether it is a service that takes nothing shared, as turning an order down does.
    pub(crate) is_escape: bool,
    /// One bit for each state variable or atom that it uses, modulo 64.
    pub(super) filter: u64,
    /// Without the price of its time. Both are as in the initial state.
    pub(crate) cost: f64,
    pub(crate) time: Ticks,
    pub(crate) event: Option<Move>,
    /// What it borrows, each with the lane of its pool.
    pub(crate) loans: Box<[(Lane, Loan)]>,
    /// Whether it reads or changes numbers.
    pub(crate) is_numeric: bool,
    /// Whether its cost or its duration depends on the state.
    pub(crate) varies: bool,
}

impl Shape {
    #[inline]
    pub(crate) fn loan(&self, lane: Lane) -> Option<Loan> {
        self.loans.iter().find(|loan| loan.0 == lane).map(|loan| loan.1)
    }

    #[inline]
    pub(crate) fn touch(&self, lane: Lane) -> Option<&Touch> {
        if self.filter >> (lane % 64) & 1 == 0 { None } else { self.touches.iter().find(|touch| touch.lane == lane) }
    }

    /// Its use of a lane whose value it needs or sets, other than as a mover.
    #[inline]
    pub(crate) fn stop_on(&self, lane: Lane) -> Option<&Touch> {
        self.touch(lane).filter(|touch| touch.is_logical() && self.moves != lane)
    }
}
