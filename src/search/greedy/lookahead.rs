//! Runs as much of a relaxed plan as the real task allows, to leap many steps for the price of one evaluation.

use crate::heuristic::{Graph, RelaxedStep};
use crate::search::space::Space;
use crate::task::{Bits, Effect, Fact, NONE, Op, State, Task};

const EXTRA_REPEATS: u32 = 100;

pub(crate) struct Lookahead<'t> {
    task: &'t Task,
    graph: &'t Graph,
    /// What is left of the relaxed plan, in order of level. A finished step has no `times` left.
    pending: Vec<RelaxedStep>,
    /// By fact: how many pending steps need it. One more if the goal or an axiom does.
    demand: Vec<u32>,
    standing_demand: Vec<u32>,
    /// By fact: the place in `pending` of the step that is there to achieve it.
    rank: Vec<u32>,
    ready: Vec<usize>,
    /// By fact: how many of the steps that are ready need it.
    urgent: Vec<u32>,
    applicable: Vec<Op>,
    candidates: Vec<(u32, u32, Op)>,
    bridges: bool,
    pub(crate) work: u64,
}

fn conditions(task: &Task, effect: Effect) -> impl Iterator<Item = Fact> {
    let op = task.owner(effect);
    task.pre[op].iter().chain(if op == effect { &[] } else { &task.pre[effect] }).copied()
}

impl<'t> Lookahead<'t> {
    pub(crate) fn new(task: &'t Task, graph: &'t Graph, bridges: bool) -> Self {
        let mut standing_demand = vec![0; task.facts];
        task.goal.iter().chain(task.axioms.body.items()).for_each(|&fact| standing_demand[fact as usize] = 1);
        let (demand, rank, urgent) = (standing_demand.clone(), vec![NONE; task.facts], vec![0; task.facts]);
        let (pending, ready, applicable, candidates) = Default::default();
        Self {
            task,
            graph,
            pending,
            demand,
            standing_demand,
            rank,
            ready,
            urgent,
            applicable,
            candidates,
            bridges,
            work: 0,
        }
    }

    /// Moves the walker along the relaxed plan of its state.
    pub(crate) fn run(&mut self, space: &mut Space, plan: &[RelaxedStep]) {
        let task = self.task;
        self.pending.clear();
        self.pending.extend(plan);
        self.pending.sort_by_key(|step| step.level);
        self.demand.copy_from_slice(&self.standing_demand);
        plan.iter().flat_map(|step| conditions(task, step.effect)).for_each(|fact| self.demand[fact as usize] += 1);
        self.work += 50 * plan.len() as u64 + task.facts as u64 / 8;
        while !space.walker.at_goal() {
            self.review(space.state());
            if self.pending.is_empty()
                || !(self.take_ready(space) || self.substitute(space) || self.bridges && self.bridge(space))
            {
                break;
            }
        }
    }

    fn is_served(&self, step: &RelaxedStep, state: &State) -> bool {
        match self.demand.get(step.purpose as usize) {
            Some(&demand) => demand == 0 || state.facts.has(step.purpose),
            None => {
                self.graph.comparison(self.task, step.purpose).is_none_or(|comparison| comparison.holds(&state.values))
            }
        }
    }

    /// Drops the steps that have lost their purpose, and finds those that are ready.
    fn review(&mut self, state: &State) {
        let task = self.task;
        self.work += 8 * self.pending.len() as u64;
        for at in (0..self.pending.len()).rev() {
            let step = self.pending[at];
            if step.times == 0 || self.is_served(&step, state) {
                self.pending[at].times = 0;
                conditions(task, step.effect).for_each(|fact| self.demand[fact as usize] -= 1);
            }
        }
        self.pending.retain(|step| step.times > 0);
        self.ready.clear();
        self.ready.extend(
            (0..self.pending.len())
                .filter(|&at| conditions(task, self.pending[at].effect).all(|fact| state.facts.has(fact))),
        );
    }

    /// Takes the ready steps that get in no other's way, or failing those the first that can be taken.
    fn take_ready(&mut self, space: &mut Space) -> bool {
        let (task, ready) = (self.task, std::mem::take(&mut self.ready));
        let needs = |pending: &[RelaxedStep], at: usize| conditions(task, pending[at].effect);
        ready.iter().flat_map(|&at| needs(&self.pending, at)).for_each(|fact| self.urgent[fact as usize] += 1);
        let mut moved = false;
        for &at in &ready {
            let op = task.owner(self.pending[at].effect);
            // A step that consumes what it needs is no worse than its rivals, but it should wait for those that do not.
            let spares = |other: usize, fact: Fact| {
                let other_op = task.owner(self.pending[other].effect);
                self.pending[other].times > 0
                    && task.pre[other_op].contains(&fact)
                    && !task.del[other_op].contains(&fact)
            };
            let harmless = task.del[op]
                .iter()
                .all(|&fact| self.urgent[fact as usize] == 0 || !ready.iter().any(|&other| spares(other, fact)));
            self.work += 20 + if task.del[op].is_empty() { 0 } else { ready.len() as u64 };
            if harmless && self.take(at, space) {
                moved = true;
                if task.add[op].iter().any(|&fact| self.demand[fact as usize] > self.standing_demand[fact as usize]) {
                    break;
                }
            }
        }
        moved = moved || ready.iter().any(|&at| self.take(at, space));
        ready.iter().flat_map(|&at| needs(&self.pending, at)).for_each(|fact| self.urgent[fact as usize] = 0);
        self.ready = ready;
        moved
    }

    /// Applies a step, as often as its purpose needs.
    fn take(&mut self, at: usize, space: &mut Space) -> bool {
        let step = self.pending[at];
        let (op, mut times) = (self.task.owner(step.effect), 0);
        let deficit = |space: &Space| {
            self.graph.comparison(self.task, step.purpose).map(|test| test.deficit(&space.state().values))
        };
        let mut gaining = true;
        // Earlier steps may have widened a numeric gap since the repetitions were counted.
        while (times < step.times || gaining && times < 2 * step.times + EXTRA_REPEATS)
            && !self.is_served(&step, space.state())
            && space.state().facts.has_all(&self.task.pre[step.effect])
        {
            let before = deficit(space);
            if space.step(op).is_none() {
                break;
            }
            (times, gaining) = (times + 1, deficit(space) < before);
        }
        self.pending[at].times = step.times.saturating_sub(times);
        times > 0
    }

    /// Serves the purpose of a blocked step with another operator.
    fn substitute(&mut self, space: &mut Space) -> bool {
        let task = self.task;
        self.applicable.clear();
        space.applicable(&mut self.applicable);
        let purposes = || (0..).zip(&self.pending).filter(|(_, step)| (step.purpose as usize) < task.basic_facts);
        purposes().for_each(|(at, step)| self.rank[step.purpose as usize] = at);
        self.candidates.clear();
        for &op in &self.applicable {
            let firing =
                task.effects_of(op).filter(|&effect| effect == op || space.state().facts.has_all(&task.pre[effect]));
            let rank = firing.flat_map(|effect| &task.add[effect]).map(|&fact| self.rank[fact as usize]).min();
            if let Some(rank) = rank.filter(|&rank| rank != NONE) {
                self.candidates.push((rank, self.graph.op_weight(op), op));
            }
        }
        purposes().for_each(|(_, step)| self.rank[step.purpose as usize] = NONE);
        self.work += 8 * self.applicable.len() as u64 + 4 * self.pending.len() as u64;
        while let Some((best, &(rank, _, op))) = self.candidates.iter().enumerate().min_by_key(|entry| entry.1) {
            if space.step(op).is_some() {
                self.pending[rank as usize].times = 0;
                return true;
            }
            self.work += self.candidates.len() as u64;
            self.candidates.swap_remove(best);
        }
        false
    }

    /// Restores the one condition that a step has lost since the relaxed plan was made, and takes that step.
    fn bridge(&mut self, space: &mut Space) -> bool {
        let task = self.task;
        for at in 0..self.pending.len() {
            let needs = || conditions(task, self.pending[at].effect);
            let missing = |fact: &Fact| !space.state().facts.has(*fact);
            let Some(lost) = needs().find(missing).filter(|_| needs().filter(missing).count() == 1) else { continue };
            let is_needed = |&fact: &Fact| self.standing_demand[fact as usize] > 0 || needs().any(|need| need == fact);
            let restores = |&op: &Op| task.add[op].contains(&lost) && !task.del[op].iter().any(is_needed);
            let restorer = self.applicable.iter().copied().filter(restores).min_by_key(|&op| self.graph.op_weight(op));
            self.work += 4 * self.applicable.len() as u64;
            if restorer.and_then(|op| space.step(op)).is_some() {
                return self.take(at, space);
            }
        }
        false
    }
}
