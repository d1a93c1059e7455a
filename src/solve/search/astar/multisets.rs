//! Duplicate detection for the k cheapest plans that differ as multisets of steps.
//!
//! A state keeps its k cheapest multisets. Any plan through a further one has k distinct plans that are no dearer.

use crate::base::{HashSet, hash_words};
use crate::solve::search::registry::NodeId;
use crate::solve::task::{NONE, Op};

#[derive(Clone, Copy)]
struct Way {
    /// The sum of a hash of each step, which does not depend on their order.
    multiset: u128,
    spent: f64,
    /// The node of the same state that was made before it, or `NONE`.
    earlier: NodeId,
}

pub(super) struct Multisets {
    wanted: usize,
    /// By node.
    ways: Vec<Way>,
    returned: HashSet<u128>,
    pub(super) work: u64,
}

impl Multisets {
    pub(super) fn new(wanted: usize) -> Self {
        Self {
            wanted,
            ways: vec![Way { multiset: 0, spent: 0.0, earlier: NONE }],
            returned: HashSet::default(),
            work: 0,
        }
    }

    fn after(&self, parent: NodeId, op: Op) -> u128 {
        let mut random = fastrand::Rng::with_seed(hash_words(&[op]));
        self.ways[parent as usize].multiset.wrapping_add(random.u128(..))
    }

    /// Whether a step leads to a way worth keeping, where `latest` is the last node of the state that it reaches.
    pub(super) fn admits(&mut self, (parent, op): (NodeId, Op), spent: f64, mut latest: NodeId) -> bool {
        let (multiset, mut rivals) = (self.after(parent, op), 0);
        while let Some(way) = self.ways.get_mut(latest as usize) {
            (latest, self.work) = (way.earlier, self.work + 10);
            rivals += usize::from(way.spent <= spent);
            if rivals == self.wanted || way.multiset == multiset && way.spent <= spent {
                return false;
            } else if way.multiset == multiset {
                // Where costs depend on the state, another order can be cheaper.
                way.spent = f64::INFINITY;
            }
        }
        true
    }

    /// Records the next node. `earlier` is `NONE` for a new state.
    pub(super) fn push(&mut self, (parent, op): (NodeId, Op), spent: f64, earlier: NodeId) {
        self.ways.push(Way { multiset: self.after(parent, op), spent, earlier });
    }

    /// Says whether the steps to a goal node differ from those of every plan so far.
    pub(super) fn is_new_plan(&mut self, node: NodeId) -> bool {
        self.returned.insert(self.ways[node as usize].multiset)
    }

    pub(super) fn bytes(&self) -> usize {
        self.ways.len() * size_of::<Way>()
    }
}
