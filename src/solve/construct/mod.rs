//! Builds and rebuilds a plan job by job, on an editable schedule.
//!
//! - A `draft` holds the stops, and has its `legs` generated: from shortest paths, or by `sipp` around others.
//! - To insert a job, an `outline` of the draft gives the `gaps` in each lane. A `beam` search follows the job's
//!   `recipes`, and makes an `estimate` in each gap. `insertion` tries the best few on the draft, with `mending`.
//! - [`Lns`] runs `drafting`, from nothing or from the `salvage` of a broken plan, and then `annealing`, which takes out what `ruin` chooses.

mod annealing;
mod beam;
mod draft;
mod drafting;
mod estimate;
mod gaps;
mod insertion;
mod justification;
mod labels;
mod legs;
mod lns;
mod mending;
mod outline;
mod queue;
mod recipes;
mod ruin;
mod salvage;
mod scan;
mod sipp;
mod standing;
mod weights;

pub(crate) use lns::{Lns, Outcome};
