//! What a [`Monitor`](crate::Monitor) is told, what it answers, and how it is tuned.
//!
//! The private half of this module is the state machine itself. It reads no clock and runs no search: time
//! arrives in the events, and plans come from whoever drives it.

mod agenda;
mod authority;
mod belief;
mod event;
mod machine;
mod reply;
mod settings;

pub use event::{Event, Observation};
pub(crate) use event::{Kind, StepText};
pub(crate) use machine::{Machine, Replanner, Want};
pub use reply::{Change, Decision, Evidence, Method, Planning, Reply, Standing, Terms, Test};
pub use settings::{Settings, Trigger};
