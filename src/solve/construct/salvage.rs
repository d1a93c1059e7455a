//! Makes a sound draft of a plan that no longer works. It keeps the jobs that still can be done where they are.
//!
//! Cancelled jobs go first. Then each flaw is mended in turn, and a job whose flaw cannot be mended is taken out.

use super::draft::Checkpoint;
use super::insertion::Builder;
use crate::base::{HashMap, HashSet};
use crate::solve::analysis::roles::{Lane, LaneKind};
use crate::solve::schedule::{END, START, StepId};
use crate::solve::task::{Bits, Fact, NONE, Op};
use crate::solve::tuning;

impl Builder<'_> {
    /// Says whether every step now applies and has a time. The goals that are lacking are left pending.
    pub(super) fn salvage(&mut self, allowance: u64) -> bool {
        let (model, deadline) = (self.draft.model, self.draft.work().saturating_add(allowance));
        self.pending.fill(0);
        model.task.goal.iter().for_each(|&goal| self.pending.put(goal));
        self.remove_cancelled_jobs();
        let mut tries = HashMap::<(Op, Fact), u32>::default();
        while self.draft.work() < deadline {
            self.draft.schedule.commit();
            let Some((step, fact)) = self.first_broken_step() else {
                self.draft.renew_last_legs();
                self.prune_auxiliaries();
                return true;
            };
            let (op, checkpoint) = (self.draft.schedule.op(step), self.draft.checkpoint());
            let tried = tries.entry((op, fact)).or_default();
            *tried += 1;
            if *tried > tuning::SALVAGE_TRIES || !self.try_to_mend(step, fact) {
                self.draft.undo(checkpoint);
                tries.remove(&(op, fact));
                if !self.give_up(step, checkpoint) {
                    return false;
                }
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
        if fact == NONE || model.is_progress(fact) && model.task.comparison(fact).is_none() {
            return false;
        }
        if let Some(lane) = model.lane_of(fact).filter(|&lane| model.kind_of(lane) == LaneKind::Route) {
            let stop = if shape.moves == lane { self.draft.next_stop(lane, step) } else { step };
            self.draft.stale.push((lane, stop));
        } else if !self.substitute(step, fact) && (shape.is_auxiliary || !self.supply(step, fact)) {
            return false;
        }
        self.draft.renew_legs()
    }

    /// Takes out a step, or the job that it serves. Says whether there was anything to take.
    fn give_up(&mut self, step: StepId, checkpoint: Checkpoint) -> bool {
        let (model, shape) = (self.draft.model, self.draft.shape(step));
        let is_fixed = |step: StepId| model.is_fixed(self.draft.schedule.op(step));
        let culprit = match shape.moves {
            // A timed change or a running action cannot go, so the last step in its way does.
            _ if is_fixed(step) => self.draft.before(step).find(|&earlier| {
                let shares = |lane: Lane| self.draft.shape(earlier).touches.iter().any(|it| it.lane == lane);
                !is_fixed(earlier) && shape.touches.iter().any(|touch| shares(touch.lane))
            }),
            NONE => Some(step),
            lane => Some(self.draft.next_stop(lane, step)).filter(|&it| it != END && !is_fixed(it)).or(Some(step)),
        };
        let Some(culprit) = culprit else { return false };
        let shape = self.draft.shape(culprit);
        let steps = if shape.job == NONE || shape.stands_alone { vec![culprit] } else { self.steps_of(shape.job) };
        steps.iter().for_each(|&step| self.draft.remove(step));
        if !self.draft.renew_legs() {
            // The legs are then left with their flaws, which get their own turn.
            self.draft.undo(checkpoint);
            steps.iter().for_each(|&step| self.draft.remove(step));
            self.draft.stale.clear();
        }
        true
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
