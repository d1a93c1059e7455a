//! A plan that is found and improved beside a search for a proof. It prunes that search, and is the answer at a limit.

use super::catalog::Search;
use super::improvers::{METHODS, exchange, improvers};
use super::run::Run;
use super::satisficing::find_plan;
use super::scheduler::Scheduler;
use crate::base::Transform;
use crate::solve::analysis::{Tables, TaskView};
use crate::solve::improve::score_of;
use crate::solve::search::{Finding, Scored};
use crate::solve::transform::Pruned;
use std::cell::OnceCell;

pub(super) struct UpperBound<'t> {
    pruned: &'t Pruned<'t>,
    tables: &'t OnceCell<Tables<'t>>,
    best: Option<(Scored, Scheduler<'t>)>,
    /// All the work that it has been offered.
    offered: u64,
}

impl<'t> UpperBound<'t> {
    pub(super) fn new(pruned: &'t Pruned, tables: &'t OnceCell<Tables<'t>>) -> Self {
        Self { pruned, tables, best: None, offered: 0 }
    }

    /// Gives the best plan so far for the pruned task. A limit that cuts in now is met again by the caller.
    pub(super) fn lower(&mut self, allowance: u64, outer: &Run<'t>) -> Option<&Scored> {
        self.offered += allowance;
        let run = |allowance| Run { allowance, seed: outer.seed, threads: outer.threads, ..Run::new(outer.budget) };
        if self.best.is_none() {
            let view = TaskView::new(self.pruned.task(), None);
            let (Finding::Plan(ops), _) = find_plan(view, Search::Auto, &mut run(self.offered)).ok()? else {
                return None;
            };
            let first = Scored { score: score_of(view, &ops)?, ops };
            let tables = Tables::full(self.pruned.view(view), &self.pruned.groups, outer.threads, outer.budget).ok()?;
            let context = self.tables.get_or_init(|| tables).context();
            let scheduler = improvers(&METHODS, context, (&first, allowance), &|_| {}, &run(allowance));
            self.best = Some((first, scheduler));
        }
        let (best, scheduler) = self.best.as_mut()?;
        let _ = scheduler.run(&mut run(allowance), allowance);
        exchange(scheduler, best);
        Some(best)
    }
}
