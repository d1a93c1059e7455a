//! Turns observations into decisions.
