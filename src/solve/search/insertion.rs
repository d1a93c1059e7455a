//! Builds a plan by inserting one job after another, and goes on to rebuild parts of it while some goal does not fit.

use super::strategy::{Counts, Finding, Strategy};
use crate::base::Metered;
use crate::solve::analysis::Context;
use crate::solve::construct::{Lns, Outcome};
use crate::solve::tuning;

pub(crate) struct Insertion<'t> {
    /// `None` if the task has no jobs.
    lns: Option<Lns<'t>>,
    /// The fewest goals that a draft has missed, and the trial that it came from.
    record: (usize, u64),
    /// If it is to give up early, the work by which the first draft was complete.
    drafted_by: Option<u64>,
}

impl<'t> Insertion<'t> {
    pub(crate) fn new(context: Context<'t>, seed: u64) -> Self {
        let mut lns = context.model().map(|model| Lns::new(model, seed));
        lns.iter_mut().for_each(|lns| lns.cool(u64::MAX, 1.0));
        Self { lns, record: (usize::MAX, 0), drafted_by: None }
    }

    /// Lets it go on for only as long again as the first draft takes.
    pub(crate) fn brief(self) -> Self {
        Self { drafted_by: Some(0), ..self }
    }
}

impl Strategy for Insertion<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let Some(lns) = &mut self.lns else { return Some(Finding::GaveUp) };
        match lns.advance() {
            Outcome::Best(_) => return Some(Finding::Plan(lns.ops())),
            Outcome::Hopeless => return Some(Finding::GaveUp),
            Outcome::Nothing if !lns.is_building() && lns.unserved() < self.record.0 => {
                self.record = (lns.unserved(), lns.trials);
            }
            Outcome::Nothing => {}
        }
        match &mut self.drafted_by {
            Some(work) if lns.trials == 0 => *work = lns.work(),
            Some(work) if lns.work() > 2 * *work => return Some(Finding::GaveUp),
            _ => {}
        }
        // The nearer it has come, the longer it goes on.
        let patience = tuning::INSERTION_PATIENCE / (self.record.0 as u64).saturating_pow(2).max(1);
        (!lns.is_building() && lns.trials > 2 * self.record.1 + patience.max(50)).then_some(Finding::GaveUp)
    }

    fn counts(&self) -> Counts {
        Counts { expanded: self.lns.as_ref().map_or(0, |lns| lns.trials), ..Counts::default() }
    }
}

impl Metered for Insertion<'_> {
    fn work(&self) -> u64 {
        self.lns.as_ref().map_or(0, Lns::work)
    }

    fn bytes(&self) -> usize {
        self.lns.as_ref().map_or(0, Lns::bytes)
    }
}
