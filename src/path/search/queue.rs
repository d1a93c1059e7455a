//! A binary heap in which any node's entry can be changed or removed.

use super::distance::Distance;
use crate::path::Node;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<D> {
    pub(super) key: D,
    pub(super) tie: u32,
    pub(super) node: Node,
}

impl<D: Distance> Entry<D> {
    /// Free of branches, because no predictor can guess the outcome.
    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        (self.key < other.key) | ((self.key == other.key) & (self.tie < other.tie))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue<D> {
    heap: Vec<Entry<D>>,
    /// For each node, one more than its index in the heap, or zero.
    places: Vec<u32>,
}

impl<D: Distance> Queue<D> {
    pub(super) fn new(nodes: usize) -> Self {
        Self { heap: Vec::new(), places: vec![0; nodes] }
    }

    pub(super) fn grow(&mut self, nodes: usize) {
        self.places.resize(nodes, 0);
    }

    pub(super) fn bytes(&self, nodes: usize) -> usize {
        nodes * size_of::<u32>() + self.heap.capacity() * size_of::<Entry<D>>()
    }

    #[inline]
    pub(super) fn top(&self) -> Option<Entry<D>> {
        self.heap.first().copied()
    }

    /// Inserts an entry, in place of its node's old one if there is one.
    #[inline]
    pub(super) fn set(&mut self, entry: Entry<D>) {
        match self.places[entry.node as usize] as usize {
            0 => {
                self.heap.push(entry);
                self.rise(self.heap.len() - 1, entry);
            }
            place => self.replace(place - 1, entry),
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, node: Node) {
        let place = std::mem::take(&mut self.places[node as usize]) as usize;
        if place > 0
            && let Some(last) = self.heap.pop()
            && place <= self.heap.len()
        {
            self.replace(place - 1, last);
        }
    }

    #[inline]
    fn replace(&mut self, index: usize, entry: Entry<D>) {
        let hole = if self.heap[index].precedes(&entry) { self.sink_hole(index) } else { index };
        self.rise(hole, entry);
    }

    /// Moves a hole all the way down. Most entries belong near the bottom, so this halves the comparisons.
    fn sink_hole(&mut self, mut hole: usize) -> usize {
        while let Some([left, right]) = self.heap.get(2 * hole + 1..2 * hole + 3) {
            let child = 2 * hole + 1 + usize::from(right.precedes(left));
            self.put(hole, self.heap[child]);
            hole = child;
        }
        if let Some(&only) = self.heap.get(2 * hole + 1) {
            self.put(hole, only);
            hole = 2 * hole + 1;
        }
        hole
    }

    #[inline]
    fn rise(&mut self, mut hole: usize, entry: Entry<D>) {
        while hole > 0 && entry.precedes(&self.heap[(hole - 1) / 2]) {
            self.put(hole, self.heap[(hole - 1) / 2]);
            hole = (hole - 1) / 2;
        }
        self.put(hole, entry);
    }

    #[inline]
    fn put(&mut self, index: usize, entry: Entry<D>) {
        self.heap[index] = entry;
        self.places[entry.node as usize] = index as u32 + 1;
    }
}
