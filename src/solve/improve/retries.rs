//! Cost-sensitive greedy searches from scratch: first as they are, then with random choices.

use super::improver::{Attempt, Best, Method};
use crate::solve::search::{Config, LazyGbfs};
use crate::solve::tuning;

pub(crate) struct Retries {
    lookahead: bool,
    /// The runs in this period, and how many there may be.
    runs: u32,
    most: u32,
}

impl Retries {
    pub(crate) fn new(lookahead: bool, most: u32) -> Self {
        Self { lookahead, runs: 0, most }
    }
}

impl<'t> Method<'t> for Retries {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        let config =
            if self.lookahead { Config::cost_sensitive_lookahead(None) } else { Config::cost_sensitive(best.context) };
        self.runs = if best.left == best.period { 1 } else { self.runs + 1 };
        if self.runs > self.most {
            return Attempt::Exhausted;
        }
        let config = if self.runs == 1 { config } else { config.randomised() };
        let part = if self.runs <= 2 { tuning::FIRST_RETRY_PART } else { tuning::LATER_RETRY_PART };
        Attempt::Search(
            Box::new(LazyGbfs::new(best.context, config, best.random.u64(..))),
            best.left.min((best.period as f64 * part) as u64),
        )
    }
}
