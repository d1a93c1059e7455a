//! What becomes of steps in flight.

use super::{Health, Machine};
use crate::base::{Error, IndexMap};
use crate::monitor::agenda::{Flight, is_same};
use crate::monitor::belief::{Key, Level, Stamp, is_additive};
use crate::monitor::{Decision, Reply, Test};
use crate::semantics::Write;

impl Machine {
    /// The place of the step in flight with this ID.
    pub(super) fn flight(&self, id: &str) -> Result<usize, Error> {
        self.agenda.flights.iter().position(|flight| flight.id == id).ok_or_else(|| {
            let was_sent = |number: u64| (1..=self.tally.ids).contains(&number) && self.id(number) == id;
            Error::input(match id.rsplit('-').next().and_then(|number| number.parse().ok()) {
                Some(number) if was_sent(number) => format!("the outcome of the step `{id}` is known already"),
                _ => format!("no step with the ID `{id}` has been dispatched"),
            })
        })
    }

    pub(super) fn id(&self, number: u64) -> String {
        format!("{}-{number}", self.settings.key_prefix)
    }

    pub(super) fn take_done(&mut self, id: &str, time: Option<f64>, reply: &mut Reply) -> Result<(), Error> {
        if let Some(place) = self.agenda.failed.iter().position(|flight| flight.id == id) {
            self.revive(place);
        }
        let place = self.flight(id)?;
        self.set_clock(time);
        if self.temporal && !self.clocked {
            self.advance(self.agenda.flights[place].due());
        }
        reply.reason = self.finish(place, time.unwrap_or(self.now()));
        Ok(())
    }

    /// A step that was taken for failed has happened after all, and must not be sent again.
    fn revive(&mut self, place: usize) {
        let flight = self.agenda.failed.remove(place);
        if let Some(retry) = self.agenda.pending.iter().position(|it| is_same(&it.step, &flight.planned.step)) {
            self.agenda.pending.remove(retry);
        }
        self.spend(&flight.charges, 1.0);
        self.agenda.flights.push(flight);
        self.news.suspect = true;
    }

    pub(super) fn spend(&mut self, charges: &[f64], times: f64) {
        self.budgets_left.iter_mut().zip(charges).for_each(|(left, charge)| *left -= times * charge);
    }

    /// Confirms a step's effects as of `time`. Returns what to say of it.
    fn finish(&mut self, place: usize, time: f64) -> String {
        let flight = &self.agenda.flights[place];
        let at_end = flight.is_durative().then(|| flight.final_writes(&self.view())).flatten().unwrap_or_default();
        let flight = self.agenda.flights.remove(place);
        let end = self.stamp(time.max(flight.sent.time));
        self.commit(&flight.rehearsal.writes, if flight.is_durative() { flight.sent } else { end });
        self.commit(&at_end, end);
        self.analysis.iter_mut().for_each(|analysis| analysis.step_on());
        self.news.suspect |= self.temporal || matches!(self.health, Health::Broken(_));
        self.agenda.finished += 1;
        (self.tally.changes_since_progress, self.tally.regret) = (0, 0.0);
        format!("{} is done", flight.planned.step)
    }

    fn commit(&mut self, writes: &[Write], stamp: Stamp) {
        let world = &mut self.problem.world;
        for write in writes {
            // The new value builds on what running steps did at their starts, which can then no longer be undone.
            let precedes = |early: &mut Write| {
                matches!((&*early, write), (Write::Value(a, ..), Write::Value(b, ..)) if a == b)
                    && !(is_additive(early) && is_additive(write))
            };
            for flight in self.agenda.flights.iter_mut().filter(|it| it.is_durative() && it.sent < stamp) {
                for early in flight.rehearsal.writes.extract_if(.., precedes) {
                    self.ledger.commit(world, &early, flight.sent);
                }
            }
            self.news.suspect |= !self.ledger.commit(world, write, stamp);
        }
    }

    /// Puts a step back into the plan, to be tried again or planned around. Returns what to say of it.
    pub(super) fn fail(&mut self, place: usize) -> String {
        let mut flight = self.agenda.flights.remove(place);
        let step = flight.planned.step.clone();
        self.spend(&flight.charges, -1.0);
        self.agenda.pending.insert(0, flight.planned.clone());
        self.analysis.iter_mut().for_each(|analysis| analysis.step_on());
        self.news.suspect = true;
        std::mem::take(&mut flight.foreseen).iter().for_each(|(key, report)| _ = self.believe(key, report));
        if flight.attempt > self.settings.retries {
            self.banned.push(step.clone());
            self.compiled = None;
        }
        self.agenda.failed.push(flight);
        format!("{step} has failed")
    }

    pub(super) fn hear_of(&mut self, place: usize, time: Option<f64>, unknown: bool) {
        let now = self.now().max(time.unwrap_or(0.0));
        let flight = &mut self.agenda.flights[place];
        (flight.heard, flight.unknown) = (now, unknown);
    }

    /// Settles the unknown outcomes that a believed observation, effective at `from`, shows.
    pub(super) fn read_back(&mut self, levels: &IndexMap<Key, Level>, from: f64, reply: &mut Reply) {
        for place in (0..self.agenda.flights.len()).rev() {
            let flight = &self.agenda.flights[place];
            // A reading from before the step went silent, or before it was due, does not show that it never happened.
            let has_had_time = from >= flight.heard && (from >= flight.due() || !flight.is_durative());
            match flight.unknown.then(|| flight.shown_by(levels)).flatten() {
                Some(true) if from >= flight.sent.time => reply.reason = self.finish(place, from),
                Some(false) if has_had_time => reply.reason = self.fail(place),
                _ => {}
            }
        }
    }

    /// Asks for the first unknown outcome to be read back. Returns whether there is one.
    pub(super) fn reconcile(&mut self, reply: &mut Reply) -> bool {
        let (now, timeout) = (self.now(), self.settings.step_timeout);
        let is_overdue = |it: &Flight| timeout.is_some_and(|timeout| now > it.due().max(it.heard) + timeout);
        for flight in self.agenda.flights.iter_mut().filter(|flight| !flight.unknown && is_overdue(flight)) {
            (flight.heard, flight.unknown) = (now, true);
        }
        let Some(flight) = self.agenda.flights.iter().find(|flight| flight.unknown) else { return false };
        let reason = format!("the outcome of {} is unknown: report it as done, failed or running", flight.planned.step);
        reply.decide(Decision::Reconcile, Test::UnknownOutcome, reason);
        self.name_step(&flight.planned.step, reply);
        (reply.step, reply.attempt) = (Some(flight.id.clone()), Some(flight.attempt));
        reply.verify = flight.telltales().map(|key| key.spell(&self.problem.model)).collect();
        true
    }
}
