//! Which searches there are, which of them run on a task, and how they share work and threads.

mod anytime;
mod catalog;
mod improvers;
pub(crate) mod optimal;
mod polish;
mod proofs;
mod repair;
mod run;
pub(crate) mod satisficing;
mod scheduler;
mod snaps;
mod spare_threads;
mod top_k;
mod upper_bound;

pub(crate) use anytime::{Improved, Wishes, keep_improving};
pub(crate) use catalog::Kind;
pub use catalog::Search;
pub(crate) use optimal::{Standing, find_optimal, first_bound};
#[cfg(test)]
pub(crate) use proofs::ProofTables;
pub(crate) use repair::{find_best_repair, improve_repair, reinsert};
pub(crate) use run::Run;
pub(crate) use satisficing::find_plan;
pub(crate) use scheduler::Scheduler;
pub(crate) use snaps::refute_snaps;
pub(crate) use top_k::{Diversifier, find_cheapest};
