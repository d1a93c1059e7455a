//! Large-neighbourhood search as a method of improvement.
//!
//! It begins with a draft of its own. Then each cooling starts from the best plan, hotter after each that has gained
//! nothing, and in the end from a new draft.

use super::improver::{Attempt, Best, Method};
use crate::base::{Metered, Score};
use crate::solve::analysis::Context;
use crate::solve::construct::{Lns, Outcome};
use crate::solve::search::Scored;
use crate::solve::tuning;

/// How long it goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Until it gains little. Without `drafts`, it starts from the plan that it is given.
    Brief {
        drafts: bool,
    },
    Unlimited,
}

pub(crate) struct Reinsertion<'t> {
    lns: Lns<'t>,
    effort: Effort,
    /// Whether its first draft was of use, once that is known.
    fits: Option<bool>,
    /// The work of the search that has been booked.
    booked: u64,
    /// The length of the present cooling, the work at which it ends, and the best score before it.
    cooling: (u64, u64, Score),
    fruitless: i32,
    /// The last trial by which it had gained enough to go on, and its best score then.
    progress: (u64, Score),
}

impl<'t> Reinsertion<'t> {
    /// `None` if the task has fewer than two jobs.
    pub(crate) fn new(context: Context<'t>, seed: u64, effort: Effort) -> Option<Self> {
        let lns = Lns::new(context.model().filter(|model| model.roles.has_several_jobs)?, None, seed);
        let (cooling, progress) = ((0, 0, Score::WORST), (0, Score::WORST));
        Some(Self { lns, effort, fits: None, booked: 0, cooling, fruitless: 0, progress })
    }

    /// Says whether to go on.
    fn check_draft(&mut self, best: &mut Best, outcome: Outcome) -> bool {
        // A first draft that is far dearer than a plan of the other searches shows that the task has no such structure.
        let excess = if self.effort == Effort::Unlimited { tuning::DEAR_ANYTIME_DRAFT } else { tuning::DEAR_DRAFT };
        let bound = best.plan.score.0 + excess * best.plan.score.0.abs();
        let is_dear = self.fits.is_none() && self.lns.cost() > bound;
        if is_dear || matches!(outcome, Outcome::Hopeless) {
            self.fits.get_or_insert(false);
            if self.effort != Effort::Unlimited {
                return false;
            }
            self.begin_cooling(best, true);
        } else if !self.lns.is_building() {
            // Its own draft has the structure that it can improve, even if it is a little dearer or misses a goal.
            let is_first = self.fits.replace(true).is_none();
            self.begin_cooling(best, is_first && self.effort == Effort::Unlimited && self.lns.unserved().is_empty());
        }
        true
    }

    fn begin_cooling(&mut self, best: &mut Best, from_best: bool) {
        if from_best {
            self.lns.adopt(&best.plan.ops, best.plan.score);
        }
        let ([least, most], work) = (tuning::FIRST_TEMPERATURES, self.lns.work());
        let length = if self.effort == Effort::Unlimited {
            let length = (self.cooling.0 as f64 * tuning::COOLING_GROWTH) as u64;
            let length = length.max(tuning::FIRST_COOLING).max(if self.cooling.0 == 0 { work } else { 0 });
            self.lns
                .cool(length, least * (most / least).powf(best.random.f64()) * tuning::REHEATING.powi(self.fruitless));
            length
        } else {
            self.lns.cool(u64::MAX, tuning::BRIEF_TEMPERATURE);
            tuning::TRIAL_WORK.of(work).max(best.period)
        };
        self.cooling = (length, work.saturating_add(length), best.plan.score);
    }

    fn end_cooling(&mut self, best: &mut Best) {
        self.fruitless = if best.plan.score.beats(self.cooling.2) { 0 } else { self.fruitless + 1 };
        if self.fruitless >= tuning::FRUITLESS_COOLINGS {
            self.fruitless = 0;
            if self.fits == Some(true) {
                return self.lns.rebuild();
            }
        }
        self.begin_cooling(best, true);
    }

    /// Each worthwhile gain earns as many trials again as have gone before.
    fn has_stalled(&mut self) -> bool {
        let now = self.lns.best();
        if now.0 + tuning::WORTHWHILE_GAIN * now.0.abs() < self.progress.1.0 {
            self.progress = (self.lns.trials, now);
        }
        self.lns.trials > 2 * self.progress.0 + tuning::EARNED_TRIALS.of(self.lns.services() as u64 / 2)
    }
}

impl<'t> Method<'t> for Reinsertion<'t> {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        if self.effort == (Effort::Brief { drafts: false }) && self.fits.replace(true).is_none() {
            self.begin_cooling(best, true);
        }
        let (was_building, outcome) = (self.lns.is_building(), self.lns.advance());
        if let Outcome::Best(score) = outcome
            && score.beats(best.plan.score)
        {
            best.keep(Scored { ops: self.lns.ops(), score });
        }
        let is_over = self.lns.work() >= self.cooling.1;
        let goes_on = match self.effort {
            _ if was_building => self.check_draft(best, outcome),
            Effort::Brief { .. } => !is_over && !self.has_stalled(),
            Effort::Unlimited if is_over => {
                self.end_cooling(best);
                true
            }
            Effort::Unlimited => true,
        };
        best.spend(self.lns.work() - std::mem::replace(&mut self.booked, self.lns.work()));
        if goes_on { Attempt::Done } else { Attempt::Exhausted }
    }

    fn suits_the_task(&self) -> bool {
        self.fits != Some(false)
    }

    fn bytes(&self) -> usize {
        self.lns.bytes()
    }
}
