//! The validator, under the limits of one event.

use crate::base::Budget;
use crate::check::causal::{Dependencies, own_steps_and_preparations};
use crate::check::validate::{Flaw, ValidationOptions, Verdict, all_flaws};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;

pub(super) fn describe(flaw: &Flaw) -> String {
    flaw.window().map_or_else(|| flaw.message().to_owned(), |window| format!("{}; {window}", flaw.message()))
}

/// Each replay has a moment's grace, to save a plan that was found at the very end.
#[derive(Debug)]
pub(super) struct Judge {
    pub(super) epsilon: f64,
    pub(super) budget: Budget,
}

impl Judge {
    /// `None` if a limit is reached.
    pub(super) fn validate(&self, view: &Problem, plan: &Plan) -> Option<Verdict> {
        view.validate_with(plan, &ValidationOptions::with_epsilon(self.epsilon), &self.budget.with_grace()).ok()
    }

    /// Whether the plan is shown to be valid.
    pub(super) fn accepts(&self, view: &Problem, plan: &Plan) -> bool {
        self.validate(view, plan).is_some_and(|verdict| verdict.is_valid())
    }

    /// Why the plan is valid, or its first flaw. The error names the limit that was reached.
    pub(super) fn replay(&self, view: &Problem, plan: &Plan) -> Result<Result<Dependencies, Flaw>, String> {
        let replayed =
            view.dependencies(plan, &ValidationOptions::with_epsilon(self.epsilon), &self.budget.with_grace());
        replayed.map_err(|cause| format!("the plan could not be checked: {cause}"))
    }

    /// The places of the steps that supply nothing, and of those that supply only them. At a limit, all are both.
    pub(super) fn own_steps(&self, view: &Problem, plan: &Plan) -> [Vec<usize>; 2] {
        let all = |_| [(); 2].map(|()| (0..plan.steps.len()).collect());
        own_steps_and_preparations(view, plan, &self.budget.with_grace()).unwrap_or_else(all)
    }

    /// Every flaw, or none if a limit is reached.
    pub(super) fn flaws(&self, view: &Problem, plan: &Plan) -> Vec<Flaw> {
        all_flaws(view, plan, &self.budget.with_grace()).unwrap_or_default()
    }
}
