//! What the operators of a temporal task stand for, and what they must be ordered by.

use super::{Expr, TICKS_PER_UNIT};
use std::sync::OnceLock;

pub(crate) type Ticks = i64;
/// Something that events can interfere over: a fact, a fluent, or the inputs of a derived predicate.
pub(crate) type Resource = u32;

/// Far beyond any time in a plan, yet safe to add up.
pub(crate) const NEVER: Ticks = 1 << 60;

/// A time that has overflowed is never reached.
pub(crate) fn to_ticks(time: f64) -> Ticks {
    if time.is_nan() { NEVER } else { ((time * TICKS_PER_UNIT).round() as Ticks).clamp(-NEVER, NEVER) }
}

/// How an event uses a resource. Uses of one kind commute, except `Exclusive` ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    Read,
    Add,
    Delete,
    Accumulate,
    Exclusive,
}

impl Use {
    #[inline]
    pub(crate) fn commutes_with(self, other: Self) -> bool {
        self == other && self != Self::Exclusive
    }
}

/// Each list is sorted by resource and names none twice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    pub(crate) start: Vec<(Resource, Use)>,
    /// What the invariant reads, with the use that cannot harm it: `Add` for a fact that it needs true, and so on.
    pub(crate) held: Vec<(Resource, Use)>,
    pub(crate) end: Vec<(Resource, Use)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Instant,
    Whole,
    Start,
    End,
    /// A timed initial literal or assignment.
    Timed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub(crate) phase: Phase,
    /// A ground action, or for `Phase::Timed` a timed change.
    pub(crate) subject: u32,
    /// Indexes `Timing::durations`, for a whole action or a start.
    pub(crate) duration: u32,
}

/// Bounds to be evaluated in the state before the start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Duration {
    pub(crate) at_least: Vec<Expr>,
    pub(crate) at_most: Vec<Expr>,
}

impl Duration {
    pub(crate) fn range(&self, values: &[f64]) -> (Ticks, Ticks) {
        let ticks = |bound: &Expr| to_ticks(bound.value(values));
        (self.at_least.iter().map(ticks).max().unwrap_or(0), self.at_most.iter().map(ticks).min().unwrap_or(NEVER))
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.at_least.iter().chain(&self.at_most).all(|bound| bound.as_constant().is_some())
    }
}

pub(crate) struct Timing<'g> {
    /// By the origin of an operator.
    pub(crate) moves: Vec<Move>,
    /// By the origin of an operator: the time that its cost charges for, in place of a makespan.
    pub(crate) charged_time: Vec<f64>,
    pub(crate) durations: Vec<Duration>,
    /// By basic fact, or `NONE`.
    pub(crate) resources: Vec<Resource>,
    /// The timed changes, each with its time and what it writes.
    pub(crate) timed: Vec<(Ticks, Vec<(Resource, Use)>)>,
    /// Ground actions under way at the start, each with the time of its end.
    pub(crate) running: Vec<(u32, Ticks)>,
    /// The gap between events that interfere.
    pub(crate) epsilon: Ticks,
    /// What the metric charges for a unit of makespan.
    pub(crate) time_weight: f64,
    /// By ground action. Most are never scheduled, so each is worked out when first asked for.
    pub(crate) footprints: Vec<OnceLock<Footprint>>,
    pub(crate) describe: Box<dyn Fn(u32) -> Footprint + Sync + 'g>,
}

impl Timing<'_> {
    #[inline]
    pub(crate) fn footprint(&self, action: u32) -> &Footprint {
        self.footprints[action as usize].get_or_init(|| (self.describe)(action))
    }

    /// Whether a sequence of operators can fail to have a schedule.
    pub(crate) fn can_fail(&self) -> bool {
        !self.timed.is_empty() || self.moves.iter().any(|step| step.phase == Phase::End)
    }
}
