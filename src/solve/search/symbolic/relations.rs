//! Transition relations: those of one cost are merged in pairs while they stay small (Torralba et al. 2017).

use super::diagrams::{ALL, Bdd, Diagrams, EMPTY, Relation};
use super::encoding::Encoding;
use crate::solve::task::Op;
use crate::solve::tuning;
use std::collections::VecDeque;

/// A whole amount, as [`Prices`](crate::solve::analysis::Prices) scales it.
pub(super) type Cost = u64;

pub(super) struct Relations {
    /// By operator.
    pub(super) costs: Vec<Cost>,
    /// Cheapest first.
    pub(super) merged: Vec<(Cost, Relation)>,
    /// Those of the cost that is being merged.
    merging: VecDeque<Relation>,
    cost: Cost,
    /// Dearest first.
    waiting: Vec<Op>,
}

/// The steps of a relation, saying outright that they keep the further bits that `changes` has.
fn widened(diagrams: &mut Diagrams, relation: &Relation, changes: &[bool]) -> Option<Bdd> {
    let mut kept = (0..changes.len()).rev().filter(|&bit| changes[bit] && relation.changes.get(bit) != Some(&true));
    let same = kept.try_fold(ALL, |rest, bit| {
        let level = 2 * bit as u32;
        let children = [diagrams.node(level + 1, [rest, EMPTY])?, diagrams.node(level + 1, [EMPTY, rest])?];
        diagrams.node(level, children)
    })?;
    diagrams.and(relation.steps, same)
}

fn union(diagrams: &mut Diagrams, pair: [&Relation; 2]) -> Option<Relation> {
    let bits = 0..pair[0].changes.len().max(pair[1].changes.len());
    let changes = Vec::from_iter(bits.map(|bit| pair.iter().any(|it| it.changes.get(bit) == Some(&true))));
    let (one, other) = (widened(diagrams, pair[0], &changes)?, widened(diagrams, pair[1], &changes)?);
    let steps = diagrams.or(one, other)?;
    (diagrams.size(steps) <= tuning::MAX_RELATION_NODES).then_some(Relation { steps, changes })
}

impl Relations {
    pub(super) fn new(costs: Vec<Cost>) -> Self {
        let mut waiting = Vec::from_iter(0..costs.len() as Op);
        waiting.sort_by_key(|&op| std::cmp::Reverse((costs[op as usize], op)));
        Self { costs, merged: Vec::new(), merging: VecDeque::new(), cost: 0, waiting }
    }

    pub(super) fn is_built(&self) -> bool {
        self.waiting.is_empty() && self.merging.is_empty()
    }

    /// Adds one operator, or merges one pair.
    pub(super) fn build(&mut self, encoding: &Encoding, diagrams: &mut Diagrams) -> Option<()> {
        let is_next = |op: &Op| self.merging.is_empty() || self.costs[*op as usize] == self.cost;
        if let Some(op) = self.waiting.last().copied().filter(is_next) {
            self.merging.push_back(encoding.relation(diagrams, op)?);
            self.cost = self.costs[self.waiting.pop()? as usize];
            return Some(());
        }
        let first = self.merging.pop_front()?;
        diagrams.limit = diagrams.work + tuning::MERGE_WORK;
        match self.merging.front().and_then(|second| union(diagrams, [&first, second])) {
            Some(both) => {
                self.merging.pop_front();
                self.merging.push_back(both);
            }
            None => self.merged.push((self.cost, first)),
        }
        Some(())
    }

    pub(super) fn has_free_steps(&self) -> bool {
        self.merged.first().is_some_and(|first| first.0 == 0)
    }

    pub(super) fn roots(&mut self) -> impl Iterator<Item = &mut Bdd> {
        self.merged.iter_mut().map(|it| &mut it.1).chain(&mut self.merging).map(|relation| &mut relation.steps)
    }
}
