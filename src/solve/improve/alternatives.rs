//! First plans from other searches than the one that was quickest. Their plans can differ several times in cost.

use super::improver::{Attempt, Best, Method};
use crate::solve::analysis::Context;
use crate::solve::search::{Finding, Strategy};
use crate::solve::tuning;

type Start = for<'t> fn(Context<'t>, u64) -> Box<dyn Strategy + 't>;

/// The searches take turns, and one that has found the best plan so far goes again.
pub(crate) struct Alternatives {
    starts: Vec<Start>,
    turn: usize,
}

impl Alternatives {
    pub(crate) fn new(starts: Vec<Start>) -> Self {
        Self { starts, turn: 0 }
    }
}

impl<'t> Method<'t> for Alternatives {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        let Some(start) = self.starts.iter().cycle().nth(self.turn) else { return Attempt::Exhausted };
        Attempt::Search(start(best.context, best.random.u64(..)), best.period.max(tuning::ALTERNATIVE_WORK))
    }

    fn conclude(&mut self, best: &mut Best, finding: Option<Finding>) {
        let is_best = if let Some(Finding::Plan(ops)) = finding { best.offer(ops) } else { false };
        self.turn = (self.turn + usize::from(!is_best)) % self.starts.len();
    }

    fn room(&self, usual: usize) -> usize {
        usual.saturating_mul(tuning::ALTERNATIVE_ROOM)
    }
}
