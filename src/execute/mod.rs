//! Drives a monitor with a planner.
