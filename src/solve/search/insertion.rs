//! Builds a plan by inserting one job after another, and goes on to rebuild parts of it while some goal does not fit.

use super::strategy::{Counts, Finding, Strategy};
use crate::base::Metered;
use crate::solve::analysis::Context;
use crate::solve::construct::{Lns, Outcome};
use crate::solve::tuning;

pub(crate) struct Insertion<'t> {
    /// `None` if the task has no roles.
    lns: Option<Lns<'t>>,
    is_brief: bool,
    /// The work by which the first draft was complete.
    drafted_by: u64,
    /// The fewest goals that a draft has missed, and the trial and the work that it took.
    record: (usize, u64, u64),
}

impl<'t> Insertion<'t> {
    pub(crate) fn new(context: Context<'t>, seed: u64) -> Self {
        let mut lns = context.model().map(|model| Lns::new(model, None, seed));
        lns.iter_mut().for_each(|lns| lns.cool(u64::MAX, 1.0));
        Self { lns, is_brief: false, drafted_by: 0, record: (usize::MAX, 0, 0) }
    }

    /// Lets it give up once it has gained no goal for as long as the first draft took.
    pub(crate) fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }
}

impl Strategy for Insertion<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let Some(lns) = &mut self.lns else { return Some(Finding::GaveUp) };
        match lns.advance() {
            Outcome::Best(_) => return Some(Finding::Plan(lns.ops())),
            Outcome::Hopeless => return Some(Finding::GaveUp),
            Outcome::Nothing if lns.is_building() => return None,
            Outcome::Nothing => {}
        }
        if self.drafted_by == 0 {
            self.drafted_by = lns.work();
        }
        if lns.unserved().len() < self.record.0 {
            self.record = (lns.unserved().len(), lns.trials, lns.work());
        }
        // The nearer it has come, the longer it goes on.
        let (missed, trial, work) = self.record;
        let patience = (tuning::INSERTION_PATIENCE / missed.max(1) as u64).max(tuning::EARNED_TRIALS.of(0));
        let has_stalled =
            if self.is_brief { lns.work() > work + self.drafted_by } else { lns.trials > 2 * trial + patience };
        (has_stalled && lns.trials > 0).then_some(Finding::GaveUp)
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
