//! Large-neighbourhood search (Shaw 1998): builds a draft or takes a plan, and then rebuilds one part after another.

use super::annealing::Annealing;
use super::draft::Draft;
use super::drafting::{Drafted, Drafting};
use super::insertion::Builder;
use super::standing::Standing;
use crate::base::{Metered, Score};
use crate::solve::analysis::roles::Model;
use crate::solve::task::{Bits, Fact, Op, bits};
use crate::solve::transform::Anchor;
use crate::solve::tuning;

/// What a step of the search has come to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    Nothing,
    /// The draft is a plan with this score, perhaps less some soft goals, and none of this search was better.
    Best(Score),
    /// Building from nothing has failed on too many goals. The search can only go on from a plan.
    Hopeless,
}

pub(crate) struct Lns<'t> {
    annealing: Annealing<'t>,
    drafting: Option<Drafting>,
    /// The least loss of a draft that counts, and the best score with that.
    best: (f64, Score),
    /// Those since a draft was complete.
    pub(crate) trials: u64,
}

impl<'t> Lns<'t> {
    /// It begins by building a draft from nothing. With an anchor, the model must be that of its repriced task.
    pub(crate) fn new(model: Model<'t>, anchor: Option<Anchor<'t>>, seed: u64) -> Self {
        let annealing = Annealing::new(Builder::new(Draft { anchor, ..Draft::new(model, seed) }));
        annealing.builder.draft.effort.spend(tuning::ROLES_WORK.of(model.task.size()));
        let mut lns = Self { drafting: None, annealing, best: (f64::INFINITY, Score::WORST), trials: 0 };
        lns.rebuild();
        lns
    }

    /// Drops the draft, and builds another from nothing.
    pub(crate) fn rebuild(&mut self) {
        let draft = &mut self.annealing.builder.draft;
        draft.reset(&with_fixed_steps(draft.model, &[]));
        draft.renew_last_legs();
        self.drafting = Some(Drafting::new(&mut self.annealing));
    }

    /// Drops the draft, and completes what still works of these steps. After a `false`, it must get another draft.
    pub(crate) fn salvage(&mut self, ops: &[Op], allowance: u64) -> bool {
        let builder = &mut self.annealing.builder;
        builder.draft.reset(&with_fixed_steps(builder.draft.model, ops));
        builder.weights.draw(0, None);
        let is_sound = builder.salvage(allowance);
        self.drafting = is_sound.then(|| Drafting::new(&mut self.annealing));
        is_sound
    }

    /// Goes on from a plan.
    pub(crate) fn adopt(&mut self, plan: &[Op], score: Score) {
        let Builder { draft, pending, postponed, .. } = &mut self.annealing.builder;
        let model = draft.model;
        draft.reset(&with_fixed_steps(model, plan));
        if !draft.schedule.measures().feasible {
            draft.reset(plan);
        }
        if model.timing.is_some() {
            draft.justify();
        }
        pending.fill(0);
        postponed.fill(0);
        self.annealing.settle();
        (self.drafting, self.best) = (None, if score.beats(self.best()) { (0.0, score) } else { self.best });
    }

    /// Lets the temperature fall over so much work, from a part of the cost of one service.
    pub(crate) fn cool(&mut self, work: u64, heat: f64) {
        self.annealing.cooling = (self.work(), self.work().saturating_add(work), heat);
    }

    /// Does at most one insertion.
    pub(crate) fn advance(&mut self) -> Outcome {
        let before = self.work();
        let is_new = match self.drafting.as_mut().map(|drafting| drafting.advance(&mut self.annealing)) {
            Some(Drafted::NotYet) => false,
            Some(Drafted::Hopeless) => return Outcome::Hopeless,
            Some(Drafted::Done) => self.drafting.take().is_some(),
            None => self.annealing.advance().inspect(|_| self.trials += 1) == Some(true),
        };
        // Only work ends a scheduler's turn.
        if self.work() == before {
            self.annealing.builder.draft.effort.spend(tuning::EMPTY_TRIAL_WORK);
        }
        let (Standing { unserved, loss, cost, .. }, anchor) =
            (&self.annealing.standing, self.annealing.builder.draft.anchor);
        let (score, may_miss) = (Score(*cost), |goal| anchor.is_some_and(|it| it.soft_goals.contains_key(goal)));
        let is_better = *loss < self.best.0 || *loss == self.best.0 && score.beats(self.best.1);
        if !(is_new && is_better && cost.is_finite() && unserved.iter().all(may_miss)) {
            return Outcome::Nothing;
        }
        self.best = (*loss, score);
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
        self.best.1
    }

    /// Of the accepted draft.
    pub(crate) fn services(&self) -> usize {
        self.annealing.standing.services
    }

    /// The goals that the accepted draft misses.
    pub(crate) fn unserved(&self) -> &[Fact] {
        &self.annealing.standing.unserved
    }

    /// Their priorities, summed.
    pub(crate) fn loss(&self) -> f64 {
        self.annealing.standing.loss
    }
}

/// A plan leaves out the timed changes that come after it, and a later step may have to wait for one.
fn with_fixed_steps(model: Model, ops: &[Op]) -> Vec<Op> {
    let present = bits::from_members(model.task.ops, ops.iter().copied());
    let mut later = Vec::from_iter((0..model.task.ops as Op).filter(|&op| model.is_fixed(op) && !present.has(op)));
    later.sort_by_key(|&op| model.timing.zip(model.event(op)).map(|(timing, event)| timing.fixed_time(event)));
    [ops, &later].concat()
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
