//! Plans: how they are held, read and printed.

mod step;

pub use step::{Plan, Step};
