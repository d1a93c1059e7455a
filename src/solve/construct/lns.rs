//! Large-neighbourhood search (Shaw 1998): takes jobs out of a draft and inserts them again.
//!
//! A worse result is accepted as in simulated annealing. Goals that do not fit wait in a pool, and the longer one has
//! waited, the more its absence counts (Christiaens and Vanden Berghe 2020).

use super::draft::{Checkpoint, Draft};
use super::insertion::{Builder, Insertion};
use super::outline::Outline;
use super::ruin::Ruin;
use crate::base::{HashMap, Metered, Score};
use crate::solve::analysis::roles::{Lane, Model};
use crate::solve::schedule::END;
use crate::solve::task::{Bits, Fact, NONE, Op};
use crate::solve::tuning;
use std::cmp::Reverse;

/// How good a draft is.
#[derive(Clone, Default)]
struct Standing {
    unserved: Vec<Fact>,
    cost: f64,
    /// The cost and a smooth measure of time, which tells the drafts of equal makespan apart.
    energy: f64,
    services: usize,
}

/// An attempt at a better draft.
struct Trial {
    /// `None` while a draft is built from nothing.
    checkpoint: Option<Checkpoint>,
    /// By how much it may be worse.
    threshold: f64,
    began: u64,
    /// The facts to insert, from the last.
    queue: Vec<Fact>,
    failures: usize,
    /// The work of the insertions that have failed, or only come nearer to an amount that jobs share.
    wasted: u64,
}

/// What a step of the search has come to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    Nothing,
    /// The draft is a plan with this score, and none of this search was better.
    Best(Score),
    /// Building from nothing has failed on too many goals. There is no draft.
    Hopeless,
}

pub(crate) struct Lns<'t> {
    builder: Builder<'t>,
    /// Of the accepted draft.
    outline: Outline<'t>,
    standing: Standing,
    trial: Option<Trial>,
    ruin: Ruin,
    absences: HashMap<Fact, u32>,
    best: Score,
    /// The first and the last work of the present cooling, and its first temperature.
    cooling: (u64, u64, f64),
    /// The work at the last justification, and the work for each step before the next.
    justified: (u64, u64),
    pub(crate) trials: u64,
}

impl<'t> Lns<'t> {
    /// It begins by building a draft from nothing.
    pub(crate) fn new(model: Model<'t>, seed: u64) -> Self {
        let (builder, (outline, standing, absences)) = (Builder::new(Draft::new(model, &[], seed)), Default::default());
        let (ruin, best, cooling) = (Ruin::new(), Score::WORST, (0, 0, 0.0));
        let mut lns = Self {
            builder,
            outline,
            standing,
            trial: None,
            ruin,
            absences,
            best,
            cooling,
            justified: (0, tuning::JUSTIFICATION_WORK[0]),
            trials: 0,
        };
        lns.builder.draft.effort.spend(tuning::ROLES_WORK.of(model.task.size()));
        lns.rebuild();
        lns
    }

    /// Drops the draft, and builds one from nothing.
    pub(crate) fn rebuild(&mut self) {
        let (makespan, draft) = (self.outline.makespan, &mut self.builder.draft);
        let model = draft.model;
        draft.reset(&Vec::from_iter((0..model.task.ops as Op).filter(|&op| model.is_fixed(op))));
        let variables = (0..).zip(&model.roles.variables.list).filter(|(_, it)| it.has_movers && it.last != NONE);
        draft.stale.extend(variables.map(|(lane, _): (Lane, _)| (lane, END)));
        draft.renew_legs();
        draft.stale.clear();
        self.builder.weights.draw(makespan, (makespan > 0).then_some(&mut draft.random));
        let mut queue = self.note_pending();
        self.builder.outline.entries.clear();
        self.builder.draft.random.shuffle(&mut queue);
        let stages = &model.roles.stages;
        queue.sort_by_key(|&fact| (Reverse(stages[fact as usize].deadline), stages[fact as usize].depth));
        let began = self.work();
        self.trial = Some(Trial { checkpoint: None, threshold: 0.0, began, queue, failures: 0, wasted: 0 });
    }

    /// Goes on from a plan.
    pub(crate) fn adopt(&mut self, plan: &[Op], score: Score) {
        let draft = &mut self.builder.draft;
        let (model, mut ops) = (draft.model, plan.to_vec());
        if model.timing.is_some_and(|timing| timing.timed.iter().any(|timed| !timed.1.is_empty())) {
            let present = crate::solve::task::bits::from_members(model.task.ops, plan.iter().copied());
            ops.extend((0..model.task.ops as Op).filter(|&op| model.is_fixed(op) && !present.has(op)));
        }
        draft.reset(&ops);
        if !draft.schedule.measures().feasible {
            draft.reset(plan);
        }
        self.best = if score.beats(self.best) { score } else { self.best };
        self.trial = None;
        self.builder.pending.fill(0);
        self.settle(true);
    }

    /// Lets the temperature fall over so much work, from a part of the cost of one service.
    pub(crate) fn cool(&mut self, work: u64, heat: f64) {
        self.cooling = (self.work(), self.work().saturating_add(work), heat);
    }

    pub(crate) fn is_building(&self) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.checkpoint.is_none())
    }

    /// Of the draft as it is, which may lack jobs.
    pub(crate) fn cost(&mut self) -> f64 {
        self.builder.draft.schedule.measures().cost
    }

    pub(crate) fn services(&self) -> usize {
        self.standing.services
    }

    pub(crate) fn best(&self) -> Score {
        self.best
    }

    pub(crate) fn unserved(&self) -> usize {
        self.standing.unserved.len()
    }

    /// Right after `Outcome::Best`, the plan.
    pub(crate) fn ops(&self) -> Vec<Op> {
        self.builder.draft.schedule.ops()
    }

    /// Takes jobs out, or inserts one, or judges the result.
    pub(crate) fn advance(&mut self) -> Outcome {
        let Some(mut trial) = self.trial.take() else {
            self.begin();
            return Outcome::Nothing;
        };
        self.builder.draft.effort.spend(100);
        let Some(&fact) = trial.queue.last() else { return self.conclude(&trial) };
        let (before, model) = (self.work(), self.builder.draft.model);
        let insertion = self.builder.fulfil(fact);
        let is_part = model.task.comparison(fact).is_some() && !model.is_progress(fact);
        trial.wasted += if insertion == Insertion::Failed || is_part { self.work() - before } else { 0 };
        trial.failures += usize::from(insertion == Insertion::Failed);
        if insertion != Insertion::Done {
            trial.queue.pop();
        }
        if insertion == Insertion::Needless {
            self.builder.pending.discard(fact);
        }
        let draft = &mut self.builder.draft;
        if trial.checkpoint.is_none() {
            let useful = draft.work() - trial.began - trial.wasted;
            if trial.wasted > useful / 2 + tuning::TOLERATED_WASTE.of(model.task.size()) {
                return Outcome::Hopeless;
            }
            draft.schedule.commit();
            draft.edited.clear();
            if insertion == Insertion::Done {
                self.justify_if_due();
            }
        } else if trial.failures > self.standing.unserved.len().min(tuning::RETRIED_GOALS)
            || self.standing.unserved.is_empty() && !trial.queue.is_empty() && insertion == Insertion::Done && {
                let cost = draft.schedule.measures().cost;
                cost > self.standing.cost + trial.threshold + 0.02 * (self.standing.energy - self.standing.cost)
            }
        {
            return self.reject(&trial);
        }
        self.trial = Some(trial);
        Outcome::Nothing
    }

    fn begin(&mut self) {
        let (began, (from, until, heat)) = (self.work(), self.cooling);
        self.trials += 1;
        self.builder.weights.draw(self.outline.makespan, Some(&mut self.builder.draft.random));
        let Self { builder, outline, standing, ruin, .. } = self;
        let (checkpoint, draft) = (Some(builder.draft.checkpoint()), &mut builder.draft);
        let progress = ((began - from) as f64 / (until - from).max(1) as f64).min(1.0);
        let temperature = heat * tuning::COOLING.powf(progress) * standing.cost.abs() / standing.services.max(1) as f64;
        let threshold = -temperature * (1.0 - draft.random.f64()).ln();
        outline.entries.iter().for_each(|entry| draft.starts[entry.step as usize] = entry.start);
        draft.edited.clear();
        // The first of them is the one to make room for.
        let mut left_out = standing.unserved.clone();
        draft.random.shuffle(&mut left_out);
        let tried: Vec<Fact> = left_out.drain(..left_out.len().min(tuning::RETRIED_GOALS)).collect();
        ruin.choose(draft, outline, tried.first().copied()).into_iter().for_each(|step| draft.remove(step));
        let mut trial = Trial { checkpoint, threshold, began, queue: Vec::new(), failures: 0, wasted: 0 };
        if !draft.renew_legs() {
            self.reject(&trial);
            return;
        }
        trial.queue = self.note_pending();
        if !self.builder.mend() {
            self.reject(&trial);
            return;
        }
        self.builder.prune_auxiliaries();
        trial.queue.retain(|fact| !left_out.contains(fact));
        self.order(&mut trial.queue, tried.first());
        self.trial = Some(trial);
    }

    /// Lists the goals and the facts of progress that are lacking, and marks them as pending.
    fn note_pending(&mut self) -> Vec<Fact> {
        let Builder { draft: Draft { schedule, model, .. }, pending, flaws, .. } = &mut self.builder;
        schedule.flaws(flaws);
        let mut facts = Vec::new();
        for &step in flaws.iter() {
            let is_goal = schedule.op(step) == NONE;
            facts.extend(schedule.unmet(step).filter(|&fact| is_goal || model.is_progress(fact)));
        }
        facts.sort_unstable();
        facts.dedup();
        pending.fill(0);
        facts.iter().for_each(|&fact| pending.put(fact));
        facts
    }

    /// The queue is taken from its end.
    fn order(&mut self, queue: &mut [Fact], first: Option<&Fact>) {
        let (stages, random) = (&self.builder.draft.model.roles.stages, &mut self.builder.draft.random);
        random.shuffle(queue);
        match random.u8(..4) {
            0 => queue
                .sort_by_key(|&fact| (Reverse(stages[fact as usize].deadline), Reverse(stages[fact as usize].depth))),
            1 => queue.sort_by_key(|&fact| Reverse(stages[fact as usize].depth)),
            _ => {}
        }
        if random.u8(..4) > 0 {
            queue.sort_by_key(|fact| Some(fact) == first);
        }
    }

    fn conclude(&mut self, trial: &Trial) -> Outcome {
        self.builder.prune_auxiliaries();
        let Some(new) = self.assess() else {
            return if trial.checkpoint.is_some() { self.reject(trial) } else { Outcome::Hopeless };
        };
        let weight = |all: &[Fact]| all.iter().map(|goal| 1 + self.absences.get(goal).unwrap_or(&0)).sum::<u32>();
        let (old, is_first) = (&self.standing, trial.checkpoint.is_none());
        let is_fuller = new.unserved.len() < old.unserved.len() || weight(&new.unserved) < weight(&old.unserved);
        let is_close = weight(&new.unserved) == weight(&old.unserved) && new.energy <= old.energy + trial.threshold;
        let is_best = new.unserved.is_empty() && Score(new.cost).beats(self.best);
        if !(is_first || is_fuller || is_close || is_best) {
            return self.reject(trial);
        }
        if !is_first {
            let gain = f64::from(u8::from(is_fuller || Score(new.energy).beats(Score(old.energy))));
            self.ruin.learn(gain, self.work() - trial.began);
        }
        self.builder.draft.schedule.commit();
        std::mem::swap(&mut self.outline, &mut self.builder.outline);
        self.standing = new;
        self.count_absences();
        if self.justify_if_due() {
            self.settle(false);
        }
        if !(self.standing.unserved.is_empty() && Score(self.standing.cost).beats(self.best)) {
            return Outcome::Nothing;
        }
        self.best = Score(self.standing.cost);
        Outcome::Best(self.best)
    }

    /// `None` unless every step applies and has a time.
    fn assess(&mut self) -> Option<Standing> {
        let builder = &mut self.builder;
        builder.outline.take(&mut builder.draft);
        if builder.prune_services() {
            builder.outline.take(&mut builder.draft);
        }
        let (schedule, price) = (&mut builder.draft.schedule, builder.draft.model.roles.time_price);
        let measures = schedule.measures();
        schedule.flaws(&mut builder.flaws);
        if !measures.timely || !measures.cost.is_finite() || builder.flaws.iter().any(|&step| schedule.op(step) != NONE)
        {
            return None;
        }
        let mut unserved = Vec::from_iter(builder.flaws.iter().flat_map(|&check| schedule.conditions(check)).copied());
        unserved.sort_unstable();
        let spread =
            if builder.draft.model.timing.is_some() { builder.outline.spread() } else { builder.draft.busy as f64 };
        Some(Standing {
            unserved,
            services: builder.outline.entries.iter().filter(|entry| entry.shape.job != NONE).count(),
            cost: measures.cost,
            energy: measures.cost + tuning::SPREAD_WEIGHT * price * spread,
        })
    }

    /// Makes the present draft the accepted one.
    fn settle(&mut self, justifies: bool) {
        let builder = &mut self.builder;
        if justifies && builder.draft.model.timing.is_some() {
            builder.draft.justify();
        }
        let unfit = Standing { unserved: Vec::new(), cost: f64::INFINITY, energy: f64::INFINITY, services: 0 };
        self.standing = self.assess().unwrap_or(unfit);
        self.builder.draft.schedule.commit();
        std::mem::swap(&mut self.outline, &mut self.builder.outline);
    }

    /// Justifying schedules the whole draft anew, so it takes a part of the work that grows with its use.
    fn justify_if_due(&mut self) -> bool {
        let (work, draft, (last, interval)) = (self.work(), &mut self.builder.draft, self.justified);
        let steps = self.builder.outline.entries.len().max(self.outline.entries.len()) as u64;
        let is_due = draft.model.timing.is_some() && work - last > interval * steps;
        if is_due {
            let ([least, most], before) = (tuning::JUSTIFICATION_WORK, draft.schedule.measures().makespan);
            let gains = draft.justify() && draft.schedule.measures().makespan < before;
            self.justified = (draft.work(), if gains { interval / 4 } else { interval * 3 / 2 }.clamp(least, most));
        }
        is_due
    }

    fn reject(&mut self, trial: &Trial) -> Outcome {
        trial.checkpoint.into_iter().for_each(|checkpoint| self.builder.draft.undo(checkpoint));
        self.ruin.learn(0.0, self.work() - trial.began);
        self.count_absences();
        Outcome::Nothing
    }

    fn count_absences(&mut self) {
        self.standing.unserved.iter().for_each(|&goal| *self.absences.entry(goal).or_default() += 1);
    }
}

impl Metered for Lns<'_> {
    #[inline]
    fn work(&self) -> u64 {
        self.builder.draft.work()
    }

    fn bytes(&self) -> usize {
        self.builder.draft.effort.bytes.get() + 1000 * self.outline.entries.len()
    }
}
