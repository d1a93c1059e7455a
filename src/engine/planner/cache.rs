//! The grounding that a planner keeps between calls.

use super::call::{Call, Halt};
use super::outcome::Progress;
use crate::base::Stop;
use crate::solve::ground::{Grounding, Volatile};
use crate::solve::tuning;

#[derive(Debug, Default)]
pub(super) struct Cache {
    pub(super) grounding: Option<Grounding>,
    pub(super) volatile: Volatile,
}

impl Cache {
    /// A grounding that covers the call's problem.
    pub(super) fn grounding(&mut self, call: &mut Call) -> Result<&mut Grounding, Halt> {
        let grounding = self.take_within(call, u64::MAX)?;
        Ok(self.grounding.insert(grounding))
    }

    /// Takes out the kept grounding if it covers the call's problem, or else makes one in at most so many steps.
    pub(super) fn take_within(&mut self, call: &mut Call, steps: u64) -> Result<Grounding, Stop> {
        (call.observer)(Progress::Grounding);
        let mut reused = true;
        let grounding = call.grounding(|problem, budget| {
            let (model, world) = (&problem.model, &problem.world);
            let kept = self.grounding.take().filter(|kept| kept.covers(model, world, &mut self.volatile));
            reused = kept.is_some();
            kept.map_or_else(|| Grounding::new(model, world, &self.volatile, &budget.limited_to_steps(steps)), Ok)
        })?;
        call.statistics.reused_grounding = reused;
        call.statistics.work += tuning::WORK_PER_GROUNDED_BYTE * grounding.bytes() as u64;
        call.meter.hold(grounding.bytes())?;
        Ok(grounding)
    }
}
