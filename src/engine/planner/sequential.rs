//! Solves a problem without time.

use super::anytime::First;
use super::call::{Call, Halt};
use super::outcome::Solution;
use super::refutation::Refutation;
use crate::base::{Error, ErrorKind, Score};
use crate::pddl::plan::Step;
use crate::solve::analysis::TaskView;
use crate::solve::ground::Grounding;
use crate::solve::portfolio::{Search, find_optimal};
use crate::solve::search::Finding;
use crate::solve::search::astar::Refusal;
use crate::solve::task::Op;

pub(super) fn solve(call: &mut Call, grounding: &mut Grounding) -> Result<Solution, Halt> {
    let task = call.compile(grounding)?;
    let names = grounding.names(&task, None);
    let (view, step) = (TaskView::new(&task, None).naming(&names), |&op: &Op| names.step(op));
    let (finding, pruned) = call.find_plan(view, u64::MAX)?;
    let ops = plan_of(finding, "the chosen search is incomplete, and has run out of states")?;
    call.keep_first_plan(|ops| Some(ops.iter().map(step).collect()));
    let solution = call.finish(First { view, pruned, ops: &ops, bound: None }, |ops, best| {
        best.offer(ops.iter().map(step).collect())
    })?;
    Ok(solution.ok_or_else(|| Error::Internal("a plan was lost".into()))?)
}

pub(super) fn solve_optimally(call: &mut Call, grounding: &mut Grounding) -> Result<Solution, Halt> {
    if call.problem.is_temporal() {
        return Err(cannot_promise("the problem has durative actions or timed changes").into());
    }
    let (task, search) = (call.compile(grounding)?, call.options.search);
    let step = |op: Op| grounding.names(&task, None).step(op);
    let finding = call.search(u64::MAX, |run| find_optimal(&task, Score::WORST, search, run))?;
    if search == Search::AStar {
        call.statistics.search = Some(search.name());
    }
    let ops =
        plan_of(finding.map_err(|refusal| explain(refusal, step))?, "the task is too large for the chosen search")?;
    call.certify(ops.into_iter().map(step).collect(), true)
}

fn plan_of(finding: Finding, reason_to_give_up: &str) -> Result<Vec<Op>, Halt> {
    match finding {
        Finding::Plan(ops) => Ok(ops),
        Finding::Exhausted => Err(Refutation::Exhausted.into()),
        Finding::GaveUp => Err(Halt::GaveUp(reason_to_give_up.into())),
    }
}

fn explain(refusal: Refusal, step: impl Fn(Op) -> Step) -> Error {
    cannot_promise(&match refusal {
        Refusal::FinalState => "the metric depends on the final state, and is not a sum of step costs".into(),
        Refusal::NegativeCost(op) => format!("{} has a negative cost: it improves the metric", step(op)),
        Refusal::DoubtfulCost(op) => format!("the cost of {} depends on the state, and may be negative", step(op)),
    })
}

fn cannot_promise(reason: &str) -> Error {
    Error::input(ErrorKind::Unsupported, format!("cannot promise an optimal plan: {reason}"))
}
