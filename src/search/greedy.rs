//! Lazy greedy best-first search: a successor is built and evaluated only when its turn comes.

use super::Context;
use super::frontier::{Frontier, Head, Offer};
use super::lookahead::Lookahead;
use super::race::{Counts, Finding, Strategy};
use super::registry::NodeId;
use super::space::Space;
use crate::heuristic::novelty::STALE;
use crate::heuristic::{Estimate, LandmarkCount, Novelty, Relaxation, goal_distance};
use crate::task::timing::NEVER;
use crate::task::{Fact, NONE, Op, TICKS_PER_UNIT};

/// The extra turns that preferred successors get on each new best estimate.
const BOOST: i64 = 1000;
const MAX_DELAY: u32 = 100_000;
/// With more facts than this, novelty looks at single facts only.
const MAX_PAIRED_FACTS: usize = 6000;

/// What a queue sorts by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    RelaxedPlan,
    Additive,
    Landmarks,
    GoalDistance,
    /// Novelty among the states with as many landmarks left, then that number.
    Novelty,
    /// No order: a random pair of estimate and depth.
    Type,
    /// The cost so far, plus so many times the weight of the relaxed plan.
    Cost(u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Recipe {
    pub(crate) queues: Vec<(Key, Offer)>,
    pub(crate) lookahead: bool,
    /// Whether a lookahead may add steps to restore a lost condition. That goes further, with longer plans.
    pub(crate) bridges: bool,
    /// Whether relaxed plans count operators by their cost.
    pub(crate) weighted: bool,
    pub(crate) shuffle: bool,
    /// Whether relaxed plans choose at random between similar achievers.
    pub(crate) noise: bool,
    /// Whether to favour the facts and steps that are available soonest.
    pub(crate) timed: bool,
    /// Only plans cheaper than this will do, and a state is searched again if it is reached more cheaply.
    pub(crate) bound: Option<f64>,
}

/// The successors of a node that have yet to be tried, as ranges of the two pools.
#[derive(Clone, Copy, Debug)]
struct Untried {
    preferred: (u32, u32),
    /// Starts at `NONE` until first needed.
    all: (u32, u32),
    depth: u32,
    partition: u32,
    /// What the steps to the node cost, and what a plan that ended there would.
    paid: f64,
    cost: f64,
}

pub(crate) struct Greedy<'t> {
    context: Context<'t>,
    recipe: Recipe,
    space: Space<'t>,
    frontier: Frontier,
    relaxation: Relaxation<'t>,
    landmarks: Option<LandmarkCount<'t>>,
    novelty: Option<Novelty>,
    lookahead: Option<Lookahead<'t>>,
    untried: Vec<Untried>,
    /// Each with the number of times to apply it.
    preferred: Vec<(Op, u32)>,
    all: Vec<Op>,
    applicable: Vec<Op>,
    /// A node that has been registered but not evaluated. The walker stands on it.
    arrived: Option<NodeId>,
    best: Vec<u64>,
    last_progress: u64,
    costs_only_rise: bool,
    random: fastrand::Rng,
    counts: Counts,
    work: u64,
}

impl<'t> Greedy<'t> {
    pub(crate) fn new(context: Context<'t>, recipe: Recipe, seed: u64) -> Self {
        let task = context.terrain.task;
        let uses = |keys: &[Key]| recipe.queues.iter().any(|queue| keys.contains(&queue.0));
        let mut frontier = Frontier::new(seed);
        recipe.queues.iter().for_each(|&(key, offer)| frontier.add_queue(offer, key == Key::Type));
        let mut random = fastrand::Rng::with_seed(!seed);
        let mut relaxation = Relaxation::new(task, context.graph, &task.goal, recipe.weighted);
        if recipe.noise {
            relaxation.perturb(&mut random);
        }
        let pairs = task.facts <= MAX_PAIRED_FACTS;
        let lookahead = recipe.lookahead.then(|| Lookahead::new(task, context.graph, recipe.bridges));
        Self {
            context,
            space: Space::new(context),
            frontier,
            relaxation,
            landmarks: context
                .landmarks
                .filter(|_| uses(&[Key::Landmarks, Key::Novelty]))
                .map(|found| LandmarkCount::new(task, found)),
            novelty: uses(&[Key::Novelty]).then(|| Novelty::new(task.facts, pairs)),
            lookahead,
            untried: Vec::new(),
            preferred: Vec::new(),
            all: Vec::new(),
            applicable: Vec::new(),
            arrived: Some(0),
            last_progress: 0,
            costs_only_rise: recipe.bound.is_some()
                && task.final_cost.is_none()
                && task.cost.iter().all(|cost| *cost >= 0.0),
            best: vec![u64::MAX; recipe.queues.len()],
            random,
            recipe,
            counts: Counts::default(),
            work: 0,
        }
    }

    fn next_edge(&mut self, head: Head) -> Option<(Op, u32)> {
        let untried = &mut self.untried[head.node as usize];
        if head.offer == Offer::All && untried.all.0 == NONE {
            let start = self.all.len();
            self.space.visit(head.node);
            self.space.applicable(&mut self.all);
            if self.recipe.shuffle {
                self.random.shuffle(&mut self.all[start..]);
            }
            untried.all = (start as u32, self.all.len() as u32);
        }
        let range = if head.offer == Offer::All { &mut untried.all } else { &mut untried.preferred };
        let next = (range.0 < range.1).then_some(range.0 as usize)?;
        range.0 += 1;
        Some(if head.offer == Offer::All { (self.all[next], 1) } else { self.preferred[next] })
    }

    /// Tries one successor. Returns `false` if there are none left anywhere.
    fn generate(&mut self) -> bool {
        self.work += 30;
        let Some(head) = self.frontier.head() else { return false };
        let Some((op, times)) = self.next_edge(head) else {
            self.work += 60;
            self.frontier.retire(head);
            return true;
        };
        self.frontier.count_turn(head);
        self.space.visit(head.node);
        if (0..times)
            .take_while(|done| (*done == 0 || !self.space.walker.at_goal()) && self.space.step(op).is_some())
            .count()
            > 0
        {
            self.arrive();
        }
        true
    }

    /// The evaluations since the last new best estimate.
    pub(crate) fn stalled_for(&self) -> u64 {
        self.counts.expanded - self.last_progress
    }

    /// What the steps to the walker have cost, and what a plan that ended there would.
    fn costs(&self) -> (f64, f64) {
        let (base, since) = self.space.paid_since();
        let paid = since + self.untried.get(base as usize).map_or(0.0, |from| from.paid);
        (paid, if self.recipe.bound.is_some() { self.space.walker.total_cost(paid) } else { paid })
    }

    fn within_bound(&self, cost: f64) -> bool {
        self.recipe.bound.is_none_or(|bound| cost < bound - 1e-9 * bound.abs().max(1.0))
    }

    /// Registers the walker's state, to be evaluated next if it is new.
    fn arrive(&mut self) {
        self.counts.generated += 1;
        let cost = self.costs().1;
        if self.within_bound(cost) || !self.costs_only_rise {
            let cheaper =
                |known: NodeId| self.recipe.bound.is_some() && cost < self.untried[known as usize].cost - 1e-9;
            self.arrived = self.space.register_if(cheaper).ok();
        }
    }

    fn estimate(&mut self) -> Option<Estimate> {
        let (Some(timeline), Some(timing), true) =
            (&self.space.walker.timeline, self.context.terrain.timing, self.recipe.timed)
        else {
            return self.relaxation.evaluate(self.space.state());
        };
        let noise = if self.recipe.noise { 4.0 } else { 1.0 };
        let per_tick = noise * self.context.graph.weight_per_cost * timing.time_weight / TICKS_PER_UNIT;
        let delay = |fact: Fact| {
            timing
                .resources
                .get(fact as usize)
                .map_or(0.0, |&resource| timeline.readable_at(resource) as f64 * per_tick)
        };
        self.relaxation.evaluate_delayed(self.space.state(), |fact| (delay(fact) as u32).min(MAX_DELAY))
    }

    fn evaluate(&mut self, node: NodeId) {
        let parent = self.space.registry.parent(node);
        self.counts.expanded += 1;
        self.work += 150;
        let (paid, cost) = self.costs();
        self.untried.push(Untried { preferred: (0, 0), all: (NONE, 0), depth: 0, partition: 0, paid, cost });
        let Some(estimate) = self.estimate() else { return };
        let (task, state) = (self.context.terrain.task, self.space.state());
        self.counts.best_estimate = self.counts.best_estimate.min(estimate.plan);
        let left = self
            .landmarks
            .as_mut()
            .map_or(estimate.plan, |count| count.evaluate(node, parent, &self.space.path, state));
        let from = parent.map(|parent| self.untried[parent as usize]);
        let depth = from.map_or(0, |from| from.depth + self.space.path.len() as u32);
        let known = from.filter(|from| from.partition == left).map(|_| &self.space.base_state);
        let novelty = self.novelty.as_mut().map_or(STALE, |novelty| novelty.rate(left.into(), state, known));
        let distance = if self.recipe.queues.iter().any(|queue| queue.0 == Key::GoalDistance) {
            goal_distance(task, state).to_bits()
        } else {
            0
        };

        self.space.settle(node);
        let preferred = self.collect_preferred();
        self.untried[node as usize] = Untried { preferred, all: (NONE, 0), depth, partition: left, paid, cost };
        let mut progress = false;
        for (queue, &(key, offer)) in self.recipe.queues.iter().enumerate() {
            let value = match key {
                Key::RelaxedPlan => estimate.plan.into(),
                Key::Additive => estimate.additive.into(),
                Key::Landmarks => left.into(),
                Key::GoalDistance => distance.into(),
                Key::Novelty if novelty == STALE => continue,
                Key::Novelty => u64::from(novelty) << 60 | u64::from(left) << 28 | u64::from(depth),
                Key::Cost(weight) => {
                    let total =
                        cost * self.context.graph.weight_per_cost + f64::from(weight) * f64::from(estimate.plan);
                    ((total + f64::from(i32::MAX)) as u64) << 24 | u64::from(estimate.plan.min(0xFF_FFFF))
                }
                Key::Type => u64::from(estimate.plan) << 32 | u64::from(depth),
            };
            let nearness =
                if matches!(key, Key::Novelty | Key::Type | Key::Cost(_)) { estimate.plan.into() } else { value };
            if nearness < self.best[queue] {
                (self.best[queue], progress) = (nearness, true);
            }
            if offer == Offer::All || preferred.0 < preferred.1 {
                self.frontier.push(queue, value, node);
            }
        }
        if progress {
            self.last_progress = self.counts.expanded;
            self.frontier.boost(BOOST);
        }
        if let Some(lookahead) = &mut self.lookahead {
            lookahead.run(&mut self.space, &self.relaxation.steps);
            if self.space.path.len() > 1 {
                self.arrive();
            }
        }
    }

    /// The applicable operators of the relaxed plan, and those that achieve a landmark.
    fn collect_preferred(&mut self) -> (u32, u32) {
        let (task, start) = (self.context.terrain.task, self.preferred.len());
        for &op in self.relaxation.ops.iter().filter(|&&op| task.is_applicable(op, self.space.state())) {
            let times = self.relaxation.times(op);
            self.preferred.extend((times > 1).then_some((op, times)).into_iter().chain([(op, 1)]));
        }
        if let Some(landmarks) = &self.landmarks {
            self.applicable.clear();
            self.space.applicable(&mut self.applicable);
            self.work += 6 * self.applicable.len() as u64;
            let others = self
                .applicable
                .iter()
                .filter(|&&op| self.relaxation.times(op) == 0 && landmarks.prefers(op, self.space.state()));
            self.preferred.extend(others.map(|&op| (op, 1)));
        }
        if self.recipe.shuffle {
            self.random.shuffle(&mut self.preferred[start..]);
        }
        if self.recipe.timed {
            self.preferred[start..]
                .sort_by_cached_key(|&(op, _)| self.space.walker.preview(op).map_or(NEVER, |times| times.0));
        }
        (start as u32, self.preferred.len() as u32)
    }
}

impl Strategy for Greedy<'_> {
    fn advance(&mut self) -> Option<Finding> {
        match self.arrived.take() {
            Some(node) if self.space.walker.at_goal() && self.within_bound(self.costs().1) => {
                return Some(Finding::Plan(self.space.registry.path_to(node)));
            }
            Some(node) => self.evaluate(node),
            None if self.generate() => {}
            None => return Some(Finding::Exhausted),
        }
        None
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    #[inline]
    fn work(&self) -> u64 {
        let guides = self.landmarks.as_ref().map_or(0, |count| count.work)
            + self.novelty.as_ref().map_or(0, |novelty| novelty.work);
        self.work
            + self.space.work()
            + self.relaxation.work()
            + guides
            + self.lookahead.as_ref().map_or(0, |lookahead| lookahead.work)
    }

    fn bytes(&self) -> usize {
        if self.all.len().max(self.preferred.len()) > (NONE / 2) as usize {
            return usize::MAX / 64;
        }
        let guides =
            self.landmarks.as_ref().map_or(0, LandmarkCount::bytes) + self.novelty.as_ref().map_or(0, Novelty::bytes);
        let pools = self.untried.len() * size_of::<Untried>() + self.preferred.len() * 8 + self.all.len() * 4;
        self.space.bytes() + self.frontier.bytes() + self.relaxation.bytes() + guides + pools
    }
}
