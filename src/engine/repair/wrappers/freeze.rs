//! Leaves the near future as it is, and mends the plan from then on.

use crate::base::Error;
use crate::check::validate::{Actor, Flaw};
use crate::engine::planner::{Planner, Refutation};
use crate::engine::repair::job::{Attempt, Inner, Job};
use crate::engine::rewrite::interruption::AfterStart;
use crate::pddl::plan::{Plan, Step};

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    if job.options.freeze == 0.0 {
        return inner(job, planner);
    }
    let (problem, epsilon) = (planner.problem(), job.planning.epsilon);
    let (later, rest) = match AfterStart::frozen(problem, job.old, job.options.freeze, epsilon, job.budget) {
        Ok(split) => split,
        Err(Error::Input(faults)) => {
            // The message would number the steps from now.
            let cause = job.checked.flaws.first().and_then(|flaw| described(flaw, job.old));
            let cause = cause.unwrap_or_else(|| faults.into_iter().map(|it| it.message).collect());
            return Err(Refutation::FrozenPartFails(cause).into());
        }
        Err(other) => return Err(other.into()),
    };
    let start = job.start.map(|plan| later.map_forward(plan));
    Job { old: &rest, start: start.as_ref(), ..job }.repair_rewritten(problem, &later, inner)
}

fn described(flaw: &Flaw, old: &Plan) -> Option<String> {
    let need = flaw.0.condition.as_ref().map_or(String::new(), |condition| format!(" without {condition}"));
    match flaw.0.actor {
        Actor::Step(at) => {
            Some(format!("{} cannot run{need}", Step { time: None, duration: None, ..old.steps[at].clone() }))
        }
        Actor::Running(_) => Some(format!("a running action cannot finish{need}")),
        _ => None,
    }
}
