//! The stages of a proof that a task with time has no plan: first without the times, and then with them.

use super::catalog::Search;
use super::run::Run;
use super::satisficing::find_plan;
use super::scheduler::Scheduler;
use crate::base::{Stop, Transform};
use crate::solve::analysis::TaskView;
use crate::solve::ground::Snaps;
use crate::solve::prove::EarliestTimes;
use crate::solve::search::Finding;
use crate::solve::task::Packing;
use crate::solve::transform::Pruned;
use crate::solve::tuning;

/// Says whether no order of the events reaches the goal, or else none in time.
pub(crate) fn refute_snaps(snaps: &Snaps, run: &mut Run) -> Result<bool, Stop> {
    run.polishes = false;
    let Some(pruned) = Pruned::new(&snaps.task, tuning::MUTEX_WORK, run.budget)? else { return Ok(true) };
    let task = pruned.task();
    match find_plan(TaskView::new(task, None), Search::Auto, run)?.0 {
        Finding::Plan(_) if !snaps.due.is_empty() => {}
        finding => return Ok(matches!(finding, Finding::Exhausted)),
    }
    let packing = &Packing::new(task, &[]);
    let mut scheduler = Scheduler::new(run);
    scheduler.add("earliest times", 1, || Box::new(EarliestTimes::new(snaps, task, packing)));
    Ok(matches!(scheduler.run(run, u64::MAX)?, Finding::Exhausted))
}
