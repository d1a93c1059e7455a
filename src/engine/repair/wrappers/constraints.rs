//! Obeys the steps to keep and to forbid, the promises and the margins, and names those at fault if there is no plan.

use crate::base::{Error, IndexMap};
use crate::check::semantics::GroundStep;
use crate::engine::planner::{DroppedGoal, Halt, Planner, Quality, Refutation};
use crate::engine::repair::job::{Attempt, Inner, Job, optional};
use crate::engine::rewrite::constraints::{Constraint, constrained, describe};
use crate::pddl::model::Problem;
use crate::pddl::plan::Step;
use crate::solve::tuning;

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    let (problem, constraints) = (planner.problem(), constraints(job, planner.problem()));
    if constraints.is_empty() {
        return inner(job, planner);
    }
    let rewrite = constrained(problem, &constraints, job.planning.epsilon)?;
    for step in &job.options.keep {
        if let Err(cause) = GroundStep::resolve(&problem.model, step) {
            return Err(Refutation::StepGone { step: step.clone().into(), cause: cause.message, is_own: false }.into());
        }
    }
    match job.repair_rewritten(problem, &rewrite, inner) {
        Err(Halt::Refuted(proof)) => Err(conflict(job, problem, constraints, proof)?.into()),
        Err(Halt::GaveUp(reason)) => Err(Halt::GaveUp(format!("{reason}; the plan was to {}", describe(&constraints)))),
        Ok(mut found) => {
            let note =
                |it: &mut DroppedGoal| it.reason = format!("{}; the plan was to {}", it.reason, describe(&constraints));
            found.solution.dropped.iter_mut().for_each(note);
            Ok(found)
        }
        attempt => attempt,
    }
}

fn constraints(job: Job, problem: &Problem) -> Vec<Constraint> {
    let mut kept = IndexMap::<_, (&Step, usize)>::default();
    job.options.keep.iter().for_each(|step| kept.entry(step.name()).or_insert((step, 0)).1 += 1);
    let had = if kept.is_empty() { Default::default() } else { job.old.places_by_name() };
    let kept = kept
        .iter()
        .map(|(name, &(step, times))| Constraint::Keep(step.clone(), had.get(name).map_or(1, Vec::len).min(times)));
    let promises = job
        .options
        .promises
        .iter()
        .map(|(goal, time)| Constraint::Promise(goal.clone(), *time, problem.world.on_clock(*time)));
    let forbidden = job.options.forbid.iter().cloned().map(Constraint::Forbid);
    kept.chain(forbidden).chain(promises).chain(job.planning.margins(problem)).collect()
}

/// Narrows the constraints down by a deletion filter: each goes if a short search refutes the others without it.
fn conflict(job: Job, problem: &Problem, mut all: Vec<Constraint>, proof: Refutation) -> Result<Refutation, Error> {
    let job = Job { budget: &job.budget.clone().with_work(tuning::CONFLICT_WORK), ..job };
    let refute = |some: &[Constraint]| match job
        .search_rewritten(&constrained(problem, some, job.planning.epsilon)?, |planner| {
            job.solve(planner, Quality::First)
        }) {
        Err(Halt::Refuted(proof)) => Ok(Some(proof)),
        attempt => optional(attempt).map(|_| None),
    };
    if let Some(proof) = refute(&[])? {
        return Ok(proof);
    }
    if refute(&all)?.is_none() {
        return Ok(Refutation::Constrained(proof.into(), all));
    }
    for at in (0..all.len()).rev() {
        let others = [&all[..at], &all[at + 1..]].concat();
        if !others.is_empty() && refute(&others)?.is_some() {
            all = others;
        }
    }
    Ok(Refutation::Conflict(all))
}
