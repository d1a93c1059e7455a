//! The sequence of a schedule: a linked list whose keys compare any two steps in constant time.
//!
//! Keys are relabelled as in the simpler algorithm of Dietz and Sleator (1987), "Two algorithms for maintaining order
//! in a list", on a line in place of their circle.

use crate::solve::task::{NONE, Op};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Names a step for as long as it is in the schedule, or an undo can bring it back.
pub(crate) type StepId = u32;

/// The place before the first step.
pub(crate) const START: StepId = 0;
/// Follows the last step, and reads the final cost. One check for each fact of the goal follows it.
pub(crate) const END: StepId = 1;

/// The distance between the keys of steps that are appended.
const STRIDE: u64 = 1 << 32;

#[derive(Clone, Copy, Debug)]
struct Node {
    key: u64,
    previous: StepId,
    next: StepId,
    op: Op,
}

pub(super) struct Order {
    nodes: Vec<Node>,
    free: Vec<StepId>,
}

impl Order {
    pub(super) fn new(goals: usize, capacity: usize) -> Self {
        let last = END + goals as StepId;
        let node = |id: StepId| Node {
            key: if id == START { 0 } else { (1 << 62) + u64::from(id) * (STRIDE / 4) },
            previous: id.wrapping_sub(1),
            next: if id == last { NONE } else { id + 1 },
            op: NONE,
        };
        let mut nodes = Vec::with_capacity(goals + capacity + 2);
        nodes.extend((START..=last).map(node));
        Self { nodes, free: Vec::new() }
    }

    /// A step that has no place yet.
    pub(super) fn create(&mut self, op: Op) -> StepId {
        let step = self.free.pop().unwrap_or(self.nodes.len() as StepId);
        put(&mut self.nodes, step, Node { key: 0, previous: NONE, next: NONE, op });
        step
    }

    pub(super) fn discard(&mut self, step: StepId) {
        self.free.push(step);
    }

    /// Returns whether the keys of other steps have changed.
    pub(super) fn attach(&mut self, step: StepId, after: StepId) -> bool {
        let (base, next) = (self.key(after), self.next(after));
        let room = self.key(next) - base;
        let node = &mut self.nodes[step as usize];
        (node.key, node.previous, node.next) = (base + (room / 2).min(STRIDE), after, next);
        self.nodes[after as usize].next = step;
        self.nodes[next as usize].previous = step;
        if room < 2 {
            self.relabel(after);
        }
        room < 2
    }

    /// Spreads out the fewest steps after `after` whose keys span more than the square of their number.
    fn relabel(&mut self, after: StepId) {
        let (base, mut count, mut bound) = (self.key(after), 1, self.next(after));
        while self.key(bound) - base <= count * count {
            (count, bound) = (count + 1, self.next(bound));
        }
        let (stride, mut step) = ((self.key(bound) - base) / count, after);
        for place in 1..count {
            step = self.next(step);
            self.nodes[step as usize].key = base + place * stride;
        }
    }

    /// Returns the step that it followed.
    pub(super) fn detach(&mut self, step: StepId) -> StepId {
        let Node { previous, next, .. } = self.nodes[step as usize];
        self.nodes[previous as usize].next = next;
        self.nodes[next as usize].previous = previous;
        self.nodes[step as usize].previous = NONE;
        previous
    }

    /// `NONE` for `START` and for a step that has no place.
    #[inline]
    pub(super) fn previous(&self, step: StepId) -> StepId {
        self.nodes[step as usize].previous
    }

    /// Rises along the sequence. `NONE` has the greatest.
    #[inline]
    pub(super) fn key(&self, step: StepId) -> u64 {
        self.nodes.get(step as usize).map_or(u64::MAX, |node| node.key)
    }

    /// Whichever comes first.
    #[inline]
    pub(super) fn first(&self, one: StepId, other: StepId) -> StepId {
        if self.key(one) <= self.key(other) { one } else { other }
    }

    #[inline]
    pub(super) fn next(&self, step: StepId) -> StepId {
        self.nodes[step as usize].next
    }

    /// `NONE` for `END` and the checks of the goal.
    #[inline]
    pub(super) fn op(&self, step: StepId) -> Op {
        self.nodes[step as usize].op
    }

    /// The steps before `limit`, without the checks of the goal.
    pub(super) fn until(&self, limit: StepId) -> impl Iterator<Item = StepId> {
        let steps = std::iter::successors(Some(self.next(START)), |&step| Some(self.next(step)));
        steps.take_while(move |&step| step != limit && step != END)
    }
}

/// Sets the row of a step in a table, which grows as needed.
#[inline]
pub(super) fn put<T: Clone>(table: &mut Vec<T>, step: StepId, row: T) {
    match table.get_mut(step as usize) {
        Some(old) => *old = row,
        None => table.resize(step as usize + 1, row),
    }
}

/// The steps to evaluate again, in the order of the sequence.
#[derive(Default)]
pub(super) struct Queue {
    heap: BinaryHeap<Reverse<(u64, StepId)>>,
    /// By step: the key that it waits under, or 0. An item of the heap with another key is void.
    keys: Vec<u64>,
}

impl Queue {
    #[inline]
    pub(super) fn push(&mut self, order: &Order, step: StepId) {
        if step as usize >= self.keys.len() {
            self.keys.resize(order.nodes.capacity(), 0);
        }
        let key = order.key(step);
        if std::mem::replace(&mut self.keys[step as usize], key) != key {
            self.heap.push(Reverse((key, step)));
        }
    }

    /// Takes the first step, if its key is below `limit`.
    #[inline]
    pub(super) fn pop(&mut self, limit: u64) -> Option<StepId> {
        loop {
            let Reverse((key, step)) = *self.heap.peek().filter(|first| first.0.0 < limit)?;
            self.heap.pop();
            if self.keys[step as usize] == key {
                self.keys[step as usize] = 0;
                return Some(step);
            }
        }
    }

    #[inline]
    pub(super) fn has(&self, step: StepId) -> bool {
        self.keys.get(step as usize).is_some_and(|&key| key != 0)
    }

    pub(super) fn cancel(&mut self, step: StepId) {
        if let Some(key) = self.keys.get_mut(step as usize) {
            *key = 0;
        }
    }

    pub(super) fn clear(&mut self) {
        self.heap.drain().for_each(|Reverse((_, step))| self.keys[step as usize] = 0);
    }

    /// Follows a relabelling.
    pub(super) fn rekey(&mut self, order: &Order) {
        let waiting: Vec<StepId> = std::iter::from_fn(|| self.pop(u64::MAX)).collect();
        waiting.into_iter().for_each(|step| self.push(order, step));
    }
}
