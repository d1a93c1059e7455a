//! Leaves the near future as it is, and mends the plan from then on.

use crate::base::Error;
use crate::check::validate::Actor;
use crate::engine::planner::{Planner, Refutation};
use crate::engine::repair::job::{Attempt, Inner, Job};
use crate::engine::rewrite::interruption::AfterStart;
use crate::pddl::plan::Step;

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    if job.options.freeze == 0.0 {
        return inner(job, planner);
    }
    let (problem, epsilon) = (planner.problem(), job.planning.epsilon);
    let (later, rest) = match AfterStart::frozen(problem, job.old, job.options.freeze, epsilon, job.budget) {
        Ok(split) => split,
        Err(Error::Input(faults)) => {
            // The message would number the steps from now, and the flaws are reported anyway.
            let cause = match job.checked.flaws.first().map(|flaw| flaw.0.actor) {
                Some(Actor::Step(at)) => {
                    format!("{} cannot run", Step { time: None, duration: None, ..job.old.steps[at].clone() })
                }
                Some(Actor::Running(_)) => "a running action cannot finish".into(),
                _ => faults.into_iter().map(|it| it.message).collect(),
            };
            return Err(Refutation::FrozenPartFails(cause).into());
        }
        Err(other) => return Err(other.into()),
    };
    let start = job.start.map(|plan| later.map_forward(plan));
    Job { old: &rest, start: start.as_ref(), ..job }.repair_rewritten(problem, &later, inner)
}
