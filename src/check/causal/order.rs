//! The partial order on events: its reduction and its longest paths.

use super::links::{Event, EventId};
use crate::base::{Budget, HashMap, Stop};
use crate::check::validate::{Actor, Moment};
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

/// Reachability is worked out for this many words of targets at a time, so that memory stays linear.
const BLOCK_WORDS: usize = 32;
const BLOCK: usize = BLOCK_WORDS * 64;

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

    /// Roughly what the order and its reduction take.
    pub(super) fn bytes(events: usize, edges: usize) -> usize {
        events * (8 * BLOCK_WORDS + 150) + edges * 100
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
        budget.check()?;
        for (block, source) in drop_implied_by_forest(&mut successors).into_iter().enumerate() {
            if let Some(source) = source {
                budget.check()?;
                drop_implied(&mut successors, source, block * BLOCK);
            }
        }
        let from = |(&before, targets): (&EventId, Vec<usize>)| {
            targets.into_iter().map(move |after| (before, self.sorted[after]))
        };
        let mut edges: Vec<_> = self.sorted.iter().zip(successors).flat_map(from).collect();
        edges.sort_unstable();
        Ok(edges)
    }

    /// For each event, the length of the longest path to it and the event before it on that path.
    pub(super) fn longest_paths(&self, length: impl Fn(&Event, &Event) -> f64) -> Vec<(f64, Option<EventId>)> {
        let mut best = vec![(0.0, None); self.events.len()];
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

/// Drops the edges that a spanning forest implies, found by its preorder intervals. Nodes are in topological order.
///
/// A node's parent is its last predecessor, and that edge is never implied. Returns for each block the first node that
/// still has another kind of edge into it.
fn drop_implied_by_forest(successors: &mut [Vec<usize>]) -> Vec<Option<usize>> {
    let count = successors.len();
    // The node `count` is the parent of the roots.
    let (mut parent, mut size) = (vec![count; count], vec![1; count + 1]);
    for (node, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&target| parent[target] = node);
    }
    (0..count).rev().for_each(|node| size[parent[node]] += size[node]);
    let (mut place, mut next_free) = (vec![0; count], vec![0; count + 1]);
    for node in 0..count {
        place[node] = next_free[parent[node]];
        next_free[parent[node]] += size[node];
        next_free[node] = place[node] + 1;
    }
    let mut sources = vec![None; count.div_ceil(BLOCK)];
    for (node, targets) in successors.iter_mut().enumerate() {
        let descendants = place[node]..place[node] + size[node];
        targets.retain(|&target| parent[target] == node || !descendants.contains(&place[target]));
        let doubtful = targets.iter().filter(|&&target| parent[target] != node);
        doubtful.for_each(|target| _ = sources[target / BLOCK].get_or_insert(node));
    }
    sources
}

/// Drops the implied edges from the nodes since `source` into the block of nodes that begins at `first`.
fn drop_implied(successors: &mut [Vec<usize>], source: usize, first: usize) {
    let end = successors.len().min(first + BLOCK);
    let mut reach = vec![[0_u64; BLOCK_WORDS]; end - source];
    for node in (source..end).rev() {
        let mut reached = [0; BLOCK_WORDS];
        successors[node].retain(|&target| {
            if (first..end).contains(&target) {
                let (word, bit) = ((target - first) / 64, 1 << (target % 64));
                if reached[word] & bit != 0 {
                    return false;
                }
                reached[word] |= bit;
            }
            reached
                .iter_mut()
                .zip(reach.get(target - source).into_iter().flatten())
                .for_each(|(word, more)| *word |= more);
            true
        });
        reach[node - source] = reached;
    }
}

/// Whether the edge runs from the start of an action to its own end.
pub(super) fn spans_action(before: &Event, after: &Event) -> bool {
    before.point.actor == after.point.actor && after.point.moment == Moment::End
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::causal::PlanPoint;

    #[test]
    fn the_reduction_keeps_exactly_the_edges_that_no_path_implies() {
        let (count, mut random) = (BLOCK + 300, fastrand::Rng::with_seed(1));
        let point = |step| PlanPoint { actor: Actor::Step(step), moment: Moment::Start };
        let events: Vec<_> = (0..count).map(|step| Event { point: point(step), time: 0.0, happening: step }).collect();
        let mut successors = vec![Vec::new(); count];
        for _ in 0..2 * count {
            let (before, reach) = (random.usize(..count - 1), [5, 40, count][random.usize(..3)]);
            successors[before].push(random.usize(before + 1..count.min(before + reach)));
        }
        let mut expected = Vec::new();
        for (before, targets) in successors.iter().enumerate() {
            let (mut implied, mut pending) = (vec![false; count], targets.clone());
            while let Some(node) = pending.pop() {
                pending.extend(successors[node].iter().filter(|&&next| !std::mem::replace(&mut implied[next], true)));
            }
            expected.extend(targets.iter().filter(|&&after| !implied[after]).map(|&after| (before, after)));
        }
        expected.sort_unstable();
        expected.dedup();
        let edges =
            successors.iter().enumerate().flat_map(|(before, all)| all.iter().map(move |&after| (before, after)));
        assert_eq!(Order::new(&events, edges.collect()).reduced(&Budget::unlimited()), Ok(expected));
    }
}
