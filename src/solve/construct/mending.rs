//! Mends what an edit has broken in the rest of a draft, and removes what it has made useless.

use super::insertion::Builder;
use super::sipp;
use crate::solve::analysis::roles::{LaneKind, Shape};
use crate::solve::schedule::{START, StepId};
use crate::solve::task::{Bits, Fact, NONE, Op};
use crate::solve::tuning;

impl Builder<'_> {
    /// Renews the legs and mends the flaws from the first on, other than the pending ones.
    /// After a `false` the edits must be undone.
    pub(super) fn mend(&mut self) -> bool {
        let (since, mut repairs, mut last_flaw) = (self.draft.schedule.now(), 0, None);
        // Substitutions are not counted as repairs, since each moves on along a lane.
        for _ in 0..tuning::MAX_MENDS + 2 * self.outline.entries.len() {
            if !self.draft.renew_legs() {
                return false;
            }
            let Some((step, fact)) = self.first_flaw() else { return self.draft.schedule.measures().timely };
            let op = self.draft.schedule.op(step);
            if fact != NONE && op != NONE && self.substitute(step, fact) {
                continue;
            }
            // A flaw that is back unchanged would come back for ever.
            let flaw = Some((op, fact, if fact == NONE { 0.0 } else { self.deficit(step, fact) }));
            let is_back = std::mem::replace(&mut last_flaw, flaw) == flaw;
            repairs += 1 + if is_back { tuning::MAX_MENDS / 2 } else { 0 };
            let is_old = || self.draft.schedule.inserted(since).all(|new| new != step);
            if op != NONE && self.draft.shape(step).is_auxiliary && is_old() {
                // If it is needed, that shows as another flaw.
                self.draft.remove(step);
            } else if fact == NONE || repairs > tuning::MAX_MENDS || !self.supply(step, fact) {
                return false;
            }
        }
        false
    }

    /// With `NONE` for the fact, an effect of the step is undefined.
    fn first_flaw(&mut self) -> Option<(StepId, Fact)> {
        let (schedule, pending) = (&mut self.draft.schedule, &self.pending);
        schedule.flaws(&mut self.flaws);
        self.flaws.retain(|&step| schedule.op(step) != NONE || !pending.has_all(schedule.conditions(step)));
        self.flaws.sort_unstable_by_key(|&step| schedule.rank(step));
        self.flaws.iter().find_map(|&step| {
            let mut unmet = schedule.unmet(step).peekable();
            if unmet.peek().is_none() { Some((step, NONE)) } else { Some((step, unmet.find(|&it| !pending.has(it))?)) }
        })
    }

    pub(super) fn supply(&mut self, step: StepId, fact: Fact) -> bool {
        let model = self.draft.model;
        let moves =
            Some(self.draft.schedule.op(step)).filter(|&op| op != NONE).map_or(NONE, |op| model.shape(op).moves);
        if moves != NONE && model.variable(moves).blocks && sipp::is_lock_of(model, self.draft.shape(step), fact) {
            return sipp::evict(&mut self.draft, step, fact);
        }
        let is_derived = model.lane_of(fact).is_none() && model.task.comparison(fact).is_none();
        let candidates = if model.is_progress(fact) || model.can_restore(fact) || is_derived {
            self.candidates(step, fact)
        } else {
            Vec::new()
        };
        candidates.first().map(|best| self.apply(best)).is_some()
    }

    /// Replaces a step by the variant that suits the value of a variable, as when a load is counted with objects.
    pub(super) fn substitute(&mut self, step: StepId, fact: Fact) -> bool {
        let (model, op) = (self.draft.model, self.draft.schedule.op(step));
        let (task, lane) = (model.task, model.lane_of(fact));
        let Some(lane) =
            lane.filter(|&lane| matches!(model.kind_of(lane), LaneKind::Route | LaneKind::Mode | LaneKind::Counter))
        else {
            return false;
        };
        let (value, elsewhere) =
            (self.draft.value_before(lane, step), |fact: &&Fact| model.lane_of(**fact) != Some(lane));
        let is_variant = |&other: &Op| {
            (other as usize) < task.ops
                && task.schema[other as usize] == task.schema[op as usize]
                && task.pre[other].contains(&value)
                && [&task.pre, &task.add]
                    .iter()
                    .all(|all| all[other].iter().filter(elsewhere).eq(all[op].iter().filter(elsewhere)))
        };
        let Some(&purpose) = task.add[op].iter().find(elsewhere) else { return false };
        let mut others = model.producers(purpose).inspect(|_| self.draft.effort.spend(6));
        let Some(variant) = others.find(is_variant).filter(|&variant| variant != op) else { return false };
        drop(others);
        self.draft.insert(variant, step, self.draft.starts[step as usize]);
        self.draft.remove(step);
        true
    }

    /// Removes the auxiliary steps in the edited lanes that nothing needs.
    pub(super) fn prune_auxiliaries(&mut self) {
        let mut edited = std::mem::take(&mut self.draft.edited);
        edited.sort_unstable();
        edited.dedup();
        let is_near = |shape: &Shape| shape.touches.iter().any(|touch| edited.binary_search(&touch.lane).is_ok());
        let steps = self.draft.after(START);
        let suspects = steps.filter(|&step| self.draft.shape(step).is_auxiliary && is_near(self.draft.shape(step)));
        Vec::from_iter(suspects).into_iter().for_each(|step| _ = self.try_without(step));
    }

    /// Removes the services whose results nothing reads, by the last outline. Says whether there were any.
    pub(super) fn prune_services(&mut self) -> bool {
        let (model, outline) = (self.draft.model, &self.outline);
        let is_unread = |position: u32, fact: Fact| {
            let last = model.lane_of(fact).and_then(|lane| outline.visits(lane).last());
            last == Some(&position) && model.task.goal.binary_search(&fact).is_err()
        };
        let useless = (0..).zip(&outline.entries).filter(|&(position, entry)| {
            let mut results = entry.shape.touches.iter().map(|touch| touch.leaves);
            let mut results = results
                .by_ref()
                .filter(|&fact| (fact as usize) < model.task.facts && model.is_progress(fact))
                .peekable();
            entry.shape.job != NONE && results.peek().is_some() && results.all(|fact| is_unread(position, fact))
        });
        let useless = Vec::from_iter(useless.map(|(_, entry)| entry.step));
        useless.into_iter().rev().filter(|&step| self.try_without(step)).count() > 0
    }

    /// Removes a step, and the auxiliary ones that then fail, unless that makes a flaw.
    fn try_without(&mut self, step: StepId) -> bool {
        if !self.draft.schedule.contains(step) || self.draft.is_pinned(step) {
            return false;
        }
        let (checkpoint, mut next) = (self.draft.checkpoint(), Some(step));
        self.draft.schedule.flaws(&mut self.flaws);
        let flaws = self.flaws.len();
        while let Some(step) = next {
            self.draft.remove(step);
            self.draft.schedule.flaws(&mut self.flaws);
            let is_auxiliary = |&step: &StepId| {
                self.draft.schedule.op(step) != NONE
                    && self.draft.shape(step).is_auxiliary
                    && !self.draft.is_pinned(step)
            };
            next = self.flaws.iter().copied().filter(is_auxiliary).min_by_key(|&step| self.draft.schedule.rank(step));
        }
        let is_spare = self.flaws.len() <= flaws && self.draft.renew_legs() && self.first_flaw().is_none();
        if !is_spare {
            self.draft.undo(checkpoint);
        }
        is_spare
    }
}
