//! Plans, verdicts and explanations. Steps count from 0.

mod causal;
mod steps;
mod verdict;

pub use causal::*;
pub use steps::*;
pub use verdict::*;
