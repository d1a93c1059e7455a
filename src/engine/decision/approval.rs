//! What an approval covers: a step, with the values that it reads and the effects that follow from them.

use super::belief::{Key, Level, is_close};
use crate::base::arithmetic::sum;
use crate::base::{HashMap, IndexMap};
use crate::check::policy::Rules;
use crate::check::semantics::{Armed, GroundStep, Mentions, Scope, State, Support, Write};
use crate::pddl::model::{Durative, Model, Problem, Renumber};
use crate::pddl::plan::{Plan, Step};
use std::collections::VecDeque;

/// What a step amounts to in the state in which it starts.
#[derive(Clone, Debug, Default)]
pub(super) struct Particulars {
    /// The fluents that it or its rules read.
    pub(super) values: IndexMap<Key, Level>,
    writes: Vec<Write>,
    duration: Option<f64>,
}

impl Particulars {
    pub(super) fn of(view: &Problem, state: &State, rules: &Rules, step: &Step) -> Self {
        let Ok(ground) = GroundStep::resolve(&view.model, step) else { return Self::default() };
        let (action, scope) = (&view.model.actions[ground.action], ground.scope(&view.model, step.duration));
        let (mut mentions, mut support, mut writes) = (Mentions::default(), Support::default(), Vec::new());
        for event in action.events() {
            mentions.add_condition(state, &event.condition, &scope);
            let armed = state.arm(&event.effects, &scope, Some(&mut support));
            state.disarm(&mut armed.clone(), &event.effects, &scope, Some(&mut support));
            writes.extend(state.outcome(&event.effects, &armed, &scope, Some(&mut support), None).writes);
        }
        if let Some(Durative { duration, invariant, .. }) = &action.durative {
            mentions.add_condition(state, invariant, &scope);
            duration.iter().for_each(|bound| mentions.add_expression(&bound.value, &scope));
        }
        let keys = rules.reads(&view.model, step).into_iter().chain(mentions.expand(&view.model, |_| false));
        let values = keys.chain(support.needs.keys().filter_map(Key::needed)).filter_map(|key| match &key {
            Key::Value(fluent) => Some((key.clone(), state.value(fluent))),
            Key::Fact(_) => None,
        });
        Self { values: values.collect(), writes, duration: step.duration }
    }

    /// For each wanted step of the plan: its particulars, if all before it goes as planned.
    pub(super) fn foresee(view: &Problem, rules: &Rules, plan: &Plan, wanted: &[usize]) -> HashMap<usize, Self> {
        let (model, world) = (&*view.model, &view.world);
        let mut open: Vec<_> = plan.steps.iter().map(|_| None).collect();
        let mut points: Vec<_> =
            world.timed.iter().enumerate().map(|(it, timed)| (timed.time, Point::Timed(it))).collect();
        for running in &world.running {
            points.push((running.ends_at, Point::End(open.len())));
            let ground = GroundStep { action: running.action, args: running.args.clone() };
            open.push(Some((ground.action, ground.scope(model, Some(running.duration)), running.armed.clone())));
        }
        for (place, step) in plan.steps.iter().enumerate() {
            let time = step.time.unwrap_or(0.0);
            points.push((time, Point::Start(place)));
            points.extend(step.duration.map(|duration| (sum(time, duration), Point::End(place))));
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut state, mut foreseen) = (State::new(model, world), HashMap::default());
        let outcome =
            |state: &State, effects, armed: &Armed, scope: &Scope| state.outcome(effects, armed, scope, None, None);
        for (_, point) in points {
            let writes = match point {
                _ if foreseen.len() == wanted.len() => break,
                Point::Timed(index) => vec![Write::from(&world.timed[index].change)],
                Point::Start(place) => {
                    let step = &plan.steps[place];
                    if wanted.binary_search(&place).is_ok() {
                        foreseen.insert(place, Self::of(view, &state, rules, step));
                    }
                    let Ok(ground) = GroundStep::resolve(model, step) else { continue };
                    let (action, scope) = (&model.actions[ground.action], ground.scope(model, step.duration));
                    let arm = |it: &Durative| (ground.action, scope.clone(), state.arm(&it.end.effects, &scope, None));
                    open[place] = action.durative.as_ref().map(arm);
                    outcome(&state, &action.start.effects, &Armed::default(), &scope).writes
                }
                Point::End(place) => {
                    let Some((action, scope, armed)) = open[place].take() else { continue };
                    let Some(durative) = &model.actions[action].durative else { continue };
                    outcome(&state, &durative.end.effects, &armed, &scope).writes
                }
            };
            state.apply(writes.iter().map(|write| ((), write)), |(), _| {});
        }
        foreseen
    }

    pub(super) fn agree_with(&self, other: &Self) -> bool {
        let is_same = |pair: (&Write, &Write)| match pair {
            (Write::Value(a, how, by), Write::Value(b, also_how, also_by)) => {
                a == b && how == also_how && is_close(Some(*by), Some(*also_by))
            }
            (a, b) => a == b,
        };
        (self.values.len(), self.writes.len()) == (other.values.len(), other.writes.len())
            && self.values.keys().all(|key| self.agrees_on(key, other))
            && self.writes.iter().zip(&other.writes).all(is_same)
            && is_close(self.duration, other.duration)
    }

    fn agrees_on(&self, key: &Key, other: &Self) -> bool {
        self.values.get(key).zip(other.values.get(key)).is_some_and(|(&own, &others)| is_close(own, others))
    }

    /// The first few values, or those that differ from the other's.
    pub(super) fn spell(&self, model: &Model, beside: Option<&Self>) -> String {
        const MOST: usize = 8;
        let mut telling = self.values.iter().filter(|(key, _)| beside.is_none_or(|it| !self.agrees_on(key, it)));
        let mut spelt: Vec<_> = telling.by_ref().take(MOST).map(|(key, &level)| key.spell_as(model, level)).collect();
        spelt.extend(telling.next().map(|_| "and more".to_owned()));
        spelt.join(", ")
    }
}

/// Steps are numbered by their places in the plan, and running actions after them.
enum Point {
    Timed(usize),
    Start(usize),
    End(usize),
}

/// What approvers have been shown of one step, and what they have approved.
#[derive(Clone, Debug, Default)]
pub(super) struct Consent {
    pub(super) request: Option<Request>,
    /// In the present plan, it has been chosen to go next.
    pub(super) is_ready: bool,
    pub(super) approvals: Vec<(String, Particulars)>,
}

/// A step as it was when approval was asked for its plan.
#[derive(Clone, Debug)]
pub(super) struct Request {
    /// Counts the requests that showed something new.
    pub(super) round: u64,
    pub(super) time: f64,
    pub(super) particulars: Particulars,
    /// A later request, for another step, has shown it otherwise. An answer could mean either.
    pub(super) is_outdated: bool,
}

impl Consent {
    pub(super) fn renumber(&mut self, ids: &Renumber) {
        let asked = self.request.iter_mut().map(|request| &mut request.particulars);
        for particulars in asked.chain(self.approvals.iter_mut().map(|approval| &mut approval.1)) {
            ids.keyed(&mut particulars.values);
            particulars.writes.retain_mut(|write| write.renumber(ids));
        }
    }

    pub(super) fn has(&self, by: &str, particulars: &Particulars) -> bool {
        self.approvals.iter().any(|(name, approved)| name == by && approved.agree_with(particulars))
    }

    pub(super) fn withdraw(&mut self, by: &str) {
        self.approvals.retain(|(name, _)| name != by);
    }
}

/// The requests for approval that have been made.
#[derive(Debug, Default)]
pub(super) struct Requests {
    pub(super) round: u64,
    /// The rounds of the requests that each approver has not answered, oldest first. `None` is anybody.
    pub(super) unanswered: HashMap<Option<String>, VecDeque<u64>>,
    /// The revision of the first reply, which an approval that nobody has asked for is taken to mean.
    pub(super) first_revision: u64,
}

impl Requests {
    pub(super) fn put_to(&mut self, approver: Option<String>) {
        let rounds = self.unanswered.entry(approver).or_default();
        if rounds.back() != Some(&self.round) {
            rounds.push_back(self.round);
        }
    }

    /// The round that an approval answers. One that does not quote the revision may be late, so it answers the oldest.
    pub(super) fn answer(&mut self, by: &str, is_current: bool) -> u64 {
        let mut answered = self.round;
        for approver in [Some(by.to_owned()), None] {
            let Some(mut rounds) = self.unanswered.remove(&approver).filter(|_| !is_current) else { continue };
            answered = rounds.pop_front().map_or(answered, |oldest| oldest.min(answered));
            self.unanswered.extend((!rounds.is_empty()).then_some((approver, rounds)));
        }
        answered
    }
}
