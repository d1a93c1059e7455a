//! Estimates that never exceed the true cost.

mod estimator;
mod lmcut;
mod patterns;
mod queue;

pub(crate) use estimator::{DEAD_END, Estimator, Visit};
pub(crate) use lmcut::{CutGraph, InheritedCuts};
pub(crate) use patterns::PatternDatabases;
