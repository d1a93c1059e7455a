//! Runs further large-neighbourhood searches, with seeds of their own, while a round of improvement lasts.
//!
//! They hear of the best plan and report their own, but the round never hears of theirs. So a search that ends by itself
//! ends with the same plan on any number of threads. Under a limit on work they do not run, for the same reason.

use super::improvers::REINSERTION;
use super::run::Run;
use crate::base::{Meter, Metered};
use crate::solve::analysis::Context;
use crate::solve::improve::Improver;
use crate::solve::search::{Scored, Strategy};
use crate::solve::tuning;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) struct SpareThreads<'t> {
    context: Context<'t>,
    found: &'t (dyn Fn(&Scored) + Sync),
    chains: Vec<(Improver<'t>, Meter)>,
    is_allowed: bool,
}

impl<'t> SpareThreads<'t> {
    pub(super) fn new(context: Context<'t>, found: &'t (dyn Fn(&Scored) + Sync), run: &Run) -> Self {
        Self { context, found, chains: Vec::new(), is_allowed: run.budget.work_limit().is_none() }
    }

    /// Runs `round` on the threads that so many searches leave it.
    pub(super) fn beside<T>(
        &mut self,
        chains: usize,
        best: &Scored,
        run: &mut Run,
        round: impl FnOnce(&mut Run) -> T,
    ) -> T {
        while self.is_allowed && self.chains.len() < chains {
            let seed = !run.seed.wrapping_add(self.chains.len() as u64);
            let start = (tuning::FIRST_ANYTIME_ROUND, seed);
            let improver = |method| Improver::new(method, self.context, best.clone(), start, run.budget, self.found);
            match (REINSERTION.start)(self.context, seed) {
                Some(method) => self.chains.push((improver(method), run.budget.meter())),
                None => self.is_allowed = false,
            }
        }
        let plans = self.chains.iter().filter_map(|chain| chain.0.best());
        let best = plans.fold(best, |best, plan| if plan.score.beats(best.score) { plan } else { best }).clone();
        let (is_over, budget, threads) = (AtomicBool::new(false), run.budget, run.threads);
        let result = std::thread::scope(|scope| {
            let _ends_the_others = SetOnDrop(&is_over);
            for (chain, meter) in self.chains.iter_mut().take(chains) {
                chain.learn(&best);
                let work = || {
                    while !is_over.load(Ordering::Relaxed)
                        && budget.check().is_ok()
                        && meter.hold(chain.bytes()).is_ok()
                    {
                        chain.advance_until(chain.work() + tuning::MAX_TURN / 10);
                    }
                };
                run.threads -= usize::from(std::thread::Builder::new().spawn_scoped(scope, work).is_ok());
            }
            round(run)
        });
        run.threads = threads;
        if budget.check().is_err() {
            self.chains.iter().filter_map(|chain| chain.0.best()).for_each(self.found);
        }
        result
    }
}

/// Also after a panic, which would otherwise wait for the threads for ever.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
