//! The JSON documents that the command line reads and writes.
//!
//! Every document has a `"version"`. Within a version, fields are only ever added.

mod diagnostic;
mod monitor;
mod path;
mod plan;
mod repair;
mod solve;

pub use diagnostic::*;
pub use monitor::*;
pub use path::*;
pub use plan::*;
pub use repair::*;
pub use solve::*;

/// The `"version"` of the documents in this module.
pub const VERSION: u32 = 1;
