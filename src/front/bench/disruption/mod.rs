//! Seeded disruptions of a plan that is under way.

mod arrival;
mod delay;
mod draw;
mod facts;
mod failure;
mod goal;
mod kinds;
mod resource;
mod scene;
mod walk;
mod window;

pub(super) use delay::time_lost;
pub(super) use draw::{Prospect, draw, random};
pub(super) use scene::Scene;
pub(super) use walk::world_after;
