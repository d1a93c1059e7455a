//! Renewable resources: numbers that steps only borrow, as they do workers or power.
//!
//! Each unit of a pool passes from one step to the next, as in the chaining of Policella et al. (2007). So steps overlap
//! for as long as there are units, where a plain fluent would put them one after another.

use super::Ticks;
use crate::base::arithmetic::sum;
use crate::solve::task::Var;
use smallvec::SmallVec;

/// Amounts that differ by less are equal.
const SLIVER: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pool {
    pub(crate) var: Var,
    /// At first, and at most as far as is known.
    pub(crate) capacity: f64,
    pub(crate) most: f64,
    pub(crate) has_timed_changes: bool,
}

/// What a step holds from its start to its end. One that uses a pool in any other way holds all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Loan {
    /// Indexes `Timing::pools`.
    pub(crate) pool: u32,
    pub(crate) amount: f64,
    pub(crate) resize: Option<Resize>,
}

/// What a step that holds a whole pool does to its capacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Resize {
    By(f64),
    To(f64),
}

impl Resize {
    pub(crate) fn applied_to(self, capacity: f64) -> f64 {
        match self {
            Self::By(change) => sum(capacity, change),
            Self::To(capacity) => capacity,
        }
    }
}

/// The units of a pool, in lots, each with what it waits for.
#[derive(Clone, Debug)]
pub(crate) struct Units<T> {
    lots: SmallVec<[(T, f64); 8]>,
    capacity: f64,
}

impl<T: Copy> Units<T> {
    pub(crate) fn new(capacity: f64, first: T) -> Self {
        Self { lots: [(first, capacity)].into_iter().collect(), capacity }
    }

    /// Takes these lots out of the first, which must be large enough.
    pub(crate) fn lending(mut self, lots: impl Iterator<Item = (T, f64)>) -> Self {
        for lot in lots {
            self.lots[0].1 = sum(self.lots[0].1, -lot.1);
            self.lots.push(lot);
        }
        self
    }

    /// For after a step that has taken all the units.
    pub(crate) fn resize(&mut self, resize: Option<Resize>) {
        if let Some(resize) = resize {
            *self = Self::new(resize.applied_to(self.capacity), self.lots[0].0);
        }
    }

    /// The least time by which so many units are free.
    pub(crate) fn free_by(&mut self, amount: f64, time: impl Fn(T) -> Ticks) -> Ticks {
        self.lots.sort_by_key(|lot| time(lot.0));
        let amount = amount.min(self.capacity);
        let mut left = amount;
        let is_last = |lot: &&(T, f64)| {
            left -= lot.1;
            left <= SLIVER * amount
        };
        self.lots.iter().find(is_last).or(self.lots.last()).map_or(0, |lot| time(lot.0))
    }

    /// Hands `each` the lots that a step takes, and lets their units wait for `next`. Of the lots that are free when it
    /// can start, from `ready` on, it takes those that are free last.
    pub(crate) fn pass(
        &mut self,
        (amount, next): (f64, T),
        ready: Ticks,
        time: impl Fn(T) -> Ticks,
        mut each: impl FnMut(T),
    ) {
        if amount >= self.capacity {
            self.lots.iter().for_each(|lot| each(lot.0));
            return *self = Self::new(self.capacity, next);
        }
        let (start, mut left) = (self.free_by(amount, &time).max(ready), amount);
        for lot in self.lots.iter_mut().rev().filter(|lot| time(lot.0) <= start) {
            if left > SLIVER * amount {
                let taken = left.min(lot.1);
                (left, lot.1) = (left - taken, lot.1 - taken);
                each(lot.0);
            }
        }
        self.lots.retain(|lot| lot.1 > SLIVER * amount);
        self.lots.push((next, amount));
    }
}
