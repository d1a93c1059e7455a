//! Tasks that are searched in the place of another.

mod anchor;
mod min_distance;
mod old_plan;
mod pruning;

pub(crate) use anchor::Anchor;
pub(crate) use min_distance::{DistanceTask, Weighing};
pub(crate) use old_plan::{OldPlan, Tally};
pub(crate) use pruning::{Pruned, restricted};
