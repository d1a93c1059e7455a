//! Drawings of a causal plan. Steps count from 1 in all of them.

mod dot;
mod graph;
mod groups;
mod layout;
mod page;
mod reasons;
mod schedule;
mod svg;
mod text;

pub use dot::plan_dot;
pub use page::{plan_fragment, plan_html};
pub use text::plan_text;
