//! What the monitor believes of the world, and on what grounds.

mod key;
mod ledger;

pub(super) use key::{Key, Level, TRUE, is_additive, level_after};
pub(super) use ledger::{Ledger, Report, Stamp};
