//! The documents of `replan repair`.

use super::solve::status_of;
use super::{Effort, PlanFlaw, PlanStep, SolveDocument};
use crate::base::{Diagnostic, Error, Source, Span};
use crate::model::Problem;
use crate::plan::Plan;
use crate::repair::{Choice, Comparison, Contender, Repair};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A mended plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RepairDocument {
    /// The new plan, as `solve` would print it.
    #[serde(flatten)]
    pub answer: SolveDocument,
    /// The steps removed plus the steps added.
    pub distance: Option<usize>,
    /// Whether it is proved that no plan is closer.
    pub minimal: bool,
    /// What became of the old steps.
    pub diff: Option<StepDiff>,
    /// What is wrong with the old plan.
    pub broken: Vec<PlanFlaw>,
    /// How the old plan goes against the constraints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmet: Vec<String>,
    /// The running actions that are cut short.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interrupted: Vec<String>,
    /// What a comparison adds.
    #[serde(flatten)]
    pub comparison: Option<ComparisonFields>,
}

/// Steps such as `(move a b)`, by their fate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StepDiff {
    /// Those that both plans have.
    pub kept: Vec<String>,
    /// Those that only the old plan has.
    pub removed: Vec<String>,
    /// Those that only the new plan has.
    pub added: Vec<String>,
}

/// A repair beside a plan from scratch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ComparisonFields {
    /// The measures of the repair.
    pub repair: Measures,
    /// The measures of the plan from scratch.
    pub scratch: Measures,
    /// The number of steps that must stay, or else of all old steps.
    pub commitments: usize,
    /// The time spent on the grounding that both share.
    pub shared_grounding_seconds: f64,
    /// `repair` or `scratch`, or null if neither will do.
    pub recommendation: Option<String>,
    /// The reason for the recommendation.
    pub because: String,
}

/// One side of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Measures {
    /// `solved`, `unsolvable`, `gave-up` or `stopped`.
    pub status: String,
    /// Why there is no plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The value of the metric, or else the makespan or the number of steps.
    pub cost: Option<f64>,
    /// When the last step of a temporal plan ends.
    pub makespan: Option<f64>,
    /// The distance from the old plan.
    pub distance: Option<usize>,
    /// How many commitments the plan keeps.
    pub commitments_kept: Option<usize>,
    /// How many causal links only one of this plan and the old plan has.
    pub links_changed: Option<usize>,
    /// The plan.
    pub steps: Option<Vec<PlanStep>>,
    /// What it took.
    pub statistics: Effort,
}

impl RepairDocument {
    /// Describes a repair of `old` for `problem`. `epsilon` is the one that the planner used.
    pub fn new(problem: &Problem, old: &Plan, repair: &Repair, epsilon: f64) -> Result<Self, Error> {
        let mut after = std::borrow::Cow::Borrowed(problem);
        if !repair.interrupted.is_empty() {
            after.to_mut().interrupt(&repair.interrupted);
        }
        let diff = repair.outcome.solution().map(|solution| {
            let (old, new) =
                (|&at: &usize| old.steps()[at].to_string(), |&at: &usize| solution.plan.steps()[at].to_string());
            StepDiff {
                kept: repair.diff.kept.iter().map(|(_, at)| new(at)).collect(),
                removed: repair.diff.removed.iter().map(old).collect(),
                added: repair.diff.added.iter().map(new).collect(),
            }
        });
        Ok(Self {
            answer: SolveDocument::new(&after, &repair.outcome, &repair.statistics, epsilon)?,
            distance: repair.distance,
            minimal: repair.minimal,
            diff,
            broken: repair.broken.iter().map(PlanFlaw::from).collect(),
            unmet: repair.unmet.clone(),
            interrupted: repair.interrupted.iter().map(ToString::to_string).collect(),
            comparison: None,
        })
    }

    /// Describes the repair of a comparison, with the measures of both sides.
    pub fn compared(problem: &Problem, old: &Plan, comparison: &Comparison, epsilon: f64) -> Result<Self, Error> {
        let fields = ComparisonFields {
            repair: (&comparison.repair).into(),
            scratch: (&comparison.scratch).into(),
            commitments: comparison.commitments,
            shared_grounding_seconds: comparison.grounding_time.as_secs_f64(),
            recommendation: comparison.choice.map(|it| if it == Choice::Repair { "repair" } else { "scratch" }.into()),
            because: comparison.reason.clone(),
        };
        Ok(Self { comparison: Some(fields), ..Self::new(problem, old, &comparison.repair.result, epsilon)? })
    }
}

impl From<&Contender> for Measures {
    fn from(Contender { result, commitments_kept, links_changed }: &Contender) -> Self {
        let (solution, (status, reason)) = (result.outcome.solution(), status_of(&result.outcome));
        Self {
            status: status.into(),
            reason,
            cost: solution.and_then(|solution| solution.cost),
            makespan: solution.and_then(|solution| solution.makespan),
            distance: result.distance,
            commitments_kept: *commitments_kept,
            links_changed: *links_changed,
            steps: solution.map(|solution| solution.plan.steps().iter().map(PlanStep::from).collect()),
            statistics: (&result.statistics).into(),
        }
    }
}

/// How the world differs from what a plan expects. Every field may be left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Changes {
    /// The version of this format.
    pub version: Option<u32>,
    /// New objects, each with its type.
    pub add_objects: BTreeMap<String, String>,
    /// Facts that are true.
    #[serde(rename = "true")]
    pub true_facts: Vec<String>,
    /// Facts that are false.
    #[serde(rename = "false")]
    pub false_facts: Vec<String>,
    /// Fluents with their values. Null makes one undefined.
    pub values: BTreeMap<String, Option<f64>>,
    /// The new goal.
    pub goal: Option<String>,
    /// Objects that are gone.
    pub remove_objects: Vec<String>,
    /// The names of actions that can no longer be taken.
    pub withdraw: Vec<String>,
}

impl Changes {
    /// Reads a JSON object.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        let at = |offset: usize, message: String| {
            Diagnostic::error(message).at(source, Span::new(offset, offset + 1)).into()
        };
        match serde_json::from_str::<Self>(source.text()) {
            Ok(Self { version: Some(version), .. }) if version != super::VERSION => {
                Err(at(0, format!("the changes have version {version}, and only version {} is known", super::VERSION)))
            }
            Ok(changes) => Ok(changes),
            Err(cause) => {
                let lines = source.text().split_inclusive('\n').take(cause.line().saturating_sub(1));
                let (offset, text) =
                    (lines.map(str::len).sum::<usize>() + cause.column().saturating_sub(1), cause.to_string());
                let reason = text.split(" at line ").next().unwrap_or_default();
                Err(at(offset, format!("these are not changes in JSON: {reason}")))
            }
        }
    }

    /// Makes the changes, in the order of the fields. After an error, some have been made.
    pub fn apply(&self, problem: &mut Problem) -> Result<(), Error> {
        self.add_objects.iter().try_for_each(|(name, kind)| problem.add_object(name, kind))?;
        self.true_facts.iter().try_for_each(|fact| problem.set_fact(fact, true))?;
        self.false_facts.iter().try_for_each(|fact| problem.set_fact(fact, false))?;
        for fact in &self.true_facts {
            if !problem.fact(fact)? {
                return Err(Error::input(format!("the changes make `{fact}` both true and false")));
            }
        }
        self.values.iter().try_for_each(|(fluent, value)| match value {
            Some(value) => problem.set_value(fluent, *value),
            None => problem.clear_value(fluent),
        })?;
        self.goal.iter().try_for_each(|goal| problem.set_goal(goal))?;
        self.remove_objects.iter().try_for_each(|name| problem.remove_object(name))?;
        self.withdraw.iter().try_for_each(|name| problem.withdraw_action(name))
    }
}
