//! Experiments on whole suites.
