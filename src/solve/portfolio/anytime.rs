//! Improves a plan in rounds. The methods exchange their best plans after each, and those that have gained get more of
//! the next. Without time, A* takes part for a lower bound and a proof.

use super::catalog::Search;
use super::improvers::{METHODS, exchange, improvers};
use super::optimal::OptimalSearches;
use super::run::Run;
use super::scheduler::Scheduler;
use super::spare_threads::SpareThreads;
use crate::base::{Score, Stop, Transform};
use crate::solve::analysis::{Tables, TaskView};
use crate::solve::improve::tidied;
use crate::solve::search::astar::{AStarTables, prices_or_refusal};
use crate::solve::search::{Finding, Scored};
use crate::solve::task::Op;
use crate::solve::transform::Pruned;
use crate::solve::tuning;
use std::cell::OnceCell;

/// Among the methods.
const REINSERTION_PLACE: usize = 0;
const BOUNDED_PLACE: usize = 1;

/// What the caller wants. Scores are those of the task.
pub(crate) struct Wishes<'a> {
    /// Only plans that beat this are of use, and a proof need rule out no others.
    pub(crate) ceiling: Score,
    /// Whether a plan that beats the ceiling is still improved.
    pub(crate) goes_on: bool,
    /// Hears of each plan that may be the best yet. That depends on real time, but the result does not.
    pub(crate) found: &'a (dyn Fn(&[Op]) + Sync),
    /// Hears that no plan beats a score.
    pub(crate) bounded: &'a dyn Fn(Score),
}

pub(crate) struct Improved {
    pub(crate) ops: Vec<Op>,
    /// Whether it is proved that no plan beats both it and the ceiling.
    pub(crate) is_proved: bool,
    /// The limit that ended the search, if one did.
    pub(crate) stop: Option<Stop>,
}

/// Goes on until the budget ends or nothing is left to try. `pruned` is the task after the analysis of its mutexes,
/// if the search for a first plan has got that far.
pub(crate) fn keep_improving<'t>(
    (whole, pruned): (TaskView<'t>, Option<Pruned<'t>>),
    plan: &[Op],
    wishes: &Wishes,
    run: &mut Run,
) -> Result<Improved, Stop> {
    let (budget, unchanged) = (run.budget, Improved { ops: plan.to_vec(), is_proved: false, stop: None });
    let pruned =
        pruned.map_or_else(|| Pruned::new(whole.task, tuning::ANYTIME_MUTEX_WORK, budget), |it| Ok(Some(it)))?;
    let Some(pruned) = pruned else { return Ok(unchanged) };
    let (view, astar_tables) = (pruned.view(whole), OnceCell::new());
    let tables = Tables::full(view, &pruned.groups, run.threads, budget)?;
    let tidy = |ops| tidied(view, ops, tuning::ANYTIME_TIDYING_WORK, &mut budget.meter());
    let Some(mut best) = pruned.map_forward(plan).and_then(tidy) else { return Ok(unchanged) };
    let (report, began) = (wishes.found, run.work);
    let found = |plan: &Scored| report(&pruned.map_back(plan.ops.clone()));
    found(&best);
    let mut allowance = tuning::FIRST_ANYTIME_ROUND;
    let mut scheduler = improvers(&METHODS, tables.context(), (&best, allowance), &found, run);
    let (mut spare, mut credits) = (SpareThreads::new(tables.context(), &found, run), Credits::default());
    let (mut proof_waits, mut proof) = (view.timing.is_none(), None);
    loop {
        // Once a search below the best cost has run out of states, only the proof is left to do.
        let is_exhausted = scheduler.has_given_up(BOUNDED_PLACE);
        if is_exhausted {
            (0..METHODS.len()).for_each(|place| scheduler.dismiss(place));
        }
        let is_urgent = is_exhausted || !best.score.beats(wishes.ceiling);
        if proof_waits && (is_urgent || allowance >= tuning::PROOF_DELAY.of(view.task.size())) {
            proof_waits = false;
            // A limit that cuts in now is met again in the round.
            if let Ok(Ok(prices)) =
                prices_or_refusal(view.task, run.allowance.saturating_sub(run.work), &mut budget.meter())
                && let Ok(tables) = AStarTables::new(view, prices, Some(&pruned.groups), budget)
            {
                let bound = if wishes.ceiling.beats(best.score) { wishes.ceiling } else { best.score };
                let tables = astar_tables.get_or_init(|| tables);
                proof = Some(OptimalSearches::add(&mut scheduler, tables, bound, Search::AStar, run));
            }
        }
        let chains = if is_exhausted { 0 } else { credits.chains(run.threads) };
        let result = spare.beside(chains, &best, run, |run| scheduler.run(run, allowance));
        credits.reward(&mut scheduler, best.score);
        exchange(&mut scheduler, &mut best);
        if let Some(proof) = &proof {
            (wishes.bounded)(proof.lower_bound(&mut scheduler));
            let room = if is_urgent {
                usize::MAX
            } else {
                tuning::PROOF_BYTES + (run.work - began) as usize / tuning::WORK_PER_PROOF_BYTE
            };
            proof.favour_highest_bound(&mut scheduler, room);
        }
        let (ops, is_proved, stop) = match result {
            Ok(Finding::Plan(ops)) => (ops, true, None),
            Ok(Finding::Exhausted) => (best.ops, true, None),
            Ok(Finding::GaveUp) => (best.ops, false, None),
            Err(_) if !wishes.goes_on && best.score.beats(wishes.ceiling) => (best.ops, false, None),
            Err(Stop::Work) if !run.is_spent() => {
                allowance = allowance.saturating_mul(2).min(tuning::MAX_ANYTIME_ROUND);
                continue;
            }
            Err(stop) => (best.ops, false, Some(stop)),
        };
        return Ok(Improved { ops: pruned.map_back(ops), is_proved, stop });
    }
}

/// By method: its part in the recent gains for work.
#[derive(Default)]
struct Credits([f64; METHODS.len()]);

impl Credits {
    /// Sets the shares of the next round. `before` is the best score before the last one.
    fn reward(&mut self, scheduler: &mut Scheduler, before: Score) {
        let (mut gains, mut shares) = ([0.0; METHODS.len()], METHODS.map(|method| method.share));
        for (place, search) in scheduler.searches().take_while(|search| search.0 < METHODS.len()) {
            shares[place] += if search.suits_the_task() { tuning::FITTING_SHARE } else { 0 };
            let better = search.best().filter(|plan| plan.score.beats(before));
            better.into_iter().for_each(|plan| gains[place] = (before.0 - plan.score.0).min(f64::MAX / 8.0));
        }
        let total: f64 = gains.iter().sum();
        let kept = if total > 0.0 { tuning::CREDIT_AFTER_GAIN } else { tuning::CREDIT_AFTER_NO_GAIN };
        for (place, (credit, gain)) in self.0.iter_mut().zip(gains).enumerate() {
            *credit = kept * *credit + if gain > 0.0 { (1.0 - kept) * gain / total } else { 0.0 };
            scheduler.set_share(place, shares[place] + (*credit * tuning::EARNED_SHARE) as u64);
        }
    }

    /// The threads that run large-neighbourhood searches of their own: all but one while that method leads, and
    /// otherwise those that the scheduler has no search for.
    fn chains(&self, threads: usize) -> usize {
        let leads = self.0.iter().all(|&credit| credit <= self.0[REINSERTION_PLACE]);
        threads.saturating_sub(if leads { 1 } else { METHODS.len() })
    }
}
