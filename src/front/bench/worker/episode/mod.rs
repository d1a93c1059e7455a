//! One episode: a monitor follows a plan, hears of the disruption, and is obeyed until it finishes or escalates.

mod news;
mod truth;

use super::job::{Answer, Job, PLAN_BEFORE};
use super::judge::spent;
use super::methods;
use super::stopwatch::Stopwatch;
use crate::base::{Budget, Error};
use crate::engine::monitor::{Decision, Event, Monitor, Reply, Settings, Setup, Trigger};
use crate::front::bench::disruption::Scene;
use crate::front::bench::experiment::{Approach, Method};
use crate::front::bench::files;
use crate::front::bench::row::{Episode, Measure, Status};
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};
use std::num::NonZeroU32;
use truth::{INSTANT, Truth};

/// An episode is given up after this many questions for each step of its plan, and for a hundred more.
const TURNS_PER_STEP: usize = 10;

struct Driver {
    monitor: Monitor,
    truth: Truth,
    stopwatch: Stopwatch,
    budget: Budget,
    /// The IDs of the steps under way, and when each ends.
    flights: Vec<(String, f64)>,
    /// Set while the plan in hand is invalid in the true world.
    breakage: Option<Breakage>,
    was_broken: bool,
    /// What an escalation means, given the last search.
    impasse: Status,
    tally: Episode,
}

#[derive(Default)]
struct Breakage {
    dispatches: usize,
    is_noticed: bool,
}

pub(super) fn run(job: &Job, method: &Method) -> Result<Answer, Error> {
    let lacking = || Error::Internal("an episode needs a case that was made here".into());
    let (case, problem) = job.case.zip(job.problem_before()?).ok_or_else(lacking)?;
    let before = Scene { problem, plan: Plan::parse(&files::read(&job.folder.join(PLAN_BEFORE))?)? };
    let after = job.problem()?;
    let (spent, maximize) = (spent(&after), Objective::of(&after).metric_weight() < 0.0);
    let (truth, news) = Truth::disturbed(&before, &after, case.disruption)?;
    let stopwatch = Stopwatch::start(job.limits);
    let (budget, settings) = (stopwatch.budget(), settings(method));
    let setup = Setup {
        plan: Some(before.plan.clone()),
        settings,
        options: methods::options_of(job, method)?,
        ..Setup::default()
    };
    let (monitor, _) = Monitor::start(before.problem, setup, &budget)?;
    let (flights, tally) = (Vec::new(), Episode::default());
    let mut driver = Driver {
        monitor,
        truth,
        stopwatch,
        budget,
        flights,
        breakage: None,
        was_broken: false,
        impasse: Status::GaveUp,
        tally,
    };
    driver.inspect_plan();
    news.into_iter().try_for_each(|event| driver.tell(event).map(drop))?;
    let (status, note) = driver.obey(TURNS_PER_STEP * (before.plan.steps().len() + 100))?;
    let (measure, plan) = driver.conclude(&before.plan, status, note);
    Ok((Measure { spent: Some(spent), maximize: Some(maximize), ..measure }, plan))
}

fn settings(Method { approach, options, .. }: &Method) -> Settings {
    let trigger = match approach {
        Approach::EveryStep => Trigger::Every(NonZeroU32::MIN),
        Approach::EveryFifth => Trigger::Every(NonZeroU32::MIN.saturating_add(4)),
        Approach::Never => Trigger::Never,
        _ => Trigger::Event,
    };
    let usual = Settings::default();
    let (reach, freeze) = (options.reach.unwrap_or(usual.reach), options.freeze.unwrap_or(usual.freeze));
    Settings { trigger, reach, freeze, change_cost: options.change_cost, shift_cost: options.shift_cost, ..usual }
}

impl Driver {
    fn obey(&mut self, turns: usize) -> Result<(Status, String), Error> {
        for _ in 0..turns {
            let reply = self.tell(Event::next())?;
            match reply.decision {
                Decision::Finished => return Ok((Status::Solved, String::new())),
                _ if self.budget.check().is_err() => {
                    return Ok(self.cut_off(Status::Timeout, "the time limit was reached"));
                }
                Decision::Dispatch => self.carry_out(reply)?,
                Decision::Escalate if self.flights.is_empty() => return Ok((self.impasse, reply.reason)),
                _ => self.wait(reply.until)?,
            }
        }
        Ok(self.cut_off(Status::GaveUp, "the episode goes round in circles"))
    }

    fn cut_off(&mut self, status: Status, cause: &str) -> (Status, String) {
        self.tally.cut_off = true;
        (status, cause.into())
    }

    fn tell(&mut self, event: Event) -> Result<Reply, Error> {
        let reply = self.monitor.handle(&event.at(self.truth.now), &self.budget);
        if reply.decision == Decision::Rejected {
            return Err(Error::Internal(format!("the monitor rejected an event: {}", reply.reason)));
        }
        self.tally.searches += reply.planning.len();
        self.tally.planning_delay += reply.planning.iter().map(|search| search.elapsed.as_secs_f64()).sum::<f64>();
        self.impasse = match reply.planning.last().map(|search| search.unsolvable) {
            None => self.impasse,
            Some(false) => Status::GaveUp,
            // Once the world has moved on, a proof says nothing about the case.
            Some(true) if self.truth.is_untouched() || self.impasse == Status::Unsolvable => Status::Unsolvable,
            Some(true) => Status::DeadEnd,
        };
        match &mut self.breakage {
            None => self.tally.false_replans += reply.planning.len(),
            Some(breakage) if !reply.planning.is_empty() || reply.change.is_some() => {
                breakage.is_noticed = true;
                self.tally.detection_delay.get_or_insert(breakage.dispatches);
            }
            Some(_) => {}
        }
        if reply.change.is_some() || self.breakage.is_some() {
            self.inspect_plan();
        }
        Ok(reply)
    }

    /// Tests the plan in hand against the true world.
    fn inspect_plan(&mut self) {
        let pending = self.monitor.plan().skip(self.flights.len());
        if self.truth.admits(pending) {
            self.breakage = None;
        } else {
            self.was_broken = true;
            self.breakage.get_or_insert_default();
        }
    }

    fn carry_out(&mut self, reply: Reply) -> Result<(), Error> {
        let is_named = |step: &&Step| reply.action == Some(step.to_string());
        let step = self.monitor.plan().take(self.flights.len() + 1).filter(is_named).last().cloned();
        let (id, step) =
            reply.step.zip(step).ok_or(Error::Internal("the monitor dispatched no step of its plan".into()))?;
        let Some(run) = self.truth.attempt(step, self.monitor.plan().skip(self.flights.len() + 1)) else {
            return self.tell(Event::failed(id)).map(drop);
        };
        self.tally.duplicated_effects += usize::from(run.is_duplicate);
        if let Some(breakage) = &mut self.breakage {
            self.tally.missed_replans += usize::from(breakage.dispatches == 0 && !breakage.is_noticed);
            self.tally.irreversible_steps += usize::from(run.is_irreversible);
            breakage.dispatches += 1;
        }
        match run.ends_at {
            Some(time) => self.flights.push((id, time)),
            None => drop(self.tell(Event::done(id))?),
        }
        self.truth.pass_start();
        Ok(())
    }

    /// Until the next steps end, or the time that the monitor has asked for.
    fn wait(&mut self, until: Option<f64>) -> Result<(), Error> {
        self.flights.sort_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(end) = self.flights.first().map(|it| it.1).filter(|&end| until.is_none_or(|until| end <= until)) {
            self.truth.now = self.truth.now.max(end);
            while self.flights.first().is_some_and(|it| it.1 < end + INSTANT) {
                let (id, _) = self.flights.remove(0);
                self.tell(Event::done(id))?;
            }
            self.truth.pass(end);
            return Ok(());
        }
        self.truth.now = until.map_or(self.truth.now, |until| until.max(self.truth.now));
        Ok(())
    }

    /// The goal counts as reached only if the steps that ran validate in the true world.
    fn conclude(self, old: &Plan, status: Status, note: String) -> Answer {
        let mut measure = self.stopwatch.stamp(Measure::of(status, note));
        let (plan, verdict) = self.truth.outcome();
        if let (Status::Solved, Some(flaw)) = (status, verdict.flaw()) {
            (measure.status, measure.note) = (Status::Invalid, flaw.to_string());
        }
        let (steps, commitments, distance) = (plan.steps().len(), old.steps().len(), old.distance(&plan));
        let stopped_unaware = self.breakage.is_some_and(|it| it.dispatches == 0 && !it.is_noticed);
        let episode = Episode {
            missed_replans: self.tally.missed_replans + usize::from(stopped_unaware),
            commitments,
            commitments_kept: (commitments + steps - distance) / 2,
            goal_reached: measure.status == Status::Solved,
            ..self.tally
        };
        (measure.steps, measure.old_steps, measure.distance) = (Some(steps), Some(commitments), Some(distance));
        (
            Measure { cost: verdict.cost(), broken: Some(self.was_broken), episode: Some(episode.into()), ..measure },
            Some(plan),
        )
    }
}
