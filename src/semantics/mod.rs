//! The reference interpreter of the lifted model.
