//! Estimates that never exceed the true cost.
