//! The document of `replan repair`.
