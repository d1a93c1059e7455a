//! Gives times to a sequence of steps, or finds that it has none.
//!
//! A [`Timeline`] is appended to and rolled back, as a search needs. A [`Schedule`] is edited anywhere.

mod action_elimination;
mod editable;
mod gaps;
mod network;
mod order;
mod rules;
mod separation;
mod sequencing;
mod states;
mod steady;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;
mod times;
mod totals;
mod underway;
mod upcoming;
mod uses;

pub(crate) use editable::{Edit, Schedule};
pub(crate) use order::{END, START, StepId};
pub(crate) use rules::Scheduled;
pub(crate) use sequencing::sequence;
pub(crate) use timeline::{Mark, Timeline};
