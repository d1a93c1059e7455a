//! What the stages of one query share.

use crate::base::{Budget, Stop};
use crate::solve::search::Counts;
use crate::solve::task::Op;

/// Its settings, and what it has spent.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) budget: &'a Budget,
    pub(crate) threads: usize,
    pub(crate) seed: u64,
    /// The most work to spend on searching.
    pub(crate) allowance: u64,
    /// Whether a first plan is made cheaper.
    pub(crate) polishes: bool,
    /// Whether the first search is guided by the costs of steps.
    pub(crate) heeds_costs: bool,
    /// Hears of the first plan, before it is improved.
    pub(crate) first_plan: &'a (dyn Fn(&[Op]) + Sync),
    /// Gets a turn between the stages, for a plan that it finds by other means.
    pub(crate) outside_search: &'a (dyn Fn() -> Result<Option<Vec<Op>>, Stop> + Sync),
    /// Hears of states that came close to the goal, when a limit has ended the search.
    pub(crate) nearest: &'a (dyn Fn(&[u64]) + Sync),
    pub(crate) report: &'a (dyn Fn(Counts) + Sync),
    pub(crate) work: u64,
    pub(crate) counts: Counts,
    /// Whether inserting jobs has come near to a plan, so that it is worth a share of the second stage.
    pub(crate) has_jobs: bool,
    /// What made the last finding.
    pub(crate) finder: Option<&'static str>,
}

impl<'a> Run<'a> {
    /// On one thread, within the budget's limit on work.
    pub(crate) fn new(budget: &'a Budget) -> Self {
        let (allowance, counts) = (budget.work_limit().unwrap_or(u64::MAX), Counts::default());
        Self {
            budget,
            threads: 1,
            seed: 0,
            allowance,
            polishes: true,
            heeds_costs: false,
            first_plan: &|_| {},
            outside_search: &|| Ok(None),
            nearest: &|_| {},
            report: &|_| {},
            work: 0,
            counts,
            has_jobs: false,
            finder: None,
        }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.work >= self.allowance
    }
}
