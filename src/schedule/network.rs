//! A simple temporal network that keeps the earliest time of every point, and can be rolled back.

use crate::task::NONE;
use crate::task::timing::{NEVER, Ticks};
use std::collections::VecDeque;

pub(super) type Point = u32;

#[derive(Clone, Copy, Debug)]
struct Node {
    earliest: Ticks,
    latest: Ticks,
    first_edge: u32,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    to: Point,
    gap: Ticks,
    next: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Network {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    trail: Vec<(Point, Node)>,
    raised: VecDeque<Point>,
    pub(super) work: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    nodes: u32,
    edges: u32,
    trail: u32,
}

impl Network {
    /// A new point, no earlier than `earliest`.
    #[inline]
    pub(super) fn point(&mut self, earliest: Ticks) -> Point {
        self.nodes.push(Node { earliest, latest: NEVER, first_edge: NONE });
        self.nodes.len() as Point - 1
    }

    #[inline]
    pub(super) fn time(&self, point: Point) -> Ticks {
        self.nodes[point as usize].earliest
    }

    #[inline]
    fn edit(&mut self, point: Point) -> &mut Node {
        self.trail.push((point, self.nodes[point as usize]));
        &mut self.nodes[point as usize]
    }

    /// Requires a point to be no later than `latest`. After a `false`, the network must be rolled back.
    pub(super) fn cap(&mut self, point: Point, latest: Ticks) -> bool {
        let node = self.edit(point);
        node.latest = node.latest.min(latest);
        node.earliest <= node.latest
    }

    /// Requires `to` to be at least `gap` after `from`. After a `false`, the network must be rolled back.
    #[inline]
    pub(super) fn order(&mut self, from: Point, to: Point, gap: Ticks) -> bool {
        let edge = self.edges.len() as u32;
        let next = std::mem::replace(&mut self.edit(from).first_edge, edge);
        self.edges.push(Edge { to, gap, next });
        self.work += 12;
        let time = self.time(from) + gap;
        time <= self.time(to) || self.raise(to, time, from)
    }

    /// The network was consistent before the new edge, so any impossible cycle passes through its source.
    fn raise(&mut self, point: Point, time: Ticks, source: Point) -> bool {
        self.raised.clear();
        let mut consistent = self.postpone(point, time, source);
        while consistent && let Some(from) = self.raised.pop_front() {
            let Node { earliest, first_edge: mut next, .. } = self.nodes[from as usize];
            while consistent && let Some(&edge) = self.edges.get(next as usize) {
                self.work += 6;
                consistent =
                    earliest + edge.gap <= self.time(edge.to) || self.postpone(edge.to, earliest + edge.gap, source);
                next = edge.next;
            }
        }
        consistent
    }

    fn postpone(&mut self, point: Point, time: Ticks, source: Point) -> bool {
        self.raised.push_back(point);
        let node = self.edit(point);
        node.earliest = time;
        point != source && time <= node.latest
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { nodes: self.nodes.len() as u32, edges: self.edges.len() as u32, trail: self.trail.len() as u32 }
    }

    pub(super) fn roll_back(&mut self, mark: Mark) {
        for (point, node) in self.trail.drain(mark.trail as usize..).rev() {
            self.nodes[point as usize] = node;
        }
        self.nodes.truncate(mark.nodes as usize);
        self.edges.truncate(mark.edges as usize);
    }
}
