//! Makes a plan cheaper. Each method is a file, and an [`Improver`] runs one as a search.

mod alternatives;
mod improver;
mod merge;
mod neighbourhood_graph;
mod reinsertion;
mod restarting_wastar;
mod retries;
mod tidy;
mod windows;

pub(crate) use alternatives::Alternatives;
pub(crate) use improver::{Improver, Method};
pub(crate) use neighbourhood_graph::Shortcuts;
pub(crate) use reinsertion::{Effort, Reinsertion};
pub(crate) use restarting_wastar::RestartingWastar;
pub(crate) use retries::Retries;
pub(crate) use tidy::{score_of, tidied};
pub(crate) use windows::Windows;
