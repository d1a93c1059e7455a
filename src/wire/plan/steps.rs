//! The steps of a plan, written and read back.

use crate::base::{Diagnostic, Error, Source, Span};
use crate::plan::{Plan, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanStep {
    /// The name of the action.
    pub action: String,
    /// The names of its arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// When it starts, in a plan with times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// How long it lasts, in a plan with times: 0 if it is instantaneous.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<f64>,
}

impl From<&Step> for PlanStep {
    fn from(step: &Step) -> Self {
        let duration = step.duration.or(step.time.map(|_| 0.0));
        Self { action: step.action.clone(), args: step.args.clone(), time: step.time, duration }
    }
}

impl From<PlanStep> for Step {
    fn from(step: PlanStep) -> Self {
        Self { time: step.time, duration: step.duration, ..Self::new(&step.action, step.args) }
    }
}

/// What a document must hold to be read as a plan.
#[derive(Deserialize)]
struct Stored {
    version: Option<u32>,
    status: Option<String>,
    steps: Option<Vec<PlanStep>>,
}

/// Reads a plan from any JSON document with `"steps"`, or else from text as [`Plan::parse`] does.
pub fn read_plan(source: &Source) -> Result<Plan, Error> {
    if !source.text().trim_start().starts_with('{') {
        return Plan::parse(source);
    }
    let at =
        |offset: usize, message: String| Diagnostic::error(message).at(source, Span::new(offset, offset + 1)).into();
    match serde_json::from_str(source.text()) {
        Ok(Stored { version: Some(version), .. }) if version != crate::wire::VERSION => {
            Err(at(0, format!("the plan has version {version}, and only version {} is known", crate::wire::VERSION)))
        }
        Ok(Stored { steps: Some(steps), .. }) => Ok(steps.into_iter().map(Step::from).collect()),
        Ok(Stored { status, .. }) => {
            let status = status.map(|status| format!("; its status is `{status}`")).unwrap_or_default();
            Err(at(0, format!("the document has no `steps`{status}")))
        }
        Err(cause) => {
            let line: usize =
                source.text().split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
            let text = cause.to_string();
            let reason = text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason);
            Err(at(line + cause.column().saturating_sub(1), format!("this is not a JSON plan: {reason}")))
        }
    }
}
