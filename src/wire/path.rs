//! Routes and map changes.
