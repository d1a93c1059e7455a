//! Holds a `Schedule` under random edits against applying and timing its sequence from scratch.

use super::order::StepId;
use super::{START, Schedule, Timeline};
use crate::base::{Budget, HashMap, Source};
use crate::pddl::model::Problem;
use crate::solve::ground::{Grounding, Split, Volatile};
use crate::solve::task::timing::{Phase, Ticks, Timing};
use crate::solve::task::{Bits, Op, Stepper, Task};
use fastrand::Rng;

/// Operators with their release times.
type Sequence = Vec<(Op, Ticks)>;

#[derive(Debug)]
struct Replay {
    /// By step, and then by fact of the goal.
    flawed: Vec<bool>,
    cost: f64,
    /// By step, if all have times. A step that starts no action has none.
    spans: Option<Vec<Option<[Ticks; 2]>>>,
    makespan: Ticks,
}

#[derive(Clone, Copy)]
struct Case<'t> {
    task: &'t Task,
    timing: Option<&'t Timing<'t>>,
}

impl Case<'_> {
    fn replay(self, sequence: &[(Op, Ticks)]) -> Replay {
        let (task, mut timeline, mut activities) = (self.task, self.timing.map(Timeline::new), Vec::new());
        let (mut stepper, mut state, mut flawed, mut cost) = (Stepper::new(task), task.init.clone(), Vec::new(), 0.0);
        for &(op, release) in sequence {
            let (origin, mut activity) = (task.origin[op as usize] as usize, None);
            if let (Some(timing), Some(line)) = (self.timing, &mut timeline) {
                let step = timing.moves[origin];
                activity = (!matches!(step.phase, Phase::End | Phase::Timed)).then(|| line.activities());
                let fits = !line.overlaps_itself(step) && line.push(step, &state.values);
                if !fits || activity.is_some() && !line.release_last(release) {
                    timeline = None;
                }
            }
            let mut next = state.clone();
            let paid = stepper.apply(op, &mut next);
            flawed.push(!task.is_applicable(op, &state) || paid.is_none());
            if let Some(paid) = paid {
                cost += paid - self.timing.map_or(0.0, |timing| timing.time_weight * timing.charged_time[origin]);
                state = next;
            }
            activities.push(activity);
        }
        flawed.extend(task.goal.iter().map(|&fact| !state.facts.has(fact)));
        let makespan = timeline.as_ref().map_or(0, Timeline::makespan);
        cost += task.final_cost.as_ref().map_or(0.0, |rest| rest.value(&state.values));
        cost += self.timing.map_or(0.0, |timing| timing.time_weight * timing.clock.time(makespan));
        let spans = activities.iter().map(|&activity| Some(timeline.as_ref()?.span(activity?))).collect();
        Replay { flawed, cost, spans: (self.timing.is_none() || timeline.is_some()).then_some(spans), makespan }
    }

    /// The operator that ends what this one starts.
    fn end_of(self, start: Op) -> Option<Op> {
        let event = |op: Op| Some(self.timing?.moves[self.task.origin[op as usize] as usize]);
        let action = event(start).filter(|it| it.phase == Phase::Start)?.subject;
        (0..self.task.ops as Op).find(|&op| event(op).is_some_and(|it| (it.phase, it.subject) == (Phase::End, action)))
    }

    /// Whether `new` has the steps of `old`, none of them harmed, and sound further steps at `places`.
    fn fits(self, old: &Replay, new: &[(Op, Ticks)], places: &[usize]) -> bool {
        let new = self.replay(new);
        let (Some(before), Some(after)) = (&old.spans, &new.spans) else { return false };
        let others = || (0..new.flawed.len()).filter(|at| !places.contains(at));
        let is_later = |(at, was): (usize, &Option<[Ticks; 2]>)| {
            after[at].zip(*was).is_some_and(|(is, was)| is[0] > was[0] || is[1] > was[1])
        };
        places.iter().all(|&at| !new.flawed[at])
            && others().zip(&old.flawed).all(|(at, &was)| was || !new.flawed[at])
            && !others().zip(before).any(is_later)
    }

    /// The steps that are left without one and those that then fail, if they reach the goal.
    fn without(self, ops: &[Op], place: usize) -> Option<Vec<Op>> {
        let (mut stepper, mut state) = (Stepper::new(self.task), self.task.init.clone());
        let mut applies = |op| {
            let mut next = state.clone();
            stepper.try_apply(op, &mut next).map(|_| state = next).is_some()
        };
        let kept = (0..ops.len()).filter(|&at| at != place).map(|at| ops[at]).filter(|&op| applies(op)).collect();
        state.facts.has_all(&self.task.goal).then_some(kept)
    }
}

/// How often each property had something to check.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    pub(crate) feasible: usize,
    pub(crate) gaps_inside: usize,
    pub(crate) blocks: usize,
    pub(crate) slack: usize,
}

struct Trial<'t, 'c> {
    case: Case<'t>,
    schedule: Schedule<'t>,
    releases: HashMap<StepId, Ticks>,
    rng: Rng,
    seen: &'c mut Coverage,
}

impl Trial<'_, '_> {
    fn sequence(&self) -> Sequence {
        self.schedule.steps().map(|step| (self.schedule.op(step), self.releases[&step])).collect()
    }

    fn agrees(&mut self) -> bool {
        let (sequence, measures) = (self.sequence(), self.schedule.measures());
        let replay = self.case.replay(&sequence);
        assert_eq!(self.schedule.states.flaws, replay.flawed.iter().filter(|&&flawed| flawed).count());
        assert_eq!(measures.feasible, replay.spans.is_some() && !replay.flawed.contains(&true));
        assert_eq!(self.schedule.times.as_ref().is_some_and(|times| times.late > 0), replay.spans.is_none());
        let Some(spans) = &replay.spans else { return false };
        let is_close = (measures.cost - replay.cost).abs() <= 1e-9 * (1.0 + replay.cost.abs());
        assert!(is_close || measures.cost.is_nan() && replay.cost.is_nan(), "{measures:?} {replay:?}");
        assert_eq!(measures.makespan, replay.makespan);
        let steps = Vec::from_iter(self.schedule.steps());
        for (&step, span) in steps.iter().zip(spans).filter(|(_, span)| span.is_some()) {
            assert_eq!(self.schedule.times.as_ref().map(|times| times.span(step)), *span);
        }
        let Some(place) = self.rng.choice(0..steps.len()) else { return measures.feasible };
        let slack = self.schedule.slack(steps[place], 0);
        assert_eq!(slack.is_some(), spans[place].is_some());
        if let Some((slack, [start, _])) = slack.zip(spans[place]) {
            let bears = |delay: Ticks| {
                let mut delayed = sequence.clone();
                delayed[place].1 = start + delay;
                let delayed = self.case.replay(&delayed);
                delayed.spans.is_some() && delayed.makespan == replay.makespan
            };
            assert!(slack >= 0 && bears(slack) && !bears(slack + 1), "{slack} is not the slack");
            self.seen.slack += usize::from(slack > 0);
        }
        if measures.feasible {
            let mut lost = Vec::new();
            let reaches_goal = self.schedule.dependents(steps[place], &mut lost);
            let kept = steps.iter().filter(|step| !lost.contains(step)).map(|&step| self.schedule.op(step));
            assert_eq!(reaches_goal.then(|| kept.collect()), self.case.without(&self.schedule.ops(), place));
        }
        measures.feasible
    }

    /// Inserts into gaps, and compares with trying every place.
    fn insert(&mut self, ops: &[Op], (from, after): (usize, StepId), release: Ticks) {
        let (case, old) = (self.case, self.sequence());
        let edit = self.schedule.insert(ops, after, release);
        let added = Vec::from_iter(edit.into_iter().flat_map(|edit| self.schedule.inserted(edit)));
        self.releases.extend(added.iter().map(|&step| (step, release)));
        let places = Vec::from_iter(added.iter().filter_map(|&step| self.schedule.steps().position(|it| it == step)));
        let (before, new) = (case.replay(&old), self.sequence());
        assert!(if edit.is_some() { places.is_sorted() && places[0] >= from } else { new == old });
        if before.spans.is_none() {
            return;
        }
        assert!(edit.is_none() || case.fits(&before, &new, &places));
        self.seen.blocks += usize::from(places.len() > 1);
        let &[op] = ops else { return };
        let at = |place: usize| [&old[..place], &[(op, release)], &old[place..]].concat();
        let first = (from..=old.len()).find(|&place| case.fits(&before, &at(place), &[place]));
        assert_eq!(first.is_some(), edit.is_some());
        if let Some(first) = first {
            let span = |place: usize| case.replay(&at(place)).spans.map(|spans| spans[place]);
            let is_same_gap = |place| case.fits(&before, &at(place), &[place]) && span(place) == span(first);
            assert!((first..=places[0]).all(is_same_gap) && (case.timing.is_some() || first == places[0]));
            self.seen.gaps_inside += usize::from(first > from && places[0] < old.len());
        }
    }

    fn edit(&mut self) {
        let (steps, rng) = (Vec::from_iter(self.schedule.steps()), &mut self.rng);
        let count = if rng.u8(..4) == 0 { rng.usize(2..4) } else { 1 };
        let mut ops = Vec::from_iter((0..count).map(|_| rng.u32(..self.case.task.ops as Op)));
        ops.extend(self.case.end_of(ops[0]).filter(|_| rng.u8(..8) > 0));
        let from = if rng.bool() { 0 } else { rng.usize(..=steps.len()) };
        let after = from.checked_sub(1).map_or(START, |at| steps[at]);
        let time = f64::from(rng.u8(..30).saturating_sub(15));
        let release = self.case.timing.map_or(0, |timing| timing.clock.ticks(time));
        match rng.u8(..12) {
            0 => {
                let edit = self.schedule.insert_at(&ops, after, release);
                self.releases.extend(self.schedule.inserted(edit).map(|step| (step, release)));
            }
            _ if steps.len() > rng.usize(4..60) => _ = self.schedule.remove(&rng.choose_multiple(steps, count)),
            _ => self.insert(&ops, (from, after), release),
        }
    }
}

/// Edits a schedule at random, checks every property, and shows `found` each feasible schedule on the way.
pub(crate) fn exercise<'t>(
    (task, timing): (&'t Task, Option<&'t Timing<'t>>),
    (seed, rounds): (u64, usize),
    seen: &mut Coverage,
    mut found: impl FnMut(&mut Schedule),
) {
    let (case, schedule) = (Case { task, timing }, Schedule::new(task, timing, &[]));
    let mut trial = Trial { case, schedule, releases: HashMap::default(), rng: Rng::with_seed(seed), seen };
    let troubles = |trial: &Trial| {
        let replay = case.replay(&trial.sequence());
        replay.flawed.iter().rev().skip(task.goal.len()).filter(|&&it| it).count() + usize::from(replay.spans.is_none())
    };
    for _ in 0..if task.ops == 0 { 0 } else { rounds } {
        let (edit, steps, before) = (trial.schedule.now(), Vec::from_iter(trial.schedule.steps()), troubles(&trial));
        (0..trial.rng.u8(1..4)).for_each(|_| trial.edit());
        if trial.rng.u8(..4) > 0 && trial.agrees() {
            trial.seen.feasible += 1;
            found(&mut trial.schedule);
        }
        if trial.rng.u8(..10) < if troubles(&trial) > before { 9 } else { 1 } {
            trial.schedule.undo(edit);
            assert!(trial.schedule.steps().eq(steps));
        } else if trial.rng.bool() {
            trial.schedule.commit();
        }
    }
}

/// Locks, a store, calendars, and durations that are flexible or depend on the state. `extra` is one more action.
fn yard(extra: &str, init: &str) -> Problem {
    let domain = format!(
        "(define (domain yard) (:requirements :adl :fluents :durative-actions :duration-inequalities :timed-initial-literals)
          (:predicates (idle ?m) (warm ?m) (done ?m) (open) (lit)) (:functions (room) (charge) (spent))
          (:durative-action fill :parameters (?m) :duration (= ?duration 2)
            :condition (and (at start (idle ?m)) (at start (>= (room) 1)) (over all (open)))
            :effect (and (at start (not (idle ?m))) (at start (decrease (room) 1)) (at end (idle ?m))
                         (at end (done ?m)) (at end (increase (spent) 0.1))))
          (:durative-action drain :parameters (?m) :duration (and (>= ?duration 1) (<= ?duration 3))
            :condition (and (at start (done ?m)) (over all (warm ?m)) (at end (lit)))
            :effect (and (at start (not (done ?m))) (at end (increase (room) 1)) (at end (decrease (charge) 1))))
          (:durative-action recharge :parameters (?m) :duration (= ?duration (- 5 (charge)))
            :condition (and (at start (< (charge) 4)) (at start (idle ?m)))
            :effect (and (at start (not (idle ?m))) (at end (idle ?m)) (at end (assign (charge) 4))))
          (:durative-action heat :parameters (?m) :duration (= ?duration 3) :condition (at start (> (charge) 0))
            :effect (and (at end (warm ?m)) (at end (increase (spent) (room)))))
          (:action cool :parameters (?m) :precondition (lit)
            :effect (and (not (warm ?m)) (when (warm ?m) (increase (charge) 0.5))))
          {extra})"
    );
    let problem = format!(
        "(define (problem p) (:domain yard) (:objects a b c)
          (:init (idle a) (idle b) (idle c) (warm a) (lit) (= (room) 2) (= (charge) 2) (= (spent) 0) {init}
            (at 1 (open)) (at 6 (not (open))) (at 8 (open)) (at 9 (not (open))) (at 12 (open)) (at 40 (not (open)))
            (at 14 (not (lit))) (at 17 (lit)))
          (:goal (and (done a) (idle b))) (:metric minimize (+ (total-time) (spent) (charge))))"
    );
    Problem::parse(&Source::new("domain", &domain), &Source::new("problem", &problem)).unwrap()
}

fn holds_in(problem: &Problem, split: Split) {
    let (budget, mut seen) = (Budget::unlimited(), Coverage::default());
    let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &budget).unwrap();
    let all = Vec::from_iter(0..grounding.action_count() as u32);
    let compiled = grounding
        .temporal(problem, split, grounding.scales(problem, 0.01).epsilon_apart(), &all, &budget)
        .unwrap()
        .unwrap();
    for seed in 0..6 {
        let timing = (seed % 6 != 0).then_some(&compiled.timing);
        exercise((&compiled.task, timing), (seed, 80), &mut seen, |_| {});
    }
    assert!(seen.gaps_inside > 0 && seen.blocks > 0 && seen.slack > 0, "{seen:?}");
    assert!(seen.feasible > 0 || split == Split::All, "{seen:?}");
}

#[test]
fn edits_of_whole_actions_agree_with_a_replay() {
    holds_in(&yard("", ""), Split::Fewest);
}

#[test]
fn edits_agree_with_a_replay_as_short_steps_come_and_go() {
    let blink = "(:durative-action blink :parameters (?m) :duration (= ?duration (/ (room) 150))
        :condition (over all (warm ?m)) :effect (at end (done ?m)))";
    holds_in(&yard(blink, ""), Split::Fewest);
}

#[test]
fn edits_agree_with_a_replay_under_disjunctions_and_timed_changes() {
    let either = "(:action sign :parameters (?m ?n) :precondition (or (warm ?m) (done ?n)) :effect (done ?m))";
    holds_in(&yard(either, "(at 20 (not (warm a))) (at 25 (= (room) 3))"), Split::Fewest);
}

#[test]
fn edits_of_starts_and_ends_agree_with_a_replay() {
    holds_in(&yard("", ""), Split::All);
}

/// The first operator that a step names.
fn op_named(grounding: &Grounding, case: Case, name: &str) -> Op {
    let names = grounding.names(case.task, case.timing);
    (0..case.task.ops as Op).find(|&op| names.step(op).to_string() == name).unwrap()
}

#[test]
fn a_block_borrows_from_a_store_if_it_gives_back_in_time() {
    let (problem, budget) = (yard("", ""), Budget::unlimited());
    let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &budget).unwrap();
    let spacing = grounding.scales(&problem, 0.01).epsilon_apart();
    let compiled = grounding.temporal(&problem, Split::Fewest, spacing, &[], &budget).unwrap().unwrap();
    let case = Case { task: &compiled.task, timing: Some(&compiled.timing) };
    let [fill, drain, other] = ["(fill a)", "(drain a)", "(fill b)"].map(|it| op_named(compiled.grounding, case, it));
    let mut schedule = Schedule::new(case.task, case.timing, &[]);
    schedule.insert_at(&[other, other], START, compiled.timing.clock.ticks(20.0));
    assert!(schedule.insert(&[fill], START, 0).is_none());
    assert!(schedule.insert(&[fill, drain], START, 0).is_some());
    assert_eq!(schedule.ops(), [fill, drain, other, other]);
    assert_eq!(Vec::from_iter(schedule.scheduled().iter().map(|step| step.start)), [1.0, 3.01, 20.0, 22.01]);

    // Insertions at one place use up the keys there many times over.
    let first = schedule.steps().next().unwrap();
    let cool = op_named(compiled.grounding, case, "(cool c)");
    (0..500).for_each(|_| _ = schedule.insert_at(&[cool], first, 0));
    assert!(schedule.steps().map(|step| schedule.order.key(step)).is_sorted_by(|one, next| one < next));
    let sequence = Vec::from_iter(schedule.ops().into_iter().map(|op| (op, 0)));
    let flaws = case.replay(&sequence).flawed.into_iter().filter(|&flawed| flawed).count();
    assert_eq!((schedule.measures().feasible, schedule.states.flaws), (false, flaws));
}
