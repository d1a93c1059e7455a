//! A task compiled to flat tables for search.
//!
//! Every condition is a list of facts that must be true. Negations, comparisons, disjunctions and derived
//! predicates are facts too: the first are kept up by effects, the others are computed after each step.

mod axioms;
pub(crate) mod bits;
mod expr;
mod ids;
mod intervals;
mod lists;
mod objects;
mod packing;
mod successors;
pub(crate) mod timing;
mod transition;
mod written;

pub(crate) use axioms::Axioms;
pub(crate) use bits::Bits;
pub(crate) use expr::{Comparison, Expr, Update};
pub(crate) use ids::{COST, Effect, Fact, NONE, Op, Var};
pub(crate) use intervals::{Bounds, Interval};
pub(crate) use lists::Lists;
pub(crate) use objects::ObjectTables;
pub(crate) use packing::Packing;
pub(crate) use successors::Successors;
pub(crate) use transition::Stepper;

use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub(crate) facts: Vec<u64>,
    pub(crate) values: Vec<f64>,
}

impl State {
    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.facts.copy_from_slice(&other.facts);
        self.values.copy_from_slice(&other.values);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Task {
    pub(crate) facts: usize,
    /// Facts below this are changed by effects. The comparisons follow, then the heads of axioms.
    pub(crate) basic_facts: usize,
    /// For each fact, a number shared by the facts of one predicate and sign.
    pub(crate) family: Vec<u32>,
    /// For each fact, its number in whatever the task was compiled from, or `NONE`.
    pub(crate) fact_origin: Vec<u32>,
    /// For each basic fact, the fact that stands for its negation, or `NONE`.
    pub(crate) negation: Vec<Fact>,

    pub(crate) ops: usize,
    /// By effect: the precondition of an operator, or the guard of a conditional effect. Sorted.
    pub(crate) pre: Lists<Fact>,
    pub(crate) add: Lists<Fact>,
    pub(crate) del: Lists<Fact>,
    pub(crate) updates: Lists<Update>,
    /// By operator, and one more: where its conditional effects begin.
    pub(crate) first_conditional: Vec<Effect>,
    /// By conditional effect.
    pub(crate) owners: Vec<Op>,
    /// By operator: the part of its cost that no state changes. Lower is better, also for a maximised metric.
    pub(crate) cost: Vec<f64>,
    /// By operator: a number shared by the operators of one action schema.
    pub(crate) schema: Vec<u32>,
    /// By operator: its number in whatever the task was compiled from.
    pub(crate) origin: Vec<u32>,

    pub(crate) exprs: Vec<Expr>,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) axioms: Axioms,
    /// While the first fact is true, the others must be: a running action and its invariant.
    pub(crate) invariants: Vec<(Fact, Vec<Fact>)>,

    pub(crate) init: State,
    pub(crate) goal: Vec<Fact>,
    /// The part of the metric that is read off the final state rather than summed over steps.
    pub(crate) final_cost: Option<Expr>,
}

impl Task {
    pub(crate) fn effects(&self) -> usize {
        self.pre.len()
    }

    #[inline]
    pub(crate) fn conditional(&self, op: Op) -> Range<Effect> {
        self.first_conditional[op as usize]..self.first_conditional[op as usize + 1]
    }

    /// The unconditional effect, then the conditional ones.
    pub(crate) fn effects_of(&self, op: Op) -> impl Iterator<Item = Effect> + Clone {
        std::iter::once(op).chain(self.conditional(op))
    }

    #[inline]
    pub(crate) fn owner(&self, effect: Effect) -> Op {
        (effect as usize).checked_sub(self.ops).map_or(effect, |index| self.owners[index])
    }

    pub(crate) fn comparison_fact(&self, index: usize) -> Fact {
        (self.basic_facts + index) as Fact
    }

    #[inline]
    pub(crate) fn comparison(&self, fact: Fact) -> Option<&Comparison> {
        self.comparisons.get((fact as usize).wrapping_sub(self.basic_facts))
    }

    pub(crate) fn is_numeric(&self) -> bool {
        !self.init.values.is_empty()
    }

    #[inline]
    pub(crate) fn is_applicable(&self, op: Op, state: &State) -> bool {
        state.facts.has_all(&self.pre[op])
    }

    #[inline]
    pub(crate) fn breaks_an_invariant(&self, state: &State) -> bool {
        self.invariants.iter().any(|(running, needed)| state.facts.has(*running) && !state.facts.has_all(needed))
    }

    /// Whether the cost of some step depends on the state.
    pub(crate) fn has_varying_costs(&self) -> bool {
        self.updates.items().iter().any(|update| update.var == COST)
    }

    /// Whether two or more goals are yet to be reached.
    pub(crate) fn has_several_goals(&self) -> bool {
        self.goal.iter().filter(|&&goal| !self.init.facts.has(goal)).nth(1).is_some()
    }

    /// The number of table entries, as a measure of what one pass over the task costs.
    pub(crate) fn size(&self) -> u64 {
        let lists = self.pre.items().len() + self.add.items().len() + self.updates.items().len();
        (self.facts + self.effects() + lists + self.axioms.body.items().len()) as u64
    }

    pub(crate) fn bytes(&self) -> usize {
        let lists = self.pre.bytes() + self.add.bytes() + self.del.bytes() + self.updates.bytes();
        lists + self.ops * 20 + self.facts * 8 + self.axioms.body.bytes() * 3
    }

    /// Whether operators only need, add and delete facts, at a fixed cost.
    pub(crate) fn is_strips(&self) -> bool {
        let has_only_facts = self.facts == self.basic_facts && self.updates.items().is_empty() && !self.is_numeric();
        has_only_facts && self.effects() == self.ops && self.invariants.is_empty()
    }
}
