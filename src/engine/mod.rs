//! Joins solving with checking: plans, repairs and monitors, and lets out only validated plans.

pub(crate) mod cause;
pub(crate) mod decision;
pub mod diagnosis;
pub mod monitor;
pub(crate) mod planner;
pub mod repair;
pub(crate) mod rewrite;
