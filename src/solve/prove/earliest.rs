//! Searches the orders of starts, ends and timed changes for one that misses no timed change.
//!
//! Each state is labelled with the earliest times of now and of the ends to come, as in multi-criteria shortest paths
//! (Martins 1984). Longest durations and separations are ignored, so a plan found here need not have a schedule.

use crate::base::Metered;
use crate::solve::ground::{Event, Snaps};
use crate::solve::search::{Counts, FULL, Finding, NodeId, Registry, Strategy};
use crate::solve::task::{Bits, NONE, Op, Packing, State, Stepper, Successors, Task};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone)]
struct Label {
    now: f64,
    /// Each running action with its earliest end, sorted.
    ends: SmallVec<[(u32, f64); 2]>,
}

impl Label {
    fn is_no_later_than(&self, other: &Self) -> bool {
        self.now <= other.now && self.ends.iter().zip(&other.ends).all(|(own, its)| own.1 <= its.1.max(other.now))
    }
}

pub(crate) struct EarliestTimes<'t> {
    snaps: &'t Snaps,
    task: &'t Task,
    successors: Successors,
    stepper: Stepper<'t>,
    registry: Registry<'t>,
    /// Each with the earlier label of its state, or `NONE`.
    labels: Vec<(Label, u32)>,
    /// By node.
    last_label: Vec<u32>,
    /// By the bits of the time, which sort as the times do.
    open: BinaryHeap<Reverse<(u64, NodeId, u32)>>,
    states: [State; 2],
    ops: Vec<Op>,
    counts: Counts,
    work: u64,
}

impl<'t> EarliestTimes<'t> {
    /// `task` is that of the `snaps`, or a part of it.
    pub(crate) fn new(snaps: &'t Snaps, task: &'t Task, packing: &'t Packing) -> Self {
        let mut search = Self {
            snaps,
            task,
            successors: Successors::new(task),
            stepper: Stepper::new(task),
            registry: Registry::new(packing),
            labels: Vec::new(),
            last_label: Vec::new(),
            open: BinaryHeap::new(),
            states: [task.init.clone(), task.init.clone()],
            ops: Vec::new(),
            counts: Counts::default(),
            work: 0,
        };
        search.arrive(Label { now: 0.0, ends: SmallVec::new() });
        search
    }

    /// Queues the second state, unless it is known at times that are no later.
    fn arrive(&mut self, label: Label) {
        let (Ok(node) | Err(node)) = self.registry.insert(&self.states[1], NONE, &[], |_| false);
        self.last_label.resize(self.registry.len(), NONE);
        let mut earlier = self.last_label[node as usize];
        while let Some((known, before)) = self.labels.get(earlier as usize) {
            if known.is_no_later_than(&label) {
                return;
            }
            (earlier, self.work) = (*before, self.work + 20);
        }
        let place = self.labels.len() as u32;
        self.open.push(Reverse((label.now.to_bits(), node, place)));
        self.labels.push((label, std::mem::replace(&mut self.last_label[node as usize], place)));
    }

    fn after(&self, op: Op, mut label: Label) -> Label {
        let place = |action: u32| label.ends.partition_point(|end| end.0 < action);
        match self.snaps.events[self.task.origin[op as usize] as usize] {
            Event::Instant => {}
            Event::Start { action, shortest } => label.ends.insert(place(action), (action, label.now + shortest)),
            Event::End { action, is_last } => {
                let at = place(action);
                label.now = label.now.max(if is_last { label.ends.remove(at).1 } else { label.ends[at].1 });
            }
            Event::NotBefore(time) => label.now = label.now.max(time),
        }
        label
    }
}

impl Strategy<()> for EarliestTimes<'_> {
    fn advance(&mut self) -> Option<Finding<()>> {
        let Some(Reverse((_, node, label))) = self.open.pop() else { return Some(Finding::Exhausted) };
        self.registry.load(node, &mut self.states[0]);
        if self.states[0].facts.has_all(&self.task.goal) {
            return Some(Finding::Plan(()));
        }
        let next = self.snaps.due.iter().find(|due| self.states[0].facts.has(due.0)).map_or(f64::INFINITY, |due| due.1);
        self.counts.expanded += 1;
        self.work += 200 + self.successors.collect(self.task, &self.states[0], &mut self.ops);
        while let Some(op) = self.ops.pop() {
            let (later, [state, successor]) = (self.after(op, self.labels[label as usize].0.clone()), &mut self.states);
            successor.copy_from(state);
            self.work += 150;
            if later.now <= next && self.stepper.apply(op, successor).is_some() {
                self.counts.generated += 1;
                self.arrive(later);
            }
        }
        None
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

impl Metered for EarliestTimes<'_> {
    fn work(&self) -> u64 {
        self.work + self.stepper.work
    }

    fn bytes(&self) -> usize {
        if self.registry.is_full() { FULL } else { self.registry.bytes() + self.labels.capacity() * 120 }
    }
}
