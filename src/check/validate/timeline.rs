//! Lays the steps, the running actions and the timed changes out as events in order of time.

use super::{Actor, FlawKind, Moment};
use crate::base::arithmetic::sum;
use crate::base::{Diagnostic, ErrorKind, Location};
use crate::check::semantics::{GroundStep, State};
use crate::pddl::model::{Model, Problem, World, simultaneity, time_noise};
use crate::pddl::plan::{Plan, Step};
use std::cmp::Ordering;

/// A step with its names resolved, or why it cannot be run at all.
pub(in crate::check) type Resolved = Result<GroundStep, (FlawKind, Box<Diagnostic>)>;

/// The steps that a replay knows as [`Actor::Step`].
pub(in crate::check) trait Steps {
    fn get(&self, index: usize) -> (&Step, &Resolved);

    /// Where a step was written.
    fn locate(&self, index: usize) -> Option<Location>;

    /// What messages call a step.
    fn number(&self, index: usize) -> usize {
        index + 1
    }
}

/// An event. At one time, steps come first, then the ends of running actions, then timed changes.
#[derive(Clone, Copy)]
pub(in crate::check) struct Point {
    pub(in crate::check) time: f64,
    pub(in crate::check) actor: Actor,
    pub(in crate::check) moment: Moment,
}

impl Point {
    /// The start of a step, and its end if it is durative.
    pub(in crate::check) fn of_step(
        model: &Model,
        index: usize,
        time: f64,
        (step, resolved): (&Step, &Resolved),
    ) -> impl Iterator<Item = Self> + use<> {
        let start = Self { time, actor: Actor::Step(index), moment: Moment::Start };
        let is_durative = resolved.as_ref().is_ok_and(|ground| model.actions[ground.action].durative.is_some());
        let end = step.duration.filter(|_| is_durative).map(|duration| sum(time, duration));
        std::iter::once(start).chain(end.map(|time| Self { time, moment: Moment::End, ..start }))
    }

    pub(in crate::check) fn of_running(world: &World) -> impl Iterator<Item = Self> {
        let ends = world.running.iter().enumerate();
        ends.map(|(index, running)| Self { time: running.ends_at, actor: Actor::Running(index), moment: Moment::End })
    }

    /// The timed changes but for the first `past`.
    pub(in crate::check) fn of_timed(world: &World, past: usize) -> impl Iterator<Item = Self> {
        let changes = (past..).zip(&world.timed[past..]);
        changes.map(|(index, timed)| Self { time: timed.time, actor: Actor::Timed(index), moment: Moment::Start })
    }
}

impl Ord for Point {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |&Self { actor, moment, .. }: &Self| {
            (matches!(actor, Actor::Timed(_)), matches!(actor, Actor::Running(_)), actor, moment)
        };
        self.time.total_cmp(&other.time).then_with(|| rank(self).cmp(&rank(other)))
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Point {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Point {}

/// The last time that belongs to a happening whose first event is at `first`.
pub(in crate::check) fn last_simultaneous(first: f64, window: f64) -> f64 {
    first + window + time_noise(first)
}

pub(super) struct Timeline<'p> {
    plan: &'p Plan,
    resolved: Vec<Resolved>,
    pub(super) points: Vec<Point>,
    /// Whether the times are real, and not just the places of the steps.
    pub(super) timed: bool,
    /// The time of the last event that is not a timed change.
    pub(super) end: f64,
}

impl Steps for &Timeline<'_> {
    fn get(&self, index: usize) -> (&Step, &Resolved) {
        (&self.plan.steps[index], &self.resolved[index])
    }

    fn locate(&self, index: usize) -> Option<Location> {
        self.plan.locate(index)
    }

    fn number(&self, index: usize) -> usize {
        self.plan.number(index)
    }
}

impl<'p> Timeline<'p> {
    /// It lacks steps if the budget of `state` runs out.
    pub(super) fn new(problem: &Problem, plan: &'p Plan, state: &State) -> Self {
        let (model, world) = (&*problem.model, &problem.world);
        let has_times = plan.steps.iter().any(|step| step.time.is_some());
        state.claim(plan.steps.len() * (size_of::<Resolved>() + 2 * size_of::<Point>()));
        let resolved: Vec<_> =
            plan.steps.iter().take_while(|_| state.tick()).map(|step| resolve(model, step, has_times)).collect();
        let mut points = Vec::with_capacity(resolved.len());
        for (index, step) in plan.steps.iter().zip(&resolved).enumerate() {
            // Without times, steps happen at 1, 2, 3 and so on.
            let time = step.0.time.filter(|time| time.is_finite()).unwrap_or((index + 1) as f64);
            points.extend(Point::of_step(model, index, time, step));
        }
        points.extend(Point::of_running(world));
        let end = points.iter().map(|point| point.time).fold(0.0, f64::max);
        points.extend(Point::of_timed(world, 0));
        points.sort();
        Self { plan, resolved, points, timed: has_times || problem.is_temporal(), end }
    }

    /// How close simultaneous events are. It is at most 1% of any duration, or of any time for which a timed change lasts.
    pub(super) fn window(&self, world: &World, epsilon: f64) -> f64 {
        let durations = self.points.iter().filter_map(|point| match (point.actor, point.moment) {
            (Actor::Step(index), Moment::End) => self.plan.steps[index].duration,
            (Actor::Running(index), _) => Some(world.running[index].duration),
            _ => None,
        });
        simultaneity(epsilon, durations.filter(|&duration| duration > 0.0).fold(world.least_timed_gap(), f64::min))
    }

    /// Splits the events into sets of simultaneous ones: those within `window` of the first.
    pub(super) fn happenings(&self, window: f64) -> impl Iterator<Item = &[Point]> {
        let mut rest = &self.points[..];
        std::iter::from_fn(move || {
            let last = last_simultaneous(rest.first()?.time, window);
            let size = 1 + if self.timed { rest[1..].iter().take_while(|point| point.time <= last).count() } else { 0 };
            rest.split_off(..size)
        })
    }
}

/// A duration on an instantaneous step is ignored: planners print 0, 0.001 or 1 there.
pub(in crate::check) fn resolve(model: &Model, step: &Step, has_times: bool) -> Resolved {
    let ground = GroundStep::resolve(model, step).map_err(|cause| (FlawKind::UnknownStep, cause))?;
    let durative = model.actions[ground.action].durative.is_some();
    let usable = |number: f64| number >= 0.0 && number.is_finite();
    let fault = match (step.time, step.duration) {
        (None, _) if durative => "it is durative and needs a start time, as in `0.000: (action) [5.000]`",
        (None, _) if has_times => "it has no time, though other steps do",
        (Some(time), _) if !usable(time) => "its time must be a number from 0 up",
        (_, None) if durative => "it is durative and needs a duration, as in `0.000: (action) [5.000]`",
        (_, Some(duration)) if durative && !usable(duration) => "its duration must be a number from 0 up",
        // Its start and end could be simultaneous, which would spare it its invariant.
        (Some(time), Some(duration)) if durative && duration > 0.0 && duration <= 2.0 * time_noise(time) => {
            "its duration is too short to tell its end from its start"
        }
        _ => return Ok(ground),
    };
    Err((FlawKind::Timing, Diagnostic::error(ErrorKind::InvalidValue, fault).into()))
}
