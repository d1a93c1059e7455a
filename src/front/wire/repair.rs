//! The documents of `replan repair`.

use super::dropped::DroppedFields;
use super::front::{Alternative, FrontFields};
use super::solve::status_of;
use super::stability::PlanStability;
use super::{Effort, LinkedSteps, PlanFlaw, PlanStep, SolveDocument, json};
use crate::base::{Budget, Error, Stop};
use crate::engine::planner::Options;
use crate::engine::repair::{Comparison, Contender, Front, FrontPoint, Recommendation, Repair};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use serde::{Deserialize, Serialize};

/// What else the planner was asked about a repair, for its document and its page.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RepairExtras {
    /// From [`Planner::compare`](crate::Planner::compare).
    pub comparison: Option<Comparison>,
    /// From [`Planner::front`](crate::Planner::front).
    pub front: Option<Front>,
    /// From [`Planner::cheaper_nearby`](crate::Planner::cheaper_nearby).
    pub cheaper: Option<FrontPoint>,
}

/// A mended plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct RepairDocument {
    /// The new plan, as `solve` would print it.
    #[serde(flatten)]
    pub(crate) answer: SolveDocument,
    /// The steps removed plus the steps added.
    pub(crate) distance: Option<usize>,
    /// Whether it is proved that no plan is closer.
    pub(crate) minimal: bool,
    /// What became of the old steps.
    pub(crate) diff: Option<StepDiff>,
    /// How the kept steps differ in time, in order and in who does the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stability: Option<PlanStability>,
    /// What the balanced objective charged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) prices: Option<RepairPrices>,
    /// A much better plan that takes more changes, if a short search found one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cheaper: Option<Alternative>,
    /// What is wrong with the old plan.
    pub(crate) broken: Vec<PlanFlaw>,
    /// How the old plan goes against the constraints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unmet: Vec<String>,
    /// The old steps that serve no goal now, and that the new plan drops or moves although they may be the user's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unkept: Vec<String>,
    /// The running actions that are cut short.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) interrupted: Vec<String>,
    /// What a comparison adds.
    #[serde(flatten)]
    pub(crate) comparison: Option<ComparisonFields>,
    /// What the front adds.
    #[serde(flatten)]
    pub(crate) front: Option<FrontFields>,
}

/// Prices in units of the metric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct RepairPrices {
    /// For adding or removing one step.
    change_cost: f64,
    /// For moving the start of one step by one unit of time.
    shift_cost: f64,
}

/// Steps such as `(move a b)`, by their fate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct StepDiff {
    /// Those that both plans have.
    pub(crate) kept: Vec<String>,
    /// Those that only the old plan has.
    pub(crate) removed: Vec<String>,
    /// Those that only the new plan has.
    pub(crate) added: Vec<String>,
}

/// A repair beside a plan from scratch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct ComparisonFields {
    /// The measures of the repair.
    pub(crate) repair: Measures,
    /// The measures of the plan from scratch.
    pub(crate) scratch: Measures,
    /// The number of steps that must stay, or else of all old steps.
    pub(crate) commitments: usize,
    /// The time spent on the grounding that both share.
    pub(crate) shared_grounding_seconds: f64,
    /// `repair` or `scratch`, or null if neither will do.
    pub(crate) recommendation: Option<String>,
    /// The reason for the recommendation.
    pub(crate) because: String,
}

/// One side of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct Measures {
    /// `solved`, `partial`, `unsolvable`, `gave-up` or `stopped`.
    pub(crate) status: String,
    /// Why there is no plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    /// What a partial plan leaves out.
    #[serde(flatten)]
    pub(crate) dropped: DroppedFields,
    /// The value of the metric, or else the makespan or the number of steps.
    pub(crate) cost: Option<f64>,
    /// When the last step of a temporal plan ends.
    pub(crate) makespan: Option<f64>,
    /// The distance from the old plan.
    pub(crate) distance: Option<usize>,
    /// How the kept steps differ in time, in order and in who does the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stability: Option<PlanStability>,
    /// How many commitments the plan keeps.
    pub(crate) commitments_kept: Option<usize>,
    /// How many causal links only one of this plan and the old plan has.
    pub(crate) links_changed: Option<usize>,
    /// The plan.
    pub(crate) steps: Option<Vec<PlanStep>>,
    /// What it took.
    pub(crate) statistics: Effort,
}

/// The document of `replan repair`, for a repair of `old`. `options` are those that the planner used.
pub fn repair_json(problem: &Problem, old: &Plan, repair: &Repair, options: &Options) -> Result<String, Error> {
    repair_json_with(problem, old, repair, &RepairExtras::default(), options)
}

/// Like [`repair_json`], with the fields of a comparison, a front and a cheaper plan.
pub fn repair_json_with(
    problem: &Problem,
    old: &Plan,
    repair: &Repair,
    extras: &RepairExtras,
    options: &Options,
) -> Result<String, Error> {
    Ok(json::write(&RepairDocument::new(problem, old, repair, extras, options.epsilon, &Budget::unlimited())?))
}

/// The document of `replan repair --compare`. `options` are those that the planner used.
pub fn comparison_json(
    problem: &Problem,
    old: &Plan,
    comparison: &Comparison,
    options: &Options,
) -> Result<String, Error> {
    let extras = RepairExtras { comparison: Some(comparison.clone()), ..RepairExtras::default() };
    repair_json_with(problem, old, &comparison.repair.result, &extras, options)
}

impl RepairDocument {
    /// Describes a repair of `old` for `problem`. `epsilon` is the one that the planner used.
    pub(crate) fn new(
        problem: &Problem,
        old: &Plan,
        repair: &Repair,
        extras: &RepairExtras,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let plan =
            repair.outcome.solution().map(|it| LinkedSteps::of(&repair.world(problem), &it.plan, epsilon, budget));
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
            answer: SolveDocument::new(&repair.outcome, &repair.statistics, plan.transpose()?),
            distance: repair.distance,
            minimal: repair.minimal,
            diff,
            stability: repair.stability.as_ref().map(Into::into),
            prices: repair.prices.map(|(change_cost, shift_cost)| RepairPrices { change_cost, shift_cost }),
            cheaper: extras.cheaper.as_ref().map(Into::into),
            broken: repair.broken.iter().map(PlanFlaw::from).collect(),
            unmet: repair.unmet.clone(),
            unkept: repair.unkept.iter().map(|&at| old.steps()[at].to_string()).collect(),
            interrupted: repair.interrupted.iter().map(ToString::to_string).collect(),
            comparison: extras.comparison.as_ref().map(Into::into),
            front: extras.front.as_ref().map(Into::into),
        })
    }

    /// The answer of a run that a limit ends before it knows anything.
    pub(crate) fn stopped(stop: Stop) -> String {
        json::write(&Self { answer: SolveDocument::stopped(stop), ..Self::default() })
    }
}

impl From<&Comparison> for ComparisonFields {
    fn from(comparison: &Comparison) -> Self {
        Self {
            repair: (&comparison.repair).into(),
            scratch: (&comparison.scratch).into(),
            commitments: comparison.commitments,
            shared_grounding_seconds: comparison.grounding_time.as_secs_f64(),
            recommendation: comparison
                .recommendation
                .map(|it| if it == Recommendation::Repair { "repair" } else { "scratch" }.into()),
            because: comparison.reason.clone(),
        }
    }
}

impl From<&Contender> for Measures {
    fn from(Contender { result, commitments_kept, links_changed }: &Contender) -> Self {
        let (solution, (status, reason)) = (result.outcome.solution(), status_of(&result.outcome));
        Self {
            status: status.into(),
            reason,
            dropped: DroppedFields::of(solution),
            stability: result.stability.as_ref().map(Into::into),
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
