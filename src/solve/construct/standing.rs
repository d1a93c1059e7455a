//! How good a draft is, and what it lacks.

use super::draft::Draft;
use super::insertion::Builder;
use crate::solve::task::{Bits, Fact, NONE};
use crate::solve::tuning;

#[derive(Clone, Default)]
pub(super) struct Standing {
    /// The goals that have had their turn and are not met.
    pub(super) unserved: Vec<Fact>,
    pub(super) cost: f64,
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
        let energy = measures.cost + tuning::SPREAD_WEIGHT * model.roles.time_price * spread;
        let services = self.outline.entries.iter().filter(|entry| entry.shape.job != NONE).count();
        Some(Standing { unserved, cost: measures.cost, energy, services })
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
