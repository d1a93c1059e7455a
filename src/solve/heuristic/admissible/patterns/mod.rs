//! Pattern databases under saturated cost partitioning, built while the search runs.
//!
//! Building takes a fixed part of the work, so an easy task gets a few small patterns and a hard one many large
//! ones. It goes in rounds of growing length. Each adds patterns, then makes partitionings for the states that
//! the search is at, and keeps those that raise the estimate there.

mod cegar;
mod pool;
mod projection;
mod systematic;

use super::estimator::{Estimator, Visit};
use crate::base::{Budget, Metered};
use crate::solve::analysis::variables::{Value, Variables};
use crate::solve::analysis::{Price, Prices};
use crate::solve::task::{Op, State};
use crate::solve::tuning;
use pool::{Partitioning, Pool};

/// What the search itself spends on a state, roughly.
const WORK_PER_STATE: u64 = 250;

struct Kept {
    partitioning: Partitioning,
    /// Whether it has given the highest estimate of some state since the round began.
    useful: bool,
}

pub(crate) struct PatternDatabases<'t> {
    pool: Pool<'t>,
    kept: Vec<Kept>,
    /// The partitioning that was best for the last full bound.
    best: usize,
    values: Vec<Value>,
    /// The work allowed to the present round, and the pool's work at which that is spent.
    round: u64,
    round_ends: u64,
    /// The work of the search so far, and at which to build again.
    served: u64,
    next_build: u64,
    lookup_work: u64,
}

impl<'t> PatternDatabases<'t> {
    pub(crate) fn new(variables: &'t Variables, prices: &'t Prices, seed: u64, budget: &'t Budget) -> Self {
        Self {
            pool: Pool::new(variables, &prices.of, seed, budget),
            kept: Vec::new(),
            best: 0,
            values: Vec::new(),
            round: tuning::FIRST_PATTERN_ROUND.of(variables.task.size()),
            round_ends: 0,
            served: 0,
            next_build: 0,
            lookup_work: 0,
        }
    }

    fn begin_round(&mut self) {
        self.kept.retain_mut(|kept| std::mem::take(&mut kept.useful));
        self.pool.keep_used(self.kept.iter().map(|kept| &kept.partitioning));
        self.round = (self.round * 2).min(tuning::MAX_PATTERN_ROUND);
        self.round_ends = self.pool.work + self.round;
        systematic::add_small_patterns(
            &mut self.pool,
            self.round / 4,
            (self.round / tuning::WORK_PER_SMALL_PATTERN_ENTRY) as usize,
        );
        cegar::add_large_patterns(
            &mut self.pool,
            self.round / 4,
            (self.round / tuning::WORK_PER_LARGE_PATTERN_ENTRY) as usize,
        );
    }

    fn build(&mut self) {
        let before = self.pool.work;
        if before >= self.round_ends {
            self.begin_round();
        }
        let partitioning = self.pool.partition(&self.values);
        if partitioning.estimate(&self.values) > self.highest() {
            self.kept.push(Kept { partitioning, useful: true });
        }
        let pause =
            if self.round < tuning::MAX_PATTERN_ROUND { 1 } else { 1 + self.pool.work / tuning::MAX_PATTERN_ROUND };
        self.next_build = self.served + (self.pool.work - before + 1000) * pause * 3 / 2;
    }

    /// Newer partitionings win ties, so that those which they supersede are dropped.
    fn highest(&mut self) -> Price {
        let estimates = self.kept.iter().map(|kept| kept.partitioning.estimate(&self.values));
        let (estimate, best) = estimates.zip(0..).max().unwrap_or((0, 0));
        self.best = best;
        self.kept.get_mut(best).into_iter().for_each(|kept| kept.useful = true);
        self.book(self.kept.iter().map(|kept| kept.partitioning.work).sum());
        estimate
    }

    #[inline]
    fn book(&mut self, lookups: u64) {
        let work = lookups + 2 * self.values.len() as u64;
        self.lookup_work += work;
        self.served += work + WORK_PER_STATE;
    }
}

impl Estimator for PatternDatabases<'_> {
    fn full_bound(&mut self, _: Visit, state: &State) -> Price {
        self.pool.variables.read(state, &mut self.values);
        if self.served >= self.next_build {
            self.build();
        }
        self.highest()
    }

    #[inline]
    fn quick_bound(&mut self, _: Op, state: &State) -> Price {
        self.pool.variables.read(state, &mut self.values);
        let best = self.kept.get(self.best).map(|kept| &kept.partitioning);
        let (estimate, work) = best.map_or((0, 0), |best| (best.estimate(&self.values), best.work));
        self.book(work);
        estimate
    }
}

impl Metered for PatternDatabases<'_> {
    fn work(&self) -> u64 {
        self.pool.work + self.lookup_work
    }

    fn bytes(&self) -> usize {
        self.pool.bytes + self.kept.iter().map(|kept| kept.partitioning.bytes()).sum::<usize>()
    }
}
