//! The JSON documents that the command line reads and writes.
//!
//! Every document has a `"version"`. Within a version, fields are only ever added.

mod diagnostic;
mod path;
mod plan;

pub use diagnostic::*;
pub use path::*;
pub use plan::*;

/// The `"version"` of the documents in this module.
pub const VERSION: u32 = 1;
