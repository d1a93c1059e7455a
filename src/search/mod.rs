//! Searches through the states of a task.

mod eliminate;
mod frontier;
mod greedy;
mod lookahead;
pub(crate) mod mend;
pub(crate) mod optimal;
mod portfolio;
mod race;
mod registry;
mod space;
mod walker;
mod width;

pub(crate) use portfolio::{Method, Settings, find_plan};
pub(crate) use race::{Counts, Finding, Finish};
pub(crate) use walker::{Terrain, Walker};

use crate::heuristic::{Graph, Landmarks};
use crate::task::{Packing, Successors};

/// The tables that the searches of one race share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'t> {
    terrain: Terrain<'t>,
    successors: &'t Successors,
    packing: &'t Packing,
    graph: &'t Graph,
    landmarks: Option<&'t Landmarks>,
}
