//! Runs a plan, happening by happening. A plan without times has one step in each.
//!
//! Timed changes follow VAL. All of them happen, also those after the plan's last event, and the goal is tested
//! after the last: a late literal can achieve the goal, or undo it. The makespan and the metric are taken at the
//! plan's own last event, and ignore later timed changes.

mod blame;

use super::timeline::{Activity, Point, Timeline};
use super::{Actor, DEFAULT_EPSILON, Entry, Flaw, Moment, Trace, Verdict, interference};
use crate::base::{Budget, Comparator, HashMap, IndexMap};
use crate::model::{Condition, Durative, GroundAtom, GroundFluent, Problem};
use crate::plan::Plan;
use crate::semantics::{Armed, LinkRole, Mentions, Need, Scope, State, Support, Write};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    pub(crate) epsilon: f64,
    /// Epsilon, if there is none.
    pub(crate) duration_tolerance: Option<f64>,
    /// Go on after a flaw, forcing the step's effects.
    pub(crate) tolerant: bool,
    pub(crate) traced: bool,
}

impl Default for Mode {
    fn default() -> Self {
        Self { epsilon: DEFAULT_EPSILON, duration_tolerance: None, tolerant: false, traced: false }
    }
}

/// Nothing here can be trusted unless `state.stopped()` is `Ok`.
pub(crate) struct Replayed<'a> {
    pub(crate) verdict: Verdict,
    /// Empty unless the mode asks for it.
    pub(crate) trace: Trace,
    /// Where the replay ended.
    pub(crate) state: State<'a>,
}

struct Replay<'a, 't> {
    problem: &'a Problem,
    plan: &'t Plan,
    timeline: &'t Timeline<'a>,
    mode: Mode,
    state: State<'a>,
    now: f64,
    open: IndexMap<Actor, Open>,
    /// Who last changed each fact and value.
    fact_changers: HashMap<GroundAtom, Actor>,
    value_changers: HashMap<GroundFluent, Actor>,
    flaws: Vec<Flaw>,
    trace: Trace,
}

/// A durative action between its start and its end.
#[derive(Default)]
struct Open {
    armed: Armed,
    /// Its invariant has been reported.
    broken: bool,
    /// What the trace last listed for it, unless that has been written to since.
    needs: Option<IndexMap<Need, LinkRole>>,
}

pub(crate) fn replay<'a>(problem: &'a Problem, plan: &Plan, mode: Mode, budget: &Budget) -> Replayed<'a> {
    let timeline = Timeline::new(problem, plan);
    let mut replay = Replay {
        problem,
        plan,
        timeline: &timeline,
        mode,
        state: State::within(&problem.model, &problem.world, budget),
        now: 0.0,
        open: IndexMap::default(),
        fact_changers: HashMap::default(),
        value_changers: HashMap::default(),
        flaws: Vec::new(),
        trace: Trace::new(),
    };
    let cost = replay.run();
    let makespan = problem.is_temporal().then_some(timeline.end);
    let verdict = Verdict { flaws: replay.flaws, steps: plan.steps.len(), cost, makespan };
    Replayed { verdict, trace: replay.trace, state: replay.state }
}

impl Replay<'_, '_> {
    /// Returns the plan's cost.
    fn run(&mut self) -> Option<f64> {
        let timeline = self.timeline;
        let window = self.mode.epsilon / 10.0;
        self.resume_running(window);
        let mut cost = None;
        for happening in timeline.happenings(window) {
            if self.is_over() {
                return None;
            }
            self.now = happening[0].time;
            if self.now > timeline.end + 1e-9 && cost.is_none() {
                cost = Some(self.cost());
            }
            self.happen(happening);
            if !self.is_over() {
                self.keep_invariants();
            }
        }
        if !self.is_over() {
            self.test_goal();
        }
        cost.unwrap_or_else(|| self.cost())
    }

    fn is_over(&self) -> bool {
        !self.state.tick() || !(self.mode.tolerant || self.flaws.is_empty())
    }

    fn cost(&self) -> Option<f64> {
        let mut scope = Scope::new(&[], &[]);
        scope.total_time = if self.problem.is_temporal() { self.timeline.end } else { self.plan.steps.len() as f64 };
        match &self.problem.metric {
            Some(metric) => self.state.evaluate(&metric.expression, &scope),
            None => Some(scope.total_time),
        }
    }

    /// The state at their starts is gone, so the present one stands in for it in `at start` guards.
    fn resume_running(&mut self, window: f64) {
        let mut entries = Vec::new();
        for (index, Activity { action, scope }) in self.timeline.running.iter().enumerate() {
            let Some(durative) = &action.durative else { continue };
            let mut support = self.support();
            let armed = self.state.arm(&durative.end.effects, scope, support.as_mut());
            self.open.insert(Actor::Running(index), Open { armed, ..Open::default() });
            entries.push(self.entry(Actor::Running(index), Moment::Start, support, Vec::new()));
        }
        self.record(entries);
        if self.timeline.points.first().is_some_and(|first| first.time > window) {
            self.keep_invariants();
        }
    }

    fn happen(&mut self, points: &[Point]) {
        let mut mentions: Vec<Mentions> = Vec::new();
        if points.len() > 1 {
            mentions.resize_with(points.len(), Mentions::default);
        }
        let events: Vec<Entry> = (0..points.len()).map(|i| self.prepare(&points[i], mentions.get_mut(i))).collect();
        if points.len() > 1 {
            self.blame_simultaneous_supplier(&events);
            for clash in interference::clashes(self.state.model, &events, &mentions) {
                if self.is_over() {
                    break;
                }
                self.report_clash(&clash);
            }
        }
        let writes = events.iter().flat_map(|event| event.writes.iter().map(|write| (event.actor, write)));
        self.state.apply(writes.clone(), |actor, write| match write {
            Write::Fact(atom, _) => _ = self.fact_changers.insert(atom.clone(), actor),
            Write::Value(fluent, ..) => _ = self.value_changers.insert(fluent.clone(), actor),
        });
        for open in self.open.values_mut() {
            open.needs.take_if(|needs| writes.clone().any(|(_, write)| touches(write, needs)));
        }
        self.record(events);
    }

    /// Tests an event against the state before its happening, and works out its effects.
    fn prepare(&mut self, &Point { actor, moment, .. }: &Point, mut mentions: Option<&mut Mentions>) -> Entry {
        let Some(activity @ Activity { action, scope }) = self.timeline.activity(actor) else {
            let writes = match actor {
                Actor::Timed(index) => vec![Write::from(&self.problem.world.timed[index].change)],
                _ => Vec::new(),
            };
            self.report_defect(actor);
            return self.entry(actor, moment, None, writes);
        };
        let mut support = self.support();
        let (event, armed) = match (&action.durative, moment) {
            (Some(durative), Moment::End) => (&durative.end, self.open.swap_remove(&actor).unwrap_or_default().armed),
            _ => (&action.start, Armed::default()),
        };
        self.require(actor, moment, &event.condition, scope, support.as_mut());
        if let Some(mentions) = &mut mentions {
            mentions.add_condition(&self.state, &event.condition, scope);
        }
        if let (Some(durative), Moment::Start) = (&action.durative, moment) {
            self.test_duration(actor, activity, durative, support.as_mut(), mentions.as_deref_mut());
            if let Some(mentions) = &mut mentions {
                let guards = durative.end.effects.iter().map(|effect| &effect.guard_at_start);
                guards.for_each(|guard| mentions.add_condition(&self.state, guard, scope));
            }
            let armed = self.state.arm(&durative.end.effects, scope, support.as_mut());
            self.open.insert(actor, Open { armed, ..Open::default() });
        }
        let outcome = self.state.outcome(&event.effects, &armed, scope, support.as_mut(), mentions);
        outcome.undefined.iter().for_each(|undefined| self.report_undefined(actor, moment, undefined));
        self.entry(actor, moment, support, outcome.writes)
    }

    fn test_duration(
        &mut self,
        actor: Actor,
        Activity { scope, .. }: &Activity,
        durative: &Durative,
        mut support: Option<&mut Support>,
        mut mentions: Option<&mut Mentions>,
    ) {
        // The slack keeps a miss of exactly the tolerance from depending on binary rounding.
        let tolerance = self.mode.duration_tolerance.unwrap_or(self.mode.epsilon) + 1e-9;
        for bound in &durative.duration {
            support.iter_mut().for_each(|support| support.add_values(&bound.value, scope, LinkRole::Duration));
            mentions.iter_mut().for_each(|mentions| mentions.add_expression(&bound.value, scope));
            let value = self.state.evaluate(&bound.value, scope);
            let within = value.map(|value| scope.duration - value).is_some_and(|excess| match bound.comparator {
                Comparator::Equal => excess.abs() <= tolerance,
                Comparator::Less | Comparator::AtMost => excess <= tolerance,
                Comparator::Greater | Comparator::AtLeast => -excess <= tolerance,
            });
            if !within {
                self.report_duration(actor, bound, scope, value);
            }
        }
    }

    /// Tests the state that lasts until the next happening against every action that is running through it.
    fn keep_invariants(&mut self) {
        let mut entries = Vec::new();
        let mut all_open = std::mem::take(&mut self.open);
        for (&actor, open) in &mut all_open {
            let Some(Activity { action, scope }) = self.timeline.activity(actor) else { continue };
            let Some(durative) = &action.durative else { continue };
            let mut support = self.support().filter(|_| open.needs.is_none());
            if !open.broken {
                open.broken = !self.require(actor, Moment::OverAll, &durative.invariant, scope, support.as_mut());
            }
            self.state.disarm(&mut open.armed, &durative.end.effects, scope, support.as_mut());
            if let Some(needs) = support.as_ref().map(|support| support.needs.clone()) {
                open.needs = Some(needs);
                entries.push(self.entry(actor, Moment::OverAll, support, Vec::new()));
            }
        }
        self.open = all_open;
        self.record(entries);
    }

    fn test_goal(&mut self) {
        let (goal, mut support) = (&self.problem.goal, self.support());
        self.require(Actor::Goal, Moment::Start, &goal.condition, &Scope::new(&goal.variables, &[]), support.as_mut());
        self.record(vec![self.entry(Actor::Goal, Moment::Start, support, Vec::new())]);
    }

    fn require(
        &mut self,
        actor: Actor,
        moment: Moment,
        condition: &Condition,
        scope: &Scope,
        support: Option<&mut Support>,
    ) -> bool {
        let holds = self.state.holds(condition, scope);
        if !holds {
            let limit = if self.mode.tolerant { usize::MAX } else { usize::from(self.flaws.is_empty()) };
            self.state
                .unmet(condition, scope, limit)
                .into_iter()
                .for_each(|part| self.report_unmet(actor, moment, part));
        }
        if let Some(support) = support {
            let role = if moment == Moment::OverAll { LinkRole::Invariant } else { LinkRole::Condition };
            self.state.account_for_true_parts(condition, scope, role, support);
        }
        holds
    }

    fn support(&self) -> Option<Support> {
        self.mode.traced.then(Support::default)
    }

    fn entry(&self, actor: Actor, moment: Moment, support: Option<Support>, writes: Vec<Write>) -> Entry {
        Entry { actor, moment, time: self.now, needs: support.unwrap_or_default().needs, writes }
    }

    fn record(&mut self, entries: Vec<Entry>) {
        if self.mode.traced && !entries.is_empty() {
            self.trace.push(entries);
        }
    }
}

fn touches(write: &Write, needs: &IndexMap<Need, LinkRole>) -> bool {
    needs.contains_key(&match write {
        Write::Fact(atom, holds) => Need::Fact(atom.clone(), !holds),
        Write::Value(fluent, ..) => Need::Value(fluent.clone()),
    })
}
