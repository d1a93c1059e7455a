//! A kept planner: editing, solving, judging and mending.

use crate::convert::{Text, Tuning, from_json, raise, refuse};
use crate::work::Limits;
use pyo3::prelude::*;
use replan::policy::Rules;
use replan::repair::{BailOut, RepairOptions};
use replan::{
    Budget, Error, Options, Outcome, Plan, Problem, Progress, Quality, Source, Step, ValidationOptions, report, wire,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub fn read_problem(py: Python<'_>, domain: &Text, problem: Option<&Text>) -> PyResult<Problem> {
    let (domain, problem) = (domain.source(), problem.map(Text::source));
    py.detach(|| problem.map_or_else(|| Problem::new(&domain), |problem| Problem::parse(&domain, &problem)))
        .map_err(raise)
}

/// A step as the JSON documents spell it.
#[derive(Deserialize, Serialize)]
struct PlanStep {
    action: String,
    #[serde(default)]
    args: Vec<String>,
    time: Option<f64>,
    duration: Option<f64>,
}

impl From<&Step> for PlanStep {
    fn from(step: &Step) -> Self {
        let duration = step.duration.or(step.time.map(|_| 0.0));
        Self { action: step.action.clone(), args: step.args.clone(), time: step.time, duration }
    }
}

impl From<PlanStep> for Step {
    fn from(given: PlanStep) -> Self {
        let mut step = Self::new(&given.action, given.args);
        (step.time, step.duration) = (given.time, given.duration);
        step
    }
}

fn steps_json(plan: &Plan) -> String {
    json!(plan.steps().iter().map(PlanStep::from).collect::<Vec<_>>()).to_string()
}

#[pyfunction]
pub fn parse_plan(plan: Text) -> PyResult<String> {
    plan.plan().map(|plan| steps_json(&plan))
}

/// A problem as it was when a plan was made for it, and epsilon.
#[pyclass(frozen, module = "replan._native")]
pub struct Snapshot(Problem, f64);

#[pymethods]
impl Snapshot {
    /// `None` if the plan is not valid for the problem.
    fn draw(&self, py: Python<'_>, plan: Text, format: &str, after: usize) -> PyResult<Option<String>> {
        let plan = plan.plan()?;
        Ok(py.detach(|| {
            let causal = self
                .0
                .explain_with(&plan, &ValidationOptions::with_epsilon(self.1), &Budget::unlimited())
                .ok()?
                .ok()?;
            Some(match format {
                "dot" => report::plan_dot(&causal),
                "html" => report::plan_html(&causal, "Plan", after),
                "text" => report::plan_text(&causal, after),
                _ => report::plan_fragment(&causal),
            })
        }))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Constraints {
    min_distance: bool,
    keep_idle: bool,
    keep: Vec<PlanStep>,
    forbid: Vec<PlanStep>,
    max_distance: Option<usize>,
    max_cost: Option<f64>,
    bail_outs: Vec<(PlanStep, PlanStep)>,
    change_cost: Option<f64>,
}

impl From<Constraints> for RepairOptions {
    fn from(given: Constraints) -> Self {
        let steps = |steps: Vec<PlanStep>| steps.into_iter().map(Step::from).collect();
        let mut options = Self::default();
        (options.min_distance, options.keep_idle) = (given.min_distance, given.keep_idle);
        (options.keep, options.forbid) = (steps(given.keep), steps(given.forbid));
        (options.max_distance, options.max_cost) = (given.max_distance, given.max_cost);
        options.bail_outs = given.bail_outs.into_iter().map(|it| BailOut::new(it.0.into(), it.1.into())).collect();
        options.change_cost = given.change_cost;
        options
    }
}

#[pyclass(module = "replan._native")]
pub struct Planner {
    planner: replan::Planner,
    epsilon: f64,
}

impl Planner {
    fn problem(&self) -> &Problem {
        self.planner.problem()
    }

    fn edit<T>(&mut self, change: impl FnOnce(&mut Problem) -> Result<T, Error>) -> PyResult<T> {
        change(self.planner.problem_mut()).map_err(raise)
    }
}

/// News as JSON, if it is wanted. An improved plan comes as the document of a solve.
fn describe(progress: Progress, problem: &Problem, options: &Options, counts: bool) -> Option<String> {
    match progress {
        Progress::Improved(solution) => {
            let outcome = Outcome::Solved(solution.clone());
            wire::outcome_json(problem, &outcome, &Default::default(), options).ok()
        }
        Progress::Grounding if counts => Some(json!({"phase": "grounding"}).to_string()),
        Progress::Searching { expanded, estimate, .. } if counts => {
            Some(json!({"phase": "searching", "expanded": expanded, "estimate": estimate}).to_string())
        }
        _ => None,
    }
}

#[pymethods]
impl Planner {
    #[new]
    fn new(py: Python<'_>, domain: Text, problem: Option<Text>, tuning: Tuning) -> PyResult<Self> {
        let options = tuning.options()?;
        let problem = read_problem(py, &domain, problem.as_ref())?;
        Ok(Self { epsilon: options.epsilon, planner: replan::Planner::with_options(problem, options) })
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot(self.problem().clone(), self.epsilon)
    }

    fn reused_grounding(&self) -> bool {
        self.planner.statistics().reused_grounding
    }

    fn solve(
        &mut self,
        py: Python<'_>,
        quality: &str,
        limits: Limits,
        listener: Option<Py<PyAny>>,
        counts: bool,
    ) -> PyResult<String> {
        let planner = &mut self.planner;
        planner.options_mut().quality = match quality {
            "optimal" => Quality::Optimal,
            "anytime" => Quality::Anytime,
            _ => Quality::First,
        };
        let options = planner.options().clone();
        let watched = listener.as_ref().map(|_| planner.problem().clone());
        let answer = limits.run_reporting(
            py,
            |budget, sender| {
                let outcome = planner.solve_observed(budget, &|progress| {
                    if let Some(news) = watched.as_ref().and_then(|it| describe(progress, it, &options, counts)) {
                        // After an exception nobody listens, and the search is about to end.
                        let _ = sender.send(news);
                    }
                })?;
                wire::outcome_json(planner.problem(), &outcome, planner.statistics(), &options)
            },
            |py, news| listener.as_ref().map_or(Ok(()), |listener| listener.call1(py, (news,)).map(drop)),
        );
        planner.options_mut().quality = Quality::First;
        answer?.map_err(raise)
    }

    fn repair(&mut self, py: Python<'_>, old: Text, wishes: &str, compare: bool, limits: Limits) -> PyResult<String> {
        let (old, options) = (old.plan()?, from_json::<Constraints>("options of the repair", wishes)?.into());
        let planner = &mut self.planner;
        let answer = limits.run(py, |budget| {
            if compare {
                let comparison = planner.compare(&old, &options, budget)?;
                wire::comparison_json(planner.problem(), &old, &comparison, planner.options())
            } else {
                let repair = planner.repair(&old, &options, budget)?;
                wire::repair_json(planner.problem(), &old, &repair, planner.options())
            }
        });
        answer?.map_err(raise)
    }

    fn validate(&self, py: Python<'_>, plan: Text, rules: Option<Text>) -> PyResult<String> {
        let (plan, rules) = (plan.plan()?, rules.as_ref().map(Text::source));
        let rules = rules.as_ref().map(Rules::parse).transpose().map_err(raise)?;
        let (options, budget) = (ValidationOptions::with_epsilon(self.epsilon), Budget::unlimited());
        py.detach(|| wire::validation_json(self.problem(), &plan, rules.as_ref(), &options, &budget)).map_err(raise)
    }

    /// `None` if the plan is invalid.
    fn explain(&self, py: Python<'_>, plan: Text, after: usize) -> PyResult<Option<String>> {
        let plan = plan.plan()?;
        if after > plan.steps().len() {
            return Err(refuse(format!("`after` is {after}, but the plan has only {} steps", plan.steps().len())));
        }
        let (options, budget) = (ValidationOptions::with_epsilon(self.epsilon), Budget::unlimited());
        let causal = py.detach(|| self.problem().explain_with(&plan, &options, &budget)).map_err(raise)?;
        Ok(causal.ok().map(|causal| wire::explanation_json(&causal, after)))
    }

    /// Makes all of the changes or none.
    fn change(&mut self, changes: &str) -> PyResult<()> {
        self.edit(|problem| wire::apply_changes(problem, &Source::new("<changes>", changes)))
    }

    fn advance(&mut self, plan: Text, steps: usize) -> PyResult<String> {
        let plan = plan.plan()?;
        self.edit(|problem| problem.advance(&plan, steps)).map(|rest| steps_json(&rest))
    }

    fn advance_to(&mut self, plan: Text, time: f64) -> PyResult<String> {
        let plan = plan.plan()?;
        self.edit(|problem| problem.advance_to(&plan, time)).map(|rest| steps_json(&rest))
    }

    fn set_fact(&mut self, fact: &str, holds: bool, at: Option<f64>) -> PyResult<()> {
        self.edit(|problem| match at {
            Some(time) => problem.set_fact_at(time, fact, holds),
            None => problem.set_fact(fact, holds),
        })
    }

    fn set_value(&mut self, fluent: &str, value: Option<f64>, at: Option<f64>) -> PyResult<()> {
        match (value, at) {
            (Some(value), Some(time)) => self.edit(|problem| problem.set_value_at(time, fluent, value)),
            (Some(value), None) => self.edit(|problem| problem.set_value(fluent, value)),
            (None, None) => self.edit(|problem| problem.clear_value(fluent)),
            (None, Some(_)) => Err(refuse(format!("a timed change cannot make `{fluent}` undefined"))),
        }
    }

    fn set_goal(&mut self, goal: &str) -> PyResult<()> {
        self.edit(|problem| problem.set_goal(goal))
    }

    fn set_metric(&mut self, metric: Option<&str>) -> PyResult<()> {
        let Some(metric) = metric else {
            self.planner.problem_mut().clear_metric();
            return Ok(());
        };
        self.edit(|problem| problem.set_metric(metric))
    }

    fn add_object(&mut self, name: &str, kind: &str) -> PyResult<()> {
        self.edit(|problem| problem.add_object(name, kind))
    }

    fn remove_object(&mut self, name: &str) -> PyResult<()> {
        self.edit(|problem| problem.remove_object(name))
    }

    fn add_action(&mut self, definition: &str) -> PyResult<()> {
        self.edit(|problem| problem.add_action(definition))
    }

    fn remove_action(&mut self, name: &str) -> PyResult<()> {
        self.edit(|problem| problem.remove_action(name))
    }

    fn fact(&self, fact: &str) -> PyResult<bool> {
        self.problem().fact(fact).map_err(raise)
    }

    fn value(&self, fluent: &str) -> PyResult<Option<f64>> {
        self.problem().value(fluent).map_err(raise)
    }

    fn facts(&self) -> Vec<String> {
        self.problem().facts().collect()
    }

    fn values(&self) -> Vec<(String, f64)> {
        self.problem().values().collect()
    }

    fn objects(&self) -> Vec<&str> {
        self.problem().objects().collect()
    }

    fn actions(&self) -> Vec<&str> {
        self.problem().actions().collect()
    }

    fn goal(&self) -> String {
        self.problem().goal()
    }

    fn pddl(&self) -> (String, String) {
        (self.problem().domain_pddl(), self.problem().problem_pddl())
    }

    fn warnings(&self) -> String {
        format!("[{}]", self.problem().warnings().iter().map(wire::diagnostic_json).collect::<Vec<_>>().join(","))
    }
}
