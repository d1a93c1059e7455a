//! A plan that can be edited anywhere, at a cost that follows the part of it that the edit affects.
//!
//! An edit only relinks steps. Its consequences are worked out when something is next read, so a run of edits pays
//! for its net effect. The results are those of applying the sequence and putting it on a `Timeline`.

use super::order::{END, Order, START, StepId};
use super::rules::Scheduled;
use super::states::States;
use super::times::Times;
use crate::base::Score;
use crate::solve::task::timing::{Ticks, Timing};
use crate::solve::task::{Fact, NONE, Op, Task, Var};

/// A point in the history of edits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit(usize);

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Inserted(StepId),
    Removed { step: StepId, after: StepId },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Measures {
    /// The summed costs, the final cost and what the metric charges for the makespan. Lower is better.
    pub(crate) cost: f64,
    /// Zero without time. It means little while a step fits no window.
    pub(crate) makespan: Ticks,
    /// Whether every step has a time.
    pub(crate) timely: bool,
    /// Whether every step applies and has a time, and the goal holds.
    pub(crate) feasible: bool,
}

pub(crate) struct Schedule<'t> {
    pub(super) task: &'t Task,
    pub(super) timing: Option<&'t Timing<'t>>,
    pub(super) order: Order,
    pub(super) states: States<'t>,
    pub(super) times: Option<Times<'t>>,
    pub(super) history: Vec<Change>,
}

impl<'t> Schedule<'t> {
    /// The operators need not be a plan.
    pub(crate) fn new(task: &'t Task, timing: Option<&'t Timing<'t>>, ops: &[Op]) -> Self {
        let order = Order::new(task.goal.len(), ops.len());
        let states = States::new(task, timing, &order, ops.len());
        let times = timing.map(|timing| Times::new(timing, ops.len() + task.goal.len() + 2));
        let mut schedule = Self { task, timing, order, states, times, history: Vec::new() };
        schedule.insert_at(ops, START, 0);
        schedule.commit();
        schedule
    }

    /// Puts a block right after a step or `START`, whether or not it fits. None of it starts before `release`.
    pub(crate) fn insert_at(&mut self, ops: &[Op], mut after: StepId, release: Ticks) -> Edit {
        let edit = self.now();
        for &op in ops {
            let step = self.create(op, release);
            self.attach(step, std::mem::replace(&mut after, step));
            self.history.push(Change::Inserted(step));
        }
        edit
    }

    /// Removes distinct steps of the schedule. The steps that relied on them stay, and make it infeasible.
    pub(crate) fn remove(&mut self, steps: &[StepId]) -> Edit {
        let edit = self.now();
        for &step in steps {
            let after = self.detach(step);
            self.history.push(Change::Removed { step, after });
        }
        edit
    }

    /// Takes back an edit and all later ones. Removed steps return under their old names.
    pub(crate) fn undo(&mut self, edit: Edit) {
        while self.history.len() > edit.0 {
            match self.history.pop() {
                Some(Change::Removed { step, after }) => self.attach(step, after),
                Some(Change::Inserted(step)) => {
                    self.detach(step);
                    self.discard(step);
                }
                None => {}
            }
        }
    }

    /// Makes the edits so far final, and frees what undoing them would need.
    pub(crate) fn commit(&mut self) {
        while let Some(change) = self.history.pop() {
            if let Change::Removed { step, .. } = change {
                self.discard(step);
            }
        }
    }

    pub(crate) fn measures(&mut self) -> Measures {
        self.propagate(false);
        let (makespan, late) = self.times.as_ref().map_or((0, 0), |times| (times.makespan.get(), times.late));
        let charge = self.timing.map_or(0.0, |timing| timing.time_weight * timing.clock.time(makespan));
        let (timely, feasible) = (late == 0, self.states.flaws + late == 0);
        Measures { cost: self.states.cost() + charge, makespan, timely, feasible }
    }

    /// Lists the steps that do not apply, and the checks of the goals that fail, in no order. Times play no part.
    pub(crate) fn flaws(&mut self, found: &mut Vec<StepId>) {
        let Self { order, states, times, .. } = self;
        states.propagate(order, false, |step, length| times.iter_mut().for_each(|it| it.resize(order, step, length)));
        found.clear();
        found.extend(states.flawed());
    }

    /// The precondition of a step, or the goal that it checks.
    pub(crate) fn conditions(&self, step: StepId) -> &'t [Fact] {
        self.states.conditions(&self.order, step)
    }

    /// Those of them that fail. No edit may have come since the last read.
    pub(crate) fn unmet(&mut self, step: StepId) -> impl Iterator<Item = Fact> {
        self.states.unmet(&self.order, step)
    }

    /// The variables that a step uses, each with its values before and after, as of the last read.
    #[inline]
    pub(crate) fn numbers(&self, step: StepId) -> impl Iterator<Item = (Var, [f64; 2])> {
        self.states.numbers(step)
    }

    /// When a step starts and ends, as of the last measures.
    #[inline]
    pub(crate) fn span(&self, step: StepId) -> [Ticks; 2] {
        self.times.as_ref().map_or([0; 2], |times| times.span(step))
    }

    /// The cost, if the schedule is feasible.
    pub(crate) fn score(&mut self) -> Option<Score> {
        Some(self.measures()).filter(|measures| measures.feasible).map(|measures| Score(measures.cost))
    }

    /// Lists a step of a feasible schedule and the later ones that cannot apply without it, and returns whether the
    /// rest reach the goal. If not, the list is cut short. Times play no part.
    pub(crate) fn dependents(&mut self, step: StepId, found: &mut Vec<StepId>) -> bool {
        self.propagate(false);
        self.states.dependents(&self.order, step, found)
    }

    /// By how much a step can start later, in this order, while all keep their windows and end by `finish`,
    /// or by the makespan if that is later.
    /// `None` if it starts no action in time, or some step has no time.
    ///
    /// The first call after an edit takes a pass over the plan, which serves all steps.
    pub(crate) fn slack(&mut self, step: StepId, finish: Ticks) -> Option<Ticks> {
        self.propagate(false);
        self.times.as_mut().filter(|times| times.late == 0)?.slack(&self.order, step, finish)
    }

    /// The first step that has no time.
    pub(crate) fn first_late(&mut self) -> Option<StepId> {
        self.propagate(false);
        let times = self.times.as_ref().filter(|times| times.late > 0)?;
        self.steps().find(|&step| times.is_late(step))
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = StepId> {
        self.order.until(END)
    }

    /// The steps that an edit and the later ones have inserted.
    pub(crate) fn inserted(&self, edit: Edit) -> impl Iterator<Item = StepId> {
        self.history[edit.0..]
            .iter()
            .filter_map(|&change| if let Change::Inserted(it) = change { Some(it) } else { None })
    }

    /// `END` follows the last step.
    #[inline]
    pub(crate) fn next(&self, step: StepId) -> StepId {
        self.order.next(step)
    }

    /// `START` precedes the first step.
    #[inline]
    pub(crate) fn previous(&self, step: StepId) -> StepId {
        self.order.previous(step)
    }

    /// Whether a step that has not been discarded is in the sequence.
    #[inline]
    pub(crate) fn contains(&self, step: StepId) -> bool {
        self.previous(step) != NONE
    }

    /// Rises along the sequence, until the next edit.
    #[inline]
    pub(crate) fn rank(&self, step: StepId) -> u64 {
        self.order.key(step)
    }

    /// `NONE` for `START`, `END` and the checks of the goal.
    #[inline]
    pub(crate) fn op(&self, step: StepId) -> Op {
        self.order.op(step)
    }

    pub(crate) fn ops(&self) -> Vec<Op> {
        self.steps().map(|step| self.op(step)).collect()
    }

    /// The actions in the order of the sequence, each as early as it can be. Empty without time.
    pub(crate) fn scheduled(&mut self) -> Vec<Scheduled> {
        self.propagate(false);
        self.steps().filter_map(|step| self.times.as_ref()?.scheduled(step)).collect()
    }

    /// Grows by about one for each nanosecond spent.
    pub(crate) fn work(&self) -> u64 {
        self.states.work() + self.times.as_ref().map_or(0, Times::work)
    }

    pub(crate) fn now(&self) -> Edit {
        Edit(self.history.len())
    }

    /// Works out the consequences of the edits. With `watch`, it stops at the first step or goal that fails or is
    /// later than when the epoch began. Returns that step, or `NONE`.
    pub(super) fn propagate(&mut self, watch: bool) -> StepId {
        let Self { order, states, times, .. } = self;
        let Some(times) = times else { return states.propagate(order, watch, |_, _| {}) };
        let failed = states.propagate(order, watch, |step, length| times.resize(order, step, length));
        times.propagate(order, watch, failed)
    }

    pub(super) fn create(&mut self, op: Op, release: Ticks) -> StepId {
        let step = self.order.create(op);
        self.states.create(&self.order, step);
        if let (Some(times), Some(timing)) = (&mut self.times, self.timing) {
            times.create(step, timing.moves[self.task.origin[op as usize] as usize], release);
        }
        step
    }

    pub(super) fn discard(&mut self, step: StepId) {
        self.order.discard(step);
        self.states.uses.discard(step);
        self.times.iter_mut().for_each(|times| times.uses.discard(step));
    }

    pub(super) fn attach(&mut self, step: StepId, after: StepId) {
        let Self { order, states, times, .. } = self;
        if order.attach(step, after) {
            states.queue.rekey(order);
            if let Some(times) = times {
                times.queue.rekey(order);
                times.touch(order.key(after));
            }
        }
        states.attach(order, step, after);
        times.iter_mut().for_each(|times| times.attach(order, step, after));
    }

    /// Returns the step that it followed.
    pub(super) fn detach(&mut self, step: StepId) -> StepId {
        self.states.detach(&self.order, step);
        self.times.iter_mut().for_each(|times| times.detach(&self.order, step));
        self.order.detach(step)
    }
}
