//! One request for a repair, and what stages and wrappers do with it.

use super::{RepairObjective, RepairOptions};
use crate::base::{Budget, Error, Transform};
use crate::check::validate::Flaw;
use crate::engine::planner::mending::{Effort, IdleSteps, Mended, Mending, Removal};
use crate::engine::planner::{
    Halt, Incumbent, Options, Planner, Quality, Refutation, Requirement, Solution, Statistics,
};
use crate::engine::rewrite::Restriction;
use crate::pddl::model::Problem;
use crate::pddl::objective::{Objective, Prices};
use crate::pddl::plan::{Plan, Step};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};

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
    /// The last stage that has ended without a plan.
    pub(super) failed_stage: &'a Cell<Option<&'static str>>,
    /// The distance that bail-outs have used up.
    pub(super) charged: usize,
    /// Whether to schedule the old plan afresh even if it is valid, because steps that it waited for have gone ahead.
    pub(super) retime: bool,
    /// Without these, the distance comes first.
    pub(super) prices: Option<Prices>,
    /// The best plan so far. It is ignored if it is not valid.
    pub(super) start: Option<&'a Plan>,
    pub(super) effort: Effort,
    /// The user's own steps, and the steps that met goals which are now cancelled.
    pub(super) pinned: &'a [Step],
    pub(super) cancelled: &'a [Step],
    /// Of the goals that may be dropped, which are the first.
    pub(super) priorities: &'a [f64],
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
    pub(super) origin: Origin,
    /// Whether it is proved that no plan is better by the objective, idle steps aside.
    pub(super) is_best: bool,
    /// The stage that made the plan. It is `None` until that stage has ended.
    pub(super) stage: Option<&'static str>,
}

/// Where a plan comes from, which says how much may be left to improve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Given,
    Part,
    Whole,
    Scratch,
}

impl Found {
    pub(super) fn new(solution: Solution, origin: Origin) -> Self {
        Self {
            solution,
            minimal: false,
            interrupted: Vec::new(),
            unkept: Vec::new(),
            origin,
            is_best: false,
            stage: None,
        }
    }

    /// The problem for which the plan is valid.
    pub(super) fn world<'p>(&self, problem: &'p Problem) -> Cow<'p, Problem> {
        world(problem, &self.interrupted, Some(&self.solution))
    }
}

pub(super) fn world<'p>(problem: &'p Problem, interrupted: &[Step], solution: Option<&Solution>) -> Cow<'p, Problem> {
    let mut world = solution.map_or(Cow::Borrowed(problem), |solution| solution.problem(problem));
    if !interrupted.is_empty() {
        world.to_mut().interrupt(interrupted);
    }
    world
}

impl From<Mended> for Found {
    fn from(Mended { solution, is_best }: Mended) -> Self {
        Self { is_best, ..Self::new(solution, Origin::Whole) }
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

    pub(super) fn objective(self, problem: &Problem) -> Objective<'a> {
        let max_distance = self.options.max_distance.map(|most| most.saturating_sub(self.charged));
        Objective::of(problem).near(self.old, self.prices, max_distance)
    }

    pub(super) fn mending(self, problem: &Problem) -> Mending<'a> {
        let Self { old, start, effort, pinned, cancelled, options, .. } = self;
        let removal = match options.objective {
            _ if options.keep_idle || options.min_distance => Removal::None,
            // A price that the user has set holds for idle steps too, unless the change has made them so.
            RepairObjective::Balanced if options.change_cost.is_none() => Removal::All,
            _ => Removal::AroundChanges,
        };
        let idle = IdleSteps { removal, pinned, cancelled };
        Mending { old, objective: self.objective(problem), whole: None, bound: u32::MAX, start, effort, idle }
    }

    pub(super) fn check(self, problem: &Problem) -> Result<Checked, Halt> {
        Ok(match self.incumbent(problem).examine(self.old)? {
            Ok(solution) => Checked { intact: Some(solution), flaws: Vec::new() },
            Err(flaws) => Checked { intact: None, flaws },
        })
    }

    pub(super) fn is_within_distance(self, plan: &Plan) -> bool {
        self.options.max_distance.is_none_or(|most| self.charged + self.old.distance(plan) <= most)
    }

    /// Makes a call to a planner, and books its effort.
    pub(super) fn call<T>(
        self,
        planner: &mut Planner,
        call: impl FnOnce(&mut Planner) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let result = call(planner);
        self.statistics.borrow_mut().add(planner.statistics());
        result
    }

    /// Searches from scratch.
    pub(super) fn solve(self, planner: &mut Planner, quality: Quality) -> Attempt {
        planner.options_mut().quality = quality;
        let attempt = self.call(planner, |planner| planner.solve_or_halt(self.budget));
        planner.options_mut().quality = self.planning.quality;
        attempt.map(|solution| Found::new(solution, Origin::Scratch))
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
        let mending = Mending { whole: Some(whole), bound: max_distance.saturating_add(1), ..self.mending(whole) };
        self.search_rewritten(part, |local| {
            Ok(Found::new(self.call(local, |local| local.mend(mending, self.budget))?.solution, Origin::Part))
        })
    }

    /// Repairs the old plan in a rewritten problem, maps the result back and validates it against the `original`.
    pub(super) fn repair_rewritten(
        self,
        original: &Problem,
        rewrite: &impl Transform<Task = Problem, Plan = Plan>,
        inner: Inner,
    ) -> Attempt {
        let repair = |planner: &mut Planner| {
            let attempt = inner(Job { checked: &self.check(planner.problem())?, ..self }, planner);
            // A partial repair tries many sets of goals, and gives reasons of its own.
            if self.priorities.is_empty() { planner.with_cause(attempt, self.budget) } else { attempt }
        };
        let found = self.search_rewritten(rewrite, repair)?;
        let plan = rewrite.map_back(found.solution.plan.clone());
        let solution = self.incumbent(&original.without(&found.interrupted)).sole_for(plan, &found.solution)?;
        let is_exact = rewrite.preserves_proofs();
        Ok(Found { solution, minimal: found.minimal && is_exact, is_best: found.is_best && is_exact, ..found })
    }
}
