//! The two sources of a monitor's plans: a planner, and the record of an earlier run.

use super::Activity;
use crate::base::{Budget, Error};
use crate::model::Problem;
use crate::monitor::{Method, Planning, Replanner, StepText};
use crate::plan::Plan;
use crate::planner::{Outcome, Planner, Search};
use crate::repair::RepairOptions;
use std::time::{Duration, Instant};

pub(super) struct Searcher<'a> {
    pub(super) planner: &'a mut Planner,
    pub(super) budget: &'a Budget,
    pub(super) observer: &'a mut dyn FnMut(Activity),
    pub(super) error: Option<Error>,
}

impl Searcher<'_> {
    fn run(&mut self, old: Option<&Plan>) -> (Method, Result<Outcome, Error>) {
        let Self { planner, budget, .. } = self;
        if planner.options_mut().search == Search::Auto
            && !planner.problem().is_temporal()
            && planner.is_navigation(budget)
        {
            planner.options_mut().search = Search::DStarLite;
            let outcome = planner.solve(budget);
            planner.options_mut().search = Search::Auto;
            return (Method::DStarLite, outcome);
        }
        match old {
            Some(old) => (Method::Repair, planner.repair(old, &RepairOptions::default(), budget).map(|it| it.outcome)),
            None => (Method::Scratch, planner.solve(budget)),
        }
    }
}

impl Replanner for Searcher<'_> {
    fn search(&mut self, problem: Problem, old: Option<&Plan>) -> Planning {
        (self.observer)(Activity::PlanningStarted);
        let started = Instant::now();
        *self.planner.problem_mut() = problem;
        let (method, outcome) = self.run(old);
        let unsolvable = matches!(outcome, Ok(Outcome::Unsolvable(_)));
        let (steps, failure) = match outcome {
            Ok(Outcome::Solved(solution)) => (Some(StepText::of(&solution.plan)), None),
            Ok(Outcome::Unsolvable(reason)) => (None, Some(format!("there is no plan: {reason}"))),
            Ok(Outcome::GaveUp(reason)) => (None, Some(format!("the search gave up: {reason}"))),
            Ok(Outcome::Stopped(stop)) => (None, Some(stop.to_string())),
            Err(error) => (None, Some(self.error.insert(error).to_string())),
        };
        let (expanded, elapsed) = (self.planner.statistics().expanded, started.elapsed());
        let planning = Planning { method, failure, unsolvable, steps, expanded, elapsed };
        (self.observer)(Activity::PlanningCompleted(&planning));
        planning
    }
}

/// A search under a time limit need not find the same plan twice, so a resumed run never repeats one.
pub(super) struct Record<'a>(pub(super) std::slice::Iter<'a, Planning>);

impl Replanner for Record<'_> {
    fn search(&mut self, _: Problem, _: Option<&Plan>) -> Planning {
        self.0.next().cloned().unwrap_or_else(|| Planning {
            method: Method::Scratch,
            failure: Some("no search is recorded".to_owned()),
            unsolvable: false,
            steps: None,
            expanded: 0,
            elapsed: Duration::ZERO,
        })
    }
}
