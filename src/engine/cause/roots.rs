//! Chooses for each need the way down whose roots are least surprising, by Knuth's generalisation of Dijkstra's
//! algorithm. A root that several needs share counts once.

use super::graph::{Graph, Way};
use super::need::Need;
use super::regularities::Regularities;
use super::truth::fluents_of;
use crate::base::HashSet;
use crate::pddl::model::{Condition, GroundAtom, GroundFluent, Symbol, required_literals};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What it costs to take a need for a root, in the unit of surprise. A fact adds its own.
const RULE: f64 = 8.0;
const FACT: f64 = 16.0;
const VALUE: f64 = 10.0;
const NUMBER: f64 = 14.0;
/// For each further instance of one comparison, since they usually fail for one reason.
const SAME_NUMBER: f64 = 0.1;
const OBSTACLE: f64 = 14.0;
const WINDOW: f64 = 12.0;
/// For a need that steps could meet. It is a root only if all their needs lead back to it, or were not followed.
const LAST_RESORT: f64 = 1000.0;

/// A part of the world that may be at fault.
#[derive(Clone, PartialEq)]
pub(crate) enum Suspect {
    /// With the truth that is wanted.
    Fact(GroundAtom, bool),
    Undefined(GroundFluent),
    /// With the amount by which it falls short, and whether it must rise.
    Number(GroundFluent, f64, bool),
    /// The times at which the fact changes.
    Window(GroundAtom),
}

pub(crate) struct Lead {
    pub(crate) suspect: Suspect,
    /// The node that it comes from, if that is a root of the cause of some goal.
    pub(crate) root: Option<usize>,
}

#[derive(Clone, Default)]
struct Choice {
    /// Its place among the ways of the node. A root has none.
    way: Option<usize>,
    /// Sorted nodes.
    roots: Vec<usize>,
}

pub(super) struct Roots<'g, 'p> {
    pub(super) graph: &'g Graph<'p>,
    pub(super) regularities: &'g Regularities<'p>,
    choices: Vec<Choice>,
    /// By node: its cost as a root.
    own: Vec<f64>,
}

impl<'g, 'p> Roots<'g, 'p> {
    pub(super) fn find(graph: &'g Graph<'p>, regularities: &'g Regularities<'p>) -> Self {
        let count = graph.nodes.len();
        let mut found = Self { graph, regularities, choices: vec![Choice::default(); count], own: Vec::new() };
        found.own = Vec::from_iter((0..count).map(|node| found.cost_as_root(node)));
        let (mut users, mut waits) = (vec![Vec::new(); count], Vec::new());
        for node in 0..count {
            for (place, way) in found.ways(node).iter().enumerate() {
                way.unmet.iter().for_each(|unmet| users[unmet.0].push(waits.len()));
                waits.push((node, place, way.unmet.len()));
            }
        }
        // Costs are positive, so their bits are in the same order. Of equal ways, the shorter wins.
        let mut open =
            BinaryHeap::from_iter((0..count).map(|node| Reverse((found.own[node].to_bits(), 0, node, None))));
        let mut is_settled = vec![false; count];
        while let Some(Reverse((_, length, node, way))) = open.pop() {
            if std::mem::replace(&mut is_settled[node], true) {
                continue;
            }
            found.choices[node] =
                Choice { way, roots: way.map_or(vec![node], |at: usize| found.of(&found.ways(node)[at])) };
            for &user in &users[node] {
                let (parent, place, left) = &mut waits[user];
                *left -= 1;
                if *left == 0 && !is_settled[*parent] {
                    let cost = found.cost_of(&found.ways(*parent)[*place]);
                    open.push(Reverse((cost.to_bits(), length + 1, *parent, Some(*place))));
                }
            }
        }
        found
    }

    pub(super) fn ways(&self, node: usize) -> &'g [Way<'p>] {
        self.graph.nodes[node].ways.as_deref().unwrap_or_default()
    }

    pub(super) fn chosen(&self, node: usize) -> Option<&'g Way<'p>> {
        self.choices[node].way.map(|place| &self.ways(node)[place])
    }

    fn of(&self, way: &Way) -> Vec<usize> {
        let mut all = Vec::from_iter(way.unmet.iter().flat_map(|unmet| &self.choices[unmet.0].roots).copied());
        all.sort_unstable();
        all.dedup();
        all
    }

    fn cost_of(&self, way: &Way) -> f64 {
        let mut comparisons = HashSet::default();
        let cost = |root: usize| match self.graph.nodes[root].need {
            Need::Formula(it @ Condition::Compare(_), ..) if !comparisons.insert(std::ptr::from_ref(it)) => SAME_NUMBER,
            _ => self.own[root],
        };
        self.of(way).into_iter().map(cost).sum()
    }

    /// Of the causes of all goals.
    pub(super) fn cost(&self) -> f64 {
        self.graph.goals.iter().map(|goal| self.cost_of(goal)).sum()
    }

    /// The facts that timed changes affect, among those that a step needs.
    pub(super) fn windows(&self, way: &Way) -> Vec<(GroundAtom, bool)> {
        let Some((action, scope)) = way.step.as_ref().filter(|_| way.unmet.is_empty()) else { return Vec::new() };
        let later = action.durative.iter().flat_map(|it| [&it.invariant, &it.end.condition]);
        let literals = [&action.start.condition].into_iter().chain(later).flat_map(|it| required_literals(it, true));
        let mut timed = Vec::from_iter(literals.filter_map(|(atom, holds)| Some((scope.atom(atom)?, holds))));
        timed.retain(|(fact, _)| self.regularities.is_timed(fact));
        timed.dedup();
        timed
    }

    fn cost_as_root(&self, node: usize) -> f64 {
        let (entry, is_late) =
            (&self.graph.nodes[node], self.ways(node).iter().any(|way| !self.windows(way).is_empty()));
        let is_leaf = entry.ways.as_ref().is_some_and(Vec::is_empty);
        match &entry.need {
            _ if is_late => WINDOW,
            Need::Rule(_) => RULE,
            Need::Divisor(_) => VALUE,
            Need::Value(_) if is_leaf => VALUE,
            // A step that would change it may have a root of its own.
            Need::Value(_) | Need::Formula(Condition::Compare(_), ..) => {
                if is_leaf {
                    NUMBER
                } else {
                    NUMBER + FACT
                }
            }
            Need::Literal(fact, true)
                if is_leaf || self.regularities.gap(fact).is_some() || self.regularities.is_static(fact) =>
            {
                (FACT + self.regularities.surprise(Symbol::Predicate(fact.predicate), &fact.args)).max(1.0)
            }
            Need::Literal(_, false) if is_leaf => OBSTACLE,
            // The deeper of two such needs says more.
            _ => LAST_RESORT + if entry.ways.is_some() { 0.0 } else { 1.0 },
        }
    }

    pub(super) fn leads(&self) -> Vec<Lead> {
        let (truth, roots) =
            (self.graph.truth, HashSet::from_iter(self.graph.goals.iter().flat_map(|goal| self.of(goal))));
        let suspects = |node: usize| {
            let late = self.ways(node).iter().flat_map(|way| self.windows(way)).map(|it| Suspect::Window(it.0));
            let own = match &self.graph.nodes[node].need {
                Need::Literal(fact, holds) => vec![Suspect::Fact(fact.clone(), *holds)],
                Need::Divisor(fluent) => vec![Suspect::Number(fluent.clone(), 1.0, true)],
                Need::Value(fluent) => vec![Suspect::Undefined(fluent.clone())],
                Need::Formula(Condition::Compare(comparison), sign, scope) => {
                    let number = |fluent: GroundFluent| {
                        let (amount, must_rise) = truth.shortfall(comparison, *sign, scope, &fluent)?;
                        Some(Suspect::Number(fluent, amount, must_rise))
                    };
                    fluents_of(comparison).into_iter().filter_map(|it| number(scope.fluent(it)?)).collect()
                }
                _ => Vec::new(),
            };
            let (late, root) = (Vec::from_iter(late), roots.contains(&node).then_some(node));
            let own = own.into_iter().map(|suspect| Lead { suspect, root: root.filter(|_| late.is_empty()) });
            Vec::from_iter(own.chain(late.iter().map(|suspect| Lead { suspect: suspect.clone(), root })))
        };
        (0..self.graph.nodes.len()).flat_map(suspects).collect()
    }
}
