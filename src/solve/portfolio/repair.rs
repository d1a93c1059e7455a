//! The searches that look for a good repair, as an [`Anchor`] prices it.

use super::anytime::{Wishes, keep_improving};
use super::catalog::Search;
use super::optimal::find_optimal;
use super::run::Run;
use super::satisficing::find_plan;
use crate::base::{Metered, Score, Stop, Transform};
use crate::solve::analysis::TaskView;
use crate::solve::analysis::roles::{Model, Roles};
use crate::solve::construct::{Lns, Outcome};
use crate::solve::search::Finding;
use crate::solve::task::{Fact, Op, Task};
use crate::solve::transform::{Anchor, DistanceTask, OldPlan, Weighing};
use crate::solve::tuning;

/// A plan for all the goals but some soft ones.
pub(crate) struct Reinserted {
    pub(crate) ops: Vec<Op>,
    pub(crate) missed: Vec<Fact>,
}

/// Keeps what works of `start`, inserts the jobs that are then missing, and goes on by large-neighbourhood search.
///
/// `work_for` says how much work a first plan is worth. `patience` multiplies the trials that may gain nothing.
pub(crate) fn reinsert(
    view: TaskView,
    (anchor, start): (Anchor, &[Op]),
    (work_for, patience): (impl Fn(&[Op]) -> u64, f64),
    run: &mut Run,
) -> Result<Option<Reinserted>, Stop> {
    let (task, timing, mut meter) = (&anchor.repriced(view.task), view.timing, run.budget.meter());
    let roles = view.objects.and_then(|objects| Roles::new(task, timing, objects)).filter(|it| it.has_several_jobs);
    let Some((roles, objects)) = roles.as_ref().zip(view.objects) else { return Ok(None) };
    let mut lns = Lns::new(Model { task, timing, roles, objects }, Some(anchor), run.seed);
    if !lns.salvage(start, tuning::SALVAGE_WORK.of(start.len() as u64).min(run.allowance)) {
        lns.rebuild();
    }
    lns.cool(u64::MAX, 1.0);
    let (mut best, mut deadline, mut progress) = (None::<Reinserted>, None, (0, f64::INFINITY, 0));
    let limit = run.allowance.min((tuning::MISSED_GOALS_WORK as f64 * patience.max(1.0)) as u64);
    let ended = loop {
        if let Err(stop) = run.budget.check().and_then(|()| meter.hold(task.bytes() + lns.bytes())) {
            break Err(stop);
        }
        match lns.advance() {
            Outcome::Hopeless => break Ok(()),
            Outcome::Best(_) => {
                best = Some(Reinserted { ops: lns.ops(), missed: lns.unserved().to_vec() });
                progress.0 = lns.trials;
            }
            Outcome::Nothing => {}
        }
        if let Some(first) = best.as_ref().filter(|it| deadline.is_none() && it.missed.is_empty()) {
            (run.first_plan)(&first.ops);
            let work = work_for(&first.ops);
            lns.cool(work, tuning::REPAIR_TEMPERATURE);
            deadline = Some(lns.work().saturating_add(work).min(run.allowance));
        }
        if !lns.is_building() && lns.loss() < progress.1 {
            (progress.1, progress.2) = (lns.loss(), lns.trials);
        }
        let stall = tuning::REPAIR_PATIENCE.of(lns.services() as u64) as f64;
        let (last_gain, stall) =
            if deadline.is_some() { (progress.0, stall * patience) } else { (progress.2, stall * patience.max(1.0)) };
        if lns.work() >= deadline.unwrap_or(limit) || lns.trials > 2 * last_gain + stall as u64 {
            break Ok(());
        }
    };
    run.counts.expanded += lns.trials;
    if best.is_some() { Ok(best) } else { ended.map(|()| None) }
}

/// For a task that is not made of jobs: a plan from scratch and an improvement of `plan`, both on the repriced task.
pub(crate) fn improve_repair(view: TaskView, (anchor, plan): (Anchor, &[Op]), run: &mut Run) -> Vec<Vec<Op>> {
    let view = TaskView { task: &anchor.repriced(view.task), ..view };
    let mut first = Run { allowance: run.allowance / 2, ..*run };
    let fresh = find_plan(view, Search::Auto, &mut first);
    let fresh = if let Ok((Finding::Plan(ops), _)) = fresh { Some(ops) } else { None };
    (run.work, run.counts) = (first.work, first.counts);
    let wishes = Wishes { ceiling: Score::WORST, goes_on: true, found: &|_| {}, bounded: &|_| {} };
    // A limit that cuts in now only leaves the plan as it is.
    let improved = keep_improving((view, None), plan, &wishes, run).ok().map(|it| it.ops);
    fresh.into_iter().chain(improved).collect()
}

/// A* for the best repair among those that beat `bound`, in a task without time.
pub(crate) fn find_best_repair(
    task: &Task,
    (old, weighing): (&OldPlan, Weighing),
    bound: Score,
    run: &mut Run,
) -> Result<Finding, Stop> {
    run.budget.meter().afford(3 * task.bytes())?;
    let compiled = DistanceTask::new(task, old, weighing);
    let rest = Score(bound.0 - weighing.change * f64::from(compiled.lost));
    if !Score(0.0).beats(rest) && !weighing.counts_metric {
        return Ok(Finding::Exhausted);
    }
    let finding = find_optimal(compiled.task(), rest, Search::AStar, &mut Default::default(), run)?;
    Ok(finding.unwrap_or(Finding::GaveUp).through(&compiled))
}
