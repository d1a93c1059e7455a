//! Drawings of a causal plan.
