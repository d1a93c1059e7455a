//! A position in the state space that can step forwards, and for a temporal task keeps the schedule of its steps.

use crate::solve::analysis::TaskView;
use crate::solve::schedule::{Mark, Timeline};
use crate::solve::task::timing::{NEVER, Ticks, Timing};
use crate::solve::task::{Bits, Op, State, Stepper};

pub(crate) struct StateCursor<'t> {
    pub(crate) view: TaskView<'t>,
    pub(crate) state: State,
    pub(crate) timeline: Option<Timeline<'t>>,
    stepper: Stepper<'t>,
    /// The state and the timeline before the last step.
    before: State,
    mark: Option<Mark>,
}

impl<'t> StateCursor<'t> {
    pub(crate) fn new(view: TaskView<'t>) -> Self {
        let (state, before) = (view.task.init.clone(), view.task.init.clone());
        let timeline = view.timing.map(Timeline::new);
        Self { view, state, timeline, stepper: Stepper::new(view.task), before, mark: None }
    }

    /// Takes a step and returns its cost. If it cannot be taken, nothing changes.
    #[inline]
    pub(crate) fn step(&mut self, op: Op) -> Option<f64> {
        let TaskView { task, mutexes, timing, .. } = self.view;
        if !task.is_applicable(op, &self.state) {
            return None;
        }
        self.before.copy_from(&self.state);
        self.mark = self.timeline.as_ref().map(Timeline::mark);
        self.stepper.work += (self.state.facts.len() + self.state.values.len()) as u64;
        let timely = self.schedule(op);
        let cost = timely.then(|| self.stepper.apply(op, &mut self.state)).flatten();
        let cost =
            cost.filter(|_| mutexes.is_none_or(|mutexes| mutexes.allows_after(&task.add[op], &self.state.facts)));
        if cost.is_none() {
            self.step_back();
        }
        let charged = |timing: &Timing| timing.time_weight * timing.charged_time[task.origin[op as usize] as usize];
        cost.map(|cost| cost - timing.map_or(0.0, charged))
    }

    /// What a plan that ends here costs, if its steps have cost `paid`.
    pub(crate) fn total_cost(&self, paid: f64) -> f64 {
        let TaskView { task, timing, .. } = self.view;
        let makespan = self.timeline.as_ref().map_or(0, Timeline::makespan);
        let rest = task.final_cost.as_ref().map_or(0.0, |rest| rest.value(&self.state.values));
        paid + rest + timing.map_or(0.0, |timing| timing.time_weight * timing.clock.time(makespan))
    }

    /// When a step would start and end, if it can be taken.
    pub(crate) fn preview(&mut self, op: Op) -> Option<(Ticks, Ticks)> {
        let mark = self.timeline.as_ref()?.mark();
        let timely = self.schedule(op);
        let timeline = self.timeline.as_mut()?;
        let times = timely.then(|| timeline.last_step());
        timeline.roll_back(mark);
        times
    }

    /// Takes back the last step. There is no going back further.
    #[inline]
    pub(crate) fn step_back(&mut self) {
        self.state.copy_from(&self.before);
        if let (Some(timeline), Some(mark)) = (&mut self.timeline, self.mark) {
            timeline.roll_back(mark);
        }
    }

    /// Puts an operator on the timeline, if there is one, without changing the state.
    #[inline]
    pub(crate) fn schedule(&mut self, op: Op) -> bool {
        let (Some(timeline), Some(timing)) = (&mut self.timeline, self.view.timing) else { return true };
        timeline.push(timing.moves[self.view.task.origin[op as usize] as usize], &self.state.values)
    }

    /// When the last window for an operator closes.
    #[inline]
    pub(crate) fn deadline(&self, op: Op) -> Ticks {
        let timing = self.view.timing.filter(|timing| !timing.calendars.is_empty());
        timing.map_or(NEVER, |timing| timing.window(timing.moves[self.view.task.origin[op as usize] as usize], 0).1)
    }

    #[inline]
    pub(crate) fn at_goal(&self) -> bool {
        self.state.facts.has_all(&self.view.task.goal)
    }

    pub(crate) fn work(&self) -> u64 {
        self.stepper.work + self.timeline.as_ref().map_or(0, Timeline::work)
    }
}
