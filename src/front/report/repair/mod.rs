//! The page that sets a repair beside the old plan.

mod changes;
mod context;
mod front;
mod page;
mod schedule;

pub use context::{DroppedGoal, FrontPoint, RepairContext};
pub use page::repair_html;
