//! A*'s open list: a priority queue for keys that never fall below the last one taken.
//!
//! On grids a new key lies within a few moves of the least. Such keys wait unsorted in a ring of narrow buckets, and
//! only the first bucket is ever put in order. Any other key goes to a heap, so the order is exact on every graph.

use super::distance::Distance;
use crate::path::Node;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: usize = u128::BITS as usize;
/// A bucket is about 2⁻⁵ of a unit wide, so the ring spans a diagonal move away from the goal and back.
const FINENESS: u32 = 5;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Link<D> {
    key: D,
    node: Node,
    next: u32,
}

pub(super) struct Calendar<D> {
    /// The first bucket, least key last. Keys that equal the least join its end, so ties go deepest first.
    front: Vec<(D, Node)>,
    /// The lists of the later buckets, and the list of spare links, all threaded through `links`.
    heads: [u32; BUCKETS],
    spare: u32,
    links: Vec<Link<D>>,
    /// A bit for each bucket in use.
    filled: u128,
    others: BinaryHeap<Reverse<(D, Node)>>,
    least: D,
    shift: u32,
}

impl<D: Distance> Calendar<D> {
    pub(super) fn new(unit: u64) -> Self {
        Self {
            front: Vec::with_capacity(64),
            heads: [NONE; BUCKETS],
            spare: NONE,
            links: Vec::with_capacity(256),
            filled: 0,
            others: BinaryHeap::new(),
            least: D::default(),
            shift: unit.max(1).ilog2().saturating_sub(FINENESS - 1),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        (self.front.capacity() + self.links.capacity() + self.others.capacity()) * size_of::<Link<D>>()
    }

    #[inline]
    fn bucket(&self, key: D) -> u128 {
        key.coarse(self.shift)
    }

    #[inline]
    pub(super) fn push(&mut self, key: D, node: Node) {
        let bucket = self.bucket(key);
        if key <= self.least {
            self.front.push((key, node));
        } else if (1..BUCKETS as u128).contains(&(bucket - self.bucket(self.least))) {
            let slot = bucket as usize % BUCKETS;
            let link = Link { key, node, next: self.heads[slot] };
            self.filled |= 1 << slot;
            if let Some(spare) = self.links.get_mut(self.spare as usize) {
                self.heads[slot] = self.spare;
                self.spare = std::mem::replace(spare, link).next;
            } else {
                self.heads[slot] = self.links.len() as u32;
                self.links.push(link);
            }
        } else {
            self.others.push(Reverse((key, node)));
        }
    }

    /// Takes an entry of least key among those that are still `wanted`.
    #[inline]
    pub(super) fn pop(&mut self, wanted: impl Fn(D, Node) -> bool) -> Option<(D, Node)> {
        loop {
            if self.front.is_empty() {
                self.advance(&wanted);
            }
            let (key, node) = match (self.front.last(), self.others.peek()) {
                (Some(near), other) if other.is_none_or(|Reverse(other)| near.0 <= other.0) => self.front.pop()?,
                _ => self.others.pop()?.0,
            };
            self.least = key;
            if wanted(key, node) {
                return Some((key, node));
            }
        }
    }

    /// Brings the next bucket to the front, unless the heap's turn comes before it.
    fn advance(&mut self, wanted: impl Fn(D, Node) -> bool) {
        while self.front.is_empty() && self.filled != 0 {
            let now = self.bucket(self.least);
            let next = now + u128::from(self.filled.rotate_right(now as u32 % u128::BITS).trailing_zeros());
            if self.others.peek().is_some_and(|Reverse(other)| self.bucket(other.0) < next) {
                return;
            }
            let slot = next as usize % BUCKETS;
            self.filled &= !(1 << slot);
            let mut index = std::mem::replace(&mut self.heads[slot], NONE);
            while let Some(link) = self.links.get_mut(index as usize) {
                if wanted(link.key, link.node) {
                    self.front.push((link.key, link.node));
                }
                (index, link.next, self.spare) = (link.next, self.spare, index);
            }
        }
        self.front.sort_unstable_by_key(|entry| Reverse(entry.0));
    }
}
