//! Plans, verdicts and explanations.
