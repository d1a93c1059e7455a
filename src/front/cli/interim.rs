//! The plans of an anytime search: each is reported, saved, and left with the guard.

use super::guard;
use super::planning::{PlanFormat, Planning};
use super::progress::ProgressLine;
use crate::base::{Budget, Error};
use crate::engine::planner::{Outcome, Progress, Solution, Statistics};
use crate::front::wire::{Clock, SolveDocument};
use crate::pddl::model::Problem;
use std::sync::{Mutex, PoisonError};

pub(super) struct Interim<'a> {
    planning: &'a Planning,
    budget: &'a Budget,
    clock: Clock,
    now: f64,
    /// On the original clock. The search has its own problem to itself.
    shown: Option<Problem>,
    line: ProgressLine,
    offered: Mutex<Option<String>>,
}

impl<'a> Interim<'a> {
    /// Without `keeps_plans`, it only shows progress.
    pub(super) fn new(planning: &'a Planning, problem: &Problem, keeps_plans: bool, budget: &'a Budget) -> Self {
        Self {
            planning,
            budget,
            clock: Clock::of(problem),
            now: problem.now(),
            shown: keeps_plans.then(|| problem.on_clock().into_owned()),
            line: ProgressLine::new(!planning.is_quiet()),
            offered: Mutex::default(),
        }
    }

    /// `save_first` writes the files that must agree with a plan, whose times count from now. `to_json` makes the
    /// command's own document.
    pub(super) fn observe(
        &self,
        progress: Progress,
        save_first: impl FnOnce(&Solution) -> Result<(), Error>,
        to_json: impl FnOnce(SolveDocument, &Solution) -> String,
    ) {
        match progress {
            Progress::Improving(mut figures) => {
                self.clock.improvement(&mut figures);
                self.line.show(Progress::Improving(figures));
            }
            Progress::Improved(found) => {
                let mut solution = found.clone();
                self.clock.solution(&mut solution);
                self.line.show(Progress::Improved(&solution));
                let Some(problem) = &self.shown else { return };
                // The last plan is saved again by the command, which reports a failure.
                let _ = save_first(found).and_then(|()| self.planning.save(&solution));
                if let Some(text) = self.text(problem, &solution, to_json) {
                    guard::offer(text.clone());
                    *self.offered.lock().unwrap_or_else(PoisonError::into_inner) = Some(text);
                }
            }
            other => self.line.show(other),
        }
    }

    fn text(
        &self,
        problem: &Problem,
        solution: &Solution,
        to_json: impl FnOnce(SolveDocument, &Solution) -> String,
    ) -> Option<String> {
        match self.planning.format {
            PlanFormat::Json => {
                let (outcome, epsilon) = (Outcome::Solved(solution.clone()), self.planning.epsilon);
                let document = SolveDocument::within(problem, &outcome, &Statistics::default(), epsilon, self.budget);
                Some(to_json(document.ok()?.at(self.now), solution) + "\n")
            }
            // A page needs the finished repair.
            PlanFormat::Html => None,
            _ => Some(self.planning.plan_text(&solution.problem(problem), solution, self.budget).0),
        }
    }

    /// Clears the live line, and gives the output for the last plan.
    pub(super) fn finish(self) -> Option<String> {
        self.offered.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
