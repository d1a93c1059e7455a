//! Finds the steps and facts of the lifted model in a grounding.
