//! Replays a plan into a verdict and a trace.
