//! Searches that stay close to an old plan.
