//! The stages of a search for any plan.
//!
//! One search runs briefly on minimal tables, and settles most tasks. If it does not, mutexes, a factored graph and
//! landmarks are computed, and the whole line-up runs to the end. A plan is then polished.

use super::catalog::{Kind, Search, gbfs};
use super::polish::polish;
use super::proofs::ProofTables;
use super::run::Run;
use super::scheduler::Scheduler;
use crate::base::{Canceller, Stop, Transform, parallel};
use crate::solve::analysis::{Context, Mutexes, Tables, TaskView};
use crate::solve::search::{Config, Finding, Insertion};
use crate::solve::transform::Pruned;
use crate::solve::tuning;

/// Runs `search` if it is a satisficing one, and otherwise the portfolio. If it has pruned the task, that comes too.
pub(crate) fn find_plan<'t>(
    view: TaskView<'t>,
    search: Search,
    run: &mut Run,
) -> Result<(Finding, Option<Pruned<'t>>), Stop> {
    let (task, budget) = (view.task, run.budget);
    let mutex_work = Mutexes::work_within(task, tuning::MUTEX_WORK);
    let tables = Tables::minimal(view, budget)?;
    // A spare thread works out the mutexes meanwhile.
    let (spare, needless) = (run.threads > 1 && mutex_work > tuning::MIN_THREAD_WORK, Canceller::default());
    let ahead = || spare.then(|| Pruned::new(task, tuning::MUTEX_WORK, &budget.or_until(needless.clone())));
    let first_stage = || {
        let finding =
            search_briefly(tables.context(), search, tuning::FIRST_STAGE_WORK.of(task.size()) + mutex_work / 2, run);
        let finding = match finding {
            Ok(Finding::GaveUp)
                if search == Search::Insertion || search == Search::Auto && task.has_several_goals() =>
            {
                insert_briefly(tables.context(), run)
            }
            finding => finding,
        };
        let finding = match finding {
            Ok(Finding::GaveUp) => (run.outside_search)().map(|plan| {
                run.finder = plan.as_ref().map(|_| Search::Piecewise.name()).or(run.finder);
                plan.map_or(Finding::GaveUp, Finding::Plan)
            }),
            finding => finding,
        };
        if !matches!(finding, Ok(Finding::GaveUp)) {
            needless.cancel();
        }
        finding
    };
    let (finding, pruned) = parallel::join(spare, first_stage, ahead);
    if !matches!(finding, Ok(Finding::GaveUp)) {
        if let Ok(Finding::Plan(ops)) = &finding {
            (run.first_plan)(ops);
        }
        return Ok((polish(tables.context(), finding?, run.work, run), None));
    }
    drop(tables);
    let pruned = pruned.unwrap_or_else(|| Pruned::new(task, tuning::MUTEX_WORK, budget))?;
    Ok((second_stage(view, pruned.as_ref(), search, run)?, pruned))
}

pub(crate) fn second_stage(
    view: TaskView,
    pruned: Option<&Pruned>,
    search: Search,
    run: &mut Run,
) -> Result<Finding, Stop> {
    let Some(pruned) = pruned else {
        run.finder = Some("mutexes");
        return Ok(Finding::Exhausted);
    };
    let tables = Tables::full(pruned.view(view), &pruned.groups, run.threads, run.budget)?;
    let first_work = run.work;
    let proofs = ProofTables::default();
    let mut scheduler = line_up(tables.context(), search, run);
    if search == Search::Auto {
        proofs.add_provers(&mut scheduler, tables.context(), run);
    }
    let finding = scheduler.run(run, u64::MAX).inspect_err(|_| report_nearest(&mut scheduler, run));
    drop(scheduler);
    let finding = finding?;
    if let Finding::Plan(ops) = &finding {
        (run.first_plan)(&pruned.map_back(ops.clone()));
    }
    Ok(polish(tables.context(), finding, run.work - first_work, run).through(pruned))
}

fn report_nearest(scheduler: &mut Scheduler, run: &Run) {
    scheduler.searches().for_each(|(_, search)| search.nearest().into_iter().for_each(run.nearest));
}

fn line_up<'t>(context: Context<'t>, chosen: Search, run: &Run) -> Scheduler<'t> {
    let (mut scheduler, seed, alone) =
        (Scheduler::new(run), run.seed, matches!(chosen.kind(), Kind::Satisficing { .. }));
    for &search in Search::ALL {
        let Kind::Satisficing { share, start, .. } = search.kind() else { continue };
        let share = if alone { u64::from(search == chosen) } else { share(context) };
        if share > 0 && (alone || search != Search::Insertion || run.has_jobs) {
            scheduler.add(search.name(), share, move || start(context, seed));
        }
    }
    scheduler
}

/// Builds a draft job by job. If that misses some goals, it goes on only while it gains them quickly.
fn insert_briefly(context: Context, run: &mut Run) -> Result<Finding, Stop> {
    let (mut scheduler, seed, expanded) = (Scheduler::new(run), run.seed, run.counts.expanded);
    scheduler.add(Search::Insertion.name(), 1, move || Box::new(Insertion::new(context, seed).brief()));
    match scheduler.run(run, tuning::MAX_INSERTION_WORK) {
        Ok(Finding::GaveUp) => {
            // It expands nothing unless its first draft is complete.
            run.has_jobs = run.counts.expanded > expanded;
            Ok(Finding::GaveUp)
        }
        Err(Stop::Work) if !run.is_spent() => Ok(Finding::GaveUp),
        result => result,
    }
}

/// Searches for `allowance` work, and for longer while the estimate falls fast enough. Then it gives up.
fn search_briefly(context: Context, search: Search, allowance: u64, run: &mut Run) -> Result<Finding, Stop> {
    let (mut scheduler, seed) = (Scheduler::new(run), run.seed);
    match search.kind() {
        Kind::Satisficing { start, .. } if search != Search::Lookahead => {
            scheduler.add(search.name(), 1, move || start(context, seed))
        }
        _ if run.heeds_costs => scheduler
            .add(Search::Lookahead.name(), 1, move || gbfs(context, Config::cost_sensitive_lookahead(None), seed)),
        // Restoring conditions makes plans longer, so it waits for the second stage.
        _ => scheduler.add(Search::Lookahead.name(), 1, move || gbfs(context, Config::lookahead(), seed)),
    }
    let mut estimate = u32::MAX;
    for periods in 1..=tuning::MAX_FIRST_STAGE_PERIODS {
        // One lookahead can take several periods and end at the goal, so every period gets at least a step.
        match scheduler.run(run, (periods * (allowance / 2)).saturating_sub(run.work).max(1)) {
            Err(Stop::Work) if !run.is_spent() => {}
            result => return result.inspect_err(|_| report_nearest(&mut scheduler, run)),
        }
        let gain = std::mem::replace(&mut estimate, run.counts.best_estimate) - estimate;
        if gain.saturating_mul(tuning::FIRST_STAGE_HORIZON) < estimate.max(1) {
            break;
        }
    }
    Ok(Finding::GaveUp)
}
