//! What an insertion minimises beside the metric.
//!
//! Most insertions leave the makespan as it is, so other measures of time decide between them. No one mix of those
//! suits every task, and so each trial draws its own.

use super::estimate::Estimate;
use crate::solve::analysis::roles::{Model, Shape};
use crate::solve::task::timing::Ticks;
use crate::solve::tuning;

/// Each weight is a part of the price of time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weights {
    /// Up to here, a longer makespan is free.
    pub(super) aim: Ticks,
    busy: f64,
    end: f64,
    delay: f64,
    path: f64,
    /// A job that opens a route bears its whole cost, and would always rather escape. This leans the other way.
    escape: f64,
    noise: f64,
    /// The chance of passing over a gap.
    pub(super) blink: f32,
    /// What an auxiliary step is expected to add.
    pub(super) shortage: f64,
}

impl Weights {
    /// Without `random`, they are the middling ones. `makespan` is that of the last complete draft, or zero.
    pub(super) fn draw(&mut self, makespan: Ticks, mut random: Option<&mut fastrand::Rng>) {
        let blinks = random.is_some();
        let mut draw = |most: f64| most * random.as_mut().map_or(0.5, |random| random.f64()).powi(2);
        self.aim = (makespan as f64 * (1.0 - draw(tuning::AIM_RANGE))) as Ticks;
        self.escape = draw(tuning::ESCAPE_SURCHARGE);
        self.noise = if blinks { draw(tuning::NOISE) } else { 0.0 };
        self.busy = tuning::LEAST_BUSY_WEIGHT + draw(tuning::BUSY_WEIGHT);
        (self.end, self.delay) = (draw(tuning::END_WEIGHT), draw(tuning::DELAY_WEIGHT));
        (self.path, self.blink) = (draw(tuning::PATH_WEIGHT), if blinks { draw(tuning::BLINK) as f32 } else { 0.0 });
    }

    /// The part of a candidate's value that trying it measures exactly.
    #[inline]
    pub(super) fn measurable(&self, model: Model, cost: f64, busy: Ticks, makespan: Ticks) -> f64 {
        let counts = model.timing.is_some_and(|timing| timing.time_weight > 0.0);
        let excess = if counts { (makespan - self.aim).max(0) } else { 0 };
        cost + model.roles.time_price * (excess as f64 + self.busy * busy as f64)
    }

    /// The rest of it.
    #[inline]
    pub(super) fn preference(&self, model: Model, estimate: &Estimate) -> f64 {
        let Estimate { end, delay, path, bias, .. } = *estimate;
        let times = self.end * end as f64 + self.delay * delay as f64 + self.path * path as f64;
        model.roles.time_price * times + bias
    }

    /// For an operator, given a random number below one.
    pub(super) fn bias(&self, model: Model, shape: &Shape, random: f64) -> f64 {
        self.noise * random * model.roles.step_price + if shape.is_escape { self.escape * shape.cost } else { 0.0 }
    }
}
