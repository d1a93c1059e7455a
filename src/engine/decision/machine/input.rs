//! Takes in an event. Whatever can be wrong with it is found before anything changes.

use super::Machine;
use super::observe::Reading;
use crate::base::{Error, ErrorKind, bail};
use crate::engine::decision::settings::check_amount;
use crate::engine::decision::{Criterion, Event, Evidence, Kind, Reply, StepText};
use crate::pddl::model::Problem;
use crate::pddl::plan::Step;
use std::collections::BTreeMap;

const VERSION: u32 = 1;

impl Machine {
    /// `recorded` is what a receipt says of the reports in the event.
    pub(super) fn take_in(&mut self, event: &Event, recorded: &[Evidence], reply: &mut Reply) -> Result<(), Error> {
        self.apply(event, recorded, reply)?;
        // Whatever the guards of running steps read is on the footprint.
        if self.news.suspect {
            self.test_guards();
        }
        Ok(())
    }

    fn apply(&mut self, event: &Event, recorded: &[Evidence], reply: &mut Reply) -> Result<(), Error> {
        if let Some(version) = event.version.filter(|&version| version != VERSION) {
            bail!(Unsupported, "the event has version {version}, and only version {VERSION} is known");
        }
        let time = event.time;
        time.iter().try_for_each(|&time| check_amount("time", time))?;
        match &event.kind {
            Kind::Observe(observation) => {
                let reading = Reading::new(&self.problem.model, observation, time, self.now())?;
                self.set_clock(time);
                self.observe(reading, recorded.first().map(|it| it.weight), reply);
                return Ok(());
            }
            Kind::Done { step } => return self.take_done(step, time, reply),
            Kind::Failed { step } => self.fail(self.flight(step)?, reply),
            Kind::Unknown { step } => self.hear_of(self.flight(step)?, time, true),
            Kind::Running { step } => self.hear_of(self.flight(step)?, time, false),
            Kind::Restart {} => {
                (0..self.agenda.flights.len()).for_each(|flight| self.hear_of(flight, time, true));
                self.note_new_chance();
            }
            Kind::Start { steps } => self.begin(steps.as_deref(), reply)?,
            Kind::Goal(change) => return self.change_goals(change, time, recorded, reply),
            Kind::Domain { objects, remove, add } => self.change_domain(objects, remove, add)?,
            Kind::Approve { by, revision } => reply.reason = self.approve(by, *revision, time)?,
            Kind::Grant { authority, until } => self.grant(authority.as_deref(), *until, time)?,
            Kind::Revoke { authority } => self.revoke(authority.as_deref(), time)?,
            Kind::UnusableRevoke { cause, .. } => return Err(Error::input(ErrorKind::Syntax, cause.clone())),
            Kind::Propose { steps } => _ = StepText::read(steps)?,
            Kind::Replan {} => {
                if !std::mem::take(&mut self.banned).is_empty() {
                    self.compiled = None;
                }
                self.news.new_task = Some(Criterion::Request);
            }
            Kind::Next {} | Kind::Tick {} => {}
        }
        self.set_clock(time);
        // Only time can have spoilt a temporal plan, and these events ask whether it has.
        self.news.suspect |= matches!(event.kind, Kind::Next {} | Kind::Tick {}) && self.may_have_slipped();
        Ok(())
    }

    fn begin(&mut self, steps: Option<&[StepText]>, reply: &mut Reply) -> Result<(), Error> {
        if self.tally.stamps > 0 {
            bail!(Conflict, "the monitor has started already");
        }
        match steps {
            Some(steps) => {
                let plan = self.normalise(StepText::read(steps)?);
                self.agenda.replace(&plan, 0.0);
                (self.tally.revision, self.news.suspect) = (1, true);
                self.agenda.mark_own(self.judge.own_steps(&self.view(), &plan));
                reply.reason = "the plan is given".to_owned();
            }
            None => self.news.new_task = Some(Criterion::Request),
        }
        self.stamp(0.0);
        Ok(())
    }

    fn change_domain(
        &mut self,
        objects: &BTreeMap<String, String>,
        remove: &[String],
        add: &[String],
    ) -> Result<(), Error> {
        let mut problem = self.problem.clone();
        objects.iter().try_for_each(|(name, kind)| problem.add_object(name, kind))?;
        remove.iter().try_for_each(|name| problem.remove_action(name))?;
        let lacks = |problem: &Problem, step: &Step| !problem.model.names.actions.contains_key(&step.action);
        if let Some(flight) = self.agenda.flights.iter().find(|flight| lacks(&problem, &flight.planned.step)) {
            bail!(InUse, "cannot remove the action of {}: it is in flight", flight.planned.step);
        }
        let forgotten: Vec<String> = self
            .problem
            .actions()
            .filter(|it| !problem.model.names.actions.contains_key(*it))
            .map(String::from)
            .collect();
        add.iter().try_for_each(|action| problem.add_action(action))?;
        if !self.temporal && problem.is_temporal() {
            bail!(Unsupported, "a run without times cannot take on a durative action");
        }
        self.rules.check_redefinitions(&problem.model)?;
        self.agenda.failed.retain(|flight| !forgotten.contains(&flight.planned.step.action));
        self.banned.retain(|step| !forgotten.contains(&step.action));
        (self.problem, self.compiled, self.news.suspect) = (problem, None, true);
        self.note_new_chance();
        if !remove.is_empty() || !add.is_empty() {
            self.news.new_task = Some(Criterion::DomainChanged);
        }
        Ok(())
    }
}
