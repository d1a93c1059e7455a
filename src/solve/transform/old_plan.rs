//! An old plan in terms of a task, and how far other sequences of operators are from it.

use crate::solve::task::timing::Ticks;
use crate::solve::task::{Lists, NONE, Op};

/// Operators that stand for the same step of a plan share a label.
pub(crate) type Label = u32;

#[derive(Clone, Debug)]
pub(crate) struct OldPlan {
    /// The old steps that the task still has, in order.
    pub(crate) ops: Vec<Op>,
    /// The same, with a similar step in the place of each that is lost. `None` if none has one.
    pub(crate) with_stand_ins: Option<Vec<Op>>,
    /// By operator: an index into `quota`, `NEW` or `FREE`.
    pub(crate) label: Vec<Label>,
    /// By label: how often the old plan has that step, whether or not the task does.
    pub(crate) quota: Vec<i32>,
    /// By label: when it started, in order. Empty without time.
    pub(crate) starts: Lists<Ticks>,
}

impl OldPlan {
    /// A step that the old plan does not have.
    pub(crate) const NEW: Label = NONE;
    /// No step of its own: the end of an action, or a timed change.
    pub(crate) const FREE: Label = NONE - 1;

    pub(crate) fn tally(&self, ops: impl IntoIterator<Item = Op>) -> Tally<'_> {
        let mut tally = Tally { old: self, missing: self.quota.clone(), distance: self.quota.iter().sum() };
        ops.into_iter().for_each(|op| tally.count(op));
        tally
    }

    pub(crate) fn starts_of(&self, op: Op) -> &[Ticks] {
        let label = self.label[op as usize];
        if (label as usize) < self.starts.len() { &self.starts[label] } else { &[] }
    }

    /// Those beyond the steps that the task no longer has.
    pub(crate) fn avoidable_changes(&self, ops: &[Op]) -> u32 {
        self.distance(ops).saturating_sub(self.distance(&self.ops))
    }

    pub(crate) fn distance(&self, ops: &[Op]) -> u32 {
        self.tally(ops.iter().copied()).distance as u32
    }
}

/// The steps of a sequence, counted against those of the old plan.
pub(crate) struct Tally<'s> {
    old: &'s OldPlan,
    /// By label: how many more the old plan has.
    missing: Vec<i32>,
    pub(crate) distance: i32,
}

impl Tally<'_> {
    fn count(&mut self, op: Op) {
        self.distance += self.to_add(op);
        if let Some(missing) = self.missing.get_mut(self.old.label[op as usize] as usize) {
            *missing -= 1;
        }
    }

    pub(super) fn count_of(&self, label: usize) -> i32 {
        self.old.quota[label] - self.missing[label]
    }

    /// What one more of this operator does to the distance.
    pub(crate) fn to_add(&self, op: Op) -> i32 {
        match self.old.label[op as usize] {
            OldPlan::FREE => 0,
            label if self.missing.get(label as usize).is_some_and(|&missing| missing > 0) => -1,
            _ => 1,
        }
    }

    /// What one fewer of this operator does to the distance.
    pub(crate) fn to_remove(&self, op: Op) -> i32 {
        match self.old.label[op as usize] {
            OldPlan::FREE => 0,
            label if self.missing.get(label as usize).is_some_and(|&missing| missing >= 0) => 1,
            _ => -1,
        }
    }
}
