//! Completes a draft, by inserting the goals in order of urgency.
//!
//! When one does not fit, a few trials make room for it at once, while the draft is small and has slack to spare.

use super::annealing::Annealing;
use super::insertion::Insertion;
use super::queue::Queue;
use crate::solve::analysis::roles::Model;
use crate::solve::task::timing::NEVER;
use crate::solve::task::{Bits, Fact};
use crate::solve::tuning;

pub(super) struct Drafting {
    queue: Queue,
    /// The work of the insertions that have met a goal, of those that have not, and of the trials.
    useful: u64,
    wasted: u64,
    mending: u64,
    /// The trials that are left for the goal that failed last.
    trials: u32,
    /// Later goals fill the time before a deadline, so trials for such a goal go on after each of them.
    misses_a_deadline: bool,
}

pub(super) enum Drafted {
    NotYet,
    /// Every goal has had its turn, and the draft is the accepted one.
    Done,
    /// So much fails that the task does not seem to consist of jobs.
    Hopeless,
}

impl Drafting {
    /// It completes the present draft, in which no step may have a flaw.
    pub(super) fn new(annealing: &mut Annealing) -> Self {
        annealing.trial = None;
        let (makespan, builder) = (annealing.outline.makespan, &mut annealing.builder);
        let model = builder.draft.model;
        // The steps that are there already have earned credit.
        let useful = tuning::SALVAGED_STEP_WORK * builder.draft.anchor.map_or(0, |it| it.old.ops.len() as u64);
        builder.postponed.fill(0);
        builder.outline.entries.clear();
        let mut queue = Queue::by_urgency(builder.note_pending(), model, &mut builder.draft.random);
        queue.facts.sort_by_cached_key(|&goal| builder.draft.priority(goal).to_bits());
        builder.weights.draw(makespan, (makespan > 0).then_some(&mut builder.draft.random));
        queue.facts.iter().for_each(|&goal| builder.postponed.put(goal));
        Self { queue, useful, wasted: 0, mending: 0, trials: 0, misses_a_deadline: false }
    }

    pub(super) fn advance(&mut self, annealing: &mut Annealing) -> Drafted {
        let (before, model) = (annealing.builder.draft.work(), annealing.builder.draft.model);
        if self.trials > 0 {
            self.make_room(annealing);
            self.mending += annealing.builder.draft.work() - before;
            return Drafted::NotYet;
        }
        let builder = &mut annealing.builder;
        let Some((goal, insertion)) = self.queue.advance(builder) else {
            builder.prune_auxiliaries();
            annealing.justify_if_due();
            return if annealing.settle() { Drafted::Done } else { Drafted::Hopeless };
        };
        builder.postponed.discard(goal);
        builder.draft.schedule.commit();
        builder.draft.edited.clear();
        // Steps towards an amount that jobs share are no job, and may go on for long.
        let is_waste =
            insertion == Insertion::Failed || model.task.comparison(goal).is_some() && !model.is_progress(goal);
        *if is_waste { &mut self.wasted } else { &mut self.useful } += builder.draft.work() - before;
        // A repair has found jobs in place, and has little else to turn to.
        let is_repair = builder.draft.anchor.is_some();
        match insertion {
            _ if self.wasted > self.useful / 2 + tuning::TOLERATED_WASTE.of(model.task.size()) && !is_repair => {
                return Drafted::Hopeless;
            }
            Insertion::Done => _ = annealing.justify_if_due(),
            Insertion::Failed => self.misses_a_deadline |= has_deadline(model, goal),
            Insertion::Needless => {}
        }
        let needs_room = insertion == Insertion::Failed || insertion == Insertion::Needless && self.misses_a_deadline;
        if needs_room && self.has_credit() && annealing.settle() {
            self.trials = tuning::TRIALS_PER_FAILURE;
        }
        Drafted::NotYet
    }

    fn has_credit(&self) -> bool {
        self.mending + self.wasted < self.useful
    }

    fn make_room(&mut self, annealing: &mut Annealing) {
        if annealing.advance().is_some() {
            let goes_on = !annealing.standing.unserved.is_empty() && self.has_credit();
            self.trials = if goes_on { self.trials - 1 } else { 0 };
            if self.trials == 0 {
                let model = annealing.builder.draft.model;
                self.misses_a_deadline = annealing.standing.unserved.iter().any(|&goal| has_deadline(model, goal));
                annealing.builder.note_pending();
                annealing.builder.weights.draw(0, None);
            }
        }
    }
}

fn has_deadline(model: Model, goal: Fact) -> bool {
    model.roles.stages.get(goal as usize).is_some_and(|stage| stage.deadline < NEVER)
}
