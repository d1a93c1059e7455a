//! Validating plans and explaining them.

mod causal_properties;
mod explain;
mod footprints;
mod repair_page;
mod simulator;
mod slack;
mod validate_command;
mod validation;
