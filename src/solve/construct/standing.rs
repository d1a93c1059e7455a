//! How good a draft is, and what it lacks.

use super::draft::Draft;
use super::insertion::Builder;
use crate::solve::task::{Bits, Fact, NONE};
use crate::solve::tuning;

#[derive(Clone, Default)]
pub(super) struct Standing {
    /// The goals that have had their turn and are not met.
    pub(super) unserved: Vec<Fact>,
    /// Their priorities, summed.
    pub(super) loss: f64,
    /// In a repair, with the price of its changes.
    pub(super) cost: f64,
    /// What that adds to the cost of the schedule.
    pub(super) correction: f64,
    /// The cost and a smooth measure of time, which tells the drafts of equal makespan apart.
    pub(super) energy: f64,
    pub(super) services: usize,
}

impl Builder<'_> {
    /// Takes a new outline. `None` unless every step applies and has a time.
    pub(super) fn assess(&mut self) -> Option<Standing> {
        self.outline.take(&mut self.draft);
        if self.prune_services() {
            self.outline.take(&mut self.draft);
        }
        let Draft { schedule, model, busy, .. } = &mut self.draft;
        let measures = schedule.measures();
        schedule.flaws(&mut self.flaws);
        if !measures.timely || !measures.cost.is_finite() || self.flaws.iter().any(|&it| schedule.op(it) != NONE) {
            return None;
        }
        let missed = self.flaws.iter().flat_map(|&check| schedule.conditions(check)).copied();
        let mut unserved = Vec::from_iter(missed.filter(|&goal| !self.postponed.has(goal)));
        unserved.sort_unstable();
        let spread = if model.timing.is_some() { self.outline.spread() } else { *busy as f64 };
        let weight = if self.draft.anchor.is_some() { tuning::REPAIR_SPREAD_WEIGHT } else { tuning::SPREAD_WEIGHT };
        let correction = self.correction();
        let (cost, loss) = (measures.cost + correction, unserved.iter().map(|&it| self.draft.priority(it)).sum());
        let energy = cost + weight * self.draft.model.roles.time_price * spread;
        let services = self.outline.entries.iter().filter(|entry| entry.shape.job != NONE).count();
        Some(Standing { unserved, loss, cost, correction, energy, services })
    }

    /// The shifts are those that remain if each step waits for its old start as far as the outline lets it.
    fn correction(&self) -> f64 {
        let Draft { anchor: Some(anchor), schedule, model, effort, .. } = &self.draft else { return 0.0 };
        let (entries, hurries) = (&self.outline.entries, model.timing.is_some_and(|it| it.time_weight > 0.0));
        let shifts = entries.iter().filter(|_| anchor.shift > 0.0).map(|entry| {
            let latest = if hurries { entry.latest.min(self.outline.makespan - entry.tail) } else { entry.latest };
            anchor.least_shift(schedule.op(entry.step), (entry.start, latest.max(entry.start))) as f64
        });
        effort.spend(10 * entries.len() as u64);
        anchor.correction(entries.iter().map(|entry| schedule.op(entry.step))) + anchor.shift * shifts.sum::<f64>()
    }

    /// Marks as pending the goals and the facts of progress that are lacking, and lists those that are not postponed.
    pub(super) fn note_pending(&mut self) -> Vec<Fact> {
        let (Draft { schedule, model, .. }, mut facts) = (&mut self.draft, Vec::new());
        schedule.flaws(&mut self.flaws);
        self.pending.fill(0);
        for &step in &self.flaws {
            let is_goal = schedule.op(step) == NONE;
            for fact in schedule.unmet(step).filter(|&fact| is_goal || model.is_progress(fact)) {
                self.pending.put(fact);
                facts.extend((!is_goal || !self.postponed.has(fact)).then_some(fact));
            }
        }
        facts.sort_unstable();
        facts.dedup();
        facts
    }
}
