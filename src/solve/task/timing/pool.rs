//! Renewable resources: numbers that steps only borrow, as they do workers or power.
//!
//! Each unit of a pool passes from one step to the next, as in the chaining of Policella et al. (2007). So steps overlap
//! for as long as there are units, where a plain fluent would put them one after another.

use super::Ticks;
use crate::solve::task::Var;
use smallvec::SmallVec;

/// Amounts that differ by less are equal.
const SLIVER: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pool {
    pub(crate) var: Var,
    pub(crate) capacity: f64,
}

/// What a step holds from its start to its end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Loan {
    /// Indexes `Timing::pools`.
    pub(crate) pool: u32,
    pub(crate) amount: f64,
}

/// The units of a pool, in lots, each with what it waits for.
#[derive(Clone, Debug)]
pub(crate) struct Units<T>(SmallVec<[(T, f64); 8]>);

impl<T: Copy> Units<T> {
    pub(crate) fn new(pool: Pool, first: T) -> Self {
        Self([(first, pool.capacity)].into_iter().collect())
    }

    /// The least time by which so many units are free.
    pub(crate) fn free_by(&mut self, amount: f64, time: impl Fn(T) -> Ticks) -> Ticks {
        self.0.sort_by_key(|lot| time(lot.0));
        let mut left = amount;
        let is_last = |lot: &&(T, f64)| {
            left -= lot.1;
            left <= SLIVER * amount
        };
        self.0.iter().find(is_last).or(self.0.last()).map_or(0, |lot| time(lot.0))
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
        let (start, mut left) = (self.free_by(amount, &time).max(ready), amount);
        for lot in self.0.iter_mut().rev().filter(|lot| time(lot.0) <= start) {
            if left > SLIVER * amount {
                let taken = left.min(lot.1);
                (left, lot.1) = (left - taken, lot.1 - taken);
                each(lot.0);
            }
        }
        self.0.retain(|lot| lot.1 > SLIVER * amount);
        self.0.push((next, amount));
    }
}
