//! The simulated world of an episode, kept apart from what the monitor believes.

use super::news::catch_up;
use crate::base::{Error, HashMap};
use crate::check::semantics::GroundStep;
use crate::check::validate::{DEFAULT_EPSILON, Verdict};
use crate::engine::monitor::Event;
use crate::front::bench::disruption::{Scene, time_lost, world_after};
use crate::front::bench::experiment::{Disruption, Kind};
use crate::pddl::model::{Change, GroundAtom, Model, Problem, Update, World};
use crate::pddl::plan::{Plan, Step};

/// Times that differ by less are one instant.
pub(super) const INSTANT: f64 = 1e-6;

pub(super) struct Truth {
    pub(super) now: f64,
    /// The time just after the disruption.
    began: f64,
    /// The steps that were planned for the same instant as the last to start, and so may start with it.
    companions: Vec<String>,
    /// The world just after the disruption.
    start: Problem,
    /// The world now, with each step taken as finished once it has begun.
    present: Problem,
    ran: Vec<Step>,
    /// The facts that each step made true when it last ran.
    results: HashMap<GroundStep, Vec<GroundAtom>>,
    failures_left: u32,
}

/// A step that was carried out.
pub(super) struct Run {
    /// `None` if it takes no time.
    pub(super) ends_at: Option<f64>,
    pub(super) is_duplicate: bool,
    pub(super) is_irreversible: bool,
}

impl Truth {
    /// The disturbed world, and the event that tells a monitor of it.
    pub(super) fn disturbed(
        before: &Scene,
        after: &Problem,
        disruption: Disruption,
    ) -> Result<(Self, Option<Event>), Error> {
        let (mut start, kind) = (before.problem.clone(), disruption.kind);
        // Timed changes that fall within a delay come by themselves.
        let news =
            if kind == Kind::Delay && !start.world.timed.is_empty() { None } else { catch_up(&mut start, after)? };
        let now = time_lost(before, disruption.size).filter(|_| kind == Kind::Delay && news.is_none()).unwrap_or(0.0);
        // In a case of format 1, a failed action is a slip.
        let slips = matches!(kind, Kind::Slip | Kind::FailedAction) && news.is_none();
        let failures_left = if slips { disruption.size } else { 0 };
        let (present, ran, results, companions) = (start.clone(), Vec::new(), HashMap::default(), Vec::new());
        Ok((Self { now, began: now, companions, start, present, ran, results, failures_left }, news))
    }

    /// Whether the world is still as the disruption left it.
    pub(super) fn is_untouched(&self) -> bool {
        self.ran.is_empty() && self.now <= self.began
    }

    /// Whether these steps, after those that have run, reach the goal. If the first is overdue, all slip with it.
    pub(super) fn admits<'s>(&self, pending: impl Iterator<Item = &'s Step>) -> bool {
        let mut pending = pending.peekable();
        let slip = pending.peek().and_then(|next| Some(self.start_of(next)? - next.time?)).unwrap_or(0.0);
        let pending = pending.map(|step| Step { time: step.time.map(|time| time + slip), ..step.clone() });
        self.start.validate(&self.ran.iter().cloned().chain(pending).collect()).is_valid()
    }

    /// When a step starts if it is dispatched now. It may depend on the last start, unless it was planned beside it.
    fn start_of(&self, step: &Step) -> Option<f64> {
        let due = step.time?.max(self.now);
        let last = self.ran.last().and_then(|last| last.time).filter(|_| !self.is_companion(step));
        Some(last.map_or(due, |last| due.max(last + DEFAULT_EPSILON)))
    }

    fn is_companion(&self, step: &Step) -> bool {
        self.companions.contains(&step.to_string())
    }

    /// Carries out a step, unless it is one that fails. `pending` are the steps that have yet to start.
    pub(super) fn attempt<'s>(&mut self, step: Step, pending: impl Iterator<Item = &'s Step>) -> Option<Run> {
        if self.failures_left > 0 {
            self.failures_left -= 1;
            return None;
        }
        let ground = GroundStep::resolve(&self.start.model, &step).ok()?;
        let (time, before) = (self.start_of(&step), &self.present.world);
        let stands = |result: &Vec<GroundAtom>| !result.is_empty() && result.iter().all(|it| before.facts.contains(it));
        let is_duplicate = self.results.get(&ground).is_some_and(stands);
        let after = world_after(&self.present, &ground);
        let is_irreversible = after.as_ref().is_some_and(|after| is_irreversible(&self.start.model, before, after));
        if let Some(after) = after {
            self.results.insert(ground, after.facts.difference(&before.facts).cloned().collect());
            self.present.world = after;
        }
        let ends_at = time.zip(step.duration).map(|(time, duration)| time + duration);
        let is_beside = |other: &&Step| other.time.zip(step.time).is_some_and(|(a, b)| (a - b).abs() < INSTANT);
        let joins = self.is_companion(&step) && time.is_some_and(|time| time < self.last_start() + INSTANT);
        let beside = pending.filter(is_beside).filter(|other| !joins || self.is_companion(other));
        self.companions = beside.map(Step::to_string).collect();
        self.now = time.unwrap_or(self.now);
        self.ran.push(Step { time, ..step });
        Some(Run { ends_at, is_duplicate, is_irreversible })
    }

    fn last_start(&self) -> f64 {
        self.ran.last().and_then(|last| last.time).unwrap_or(self.now)
    }

    /// The clock stays at the last start while other steps are due with it.
    pub(super) fn pass_start(&mut self) {
        if self.companions.is_empty() {
            self.pass(self.last_start());
        }
    }

    /// Moves the clock beyond a start or an end, on which the next step may depend.
    pub(super) fn pass(&mut self, instant: f64) {
        if self.start.is_temporal() {
            self.now = self.now.max(instant + DEFAULT_EPSILON);
        }
    }

    pub(super) fn outcome(&self) -> (Plan, Verdict) {
        let plan = self.ran.iter().cloned().collect();
        let verdict = self.start.validate(&plan);
        (plan, verdict)
    }
}

/// Whether a fact went that no action adds, or a value fell that actions only decrease.
fn is_irreversible(model: &Model, before: &World, after: &World) -> bool {
    let changes: Vec<&Change> = model.actions.iter().flat_map(|action| action.all_changes()).collect();
    let can_return = |lost: &GroundAtom| {
        changes.iter().any(|it| matches!(it, Change::Add(atom) if atom.predicate == lost.predicate))
    };
    let can_rise = |function| {
        changes.iter().any(|it| matches!(it, Change::Update(how, fluent, _) if fluent.function == function && *how != Update::Decrease))
    };
    let mut fallen =
        before.values.iter().filter(|&(fluent, was)| after.values.get(fluent).is_some_and(|now| now < was));
    !before.facts.difference(&after.facts).all(can_return) || fallen.any(|(fluent, _)| !can_rise(fluent.function))
}
