//! Moves the steps of a temporal plan in time, when things end early or late.

use super::analysis::{Node, Phase};
use super::{Agenda, Analysis};
use crate::base::arithmetic::{difference, sum};
use crate::check::causal::Dependencies;
use crate::check::validate::{Actor, Flaw, FlawKind};
use crate::engine::decision::judge::Judge;
use crate::pddl::model::{Problem, time_noise};
use crate::pddl::plan::{Plan, Step};

/// The start of each pending step, then the end of each running one, in times from now.
struct Schedule {
    times: Vec<f64>,
    now: f64,
    /// For each slot: its place in `times`, and how long after that its end comes.
    places: Vec<Option<(usize, f64)>>,
}

impl Analysis {
    /// Gives the pending steps new times, and the running ones in `view` new ends, that keep the orderings.
    ///
    /// Steps go as early as they can, but none moves forward within `freeze` of now, or into that time. If that plan
    /// is invalid, none goes earlier than it was planned to. Returns the replay of the new plan, if it has made one.
    pub(crate) fn retime(
        &self,
        agenda: &mut Agenda,
        view: &mut Problem,
        now: f64,
        freeze: f64,
        judge: &Judge,
    ) -> Option<Result<Dependencies, Flaw>> {
        let (planned, running) = (agenda.plan(now), view.world.running.clone());
        let mut attempt = |horizon: f64| {
            let starts = planned.steps.iter().map(|step| step.time.unwrap_or(0.0).min(horizon));
            let mut schedule = self.schedule(agenda, starts.chain(running.iter().map(|it| it.ends_at)).collect(), now);
            let replayed = self.separate(&mut schedule, agenda, &planned, view, judge);
            (schedule, replayed)
        };
        let (schedule, replayed) = match attempt(freeze) {
            (_, None | Some(Err(_))) if freeze.is_finite() => attempt(f64::INFINITY),
            first => first,
        };
        agenda.pending.iter_mut().zip(schedule.times).for_each(|(it, time)| it.step.time = Some(sum(now, time)));
        agenda.pending.sort_by(|a, b| a.step.time.unwrap_or(now).total_cmp(&b.step.time.unwrap_or(now)));
        replayed
    }

    fn schedule(&self, agenda: &Agenda, times: Vec<f64>, now: f64) -> Schedule {
        let pending = agenda.pending.iter().map(|it| (it.slot, it.step.duration.unwrap_or(0.0)));
        let running = agenda.flights.iter().filter(|it| it.is_durative()).map(|it| (it.planned.slot, 0.0));
        let mut places = vec![None; self.slots];
        for (place, (slot, length)) in pending.chain(running).enumerate() {
            slot.iter().for_each(|&slot| places[slot] = Some((place, length)));
        }
        Schedule { times, now, places }
    }

    /// Events that no ordering relates may still interfere if they coincide. Returns the last replay.
    fn separate(
        &self,
        schedule: &mut Schedule,
        agenda: &Agenda,
        planned: &Plan,
        view: &mut Problem,
        judge: &Judge,
    ) -> Option<Result<Dependencies, Flaw>> {
        let (phases, steps) = (self.phases(agenda), planned.steps.len());
        for _ in 0..=4 * schedule.times.len() {
            self.propagate(schedule, &phases);
            view.world.running.iter_mut().zip(&schedule.times[steps..]).for_each(|(it, &end)| it.ends_at = end);
            // The steps are replayed with the times and in the order that the agenda will give them.
            let on_clock: Vec<f64> = schedule.times[..steps].iter().map(|&time| sum(schedule.now, time)).collect();
            let mut order = Vec::from_iter(0..steps);
            order.sort_by(|&a, &b| on_clock[a].total_cmp(&on_clock[b]));
            let timed = |&at: &usize| Step {
                time: Some(difference(on_clock[at], schedule.now).max(0.0)),
                ..planned.steps[at].clone()
            };
            let flaw = match judge.replay(view, &order.iter().map(timed).collect()).ok()? {
                Ok(dependencies) => return Some(Ok(dependencies)),
                Err(flaw) => flaw,
            };
            let place = |actor| match actor {
                Actor::Step(index) => Some((true, order[index])),
                Actor::Running(index) => Some((false, steps + index)),
                _ => None,
            };
            // Nothing is ordered after the invariant of a step that is just due. If the step is then late, it must be.
            if let (FlawKind::Invariant, Actor::Running(running), Some(Actor::Step(step))) =
                (flaw.kind(), flaw.0.actor, flaw.culprit())
                && schedule.times[order[step]] < schedule.times[steps + running]
            {
                schedule.times[order[step]] = sum(schedule.times[steps + running], judge.epsilon);
                continue;
            }
            let movable = [flaw.0.actor].into_iter().chain(flaw.culprit()).filter_map(place).max();
            match movable.filter(|_| flaw.kind() == FlawKind::Interference) {
                Some((_, place)) => schedule.times[place] = sum(schedule.times[place], judge.epsilon),
                None => return Some(Err(flaw)),
            }
        }
        None
    }

    fn propagate(&self, schedule: &mut Schedule, phases: &[Phase]) {
        let is_pending = |node: Node| phases[node.slot] == Phase::Pending;
        for &(node, time) in self.releases.iter().filter(|(node, _)| is_pending(*node)) {
            schedule.delay(node, difference(time, schedule.now));
        }
        // No step can hold up the end of one that is running, but the ends of overdue ones keep their order.
        let binds = |&&(before, after, _): &&(Node, Node, f64)| {
            !before.is_past(phases) && (is_pending(after) || (after.is_end && !is_pending(before)))
        };
        for _ in 0..=schedule.times.len() {
            let mut moved = false;
            for &(before, after, gap) in self.edges.iter().filter(binds) {
                moved |= schedule.time(before).is_some_and(|time| schedule.delay(after, sum(time, gap)));
            }
            if !moved {
                break;
            }
        }
    }
}

impl Schedule {
    fn time(&self, node: Node) -> Option<f64> {
        self.places[node.slot].map(|(place, length)| sum(self.times[place], if node.is_end { length } else { 0.0 }))
    }

    /// Returns whether the node had to move.
    fn delay(&mut self, node: Node, earliest: f64) -> bool {
        let lag =
            self.time(node).map(|time| difference(earliest, time)).filter(|&lag| lag > time_noise(self.now + earliest));
        lag.zip(self.places[node.slot])
            .map(|(lag, (place, _))| self.times[place] = sum(self.times[place], lag))
            .is_some()
    }
}
