//! Ids, hashing, diagnostics and budgets: what every other module stands on.

pub(crate) mod arithmetic;
mod budget;
mod diagnostic;
mod error_kind;
mod hash;
mod id;
mod likeness;
mod number;
mod pairing;
pub(crate) mod parallel;
mod score;
mod source;
pub(crate) mod spreadsheet;
mod transform;

pub use budget::{Budget, Canceller, Stop};
pub(crate) use budget::{Meter, Metered};
pub(crate) use diagnostic::bail;
pub use diagnostic::{Diagnostic, Error, Severity};
pub use error_kind::ErrorKind;
pub(crate) use hash::{HashMap, HashSet, IndexMap, IndexSet, hash_words};
pub(crate) use id::define_id;
#[cfg(feature = "wire")]
pub(crate) use likeness::edits_within;
pub(crate) use likeness::{Likeness, MAX_NAME_BYTES, slips};
pub(crate) use number::{Comparator, Decimal, counted, listed};
pub(crate) use pairing::pair_in_order;
pub(crate) use score::Score;
pub(crate) use source::Span;
pub use source::{Location, Source};
pub(crate) use transform::Transform;
