//! Lookahead as in YAHSP (Vidal 2004): runs as much of a relaxed plan as the task allows, for one evaluation.
//!
//! Ours delays a step that deletes what another ready step needs, repeats numeric steps until their comparison holds,
//! and can put in one step that restores a lost condition.

mod pending;

use super::space::Space;
use crate::solve::analysis::{Context, RelaxedGraph};
use crate::solve::heuristic::RelaxedStep;
use crate::solve::task::{Bits, Fact, NONE, Op, Task, bits};
use crate::solve::tuning;
use pending::{Pending, Rank, conditions};

pub(crate) struct Lookahead<'t> {
    task: &'t Task,
    graph: &'t RelaxedGraph,
    pending: Pending<'t>,
    /// The set of ranks that `prevailing` counts.
    counted: Vec<u64>,
    /// By fact: how many unfinished steps that are ready need it and leave it true.
    prevailing: Vec<u32>,
    /// By fact: all false between uses.
    deleted: Vec<bool>,
    applicable: Vec<Op>,
    candidates: Vec<(Rank, u32, Op)>,
    restores_conditions: bool,
    /// Taken whenever they apply: a relaxed plan uses one such resource where the real one needs many.
    free_steps: &'t [Op],
    work: u64,
}

impl<'t> Lookahead<'t> {
    pub(crate) fn new(context: Context<'t>, restores_conditions: bool) -> Self {
        let (task, graph) = (context.view.task, context.graph);
        let (pending, prevailing, deleted) = (Pending::new(task, graph), vec![0; task.facts], vec![false; task.facts]);
        let (counted, applicable, candidates) = Default::default();
        Self {
            task,
            graph,
            pending,
            counted,
            prevailing,
            deleted,
            applicable,
            candidates,
            restores_conditions,
            free_steps: if restores_conditions { context.free_steps } else { &[] },
            work: 0,
        }
    }

    /// Moves the cursor along the relaxed plan of its state.
    pub(crate) fn run(&mut self, space: &mut Space, plan: &[RelaxedStep]) {
        self.pending.start(plan, space.state(), |op| space.cursor.deadline(op));
        self.counted.resize(self.pending.ready().len(), 0);
        while !space.cursor.at_goal() {
            self.work += 3 * self.free_steps.len() as u64;
            for &op in self.free_steps {
                if self.task.is_applicable(op, space.state()) {
                    space.step(op);
                }
            }
            self.pending.review(space.state());
            if self.pending.is_empty()
                || !(self.take_ready(space)
                    || self.substitute(space)
                    || self.restores_conditions && self.restore(space))
            {
                break;
            }
        }
        (0..self.counted.len()).for_each(|index| self.recount(index, 0));
    }

    pub(crate) fn work(&self) -> u64 {
        self.work + self.pending.work
    }

    fn op(&self, rank: Rank) -> Op {
        self.task.owner(self.pending.steps[rank as usize].effect)
    }

    fn is_finished(&self, rank: Rank) -> bool {
        self.pending.steps[rank as usize].times == 0
    }

    /// Takes the ready steps that get in no other's way, or failing those the first that can be taken.
    fn take_ready(&mut self, space: &mut Space) -> bool {
        let (task, words) = (self.task, 0..self.counted.len());
        words.clone().for_each(|index| self.recount(index, self.pending.ready()[index]));
        let (mut moved, mut next) = (false, self.first_ready(0));
        while let Some(rank) = next {
            let op = self.op(rank);
            self.work += 20;
            // A step that consumes what it needs waits only for those that need it and leave it true.
            if task.del[op].iter().all(|&fact| self.prevailing[fact as usize] == 0) && self.take(rank, space) {
                moved = true;
                if task.add[op].iter().any(|&fact| self.pending.a_step_needs(fact)) {
                    break;
                }
                if self.is_finished(rank) {
                    self.counted.discard(rank);
                    self.count_prevailing(op, -1);
                }
            }
            next = self.first_ready(rank + 1);
        }
        next = self.first_ready(0);
        while !moved && let Some(rank) = next {
            (moved, next) = (self.take(rank, space), self.first_ready(rank + 1));
        }
        moved
    }

    /// The first step from this rank on that was ready at the last review.
    #[inline]
    fn first_ready(&self, from: Rank) -> Option<Rank> {
        let mut words = self.pending.ready().iter().enumerate().skip(from as usize / 64);
        words.find_map(|(index, &word)| {
            let skipped = if index == from as usize / 64 { from % 64 } else { 0 };
            bits::ones_of(index, word >> skipped << skipped).next()
        })
    }

    /// Makes one word of the counted set equal to `ranks`.
    #[inline]
    fn recount(&mut self, index: usize, ranks: u64) {
        for rank in bits::ones_of(index, std::mem::replace(&mut self.counted[index], ranks) ^ ranks) {
            self.count_prevailing(self.op(rank), if self.counted.has(rank) { 1 } else { -1 });
            self.work += 10;
        }
    }

    #[inline]
    fn count_prevailing(&mut self, op: Op, change: i32) {
        let task = self.task;
        task.del[op].iter().for_each(|&fact| self.deleted[fact as usize] = true);
        for fact in task.pre[op].iter().map(|&fact| fact as usize).filter(|&fact| !self.deleted[fact]) {
            self.prevailing[fact] = self.prevailing[fact].wrapping_add_signed(change);
        }
        task.del[op].iter().for_each(|&fact| self.deleted[fact as usize] = false);
    }

    /// Applies a step, as often as its purpose needs.
    fn take(&mut self, rank: Rank, space: &mut Space) -> bool {
        let (step, op, mut times) = (self.pending.steps[rank as usize], self.op(rank), 0);
        let deficit = |space: &Space| {
            self.graph.comparison(self.task, step.purpose).map(|test| test.deficit(&space.state().values))
        };
        let mut gaining = true;
        // Earlier steps may have widened a numeric gap since the repetitions were counted.
        while (times < step.times || gaining && times < 2 * step.times + tuning::LOOKAHEAD_EXTRA_REPEATS)
            && !self.pending.is_served(&step, space.state())
            && space.state().facts.has_all(&self.task.pre[step.effect])
        {
            let before = deficit(space);
            if space.step(op).is_none() {
                break;
            }
            (times, gaining) = (times + 1, deficit(space) < before);
        }
        self.pending.count_taken(rank, times);
        times > 0
    }

    /// Serves the purpose of a blocked step with another operator.
    fn substitute(&mut self, space: &mut Space) -> bool {
        let task = self.task;
        self.applicable.clear();
        space.applicable(&mut self.applicable);
        self.candidates.clear();
        for &op in &self.applicable {
            let firing =
                task.effects_of(op).filter(|&effect| effect == op || space.state().facts.has_all(&task.pre[effect]));
            let rank = firing.flat_map(|effect| &task.add[effect]).map(|&fact| self.pending.achiever(fact)).min();
            if let Some(rank) = rank.filter(|&rank| rank != NONE) {
                self.candidates.push((rank, self.graph.op_weight(op), op));
            }
        }
        self.work += 8 * self.applicable.len() as u64;
        while let Some((best, &(rank, _, op))) = self.candidates.iter().enumerate().min_by_key(|entry| entry.1) {
            if space.step(op).is_some() {
                self.pending.count_taken(rank, u32::MAX);
                return true;
            }
            self.work += self.candidates.len() as u64;
            self.candidates.swap_remove(best);
        }
        false
    }

    /// Restores the one condition that a step has lost since the relaxed plan was made, and takes that step.
    fn restore(&mut self, space: &mut Space) -> bool {
        let (task, pending) = (self.task, &self.pending);
        let restore = |&rank: &Rank| {
            let needs = || conditions(task, pending.steps[rank as usize].effect);
            let Some(lost) = needs().find(|&fact| !space.state().facts.has(fact)) else { return false };
            let is_needed = |&fact: &Fact| pending.goal_or_axiom_needs(fact) || needs().any(|need| need == fact);
            let restores = |&op: &Op| task.add[op].contains(&lost) && !task.del[op].iter().any(is_needed);
            let restorer = self.applicable.iter().copied().filter(restores).min_by_key(|&op| self.graph.op_weight(op));
            self.work += 4 * self.applicable.len() as u64;
            restorer.and_then(|op| space.step(op)).is_some()
        };
        let restored = pending.nearly_ready().find(restore);
        restored.is_some_and(|rank| self.take(rank, space))
    }
}
