//! Makes a sound draft of a plan that no longer works. It keeps the jobs that still can be done where they are.
//!
//! Cancelled jobs go first. Then each flaw is mended in turn, and a job whose flaw cannot be mended is taken out.

use super::draft::Checkpoint;
use super::insertion::Builder;
use crate::base::{HashMap, HashSet};
use crate::solve::analysis::roles::LaneKind;
use crate::solve::schedule::{END, START, StepId};
use crate::solve::task::{Bits, Fact, NONE};
use crate::solve::tuning;

impl Builder<'_> {
    /// Says whether every step now applies and has a time. The goals that are lacking are left pending.
    pub(super) fn salvage(&mut self, allowance: u64) -> bool {
        let (model, deadline) = (self.draft.model, self.draft.work().saturating_add(allowance));
        self.pending.fill(0);
        model.task.goal.iter().for_each(|&goal| self.pending.put(goal));
        self.remove_cancelled_jobs();
        let mut tries = HashMap::<u32, u32>::default();
        while self.draft.work() < deadline {
            self.draft.schedule.commit();
            let Some((step, fact)) = self.first_broken_step() else {
                self.draft.renew_last_legs();
                self.prune_auxiliaries();
                return true;
            };
            let (service, checkpoint) = (self.service_for(step), self.draft.checkpoint());
            let tried = tries.entry(service.map_or(NONE, |it| self.draft.shape(it).job)).or_default();
            *tried += 1;
            if *tried > tuning::SALVAGE_TRIES || !self.try_to_mend(step, fact) {
                self.draft.undo(checkpoint);
                let is_free = !model.is_fixed(self.draft.schedule.op(step));
                let Some(culprit) = service.or(is_free.then_some(step)) else { return false };
                self.give_up(culprit, checkpoint);
            }
        }
        false
    }

    /// With `NONE` for the fact, the step has no time or an undefined effect.
    fn first_broken_step(&mut self) -> Option<(StepId, Fact)> {
        let schedule = &mut self.draft.schedule;
        schedule.flaws(&mut self.flaws);
        let flawed = self.flaws.iter().copied().filter(|&step| schedule.op(step) != NONE);
        match flawed.min_by_key(|&step| schedule.rank(step)) {
            Some(step) => Some((step, schedule.unmet(step).next().unwrap_or(NONE))),
            None => schedule.first_late().map(|step| (step, NONE)),
        }
    }

    fn try_to_mend(&mut self, step: StepId, fact: Fact) -> bool {
        let (model, shape) = (self.draft.model, self.draft.shape(step));
        let route = model.lane_of(fact).filter(|&lane| model.kind_of(lane) == LaneKind::Route);
        if let Some(lane) = route {
            let stop = if shape.moves == lane { self.draft.next_stop(lane, step) } else { step };
            self.draft.stale.push((lane, stop));
        } else if shape.is_auxiliary {
            // If it is needed, that shows as another flaw.
            self.draft.remove(step);
        } else {
            let is_lost = fact == NONE || model.is_progress(fact) && model.task.comparison(fact).is_none();
            if is_lost || !self.substitute(step, fact) && !self.supply(step, fact) {
                return false;
            }
        }
        self.draft.renew_legs()
    }

    /// The step itself if it is a service, or else the next service that shares a lane with it. A timed change or a
    /// running action cannot go, so for those it is the last step in the way.
    fn service_for(&self, step: StepId) -> Option<StepId> {
        let (draft, shape) = (&self.draft, self.draft.shape(step));
        let is_fixed = |step: StepId| draft.model.is_fixed(draft.schedule.op(step));
        let shares = |other: &StepId| {
            let mut lanes = shape.touches.iter().filter(|it| shape.moves == NONE || it.lane == shape.moves);
            lanes.any(|touch| draft.shape(*other).touches.iter().any(|it| it.lane == touch.lane))
        };
        match shape.job {
            NONE if is_fixed(step) => draft.before(step).filter(|&earlier| !is_fixed(earlier)).find(shares),
            NONE => draft.after(step).filter(|&later| draft.shape(later).job != NONE).find(shares),
            _ => Some(step),
        }
    }

    /// Takes out a step, with the rest of its job unless it can go alone.
    fn give_up(&mut self, culprit: StepId, checkpoint: Checkpoint) {
        let shape = self.draft.shape(culprit);
        let steps = if shape.job == NONE || shape.stands_alone { vec![culprit] } else { self.steps_of(shape.job) };
        steps.iter().for_each(|&step| self.draft.remove(step));
        if !self.draft.renew_legs() {
            // The legs are then left with their flaws, which get their own turn.
            self.draft.undo(checkpoint);
            steps.iter().for_each(|&step| self.draft.remove(step));
            self.draft.stale.clear();
        }
    }

    fn steps_of(&self, job: u32) -> Vec<StepId> {
        self.draft.after(START).filter(|&step| self.draft.shape(step).job == job).collect()
    }

    /// Removes each job that has no goal, unless another step needs it.
    fn remove_cancelled_jobs(&mut self) {
        let model = self.draft.model;
        let wanted = HashSet::from_iter(model.task.goal.iter().map(|&goal| model.owner(goal)));
        let (mut seen, jobs) = (HashSet::default(), self.draft.before(END).map(|step| self.draft.shape(step).job));
        for job in Vec::from_iter(jobs.filter(|job| *job != NONE && !wanted.contains(job) && seen.insert(*job))) {
            let (checkpoint, before, steps) = (self.draft.checkpoint(), self.draft.flaw_count(), self.steps_of(job));
            let cost: f64 = steps.iter().map(|&step| self.draft.shape(step).cost).sum();
            if cost >= 0.0 && !steps.iter().any(|&step| self.draft.is_pinned(step)) {
                steps.into_iter().for_each(|step| self.draft.remove(step));
                if !self.draft.renew_legs() || self.draft.flaw_count() > before {
                    self.draft.undo(checkpoint);
                }
            }
        }
    }
}
