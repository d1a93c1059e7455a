//! Large-neighbourhood search as a method of improvement. Each period is one cooling, from the best plan.

use super::improver::{Attempt, Best, Method};
use crate::base::{Metered, Score};
use crate::solve::analysis::Context;
use crate::solve::construct::{Lns, Outcome};
use crate::solve::search::Scored;
use crate::solve::tuning;

pub(crate) struct Reinsertion<'t> {
    lns: Lns<'t>,
    /// Whether it stops as soon as a period gains little.
    is_brief: bool,
    /// The drafts that it is yet to build from nothing, the one in hand included.
    drafts: u32,
    /// The work of the search that has been booked.
    booked: u64,
    /// The period of the present cooling, and the best score when that began.
    cooling: Option<(u64, Score)>,
}

impl<'t> Reinsertion<'t> {
    /// `None` if the task has no jobs.
    pub(crate) fn new(context: Context<'t>, seed: u64, drafts: u32, is_brief: bool) -> Option<Self> {
        Some(Self { lns: Lns::new(context.model()?, seed), is_brief, drafts, booked: 0, cooling: None })
    }

    /// Says whether to go on.
    fn cool(&mut self, best: &mut Best) -> bool {
        let [least, most] = tuning::FIRST_TEMPERATURES;
        let heat =
            if self.is_brief { tuning::BRIEF_TEMPERATURE } else { least * (most / least).powf(best.random.f64()) };
        match self.cooling {
            None => best.restart_period(best.period.max(self.booked * 1.0 as u64).max(5e6 as u64)),
            Some((_, before))
                if self.is_brief && before.0 - best.plan.score.0 <= tuning::WORTHWHILE_GAIN * before.0.abs() =>
            {
                return false;
            }
            Some(_) => {}
        }
        self.lns.adopt(&best.plan.ops, best.plan.score);
        self.lns.cool(best.left, heat);
        self.cooling = Some((best.period, best.plan.score));
        true
    }
}

impl<'t> Method<'t> for Reinsertion<'t> {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        if self.drafts == 0 && self.cooling.is_none_or(|(period, _)| period != best.period) && !self.cool(best) {
            return Attempt::Exhausted;
        }
        let outcome = self.lns.advance();
        if let Outcome::Best(score) = outcome
            && score.beats(best.plan.score)
        {
            best.keep(Scored { ops: self.lns.ops(), score });
        }
        best.spend(self.lns.work() - std::mem::replace(&mut self.booked, self.lns.work()));
        if self.drafts > 0 {
            // A draft that is far dearer than a plan of the other searches shows that the task has no such structure.
            let bound = best.plan.score.0 + tuning::DEAR_DRAFT * best.plan.score.0.abs();
            let is_unfit = matches!(outcome, Outcome::Hopeless) || self.lns.cost() > bound && self.lns.best().0 > bound;
            if is_unfit && self.is_brief {
                return Attempt::Exhausted;
            } else if is_unfit || !self.lns.is_building() {
                self.drafts = if is_unfit { 0 } else { self.drafts - 1 };
                if self.drafts > 0 {
                    self.lns.rebuild();
                }
            }
        }
        Attempt::Done
    }

    fn bytes(&self) -> usize {
        self.lns.bytes()
    }
}
