//! Takes out what a mended plan does not need.

use super::{Mender, Script};
use crate::base::Stop;
use crate::task::{Bits, Op, State, Stepper, bits};

const ALLOWANCE: u64 = 100_000_000;

impl Mender<'_> {
    /// Drops a step with the later ones that then cannot apply, wherever that leads no further from the old plan.
    pub(super) fn tidy(&mut self, plan: &mut Vec<Op>) -> Result<(), Stop> {
        let (task, script, deadline) = (self.task, self.script, self.work() + ALLOWANCE);
        let (mut before, mut at) = (task.init.clone(), 0);
        let mut suspects = self.suspects(plan);
        while at < plan.len() && self.work() < deadline {
            if suspects[at] {
                self.meter.spend(plan.len() as u64)?;
                let shorter = self.without(plan, at, &before);
                if let Some(shorter) = shorter.filter(|shorter| script.distance(shorter) <= script.distance(plan))
                    && self.accepts(shorter.iter().copied(), 0)
                {
                    *plan = shorter;
                    suspects = self.suspects(plan);
                    continue;
                }
            }
            self.rehearsal.stepper.apply(plan[at], &mut before);
            at += 1;
        }
        Ok(())
    }

    /// Drops the steps that supply nothing to a later step or to the goal, unless they lower the cost.
    pub(super) fn shed_idle(&mut self, plan: &mut Vec<Op>) -> Result<(), Stop> {
        let (task, deadline) = (self.task, self.work() + ALLOWANCE);
        let mut needed = bits::from_members(task.facts, task.goal.iter().copied());
        for at in (0..plan.len()).rev() {
            let op = plan[at];
            if !task.add[op].iter().any(|&fact| needed.has(fact)) && self.work() < deadline {
                self.meter.spend(plan.len() as u64)?;
                let shorter = [&plan[..at], &plan[at + 1..]].concat();
                let is_no_dearer = |cost: f64| self.cost(plan).is_some_and(|before| cost <= before + 1e-9);
                if self.cost(&shorter).is_some_and(is_no_dearer) && self.accepts(shorter.iter().copied(), 0) {
                    *plan = shorter;
                    continue;
                }
                self.rehearsal.stepper.work += 50 * plan.len() as u64;
            }
            task.add[op].iter().for_each(|&fact| needed.discard(fact));
            task.pre[op].iter().for_each(|&fact| needed.put(fact));
        }
        Ok(())
    }

    /// `None` if the plan is not valid.
    fn cost(&self, plan: &[Op]) -> Option<f64> {
        let (task, mut stepper, mut state) = (self.task, Stepper::new(self.task), self.task.init.clone());
        let cost: f64 = plan.iter().map(|&op| stepper.try_apply(op, &mut state)).sum::<Option<f64>>()?;
        let rest = task.final_cost.as_ref().map_or(0.0, |rest| rest.value(&state.values));
        state.facts.has_all(&task.goal).then_some(cost + rest)
    }

    /// By step: whether it is one too many, or is the last to supply such a step with something.
    fn suspects(&self, plan: &[Op]) -> Vec<bool> {
        let (task, tally) = (self.task, self.script.tally(plan.iter().copied()));
        let (mut needed, mut suspects) = (vec![0; task.init.facts.len()], vec![false; plan.len()]);
        for (at, &op) in plan.iter().enumerate().rev() {
            let surplus = tally.to_remove(op) < 0;
            let supplies = task.add[op].iter().any(|&fact| needed.has(fact));
            suspects[at] = surplus || supplies && self.script.label[op as usize] != Script::FREE;
            task.add[op].iter().for_each(|&fact| needed.discard(fact));
            task.pre[op].iter().filter(|_| surplus).for_each(|&fact| needed.put(fact));
        }
        suspects
    }

    fn without(&mut self, plan: &[Op], at: usize, before: &State) -> Option<Vec<Op>> {
        let (mut state, mut shorter) = (before.clone(), plan[..at].to_vec());
        shorter.extend(self.survivors(&plan[at + 1..], &mut state));
        state.facts.has_all(&self.task.goal).then_some(shorter)
    }

    /// Applies the steps that can be applied, and returns them.
    pub(super) fn survivors(&mut self, ops: &[Op], state: &mut State) -> Vec<Op> {
        let (task, stepper, mut spare) = (self.task, &mut self.rehearsal.stepper, state.clone());
        let can_fail = task.is_numeric() || !task.invariants.is_empty();
        stepper.work += 5 * ops.len() as u64;
        let applies = |&op: &Op| {
            if !task.is_applicable(op, state) {
                return false;
            }
            if can_fail {
                spare.copy_from(state);
            }
            stepper
                .apply(op, state)
                .or_else(|| {
                    state.copy_from(&spare);
                    None
                })
                .is_some()
        };
        ops.iter().copied().filter(applies).collect()
    }
}
