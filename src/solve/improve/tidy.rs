//! Removes the useless steps of a plan.

use super::merge;
use crate::base::{Meter, Score};
use crate::solve::analysis::TaskView;
use crate::solve::schedule::Schedule;
use crate::solve::search::Scored;
use crate::solve::task::Op;

/// `None` unless the steps can be taken and scheduled, and reach the goal.
pub(crate) fn score_of(view: TaskView, ops: &[Op]) -> Option<Score> {
    Schedule::new(view.task, view.timing, ops).score()
}

/// If a limit cuts in, that only leaves the plan longer.
pub(crate) fn tidied(view: TaskView, ops: Vec<Op>, allowance: u64, meter: &mut Meter) -> Option<Scored> {
    let mut schedule = Schedule::new(view.task, view.timing, &ops);
    let mut score = schedule.score()?;
    let mut is_no_worse =
        |schedule: &mut Schedule| schedule.score().filter(|new| !score.beats(*new)).map(|new| score = new).is_some();
    if let Some(merged) = merge::merged(view.task, &ops, meter).ok().filter(|merged| merged.len() < ops.len()) {
        let mut shorter = Schedule::new(view.task, view.timing, &merged);
        if is_no_worse(&mut shorter) {
            schedule = shorter;
        }
    }
    let _ = schedule.eliminate(allowance, meter, |_| true, |schedule, _| is_no_worse(schedule));
    Some(Scored { score, ops: schedule.ops() })
}
