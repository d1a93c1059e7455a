//! Chooses the next step, and lets it go only if what is known and what is allowed permit it.

use super::{Health, Machine, Turn, Want};
use crate::base::{Comparator, Decimal, IndexMap};
use crate::decision::agenda::{Flight, Planned, Rehearsal, is_same};
use crate::decision::belief::Key;
use crate::decision::{Criterion, Decision, Reply, Standing, Trigger};
use crate::plan::Step;
use crate::policy::{Freshness, Rule};
use crate::semantics::State;

/// Events that interfere are planned an epsilon apart, and nobody should wait for that.
const EPSILONS_OF_SLACK: f64 = 2.5;

enum Choice {
    /// The pending step at this place.
    Step(usize, Rehearsal),
    /// Until a step in flight ends, or else until this time.
    Wait(Option<f64>),
    /// Nothing can go, now or later, for this reason.
    Blocked(String),
}

impl Machine {
    pub(super) fn next(&mut self, turn: &mut Turn) {
        self.replan_on_schedule(turn);
        let mut choice = self.choose();
        while let Choice::Wait(Some(time)) = choice
            && !self.clocked
            && time > self.now()
            && self.agenda.flights.iter().all(|flight| flight.due() > time)
        {
            self.advance(time);
            self.news.suspect = true;
            self.review(turn);
            choice = self.choose();
        }
        let reply = &mut turn.reply;
        match choice {
            _ if self.is_at_goal() => reply.decision = Decision::Continue,
            Choice::Step(place, rehearsal) => self.dispatch(place, rehearsal, reply),
            Choice::Blocked(reason) => {
                reply.decide(Decision::Escalate, reply.test.or(Some(Criterion::Trigger)), reason)
            }
            Choice::Wait(until) => {
                let reason = until.map(|time| format!("nothing is due before {}", Decimal(time)));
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
                let found = self.search(&view, Want::AnyPlan, turn).ok();
                if let Some(plan) = found.filter(|plan| Comparator::Greater.holds(own, self.cost_to_go(&view, plan))) {
                    self.adopt(&view, &plan, &mut turn.reply);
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
        let mut until = None;
        for place in places {
            let planned = &agenda.pending[place];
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
            let is_due = later.is_none_or(|time| time <= self.now() + EPSILONS_OF_SLACK * self.epsilon);
            let is_free = |it: &Rehearsal| {
                agenda.flights.iter().all(|other| other.is_durative() || !it.conflicts_with(&other.rehearsal))
            };
            match is_due.then(|| Rehearsal::of(&view, &state, &planned.step)).flatten() {
                Some(rehearsal) if is_free(&rehearsal) => return Choice::Step(place, rehearsal),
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
        let authority = match self.authorities.permit(&self.rules, &self.agenda.pending[place], self.now()) {
            Ok(names) => names,
            Err(refusal) => return reply.decide(Decision::Escalate, refusal.test, refusal.reason),
        };
        // What cannot be undone waits for every doubt about the plan, and other steps only for their own.
        let is_held = self.ask_about_doubts(Some(&rehearsal.needs), reply)
            || (self.rules.risk(&step).is_risky() && self.ask_about_doubts(None, reply))
            || self.ask_about_lags(&rehearsal.needs, reply)
            || self.ask_for_fresh_readings(&step, &rehearsal.needs, reply);
        if is_held {
            return;
        }
        let cite = |key| Some(self.ledger.observation(key)?.evidence(&self.problem.model, key, Standing::Accepted));
        (reply.evidence, reply.authority) = (rehearsal.needs.iter().filter_map(cite).collect(), authority);
        let planned = self.agenda.pending.remove(place);
        let flight = self.launch(planned, rehearsal);
        let test = reply.test.filter(|_| reply.change.is_some() || !reply.planning.is_empty());
        let reason = if flight.attempt > 1 { "is tried again under the same ID" } else { "can start" };
        reply.decide(Decision::Dispatch, test, format!("{step} {reason}"));
        (reply.step, reply.attempt, reply.verify) = (Some(flight.id.clone()), Some(flight.attempt), Vec::new());
        self.agenda.flights.push(flight);
    }

    fn launch(&mut self, planned: Planned, rehearsal: Rehearsal) -> Flight {
        self.agenda.failed.retain(|failed| !(failed.retired && is_same(&failed.planned.step, &planned.step)));
        self.agenda.failed.iter_mut().for_each(|failed| failed.watched &= !rehearsal.mimics(&failed.rehearsal));
        let earlier = self.agenda.failed.iter().rposition(|failed| is_same(&failed.planned.step, &planned.step));
        let (id, attempt) = match earlier.map(|place| self.agenda.failed.remove(place)) {
            Some(failed) => (failed.id, failed.attempt + 1),
            None => {
                self.tally.ids += 1;
                (self.id(self.tally.ids), 1)
            }
        };
        let (charges, sent) = (self.rules.charges(&self.problem, &planned.step), self.stamp(self.now()));
        self.spend(&charges, 1.0);
        self.tally.last_dispatch = Some(sent);
        self.tally.dispatches_since_search = self.tally.dispatches_since_search.saturating_add(1);
        self.analysis.iter_mut().for_each(|analysis| analysis.step_on());
        Flight {
            id,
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
        }
    }

    fn ask_for_fresh_readings(&self, step: &Step, needs: &[Key], reply: &mut Reply) -> bool {
        let model = &self.problem.model;
        let is_stale = |key: &Key, rule: &Rule<Freshness>| {
            let read = self.ledger.observation(key).map(|report| report.from);
            let is_fresh = read.is_some_and(|read| match rule.terms.within {
                Some(age) => read.time >= self.now() - age,
                None => Some(read) > self.tally.last_dispatch,
            });
            !is_fresh && key.matches(model, &rule.terms.condition)
        };
        let stale =
            needs.iter().filter(|key| self.rules.covering(&self.rules.fresh, step).any(|rule| is_stale(key, rule)));
        reply.verify = stale.map(|key| key.spell(model)).collect();
        if !reply.verify.is_empty() {
            reply.decide(
                Decision::Verify,
                Criterion::Freshness,
                format!("{step} needs a fresh reading of {}", reply.verify.join(", ")),
            );
        }
        !reply.verify.is_empty()
    }

    pub(super) fn name_step(&self, step: &Step, reply: &mut Reply) {
        (reply.action, reply.risk, reply.duration) =
            (Some(step.to_string()), Some(self.rules.risk(step)), step.duration);
        reply.rules = self.rules.names_covering(step);
    }

    /// Escalates at once if a loss of authority stops a step that is in flight or planned. Returns whether one does.
    pub(super) fn report_lost_authority(&mut self, reply: &mut Reply) -> bool {
        std::mem::take(&mut self.news.lost).iter().any(|name| self.report_loss_of(name.as_deref(), reply))
    }

    fn report_loss_of(&self, name: Option<&str>, reply: &mut Reply) -> bool {
        let rules = &self.rules;
        let is_stopped = |planned: &&Planned| {
            let approves = |rule: &Rule<Option<String>>| rule.terms.is_none() || rule.terms.as_deref() == name;
            let relies = name.is_none()
                || rules.covering(&rules.authorities, &planned.step).any(|rule| Some(rule.name.as_str()) == name)
                || rules.covering(&rules.approvals, &planned.step).any(approves);
            relies && self.authorities.permit(rules, planned, self.now()).is_err()
        };
        let Some(planned) = self.agenda.unfinished().find(is_stopped) else { return false };
        let lost = name.map_or("all authority".to_owned(), |name| format!("the authority of `{name}`"));
        reply.decide(
            Decision::Escalate,
            Criterion::Authority,
            format!("{lost} has ended, and {} needs it", planned.step),
        );
        self.name_step(&planned.step, reply);
        (reply.step, reply.attempt, reply.verify) = (None, None, Vec::new());
        true
    }
}
