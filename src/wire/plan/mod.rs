//! Plans, verdicts and explanations. Steps count from 0.

mod steps;
mod verdict;

pub use steps::*;
pub use verdict::*;
