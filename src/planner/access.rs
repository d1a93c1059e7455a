//! What repair needs of a planner.
