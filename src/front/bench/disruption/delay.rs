//! Lost time, in whichever way the task can feel it.

use super::scene::{Change, Scene, tidy};
use crate::base::Decimal;

/// Timed changes draw nearer. Without any, the next step starts late.
pub(super) fn delay(scene: &mut Scene, percent: u32) -> Change {
    let time = time_lost(scene, percent).ok_or("the task has no time")?;
    if !scene.problem.world.timed.is_empty() {
        scene.wait(time);
        return Ok(format!("the clock ran on by {}", Decimal(time)));
    }
    let next = scene.plan.steps.first_mut().ok_or("no step is left to delay")?;
    next.time = Some(tidy(next.time.unwrap_or(0.0) + time));
    let change = format!("{next} starts {} late", Decimal(time));
    scene.plan.steps.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)));
    Ok(change)
}

/// A share of the time that the plan still takes.
pub(in crate::front::bench) fn time_lost(scene: &Scene, percent: u32) -> Option<f64> {
    Some((scene.problem.validate(&scene.plan).makespan()? * f64::from(percent) * 10.0).ceil() / 1000.0)
}
