//! How two plans differ, as multisets of steps.

use crate::base::HashMap;
use crate::plan::{Plan, Step};

/// What became of the steps of an old plan. Steps are the same if their actions and arguments are, whatever their
/// times and order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Diff {
    /// The steps that both plans have, each with its index in the old plan and in the new, in the new order.
    pub kept: Vec<(usize, usize)>,
    /// The indices of the steps that only the old plan has.
    pub removed: Vec<usize>,
    /// The indices of the steps that only the new plan has.
    pub added: Vec<usize>,
}

impl Diff {
    pub(super) fn new(old: &Plan, new: &Plan) -> Self {
        let mut places = HashMap::<_, Vec<usize>>::default();
        old.steps.iter().enumerate().rev().for_each(|(at, step)| places.entry(step.name()).or_default().push(at));
        let mut diff = Self::default();
        for (at, step) in new.steps.iter().enumerate() {
            match places.get_mut(&step.name()).and_then(Vec::pop) {
                Some(was) => diff.kept.push((was, at)),
                None => diff.added.push(at),
            }
        }
        diff.removed = places.into_values().flatten().collect();
        diff.removed.sort_unstable();
        diff
    }

    pub(super) fn distance(&self) -> usize {
        self.removed.len() + self.added.len()
    }
}

impl Plan {
    /// The number of steps that only one of the two plans has, counting repeats, whatever their times and order.
    pub fn distance(&self, other: &Self) -> usize {
        Diff::new(self, other).distance()
    }

    pub(super) fn has(&self, step: &Step) -> bool {
        self.steps.iter().any(|own| own.name() == step.name())
    }
}
