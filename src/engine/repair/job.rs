//! One request for a repair, and what stages and wrappers do with it.

use super::RepairOptions;
use crate::base::{Budget, Error, Transform};
use crate::check::validate::{Flaw, all_flaws};
use crate::engine::planner::mending::Mending;
use crate::engine::planner::{
    Halt, Incumbent, Options, Planner, Quality, Refutation, Requirement, Solution, Statistics,
};
use crate::engine::rewrite::Restriction;
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RepairMode {
    Mend,
    Scratch,
}

/// It goes with a planner, which holds the problem. A part of the work gets a copy with some fields changed.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) old: &'a Plan,
    pub(super) checked: &'a Checked,
    pub(super) options: &'a RepairOptions,
    pub(super) planning: &'a Options,
    pub(super) mode: RepairMode,
    pub(super) budget: &'a Budget,
    pub(super) statistics: &'a RefCell<Statistics>,
    /// The distance that bail-outs have used up.
    pub(super) charged: usize,
    /// Whether to schedule the old plan afresh even if it is valid, because steps that it waited for have gone ahead.
    pub(super) retime: bool,
}

/// How the old plan fares in the planner's problem.
#[derive(Default)]
pub(super) struct Checked {
    pub(super) intact: Option<Solution>,
    pub(super) flaws: Vec<Flaw>,
}

/// A valid plan, with what [`Repair`](super::Repair) says about it.
pub(super) struct Found {
    pub(super) solution: Solution,
    pub(super) minimal: bool,
    pub(super) interrupted: Vec<Step>,
    pub(super) unkept: Vec<usize>,
}

impl From<Solution> for Found {
    fn from(solution: Solution) -> Self {
        Self { solution, minimal: false, interrupted: Vec::new(), unkept: Vec::new() }
    }
}

pub(super) type Attempt = Result<Found, Halt>;
/// All that lies inside a wrapper: the later wrappers, and the stages.
pub(super) type Inner<'a> = &'a dyn Fn(Job, &mut Planner) -> Attempt;

/// For work that a repair can do without. Only an error ends the repair.
pub(super) fn optional<T>(result: Result<T, Halt>) -> Result<Option<T>, Error> {
    if let Err(Halt::Failed(error)) = result { Err(error) } else { Ok(result.ok()) }
}

/// Says that a search under a requirement has failed, where one without it had found a plan.
pub(super) fn unmet(halt: Halt, requirement: Requirement) -> Halt {
    match (halt, requirement) {
        (Halt::Refuted(_), requirement) => Refutation::Unmet(requirement).into(),
        (Halt::GaveUp(_), own @ Requirement::OwnSteps(_)) => {
            Halt::GaveUp(format!("no plan was found that keeps {own}"))
        }
        (Halt::GaveUp(_), bound) => Halt::GaveUp(format!("no plan was found within {bound}")),
        (halt, _) => halt,
    }
}

impl<'a> Job<'a> {
    pub(super) fn incumbent(self, problem: &'a Problem) -> Incumbent<'a> {
        Incumbent::new(problem, Objective::of(problem), self.planning.epsilon, self.budget)
    }

    pub(super) fn check(self, problem: &Problem) -> Result<Checked, Halt> {
        Ok(match self.incumbent(problem).try_sole(self.old.clone())? {
            Ok(solution) => Checked { intact: Some(solution), flaws: Vec::new() },
            Err(first) => {
                let flaws = all_flaws(problem, self.old, self.budget)?;
                Checked { intact: None, flaws: if flaws.is_empty() { vec![first] } else { flaws } }
            }
        })
    }

    pub(super) fn is_within_distance(self, plan: &Plan) -> bool {
        self.options.max_distance.is_none_or(|most| self.charged + self.old.distance(plan) <= most)
    }

    /// Makes a call to a planner, and books its effort.
    pub(super) fn call(
        self,
        planner: &mut Planner,
        call: impl FnOnce(&mut Planner) -> Result<Solution, Halt>,
    ) -> Attempt {
        let result = call(planner);
        let last = planner.statistics();
        self.statistics.replace_with(|total| Statistics {
            grounding_time: total.grounding_time + last.grounding_time,
            expanded: total.expanded + last.expanded,
            generated: total.generated + last.generated,
            search: last.search.or(total.search),
            ..last.clone()
        });
        result.map(Found::from)
    }

    /// Searches from scratch.
    pub(super) fn solve(self, planner: &mut Planner, quality: Quality) -> Attempt {
        planner.options_mut().quality = quality;
        let attempt = self.call(planner, |planner| planner.solve_or_halt(self.budget));
        planner.options_mut().quality = self.planning.quality;
        attempt
    }

    /// Gives `work` a planner for a rewritten problem. This alone decides whether a refutation carries back.
    pub(super) fn search_rewritten(
        self,
        rewrite: &impl Transform<Task = Problem>,
        work: impl FnOnce(&mut Planner) -> Attempt,
    ) -> Attempt {
        match work(&mut Planner::with_options(rewrite.task().clone(), self.planning.clone())) {
            Err(Halt::Refuted(proof)) if !rewrite.preserves_proofs() => Err(Halt::GaveUp(proof.to_string())),
            attempt => attempt,
        }
    }

    /// Makes a short try at mending in a part of a problem, and validates the plan against the `whole`.
    pub(super) fn mend_part(self, whole: &Problem, part: &Restriction, max_distance: u32) -> Attempt {
        let mending = Mending { whole: Some(whole), bound: max_distance + 1 };
        self.search_rewritten(part, |local| self.call(local, |local| local.mend(self.old, mending, self.budget)))
    }

    /// Repairs the old plan in a rewritten problem, maps the result back and validates it against the `original`.
    pub(super) fn repair_rewritten(
        self,
        original: &Problem,
        rewrite: &impl Transform<Task = Problem, Plan = Plan>,
        inner: Inner,
    ) -> Attempt {
        let repair = |planner: &mut Planner| inner(Job { checked: &self.check(planner.problem())?, ..self }, planner);
        let found = self.search_rewritten(rewrite, repair)?;
        let plan = rewrite.map_back(found.solution.plan);
        let solution = self.incumbent(&original.without(&found.interrupted)).sole(plan)?;
        Ok(Found { solution, minimal: found.minimal && rewrite.preserves_proofs(), ..found })
    }
}
