//! A plan under construction. Its stops are placed by the caller, who then has the legs between them renewed.

use crate::solve::analysis::roles::{Hop, Lane, LaneKind, Model, Shape};
use crate::solve::schedule::{END, Edit, START, Schedule, StepId};
use crate::solve::task::timing::Ticks;
use crate::solve::task::{Bits, Fact, NONE, Op, bits};
use crate::solve::transform::Anchor;
use std::cell::Cell;

/// A point in the history of edits.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint(Edit, Ticks);

pub(super) struct Draft<'t> {
    pub(super) model: Model<'t>,
    /// In a repair. The task is then the repriced one.
    pub(super) anchor: Option<Anchor<'t>>,
    pub(super) schedule: Schedule<'t>,
    /// By step: when it started at the last look, or is expected to.
    pub(super) starts: Vec<Ticks>,
    /// The summed nominal durations of the steps.
    pub(super) busy: Ticks,
    /// The legs that edits have left out of date, each by its variable and the stop that it leads to, or `END`.
    pub(super) stale: Vec<(Lane, StepId)>,
    /// The lanes of the steps that have come or gone. It may be cleared at will.
    pub(super) edited: Vec<Lane>,
    pub(super) random: fastrand::Rng,
    pub(super) effort: Effort,
}

impl<'t> Draft<'t> {
    pub(super) fn new(model: Model<'t>, seed: u64) -> Self {
        Self {
            model,
            anchor: None,
            schedule: Schedule::new(model.task, model.timing, &[]),
            starts: Vec::new(),
            busy: 0,
            stale: Vec::new(),
            edited: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
            effort: Effort::new(model),
        }
    }

    /// The operators need not be a plan.
    pub(super) fn reset(&mut self, ops: &[Op]) {
        self.effort.spend(self.schedule.work() + 100 * ops.len() as u64 + self.model.task.facts as u64);
        self.schedule = Schedule::new(self.model.task, self.model.timing, ops);
        self.busy = ops.iter().map(|&op| self.effort.shape(self.model, op).time).sum();
        self.stale.clear();
        self.schedule.measures();
        for step in self.schedule.steps() {
            let start = self.span(step)[0];
            put(&mut self.starts, step, start);
        }
    }

    /// As of the last measures.
    #[inline]
    pub(super) fn span(&self, step: StepId) -> [Ticks; 2] {
        let fixed = self.model.timing.and_then(|timing| timing.fixed_time(self.shape(step).event?));
        fixed.map_or_else(|| self.schedule.span(step), |time| [time; 2])
    }

    pub(super) fn is_pinned(&self, step: StepId) -> bool {
        self.anchor.is_some_and(|anchor| anchor.is_pinned(self.schedule.op(step)))
    }

    /// What it weighs to miss a goal. One that may not be missed outweighs those that may.
    pub(super) fn priority(&self, goal: Fact) -> f64 {
        let Some(soft) = self.anchor.map(|anchor| anchor.soft_goals) else { return 1.0 };
        soft.get(&goal).copied().unwrap_or_else(|| 1.0 + soft.values().sum::<f64>())
    }

    pub(super) fn flaw_count(&mut self) -> usize {
        let mut flaws = Vec::new();
        self.schedule.flaws(&mut flaws);
        flaws.len()
    }

    pub(super) fn work(&self) -> u64 {
        // Both count in steps that take more than a nanosecond here, where little stays in the cache.
        2 * (self.effort.work.get() + self.schedule.work())
    }

    #[inline]
    pub(super) fn shape(&self, step: StepId) -> &'t Shape {
        self.model.shape(self.schedule.op(step))
    }

    /// When a step is expected to end. `START` ends at once.
    #[inline]
    pub(super) fn end_of(&self, step: StepId) -> Ticks {
        if step == START { 0 } else { self.starts[step as usize] + self.shape(step).time + self.model.separation() }
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.schedule.now(), self.busy)
    }

    /// No leg may have been stale at the checkpoint.
    pub(super) fn undo(&mut self, Checkpoint(edit, busy): Checkpoint) {
        self.schedule.undo(edit);
        self.stale.clear();
        self.busy = busy;
    }

    pub(super) fn insert(&mut self, op: Op, after: StepId, start: Ticks) -> StepId {
        self.schedule.insert_at(&[op], after, 0);
        let (step, shape) = (self.schedule.next(after), self.effort.shape(self.model, op));
        put(&mut self.starts, step, start);
        self.busy += shape.time;
        self.note_edit(step, shape, true);
        step
    }

    pub(super) fn remove(&mut self, step: StepId) {
        let shape = self.shape(step);
        self.busy -= shape.time;
        self.note_edit(step, shape, false);
        self.schedule.remove(&[step]);
    }

    fn note_edit(&mut self, step: StepId, shape: &Shape, is_new: bool) {
        self.effort.spend(60);
        if shape.moves == NONE {
            self.edited.extend(shape.touches.iter().filter(|it| it.kind != LaneKind::Resource).map(|it| it.lane));
        }
        for touch in shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route) {
            if shape.stop_on(touch.lane).is_some() {
                let next = self.next_stop(touch.lane, step);
                self.stale.extend([(touch.lane, next)].into_iter().chain(is_new.then_some((touch.lane, step))));
            }
        }
    }

    /// The steps after one, without the checks of the goal.
    pub(super) fn after(&self, step: StepId) -> impl Iterator<Item = StepId> {
        let steps = std::iter::successors(Some(step), |&step| Some(self.schedule.next(step))).skip(1);
        steps.take_while(|&step| step != END).inspect(|_| self.effort.spend(4))
    }

    /// The steps before a step or `END`, from the nearest.
    pub(super) fn before(&self, step: StepId) -> impl Iterator<Item = StepId> {
        let steps = std::iter::successors(Some(step), |&step| Some(self.schedule.previous(step))).skip(1);
        steps.take_while(|&step| step != START).inspect(|_| self.effort.spend(4))
    }

    /// `END` if there is none.
    pub(super) fn next_stop(&self, lane: Lane, step: StepId) -> StepId {
        self.after(step).find(|&later| self.shape(later).stop_on(lane).is_some()).unwrap_or(END)
    }

    /// The last stop on a lane before a step, or `START`, and the value that the stops so far leave.
    pub(super) fn last_stop(&self, lane: Lane, step: StepId) -> (StepId, Fact) {
        let stop = |earlier: StepId| Some((earlier, self.shape(earlier).stop_on(lane)?));
        match self.before(step).find_map(stop) {
            Some((stop, touch)) => (stop, touch.value_after(touch.needs)),
            None => (START, self.model.roles.first_values[lane as usize]),
        }
    }

    /// The way between two values of a variable. Nothing is needed to reach `NONE`.
    #[inline(always)]
    pub(super) fn hop(&self, from: Fact, to: Fact) -> Hop {
        if to == NONE || from == to {
            return Hop::STAY;
        } else if from == NONE {
            return Hop::IMPOSSIBLE;
        }
        self.effort.routes(self.model, to)[self.model.roles.variables.place[from as usize] as usize]
    }
}

fn put(table: &mut Vec<Ticks>, step: StepId, time: Ticks) {
    table.resize(table.len().max(step as usize + 1), 0);
    table[step as usize] = time;
}

/// Counts work. Shapes and routes are shared between threads, so each user pays for those that are new to it.
pub(super) struct Effort {
    work: Cell<u64>,
    pub(super) bytes: Cell<usize>,
    has_shape: Vec<u64>,
    has_routes: Vec<Cell<bool>>,
}

impl Effort {
    fn new(Model { task, roles, .. }: Model) -> Self {
        let (has_shape, has_routes) = (bits::from_members(task.ops, []), vec![Cell::new(false); task.basic_facts]);
        Self { work: Cell::new(0), bytes: Cell::new(roles.bytes()), has_shape, has_routes }
    }

    #[inline]
    pub(super) fn spend(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    #[inline]
    pub(super) fn shape<'t>(&mut self, model: Model<'t>, op: Op) -> &'t Shape {
        let shape = model.shape(op);
        if !self.has_shape.has(op) {
            self.has_shape.put(op);
            self.spend(shape.touches.len() as u64 * if model.timing.is_some() { 400 } else { 60 });
            self.bytes.set(self.bytes.get() + 100 + 40 * shape.touches.len());
        }
        shape
    }

    #[inline]
    fn routes<'t>(&self, model: Model<'t>, target: Fact) -> &'t [Hop] {
        let routes = model.routes(target);
        if !self.has_routes[target as usize].replace(true) {
            self.spend(routes.len() as u64 * (60 + 12 * model.roles.variables.into[target].len() as u64));
            self.bytes.set(self.bytes.get() + size_of_val(routes));
        }
        routes
    }
}
