//! Inserts what a draft lacks: tries the best few estimates on the schedule, and keeps the best result.

use super::beam::Beam;
use super::draft::Draft;
use super::outline::Outline;
use super::scan::{Query, Target};
use super::weights::Weights;
use crate::solve::schedule::StepId;
use crate::solve::task::timing::Ticks;
use crate::solve::task::{Fact, NONE, Op, bits};
use crate::solve::tuning;
use smallvec::SmallVec;

/// A draft, with the means to complete it.
pub(super) struct Builder<'t> {
    pub(super) draft: Draft<'t>,
    /// The facts whose lack is known and will be seen to later.
    pub(super) pending: Vec<u64>,
    /// Those of them that are goals, and whose turn has not come yet.
    pub(super) postponed: Vec<u64>,
    pub(super) weights: Weights,
    pub(super) outline: Outline<'t>,
    pub(super) flaws: Vec<StepId>,
    beam: Beam,
}

pub(super) struct Candidate {
    /// Each operator with the step that it is to follow, and its expected start.
    steps: SmallVec<[(Op, StepId, Ticks); 4]>,
    value: f64,
    preference: f64,
    shortages: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Insertion {
    /// No step and no goal lacks the fact.
    Needless,
    /// The first that did has it now, or is nearer to it.
    Done,
    Failed,
}

impl<'t> Builder<'t> {
    pub(super) fn new(draft: Draft<'t>) -> Self {
        let mut weights = Weights::default();
        weights.shortage = draft.model.roles.step_price;
        let (pending, (outline, flaws, beam)) = (bits::from_members(draft.model.task.facts, []), Default::default());
        Self { draft, postponed: pending.clone(), pending, weights, outline, flaws, beam }
    }

    /// Makes a pending fact true for the first step or goal that lacks it.
    pub(super) fn fulfil(&mut self, fact: Fact) -> Insertion {
        let (insertion, was_short) = self.try_candidates(fact);
        if insertion != Insertion::Failed || !was_short {
            return insertion;
        }
        // The auxiliary steps did not fit, so the ways that need none get their turn.
        let usual = self.weights.shortage;
        self.weights.shortage = tuning::CAUTIOUS_SHORTAGE_FACTOR * (usual + self.draft.model.roles.step_price);
        let (insertion, _) = self.try_candidates(fact);
        self.weights.shortage = usual;
        insertion
    }

    /// Also says whether any of them counted on an auxiliary step.
    fn try_candidates(&mut self, fact: Fact) -> (Insertion, bool) {
        let Some(step) = self.first_lacking(fact) else { return (Insertion::Needless, false) };
        let (deficit, aim) = (self.deficit(step, fact), self.weights.aim);
        self.weights.aim = aim.max(self.draft.schedule.measures().makespan);
        let (candidates, before) = (self.candidates(step, fact), self.measured());
        let (checkpoint, tolerance) = (self.draft.checkpoint(), 1e-3 * self.draft.model.roles.step_price);
        let (mut best, mut standing, mut successes) = (None, NONE as usize, 0);
        for (at, candidate) in candidates.iter().enumerate() {
            // An estimate is seldom too high, so one that loses to a measured value need not be tried.
            let is_beaten = best.as_ref().is_some_and(|&(value, _, _)| value <= candidate.value + tolerance);
            if is_beaten || successes == tuning::MAX_MEASURED_CANDIDATES {
                break;
            }
            self.draft.undo(checkpoint);
            let random = self.draft.random.clone();
            standing = NONE as usize;
            self.apply(candidate);
            if self.mend() && self.has_gained(step, fact, deficit) {
                let value = self.measured() - before + candidate.preference;
                let value = if deficit > 0.0 { candidate.value } else { value };
                if candidate.shortages > 0 {
                    let surprise = (value - candidate.value) / f64::from(candidate.shortages);
                    self.weights.shortage = (self.weights.shortage + tuning::SHORTAGE_LEARNING * surprise).max(0.0);
                }
                (standing, successes) = (at, successes + 1);
                best = best.filter(|best| best.0 <= value).or(Some((value, at, random)));
            }
        }
        self.weights.aim = aim;
        match best {
            Some((_, at, _)) if at == standing => return (Insertion::Done, false),
            Some((_, at, random)) => {
                self.draft.undo(checkpoint);
                self.draft.random = random;
                self.apply(&candidates[at]);
                if self.mend() {
                    return (Insertion::Done, false);
                }
            }
            None => {}
        }
        self.draft.undo(checkpoint);
        (Insertion::Failed, candidates.iter().any(|candidate| candidate.shortages > 0))
    }

    fn measured(&mut self) -> f64 {
        let (model, measures) = (self.draft.model, self.draft.schedule.measures());
        let charge = model.timing.map_or(0.0, |timing| timing.time_weight * timing.clock.time(measures.makespan));
        self.weights.measurable(model, measures.cost - charge, self.draft.busy, measures.makespan)
    }

    fn first_lacking(&mut self, fact: Fact) -> Option<StepId> {
        let schedule = &mut self.draft.schedule;
        schedule.flaws(&mut self.flaws);
        self.flaws
            .retain(|&step| schedule.conditions(step).contains(&fact) && schedule.unmet(step).any(|it| it == fact));
        self.flaws.iter().copied().min_by_key(|&step| schedule.rank(step))
    }

    fn has_gained(&mut self, step: StepId, fact: Fact, deficit: f64) -> bool {
        let schedule = &mut self.draft.schedule;
        !schedule.contains(step) || schedule.unmet(step).all(|it| it != fact) || self.deficit(step, fact) < deficit
    }

    /// Zero unless the fact is a comparison.
    pub(super) fn deficit(&self, step: StepId, fact: Fact) -> f64 {
        let task = self.draft.model.task;
        let Some(linear) = task.comparison(fact).and_then(|comparison| comparison.expr.as_linear()) else { return 0.0 };
        -self.draft.schedule.numbers(step).fold(linear.constant, |sum, (var, it)| sum + linear.weight(var) * it[0])
    }

    /// The ways to make a fact true before a step, best first.
    pub(super) fn candidates(&mut self, step: StepId, fact: Fact) -> Vec<Candidate> {
        self.outline.take(&mut self.draft);
        let target =
            Target { fact, position: self.outline.position_of(&self.draft, step), deficit: self.deficit(step, fact) };
        let Self { draft, outline, beam, weights, .. } = self;
        let found = beam.search(draft, Query { model: draft.model, outline, target, weights });
        let candidate = |last: u32| {
            let new = beam.labels.steps(last).filter(|label| !label.is_present);
            let steps = new.map(|label| (label.op, outline.step_before(label.position), label.estimate.start));
            let label = beam.labels.get(last)?;
            Some(Candidate {
                steps: steps.collect(),
                value: label.value,
                preference: label.preference,
                shortages: label.shortages,
            })
        };
        found.into_iter().filter_map(candidate).collect()
    }

    /// The steps are listed from the last, so that those in one place end up in their order.
    pub(super) fn apply(&mut self, candidate: &Candidate) {
        candidate.steps.iter().for_each(|&(op, after, start)| _ = self.draft.insert(op, after, start));
    }
}
