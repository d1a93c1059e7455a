//! What repair needs of a planner: searches that start from an old plan.

mod placed;

use super::Planner;
use super::call::{Call, Halt};
use super::incumbent::Incumbent;
use super::outcome::{Solution, Statistics};
use super::refutation::Refutation;
use crate::base::{Budget, Error, Score, Stop, Transform};
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::Plan;
use crate::solve::analysis::TaskView;
use crate::solve::ground::{Grounding, Split};
use crate::solve::portfolio::{Run, Search, find_optimal, find_plan};
use crate::solve::search::Finding;
use crate::solve::search::plan_edit::Mender;
use crate::solve::task::{Op, Task};
use crate::solve::transform::DistanceTask;
use crate::solve::tuning;
use placed::Placed;

/// What to ask of a mended plan.
#[derive(Clone, Copy)]
pub(crate) struct Mending<'a> {
    /// The real problem, if the planner's is only a part of it. A part is worth only a short try.
    pub(crate) whole: Option<&'a Problem>,
    /// Only distances below this are of use.
    pub(crate) bound: u32,
}

impl Planner {
    pub(crate) fn has_grounding(&self) -> bool {
        self.cache.grounding.is_some()
    }

    pub(crate) fn set_statistics(&mut self, statistics: Statistics) {
        self.statistics = statistics;
    }

    /// Grounds the problem for the calls that follow. A limit is left for them to report.
    pub(crate) fn ground(&mut self, budget: &Budget) -> Result<(), Error> {
        self.with_grounding(budget, |_, _| Err(gave_up())).map(drop).or_else(|halt| halt.into_outcome().map(drop))
    }

    /// Looks for a plan close to the old one. It may give up.
    pub(crate) fn mend(&mut self, old: &Plan, mending: Mending, budget: &Budget) -> Result<Solution, Halt> {
        self.with_grounding(budget, |call, grounding| {
            let (whole, epsilon) = (mending.whole.unwrap_or(call.problem), call.options.epsilon);
            let mut best = Incumbent::new(whole, Objective::distance_from(old), epsilon, budget);
            match (mend_each_split(call, grounding, old, mending, &mut best), best.into_best()) {
                (Ok(()) | Err(Halt::Stopped(_)), Some(solution)) => Ok(solution),
                (ended, _) => Err(ended.err().unwrap_or_else(gave_up)),
            }
        })
    }

    /// The plan closest to the old one, among those at a distance below `bound`.
    ///
    /// In a problem without time, that is exact, and a refutation proves that there is none.
    pub(crate) fn closest(&mut self, old: &Plan, bound: u32, budget: &Budget) -> Result<Solution, Halt> {
        self.with_grounding(budget, |call, grounding| {
            let split = call.problem.is_temporal().then_some(Split::Fewest);
            let none = |proof| if split.is_none() { Halt::Refuted(proof) } else { gave_up() };
            let placed =
                Placed::new(call, grounding, old, split)?.map_err(|cause| none(Refutation::Unreachable(cause)))?;
            call.meter.afford(2 * placed.task.bytes())?;
            let compiled = DistanceTask::new(&placed.task, &placed.old);
            let rest =
                bound.checked_sub(compiled.lost).filter(|&rest| rest > 0).ok_or_else(|| none(Refutation::TooFar))?;
            let allowance = if split.is_some() { tuning::UNPROVABLE_DISTANCE_WORK } else { u64::MAX };
            let finder = call.statistics.search;
            let finding =
                call.search(allowance, |run| find_optimal(compiled.task(), Score(rest.into()), Search::AStar, run));
            call.statistics.search = finder;
            let finding = match finding {
                Err(Stop::Work) if allowance < budget.work_limit().unwrap_or(u64::MAX) => Finding::GaveUp,
                finding => finding?.unwrap_or(Finding::GaveUp),
            };
            match finding.through(&compiled) {
                Finding::Plan(ops) => {
                    call.statistics.search = Some("minimum distance");
                    call.certify(placed.plan(&ops).ok_or_else(gave_up)?, false)
                }
                Finding::Exhausted => Err(none(Refutation::TooFar)),
                Finding::GaveUp => Err(gave_up()),
            }
        })
    }

    fn with_grounding(
        &mut self,
        budget: &Budget,
        work: impl FnOnce(&mut Call, &mut Grounding) -> Result<Solution, Halt>,
    ) -> Result<Solution, Halt> {
        self.call(budget, &|_| {}, |call, cache, _| cache.grounding(call).and_then(|grounding| work(call, grounding)))
    }
}

fn gave_up() -> Halt {
    Halt::GaveUp("no plan was found near the old one".into())
}

/// A temporal problem is compiled with more and more actions split, until a plan is about as close as any can be.
fn mend_each_split(
    call: &mut Call,
    grounding: &mut Grounding,
    old: &Plan,
    mending: Mending,
    best: &mut Incumbent,
) -> Result<(), Halt> {
    let splits =
        if call.problem.is_temporal() { grounding.splits().into_iter().map(Some).collect() } else { vec![None] };
    let (mut bound, epsilon) = (mending.bound, call.options.epsilon);
    for (tried, split) in splits.into_iter().enumerate() {
        let is_brief = mending.whole.is_some() || best.score().is_some();
        if tried == 1
            && !is_brief
            && let Some(cause) =
                call.grounding(|problem, budget| grounding.refute_temporal(problem, epsilon, budget))?
        {
            return Err(Refutation::Unreachable(cause).into());
        }
        let placed = match Placed::new(call, grounding, old, split)? {
            Ok(placed) => placed,
            Err(cause) if split.is_none() => return Err(Refutation::Unreachable(cause).into()),
            Err(_) => continue,
        };
        let Some(plan) = mend(call, &placed, bound, is_brief)?.and_then(|ops| placed.plan(&ops)) else { continue };
        best.offer(plan)?;
        bound = best.score().map_or(bound, |score| score.0 as u32);
        if bound <= placed.old.distance(&placed.old.ops) + 1 {
            break;
        }
    }
    Ok(())
}

fn mend(call: &mut Call, placed: &Placed, bound: u32, is_brief: bool) -> Result<Option<Vec<Op>>, Halt> {
    let Placed { task, timing, old, .. } = placed;
    let brief = tuning::BRIEF_MENDING_WORK.of(task.size());
    let allowance = if is_brief { brief } else { tuning::MENDING_WORK.of(task.size()) };
    let allowance = allowance.min(call.budget.work_limit().unwrap_or(u64::MAX));
    let mut mender = Mender::new(task, timing.as_ref(), old, call.budget);
    // With time, a search that runs out of states proves nothing.
    let (mut may_probe, mut is_refuted) = (!is_brief && timing.is_none(), false);
    let mended = mender.mend(bound, allowance, |work| {
        is_refuted = work >= brief && std::mem::take(&mut may_probe) && is_soon_refuted(call, task)?;
        Ok(is_refuted)
    });
    call.book(mender.counts);
    let (found, search) = match mended? {
        None if is_refuted => return Err(Refutation::Exhausted.into()),
        None if !is_brief => (with_new_tail(call, task, &mut mender, bound)?, "a new tail"),
        found => (found, "bridging"),
    };
    Ok(found.inspect(|_| call.statistics.search = Some(search)))
}

fn is_soon_refuted(call: &mut Call, task: &Task) -> Result<bool, Stop> {
    let probe = |run: &mut Run| {
        run.polishes = false;
        find_plan(TaskView::new(task, None), Search::Auto, run).map(|found| found.0)
    };
    match call.search(tuning::PROBE_WORK.of(task.size()), probe) {
        Ok(Finding::Exhausted) => Ok(true),
        Ok(_) | Err(Stop::Work | Stop::Memory) => Ok(false),
        Err(stop) => Err(stop),
    }
}

/// Runs every old step that still applies, and plans on from there.
fn with_new_tail(call: &mut Call, task: &Task, mender: &mut Mender, bound: u32) -> Result<Option<Vec<Op>>, Stop> {
    let (applicable, init) = mender.applicable_steps();
    if applicable.is_empty() {
        return Ok(None);
    }
    match call.find_plan(TaskView::new(&Task { init, ..task.clone() }, None), tuning::TAIL_WORK).map(|found| found.0) {
        Ok(Finding::Plan(tail)) => Ok(mender.adopt([applicable, tail].concat(), bound)),
        Ok(_) | Err(Stop::Work) => Ok(None),
        Err(stop) => Err(stop),
    }
}
