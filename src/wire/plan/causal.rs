//! A plan's links, and the document of `replan explain`.

use super::{Party, PlanStep};
use crate::causal::{CausalPlan, Footprint, Point};
use crate::validate::{Actor, Moment, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `"steps"` and `"links"` of every document that holds a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LinkedSteps {
    /// The steps, in order.
    pub steps: Vec<PlanStep>,
    /// What each supplies to which.
    pub links: Vec<PlanLink>,
}

/// Two parties in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanEdge {
    /// The supplier, or the one that comes first.
    pub from: Party,
    /// The consumer, or the one that comes second.
    pub to: Party,
    /// In a temporal plan, `start` or `end` if `from` is an action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_at: Option<String>,
    /// In a temporal plan, `start`, `over-all` or `end` if `to` is an action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_at: Option<String>,
}

/// One party supplies something that another needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanLink {
    /// The supplier and the consumer.
    #[serde(flatten)]
    pub edge: PlanEdge,
    /// A fact, a negated fact, a fluent, or `no new` and a pattern of static facts.
    pub condition: String,
    /// `invariant`, `guard`, `duration` or `effect`. Absent for a precondition or a goal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
}

/// What the rest of a plan needs of the world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanFootprint {
    /// How many steps have run.
    pub after: usize,
    /// What must stay true or false.
    pub facts: Vec<String>,
    /// The fluents whose values matter.
    pub values: Vec<String>,
    /// The fluents that need a value, but no particular one.
    pub defined: Vec<String>,
}

/// A valid plan and its causal structure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The version of this format.
    pub version: u32,
    /// `valid`.
    pub status: String,
    /// The value of the metric, or else the makespan or the number of steps.
    pub cost: Option<f64>,
    /// When the last step of a temporal plan ends.
    pub makespan: Option<f64>,
    /// The steps and their links.
    #[serde(flatten)]
    pub plan: LinkedSteps,
    /// The orderings that the plan needs, none implied by the others.
    pub orderings: Vec<PlanEdge>,
    /// Groups of steps that need not wait for each other.
    pub layers: Vec<Vec<usize>>,
    /// The longest chain of ordered steps.
    pub critical_path: Vec<usize>,
    /// The steps that serve nothing.
    pub idle_steps: Vec<usize>,
    /// What the rest of the plan needs of the world.
    pub footprint: Option<PlanFootprint>,
}

impl PlanEdge {
    fn new(causal: &CausalPlan, from: Point, to: Point) -> Self {
        let moment = |point: Point| {
            let applies =
                causal.verdict().makespan().is_some() && matches!(point.actor, Actor::Step(_) | Actor::Running(_));
            applies.then(|| {
                String::from(match point.moment {
                    Moment::Start => "start",
                    Moment::OverAll => "over-all",
                    Moment::End => "end",
                })
            })
        };
        Self { from: from.actor.into(), to: to.actor.into(), from_at: moment(from), to_at: moment(to) }
    }
}

impl From<&CausalPlan> for LinkedSteps {
    fn from(causal: &CausalPlan) -> Self {
        let links = causal.links().iter().map(|link| PlanLink {
            edge: PlanEdge::new(causal, link.from, link.to),
            condition: link.condition().into(),
            role: (link.role != Role::Condition).then(|| link.role.name().into()),
        });
        Self { steps: causal.plan().steps().iter().map(PlanStep::from).collect(), links: links.collect() }
    }
}

impl Explanation {
    /// Describes a plan, with its footprint once `after` steps have run.
    pub fn new(causal: &CausalPlan, after: usize) -> Self {
        let footprint = |footprint: Footprint| PlanFootprint {
            after,
            facts: footprint.facts().map(String::from).collect(),
            values: footprint.values().map(String::from).collect(),
            defined: footprint.defined().map(String::from).collect(),
        };
        Self {
            version: crate::wire::VERSION,
            status: "valid".into(),
            cost: causal.verdict().cost(),
            makespan: causal.verdict().makespan(),
            plan: causal.into(),
            orderings: causal.orderings().iter().map(|&(from, to)| PlanEdge::new(causal, from, to)).collect(),
            layers: causal.layers().to_vec(),
            critical_path: causal.critical_path().to_vec(),
            idle_steps: causal.idle_steps(),
            footprint: causal.footprint(after).map(footprint),
        }
    }
}
