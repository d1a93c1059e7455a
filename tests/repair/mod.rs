//! Repairing plans.

mod changes;
mod clock;
mod command;
mod dock;
mod front;
mod objectives;
mod own_steps;
mod partial;
mod properties;
mod saving;
mod schedule;
mod small;
mod steadiness;
