//! A PDDL planner and plan-repair toolkit.

mod base;
mod causal;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod model;
pub mod path;
mod plan;
#[cfg(feature = "report")]
pub mod report;
mod semantics;
mod syntax;
mod validate;
#[cfg(feature = "wire")]
pub mod wire;

pub use base::*;
pub use causal::*;
pub use model::*;
pub use plan::*;
pub use validate::*;
