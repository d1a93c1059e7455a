//! Drives the monitor's state machine with a planner.

mod monitor;
mod searcher;

pub use monitor::{Activity, Monitor, Setup};
