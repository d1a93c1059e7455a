//! A* (Hart, Nilsson and Raphael 1968) with reopening.
//!
//! Ours queues a successor with a quick bound, and computes the full one only when the node is about to be expanded.

mod multisets;
mod refusal;
mod stubborn_sets;
mod tables;
mod tree;

pub(crate) use refusal::{Refusal, prices_or_refusal};
pub(crate) use tables::AStarTables;

use super::registry::NodeId;
use super::strategy::{Counts, Finding, Scored, Strategy};
use crate::base::{Metered, Score};
use crate::solve::analysis::{Price, TaskView};
use crate::solve::heuristic::admissible::{DEAD_END, Estimator, Visit};
use crate::solve::task::{Bits, NONE, Op, State, Stepper};
use multisets::Multisets;
use std::collections::{BTreeMap, VecDeque};
use stubborn_sets::StubbornSets;
use tree::Tree;

/// A node never changes its way: a cheaper way to its state makes a new node, and closes the old one.
#[derive(Clone, Copy)]
struct Node {
    spent: f64,
    estimate: Price,
    closed: bool,
}

pub(crate) struct AStar<'t, E> {
    tables: &'t AStarTables<'t>,
    /// Only plans with a lower amount are wanted.
    limit: f64,
    estimator: E,
    tree: Tree<'t>,
    stubborn: Option<StubbornSets<'t>>,
    /// If several plans are wanted.
    multisets: Option<Multisets>,
    nodes: Vec<Node>,
    /// By the bits of the total, which sort as the totals do, and then by estimate.
    open: BTreeMap<(u64, Price), VecDeque<NodeId>>,
    /// No plan has a lower amount.
    proved: f64,
    /// Each rise of that bound, with the work done by then.
    rises: Vec<(u64, f64)>,
    stepper: Stepper<'t>,
    state: State,
    successor: State,
    ops: Vec<Op>,
    counts: Counts,
    work: u64,
}

impl<'t, E: Estimator> AStar<'t, E> {
    pub(crate) fn new(tables: &'t AStarTables<'t>, bound: Score, estimator: E) -> Self {
        let init = &tables.view.task.init;
        let mut search = Self {
            tables,
            limit: tables.prices.limit(bound),
            estimator,
            tree: Tree::new(tables),
            stubborn: (tables.view.task.is_strips() && tables.wanted == 1).then(|| StubbornSets::new(tables.view.task)),
            multisets: (tables.wanted > 1).then(|| Multisets::new(tables.wanted)),
            nodes: vec![Node { spent: 0.0, estimate: 0, closed: false }],
            open: BTreeMap::new(),
            proved: 0.0,
            rises: vec![(0, 0.0)],
            stepper: Stepper::new(tables.view.task),
            state: init.clone(),
            successor: init.clone(),
            ops: Vec::new(),
            counts: Counts::default(),
            work: 0,
        };
        if let Some(root) = search.tree.insert(init, NONE, &[], |_| false) {
            search.enqueue(root);
        }
        search
    }

    #[inline]
    fn enqueue(&mut self, node: NodeId) {
        let Node { spent, estimate, .. } = self.nodes[node as usize];
        let total = spent + self.tables.prices.amount_of_price(estimate);
        if estimate != DEAD_END && total < self.limit {
            self.open.entry((total.to_bits(), estimate)).or_default().push_back(node);
            self.work += 30;
        }
    }

    fn dequeue(&mut self) -> Option<NodeId> {
        let mut first = self.open.first_entry().filter(|first| f64::from_bits(first.key().0) < self.limit)?;
        self.proved = self.proved.max(f64::from_bits(first.key().0));
        // Among endless numeric states, or ways round a free cycle, taking the newest might never return to the others.
        let is_endless = self.tables.view.task.is_numeric() || self.multisets.is_some();
        let node = if is_endless { first.get_mut().pop_front() } else { first.get_mut().pop_back() };
        if first.get().is_empty() {
            first.remove();
        }
        node
    }

    /// Returns a goal node, if one turns up that no plan can beat.
    fn expand(&mut self, parent: NodeId) -> Option<NodeId> {
        let AStarTables { view: TaskView { task, mutexes, .. }, successors, prices, forced, .. } = self.tables;
        self.counts.expanded += 1;
        self.nodes[parent as usize].closed = true;
        self.ops.clear();
        self.work += successors.collect(task, &self.state, &mut self.ops);
        let is_forced = |&&op: &&Op| forced[op as usize] && !self.state.facts.has_all(&task.add[op]);
        if let Some(&op) = self.ops.iter().take_while(|_| !forced.is_empty()).find(is_forced) {
            self.ops.clear();
            self.ops.push(op);
        } else if let Some(stubborn) = &mut self.stubborn {
            self.work += stubborn.prune(&self.state, &mut self.ops);
            self.stubborn.take_if(|stubborn| !stubborn.pays());
        }
        for at in 0..self.ops.len() {
            let op = self.ops[at];
            self.successor.copy_from(&self.state);
            let Some(cost) = self.stepper.apply(op, &mut self.successor) else { continue };
            if mutexes.is_some_and(|mutexes| !mutexes.allows_after(&task.add[op], &self.successor.facts)) {
                continue;
            }
            self.counts.generated += 1;
            let spent = self.nodes[parent as usize].spent + prices.amount_of_cost(cost);
            let Some(node) = self.add_successor(parent, op, spent) else { continue };
            if spent <= self.proved && self.multisets.is_none() && self.successor.facts.has_all(&task.goal) {
                return Some(node);
            }
        }
        None
    }

    #[inline]
    fn add_successor(&mut self, parent: NodeId, op: Op, spent: f64) -> Option<NodeId> {
        let (nodes, multisets, mut known, mut earlier) = (&mut self.nodes, &mut self.multisets, 0, NONE);
        let improves = |old: NodeId| {
            if let Some(multisets) = multisets {
                (known, earlier) = (nodes[old as usize].estimate, old);
                return known != DEAD_END && multisets.admits((parent, op), spent, old);
            }
            let old = &mut nodes[old as usize];
            let cheaper = spent < old.spent && old.estimate != DEAD_END;
            (old.closed, known) = (old.closed || cheaper, old.estimate);
            cheaper
        };
        let node = self.tree.insert(&self.successor, parent, &[op], improves)?;
        self.multisets.iter_mut().for_each(|multisets| multisets.push((parent, op), spent, earlier));
        let estimate = self.estimator.quick_bound(op, &self.successor).max(known);
        self.nodes.push(Node { spent, estimate, closed: false });
        self.enqueue(node);
        Some(node)
    }
}

impl<E: Estimator> Strategy for AStar<'_, E> {
    fn advance(&mut self) -> Option<Finding> {
        let Some(node) = self.dequeue() else { return Some(Finding::Exhausted) };
        self.work += 40;
        if self.rises.last().is_some_and(|last| self.proved > last.1 * 1.0001) {
            self.rises.push((self.work(), self.proved));
        }
        if self.nodes[node as usize].closed {
            return None;
        }
        self.tree.load(node, &mut self.state);
        if self.state.facts.has_all(&self.tables.view.task.goal) {
            let is_new = self.multisets.as_mut().is_none_or(|multisets| multisets.is_new_plan(node));
            if is_new {
                // Further plans may pass through it.
                self.multisets.is_some().then(|| self.enqueue(node));
                return Some(Finding::Plan(self.tree.registry.path_to(node)));
            }
        }
        let way = self.tree.registry.parent(node).map(|parent| (parent, self.tree.registry.via(node)[0]));
        let estimate = self.estimator.full_bound(Visit { node, way }, &self.state);
        if estimate > self.nodes[node as usize].estimate {
            self.nodes[node as usize].estimate = estimate;
            self.enqueue(node);
            return None;
        }
        self.expand(node).map(|goal| Finding::Plan(self.tree.registry.path_to(goal)))
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn lower_bound(&self, work: u64) -> f64 {
        self.rises[self.rises.partition_point(|rise| rise.0 <= work) - 1].1
    }

    fn learn(&mut self, best: &Scored) {
        self.limit = self.limit.min(self.tables.prices.limit(best.score));
    }
}

impl<E: Estimator> Metered for AStar<'_, E> {
    fn work(&self) -> u64 {
        let multisets = self.multisets.as_ref().map_or(0, |it| it.work);
        self.work + self.tree.work + self.stepper.work + self.estimator.work() + multisets
    }

    fn bytes(&self) -> usize {
        let nodes = self.nodes.len() * (size_of::<Node>() + 6) + self.multisets.as_ref().map_or(0, Multisets::bytes);
        self.tree.bytes() + nodes + self.open.len() * 80 + self.estimator.bytes()
    }
}
