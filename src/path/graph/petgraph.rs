//! Searching petgraph's graphs where they lie.

use super::{Graph, Node};
use petgraph::Direction;
use petgraph::visit::{EdgeRef, IntoEdgesDirected, NodeIndexable};

/// A view of a borrowed petgraph graph, free to make anew for each query. Nodes are `NodeIndexable::to_index`.
///
/// A change to an undirected edge changes both its ends. Removing a node from a graph that then renumbers the
/// others calls for [`Router::reset`](crate::path::Router::reset). For graphs that cannot list incoming edges,
/// such as `Csr`, there is [`Network::from_petgraph`](super::Network::from_petgraph).
#[derive(Clone, Copy, Debug)]
pub struct Petgraph<G, C, H> {
    graph: G,
    cost: C,
    estimate: H,
}

impl<G, C, H> Petgraph<G, C, H>
where
    G: IntoEdgesDirected + NodeIndexable,
    C: Fn(G::EdgeRef) -> Option<u64>,
    H: Fn(G::NodeId, G::NodeId) -> u64,
{
    /// `cost` gives `None` for a closed edge. `estimate` is [`Graph::estimate`]; `|_, _| 0` always does.
    pub fn new(graph: G, cost: C, estimate: H) -> Self {
        Self { graph, cost, estimate }
    }

    fn neighbours(&self, node: Node, direction: Direction, mut visit: impl FnMut(Node, u64)) {
        let here = self.graph.from_index(node as usize);
        for edge in self.graph.edges_directed(here, direction) {
            let other = if edge.source() == here { edge.target() } else { edge.source() };
            if let Some(cost) = (self.cost)(edge) {
                visit(self.graph.to_index(other) as Node, cost);
            }
        }
    }
}

impl<G, C, H> Graph for Petgraph<G, C, H>
where
    G: IntoEdgesDirected + NodeIndexable,
    C: Fn(G::EdgeRef) -> Option<u64>,
    H: Fn(G::NodeId, G::NodeId) -> u64,
{
    fn node_count(&self) -> usize {
        self.graph.node_bound()
    }

    fn successors(&self, node: Node, visit: impl FnMut(Node, u64)) {
        self.neighbours(node, Direction::Outgoing, visit);
    }

    fn predecessors(&self, node: Node, visit: impl FnMut(Node, u64)) {
        self.neighbours(node, Direction::Incoming, visit);
    }

    fn estimate(&self, from: Node, to: Node) -> u64 {
        (self.estimate)(self.graph.from_index(from as usize), self.graph.from_index(to as usize))
    }
}
