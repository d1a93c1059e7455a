//! Ruins a part of the accepted draft, recreates it, and accepts the result or takes it back.
//!
//! A worse result is accepted as in simulated annealing. Goals that do not fit wait in a pool, and the longer one has
//! waited, the more its absence counts (Christiaens and Vanden Berghe 2020).

use super::draft::Checkpoint;
use super::insertion::{Builder, Insertion};
use super::outline::Outline;
use super::queue::Queue;
use super::ruin::Ruin;
use super::standing::Standing;
use crate::base::{HashMap, Score};
use crate::solve::task::Fact;
use crate::solve::tuning;

/// An attempt at a better draft.
pub(super) struct Trial {
    checkpoint: Checkpoint,
    /// By how much it may be worse.
    threshold: f64,
    began: u64,
    queue: Queue,
    failures: usize,
}

pub(super) struct Annealing<'t> {
    pub(super) builder: Builder<'t>,
    /// Of the accepted draft.
    pub(super) outline: Outline<'t>,
    pub(super) standing: Standing,
    pub(super) trial: Option<Trial>,
    ruin: Ruin,
    absences: HashMap<Fact, u32>,
    /// The first and the last work of the present cooling, and its first temperature.
    pub(super) cooling: (u64, u64, f64),
    /// The work at the last justification, and the work for each step before the next.
    justified: (u64, u64),
}

impl<'t> Annealing<'t> {
    pub(super) fn new(builder: Builder<'t>) -> Self {
        let (outline, standing, trial, absences, cooling) = Default::default();
        let justified = (0, tuning::JUSTIFICATION_WORK[0]);
        Self { builder, outline, standing, trial, ruin: Ruin::new(), absences, cooling, justified }
    }

    /// Takes jobs out, or inserts one, or judges the result. At the end of a trial it says whether that was accepted.
    pub(super) fn advance(&mut self) -> Option<bool> {
        let Some(mut trial) = self.trial.take() else { return self.begin() };
        let Some((_, insertion)) = trial.queue.advance(&mut self.builder) else { return Some(self.judge(&trial)) };
        trial.failures += usize::from(insertion == Insertion::Failed);
        let Standing { unserved, cost, correction, energy, .. } = &self.standing;
        // Insertions seldom lower the cost, and the smooth measure makes up for little.
        let most = cost - correction + trial.threshold + tuning::SPREAD_ALLOWANCE * (energy - cost);
        let is_dear =
            insertion == Insertion::Done && unserved.is_empty() && self.builder.draft.schedule.measures().cost > most;
        if is_dear || trial.failures > unserved.len().min(tuning::RETRIED_GOALS) {
            return Some(self.reject(&trial));
        }
        self.trial = Some(trial);
        None
    }

    fn begin(&mut self) -> Option<bool> {
        let Self { builder, outline, standing, ruin, cooling: (from, until, heat), .. } = self;
        let (began, draft) = (builder.draft.work(), &mut builder.draft);
        builder.weights.draw(outline.makespan, Some(&mut draft.random));
        let progress = ((began - *from) as f64 / (*until - *from).max(1) as f64).min(1.0);
        let temperature =
            *heat * tuning::COOLING.powf(progress) * standing.cost.abs() / standing.services.max(1) as f64;
        let (checkpoint, threshold) = (draft.checkpoint(), -temperature * (1.0 - draft.random.f64()).ln());
        let mut trial = Trial { checkpoint, threshold, began, queue: Queue::default(), failures: 0 };
        outline.entries.iter().for_each(|entry| draft.starts[entry.step as usize] = entry.start);
        draft.edited.clear();
        // The first of them is the one to make room for.
        let mut pool = standing.unserved.clone();
        draft.random.shuffle(&mut pool);
        let (tried, left_out) = pool.split_at(pool.len().min(tuning::RETRIED_GOALS));
        ruin.choose(draft, outline, tried.first().copied()).into_iter().for_each(|step| draft.remove(step));
        let lacking = draft.renew_legs().then(|| builder.note_pending());
        let Some(mut lacking) = lacking.filter(|_| builder.mend()) else { return Some(self.reject(&trial)) };
        builder.prune_auxiliaries();
        lacking.retain(|fact| !left_out.contains(fact));
        trial.queue = Queue::at_random(lacking, tried.first().copied(), builder.draft.model, &mut builder.draft.random);
        self.trial = Some(trial);
        None
    }

    fn judge(&mut self, trial: &Trial) -> bool {
        self.builder.prune_auxiliaries();
        let (Some(new), old) = (self.builder.assess(), &self.standing) else { return self.reject(trial) };
        let weight =
            |goal: &Fact| self.builder.draft.priority(*goal) * f64::from(1 + self.absences.get(goal).unwrap_or(&0));
        let [absent, was_absent] = [&new, old].map(|it| it.unserved.iter().map(weight).sum::<f64>());
        let is_fuller = new.loss < old.loss || absent < was_absent;
        let is_close = new.energy <= old.energy + trial.threshold || Score(new.cost).beats(Score(old.cost));
        if !(is_fuller || is_close && absent == was_absent) {
            return self.reject(trial);
        }
        let gains = is_fuller || Score(new.energy).beats(Score(old.energy));
        self.ruin.learn(gains, self.builder.draft.work() - trial.began);
        self.accept(new);
        self.count_absences();
        if self.justify_if_due() {
            self.settle();
        }
        true
    }

    fn accept(&mut self, standing: Standing) {
        self.builder.draft.schedule.commit();
        std::mem::swap(&mut self.outline, &mut self.builder.outline);
        (self.standing, self.trial) = (standing, None);
    }

    fn reject(&mut self, trial: &Trial) -> bool {
        self.builder.draft.undo(trial.checkpoint);
        self.ruin.learn(false, self.builder.draft.work() - trial.began);
        self.count_absences();
        false
    }

    fn count_absences(&mut self) {
        self.standing.unserved.iter().for_each(|&goal| *self.absences.entry(goal).or_default() += 1);
    }

    /// Makes the present draft the accepted one, and says whether it is sound. Any that is will replace one that is not.
    pub(super) fn settle(&mut self) -> bool {
        let standing = self.builder.assess();
        let is_sound = standing.is_some();
        self.accept(standing.unwrap_or(Standing { cost: f64::INFINITY, energy: f64::INFINITY, ..Standing::default() }));
        is_sound
    }

    /// Justifying schedules the whole draft anew, so it takes a part of the work that grows with its use.
    pub(super) fn justify_if_due(&mut self) -> bool {
        let (draft, (last, interval)) = (&mut self.builder.draft, self.justified);
        let steps = self.builder.outline.entries.len().max(self.outline.entries.len()) as u64;
        let is_due = draft.model.timing.is_some() && draft.work() - last > interval * steps;
        if is_due {
            let ([least, most], before) = (tuning::JUSTIFICATION_WORK, draft.schedule.measures().makespan);
            let gains = draft.justify() && draft.schedule.measures().makespan < before;
            self.justified = (draft.work(), if gains { interval / 4 } else { interval * 3 / 2 }.clamp(least, most));
        }
        is_due
    }
}
