//! Tells the caller when the steps start, and how they have moved.

use super::Machine;
use crate::base::Budget;
use crate::check::causal::{Reassignment, Shift, Stability};
use crate::engine::decision::{Change, Event, Kind, Reassigned, Reply, ScheduledStep, Shifted};
use crate::pddl::plan::{Plan, Step};

impl Machine {
    /// Must be called before steps are moved or replaced.
    pub(super) fn remember_plan(&mut self) {
        if self.told.is_none() {
            self.told = Some(self.unfinished().cloned().collect());
        }
    }

    pub(super) fn report_times(&mut self, event: &Event, reply: &mut Reply) {
        if let Some(old) = self.told.take() {
            self.report_moves(&old, reply);
        }
        if self.temporal && (reply.change.is_some() || matches!(event.kind, Kind::Start { .. } | Kind::Restart {})) {
            let schedule = |step: &Step| ScheduledStep {
                action: step.to_string(),
                start: step.time.unwrap_or(0.0),
                duration: step.duration.unwrap_or(0.0),
            };
            reply.schedule = Some(self.unfinished().map(schedule).collect());
        }
    }

    fn report_moves(&self, old: &Plan, reply: &mut Reply) {
        let new: Plan = self.unfinished().cloned().collect();
        if *old == new {
            return;
        }
        let kept = if self.temporal { old.pairs_in_time(&new) } else { old.pairs_in_order(&new) };
        // Without a budget: the work is close to linear, and a move must not go unreported.
        let Ok(stability) = Stability::of(&self.problem, old, &new, &kept, &Budget::unlimited()) else { return };
        if stability == Stability::default() {
            return;
        }
        reply.is_only_retimed = reply.change.is_none();
        let change =
            reply.change.get_or_insert_with(|| Change { kept: self.agenda.pending.len(), ..Change::default() });
        let shifted = |Shift { new_step, by, .. }| {
            let step: &Step = &new.steps[new_step];
            Shifted { action: step.to_string(), start: step.time.unwrap_or(0.0), by }
        };
        let reassigned = |Reassignment { goal, from, to, .. }| Reassigned { goal, from, to };
        change.shifted = stability.shifts.into_iter().map(shifted).collect();
        change.reassigned = stability.reassigned.into_iter().map(reassigned).collect();
        change.reversed_pairs = stability.reversed_pairs;
    }
}
