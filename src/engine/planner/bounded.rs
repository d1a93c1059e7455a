//! Once nothing improves a plan any further, a bound on cost is written into the problem. A search of that can prove
//! more, and can split actions that the first plan took whole.

use super::call::{Call, Halt};
use super::options::{Options, Quality};
use super::outcome::{Solution, Statistics};
use super::refutation::Refutation;
use crate::base::{Budget, Error, Transform};
use crate::engine::rewrite::cost_bound::bounded;
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::Plan;
use crate::solve::portfolio::Search;
use crate::solve::tuning;

type Answer = Result<Solution, Halt>;

/// `solve` answers another problem, and says what that took.
pub(super) fn go_on(
    call: &mut Call,
    first: Answer,
    solve: impl Fn(Problem, Options, &Budget) -> (Answer, Statistics),
) -> Answer {
    let budget = call.budget;
    let mut best = match (first, call.max_cost) {
        (Err(Halt::TooDear(missed)), Some(most)) => match plan_within(call, most, budget, &solve) {
            Ok(plan) => {
                accept(call, plan, call.statistics.missed.and_then(|it| it.bound))?.ok_or(Halt::TooDear(missed))?
            }
            Err(Halt::Refuted(_)) => return Err(Refutation::Unmet(missed).into()),
            Err(Halt::GaveUp(_)) => return Err(Halt::TooDear(missed)),
            Err(halt) => return Err(halt),
        },
        (first, _) => first?,
    };
    call.statistics.missed = None;
    // A limit on work has been used up, or would be spent again.
    if call.options.quality != Quality::Anytime || !call.problem.is_temporal() || budget.work_limit().is_some() {
        return Ok(best);
    }
    let (brief, weight) =
        (budget.clone().with_work(tuning::BOUNDED_PROBLEM_WORK), Objective::of(call.problem).metric_weight());
    while let Some(cost) = best.cost.filter(|_| !best.optimal && budget.check().is_ok()) {
        let most = cost - weight * (tuning::BOUNDED_PROBLEM_GAIN * cost.abs()).max(3.0 * call.options.epsilon);
        if best.bound.is_some_and(|bound| Objective::of(call.problem).misses(Some(bound), most)) {
            break;
        }
        call.max_cost = Some(most);
        match plan_within(call, most, &brief, &solve).and_then(|plan| accept(call, plan, best.bound)) {
            Ok(Some(better)) => best = better,
            Err(Halt::Failed(error @ Error::Internal(_))) => return Err(error.into()),
            Ok(None) | Err(_) => break,
        }
    }
    Ok(best)
}

/// `Halt::Refuted` means that there is no plan within the bound.
fn plan_within(
    call: &mut Call,
    most: f64,
    budget: &Budget,
    solve: &impl Fn(Problem, Options, &Budget) -> (Answer, Statistics),
) -> Result<Plan, Halt> {
    let gave_up = || Halt::GaveUp(String::new());
    let rewrite = bounded(call.problem, most, call.options.epsilon).ok_or_else(gave_up)?;
    // The chosen search may refuse the condition that the bound adds.
    let options = Options { quality: Quality::First, search: Search::Auto, top_k: 1, ..call.options.clone() };
    let (answer, effort) = solve(rewrite.task().clone(), options, budget);
    call.statistics.add(&effort);
    match answer {
        Err(Halt::Refuted(_)) if !rewrite.preserves_proofs() => Err(gave_up()),
        answer => Ok(rewrite.map_back(answer?.plan)),
    }
}

/// Validates and reports a plan. `None` if it misses the bound on cost after all, as it may by less than epsilon.
fn accept(call: &mut Call, plan: Plan, bound: Option<f64>) -> Result<Option<Solution>, Halt> {
    let (mut best, objective) = (call.incumbent(), Objective::of(call.problem));
    best.bound = bound;
    best.offer(plan)?;
    call.statistics.improvements.append(&mut best.improvements);
    Ok(best.into_best().filter(|it| call.max_cost.is_none_or(|most| !objective.misses(it.cost, most))))
}
