//! The page that sets a repair beside the old plan.

mod changes;
mod front;
mod page;
mod schedule;

pub use page::repair_html;
