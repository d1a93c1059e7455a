//! Repairing plans.

mod changes;
mod clock;
mod command;
mod dock;
mod own_steps;
mod properties;
mod saving;
mod schedule;
