//! Takes out what a mended plan does not need.

use super::mender::Mender;
use crate::solve::schedule::Schedule;
use crate::solve::task::{Bits, Op};
use crate::solve::transform::OldPlan;
use crate::solve::tuning;

impl Mender<'_> {
    /// Eliminates steps of a plan with no gaps, wherever that leads no further from the old plan.
    /// `None` if it has no schedule, or takes `bound` changes or more.
    pub(crate) fn adopt(&mut self, mut plan: Vec<Op>, bound: u32) -> Option<Vec<Op>> {
        let (old, suspects, mut judged) = (self.old, self.suspects(&plan), 0);
        let mut distance = old.distance(&plan);
        if self.timing.is_some() || suspects.contains(&true) {
            let mut schedule = Schedule::new(self.task, self.timing, &plan);
            let is_no_further = |schedule: &mut Schedule, _: &[_]| {
                judged += 5 * plan.len() as u64;
                let new = old.distance(&schedule.ops());
                (new <= distance).then(|| distance = new).is_some()
            };
            let feasible = schedule.measures().feasible;
            if feasible {
                // A limit that cuts in now only leaves the plan longer.
                let _ =
                    schedule.eliminate(tuning::MENDED_TIDYING_WORK, &mut self.meter, |at| suspects[at], is_no_further);
            }
            self.finder.stepper.work += schedule.work() + judged;
            plan = feasible.then(|| schedule.ops())?;
        }
        (distance < bound).then_some(plan)
    }

    /// By step: whether it is one too many, or is the last to supply such a step with something.
    fn suspects(&self, plan: &[Op]) -> Vec<bool> {
        let (task, tally) = (self.task, self.old.tally(plan.iter().copied()));
        let (mut needed, mut suspects) = (vec![0; task.init.facts.len()], vec![false; plan.len()]);
        for (at, &op) in plan.iter().enumerate().rev() {
            let surplus = tally.to_remove(op) < 0;
            let supplies = task.add[op].iter().any(|&fact| needed.has(fact));
            suspects[at] = surplus || supplies && self.old.label[op as usize] != OldPlan::FREE;
            task.add[op].iter().for_each(|&fact| needed.discard(fact));
            task.pre[op].iter().filter(|_| surplus).for_each(|&fact| needed.put(fact));
        }
        suspects
    }
}
