//! Times short runs again, since one interruption can double their time. Each timing starts a new process.

use super::child;
use crate::base::Error;
use crate::front::bench::experiment::{Competitor, Experiment, Mode};
use crate::front::bench::row::Measure;
use crate::front::bench::worker::{Job, Work};

/// Several times as long as the runs that need it most, so that an interruption does not hide one of those.
const SHORT_SECONDS: f64 = 0.01;

pub(super) fn measure(job: &Job, experiment: &Experiment) -> Result<Measure, Error> {
    let first = child::run(job)?;
    let is_compared = experiment.methods.len() > 1 && experiment.mode != Mode::Episodes;
    let is_own = matches!(job.work, Work::Method(Competitor::Own(_)));
    if !is_compared
        || !is_own
        || first.seconds >= SHORT_SECONDS
        || first.cpu_seconds.is_none()
        || experiment.timings < 2
    {
        return Ok(first);
    }
    let (again, mut all) = (Job { is_only_timed: true, ..job.clone() }, vec![first.clone()]);
    for _ in 1..experiment.timings {
        all.push(child::run(&again)?);
    }
    let timings = all.iter().map(|it| it.seconds).collect();
    all.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let &Measure { seconds, wall_seconds, cpu_seconds, grounding_seconds, .. } = &all[(all.len() - 1) / 2];
    let scaled = |time: f64| (time / first.seconds.max(1e-6) * seconds * 1e6).round() / 1e6;
    let mut first_plans = Vec::from_iter(all.iter().map(|it| it.first_plan_seconds.unwrap_or(it.seconds)));
    first_plans.sort_by(f64::total_cmp);
    Ok(Measure {
        first_plan_seconds: first.first_plan_seconds.map(|_| first_plans[(all.len() - 1) / 2]),
        improvements: first.improvements.iter().map(|&(time, cost)| (scaled(time), cost)).collect(),
        seconds,
        timings,
        wall_seconds,
        cpu_seconds,
        grounding_seconds,
        ..first
    })
}
