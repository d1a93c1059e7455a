//! Runs one method of improvement as a search that the scheduler can pause.

use super::tidy::tidied;
use crate::base::{Budget, Meter, Metered};
use crate::solve::analysis::Context;
use crate::solve::search::{Counts, Finding, Scored, Strategy};
use crate::solve::task::Op;
use crate::solve::tuning;

/// The best plan that a method knows, and its account of work.
pub(crate) struct Best<'t> {
    pub(super) context: Context<'t>,
    pub(super) plan: Scored,
    /// Work comes in periods that double, and a method sizes its attempts by the present one.
    pub(super) period: u64,
    pub(super) left: u64,
    pub(super) random: fastrand::Rng,
    pub(super) meter: Meter,
    found: &'t (dyn Fn(&Scored) + Sync),
    work: u64,
    /// The work from which the plan is to be reported, if it has not been.
    report_at: Option<u64>,
}

impl Best<'_> {
    pub(super) fn spend(&mut self, work: u64) {
        (self.left, self.work) = (self.left.saturating_sub(work), self.work + work);
        if self.report_at.take_if(|at| *at <= self.work).is_some() {
            (self.found)(&self.plan);
        }
    }

    /// The bytes that one attempt may hold. They grow with the work, so that a long run can still be complete.
    pub(super) fn room(&self) -> usize {
        tuning::ATTEMPT_BYTES.saturating_add(self.work as usize / tuning::WORK_PER_ATTEMPT_BYTE)
    }

    /// Takes a better plan as it is. Such plans come in runs, so it is reported only after a while.
    pub(super) fn keep(&mut self, better: Scored) {
        self.report_at.get_or_insert(self.work + tuning::REPORT_DELAY.of(better.ops.len() as u64));
        self.plan = better;
    }

    /// Tidies a plan, and says whether it is the new best.
    pub(super) fn offer(&mut self, ops: Vec<Op>) -> bool {
        if ops == self.plan.ops {
            return false;
        }
        // Tidying is quadratic, and one long plan must not take the whole period.
        let (steps, most) = (ops.len() as u64, self.left / 2 + tuning::MIN_TIDYING_WORK);
        let tidied = tidied(self.context.view, ops, most, &mut self.meter);
        self.spend(most.min(steps * (200 + steps * 10)));
        let Some(better) = tidied.filter(|plan| plan.score.beats(self.plan.score)) else { return false };
        (self.found)(&better);
        self.plan = better;
        true
    }
}

pub(crate) enum Attempt<'t> {
    /// A search, and the work that it may do.
    Search(Box<dyn Strategy + 't>, u64),
    /// The method has done its own work.
    Done,
    /// Nothing is left to try.
    Exhausted,
}

pub(crate) trait Method<'t>: Send {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t>;

    /// The bytes that one of its searches may hold.
    fn room(&self, usual: usize) -> usize {
        usual
    }

    fn suits_the_task(&self) -> bool {
        false
    }

    /// What it holds between attempts.
    fn bytes(&self) -> usize {
        0
    }

    /// Hears how a search has ended. `None` says that its work ran out.
    fn conclude(&mut self, best: &mut Best, finding: Option<Finding>) {
        if let Some(Finding::Plan(ops)) = finding {
            best.offer(ops);
        }
    }
}

pub(crate) struct Improver<'t> {
    method: Box<dyn Method<'t> + 't>,
    best: Best<'t>,
    search: Option<(Box<dyn Strategy + 't>, u64)>,
    counts: Counts,
}

impl<'t> Improver<'t> {
    /// `found` is told of every plan that beats the best that this improver knew.
    pub(crate) fn new(
        method: Box<dyn Method<'t> + 't>,
        context: Context<'t>,
        plan: Scored,
        (period, seed): (u64, u64),
        budget: &Budget,
        found: &'t (dyn Fn(&Scored) + Sync),
    ) -> Self {
        let (random, meter) = (fastrand::Rng::with_seed(seed), budget.meter());
        let best = Best { context, plan, period, left: period, random, meter, found, work: 0, report_at: None };
        Self { method, best, search: None, counts: Counts::default() }
    }
}

impl Strategy for Improver<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let best = &mut self.best;
        if let Some((search, most)) = &mut self.search {
            let finding = search.advance();
            if finding.is_some() || search.work() >= *most || search.bytes() > self.method.room(best.room()) {
                self.counts = self.counts + search.counts();
                best.spend(search.work() + tuning::ATTEMPT_WORK.of(best.context.view.task.size()));
                self.search = None;
                self.method.conclude(best, finding);
            }
            return None;
        }
        if best.left == 0 {
            best.period = (2 * best.period).clamp(8, 1 << 59);
            best.left = best.period;
        }
        match self.method.attempt(best) {
            Attempt::Search(search, most) => self.search = Some((search, most)),
            Attempt::Done => {}
            Attempt::Exhausted => return Some(Finding::GaveUp),
        }
        None
    }

    fn counts(&self) -> Counts {
        // An estimate says nothing of how an improvement is going.
        Counts {
            best_estimate: u32::MAX,
            ..self.search.iter().fold(self.counts, |sum, search| sum + search.0.counts())
        }
    }

    fn best(&self) -> Option<&Scored> {
        Some(&self.best.plan)
    }

    fn suits_the_task(&self) -> bool {
        self.method.suits_the_task()
    }

    fn learn(&mut self, best: &Scored) {
        if best.score.beats(self.best.plan.score) {
            self.best.plan.clone_from(best);
        }
    }
}

impl Metered for Improver<'_> {
    #[inline]
    fn work(&self) -> u64 {
        self.best.work + self.search.as_ref().map_or(0, |search| search.0.work())
    }

    fn bytes(&self) -> usize {
        self.search.as_ref().map_or(0, |search| search.0.bytes()) + self.method.bytes()
    }
}
