//! Causal links, orderings and footprints of a valid plan.
