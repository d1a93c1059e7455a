//! A step that has been dispatched, whose effects are still hypotheses.

use super::Planned;
use crate::base::IndexMap;
use crate::decision::belief::{Key, Level, Report, Stamp, is_additive, is_close, level_after};
use crate::model::{Problem, Running};
use crate::plan::Step;
use crate::semantics::{Armed, GroundStep, LinkRole, State, Support, Write};

/// What a step would need and do if it started now.
#[derive(Debug)]
pub(in crate::decision) struct Rehearsal {
    pub(in crate::decision) needs: Vec<Key>,
    /// All that an instantaneous step does, or what a durative one does at its start.
    pub(in crate::decision) writes: Vec<Write>,
    armed: Armed,
    /// For all that the step writes: the level before.
    pub(super) found: IndexMap<Key, Level>,
    /// For what the whole step changes: the level after.
    expected: IndexMap<Key, Level>,
    /// What must be seen before it counts as done: the facts that it adds, and if its end adds none, what that changes.
    pub(super) proofs: Vec<Key>,
    /// Whether to see them is enough.
    pub(super) is_provable: bool,
}

impl Rehearsal {
    /// `None` unless the step can start. `state` is that of `view`.
    pub(in crate::decision) fn of(view: &Problem, state: &State, step: &Step) -> Option<Self> {
        let ground = GroundStep::resolve(&view.model, step).ok()?;
        let (action, scope) = (&view.model.actions[ground.action], ground.scope(&view.model, step.duration));
        if !state.holds(&action.start.condition, &scope) {
            return None;
        }
        let mut support = Support::default();
        state.account_for(&action.start.condition, &scope, LinkRole::Condition, &mut support);
        let start = state.outcome(&action.start.effects, &Armed::default(), &scope, Some(&mut support), None);
        let (writes, mut armed, mut at_end) = (without_undone_deletes(start.writes), Armed::default(), Vec::new());
        if let Some(durative) = &action.durative {
            for later in [&durative.invariant, &durative.end.condition] {
                state.account_for_true_parts(later, &scope, LinkRole::Invariant, &mut support);
            }
            armed = state.arm(&durative.end.effects, &scope, Some(&mut support));
            at_end = without_undone_deletes(state.outcome(&durative.end.effects, &armed, &scope, None, None).writes);
        }
        let found: IndexMap<_, _> =
            writes.iter().chain(&at_end).map(Key::written).map(|key| (key.clone(), key.get(&view.world))).collect();
        let mut expected = found.clone();
        for write in writes.iter().chain(&at_end) {
            expected.entry(Key::written(write)).and_modify(|level| *level = level_after(write, *level));
        }
        expected.retain(|key, after| found[key] != *after);
        let (proofs, is_provable) = proofs(&expected, action.durative.as_ref().map(|_| &at_end[..]));
        let needs = support.needs.keys().filter_map(Key::needed).collect();
        start.undefined.is_empty().then_some(Self { needs, writes, armed, found, expected, proofs, is_provable })
    }

    /// Whether its effects could be taken for those of the other.
    pub(in crate::decision) fn mimics(&self, other: &Self) -> bool {
        let is_telling = |key: &Key| other.proofs.is_empty() || other.proofs.contains(key);
        self.expected.keys().any(|key| other.expected.contains_key(key) && is_telling(key))
    }

    /// Whether the order of the two could matter.
    pub(in crate::decision) fn conflicts_with(&self, other: &Self) -> bool {
        let disturbs =
            |writer: &Self, reader: &Self| writer.writes.iter().any(|it| reader.needs.contains(&Key::written(it)));
        let clash =
            |a: &Write, b: &Write| Key::written(a) == Key::written(b) && a != b && !(is_additive(a) && is_additive(b));
        disturbs(self, other)
            || disturbs(other, self)
            || self.writes.iter().any(|a| other.writes.iter().any(|b| clash(a, b)))
    }
}

/// The proofs of a step, and whether they are enough. Nothing that its start does shows that a durative one has ended.
fn proofs(expected: &IndexMap<Key, Level>, at_end: Option<&[Write]>) -> (Vec<Key>, bool) {
    let added = expected.iter().filter(|(key, after)| matches!(key, Key::Fact(_)) && after.is_some());
    let mut proofs: Vec<Key> = added.map(|(key, _)| key.clone()).collect();
    let comes_last = |key: &Key| at_end.is_none_or(|writes| writes.iter().any(|write| Key::written(write) == *key));
    if at_end.is_some() && !proofs.iter().any(comes_last) {
        proofs.extend(expected.keys().filter(|key| comes_last(key)).cloned());
    }
    let is_provable = proofs.iter().any(comes_last);
    (proofs, is_provable)
}

/// An add wins over a delete of the same fact.
fn without_undone_deletes(mut writes: Vec<Write>) -> Vec<Write> {
    let added = |write: &Write| if let Write::Fact(atom, true) = write { Some(atom.clone()) } else { None };
    let added: crate::base::HashSet<_> = writes.iter().filter_map(added).collect();
    writes.retain(|write| !matches!(write, Write::Fact(atom, false) if added.contains(atom)));
    writes
}

#[derive(Debug)]
pub(in crate::decision) struct Flight {
    pub(in crate::decision) id: String,
    pub(in crate::decision) planned: Planned,
    pub(in crate::decision) rehearsal: Rehearsal,
    pub(in crate::decision) attempt: u32,
    pub(in crate::decision) sent: Stamp,
    /// When there was last news of it.
    pub(in crate::decision) heard: f64,
    pub(in crate::decision) unknown: bool,
    /// What it took from each budget.
    pub(in crate::decision) charges: Vec<f64>,
    /// Values that already show its effect. They count only if it fails, or the effect would count twice.
    pub(in crate::decision) foreseen: IndexMap<Key, Report>,
    /// When readings first showed that it has happened.
    pub(in crate::decision) seen: Option<Stamp>,
    /// The readings that did not show the effects of its start yet.
    pub(in crate::decision) lagging: IndexMap<Key, Stamp>,
    /// After a failure: whether to see its effects would show that it has happened after all.
    pub(in crate::decision) watched: bool,
    /// After a failure: it has been skipped, so the same action is a new step from now on.
    pub(in crate::decision) retired: bool,
}

impl Flight {
    pub(in crate::decision) fn is_durative(&self) -> bool {
        self.planned.step.duration.is_some()
    }

    /// When it should end.
    pub(in crate::decision) fn due(&self) -> f64 {
        self.planned.step.time.unwrap_or(self.sent.time) + self.planned.step.duration.unwrap_or(0.0)
    }

    /// As a planner sees a durative step. One that is overdue ends at once.
    pub(in crate::decision) fn running(&self, problem: &Problem, now: f64) -> Option<Running> {
        let duration = self.planned.step.duration?;
        let GroundStep { action, args } = GroundStep::resolve(&problem.model, &self.planned.step).ok()?;
        Some(Running { action, args, duration, ends_at: (self.due() - now).max(0.0) })
    }

    /// What a durative step does at its end, in the state of `view`.
    pub(in crate::decision) fn final_writes(&self, view: &Problem) -> Option<Vec<Write>> {
        let (model, step) = (&view.model, &self.planned.step);
        let ground = GroundStep::resolve(model, step).ok()?;
        let effects = &model.actions[ground.action].durative.as_ref()?.end.effects;
        let (state, scope, mut armed) =
            (State::new(model, &view.world), ground.scope(model, step.duration), self.rehearsal.armed.clone());
        state.disarm(&mut armed, effects, &scope, None);
        Some(without_undone_deletes(state.outcome(effects, &armed, &scope, None, None).writes))
    }

    pub(in crate::decision) fn write_to(&self, key: &Key) -> Option<&Write> {
        self.rehearsal.writes.iter().find(|write| Key::written(write) == *key)
    }

    /// Whether the step would leave the key at this level, which is not the one that it found.
    pub(in crate::decision) fn foresees(&self, key: &Key, level: Level) -> bool {
        self.rehearsal.expected.get(key).is_some_and(|&after| is_close(after, level))
    }

    /// The facts and fluents whose levels tell whether the step has happened.
    pub(in crate::decision) fn telltales(&self) -> impl Iterator<Item = &Key> {
        self.rehearsal.expected.keys()
    }
}
