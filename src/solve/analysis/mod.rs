//! What can be learnt about a task before it is searched.

mod deadlines;
mod free_steps;
mod intervals;
mod landmarks;
mod mutex;
mod prices;
pub(crate) mod relaxed_graph;
pub(crate) mod roles;
mod symmetry;
mod tables;
pub(crate) mod variables;

pub(crate) use deadlines::Deadlines;
pub(crate) use free_steps::goal_steps;
pub(crate) use intervals::Intervals;
pub(crate) use landmarks::Landmarks;
pub(crate) use mutex::Mutexes;
pub(crate) use prices::{Price, Prices, least_costs};
pub(crate) use relaxed_graph::RelaxedGraph;
pub(crate) use symmetry::Symmetries;
pub(crate) use tables::{Context, Tables, TaskView};
