//! A PDDL planner and plan-repair toolkit.

mod base;
#[cfg(feature = "cli")]
mod bench;
mod causal;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod execute;
mod ground;
mod heuristic;
mod model;
pub mod monitor;
pub mod path;
mod plan;
mod planner;
mod policy;
mod repair;
#[cfg(feature = "report")]
pub mod report;
mod schedule;
mod search;
mod semantics;
mod syntax;
mod task;
mod validate;
#[cfg(feature = "wire")]
pub mod wire;

pub use base::*;
pub use causal::*;
pub use execute::*;
pub use model::*;
pub use plan::*;
pub use planner::*;
pub use policy::*;
pub use repair::*;
pub use validate::*;
