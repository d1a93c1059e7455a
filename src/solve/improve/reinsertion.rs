//! Large-neighbourhood search as a method of improvement. It begins with drafts of its own, and then each period is
//! one cooling, from the best plan.

use super::improver::{Attempt, Best, Method};
use crate::base::{Metered, Score};
use crate::solve::analysis::Context;
use crate::solve::construct::{Lns, Outcome};
use crate::solve::search::Scored;
use crate::solve::tuning;

pub(crate) struct Reinsertion<'t> {
    lns: Lns<'t>,
    /// Whether it stops once it gains little.
    is_brief: bool,
    /// The drafts that it is yet to build from nothing, the one in hand included.
    drafts: u32,
    /// Whether its first draft was of use, once that is known.
    fits: Option<bool>,
    /// The work of the search that has been booked.
    booked: u64,
    /// That of the present cooling, or zero.
    period: u64,
    /// The last trial by which it had gained enough to go on, and its best score then.
    progress: (u64, Score),
    /// The work by which a brief search ends at the latest.
    limit: u64,
}

impl<'t> Reinsertion<'t> {
    /// `None` if the task has no jobs.
    pub(crate) fn new(context: Context<'t>, seed: u64, drafts: u32, is_brief: bool) -> Option<Self> {
        let lns = Lns::new(context.model()?, seed);
        Some(Self {
            lns,
            is_brief,
            drafts,
            fits: None,
            booked: 0,
            period: 0,
            progress: (0, Score::WORST),
            limit: u64::MAX,
        })
    }

    fn begin_period(&mut self, best: &mut Best) {
        let [least, most] = tuning::FIRST_TEMPERATURES.map(|it| it * 1.0);
        // A draft of its own has the structure that it can improve, even if it is a little dearer or misses a goal.
        let is_completing = self.lns.unserved() > 0 && self.lns.trials < tuning::COMPLETING_TRIALS;
        if self.fits != Some(true) || !is_completing && (self.period > 0 || !self.is_brief) {
            self.lns.adopt(&best.plan.ops, best.plan.score);
        }
        match self.is_brief {
            true => self.lns.cool(u64::MAX, tuning::BRIEF_TEMPERATURE),
            false => self.lns.cool(best.left, least * (most / least).powf(best.random.f64())),
        }
        (self.period, self.limit) = (best.period, tuning::TRIAL_WORK.of(self.lns.work()).max(best.period));
    }

    /// Each worthwhile gain earns as many trials again as have gone before.
    fn has_stalled(&mut self) -> bool {
        let ((trial, score), now) = (self.progress, self.lns.best());
        if now.0 + tuning::WORTHWHILE_GAIN * now.0.abs() < score.0 {
            self.progress = (self.lns.trials, now);
        }
        self.booked > self.limit
            || self.lns.trials
                > (2.0 * trial as f64) as u64
                    + tuning::EARNED_TRIALS as f64 as u64
                    + (tuning::EARNED_TRIALS_PER_SERVICE * self.lns.services() as f64) as u64
    }
}

impl<'t> Method<'t> for Reinsertion<'t> {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        if self.drafts == 0 && (self.period == 0 || self.period != best.period && !self.is_brief) {
            self.begin_period(best);
        }
        let outcome = self.lns.advance();
        if let Outcome::Best(score) = outcome
            && score.beats(best.plan.score)
        {
            best.keep(Scored { ops: self.lns.ops(), score });
        }
        best.spend(self.lns.work() - std::mem::replace(&mut self.booked, self.lns.work()));
        if self.drafts == 0 {
            return if self.is_brief && self.has_stalled() { Attempt::Exhausted } else { Attempt::Done };
        }
        // A draft that is far dearer than a plan of the other searches shows that the task has no such structure.
        let bound = best.plan.score.0 + tuning::DEAR_DRAFT * best.plan.score.0.abs();
        let is_unfit = matches!(outcome, Outcome::Hopeless) || self.lns.cost() > bound && self.lns.best().0 > bound;
        if is_unfit && self.is_brief {
            return Attempt::Exhausted;
        } else if is_unfit || !self.lns.is_building() {
            self.fits.get_or_insert(!is_unfit);
            self.drafts = if is_unfit { 0 } else { self.drafts - 1 };
            if self.drafts > 0 {
                self.lns.rebuild();
            } else if is_unfit {
                self.lns.adopt(&best.plan.ops, best.plan.score);
            }
        }
        Attempt::Done
    }

    fn suits_the_task(&self) -> bool {
        self.fits != Some(false)
    }

    fn bytes(&self) -> usize {
        self.lns.bytes()
    }
}
