//! Shares work among the methods that improve a plan: briefly for a first plan, or round after round.

use super::catalog::Search;
use super::optimal::{add_optimal, favour_highest_bound};
use super::run::Run;
use super::scheduler::Scheduler;
use crate::base::{Stop, Transform};
use crate::solve::analysis::{Context, Tables, TaskView};
use crate::solve::improve::{Improver, Method, Reinsertion, RestartingWastar, Retries, Shortcuts, Windows, tidied};
use crate::solve::search::astar::{AStarTables, prices_or_refusal};
use crate::solve::search::{Finding, Scored};
use crate::solve::task::Op;
use crate::solve::transform::Pruned;
use crate::solve::tuning;
use std::cell::OnceCell;

/// A name, a share and a constructor, which gives `None` where the method does not apply.
type Row = (&'static str, u64, for<'t> fn(Context<'t>, u64) -> Option<Box<dyn Method<'t> + 't>>);

// Shortcuts and weighted A* hold memory in proportion to their work, and all the searches are in memory at once.
const SHORTCUTS: Row = ("shortcuts", tuning::IMPROVER_SHARE / 4, |_, _| Some(Box::new(Shortcuts::default())));
const RETRIES: Row = ("retries", tuning::IMPROVER_SHARE / 2, |_, _| Some(Box::new(Retries::new(false, u32::MAX))));
const LOOKAHEAD_RETRIES: Row =
    ("lookahead retries", tuning::IMPROVER_SHARE / 2, |_, _| Some(Box::new(Retries::new(true, u32::MAX))));
const BOUNDED: Row =
    ("restarting wastar", tuning::IMPROVER_SHARE / 2, |_, _| Some(Box::new(RestartingWastar::default())));
const WINDOWS: Row = ("windows", tuning::IMPROVER_SHARE, |_, _| Some(Box::new(Windows::default())));
const REINSERTION: Row =
    ("reinsertion", 100 * tuning::IMPROVER_SHARE, |it, seed| Some(Box::new(Reinsertion::new(it, seed, 3, false)?)));
const DRAFT_AND_REINSERTION: Row =
    (REINSERTION.0, 1, |it, seed| Some(Box::new(Reinsertion::new(it, seed, 1.0 as u32, true)?)));
const BRIEF_REINSERTION: Row =
    (REINSERTION.0, 1, |it, seed| Some(Box::new(Reinsertion::new(it, seed, 1.0 as u32 - 1, true)?)));
const ANYTIME: &[Row] = &[REINSERTION, SHORTCUTS, RETRIES, LOOKAHEAD_RETRIES, BOUNDED, WINDOWS];
const FEW_RETRIES: Row = (RETRIES.0, 1, |_, _| Some(Box::new(Retries::new(false, tuning::MAX_POLISH_RETRIES))));
const FEW_LOOKAHEAD_RETRIES: Row =
    (LOOKAHEAD_RETRIES.0, 1, |_, _| Some(Box::new(Retries::new(true, tuning::MAX_POLISH_RETRIES))));

/// Improvers that all start from `best`, and whose first periods add up to `allowance`.
fn improvers<'t>(
    rows: &[Row],
    context: Context<'t>,
    (best, allowance): (&Scored, u64),
    found: &'t (dyn Fn(&Scored) + Sync),
    run: &Run<'t>,
) -> Scheduler<'t> {
    let (mut scheduler, shares) = (Scheduler::new(run), rows.iter().map(|row| row.1).sum::<u64>());
    for (&(name, share, method), place) in rows.iter().zip(0..) {
        let start = (allowance.div_ceil(shares) * share, run.seed.wrapping_add(place));
        let Some(method) = method(context, start.1) else { continue };
        let improver = Improver::new(method, context, best.clone(), start, run.budget, found);
        scheduler.add(name, share, || Box::new(improver));
    }
    scheduler
}

/// Makes `best` the best of all their plans, the first among equals, and tells each of it.
fn exchange(scheduler: &mut Scheduler, best: &mut Scored) {
    for (_, _, search) in scheduler.searches() {
        search.best().filter(|plan| plan.score.beats(best.score)).inspect(|plan| best.clone_from(plan));
    }
    scheduler.searches().for_each(|(_, _, search)| search.learn(best));
}

/// Spends on a first plan about as much again as the `work` that finding it took.
pub(super) fn polish(context: Context, finding: Finding, work: u64, run: &Run) -> Finding {
    let (Finding::Plan(ops), true) = (&finding, run.polishes) else { return finding };
    let TaskView { task, timing, .. } = context.view;
    let Some(mut best) =
        tidied(context.view, ops.clone(), tuning::FIRST_TIDYING_WORK + work / 2, &mut run.budget.meter())
    else {
        return finding;
    };
    let allowance = (work / 2 + tuning::POLISH_WORK.of(task.size())).min(tuning::MAX_POLISH_WORK);
    let allowance = allowance + if timing.is_some() { tuning::TEMPORAL_POLISH_WORK } else { 0 };
    // Returns the work that is left, and whether it has gained anything.
    let mut spend = |rows: &[Row], period: u64, allowance: u64| {
        let (mut run, before) = (Run { allowance, work: 0, report: &|_| {}, ..*run }, best.score);
        let mut scheduler = improvers(rows, context, (&best, period), &|_| {}, &run);
        // A limit that cuts in now only leaves the plan as it is.
        let _ = scheduler.run(&mut run, allowance);
        exchange(&mut scheduler, &mut best);
        (allowance.saturating_sub(run.work), best.score.beats(before))
    };
    let is_inserted = run.finder == Some(Search::Insertion.name());
    if timing.is_some() || task.cost.iter().any(|cost| *cost != task.cost[0]) {
        let row = if is_inserted { BRIEF_REINSERTION } else { DRAFT_AND_REINSERTION };
        if spend(&[row], 2 * allowance, tuning::MAX_REINSERTION_WORK).1 || is_inserted {
            return Finding::Plan(
                tidied(context.view, best.ops.clone(), allowance, &mut run.budget.meter()).unwrap_or(best).ops,
            );
        }
        // On a small task the retries leave work over, and a systematic search makes better use of it.
        let (unused, _) = spend(&[FEW_RETRIES, FEW_LOOKAHEAD_RETRIES], 2 * allowance, 2 * allowance);
        if unused > 0 {
            spend(&[BOUNDED], unused, unused);
        }
    }
    spend(&[SHORTCUTS], allowance / 2, allowance / 2);
    Finding::Plan(best.ops)
}

/// Improves a plan until the budget ends or nothing is left to try, and tells `found` of each plan that may be the
/// best yet. That depends on real time, but the result does not: the best plan, and whether it is proved optimal.
pub(crate) fn keep_improving(
    view: TaskView,
    plan: &[Op],
    run: &mut Run,
    found: &(dyn Fn(&[Op]) + Sync),
) -> Result<(Vec<Op>, bool), Stop> {
    let budget = run.budget;
    let Some(pruned) = Pruned::new(view.task, tuning::MUTEX_WORK, budget)? else { return Ok((plan.to_vec(), false)) };
    let (view, astar_tables) = (pruned.view(view), OnceCell::new());
    let tables = Tables::full(view, &pruned.groups, run.threads, budget)?;
    let start =
        pruned.map_forward(plan).and_then(|ops| tidied(view, ops, tuning::ANYTIME_TIDYING_WORK, &mut budget.meter()));
    let Some(mut best) = start else { return Ok((plan.to_vec(), false)) };
    let found = |plan: &Scored| found(&pruned.map_back(plan.ops.clone()));
    found(&best);
    let mut allowance = tuning::FIRST_ANYTIME_ROUND;
    let mut scheduler = improvers(ANYTIME, tables.context(), (&best, allowance), &found, run);
    let mut proof_waits = view.timing.is_none();
    loop {
        // Once a search below the best cost has run out of states, only the proof is left to do.
        let is_exhausted = scheduler.has_given_up(BOUNDED.0);
        if is_exhausted {
            scheduler.retain(|name| ANYTIME.iter().all(|row| row.0 != name));
        }
        if proof_waits && (is_exhausted || allowance >= tuning::PROOF_DELAY.of(view.task.size())) {
            proof_waits = false;
            if let Ok(prices) = prices_or_refusal(view.task, &mut budget.meter())?
                && let Ok(tables) = AStarTables::new(view, prices, Some(&pruned.groups), budget)
            {
                add_optimal(&mut scheduler, astar_tables.get_or_init(|| tables), best.score, Search::AStar, run);
            }
        }
        let ended = match scheduler.run(run, allowance) {
            Ok(Finding::Plan(ops)) => return Ok((pruned.map_back(ops), true)),
            Ok(Finding::Exhausted) => return Ok((pruned.map_back(best.ops), true)),
            Ok(Finding::GaveUp) => true,
            Err(Stop::Work) => run.is_spent(),
            Err(stop) => return Err(stop),
        };
        exchange(&mut scheduler, &mut best);
        if ended {
            return Ok((pruned.map_back(best.ops), false));
        }
        favour_highest_bound(&mut scheduler);
        allowance = allowance.saturating_mul(2).min(tuning::MAX_ANYTIME_ROUND);
    }
}
