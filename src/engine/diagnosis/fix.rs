//! Changes to the world that permit a plan.

use crate::base::arithmetic::difference;
use crate::base::{Decimal, Error};
use crate::engine::planner::Solution;
use crate::pddl::model::Problem;
use std::fmt;

/// Changes to the world under which a plan has been found and validated. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fix {
    /// What must be different.
    pub changes: Vec<Change>,
    /// Whether it is proved that there is no plan without any one of them, nor with any amount one unit less in its
    /// last digit. A fact that moves counts as one with those that it leaves.
    pub minimal: bool,
    /// A plan for the changed problem.
    pub solution: Solution,
}

/// One difference in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// A fact is true, or false, at the start.
    Fact {
        /// Such as `(road depot mill)`.
        fact: String,
        /// Its new truth.
        holds: bool,
    },
    /// A fluent starts with another value.
    Value {
        /// Such as `(fuel van)`.
        fluent: String,
        /// `None` if it had none.
        old: Option<f64>,
        /// Its new value.
        new: f64,
    },
    /// A timed change happens at another time. Times are on the original clock.
    Time {
        /// Such as `(at 50 (not (open dock)))`.
        change: String,
        /// Its old time.
        old: f64,
        /// Its new time.
        new: f64,
    },
}

impl Fix {
    /// Makes the changes. After an error, as in a problem that this fix is not for, some may have been made.
    pub fn apply(&self, problem: &mut Problem) -> Result<(), Error> {
        apply(&self.changes, problem)
    }
}

pub(super) fn apply(changes: &[Change], problem: &mut Problem) -> Result<(), Error> {
    let mut moves = Vec::new();
    for change in changes {
        match change {
            Change::Fact { fact, holds } => problem.set_fact(fact, *holds)?,
            Change::Value { fluent, new, .. } => problem.set_value(fluent, *new)?,
            Change::Time { change, new, .. } => moves.push((change, *new)),
        }
    }
    problem.move_timed_changes(&moves)
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Fact { ref fact, holds } => write!(out, "make {fact} {holds}"),
            Self::Value { ref fluent, old: None, new } => write!(out, "set {fluent} to {}", Decimal(new)),
            Self::Value { ref fluent, old: Some(old), new } => {
                let verb = if new > old { "raise" } else { "lower" };
                write!(out, "{verb} {fluent} from {} to {}", Decimal(old), Decimal(new))
            }
            Self::Time { ref change, old, new } => {
                let (amount, way) = (Decimal(difference(new, old).abs()), if new > old { "later" } else { "earlier" });
                write!(out, "move {change} {way} by {amount}, to {}", Decimal(new))
            }
        }
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.changes.iter().map(Change::to_string)).join(" and "))
    }
}
