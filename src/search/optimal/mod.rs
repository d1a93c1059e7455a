//! A* with admissible estimates.
