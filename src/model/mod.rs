//! The lifted task: names resolved, types checked, features known.

mod formula;
mod problem;
mod read;
mod schema;
mod types;
mod walk;
mod world;

pub(crate) use formula::*;
pub use problem::Problem;
pub(crate) use problem::{Goal, Metric};
pub(crate) use schema::*;
pub(crate) use world::*;
