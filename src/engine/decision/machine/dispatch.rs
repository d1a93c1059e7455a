//! Chooses the next step, and lets it go only if what is known and what is allowed permit it.

use super::plans::Goals;
use super::{Aim, Health, Machine, Turn};
use crate::base::{Comparator, Decimal, HashSet, IndexMap};
use crate::check::semantics::{State, Support};
use crate::engine::decision::agenda::{Flight, Planned, Rehearsal};
use crate::engine::decision::{Criterion, Decision, Reply, Standing, Trigger};
use crate::pddl::plan::Step;
use uuid::Uuid;

/// Events that interfere are planned an epsilon apart, and nobody should wait for that.
const EPSILONS_OF_SLACK: f64 = 2.5;

enum Choice {
    /// The pending step at this place.
    Step(usize, Box<Rehearsal>),
    /// Until a step in flight ends, or else until this time.
    Wait(Option<f64>),
    /// Nothing can go, now or later, for this reason.
    Blocked(String),
}

impl Machine {
    pub(super) fn next(&mut self, turn: &mut Turn) {
        self.replan_on_schedule(turn);
        let choice = self.choose();
        let reply = &mut turn.reply;
        match choice {
            _ if self.is_at_goal() => reply.decision = Decision::Continue,
            Choice::Step(place, rehearsal) => self.dispatch(place, *rehearsal, reply),
            Choice::Blocked(reason) => {
                reply.decide(Decision::Escalate, reply.test.or(Some(Criterion::Trigger)), reason)
            }
            Choice::Wait(until) => {
                let reason =
                    until.map(|time| format!("nothing is due before {}: ask again with that `time`", Decimal(time)));
                reply.decide(
                    Decision::Wait,
                    None,
                    reason.unwrap_or_else(|| "a step in flight must end first".to_owned()),
                );
                reply.until = until;
            }
        }
    }

    /// Under a periodic trigger, any better plan is taken. Equals could undo each other's steps for ever.
    fn replan_on_schedule(&mut self, turn: &mut Turn) {
        let Trigger::Every(period) = self.settings.trigger else { return };
        let is_due = self.tally.dispatches_since_search >= period.get();
        match &self.health {
            Health::Broken(flaw) if is_due || matches!(self.choose(), Choice::Blocked(_)) => {
                self.reconstruct(&self.view(), Criterion::Trigger, flaw.clone(), turn);
            }
            Health::Valid if is_due && matches!(self.choose(), Choice::Step(..)) => {
                let view = self.view();
                let own = self.cost_to_go(&view, &self.agenda.plan(self.now()));
                let found = self.search(&view, Aim::AnyPlan, Goals::Same, turn).ok();
                if let Some(better) =
                    found.filter(|it| Comparator::Greater.holds(own, self.cost_to_go(&view, &it.plan)))
                {
                    self.adopt(&view, better, &mut turn.reply);
                }
                turn.reply.test = Some(Criterion::Trigger);
            }
            _ => {}
        }
    }

    fn choose(&self) -> Choice {
        let agenda = &self.agenda;
        let places = match (&self.health, &self.analysis) {
            (Health::Valid, Some(analysis)) => analysis.unblocked(agenda),
            (Health::Broken(_), _) if !self.temporal => (0..agenda.pending.len().min(1)).collect(),
            (Health::Broken(reason) | Health::Stuck(reason), _) => return Choice::Blocked(reason.clone()),
            (Health::Valid, None) => Vec::new(),
        };
        let view = self.view();
        let state = State::new(&view.model, &view.world);
        // The plan takes a step that is due as ended. It is running until its end is reported.
        let mut protected = Support::default();
        let is_ending = |flight: &&Flight| flight.due() <= self.now() + self.slack();
        agenda.flights.iter().filter(is_ending).for_each(|flight| flight.account_for_rest(&state, &mut protected));
        let instants: Vec<&Flight> = agenda.flights.iter().filter(|flight| !flight.is_durative()).collect();
        let followers: HashSet<_> =
            agenda.flights.iter().flat_map(|flight| &flight.followers).map(Step::name).collect();
        let is_barred = !self.temporal && instants.iter().any(|flight| flight.planned.keeps_order);
        let mut until = None;
        for place in places {
            let planned = &agenda.pending[place];
            if is_barred || followers.contains(&planned.step.name()) || (planned.keeps_order && !instants.is_empty()) {
                continue;
            }
            if let Some(rival) = self.risky_rival(&planned.step) {
                if self.analysis.as_ref().is_some_and(|analysis| analysis.must_overlap(planned, &rival.planned)) {
                    return Choice::Blocked(format!(
                        "{} must overlap {}, but both are risky",
                        planned.step, rival.planned.step
                    ));
                }
                continue;
            }
            let later = planned.step.time.filter(|&time| time > self.now());
            let is_near =
                |time| time <= self.now() + self.slack() && self.ledger.next_turn().is_none_or(|turn| turn > time);
            let is_due = later.is_none_or(is_near);
            let is_free = |it: &Rehearsal| {
                !it.threatens(&protected) && instants.iter().all(|other| !it.conflicts_with(&other.rehearsal))
            };
            match is_due.then(|| Rehearsal::of(&view, &state, &planned.step)).flatten() {
                Some(rehearsal) if is_free(&rehearsal) => return Choice::Step(place, Box::new(rehearsal)),
                Some(_) => {}
                None => until = until.or(later),
            }
        }
        match &self.health {
            _ if until.is_some() || !agenda.flights.is_empty() => Choice::Wait(until),
            Health::Broken(flaw) => Choice::Blocked(flaw.clone()),
            _ if self.temporal && self.ledger.next_turn().is_some() => Choice::Wait(self.ledger.next_turn()),
            _ => Choice::Blocked("no step of the plan can start".to_owned()),
        }
    }

    pub(super) fn slack(&self) -> f64 {
        EPSILONS_OF_SLACK * self.judge.epsilon
    }

    /// A risky step goes alone. In a temporal plan, which may need steps to overlap, it only avoids other risky ones.
    fn risky_rival(&self, step: &Step) -> Option<&Flight> {
        let is_risky = self.rules.risk(step).is_risky();
        self.agenda.flights.iter().find(|flight| {
            let other_is_risky = self.rules.risk(&flight.planned.step).is_risky();
            if self.temporal { is_risky && other_is_risky } else { is_risky || other_is_risky }
        })
    }

    fn dispatch(&mut self, place: usize, rehearsal: Rehearsal, reply: &mut Reply) {
        let step = self.agenda.pending[place].step.clone();
        self.name_step(&step, reply);
        if let Some(objection) = self.objection(std::slice::from_ref(&step)) {
            return reply.decide(Decision::Escalate, Criterion::Policy, objection);
        }
        let Some(authority) = self.permit(place, reply) else { return };
        if self.ask_for_the_time(&step, &rehearsal.needs, reply) || self.ask_for_readings(&step, &rehearsal, reply) {
            return;
        }
        let cite = |key| Some(self.ledger.observation(key)?.evidence(&self.problem.model, key, Standing::Accepted));
        (reply.evidence, reply.authority) =
            (self.reads(&step, &rehearsal).iter().filter_map(cite).collect(), authority);
        let planned = self.agenda.pending.remove(place);
        let earlier = self.agenda.failed.iter().rposition(|it| !it.retired && it.planned.step.name() == step.name());
        let flight = self.launch(planned, rehearsal, earlier);
        let test = reply.test.filter(|_| reply.change.is_some() || !reply.planning.is_empty());
        let reason = if flight.attempt > 1 { "is tried again under the same ID" } else { "can start" };
        reply.decide(Decision::Dispatch, test, format!("{step} {reason}"));
        flight.identify(reply);
        reply.verify = Vec::new();
    }

    /// Puts a step in flight. `earlier` is the place of the failed one of which it is the retry.
    pub(super) fn launch(&mut self, planned: Planned, rehearsal: Rehearsal, earlier: Option<usize>) -> &mut Flight {
        let (id, key, attempt) = match earlier.map(|place| self.agenda.failed.remove(place)) {
            Some(failed) => (failed.id, failed.key, failed.attempt + 1),
            None => {
                self.tally.ids += 1;
                (self.id(self.tally.ids), Uuid::new_v4().to_string(), 1)
            }
        };
        self.agenda.failed.retain(|failed| !(failed.retired && failed.planned.step.name() == planned.step.name()));
        self.agenda.failed.iter_mut().for_each(|failed| failed.watched &= !rehearsal.mimics(&failed.rehearsal));
        let (charges, sent) = (self.rules.charges(&self.problem, &planned.step), self.stamp(self.now()));
        self.spend(&charges, 1.0);
        self.tally.last_dispatch = Some(sent);
        self.tally.dispatches_since_search = self.tally.dispatches_since_search.saturating_add(1);
        if planned.step.time != Some(sent.time) || self.analysis.as_ref().is_none_or(|it| it.orders(&planned)) {
            self.scheduled_at = None;
        }
        self.analysis.iter_mut().for_each(|analysis| analysis.step_on());
        let (place, changes_the_view) =
            (self.agenda.flights.len(), rehearsal.is_guarded || !rehearsal.writes.is_empty());
        self.agenda.flights.push(Flight {
            id,
            key,
            presumed_end: self.presumed_now() + planned.step.duration.unwrap_or(0.0),
            followers: self.agenda.followers_of(&planned),
            planned,
            rehearsal,
            attempt,
            sent,
            heard: sent.time,
            unknown: false,
            charges,
            foreseen: IndexMap::default(),
            seen: None,
            lagging: IndexMap::default(),
            watched: true,
            retired: false,
        });
        if changes_the_view {
            self.test_guards();
        }
        &mut self.agenda.flights[place]
    }

    pub(super) fn name_step(&self, step: &Step, reply: &mut Reply) {
        (reply.action, reply.risk, reply.duration) =
            (Some(step.to_string()), Some(self.rules.risk(step)), step.duration);
        reply.rules = self.rules.names_covering(step);
    }
}
