//! Reduced ordered binary decision diagrams (Bryant 1986) that share their nodes.
//!
//! A search needs operations that count their work, heed its budget and can be abandoned, on its own thread. The BDD
//! crates offer none of that. Level `2n` is bit `n` of a state, and level `2n + 1` is that bit after a step.

use crate::base::{Meter, Stop};

pub(super) type Bdd = u32;
pub(super) type Level = u32;
pub(super) const EMPTY: Bdd = 0;
pub(super) const ALL: Bdd = 1;

/// Work for each pair of nodes that an operation visits.
const VISIT: u64 = 90;
const FIRST_BUCKETS: usize = 1 << 12;
/// Larger tables save fewer visits than they lose to the processor's caches.
const MAX_CACHE: usize = 1 << 19;
const MIN_GARBAGE: usize = 1 << 17;
const MAX_NODES: usize = 1 << 30;

/// Children have lower numbers than their parents.
#[derive(Clone, Copy)]
struct Node {
    level: Level,
    children: [Bdd; 2],
    /// In its bucket, or `EMPTY`.
    next: Bdd,
}

/// A set of steps. A state keeps the bits that it does not change.
pub(super) struct Relation {
    pub(super) steps: Bdd,
    /// By bit, up to the last one that it changes.
    pub(super) changes: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

const AND: u32 = 1;
const OR: u32 = 2;
const WITHOUT: u32 = 3;

pub(super) struct Diagrams {
    nodes: Vec<Node>,
    buckets: Vec<Bdd>,
    /// Direct-mapped: an operation, its operands and its result.
    cache: Vec<[u32; 4]>,
    /// The operation under which the present image is cached.
    image: u32,
    /// The nodes that the last collection kept.
    live: usize,
    pub(super) work: u64,
    /// Operations give `None` once the work has passed this, or the budget has run out.
    pub(super) limit: u64,
    pub(super) stop: Option<Stop>,
    meter: Meter,
}

fn slot(words: [u32; 3], slots: usize) -> usize {
    let [first, second, third] = words.map(u64::from);
    let mixed = (first << 32 | second).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ third.wrapping_mul(0xC2B2_AE3D_27D4_EB4F);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as usize & (slots - 1)
}

impl Diagrams {
    pub(super) fn new(meter: Meter) -> Self {
        let nodes = vec![Node { level: Level::MAX, children: [EMPTY; 2], next: EMPTY }; 2];
        let (buckets, cache) = (vec![EMPTY; FIRST_BUCKETS], vec![[0; 4]; FIRST_BUCKETS]);
        Self { nodes, buckets, cache, image: WITHOUT, live: 0, work: 0, limit: u64::MAX, stop: None, meter }
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.len() * size_of::<Node>() + self.buckets.len() * 4 + self.cache.len() * 16
    }

    #[inline]
    pub(super) fn node(&mut self, level: Level, children: [Bdd; 2]) -> Option<Bdd> {
        if children[0] == children[1] {
            return Some(children[0]);
        }
        let bucket = slot([children[0], children[1], level], self.buckets.len());
        let mut at = self.buckets[bucket];
        while at != EMPTY {
            let node = &self.nodes[at as usize];
            if node.children == children && node.level == level {
                return Some(at);
            }
            at = node.next;
        }
        let new = self.nodes.len() as Bdd;
        self.work += VISIT / 2;
        self.nodes.push(Node { level, children, next: std::mem::replace(&mut self.buckets[bucket], new) });
        if self.nodes.len() > self.buckets.len() {
            self.grow()?;
        }
        Some(new)
    }

    #[cold]
    fn grow(&mut self) -> Option<()> {
        let fits = if self.nodes.len() < MAX_NODES { self.meter.afford(3 * self.bytes()) } else { Err(Stop::Memory) };
        self.heed(fits)?;
        self.rehash(2 * self.buckets.len());
        if self.cache.len() < MAX_CACHE {
            // An entry is then in both of the slots that it may belong to.
            self.cache.extend_from_within(..);
        }
        Some(())
    }

    fn rehash(&mut self, buckets: usize) {
        self.buckets.clear();
        self.buckets.resize(buckets, EMPTY);
        for (id, node) in (0..).zip(&mut self.nodes).skip(2) {
            let bucket = slot([node.children[0], node.children[1], node.level], buckets);
            node.next = std::mem::replace(&mut self.buckets[bucket], id);
        }
        self.work += 6 * self.nodes.len() as u64;
    }

    fn heed(&mut self, allowed: Result<(), Stop>) -> Option<()> {
        allowed.map_err(|stop| self.stop = Some(stop)).ok()
    }

    /// Works out a result unless it is cached.
    #[inline]
    fn cached(&mut self, key: [u32; 3], compute: impl FnOnce(&mut Self) -> Option<Bdd>) -> Option<Bdd> {
        self.work += VISIT;
        let [operation, left, right, result] = self.cache[slot(key, self.cache.len())];
        if [operation, left, right] == key {
            return Some(result);
        }
        let allowed = self.meter.tick();
        self.heed(allowed).filter(|()| self.work <= self.limit)?;
        let (result, at) = (compute(self)?, slot(key, self.cache.len()));
        self.cache[at] = [key[0], key[1], key[2], result];
        Some(result)
    }

    #[inline]
    fn top(&self, left: Bdd, right: Bdd) -> Level {
        self.nodes[left as usize].level.min(self.nodes[right as usize].level)
    }

    #[inline]
    fn cofactors(&self, set: Bdd, level: Level) -> [Bdd; 2] {
        let node = &self.nodes[set as usize];
        if node.level == level { node.children } else { [set; 2] }
    }

    pub(super) fn and(&mut self, left: Bdd, right: Bdd) -> Option<Bdd> {
        self.apply::<AND>(left, right)
    }

    pub(super) fn or(&mut self, left: Bdd, right: Bdd) -> Option<Bdd> {
        self.apply::<OR>(left, right)
    }

    pub(super) fn without(&mut self, left: Bdd, right: Bdd) -> Option<Bdd> {
        self.apply::<WITHOUT>(left, right)
    }

    fn apply<const OPERATION: u32>(&mut self, left: Bdd, right: Bdd) -> Option<Bdd> {
        let (left, right) = if OPERATION == WITHOUT { (left, right) } else { (left.min(right), left.max(right)) };
        match (OPERATION, left, right) {
            (AND | WITHOUT, EMPTY, _) | (WITHOUT, _, ALL) => return Some(EMPTY),
            (AND, ALL, _) | (OR, EMPTY, _) => return Some(right),
            (OR, ALL, _) | (WITHOUT, _, EMPTY) => return Some(left),
            _ if left == right => return Some(if OPERATION == WITHOUT { EMPTY } else { left }),
            _ => {}
        }
        self.cached([OPERATION, left, right], |this| {
            let level = this.top(left, right);
            let (left, right) = (this.cofactors(left, level), this.cofactors(right, level));
            let children = [this.apply::<OPERATION>(left[0], right[0])?, this.apply::<OPERATION>(left[1], right[1])?];
            this.node(level, children)
        })
    }

    /// The states one step away. `number` tells relations apart in the cache.
    pub(super) fn image(&mut self, set: Bdd, (number, relation): (usize, &Relation), way: Direction) -> Option<Bdd> {
        self.image = WITHOUT + 1 + 2 * number as u32 + way as u32;
        self.product(set, relation.steps, &relation.changes, way)
    }

    /// The relational product, with the renaming of bits done on the way (van Dijk and van de Pol 2017).
    fn product(&mut self, set: Bdd, steps: Bdd, changes: &[bool], way: Direction) -> Option<Bdd> {
        if set == EMPTY || steps == EMPTY {
            return Some(EMPTY);
        }
        let level = self.top(set, steps) & !1;
        let Some(&is_changed) = changes.get(level as usize / 2) else { return self.and(set, steps) };
        self.cached([self.image, set, steps], |this| {
            let (set, steps) = (this.cofactors(set, level), this.cofactors(steps, level));
            let mut children = [EMPTY; 2];
            if is_changed {
                let [stay_low, rise] = this.cofactors(steps[0], level + 1);
                let [fall, stay_high] = this.cofactors(steps[1], level + 1);
                let (up, down) = if way == Direction::Forward { (rise, fall) } else { (fall, rise) };
                for (child, [from_low, from_high]) in children.iter_mut().zip([[stay_low, down], [up, stay_high]]) {
                    let low = this.product(set[0], from_low, changes, way)?;
                    let high = if low == ALL { EMPTY } else { this.product(set[1], from_high, changes, way)? };
                    *child = this.or(low, high)?;
                }
            } else {
                children =
                    [this.product(set[0], steps[0], changes, way)?, this.product(set[1], steps[1], changes, way)?];
            }
            this.node(level, children)
        })
    }

    /// The levels that are set in one member of a set that is not empty. The others are clear.
    pub(super) fn member(&self, mut set: Bdd) -> Vec<Level> {
        let mut levels = Vec::new();
        while set > ALL {
            let Node { level, children: [low, high], .. } = self.nodes[set as usize];
            levels.extend((low == EMPTY).then_some(level));
            set = if low == EMPTY { high } else { low };
        }
        levels
    }

    /// The number of its nodes.
    pub(super) fn size(&mut self, set: Bdd) -> usize {
        // The links of the buckets leave their highest bit free to mark nodes with.
        const SEEN: u32 = 1 << 31;
        let (mut seen, mut done) = (Vec::from_iter((set > ALL).then_some(set)), 0);
        while let Some(&at) = seen.get(done) {
            for child in self.nodes[at as usize].children {
                if child > ALL && self.nodes[child as usize].next & SEEN == 0 {
                    self.nodes[child as usize].next |= SEEN;
                    seen.push(child);
                }
            }
            done += 1;
        }
        seen.iter().for_each(|&at| self.nodes[at as usize].next &= !SEEN);
        self.work += 12 * seen.len() as u64;
        seen.len()
    }

    pub(super) fn is_mostly_new(&self) -> bool {
        self.nodes.len() > 3 * self.live + MIN_GARBAGE
    }

    /// Drops the nodes that no root needs, and renumbers the rest.
    pub(super) fn collect_garbage(&mut self, roots: Vec<&mut Bdd>) {
        // Until a node has its new number, `ALL` marks it as needed.
        let mut numbers = vec![EMPTY; self.nodes.len()];
        roots.iter().for_each(|root| numbers[**root as usize] = ALL);
        for at in (2..self.nodes.len()).rev() {
            if numbers[at] == ALL {
                self.nodes[at].children.iter().for_each(|&child| numbers[child as usize] = ALL);
            }
        }
        (numbers[EMPTY as usize], numbers[ALL as usize], self.live) = (EMPTY, ALL, 2);
        for at in 2..self.nodes.len() {
            if numbers[at] == ALL {
                let [low, high] = self.nodes[at].children;
                self.nodes[self.live] =
                    Node { children: [numbers[low as usize], numbers[high as usize]], ..self.nodes[at] };
                (numbers[at], self.live) = (self.live as Bdd, self.live + 1);
            }
        }
        roots.into_iter().for_each(|root| *root = numbers[*root as usize]);
        self.work += (4 * self.nodes.len() + 2 * self.cache.len()) as u64;
        self.nodes.truncate(self.live);
        self.cache.fill([0; 4]);
        self.rehash(self.buckets.len().min((4 * self.live).next_power_of_two().max(MIN_GARBAGE)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The set whose members are the set bits of `table`, over so many levels at this distance.
    fn from_table(diagrams: &mut Diagrams, table: u64, levels: u32, stride: u32) -> Bdd {
        let mut row = Vec::from_iter((0..1 << levels).map(|member| (table >> member & 1) as Bdd));
        for level in (0..levels).rev() {
            row = row.chunks(2).map(|pair| diagrams.node(level * stride, [pair[0], pair[1]]).unwrap()).collect();
        }
        row[0]
    }

    #[test]
    fn operations_agree_with_truth_tables_across_collections() {
        let (mut diagrams, mut random) = (Diagrams::new(Meter::default()), fastrand::Rng::with_seed(1));
        for number in 0..500 {
            let (one, other, steps) = (random.u64(..256), random.u64(..256), random.u64(..) & random.u64(..));
            let (mut left, mut right) = (from_table(&mut diagrams, one, 3, 2), from_table(&mut diagrams, other, 3, 2));
            diagrams.collect_garbage(vec![&mut left, &mut right]);
            let relation = Relation { steps: from_table(&mut diagrams, steps, 6, 1), changes: vec![true; 3] };
            let odd_bits = |pair: u32| (0..3).map(|bit| (pair >> (2 * bit + 1) & 1) << bit).sum::<u32>();
            let pairs = (0..64).filter(|pair| steps >> pair & 1 == 1).map(|pair| (odd_bits(pair), odd_bits(pair << 1)));
            let after = pairs.clone().fold(0, |all, (from, to)| all | (one >> from & 1) << to);
            let before = pairs.fold(0, |all, (from, to)| all | (one >> to & 1) << from);
            let results = [
                (diagrams.and(left, right), one & other),
                (diagrams.or(left, right), one | other),
                (diagrams.without(left, right), one & !other),
                (diagrams.image(left, (number, &relation), Direction::Forward), after),
                (diagrams.image(left, (number, &relation), Direction::Backward), before),
            ];
            results.into_iter().for_each(|(got, table)| assert_eq!(got, Some(from_table(&mut diagrams, table, 3, 2))));
        }
    }
}
