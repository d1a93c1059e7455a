//! Cuts running actions short, where the user allows it and no plan is found without.

use crate::base::arithmetic::difference;
use crate::base::{Stop, Transform};
use crate::check::validate::{Actor, FlawKind};
use crate::engine::planner::{Halt, Planner};
use crate::engine::repair::job::{Attempt, Checked, Found, Inner, Job, optional};
use crate::engine::repair::{BailOut, RepairOptions};
use crate::engine::rewrite::interruption::AfterStart;
use crate::pddl::model::Problem;
use crate::pddl::plan::Step;
use crate::solve::tuning;

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    let mut choices = choices(job.options, planner.problem(), job.checked);
    if choices.iter().all(Vec::is_empty) {
        return inner(job, planner);
    }
    if !job.priorities.is_empty() {
        // A bail-out comes before a lost goal.
        let budget = &job.budget.with_work_at_most(tuning::ALL_GOALS_WORK);
        if let Some(found) = optional(wrap(Job { priorities: &[], budget, ..job }, planner, inner))? {
            return Ok(found);
        }
    }
    let mut reasons = Vec::new();
    for budget in [&job.budget.with_work_at_most(tuning::FIRST_BAIL_OUT_WORK), job.budget] {
        let job = Job { budget, ..job };
        for exits in std::mem::take(&mut choices) {
            match if exits.is_empty() { inner(job, planner) } else { after(&exits, job, planner.problem(), inner) } {
                Err(Halt::Stopped(Stop::Work)) => choices.push(exits),
                Err(Halt::Refuted(proof)) => reasons.push(format!("{}, {proof}", described(&exits))),
                Err(Halt::GaveUp(reason)) => reasons.push(format!("{}, {reason}", described(&exits))),
                attempt => return attempt.map(|found| Found { minimal: false, is_best: false, ..found }),
            }
        }
    }
    // Not every set of exits is tried, so this is no proof.
    Err(if choices.is_empty() { Halt::GaveUp(reasons.join("; ")) } else { Stop::Work.into() })
}

/// Starts the bail-outs now, and mends the plan from just after that.
fn after(exits: &[&BailOut], job: Job, problem: &Problem, inner: Inner) -> Attempt {
    // An exit that the old plan has is a step kept, and any other is a step added.
    let (mut old, mut options, mut charged) = (job.old.clone(), job.options.clone(), 0);
    for BailOut { instead, .. } in exits {
        if let Some(pattern) = job.options.ban_on(instead) {
            return Err(Halt::GaveUp(format!("no plan can do without {pattern}")));
        }
        options.keep.retain(|step| step.name() != instead.name());
        match old.steps.iter().position(|step| step.name() == instead.name()) {
            Some(at) => drop(old.steps.remove(at)),
            None => charged += 1,
        }
    }
    if let Some(most) = options.max_distance.filter(|&most| charged > most) {
        return Err(Halt::GaveUp(format!("no plan meets the bound of {most} on distance")));
    }
    let (interrupted, first): (Vec<Step>, Vec<_>) = exits.iter().map(|it| (it.running.clone(), &it.instead)).unzip();
    let now = problem.without(&interrupted);
    let later = AfterStart::new(&now, &first, job.planning.epsilon, job.budget).map_err(Halt::GaveUp)?;
    options.max_cost = options.max_cost.map(|most| difference(now.cost_on_clock(most), later.task().cost_so_far()));
    let retime = charged < exits.len() && !old.steps.is_empty();
    let start = job.start.map(|plan| later.map_forward(plan));
    let found = Job { old: &old, options: &options, charged, retime, start: start.as_ref(), ..job }
        .repair_rewritten(&now, &later, inner)?;
    match job.options.overspend(&now, &found.solution) {
        Some(reason) => Err(Halt::GaveUp(reason)),
        None => Ok(Found { interrupted, ..found }),
    }
}

fn described(exits: &[&BailOut]) -> String {
    let steps: Vec<String> = exits.iter().map(|exit| exit.instead.to_string()).collect();
    match &steps[..] {
        [] => "if the running actions finish".into(),
        [step] => format!("after the bail-out {step}"),
        _ => format!("after the bail-outs {}", steps.join(" and ")),
    }
}

/// The sets of exits to try, the smallest first. An action whose invariant is already false has to be left.
fn choices<'a>(options: &'a RepairOptions, problem: &Problem, checked: &Checked) -> Vec<Vec<&'a BailOut>> {
    let is_violated = |exit: &&BailOut| {
        let actor = problem.running_index(&exit.running).map(Actor::Running);
        let mut own = checked.flaws.iter().filter(|flaw| Some(flaw.0.actor) == actor);
        own.any(|flaw| flaw.kind() == FlawKind::Invariant && flaw.time() == Some(0.0))
    };
    // Of several exits from one action, the first counts.
    let one_each = |exits: &mut dyn Iterator<Item = &'a BailOut>| {
        let mut exits: Vec<&BailOut> = exits.collect();
        exits.sort_by(|a, b| a.running.name().cmp(&b.running.name()));
        exits.dedup_by(|a, b| a.running.name() == b.running.name());
        exits
    };
    let running = || options.bail_outs.iter().filter(|exit| problem.running_index(&exit.running).is_some());
    let all = || options.abandoned.iter().chain(running());
    let forced = || options.abandoned.iter().chain(running().filter(is_violated));
    let one_more = all().map(|exit| one_each(&mut [exit].into_iter().chain(forced())));
    let mut choices = Vec::new();
    for choice in [one_each(&mut forced())].into_iter().chain(one_more).chain([one_each(&mut all())]) {
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    choices
}
