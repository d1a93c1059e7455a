//! Lazy greedy best-first search: a successor is built and evaluated only when its turn comes.

use super::Context;
use super::frontier::{Frontier, Head, Offer};
use super::lookahead::Lookahead;
use super::race::{Counts, Finding, Strategy};
use super::registry::NodeId;
use super::space::Space;
use crate::heuristic::novelty::STALE;
use crate::heuristic::{LandmarkCount, Novelty, Relaxation, goal_distance};
use crate::task::{NONE, Op};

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
}

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub(crate) queues: Vec<(Key, Offer)>,
    pub(crate) lookahead: bool,
    pub(crate) bridges: bool,
    /// Whether relaxed plans count operators by their cost.
    pub(crate) weighted: bool,
    /// The extra turns that preferred successors get on each new best estimate.
    pub(crate) boost: i64,
    pub(crate) shuffle: bool,
}

/// The successors of a node that have yet to be tried, as ranges of the two pools.
#[derive(Clone, Copy, Debug)]
struct Untried {
    preferred: (u32, u32),
    /// Starts at `NONE` until first needed.
    all: (u32, u32),
    depth: u32,
    partition: u32,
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
        let pairs = task.facts <= 6000;
        let mut lookahead = recipe.lookahead.then(|| Lookahead::new(task, context.graph));
        lookahead.iter_mut().for_each(|l| l.bridges = recipe.bridges);
        Self {
            context,
            space: Space::new(context),
            frontier,
            relaxation: Relaxation::new(task, context.graph, &task.goal, recipe.weighted),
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
            best: vec![u64::MAX; recipe.queues.len()],
            random: fastrand::Rng::with_seed(!seed),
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
        if (0..times).take_while(|_| !self.space.walker.at_goal() && self.space.step(op).is_some()).count() > 0 {
            self.counts.generated += 1;
            self.arrived = self.space.register().ok();
        }
        true
    }

    fn evaluate(&mut self, node: NodeId) {
        let (task, state) = (self.context.terrain.task, self.space.state());
        let parent = self.space.registry.parent(node);
        self.counts.expanded += 1;
        self.work += 150;
        self.untried.push(Untried { preferred: (0, 0), all: (NONE, 0), depth: 0, partition: 0 });
        let Some(estimate) = self.relaxation.evaluate(state) else { return };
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
            goal_distance(task, state)
        } else {
            0
        };

        self.space.settle(node);
        let preferred = self.collect_preferred();
        self.untried[node as usize] = Untried { preferred, all: (NONE, 0), depth, partition: left };
        let mut progress = false;
        for (queue, &(key, offer)) in self.recipe.queues.iter().enumerate() {
            let value = match key {
                Key::RelaxedPlan => estimate.plan.into(),
                Key::Additive => estimate.additive.into(),
                Key::Landmarks => left.into(),
                Key::GoalDistance => distance.into(),
                Key::Novelty if novelty == STALE => continue,
                Key::Novelty => u64::from(novelty) << 60 | u64::from(left) << 28 | u64::from(depth),
                Key::Type => u64::from(estimate.plan) << 32 | u64::from(depth),
            };
            if value < self.best[queue] && !matches!(key, Key::Novelty | Key::Type) {
                (self.best[queue], progress) = (value, true);
            }
            if offer == Offer::All || preferred.0 < preferred.1 {
                self.frontier.push(queue, value, node);
            }
        }
        if progress {
            self.frontier.boost(self.recipe.boost);
        }
        if let Some(lookahead) = &mut self.lookahead {
            lookahead.run(&mut self.space, &self.relaxation.steps);
            if self.space.path.len() > 1 {
                self.counts.generated += 1;
                self.arrived = self.space.register().ok();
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
        (start as u32, self.preferred.len() as u32)
    }
}

impl Strategy for Greedy<'_> {
    fn advance(&mut self) -> Option<Finding> {
        match self.arrived.take() {
            Some(node) if self.space.walker.at_goal() => return Some(Finding::Plan(self.space.registry.path_to(node))),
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
