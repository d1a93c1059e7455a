//! The monitor's state machine, which turns events into decisions.
//!
//! It reads no clock and runs no search: time arrives in the events, and plans come from whoever drives it.

mod agenda;
mod approval;
mod authority;
mod belief;
mod event;
mod goal_change;
mod judge;
mod machine;
mod observation;
mod reply;
mod settings;

pub use event::Event;
pub(crate) use event::{Kind, StepText};
pub use goal_change::GoalChange;
pub(crate) use machine::{Aim, Machine, Replanner, Want};
pub use observation::Observation;
pub use reply::{
    Change, Criterion, Decision, Evidence, Method, Reassigned, Reply, ScheduledStep, SearchReport, Shifted, Standing,
    TradeOff, UnmetGoal,
};
pub use settings::{Settings, Trigger};
