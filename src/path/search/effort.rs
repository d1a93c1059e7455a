//! One query's account with its budget.

use crate::base::{Budget, Meter, Stop};
use crate::path::Node;

/// An expansion takes about so many of the budget's units of work.
const WORK_PER_STEP: u64 = 100;

pub(super) struct Effort<W> {
    meter: Meter,
    steps: u64,
    watch: W,
}

impl<W: FnMut(Node)> Effort<W> {
    pub(super) fn new(budget: &Budget, watch: W) -> Self {
        Self { meter: budget.meter(), steps: budget.work_limit().map_or(u64::MAX, |work| work / WORK_PER_STEP), watch }
    }

    pub(super) fn hold(&mut self, bytes: usize) -> Result<(), Stop> {
        self.meter.hold(bytes)
    }

    /// Asks leave for one step of a search that now holds `bytes`.
    #[inline]
    pub(super) fn step(&mut self, bytes: impl FnOnce() -> usize) -> Result<(), Stop> {
        if self.meter.ticks() >= self.steps {
            return Err(Stop::Work);
        }
        if self.meter.ticks() % 1024 == 1023 {
            self.meter.hold(bytes())?;
        }
        self.meter.tick()
    }

    #[inline]
    pub(super) fn expanding(&mut self, node: Node) {
        (self.watch)(node);
    }
}
