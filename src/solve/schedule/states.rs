//! Keeps the conditions, costs and durations of a schedule's steps up to date, by change propagation.
//!
//! Each step records the value that it leaves in every cell (basic fact or variable) that it uses, and is evaluated
//! again only if a value before it changes. A step whose condition fails still has its effects, so a flaw stays local.
//! Axioms and invariants read cells that no step lists, so with those every step after a change is evaluated.

use super::order::{END, Order, Queue, START, StepId, put};
use super::totals::{Total, Versioned};
use super::uses::UseLists;
use crate::base::IndexSet;
use crate::base::arithmetic::sum;
use crate::solve::task::timing::{Length, Move, Phase, Timing};
use crate::solve::task::{Bits, COST, Expr, Fact, NONE, Op, State, Stepper, Task, Var};

/// A basic fact, whose value is 0 or 1, or after those a variable.
type Cell = u32;

pub(super) struct States<'t> {
    task: &'t Task,
    timing: Option<&'t Timing<'t>>,
    /// Whether `state` is carried from step to step, since steps read more than their cells.
    pub(super) is_dense: bool,
    /// Each entry holds the cell's value after the step.
    pub(super) uses: UseLists<f64>,
    pub(super) queue: Queue,
    flawed: Vec<Versioned<bool>>,
    pub(super) epoch: u64,
    pub(super) flaws: usize,
    /// The flawed steps, and some that are flawed no longer.
    suspects: IndexSet<StepId>,
    costs: Total<f64>,
    final_cost: f64,
    stepper: Stepper<'t>,
    /// Right for the cells of the step in hand.
    state: State,
    /// The cells in which `state` departs from the schedule, while dependents are sought. It may list more.
    departed: Vec<Cell>,
    departs: Vec<bool>,
    cells: Vec<Cell>,
    saved: Vec<f64>,
}

impl<'t> States<'t> {
    pub(super) fn new(task: &'t Task, timing: Option<&'t Timing<'t>>, order: &Order, steps: usize) -> Self {
        let (cells, steps) = (task.basic_facts + task.init.values.len(), steps + task.goal.len() + 2);
        let mut states = Self {
            task,
            timing,
            is_dense: task.facts > task.basic_facts + task.comparisons.len() || !task.invariants.is_empty(),
            uses: UseLists::new(cells, steps),
            queue: Queue::default(),
            flawed: Vec::with_capacity(steps),
            epoch: 0,
            flaws: 0,
            suspects: IndexSet::default(),
            costs: Total::new(steps, sum),
            final_cost: 0.0,
            stepper: Stepper::new(task),
            state: task.init.clone(),
            departed: Vec::new(),
            departs: vec![false; cells],
            cells: Vec::new(),
            saved: Vec::new(),
        };
        for check in END..=END + task.goal.len() as StepId {
            states.create(order, check);
            states.attach(order, check, check - 1);
        }
        states
    }

    pub(super) fn cost(&self) -> f64 {
        self.costs.get() + self.final_cost
    }

    pub(super) fn work(&self) -> u64 {
        self.stepper.work + self.uses.work
    }

    fn timed(&self, op: Op) -> Option<(&'t Timing<'t>, Move)> {
        let timing = self.timing.filter(|_| op != NONE)?;
        Some((timing, timing.moves[self.task.origin[op as usize] as usize]))
    }

    pub(super) fn conditions(&self, order: &Order, step: StepId) -> &'t [Fact] {
        match order.op(step) {
            NONE if step == END => &[],
            NONE => std::slice::from_ref(&self.task.goal[(step - END - 1) as usize]),
            op => &self.task.pre[op],
        }
    }

    pub(super) fn create(&mut self, order: &Order, step: StepId) {
        let (task, op, mut cells) = (self.task, order.op(step), std::mem::take(&mut self.cells));
        let basic = task.basic_facts as Cell;
        let read = |cells: &mut Vec<Cell>, expr: &Expr| expr.for_each_var(&mut |var| cells.push(basic + var));
        let test = |cells: &mut Vec<Cell>, facts: &[Fact]| {
            cells.extend(facts.iter().filter(|&&fact| fact < basic));
            facts.iter().filter_map(|&fact| task.comparison(fact)).for_each(|it| read(cells, &it.expr));
        };
        if op == NONE {
            test(&mut cells, self.conditions(order, step));
            task.final_cost.iter().filter(|_| step == END).for_each(|rest| read(&mut cells, rest));
        } else {
            for effect in task.effects_of(op) {
                test(&mut cells, &task.pre[effect]);
                cells.extend(task.add[effect].iter().chain(&task.del[effect]));
                for update in &task.updates[effect] {
                    cells.extend((update.var != COST).then(|| basic + update.var));
                    read(&mut cells, &task.exprs[update.expr as usize]);
                }
            }
        }
        if let Some((timing, Move { phase: Phase::Whole | Phase::Start, duration, .. })) = self.timed(op) {
            let bounds = &timing.durations[duration as usize];
            bounds.at_least.iter().chain(&bounds.at_most).for_each(|bound| read(&mut cells, bound));
        }
        cells.sort_unstable();
        cells.dedup();
        self.uses.create(step, cells.drain(..).map(|cell| (cell, 0.0)));
        self.cells = cells;
        put(&mut self.flawed, step, Versioned::new(false, false, self.epoch));
    }

    pub(super) fn attach(&mut self, order: &Order, step: StepId, after: StepId) {
        self.uses.seek(order, step, after);
        for at in self.uses.of(step) {
            self.uses[at].data = self.before(at);
            self.uses.splice(at, true);
        }
        self.queue.push(order, step);
    }

    pub(super) fn detach(&mut self, order: &Order, step: StepId) {
        for at in self.uses.of(step) {
            self.leave(order, at, self.before(at));
            self.uses.splice(at, false);
        }
        self.queue.cancel(step);
        self.record(step, false, 0.0);
        if self.is_dense {
            self.queue.push(order, order.next(step));
        }
    }

    /// Evaluates the waiting steps, and tells `lasts` their lengths.
    /// With `watch`, it stops at the first that fails and held when the epoch began. Returns that step, or `NONE`.
    pub(super) fn propagate(&mut self, order: &Order, watch: bool, mut lasts: impl FnMut(StepId, Length)) -> StepId {
        let mut is_first = true;
        while let Some(step) = self.queue.pop(u64::MAX) {
            self.load(order, step, std::mem::take(&mut is_first));
            self.length(order, step).into_iter().for_each(|length| lasts(step, length));
            if step == END {
                self.final_cost = self.task.final_cost.as_ref().map_or(0.0, |rest| rest.value(&self.state.values));
            }
            let (holds, cost) = (self.holds(order, step), self.apply(order, step));
            self.uses.of(step).for_each(|at| self.leave(order, at, self.value(&self.state, self.uses[at].list)));
            self.record(step, !holds || cost.is_none(), cost.unwrap_or(0.0));
            let flawed = &self.flawed[step as usize];
            if watch && flawed.now && !flawed.at(self.epoch) {
                self.queue.push(order, step);
                return step;
            }
        }
        NONE
    }

    /// Whether a detached step's conditions hold at the place that was last sought for it, and its length there.
    /// The task must not be dense.
    pub(super) fn preview(&mut self, order: &Order, step: StepId) -> (bool, Option<Length>) {
        self.load(order, step, false);
        (self.holds(order, step), self.length(order, step))
    }

    /// The first step before `limit` that it matters whether a detached step precedes, from the place last sought.
    pub(super) fn first_conflict(&self, order: &Order, step: StepId, limit: StepId) -> StepId {
        let task = self.task;
        let changes = |effect, fact| task.add[effect].contains(&fact) || task.del[effect].contains(&fact);
        let only_reads = |cell: Cell| {
            (cell as usize) < task.basic_facts && !task.effects_of(order.op(step)).any(|it| changes(it, cell))
        };
        self.uses
            .first_conflict(order, step, limit, |at, &after| after == self.before(at) && only_reads(self.uses[at].list))
    }

    /// Simulates the sequence without `step`, skipping the steps that then fail, and lists it and them.
    /// Returns whether the goal still holds. No step may be waiting or flawed.
    pub(super) fn dependents(&mut self, order: &Order, step: StepId, skipped: &mut Vec<StepId>) -> bool {
        let mut reaches_goal = true;
        skipped.clear();
        self.queue.push(order, step);
        while reaches_goal && let Some(next) = self.queue.pop(u64::MAX) {
            self.load(order, next, next == step);
            if next == step || !self.holds(order, next) || self.apply(order, next).is_none() {
                skipped.push(next);
                reaches_goal = order.op(next) != NONE;
            }
            for at in self.uses.of(next) {
                let (entry, value) = (self.uses[at], self.value(&self.state, self.uses[at].list));
                let departs = value.to_bits() != entry.data.to_bits();
                if !std::mem::replace(&mut self.departs[entry.list as usize], departs) && departs {
                    self.departed.push(entry.list);
                }
                if let Some(user) = self.uses.get(entry.next).filter(|_| departs) {
                    // A goal fact that is lost after its last use stays lost.
                    reaches_goal &= order.op(user.step) != NONE || entry.list as usize >= self.task.basic_facts;
                    self.queue.push(order, user.step);
                }
            }
        }
        self.queue.clear();
        self.departed.drain(..).for_each(|cell| self.departs[cell as usize] = false);
        reaches_goal
    }

    /// Brings `state` to just before a step.
    #[inline]
    fn load(&mut self, order: &Order, step: StepId, is_first: bool) {
        let range = self.uses.of(step);
        self.uses.work += 20 + 5 * range.len() as u64;
        if self.is_dense {
            return self.carry(order, step, is_first);
        }
        for at in range {
            if !self.departs[self.uses[at].list as usize] {
                self.store(self.uses[at].list, self.before(at));
            }
        }
        let (task, op) = (self.task, order.op(step));
        if !task.comparisons.is_empty() {
            let guards = if op == NONE { 0..0 } else { task.conditional(op) }.flat_map(|effect| &task.pre[effect]);
            for &fact in self.conditions(order, step).iter().chain(guards) {
                let Some(comparison) = task.comparison(fact) else { continue };
                let holds = comparison.holds(&self.state.values);
                set_fact(&mut self.state, fact, holds);
                self.uses.work += 6;
            }
        }
    }

    /// Rebuilds the whole state for the first step of a pass, and lets the pass go on to the next.
    fn carry(&mut self, order: &Order, step: StepId, is_first: bool) {
        if is_first {
            self.state.copy_from(&self.task.init);
            let mut earlier = order.next(START);
            while earlier != step {
                self.uses.of(earlier).for_each(|at| self.store(self.uses[at].list, self.uses[at].data));
                self.uses.work += 3 + 2 * self.uses.of(earlier).len() as u64;
                earlier = order.next(earlier);
            }
            self.stepper.complete(&mut self.state);
        }
        if order.next(step) != NONE {
            self.queue.push(order, order.next(step));
        }
    }

    #[inline]
    fn holds(&self, order: &Order, step: StepId) -> bool {
        self.state.facts.has_all(self.conditions(order, step))
    }

    fn length(&self, order: &Order, step: StepId) -> Option<Length> {
        self.timed(order.op(step)).map(|(timing, step)| timing.length(step, &self.state.values))
    }

    /// Returns the step's cost. With `None`, an effect is undefined or an invariant breaks, and nothing has changed.
    #[inline]
    fn apply(&mut self, order: &Order, step: StepId) -> Option<f64> {
        let (task, op) = (self.task, order.op(step));
        if op == NONE {
            return Some(0.0);
        }
        let is_plain = task.conditional(op).is_empty() && task.updates[op].is_empty();
        let mut saved = std::mem::take(&mut self.saved);
        saved.clear();
        if self.is_dense || !is_plain {
            saved.extend(self.uses.of(step).map(|at| self.value(&self.state, self.uses[at].list)));
        }
        let cost = if self.is_dense || is_plain {
            self.stepper.apply(op, &mut self.state)
        } else {
            self.stepper.apply_in_general(op, &mut self.state).map(|more| sum(task.cost[op as usize], more))
        };
        if cost.is_none() {
            self.uses.of(step).zip(&saved).for_each(|(at, &value)| self.store(self.uses[at].list, value));
            self.stepper.complete(&mut self.state);
        }
        self.saved = saved;
        let charged = |timing: &Timing| timing.time_weight * timing.charged_time[task.origin[op as usize] as usize];
        cost.map(|cost| cost - self.timing.map_or(0.0, charged))
    }

    /// Sets the value after an entry, and queues the next user if that changes it.
    #[inline]
    fn leave(&mut self, order: &Order, at: u32, value: f64) {
        if std::mem::replace(&mut self.uses[at].data, value).to_bits() != value.to_bits()
            && let Some(next) = self.uses.get(self.uses[at].next)
        {
            self.queue.push(order, next.step);
        }
    }

    fn record(&mut self, step: StepId, flawed: bool, cost: f64) {
        self.flaws += usize::from(flawed);
        self.flaws -= usize::from(self.flawed[step as usize].set(flawed, self.epoch));
        self.costs.set(step, cost);
        if flawed {
            self.suspects.insert(step);
        }
    }

    /// No step may be waiting.
    pub(super) fn flawed(&mut self) -> impl Iterator<Item = StepId> {
        self.uses.work += 3 * self.suspects.len() as u64;
        self.suspects.retain(|&step| self.flawed[step as usize].now);
        self.suspects.iter().copied()
    }

    /// The conditions of a step that fail. No step may be waiting.
    pub(super) fn unmet(&mut self, order: &Order, step: StepId) -> impl Iterator<Item = Fact> {
        self.load(order, step, true);
        self.queue.clear();
        self.conditions(order, step).iter().copied().filter(|&fact| !self.state.facts.has(fact))
    }

    /// The variables that a step uses, each with its values before and after.
    #[inline]
    pub(super) fn numbers(&self, step: StepId) -> impl Iterator<Item = (Var, [f64; 2])> {
        let basic = self.task.basic_facts as Cell;
        let entries = self.uses.of(step).rev().take_while(move |&at| self.uses[at].list >= basic);
        entries.map(move |at| (self.uses[at].list - basic, [self.before(at), self.uses[at].data]))
    }

    #[inline]
    fn before(&self, at: u32) -> f64 {
        let entry = &self.uses[at];
        self.uses.get(entry.previous).map_or_else(|| self.value(&self.task.init, entry.list), |earlier| earlier.data)
    }

    #[inline]
    fn value(&self, state: &State, cell: Cell) -> f64 {
        let var = (cell as usize).checked_sub(self.task.basic_facts);
        var.map_or_else(|| f64::from(state.facts.has(cell)), |var| state.values[var])
    }

    #[inline]
    fn store(&mut self, cell: Cell, value: f64) {
        match (cell as usize).checked_sub(self.task.basic_facts) {
            Some(var) => self.state.values[var] = value,
            None => set_fact(&mut self.state, cell, value != 0.0),
        }
    }
}

#[inline]
fn set_fact(state: &mut State, fact: Fact, holds: bool) {
    let word = &mut state.facts[fact as usize / 64];
    *word = *word & !(1 << (fact % 64)) | u64::from(holds) << (fact % 64);
}
