//! Large-neighbourhood search (Shaw 1998): builds a draft or takes a plan, and then rebuilds one part after another.

use super::annealing::Annealing;
use super::draft::Draft;
use super::drafting::{Drafted, Drafting};
use super::insertion::Builder;
use crate::base::{Metered, Score};
use crate::solve::analysis::roles::Model;
use crate::solve::task::{Bits, Op, bits};
use crate::solve::tuning;

/// What a step of the search has come to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    Nothing,
    /// The draft is a plan with this score, and none of this search was better.
    Best(Score),
    /// Building from nothing has failed on too many goals. The search can only go on from a plan.
    Hopeless,
}

pub(crate) struct Lns<'t> {
    annealing: Annealing<'t>,
    drafting: Option<Drafting>,
    best: Score,
    /// Those since a draft was complete.
    pub(crate) trials: u64,
}

impl<'t> Lns<'t> {
    /// It begins by building a draft from nothing.
    pub(crate) fn new(model: Model<'t>, seed: u64) -> Self {
        let mut annealing = Annealing::new(Builder::new(Draft::new(model, seed)));
        annealing.builder.draft.effort.spend(tuning::ROLES_WORK.of(model.task.size()));
        Self { drafting: Some(Drafting::new(&mut annealing)), annealing, best: Score::WORST, trials: 0 }
    }

    /// Drops the draft, and builds another from nothing.
    pub(crate) fn rebuild(&mut self) {
        self.drafting = Some(Drafting::new(&mut self.annealing));
    }

    /// Goes on from a plan.
    pub(crate) fn adopt(&mut self, plan: &[Op], score: Score) {
        let Builder { draft, pending, postponed, .. } = &mut self.annealing.builder;
        let (model, present) = (draft.model, bits::from_members(draft.model.task.ops, plan.iter().copied()));
        // A plan leaves out the timed changes that come after it, and a later step may have to wait for one.
        let later = (0..model.task.ops as Op).filter(|&op| model.is_fixed(op) && !present.has(op));
        draft.reset(&Vec::from_iter(plan.iter().copied().chain(later)));
        if !draft.schedule.measures().feasible {
            draft.reset(plan);
        }
        if model.timing.is_some() {
            draft.justify();
        }
        pending.fill(0);
        postponed.fill(0);
        self.annealing.settle();
        (self.drafting, self.best) = (None, if score.beats(self.best) { score } else { self.best });
    }

    /// Lets the temperature fall over so much work, from a part of the cost of one service.
    pub(crate) fn cool(&mut self, work: u64, heat: f64) {
        self.annealing.cooling = (self.work(), self.work().saturating_add(work), heat);
    }

    /// Does at most one insertion.
    pub(crate) fn advance(&mut self) -> Outcome {
        let is_new = match self.drafting.as_mut().map(|drafting| drafting.advance(&mut self.annealing)) {
            Some(Drafted::NotYet) => false,
            Some(Drafted::Hopeless) => return Outcome::Hopeless,
            Some(Drafted::Done) => self.drafting.take().is_some(),
            None => self.annealing.advance().inspect(|_| self.trials += 1) == Some(true),
        };
        let score = Score(self.annealing.standing.cost);
        if !(is_new && self.unserved() == 0 && score.beats(self.best)) {
            return Outcome::Nothing;
        }
        self.best = score;
        Outcome::Best(score)
    }

    /// Right after `Outcome::Best`, the plan.
    pub(crate) fn ops(&self) -> Vec<Op> {
        self.annealing.builder.draft.schedule.ops()
    }

    pub(crate) fn is_building(&self) -> bool {
        self.drafting.is_some()
    }

    /// Of the draft as it is, which may lack jobs.
    pub(crate) fn cost(&mut self) -> f64 {
        self.annealing.builder.draft.schedule.measures().cost
    }

    pub(crate) fn best(&self) -> Score {
        self.best
    }

    /// Of the accepted draft.
    pub(crate) fn services(&self) -> usize {
        self.annealing.standing.services
    }

    /// The goals that the accepted draft misses.
    pub(crate) fn unserved(&self) -> usize {
        self.annealing.standing.unserved.len()
    }
}

impl Metered for Lns<'_> {
    #[inline]
    fn work(&self) -> u64 {
        self.annealing.builder.draft.work()
    }

    fn bytes(&self) -> usize {
        let Builder { draft, outline, .. } = &self.annealing.builder;
        draft.effort.bytes.get() + 1000 * outline.entries.len()
    }
}
