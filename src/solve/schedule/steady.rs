//! Gives steps the times that they had before, where their order and the metric allow it.
//!
//! This is a schedule of minimal perturbation (El Sakkout and Wallace 2000). For a given finish, each step is released
//! at its old start or at its latest, whichever comes first, so no linear program is needed.

use super::editable::Schedule;
use super::order::{END, StepId};
use crate::base::Score;
use crate::solve::task::timing::{NEVER, Ticks};
use crate::solve::tuning;

impl Schedule<'_> {
    /// `wanted` has the old starts by place in the sequence, and `price` is that of a tick by which one moves.
    /// Returns the score with that price, or `None` if the schedule is not feasible.
    pub(crate) fn steadied(mut self, wanted: &[Option<Ticks>], price: f64) -> Option<(Self, Score)> {
        let (score, soonest) = (self.score()?, self.measures().makespan);
        let Some(timing) = self.timing.filter(|_| wanted.iter().any(Option::is_some)) else {
            return Some((self, score));
        };
        let soonest = timing.running.iter().map(|running| running.1).fold(soonest, Ticks::max);
        let mut choices = Vec::from_iter(self.released(wanted, NEVER));
        let unhurried = choices.first_mut().map(|it| it.measures().makespan);
        // A gain of a few separations is not worth moving every step for.
        let is_slight = |finish: Ticks| (finish - soonest) as f64 <= tuning::SLIGHT_GAIN * soonest as f64;
        if unhurried.is_none_or(|finish| timing.time_weight > 0.0 && !is_slight(finish)) {
            // If an earlier finish pays even for moving all steps, the earliest is best.
            let always_pays = price * wanted.len() as f64 <= timing.time_weight * timing.clock.tick();
            let (parts, range) = (tuning::COMPARED_FINISHES, unhurried.unwrap_or(soonest) - soonest);
            let finishes = (0..if always_pays { 1 } else { parts }).map(|part| soonest + range / parts * part);
            choices.extend(finishes.filter_map(|finish| self.released(wanted, finish)));
        }
        if choices.is_empty() {
            choices.push(self);
        }
        let priced = choices.into_iter().filter_map(|mut schedule| {
            let score = schedule.score()?;
            let shift = |(step, old): (StepId, &Option<Ticks>)| Some((schedule.span(step)[0] - (*old)?).abs() as f64);
            let score = Score(score.0 + price * schedule.steps().zip(wanted).filter_map(shift).sum::<f64>());
            Some((schedule, score))
        });
        priced.reduce(|best, other| if other.1.beats(best.1) { other } else { best })
    }

    /// `None` if that is not feasible, as may happen when units of a pool pass to other steps.
    fn released(&mut self, wanted: &[Option<Ticks>], finish: Ticks) -> Option<Self> {
        let mut other = Self::new(self.task, self.timing, &[]);
        for (step, old) in Vec::from_iter(self.steps()).into_iter().zip(wanted) {
            let latest = old.and_then(|_| Some(self.slack(step, finish)? + self.span(step)[0]));
            other.insert_at(&[self.op(step)], other.previous(END), latest.min(*old).unwrap_or(0));
        }
        other.commit();
        other.measures().feasible.then_some(other)
    }
}
