//! Best-first width search of width one without grounding (Corrêa and Seipp 2022), partitioned by unmet goals.
//! It alternates with lazy greedy search on the unary relaxation, which gets more turns while it makes progress.
//!
//! It ignores numeric effects, so its plans may be invalid and running out of states proves nothing. After a plan it
//! goes on for plans of fewer steps.

mod unary;

use super::strategy::{Counts, FULL, Finding, Strategy};
use crate::base::{Budget, HashSet, IndexMap, Meter, Metered, Stop};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use crate::solve::ground::{Instance, Lifted};
use crate::solve::tuning::{self, WORK_PER_STEP};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use unary::UnaryRelaxation;

/// The greedy half.
#[derive(Default)]
struct Greedy {
    relaxation: Option<UnaryRelaxation>,
    /// Its unmet goals, its parent's estimate, its depth and its number.
    open: BinaryHeap<Reverse<(u32, u32, u32, usize)>>,
    queued: HashSet<usize>,
    lowest: Option<(u32, u32)>,
    /// The work of the whole search at which it has its next turn.
    next_turn: u64,
}

pub(crate) struct LiftedBfws<'p> {
    problem: &'p Problem,
    lifted: Lifted<'p>,
    greedy: Greedy,
    /// Bounds one expansion.
    budget: Budget,
    /// Each state, with its parent, the step from there and its depth.
    nodes: IndexMap<Box<[u32]>, (usize, Instance, u32)>,
    /// Whether it is stale, its unmet goals, its depth and its number.
    open: BinaryHeap<Reverse<(bool, u32, u32, usize)>>,
    /// Pairs of a number of unmet goals and a fact.
    seen: HashSet<(u32, u32)>,
    successors: IndexMap<Box<[u32]>, Instance>,
    shortest: u32,
    counts: Counts,
    work: u64,
    bytes: usize,
}

impl<'p> LiftedBfws<'p> {
    /// An expansion that needs more than `most` work is cut short, and the search with it.
    pub(crate) fn new(problem: &'p Problem, most: u64, budget: &Budget) -> Self {
        let (lifted, (seen, successors, counts)) = (Lifted::new(problem), Default::default());
        let unmet = lifted.unmet_subgoals(&[]);
        let (open, next_turn) = (BinaryHeap::from([Reverse((false, unmet, 0, 0))]), tuning::UNGUIDED_LIFTED_WORK);
        let greedy = Greedy { open: BinaryHeap::from([Reverse((unmet, 0, 0, 0))]), next_turn, ..Greedy::default() };
        let (budget, nodes) =
            (budget.limited_to_steps(most / WORK_PER_STEP), IndexMap::from_iter([Default::default()]));
        Self {
            problem,
            lifted,
            greedy,
            budget,
            nodes,
            open,
            seen,
            successors,
            shortest: u32::MAX,
            counts,
            work: 0,
            bytes: 0,
        }
    }

    /// For the entered state.
    fn estimate(&mut self, state: &[u32], meter: &mut Meter) -> Result<u32, Stop> {
        let (lifted, known) = (&self.lifted, &mut self.greedy.relaxation);
        let relaxation = match known {
            Some(relaxation) => relaxation,
            None => known.insert(UnaryRelaxation::new(
                self.problem,
                &lifted.subgoals(),
                &lifted.static_predicates(),
                meter,
            )?),
        };
        let estimate = relaxation.evaluate(lifted.changeable_facts(), |goal| !lifted.meets(state, goal), meter)?;
        Ok(estimate.unwrap_or(u32::MAX))
    }

    fn expand(
        &mut self,
        (unmet, depth, node): (u32, u32, usize),
        is_greedy: bool,
        meter: &mut Meter,
    ) -> Result<Option<Plan>, Stop> {
        let state = self.nodes.get_index(node).map(|entry| entry.0.clone()).unwrap_or_default();
        self.lifted.enter(&state, meter)?;
        if unmet == 0 && self.lifted.at_goal(meter)? {
            self.shortest = depth;
            let back: Vec<_> =
                std::iter::successors(Some(node), |&it| Some(self.nodes[it].0)).take(depth as usize).collect();
            return Ok(Some(back.iter().rev().map(|&node| self.lifted.step(&self.nodes[node].1)).collect()));
        }
        self.counts.expanded += 1;
        let estimate = is_greedy.then(|| self.estimate(&state, meter)).transpose()?;
        self.greedy.lowest = self.greedy.lowest.into_iter().chain(estimate.map(|it| (unmet, it))).min();
        self.lifted.expand(&state, meter, &mut self.successors)?;
        self.counts.generated += self.successors.len() as u64;
        for (next, step) in self.successors.drain(..) {
            let known = self.nodes.get_index_of(&next);
            let number = known.unwrap_or(self.nodes.len());
            if let Some(estimate) = estimate.filter(|_| self.greedy.queued.insert(number)) {
                let depth = known.map_or(depth + 1, |it| self.nodes[it].2);
                self.greedy.open.push(Reverse((self.lifted.unmet_subgoals(&next), estimate, depth, number)));
            }
            if known.is_none() {
                meter.spend(20 + 4 * next.len() as u64)?;
                let unmet = self.lifted.unmet_subgoals(&next);
                let novel = next.iter().fold(false, |novel, &fact| self.seen.insert((unmet, fact)) | novel);
                self.bytes += 200 + 4 * next.len();
                self.open.push(Reverse((!novel && unmet > 0, unmet, depth + 1, self.nodes.len())));
                self.nodes.insert(next, (node, step, depth + 1));
            }
        }
        Ok(None)
    }
}

impl Strategy<Plan> for LiftedBfws<'_> {
    fn advance(&mut self) -> Option<Finding<Plan>> {
        let greedy = (self.work >= self.greedy.next_turn).then(|| self.greedy.open.pop()).flatten();
        let greedy = greedy.map(|Reverse((unmet, _, depth, node))| (unmet, depth, node));
        let novel = || self.open.pop().map(|Reverse((_, unmet, depth, node))| (unmet, depth, node));
        let Some(entry) = greedy.or_else(novel) else { return Some(Finding::GaveUp) };
        let (mut meter, lowest) = (self.budget.meter(), self.greedy.lowest);
        let found = if entry.1 < self.shortest { self.expand(entry, greedy.is_some(), &mut meter) } else { Ok(None) };
        let work = 100 + meter.ticks() * WORK_PER_STEP;
        self.work += work;
        if greedy.is_some() {
            let earned = if lowest.is_some() && self.greedy.lowest < lowest { tuning::UNARY_BOOST } else { 0 };
            let due = self.greedy.next_turn + work * tuning::UNARY_DIVISOR;
            self.greedy.next_turn = due.saturating_sub(earned * work * tuning::UNARY_DIVISOR);
        }
        // Reporting more than any allowance hands a limit over to the scheduler.
        if let Err(stop) = found {
            (self.work, self.bytes) = (u64::MAX, if stop == Stop::Memory { FULL } else { self.bytes });
        }
        found.ok()?.map(Finding::Plan)
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

impl Metered for LiftedBfws<'_> {
    #[inline]
    fn work(&self) -> u64 {
        self.work
    }

    fn bytes(&self) -> usize {
        let greedy = self.greedy.relaxation.as_ref().map_or(0, UnaryRelaxation::bytes) + self.greedy.queued.len() * 48;
        self.bytes + self.seen.capacity() * 24 + greedy
    }
}
