//! Gives times to a sequence of steps, or finds that it has none.

mod network;
mod timeline;

pub(crate) use timeline::{Mark, Scheduled, Timeline};
