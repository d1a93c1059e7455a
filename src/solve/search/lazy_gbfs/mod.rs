//! Lazy greedy best-first search, as in LAMA (Richter and Westphal 2010): a successor is built and evaluated only
//! when its turn comes. Ours passes through forced steps, evaluates plateaus in batches, and can look ahead.

mod config;
mod evaluator;
mod nodes;

pub(crate) use config::Config;

use super::cursor::StateCursor;
use super::lookahead::Lookahead;
use super::open_list::AlternationOpenList;
use super::registry::NodeId;
use super::space::Space;
use super::strategy::{Counts, Finding, Strategy};
use crate::base::{Metered, Score};
use crate::solve::analysis::Context;
use crate::solve::heuristic::{LANES, NodeView};
use crate::solve::task::{Bits, Fact, Op, State};
use config::Role;
use evaluator::Evaluator;
use nodes::Nodes;
use std::collections::VecDeque;

/// How the cost so far limits and steers the search.
struct Costs {
    bound: Option<Score>,
    /// Whether a node's cost includes the makespan and what the metric reads off its state.
    in_full: bool,
    only_rise: bool,
}

/// The nodes that wait for a batch to fill, and room for their states.
#[derive(Default)]
struct Batch {
    waiting: VecDeque<NodeId>,
    states: Vec<State>,
}

pub(crate) struct LazyGbfs<'t> {
    context: Context<'t>,
    goal: Vec<Fact>,
    costs: Costs,
    space: Space<'t>,
    nodes: Nodes,
    open: AlternationOpenList,
    evaluator: Evaluator<'t>,
    lookahead: Option<Lookahead<'t>>,
    /// A node that has just been registered. The cursor is on it.
    arrived: Option<NodeId>,
    batch: Batch,
    /// Among the states that have lowered the estimate, one in which most goals hold, with their number.
    nearest: (usize, Vec<u64>),
    counts: Counts,
    work: u64,
}

impl<'t> LazyGbfs<'t> {
    pub(crate) fn new(context: Context<'t>, config: Config, seed: u64) -> Self {
        let (task, space, mut open) = (context.view.task, Space::new(context), AlternationOpenList::new(seed));
        let mut nodes = Nodes::new(config.shuffle.then(|| fastrand::Rng::with_seed(!seed)), config.variant.timed);
        nodes.push((0.0, space.cursor.total_cost(0.0)));
        let (bound, is_weighted) = (config.bound, config.heuristics.iter().any(|it| matches!(it.1, Role::Weighted(_))));
        let only_rise = bound.is_some() && task.final_cost.is_none() && task.cost.iter().all(|cost| *cost >= 0.0);
        Self {
            context,
            goal: task.goal.clone(),
            costs: Costs { bound, in_full: bound.is_some() || is_weighted, only_rise },
            evaluator: Evaluator::new(context, &config, !seed, &mut open),
            lookahead: config.lookahead.then(|| Lookahead::new(context, config.restores_conditions)),
            space,
            nodes,
            open,
            arrived: Some(0),
            batch: Batch::default(),
            nearest: (0, Vec::new()),
            counts: Counts::default(),
            work: 0,
        }
    }

    /// Begins again where these steps end, and looks for a state with only these facts.
    pub(crate) fn restart_after(&mut self, steps: &[Op], goal: &[Fact]) {
        self.work += self.space.work() + 2000;
        (self.space, self.arrived) = (Space::new(self.context), Some(0));
        goal.clone_into(&mut self.goal);
        self.open.clear();
        self.evaluator.restart(goal);
        self.batch.waiting.clear();
        self.nodes.clear();
        self.nodes.push((0.0, 0.0));
        steps.iter().for_each(|&op| _ = self.space.step(op));
        if let Ok(node) = self.space.register_if(|_| true) {
            self.nodes.push((0.0, 0.0));
            self.arrived = Some(node);
        }
    }

    /// After a plan is found, this is where it ends.
    pub(crate) fn cursor(&self) -> &StateCursor<'t> {
        &self.space.cursor
    }

    /// The goal that a node was last pruned for, without a proof.
    pub(crate) fn pruned_for(&self) -> Option<Fact> {
        self.evaluator.pruned_for
    }

    /// The evaluations since the last new best estimate.
    pub(crate) fn stalled_for(&self) -> u64 {
        self.evaluator.stalled_for
    }

    /// What the steps to the cursor have cost, and what a plan that ended there would.
    fn cost_so_far(&self) -> (f64, f64) {
        let (base, since) = self.space.paid_since();
        let paid = since + self.nodes.list.get(base as usize).map_or(0.0, |from| from.paid);
        (paid, if self.costs.in_full { self.space.cursor.total_cost(paid) } else { paid })
    }

    fn within_bound(&self, cost: f64) -> bool {
        self.costs.bound.is_none_or(|bound| Score(cost).beats(bound))
    }

    fn at_goal(&self) -> bool {
        self.space.state().facts.has_all(&self.goal) && self.within_bound(self.cost_so_far().1)
    }

    /// Tries one successor. Returns `false` if there are none left anywhere.
    fn generate(&mut self) -> bool {
        self.work += 30;
        let Some(head) = self.open.head() else { return false };
        let Some((op, times)) = self.nodes.next_edge(head, &mut self.space) else {
            self.work += 60;
            self.open.retire(head);
            return true;
        };
        self.open.count_turn(head);
        self.space.visit(head.node);
        let mut repeat = |done: &u32| (*done == 0 || !self.space.cursor.at_goal()) && self.space.step(op).is_some();
        if (0..times).take_while(&mut repeat).count() > 0 {
            self.arrive();
        }
        true
    }

    /// Registers the cursor's state, to be evaluated next if it is new.
    fn arrive(&mut self) {
        self.counts.generated += 1;
        self.space.follow_forced_steps();
        let (paid, cost) = self.cost_so_far();
        if self.within_bound(cost) || !self.costs.only_rise {
            let is_cheaper = |known: NodeId| Score(cost).beats(Score(self.nodes.list[known as usize].cost));
            self.arrived = self.space.register_if(|known| self.costs.bound.is_some() && is_cheaper(known)).ok();
            self.arrived.inspect(|_| self.nodes.push((paid, cost)));
        }
    }

    /// Evaluates and queues the node that the cursor has arrived at, and looks ahead from it.
    fn evaluate(&mut self, id: NodeId, lane: Option<usize>) {
        self.counts.expanded += 1;
        self.work += 150;
        let (Space { cursor, path, base_state, registry, .. }, list) = (&self.space, &mut self.nodes.list);
        let parent = registry.parent(id).map(|parent| (parent, base_state));
        let depth = parent.map_or(0, |parent| list[parent.0 as usize].depth + path.len() as u32);
        let node = NodeView { id, state: &cursor.state, parent, path, depth, timeline: cursor.timeline.as_ref(), lane };
        if !self.evaluator.evaluate(&node) {
            return;
        }
        list[id as usize].depth = depth;
        self.evaluator.enqueue(&node, list[id as usize].cost, &mut self.open);
        let evaluation = &self.evaluator.evaluation;
        if evaluation.estimate < self.counts.best_estimate {
            self.counts.best_estimate = evaluation.estimate;
            let held = self.goal.iter().filter(|&&goal| cursor.state.facts.has(goal)).count();
            if held >= self.nearest.0 {
                self.nearest.0 = held;
                self.nearest.1.clone_from(&cursor.state.facts);
            }
        }
        self.space.settle(id);
        self.nodes.prefer(id, &evaluation.preferred, &mut self.space);
        if let Some(lookahead) = &mut self.lookahead {
            lookahead.run(&mut self.space, &evaluation.relaxed_plan);
            if self.space.path.len() > 1 {
                self.arrive();
            }
        }
    }

    /// Evaluates the nodes that have waited longest.
    fn evaluate_batch(&mut self) {
        let Batch { waiting, states } = &mut self.batch;
        let count = waiting.len().min(LANES);
        let together = count >= LANES / 4;
        if together {
            states.resize_with(LANES, || self.space.state().clone());
            waiting.iter().zip(&mut *states).for_each(|(&node, state)| self.space.load(node, state));
            self.evaluator.prepare_batch(&states[..count]);
        }
        for lane in 0..count {
            let Some(node) = self.batch.waiting.pop_front() else { break };
            self.space.retrace(node);
            self.evaluate(node, together.then_some(lane));
            // The state that a lookahead has reached must wait its turn, unless it ends the search.
            if self.arrived.is_some() && self.at_goal() {
                return;
            }
            self.batch.waiting.extend(self.arrived.take());
        }
    }
}

impl Strategy for LazyGbfs<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let waiting = self.batch.waiting.len();
        match self.arrived.take() {
            Some(node) if self.at_goal() => return Some(Finding::Plan(self.space.registry.path_to(node))),
            Some(node) if waiting > 0 || self.evaluator.wants_batches() => self.batch.waiting.push_back(node),
            Some(node) => self.evaluate(node, None),
            None if waiting >= LANES || waiting > 0 && !self.evaluator.wants_batches() => self.evaluate_batch(),
            None if self.generate() => {}
            None if waiting > 0 => self.evaluate_batch(),
            None => return Some(if self.pruned_for().is_some() { Finding::GaveUp } else { Finding::Exhausted }),
        }
        None
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn nearest(&self) -> Option<&[u64]> {
        Some(&self.nearest.1[..]).filter(|facts| !facts.is_empty())
    }
}

impl Metered for LazyGbfs<'_> {
    #[inline]
    fn work(&self) -> u64 {
        self.work + self.space.work() + self.evaluator.work() + self.lookahead.as_ref().map_or(0, Lookahead::work)
    }

    fn bytes(&self) -> usize {
        self.space.bytes() + self.open.bytes() + self.evaluator.bytes() + self.nodes.bytes()
    }
}
