//! Symbolic bidirectional uniform-cost search (Torralba, Alcázar, Kissmann and Edelkamp 2017).
//!
//! Each step goes in the direction that is expected to take less work. One that takes far more is abandoned, and
//! tried again when the other direction has become as dear.

mod diagrams;
mod encoding;
mod frontier;
mod relations;

use super::strategy::{Counts, FULL, Finding, Scored, Strategy};
use crate::base::{Budget, Metered, Score, Stop};
use crate::solve::analysis::Prices;
use crate::solve::analysis::variables::{Value, Variables};
use crate::solve::task::{Bits, Op, Stepper};
use crate::solve::tuning;
use diagrams::{Bdd, Diagrams, Direction, EMPTY};
use encoding::{Encoding, width};
use frontier::Frontier;
use relations::{Cost, Relations};

/// Operations recurse over the bits, and must fit the stack of any thread.
const MAX_BITS: u32 = 1000;
/// Sums of so many stay exact.
const MAX_COST: f64 = (1_u64 << 36) as f64;

/// A state that both directions have reached, with its cost in each.
struct Meeting {
    state: Vec<Value>,
    costs: [Cost; 2],
}

pub(crate) struct Symbolic<'t> {
    encoding: Encoding<'t>,
    prices: &'t Prices,
    diagrams: Diagrams,
    relations: Relations,
    /// Forward, then backward.
    sides: [Frontier; 2],
    /// By side: the work that its next step is expected to take, and the nodes of its front.
    forecasts: [(u64, usize); 2],
    /// How many variables' mutexes have been taken out of the goal states. That comes before any step back.
    filtered: usize,
    best: Option<Meeting>,
    /// Only plans that cost less are wanted.
    limit: f64,
    /// Each rise of the lower bound, with the work before it.
    rises: Vec<(u64, f64)>,
    counts: Counts,
}

impl<'t> Symbolic<'t> {
    /// `None` unless operators only need, add and delete facts, at costs that are decimals, and states are small.
    pub(crate) fn new(
        (variables, prices): (&'t Variables, &'t Prices),
        bound: Score,
        seed: u64,
        budget: &Budget,
    ) -> Option<Self> {
        let (task, mut diagrams, mut init) = (variables.task, Diagrams::new(budget.meter()), Vec::new());
        (task.is_strips() && variables.sizes.iter().copied().map(width).sum::<u32>() <= MAX_BITS).then_some(())?;
        let whole = |amount: f64| (amount.fract() == 0.0 && amount < MAX_COST).then_some(amount as Cost);
        let costs = task.cost.iter().map(|&cost| whole(prices.amount_of_cost(cost))).collect::<Option<_>>()?;
        let encoding = Encoding::new(variables, seed, &mut diagrams.work);
        variables.read(&task.init, &mut init);
        let start = encoding.states(&mut diagrams, |variable| Some([init[variable as usize]]))?;
        let goal = encoding.states(&mut diagrams, |variable| variables.goal[variable as usize].map(|value| [value]))?;
        Some(Self {
            encoding,
            prices,
            diagrams,
            relations: Relations::new(costs),
            sides: [Frontier::new(Direction::Forward, start), Frontier::new(Direction::Backward, goal)],
            forecasts: [(0, 1); 2],
            filtered: 0,
            best: task.init.facts.has_all(&task.goal).then_some(Meeting { state: init, costs: [0; 2] }),
            limit: prices.limit(bound),
            rises: vec![(0, 0.0)],
            counts: Counts::default(),
        })
    }

    /// Every plan that costs less has been met.
    fn proved(&self) -> f64 {
        if self.sides.iter().any(|side| side.fronts[1] == EMPTY) {
            return f64::INFINITY;
        }
        // Without free steps, the last layers hold all the states of their cost.
        (self.sides[0].cost() + self.sides[1].cost() + Cost::from(!self.relations.has_free_steps())) as f64
    }

    fn filter_goal(&mut self) -> Option<()> {
        let consistent = self.encoding.consistent(&mut self.diagrams, self.encoding.upwards[self.filtered])?;
        let goal = self.diagrams.and(self.sides[1].fronts[0], consistent)?;
        (self.sides[1].fronts, self.filtered) = ([goal; 2], self.filtered + 1);
        Some(())
    }

    fn expand(&mut self, side: usize) -> Option<()> {
        let (other, best, encoding) = (&self.sides[1 - side], &mut self.best, &self.encoding);
        let meet = |diagrams: &mut Diagrams, cost: Cost, states: Bdd| {
            let shared = diagrams.and(states, other.closed)?;
            for &(rest, layer) in other.layers.iter().filter(|_| shared != EMPTY) {
                if best.as_ref().is_some_and(|best| best.costs[0] + best.costs[1] <= cost + rest) {
                    break;
                }
                let met = diagrams.and(shared, layer)?;
                if met != EMPTY {
                    let costs = if side == 0 { [cost, rest] } else { [rest, cost] };
                    *best = Some(Meeting { state: encoding.member(diagrams, met), costs });
                }
            }
            Some(())
        };
        self.sides[side] = self.sides[side].expanded((&mut self.diagrams, &self.relations), meet)?;
        self.counts.expanded += 1;
        Some(())
    }

    fn step(&mut self) {
        let (side, began) = (usize::from(self.forecasts[1].0 < self.forecasts[0].0), self.diagrams.work);
        let allowance = tuning::SYMBOLIC_STEP_WORK.of(self.forecasts[side].0.max(self.forecasts[1 - side].0));
        self.diagrams.limit = began.saturating_add(allowance);
        let filters = side == 1 && self.filtered < self.encoding.upwards.len();
        let done = if filters { self.filter_goal() } else { self.expand(side) };
        let (spent, nodes) = (self.diagrams.work - began, self.diagrams.size(self.sides[side].fronts[0]).max(1));
        let growth = if done.is_some() { (nodes as f64 / self.forecasts[side].1 as f64).min(4.0) } else { 2.0 };
        self.forecasts[side] = ((spent as f64 * growth) as u64, nodes);
    }

    /// The relations may allow more than the task does, so the plan is run.
    fn plan(&mut self) -> Option<Vec<Op>> {
        let (best, task) = (self.best.as_ref()?, self.encoding.variables.task);
        let mut half = |side: usize| {
            let from = (best.state.clone(), best.costs[side]);
            self.sides[side].trace((&self.encoding, &mut self.diagrams), &self.relations.costs, from)
        };
        let ops = Vec::from_iter(half(0)?.into_iter().rev().chain(half(1)?));
        let (mut stepper, mut state) = (Stepper::new(task), task.init.clone());
        ops.iter().try_for_each(|&op| stepper.try_apply(op, &mut state).map(drop))?;
        state.facts.has_all(&task.goal).then_some(ops)
    }
}

impl Strategy for Symbolic<'_> {
    fn advance(&mut self) -> Option<Finding> {
        (self.diagrams.limit, self.diagrams.work) = (u64::MAX, self.diagrams.work + 100);
        if self.diagrams.stop.is_some() {
            // The scheduler sees the limit at the end of the turn.
            self.diagrams.work += tuning::MAX_TURN;
            return None;
        }
        if self.diagrams.is_mostly_new() {
            let roots = self.sides.iter_mut().flat_map(Frontier::roots).chain(self.relations.roots());
            self.diagrams.collect_garbage(roots.collect());
        }
        if !self.relations.is_built() {
            self.relations.build(&self.encoding, &mut self.diagrams);
            return None;
        }
        let (proved, best) = (self.proved(), self.best.as_ref().map(|it| (it.costs[0] + it.costs[1]) as f64));
        if best.is_some_and(|best| best <= proved && best < self.limit) {
            return self.plan().map(Finding::Plan).or(self.diagrams.stop.is_none().then_some(Finding::GaveUp));
        } else if proved >= self.limit {
            return Some(Finding::Exhausted);
        } else if self.rises.last().is_some_and(|last| proved > last.1) {
            self.rises.push((self.work(), proved));
        }
        self.step();
        None
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn lower_bound(&self, work: u64) -> f64 {
        self.rises[self.rises.partition_point(|rise| rise.0 <= work) - 1].1
    }

    fn learn(&mut self, best: &Scored) {
        self.limit = self.limit.min(self.prices.limit(best.score));
    }
}

impl Metered for Symbolic<'_> {
    fn work(&self) -> u64 {
        self.diagrams.work
    }

    fn bytes(&self) -> usize {
        if self.diagrams.stop == Some(Stop::Memory) { FULL } else { self.diagrams.bytes() }
    }
}
