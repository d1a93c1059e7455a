//! A prover whose set-up is paid for in advance, so that a task which is solved soon never pays for it.

use crate::base::Metered;
use crate::solve::search::{Counts, Finding, Strategy};
use crate::solve::task::Op;
use crate::solve::tuning;

type Started<'t> = Result<Box<dyn Strategy + 't>, Finding>;
/// Turns a plan for the prover's own task into one for the line-up's, if it can.
type MapBack<'t> = Box<dyn Fn(Vec<Op>) -> Option<Vec<Op>> + Send + 't>;

pub(crate) struct Deferred<'t> {
    price: u64,
    paid: u64,
    start: Option<Box<dyn FnOnce() -> Started<'t> + Send + 't>>,
    search: Option<Box<dyn Strategy + 't>>,
    map_back: MapBack<'t>,
}

impl<'t> Deferred<'t> {
    /// It counts `price` work while doing nothing. Then `start` gives a search, or a finding at once.
    pub(crate) fn new(price: u64, start: impl FnOnce() -> Started<'t> + Send + 't) -> Self {
        Self { price, paid: 0, start: Some(Box::new(start)), search: None, map_back: Box::new(Some) }
    }

    #[cfg(test)]
    pub(crate) fn price(&self) -> u64 {
        self.price
    }

    pub(crate) fn mapping_back(self, map_back: impl Fn(Vec<Op>) -> Option<Vec<Op>> + Send + 't) -> Self {
        Self { map_back: Box::new(map_back), ..self }
    }
}

impl Strategy for Deferred<'_> {
    fn advance(&mut self) -> Option<Finding> {
        self.advance_until(self.work() + tuning::MIN_TURN)
    }

    fn advance_until(&mut self, work: u64) -> Option<Finding> {
        self.paid = self.paid.max(work.min(self.price));
        match self.start.take_if(|_| work > self.price).map(|start| start()) {
            Some(Ok(search)) => self.search = Some(search),
            Some(Err(finding)) => return Some(finding),
            None => {}
        }
        Some(match self.search.as_mut()?.advance_until(work.saturating_sub(self.price))? {
            Finding::Plan(ops) => (self.map_back)(ops).map_or(Finding::GaveUp, Finding::Plan),
            other => other,
        })
    }

    fn counts(&self) -> Counts {
        self.search.as_ref().map(|search| search.counts()).unwrap_or_default()
    }
}

impl Metered for Deferred<'_> {
    fn work(&self) -> u64 {
        self.paid + self.search.as_ref().map_or(0, |search| search.work())
    }

    fn bytes(&self) -> usize {
        self.search.as_ref().map_or(0, |search| search.bytes())
    }
}
