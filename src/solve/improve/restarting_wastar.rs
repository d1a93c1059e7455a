//! Restarting weighted A* (Richter, Thayer and Ruml 2010): searches below the best cost, with a weight that falls at
//! each success. Ours also restarts from the first weight when a search has used up its period.

use super::improver::{Attempt, Best, Method};
use crate::solve::search::{Config, Finding, LazyGbfs};
use crate::solve::tuning;

#[derive(Default)]
pub(crate) struct RestartingWastar {
    successes: usize,
    exhausted: bool,
}

impl<'t> Method<'t> for RestartingWastar {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        if self.exhausted {
            return Attempt::Exhausted;
        }
        let weight = tuning::FALLING_WEIGHTS.get(self.successes).copied().unwrap_or(1);
        let config = Config::weighted_astar(best.context, weight, Some(best.plan.score));
        Attempt::Search(Box::new(LazyGbfs::new(best.context, config, best.random.u64(..))), best.left)
    }

    fn conclude(&mut self, best: &mut Best, finding: Option<Finding>) {
        match finding {
            // Another search may have overtaken this plan meanwhile, which is no reason to stop.
            Some(Finding::Plan(ops)) => (_, self.successes) = (best.offer(ops), self.successes + 1),
            Some(Finding::Exhausted | Finding::GaveUp) => self.exhausted = true,
            None => self.successes = 0,
        }
    }
}
