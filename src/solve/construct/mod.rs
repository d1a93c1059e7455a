//! Builds and rebuilds a plan job by job, on an editable schedule.
//!
//! A `Draft` holds the stops, and generates the movers between them. To insert a job, an `Outline` of the draft gives
//! the gaps in each lane, a beam search estimates ways through them, and the best few are tried on the draft.
//! [`Lns`] takes jobs out and inserts them again.

mod beam;
mod draft;
mod estimate;
mod gaps;
mod insertion;
mod justification;
mod labels;
mod legs;
mod lns;
mod mending;
mod outline;
mod recipes;
mod ruin;
mod scan;
mod sipp;
mod weights;

pub(crate) use lns::{Lns, Outcome};
