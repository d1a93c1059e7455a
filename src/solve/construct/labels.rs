//! The partial candidates of a beam search, as a tree, and the best of them.

use super::estimate::{Debt, Estimate, Mark};
use super::outline::Position;
use crate::solve::task::{Fact, NONE, Op};
use crate::solve::tuning;
use std::ops::Range;

/// A step of a candidate.
#[derive(Clone, Debug)]
pub(super) struct Label {
    pub(super) parent: u32,
    pub(super) op: Op,
    pub(super) gives: Fact,
    pub(super) position: Position,
    /// Whether it is the step before that position, which has a conditional effect that gives the fact.
    pub(super) is_present: bool,
    pub(super) estimate: Estimate,
    /// Lower is better. It includes the preference.
    pub(super) value: f64,
    pub(super) preference: f64,
    pub(super) shortages: u32,
}

#[derive(Default)]
pub(super) struct Labels {
    all: Vec<(Label, Range<u32>)>,
    marks: Vec<Mark>,
    /// By value, best first: the candidates that need more steps, and those that do not.
    partial: Vec<u32>,
    complete: Vec<u32>,
    /// The best partial one that owes no later step anything. The others may all be dead ends.
    safe: Option<u32>,
    width: usize,
    /// The most partial ones with the same operator.
    per_operator: usize,
    /// Of the label that is being extended: the last mark in each lane, and the facts that its steps give.
    pub(super) trail: Vec<Mark>,
    pub(super) given: Vec<Fact>,
}

impl Labels {
    pub(super) fn clear(&mut self, width: usize) {
        self.all.clear();
        self.marks.clear();
        self.width = width;
    }

    /// Says how many operators share the beam for the next step.
    pub(super) fn share_among(&mut self, operators: usize) {
        self.per_operator = (self.width / operators.max(1)).max(tuning::MIN_LABELS_PER_OPERATOR);
    }

    pub(super) fn get(&self, label: u32) -> Option<&Label> {
        self.all.get(label as usize).map(|label| &label.0)
    }

    /// The steps of a candidate, from the last.
    pub(super) fn steps(&self, last: u32) -> impl Iterator<Item = &Label> {
        std::iter::successors(self.get(last), |label| self.get(label.parent))
    }

    pub(super) fn take_partial(&mut self) -> Vec<u32> {
        let safe = self.safe.take().filter(|safe| !self.partial.contains(safe));
        self.partial.drain(..).chain(safe).collect()
    }

    pub(super) fn take_complete(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.complete)
    }

    /// The operator of the best label of a kind.
    pub(super) fn leader(&self, is_complete: bool) -> Option<Op> {
        Some(self.get(*if is_complete { &self.complete } else { &self.partial }.first()?)?.op)
    }

    pub(super) fn retrace(&mut self, mut label: u32) {
        self.trail.clear();
        self.given.clear();
        while let Some((Label { parent, gives, .. }, marks)) = self.all.get(label as usize) {
            for mark in self.marks[marks.start as usize..marks.end as usize].iter().rev() {
                if self.trail.iter().all(|later| later.lane != mark.lane) {
                    self.trail.push(*mark);
                }
            }
            self.given.push(*gives);
            label = *parent;
        }
    }

    /// No label with a higher value would be kept.
    #[inline]
    pub(super) fn cutoff(&self, is_complete: bool, may_be_safe: bool) -> f64 {
        let value = |label: Option<&u32>| label.map_or(f64::INFINITY, |&label| self.all[label as usize].0.value);
        match (is_complete, may_be_safe) {
            (true, _) => value(self.complete.get(tuning::CANDIDATES - 1)),
            (false, false) => value(self.partial.get(self.width - 1)),
            (false, true) => value(self.partial.get(self.width - 1)).max(value(self.safe.as_ref())),
        }
    }

    /// Adds a label if it is among the best, and returns its number or `NONE`. It replaces `previous`, the label of the
    /// gap before, if their values are equal.
    pub(super) fn keep(&mut self, label: Label, marks: &[Mark], is_complete: bool, previous: u32) -> u32 {
        let owes = |mark: &Mark| matches!(mark.debt, Debt::Until(_));
        let is_settled = |old: &Mark| !owes(old) || marks.iter().any(|new| new.lane == old.lane);
        let is_safe = !is_complete && !marks.iter().any(owes) && self.trail.iter().all(is_settled);
        let (value, number, all) = (label.value, self.all.len() as u32, &self.all);
        if value > self.cutoff(is_complete, is_safe) {
            return NONE;
        }
        // Interchangeable resources would fill the beam with one candidate.
        let is_twin = |other: &u32| {
            let other = &all[*other as usize].0;
            !is_complete && (other.parent, other.gives, other.position) == (label.parent, label.gives, label.position)
        };
        match self.partial.iter().position(is_twin) {
            Some(at) if all[self.partial[at] as usize].0.value <= value && !is_safe => return NONE,
            Some(at) if all[self.partial[at] as usize].0.value > value => _ = self.partial.remove(at),
            _ => {}
        }
        let value_of = |label: u32| all.get(label as usize).map_or(value, |label| label.0.value);
        if is_safe && self.safe.is_none_or(|safe| value <= value_of(safe)) {
            self.safe = Some(number);
        }
        let (kept, width) =
            if is_complete { (&mut self.complete, tuning::CANDIDATES) } else { (&mut self.partial, self.width) };
        kept.retain(|&other| other != previous || value_of(other) != value);
        kept.insert(kept.partition_point(|&other| value_of(other) <= value), number);
        let mut alike = 0;
        kept.retain(|&other| {
            let is_alike = !is_complete && all.get(other as usize).is_none_or(|other| other.0.op == label.op);
            alike += usize::from(is_alike);
            !is_alike || alike <= self.per_operator
        });
        kept.truncate(width);
        let first = self.marks.len() as u32;
        self.marks.extend(marks.iter().map(|mark| mark.at(label.position)));
        self.all.push((label, first..self.marks.len() as u32));
        number
    }
}
