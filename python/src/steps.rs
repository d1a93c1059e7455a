//! Steps as JSON.

use crate::convert::Text;
use pyo3::prelude::*;
use replan::{Plan, Step};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A step as the JSON documents spell it.
#[derive(Deserialize, Serialize)]
pub struct PlanStep {
    action: String,
    #[serde(default)]
    args: Vec<String>,
    time: Option<f64>,
    duration: Option<f64>,
}

/// The steps that a plan is to have, and those that it is to avoid.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Question {
    pub with_steps: Vec<PlanStep>,
    pub without: Vec<PlanStep>,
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

pub fn steps_value(plan: &Plan) -> Value {
    json!(plan.steps().iter().map(PlanStep::from).collect::<Vec<_>>())
}

#[pyfunction]
pub fn parse_plan(plan: Text) -> PyResult<String> {
    plan.plan().map(|plan| steps_value(&plan).to_string())
}
