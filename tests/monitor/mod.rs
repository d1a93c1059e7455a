//! Monitoring a plan as it runs.

mod command;
mod evidence;
mod faults;
mod fleet;
mod harness;
mod journal;
mod outcomes;
mod plans;
mod rules;
mod simulated;
mod time;
