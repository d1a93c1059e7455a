//! The roles that facts and operators play in a task of the kind that people dispatch.
//!
//! *Services* advance a job: they pick, process or deliver. *Movers* change a state variable, such as a position, and
//! can be generated from shortest paths. The rest are *auxiliary*: they charge, clean or reset. A step that needs or
//! sets a variable without being one of its movers is a *stop* on it.

mod describe;
mod jobs;
mod model;
pub(crate) mod producers;
mod routes;
mod shape;
mod tables;
mod variables;

pub(crate) use model::Model;
pub(crate) use routes::Hop;
pub(crate) use shape::{Access, KEPT, Lane, LaneKind, Shape, Touch};
pub(crate) use tables::Roles;
pub(crate) use variables::{Mover, Variable};
