//! A step that has been dispatched, whose effects are still hypotheses.

use super::Planned;
use crate::base::{Comparator, IndexMap};
use crate::model::{Problem, Running};
use crate::monitor::belief::{Key, Level, Report, Stamp, is_additive, level_after};
use crate::plan::Step;
use crate::semantics::{Armed, GroundStep, Role, State, Support, Write};

/// What a step would need and do if it started now.
#[derive(Debug)]
pub(in crate::monitor) struct Rehearsal {
    pub(in crate::monitor) needs: Vec<Key>,
    /// All that an instantaneous step does, or what a durative one does at its start.
    pub(in crate::monitor) writes: Vec<Write>,
    armed: Armed,
    /// For what the whole step changes: the level before and after.
    expected: IndexMap<Key, (Level, Level)>,
}

impl Rehearsal {
    /// `None` unless the step can start. `state` is that of `view`.
    pub(in crate::monitor) fn of(view: &Problem, state: &State, step: &Step) -> Option<Self> {
        let ground = GroundStep::resolve(&view.model, step).ok()?;
        let (action, scope) = (&view.model.actions[ground.action], ground.scope(&view.model, step.duration));
        if !state.holds(&action.start.condition, &scope) {
            return None;
        }
        let mut support = Support::default();
        state.account_for(&action.start.condition, &scope, Role::Condition, &mut support);
        let start = state.outcome(&action.start.effects, &Armed::default(), &scope, Some(&mut support), None);
        let (writes, mut armed, mut at_end) = (without_undone_deletes(start.writes), Armed::default(), Vec::new());
        if let Some(durative) = &action.durative {
            for later in [&durative.invariant, &durative.end.condition] {
                state.account_for_true_parts(later, &scope, Role::Invariant, &mut support);
            }
            armed = state.arm(&durative.end.effects, &scope, Some(&mut support));
            at_end = without_undone_deletes(state.outcome(&durative.end.effects, &armed, &scope, None, None).writes);
        }
        let mut expected = IndexMap::default();
        for write in writes.iter().chain(&at_end) {
            let key = Key::written(write);
            let before = key.get(&view.world);
            let (_, after) = expected.entry(key).or_insert((before, before));
            *after = level_after(write, *after);
        }
        expected.retain(|_, (before, after)| before != after);
        let needs = support.needs.keys().filter_map(Key::needed).collect();
        start.undefined.is_empty().then_some(Self { needs, writes, armed, expected })
    }

    /// Whether the order of the two could matter.
    pub(in crate::monitor) fn conflicts_with(&self, other: &Self) -> bool {
        let disturbs =
            |writer: &Self, reader: &Self| writer.writes.iter().any(|it| reader.needs.contains(&Key::written(it)));
        let clash =
            |a: &Write, b: &Write| Key::written(a) == Key::written(b) && a != b && !(is_additive(a) && is_additive(b));
        disturbs(self, other)
            || disturbs(other, self)
            || self.writes.iter().any(|a| other.writes.iter().any(|b| clash(a, b)))
    }
}

/// An add wins over a delete of the same fact.
fn without_undone_deletes(mut writes: Vec<Write>) -> Vec<Write> {
    let added = |write: &Write| if let Write::Fact(atom, true) = write { Some(atom.clone()) } else { None };
    let added: crate::base::HashSet<_> = writes.iter().filter_map(added).collect();
    writes.retain(|write| !matches!(write, Write::Fact(atom, false) if added.contains(atom)));
    writes
}

#[derive(Debug)]
pub(in crate::monitor) struct Flight {
    pub(in crate::monitor) id: String,
    pub(in crate::monitor) planned: Planned,
    pub(in crate::monitor) rehearsal: Rehearsal,
    pub(in crate::monitor) attempt: u32,
    pub(in crate::monitor) sent: Stamp,
    /// When there was last news of it.
    pub(in crate::monitor) heard: f64,
    pub(in crate::monitor) unknown: bool,
    /// What it took from each budget.
    pub(in crate::monitor) charges: Vec<f64>,
    /// Values that already show its effect. They count only if it fails, or the effect would count twice.
    pub(in crate::monitor) foreseen: IndexMap<Key, Report>,
}

impl Flight {
    pub(in crate::monitor) fn is_durative(&self) -> bool {
        self.planned.step.duration.is_some()
    }

    /// When it should end.
    pub(in crate::monitor) fn due(&self) -> f64 {
        self.planned.step.time.unwrap_or(self.sent.time) + self.planned.step.duration.unwrap_or(0.0)
    }

    /// As a planner sees a durative step. One that is overdue ends at once.
    pub(in crate::monitor) fn running(&self, problem: &Problem, now: f64) -> Option<Running> {
        let duration = self.planned.step.duration?;
        let GroundStep { action, args } = GroundStep::resolve(&problem.model, &self.planned.step).ok()?;
        Some(Running { action, args, duration, ends_at: (self.due() - now).max(0.0) })
    }

    /// What a durative step does at its end, in the state of `view`.
    pub(in crate::monitor) fn final_writes(&self, view: &Problem) -> Option<Vec<Write>> {
        let (model, step) = (&view.model, &self.planned.step);
        let ground = GroundStep::resolve(model, step).ok()?;
        let effects = &model.actions[ground.action].durative.as_ref()?.end.effects;
        let (state, scope, mut armed) =
            (State::new(model, &view.world), ground.scope(model, step.duration), self.rehearsal.armed.clone());
        state.disarm(&mut armed, effects, &scope, None);
        Some(without_undone_deletes(state.outcome(effects, &armed, &scope, None, None).writes))
    }

    pub(in crate::monitor) fn write_to(&self, key: &Key) -> Option<&Write> {
        self.rehearsal.writes.iter().find(|write| Key::written(write) == *key)
    }

    /// Whether the step would leave the key at this level, which is not the one that it found.
    pub(in crate::monitor) fn foresees(&self, key: &Key, level: Level) -> bool {
        self.rehearsal.expected.get(key).is_some_and(|&(_, after)| is_close(after, level))
    }

    /// The facts and fluents whose levels tell whether the step has happened.
    pub(in crate::monitor) fn telltales(&self) -> impl Iterator<Item = &Key> {
        self.rehearsal.expected.keys()
    }

    /// Whether the levels show that the step has happened, or that it has not.
    ///
    /// It has if all that it adds is seen, and nothing is as before. It has not if all that is seen is as before.
    pub(in crate::monitor) fn shown_by(&self, levels: &IndexMap<Key, Level>) -> Option<bool> {
        let expected = &self.rehearsal.expected;
        let seen = || expected.iter().filter_map(|(key, change)| Some((*levels.get(key)?, *change)));
        let mut added = expected.iter().filter(|(key, (_, after))| matches!(key, Key::Fact(_)) && after.is_some());
        _ = seen().next()?;
        if seen().all(|(level, (before, _))| is_close(level, before)) {
            return Some(false);
        }
        let is_as_expected = seen().all(|(level, (_, after))| is_close(level, after));
        (is_as_expected && added.all(|(key, _)| levels.contains_key(key))).then_some(true)
    }
}

fn is_close(a: Level, b: Level) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| Comparator::Equal.holds(a, b))
}
