//! Large-neighbourhood search as a method of improvement. Each period is one cooling, from the best plan.

use super::improver::{Attempt, Best, Method};
use crate::base::{Metered, Score};
use crate::solve::analysis::Context;
use crate::solve::construct::{Lns, Outcome};
use crate::solve::search::Scored;
use crate::solve::tuning;

pub(crate) struct Reinsertion<'t> {
    lns: Lns<'t>,
    /// The work of the search that has been booked.
    booked: u64,
    period: u64,
    /// The best score that the search has found or been given.
    known: Score,
}

impl<'t> Reinsertion<'t> {
    /// `None` if the task has no jobs.
    pub(crate) fn new(context: Context<'t>, seed: u64) -> Option<Self> {
        Some(Self { lns: Lns::new(context.model()?, seed), booked: 0, period: 0, known: Score::WORST })
    }

    fn start_from_best(&mut self, best: &mut Best) {
        self.known = best.plan.score;
        self.lns.adopt(&best.plan.ops, best.plan.score);
    }
}

impl<'t> Method<'t> for Reinsertion<'t> {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        let was_building = self.lns.is_building();
        if !was_building && self.period != best.period {
            let [least, most] = tuning::FIRST_TEMPERATURES;
            let heat = least * (most / least).powf(if self.period == 0 { 0.0 } else { best.random.f64() });
            if self.period > 0 || self.lns.unserved() > 0 && self.known.beats(Score::WORST) {
                self.start_from_best(best);
            }
            self.period = best.period;
            self.lns.cool(best.left, heat);
        }
        match self.lns.advance() {
            Outcome::Best(score) => {
                self.known = Score(score);
                if self.known.beats(best.plan.score) {
                    best.keep(Scored { ops: self.lns.ops(), score: self.known });
                }
            }
            Outcome::Hopeless => self.start_from_best(best),
            Outcome::Nothing => {}
        }
        if was_building && !self.lns.is_building() && self.lns.unserved() > 0 {
            self.start_from_best(best);
        }
        best.spend(self.lns.work() - std::mem::replace(&mut self.booked, self.lns.work()));
        Attempt::Done
    }

    fn bytes(&self) -> usize {
        self.lns.bytes()
    }
}
