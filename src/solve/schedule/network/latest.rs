//! The latest times of a network, by Dijkstra's algorithm: backwards along the edges, and in order of slack.

use super::{Edge, Limit, Network, Node};
use crate::solve::schedule::rules::{Fit, Point};
use crate::solve::task::Lists;
use crate::solve::task::timing::Ticks;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

impl Network<'_> {
    /// By point: its latest time that keeps the makespan, or a later `finish`.
    pub(crate) fn latest(&mut self, finish: Ticks) -> Vec<Ticks> {
        // Each arc is listed under the point whose latest time bounds it: `(bounded point, edge or limit, is a limit)`.
        let mut arcs = Vec::new();
        for (point, node) in (0..).zip(&self.nodes) {
            let (mut edge, mut limit) = (node.first_edge, node.first_limit);
            while let Some(&Edge { to, next, .. }) = self.edges.get(edge as usize) {
                arcs.push((to, (point, std::mem::replace(&mut edge, next), false)));
            }
            while let Some(&Limit { fit, next, .. }) = self.limits.get(limit as usize) {
                let source = if let Fit::Since(start) = fit { start } else { point };
                arcs.push((source, (point, std::mem::replace(&mut limit, next), true)));
            }
        }
        let arcs = Lists::grouped(self.nodes.len(), arcs.iter().copied());
        let cap = |node: &Node| if node.planned { node.latest.min(self.makespan.max(finish)) } else { node.latest };
        let mut latest: Vec<Ticks> = self.nodes.iter().map(cap).collect();
        let item = |point: Point, latest: Ticks| Reverse((latest - self.time(point), point));
        let mut open: BinaryHeap<_> = (0..).zip(&latest).map(|(point, &time)| item(point, time)).collect();
        while let Some(first @ Reverse((_, source))) = open.pop() {
            let time = latest[source as usize];
            for &(point, index, is_limit) in if first == item(source, time) { &arcs[source] } else { &[] } {
                let bound = match is_limit.then(|| self.limits[index as usize]) {
                    None => Some(time - self.edges[index as usize].gap),
                    Some(Limit { calendar, fit: Fit::For(lasts), .. }) => calendar.last_fit(time, lasts),
                    Some(Limit { calendar, fit: Fit::Since(_), .. }) => calendar.closing_for(time),
                };
                if let Some(bound) = bound.filter(|&bound| bound < latest[point as usize]) {
                    latest[point as usize] = bound;
                    open.push(item(point, bound));
                }
            }
        }
        self.work += (100 * self.nodes.len() + 20 * arcs.items().len()) as u64;
        latest
    }
}
