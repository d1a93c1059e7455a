//! A graph held as adjacency lists.

use super::{Graph, Node};
use crate::base::IndexSet;
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeIndexable};

/// A directed graph whose nodes and edges can be added and changed.
///
/// The methods that change an edge panic if either end is not a node.
#[derive(Clone, Debug)]
pub struct Network {
    outgoing: Vec<Vec<(Node, u64)>>,
    incoming: Vec<Vec<(Node, u64)>>,
    /// So many nodes come first and go by their number. The rest have names.
    numbered: usize,
    names: IndexSet<String>,
    unit: u64,
}

impl Network {
    /// A network without edges, whose nodes are named "1", "2" and so on.
    pub fn new(nodes: usize) -> Self {
        let lists = || vec![Vec::new(); nodes];
        Self { outgoing: lists(), incoming: lists(), numbered: nodes, names: IndexSet::default(), unit: 1 }
    }

    pub(in crate::path) fn with_unit(self, unit: u64) -> Self {
        Self { unit, ..self }
    }

    /// Copies any petgraph graph. Nodes are `NodeIndexable::to_index`, and `cost` gives `None` for a closed edge.
    pub fn from_petgraph<G>(graph: G, cost: impl Fn(G::EdgeRef) -> Option<u64>) -> Self
    where
        G: IntoEdgeReferences + NodeIndexable + GraphProp,
    {
        let mut network = Self::new(graph.node_bound());
        for edge in graph.edge_references() {
            let Some(cost) = cost(edge) else { continue };
            let [from, to] = [edge.source(), edge.target()].map(|end| graph.to_index(end) as Node);
            network.add_edge(from, to, cost);
            if !graph.is_directed() {
                network.add_edge(to, from, cost);
            }
        }
        network
    }

    /// The node of this name, which is added if there is none.
    pub fn add_node(&mut self, name: &str) -> Node {
        self.find(name).unwrap_or_else(|| {
            self.names.insert(name.to_owned());
            self.outgoing.push(Vec::new());
            self.incoming.push(Vec::new());
            (self.outgoing.len() - 1) as Node
        })
    }

    /// The node of this name.
    pub fn find(&self, name: &str) -> Option<Node> {
        let number = name.parse::<usize>().ok().filter(|number| (1..=self.numbered).contains(number));
        let index = number.map(|number| number - 1).or_else(|| Some(self.numbered + self.names.get_index_of(name)?));
        index.map(|index| index as Node)
    }

    /// A node's name.
    pub fn name(&self, node: Node) -> String {
        let named = (node as usize).checked_sub(self.numbered).and_then(|index| self.names.get_index(index));
        named.cloned().unwrap_or_else(|| (u64::from(node) + 1).to_string())
    }

    /// Adds an edge beside any that already join the two nodes.
    pub fn add_edge(&mut self, from: Node, to: Node, cost: u64) {
        self.outgoing[from as usize].push((to, cost));
        self.incoming[to as usize].push((from, cost));
    }

    /// Replaces the edges from one node to another by a single one, or by none. Returns the least cost they had.
    pub fn set_edge(&mut self, from: Node, to: Node, cost: Option<u64>) -> Option<u64> {
        let old = self.outgoing[from as usize].extract_if(.., |edge| edge.0 == to).map(|edge| edge.1).min();
        self.incoming[to as usize].retain(|edge| edge.0 != from);
        if let Some(cost) = cost {
            self.add_edge(from, to, cost);
        }
        old
    }
}

impl Graph for Network {
    fn node_count(&self) -> usize {
        self.outgoing.len()
    }

    fn successors(&self, node: Node, mut visit: impl FnMut(Node, u64)) {
        self.outgoing[node as usize].iter().for_each(|&(to, cost)| visit(to, cost));
    }

    fn predecessors(&self, node: Node, mut visit: impl FnMut(Node, u64)) {
        self.incoming[node as usize].iter().for_each(|&(from, cost)| visit(from, cost));
    }

    fn unit(&self) -> u64 {
        self.unit
    }
}
