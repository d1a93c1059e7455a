//! The partial order on events: its reduction and its longest paths.

use super::links::{Event, EventId};
use crate::base::{Budget, HashMap, Stop};
use crate::validate::{Actor, Moment};
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

/// Reachability is worked out for this many words of targets at a time, so that memory stays linear.
const BLOCK_WORDS: usize = 32;

/// An acyclic graph on the events, in which each start precedes its own end.
pub(super) struct Order<'e> {
    events: &'e [Event],
    graph: DiGraph<(), ()>,
    sorted: Vec<EventId>,
}

impl<'e> Order<'e> {
    pub(super) fn new(events: &'e [Event], mut edges: Vec<(EventId, EventId)>) -> Self {
        let mut starts = HashMap::default();
        for (id, event) in events.iter().enumerate() {
            edges.extend(starts.insert(event.point.actor, id).map(|start| (start, id)));
        }
        edges.retain(|&(_, after)| events[after].point.actor != Actor::Goal);
        edges.sort_unstable();
        edges.dedup();
        let mut graph = DiGraph::with_capacity(events.len(), edges.len());
        events.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges.iter().map(|&(before, after)| (before as u32, after as u32)));
        if edges.iter().any(|(before, after)| before > after) {
            break_cycles(&mut graph);
        }
        let sorted = toposort(&graph, None).unwrap_or_default().iter().map(|node| node.index()).collect();
        Self { events, graph, sorted }
    }

    fn successors(&self, event: EventId) -> impl Iterator<Item = EventId> {
        self.graph.neighbors(NodeIndex::new(event)).map(NodeIndex::index)
    }

    /// The edges that no path implies, sorted.
    pub(super) fn reduced(&self, budget: &Budget) -> Result<Vec<(EventId, EventId)>, Stop> {
        let mut rank = vec![0; self.sorted.len()];
        self.sorted.iter().enumerate().for_each(|(position, &event)| rank[event] = position);
        let ranked = |&event: &EventId| {
            let mut targets: Vec<usize> = self.successors(event).map(|target| rank[target]).collect();
            targets.sort_unstable();
            targets
        };
        let mut successors: Vec<Vec<usize>> = self.sorted.iter().map(ranked).collect();
        for first in (0..successors.len()).step_by(BLOCK_WORDS * 64) {
            budget.check()?;
            drop_implied(&mut successors, first);
        }
        let from = |(&before, targets): (&EventId, Vec<usize>)| {
            targets.into_iter().map(move |after| (before, self.sorted[after]))
        };
        let mut edges: Vec<_> = self.sorted.iter().zip(successors).flat_map(from).collect();
        edges.sort_unstable();
        Ok(edges)
    }

    /// For each event, the length of the longest path to it and the event before it on that path.
    pub(super) fn longest_paths(
        &self,
        earliest: impl Fn(&Event) -> f64,
        length: impl Fn(&Event, &Event) -> f64,
    ) -> Vec<(f64, Option<EventId>)> {
        let mut best: Vec<_> = self.events.iter().map(|event| (earliest(event), None)).collect();
        for &before in &self.sorted {
            for after in self.successors(before) {
                let through = best[before].0 + length(&self.events[before], &self.events[after]);
                if through > best[after].0 {
                    best[after] = (through, Some(before));
                }
            }
        }
        best
    }
}

/// Simultaneous events can need each other, as when two actions keep up each other's invariants.
fn break_cycles(graph: &mut DiGraph<(), ()>) {
    let mut component = vec![0; graph.node_count()];
    for (index, nodes) in kosaraju_scc(&*graph).iter().enumerate() {
        nodes.iter().for_each(|node| component[node.index()] = index);
    }
    graph.retain_edges(|graph, edge| {
        graph
            .edge_endpoints(edge)
            .is_some_and(|(from, to)| from < to || component[from.index()] != component[to.index()])
    });
}

/// Drops the implied edges into the block of nodes that begins at `first`. Nodes are in topological order.
fn drop_implied(successors: &mut [Vec<usize>], first: usize) {
    let end = successors.len().min(first + BLOCK_WORDS * 64);
    let mut reach = vec![[0_u64; BLOCK_WORDS]; end];
    for node in (0..end).rev() {
        let mut reached = [0; BLOCK_WORDS];
        successors[node].retain(|&target| {
            if (first..end).contains(&target) {
                let (word, bit) = ((target - first) / 64, 1 << (target % 64));
                if reached[word] & bit != 0 {
                    return false;
                }
                reached[word] |= bit;
            }
            reached.iter_mut().zip(reach.get(target).into_iter().flatten()).for_each(|(word, more)| *word |= more);
            true
        });
        reach[node] = reached;
    }
}

/// Whether the edge runs from the start of an action to its own end.
pub(super) fn spans_action(before: &Event, after: &Event) -> bool {
    before.point.actor == after.point.actor && after.point.moment == Moment::End
}
