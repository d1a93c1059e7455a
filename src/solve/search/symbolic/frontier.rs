//! Uniform-cost search over sets of states, in one direction.

use super::diagrams::{Bdd, Diagrams, Direction, EMPTY};
use super::encoding::Encoding;
use super::relations::{Cost, Relations};
use crate::solve::analysis::variables::Value;
use crate::solve::task::{NONE, Op};
use std::collections::BTreeMap;

#[derive(Clone)]
pub(super) struct Frontier {
    pub(super) way: Direction,
    /// Disjoint, in the order in which they were closed. A step that costs nothing leads to a later one.
    pub(super) layers: Vec<(Cost, Bdd)>,
    pub(super) closed: Bdd,
    /// The states that the free steps are yet to be taken from, and those that the others are. Neither is left once
    /// the search is exhausted.
    pub(super) fronts: [Bdd; 2],
    open: BTreeMap<Cost, Vec<Bdd>>,
}

impl Frontier {
    pub(super) fn new(way: Direction, start: Bdd) -> Self {
        Self { way, layers: vec![(0, start)], closed: start, fronts: [start; 2], open: BTreeMap::new() }
    }

    /// All states that cost less have been expanded.
    pub(super) fn cost(&self) -> Cost {
        self.layers.last().map_or(0, |layer| layer.0)
    }

    /// The frontier with one more layer. `reached` hears of all states on the way, and may end the attempt.
    pub(super) fn expanded(
        &self,
        (diagrams, relations): (&mut Diagrams, &Relations),
        mut reached: impl FnMut(&mut Diagrams, Cost, Bdd) -> Option<()>,
    ) -> Option<Self> {
        let (mut next, cost) = (self.clone(), self.cost());
        let free = relations.merged.partition_point(|it| it.0 == 0);
        for (front, numbers, last) in [(0, 0..free, cost), (1, free..relations.merged.len(), Cost::MAX)] {
            for number in numbers {
                let (step, relation) = &relations.merged[number];
                let image = diagrams.image(self.fronts[front], (number, relation), self.way)?;
                reached(diagrams, cost + step, image)?;
                next.open.entry(cost + step).or_default().push(image);
            }
            while let Some(first) = next.open.first_entry().filter(|first| *first.key() <= last) {
                let (cost, mut sets) = first.remove_entry();
                while sets.len() > 1 {
                    sets =
                        sets.chunks(2).map(|pair| diagrams.or(pair[0], pair[pair.len() - 1])).collect::<Option<_>>()?;
                }
                let layer = diagrams.without(sets[0], self.closed)?;
                if layer != EMPTY {
                    reached(diagrams, cost, layer)?;
                    next.fronts = [layer, if front == 0 { diagrams.or(self.fronts[1], layer)? } else { layer }];
                    next.closed = diagrams.or(self.closed, layer)?;
                    next.layers.push((cost, layer));
                    return Some(next);
                }
            }
        }
        Some(Self { fronts: [EMPTY; 2], ..next })
    }

    /// The operators from a state that was reached at this cost back to the start.
    pub(super) fn trace(
        &self,
        (encoding, diagrams): (&Encoding, &mut Diagrams),
        costs: &[Cost],
        (mut state, mut cost): (Vec<Value>, Cost),
    ) -> Option<Vec<Op>> {
        let (variables, mut ops, mut earlier) = (encoding.variables, Vec::new(), &self.layers[..]);
        let alone = encoding.states(diagrams, |variable| Some([state[variable as usize]]))?;
        for (at, layer) in self.layers.iter().enumerate() {
            if diagrams.and(alone, layer.1)? != EMPTY {
                (earlier, cost) = (&self.layers[..at], layer.0);
                break;
            }
        }
        'back: while !earlier.is_empty() {
            for op in (0..costs.len() as Op).filter(|&op| costs[op as usize] <= cost) {
                let sources = |variable: u32, moves: u32| {
                    let steps = variables.moves[moves as usize].iter().copied();
                    let turned =
                        steps.map(|(from, to)| if self.way == Direction::Forward { (from, to) } else { (to, from) });
                    let here = state[variable as usize];
                    turned.filter(move |step| step.1 == here).map(|step| step.0)
                };
                diagrams.work += 20;
                if variables.bearings[op].iter().any(|&(variable, moves)| sources(variable, moves).next().is_none()) {
                    continue;
                }
                let before = encoding.states(diagrams, |variable| match variables.bearing(op, variable) {
                    NONE => Some(vec![state[variable as usize]]),
                    moves => Some(sources(variable, moves).collect()),
                })?;
                let rest = cost - costs[op as usize];
                for at in earlier.partition_point(|it| it.0 < rest)..earlier.partition_point(|it| it.0 <= rest) {
                    let found = diagrams.and(before, earlier[at].1)?;
                    if found != EMPTY {
                        (state, cost, earlier) = (encoding.member(diagrams, found), rest, &earlier[..at]);
                        ops.push(op);
                        continue 'back;
                    }
                }
            }
            return None;
        }
        Some(ops)
    }

    pub(super) fn roots(&mut self) -> impl Iterator<Item = &mut Bdd> {
        let layers = self.layers.iter_mut().map(|layer| &mut layer.1);
        layers.chain([&mut self.closed]).chain(&mut self.fronts).chain(self.open.values_mut().flatten())
    }
}
