//! The state machine. Each event is checked, then taken in; then the plan is reviewed; then a step may go.

mod dispatch;
mod input;
mod observe;
mod outcome;
mod plans;
mod readback;
mod review;
mod weigh;

use super::agenda::{Agenda, Analysis};
use super::authority::Authorities;
use super::belief::{Key, Ledger, Stamp, level_after};
use super::{Criterion, Decision, Event, Kind, Reply, SearchReport, Settings};
use crate::base::Error;
use crate::model::{Model, Problem};
use crate::plan::{Plan, Step};
use crate::policy::Rules;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Where plans come from: a planner, or the record of an earlier run.
pub(crate) trait Replanner {
    fn search(&mut self, problem: Problem, want: Want) -> SearchReport;
}

/// What a search is for.
#[derive(Clone, Copy)]
pub(crate) enum Want<'p> {
    AnyPlan,
    /// A cheap plan, to compare with one that still holds.
    CheapPlan,
    RepairOf(&'p Plan),
}

/// The handling of one event.
struct Turn<'r> {
    reply: Reply,
    replanner: &'r mut dyn Replanner,
}

#[derive(Debug)]
pub(crate) struct Machine {
    /// The world as it is confirmed, without the effects of steps in flight.
    problem: Problem,
    temporal: bool,
    epsilon: f64,
    settings: Settings,
    rules: Rules,
    /// Steps that have failed too often.
    banned: Vec<Step>,
    /// The model under the rules and the bans. Keeping it lets the planner keep its grounding.
    compiled: Option<Arc<Model>>,
    budgets_left: Vec<f64>,
    authorities: Authorities,
    ledger: Ledger,
    /// Whether any event has had a time. Until one has, the clock follows the plan.
    clocked: bool,
    agenda: Agenda,
    analysis: Option<Analysis>,
    health: Health,
    news: News,
    tally: Tally,
}

#[derive(Debug, PartialEq)]
enum Health {
    Valid,
    /// The plan is invalid, for this reason, and the trigger has not called for a search.
    Broken(String),
    /// No plan was found, for this reason. Only a change is worth another search.
    Stuck(String),
}

/// What has happened since the plan was last reviewed. It builds up while an outcome is unknown.
#[derive(Debug, Default)]
struct News {
    /// Why the plan must be built anew.
    rebuild: Option<Criterion>,
    /// The plan may no longer be valid.
    suspect: bool,
    /// The slots of steps that may have become needless.
    relieved: BTreeSet<usize>,
    /// A failed step is back in the plan, and may be needless.
    returned: bool,
    /// The authorities that were withdrawn or have run out. `None` is all authority.
    lost: Vec<Option<String>>,
    /// A report that is not believed bears on the plan.
    doubted: bool,
    /// A better plan may exist.
    tempting: bool,
}

/// The history that triggers and hysteresis need.
#[derive(Debug, Default)]
struct Tally {
    stamps: u64,
    ids: u64,
    searches: u64,
    revision: u64,
    last_dispatch: Option<Stamp>,
    dispatches_since_search: u32,
    changes_since_progress: u32,
    last_change: Option<f64>,
    /// How much dearer the plan has become since the last search.
    cost_risen: f64,
    /// What the best plan that was declined would have saved.
    regret: f64,
}

impl Machine {
    /// A machine that awaits its `start` event.
    pub(crate) fn new(mut problem: Problem, rules: Rules, settings: Settings, epsilon: f64) -> Result<Self, Error> {
        settings.check()?;
        rules.check_names(&problem.model)?;
        problem.warnings.clear();
        Ok(Self {
            temporal: problem.is_temporal(),
            ledger: Ledger::new(&mut problem.world),
            budgets_left: rules.limits(),
            authorities: Authorities::new(&rules),
            banned: Vec::new(),
            compiled: None,
            clocked: false,
            agenda: Agenda::default(),
            analysis: None,
            health: Health::Valid,
            news: News::default(),
            tally: Tally::default(),
            problem,
            epsilon,
            settings,
            rules,
        })
    }

    pub(crate) fn problem(&self) -> &Problem {
        &self.problem
    }

    pub(crate) fn unfinished(&self) -> impl Iterator<Item = &Step> {
        self.agenda.unfinished().map(|planned| &planned.step)
    }

    pub(crate) fn handle(&mut self, event: &Event, replanner: &mut dyn Replanner) -> Reply {
        let mut turn = Turn { reply: Reply::default(), replanner };
        if let Err(cause) = self.take_in(event, &mut turn.reply) {
            return self.reject(&cause);
        }
        if self.reconcile(&mut turn.reply) {
            self.report_lost_authority(&mut turn.reply);
        } else {
            self.review(&mut turn);
            if let Kind::Propose { steps } = &event.kind {
                self.weigh_proposal(steps, &mut turn);
            }
            if !self.report_lost_authority(&mut turn.reply) && matches!(event.kind, Kind::Next {}) {
                self.next(&mut turn);
            }
            self.conclude(&mut turn.reply);
        }
        self.sign(turn.reply)
    }

    pub(crate) fn reject(&self, cause: &Error) -> Reply {
        let reason = match cause {
            Error::Input(faults) if !faults.is_empty() => {
                let place = faults[0].location.as_ref().map(|at| format!(", in `{}`", at.excerpt.trim()));
                let help = faults[0].help.as_ref().map(|help| format!("; {help}"));
                format!("{}{}{}", faults[0].message, place.unwrap_or_default(), help.unwrap_or_default())
            }
            other => other.to_string(),
        };
        self.sign(Reply { decision: Decision::Rejected, reason, ..Reply::default() })
    }

    fn sign(&self, reply: Reply) -> Reply {
        let Agenda { pending, flights, finished, .. } = &self.agenda;
        let (searches, revision) = (self.tally.searches, self.tally.revision);
        let total = finished + flights.len() + pending.len();
        Reply { searches, revision, finished: *finished, total, time: self.now(), ..reply }
    }

    fn now(&self) -> f64 {
        self.ledger.now()
    }

    fn stamp(&mut self, time: f64) -> Stamp {
        self.tally.stamps += Stamp::SPACING;
        Stamp { time, order: self.tally.stamps }
    }

    /// The problem that the pending steps must solve: instantaneous steps in flight are taken as done, and durative
    /// ones as running.
    fn view(&self) -> Problem {
        let mut view = self.problem.clone();
        for flight in &self.agenda.flights {
            for write in &flight.rehearsal.writes {
                let key = Key::written(write);
                let is_to_come = if flight.is_durative() {
                    self.ledger.admits(write, flight.sent) || flight.lags(&self.ledger, &key)
                } else {
                    flight.counted_at(&self.ledger, &key).is_none()
                };
                if !is_to_come {
                    continue;
                }
                let level = level_after(write, key.get(&view.world));
                key.set(&mut view.world, level);
            }
            view.world.running.extend(flight.running(&self.problem, self.now()));
        }
        if self.temporal {
            view.world.timed = self.ledger.timed();
        }
        view
    }
}
