//! The lines of `replan monitor`, its journal, and the schemas of both.

mod journal;
mod lines;
mod schema;

pub use journal::{Journal, JournalledReply};
pub use lines::{MonitorReply, read_event};
pub use schema::{schema, schema_names};
