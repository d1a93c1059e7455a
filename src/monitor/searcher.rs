//! The two sources of a monitor's plans: a planner, and the record of an earlier run.

use super::Activity;
use crate::base::{Budget, Error};
use crate::decision::{Method, Replanner, SearchReport, StepText, Want};
use crate::model::Problem;
use crate::planner::{Options, Outcome, Planner, Quality, Search};
use crate::repair::RepairOptions;
use std::time::{Duration, Instant};

/// The work that a look for a better plan may take, which is about a fifth of a second.
const OPPORTUNITY_WORK: u64 = 200_000_000;

/// A planner that is kept from search to search.
#[derive(Debug)]
pub(super) struct Engine {
    planner: Planner,
    options: Options,
}

impl Engine {
    pub(super) fn new(problem: Problem, options: Options) -> Self {
        Self { planner: Planner::with_options(problem, options.clone()), options }
    }

    fn run(&mut self, problem: Problem, want: Want, budget: &Budget) -> (Method, Result<Outcome, Error>) {
        *self.planner.problem_mut() = problem;
        let navigates = self.options.search == Search::Auto && self.planner.is_navigation(budget);
        let options = self.planner.options_mut();
        options.clone_from(&self.options);
        match want {
            _ if navigates => {
                options.search = Search::DStarLite;
                (Method::DStarLite, self.planner.solve(budget))
            }
            Want::RepairOf(old) => {
                (Method::Repair, self.planner.repair(old, &RepairOptions::default(), budget).map(|it| it.outcome))
            }
            Want::CheapPlan if options.quality == Quality::First => {
                options.quality = Quality::Anytime;
                let work = budget.work_limit().map_or(OPPORTUNITY_WORK, |limit| limit.min(OPPORTUNITY_WORK));
                (Method::Scratch, self.planner.solve(&budget.clone().with_work(work)))
            }
            Want::CheapPlan | Want::AnyPlan => (Method::Scratch, self.planner.solve(budget)),
        }
    }
}

pub(super) struct Searcher<'a> {
    pub(super) engine: &'a mut Engine,
    pub(super) budget: &'a Budget,
    pub(super) observer: &'a mut dyn FnMut(Activity),
    pub(super) error: Option<Error>,
}

impl Replanner for Searcher<'_> {
    fn search(&mut self, problem: Problem, want: Want) -> SearchReport {
        (self.observer)(Activity::PlanningStarted);
        let started = Instant::now();
        let (method, outcome) = self.engine.run(problem, want, self.budget);
        let unsolvable = matches!(outcome, Ok(Outcome::Unsolvable(_)));
        let (steps, failure) = match outcome {
            Ok(Outcome::Solved(solution)) => (Some(StepText::of(&solution.plan)), None),
            Ok(Outcome::Unsolvable(reason)) => (None, Some(format!("there is no plan: {reason}"))),
            Ok(Outcome::GaveUp(reason)) => (None, Some(format!("the search gave up: {reason}"))),
            Ok(Outcome::Stopped(stop)) => (None, Some(stop.to_string())),
            Err(error) => (None, Some(self.error.insert(error).to_string())),
        };
        let (expanded, elapsed) = (self.engine.planner.statistics().expanded, started.elapsed());
        let planning = SearchReport { method, failure, unsolvable, steps, expanded, elapsed };
        (self.observer)(Activity::PlanningCompleted(&planning));
        planning
    }
}

/// A search under a time limit need not find the same plan twice, so a resumed run never repeats one.
pub(super) struct Record<'a>(pub(super) std::slice::Iter<'a, SearchReport>);

impl Replanner for Record<'_> {
    fn search(&mut self, _: Problem, _: Want) -> SearchReport {
        self.0.next().cloned().unwrap_or_else(|| SearchReport {
            method: Method::Scratch,
            failure: Some("no search is recorded".to_owned()),
            unsolvable: false,
            steps: None,
            expanded: 0,
            elapsed: Duration::ZERO,
        })
    }
}
