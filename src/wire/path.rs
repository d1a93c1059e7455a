//! Routes.

use super::{LinkedSteps, PlanFootprint};
use schemars::JsonSchema;
use serde::Serialize;

/// One answer of `replan path`. Its plan fields are spelt as those of `solve` and `repair`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RouteDocument {
    /// The version of this format.
    pub version: u32,
    /// `solved`, `unsolvable` or `stopped`.
    pub status: &'static str,
    /// The limit that stopped the search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Null where there is no route.
    pub cost: Option<f64>,
    /// The places from start to goal, or none.
    pub path: Vec<Place>,
    /// The nodes expanded for this answer.
    pub expanded: u64,
    /// The time that the search took, when it is being compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// Moves removed from the previous route plus moves added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<usize>,
    /// A*'s answer to the same query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratch: Option<ScratchRoute>,
    /// A scenario's published cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimal: Option<f64>,
    /// Whether the cost is the published one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<bool>,
    /// How often an agent with a sensor asked for a route.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub searches: Option<u64>,
    /// Where an agent with a sensor went before it gave up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walked: Option<Vec<Place>>,
    /// The route as a plan.
    #[serde(flatten)]
    pub plan: Option<RoutePlan>,
}

/// A node as the map's author knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Place {
    /// A grid's cell, as `[x, y]`.
    Cell([u32; 2]),
    /// A node of an edge list.
    Name(String),
}

/// The baseline's side of a comparison.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ScratchRoute {
    /// `solved`, `unsolvable` or `stopped`.
    pub status: &'static str,
    /// Null where there is no route.
    pub cost: Option<f64>,
    /// Moves removed from the same previous route plus moves added.
    pub distance: Option<usize>,
    /// Zero if no change could affect its route.
    pub expanded: u64,
    /// The time that it took.
    pub seconds: f64,
}

/// A route's steps and what they rest on, in the words of the exported PDDL task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RoutePlan {
    /// One `move` for each edge, linked to its position and its open edge.
    #[serde(flatten)]
    pub linked: LinkedSteps,
    /// What the route needs of the present world.
    pub footprint: PlanFootprint,
    /// The moves against those of the previous route.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<MoveDiff>,
}

/// Moves, written as `(move a b)`, by which of two routes makes them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MoveDiff {
    /// Both routes.
    pub kept: Vec<String>,
    /// Only the old route.
    pub removed: Vec<String>,
    /// Only the new route.
    pub added: Vec<String>,
}
