//! A*, which keeps its last search only as proof that its route is still the best.

use super::distance::Distance;
use super::effort::Effort;
use super::{Query, Router};
use crate::base::{Budget, Stop};
use crate::path::{Graph, Node, Route};
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// A [`Router`] that searches from scratch, but only when it must: when the agent left the route, an edge ahead on
/// it changed, or an edge came to undercut the last search. It is the quicker one for unrelated queries.
#[derive(Clone, Debug, Default)]
pub struct AStar {
    narrow: Search<u64>,
    wide: Search<u128>,
    changed: Vec<Node>,
}

impl AStar {
    /// A router that has searched nothing and holds no memory yet.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Router for AStar {
    fn changed(&mut self, nodes: impl IntoIterator<Item = Node>) {
        self.changed.extend(nodes);
    }

    fn reset(&mut self) {
        (self.narrow.last, self.wide.last) = (None, None);
    }

    fn route_watching(
        &mut self,
        graph: &impl Graph,
        start: Node,
        goal: Node,
        budget: &Budget,
        watch: impl FnMut(Node),
    ) -> Result<Option<Route>, Stop> {
        let Some(query) = Query::new(graph, start, goal).filter(|query| !query.is_dead_end()) else { return Ok(None) };
        let (changed, effort) = (std::mem::take(&mut self.changed), &mut Effort::new(budget, watch));
        if query.is_narrow() {
            self.narrow.answer(&query, &changed, effort)
        } else {
            self.wide.answer(&query, &changed, effort)
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Search<D> {
    /// The complement of each node's distance from the start, so that untouched pages read as infinity.
    distances: Vec<D>,
    parents: Vec<Node>,
    /// The nodes with a distance: all that the next search has to clear.
    reached: Vec<Node>,
    heap: BinaryHeap<Open<D>>,
    /// Open nodes whose key equals the least. They skip the heap and go deepest first.
    level: Vec<Open<D>>,
    last: Option<Finished>,
}

#[derive(Clone, Debug)]
struct Finished {
    goal: Node,
    /// Empty if there was no route.
    nodes: Vec<Node>,
}

impl<D: Distance> Search<D> {
    fn answer(
        &mut self,
        query: &Query<impl Graph>,
        changed: &[Node],
        effort: &mut Effort<impl FnMut(Node)>,
    ) -> Result<Option<Route>, Stop> {
        let graph = query.graph;
        let standing = self.last.take().and_then(|last| self.still_best(query, changed, last));
        let nodes = match standing {
            Some(nodes) => nodes,
            None => self.search(query, effort)?,
        };
        let units = || self.g(query.goal).units() - self.g(query.start).units();
        let route = (!nodes.is_empty()).then(|| Route::new(graph, nodes.clone(), units()));
        self.last = Some(Finished { goal: query.goal, nodes });
        Ok(route)
    }

    /// What is left of the last answer, if the last search's distances still prove it right.
    fn still_best(&self, query: &Query<impl Graph>, changed: &[Node], mut last: Finished) -> Option<Vec<Node>> {
        let (graph, count) = (query.graph, self.distances.len());
        if last.goal != query.goal || graph.node_count() != count || self.g(query.start) == D::INFINITE {
            return None;
        }
        if !last.nodes.is_empty() {
            last.nodes.drain(..last.nodes.iter().position(|&node| node == query.start)?);
        }
        let intact = |pair: &[Node]| {
            let mut best = D::INFINITE;
            graph.successors(pair[0], |to, cost| best = if to == pair[1] { best.min(D::edge(cost)) } else { best });
            self.g(pair[0]).plus(best) == self.g(pair[1])
        };
        let undercut = changed.iter().any(|&node| (node as usize) < count && self.undercuts(query, node));
        (!undercut && (changed.is_empty() || last.nodes.windows(2).all(intact))).then_some(last.nodes)
    }

    /// Whether an edge out of `node` is now a short cut that could lead to a cheaper route.
    fn undercuts(&self, query: &Query<impl Graph>, node: Node) -> bool {
        let mut found = false;
        query.graph.successors(node, |to, cost| {
            let offer = self.g(node).plus(D::edge(cost));
            found |= offer < self.g(to) && key(query, to, offer) < self.g(query.goal);
        });
        found
    }

    fn search(&mut self, query: &Query<impl Graph>, effort: &mut Effort<impl FnMut(Node)>) -> Result<Vec<Node>, Stop> {
        let count = query.graph.node_count();
        effort.hold(self.bytes(count))?;
        self.clear(count);
        self.reach(query, query.start, query.start, D::default(), D::default());
        while let Some(open) = self.level.pop().or_else(|| self.heap.pop()) {
            let (node, distance) = (open.node, self.g(open.node));
            if open.key != key(query, node, distance) {
                continue;
            }
            if node == query.goal {
                let parent = |&node: &Node| (node != query.start).then(|| self.parents[node as usize]);
                let mut nodes: Vec<_> = std::iter::successors(Some(node), parent).collect();
                nodes.reverse();
                return Ok(nodes);
            }
            effort.step(|| self.bytes(count))?;
            effort.expanding(node);
            query.graph.successors(node, |to, cost| {
                let offer = distance.plus(D::edge(cost));
                if offer < self.g(to) {
                    self.reach(query, node, to, offer, open.key);
                }
            });
        }
        Ok(Vec::new())
    }

    #[inline]
    fn reach(&mut self, query: &Query<impl Graph>, from: Node, node: Node, distance: D, least: D) {
        if self.g(node) == D::INFINITE {
            self.reached.push(node);
        }
        self.distances[node as usize] = !distance;
        self.parents[node as usize] = from;
        let open = Open { key: key(query, node, distance), node };
        if open.key <= least { self.level.push(open) } else { self.heap.push(open) }
    }

    fn clear(&mut self, count: usize) {
        if self.distances.len() != count {
            *self = Self { distances: vec![D::default(); count], parents: vec![0; count], ..Self::default() };
        }
        for node in self.reached.drain(..) {
            self.distances[node as usize] = !D::INFINITE;
        }
        self.heap.clear();
        self.level.clear();
    }

    fn bytes(&self, count: usize) -> usize {
        let open = (self.heap.capacity() + self.level.capacity()) * size_of::<Open<D>>();
        count * size_of::<D>() + (count + self.reached.capacity()) * size_of::<Node>() + open
    }

    #[inline]
    fn g(&self, node: Node) -> D {
        !self.distances[node as usize]
    }
}

#[inline]
fn key<D: Distance>(query: &Query<impl Graph>, node: Node, distance: D) -> D {
    distance.plus(D::estimate(query.graph.estimate(node, query.goal)))
}

/// Ordered by key alone, least on top of the heap.
#[derive(Clone, Copy, Debug)]
struct Open<D> {
    key: D,
    node: Node,
}

impl<D: Ord> Ord for Open<D> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

impl<D: Ord> PartialOrd for Open<D> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<D: Ord> PartialEq for Open<D> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<D: Ord> Eq for Open<D> {}
