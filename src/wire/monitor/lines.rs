//! Events in and replies out.

use crate::base::{Error, ErrorKind};
use crate::monitor::{Event, Monitor, Reply};
use crate::plan::Step;
use crate::wire::json;
use serde::{Deserialize, Serialize};

/// Reads one event from JSON.
pub fn read_event(line: &str) -> Result<Event, Error> {
    serde_json::from_str(line).map_err(|cause| {
        let reason = json::reason(&cause);
        Error::input(
            ErrorKind::Syntax,
            match line.trim_start().chars().next() {
                Some('{') if cause.is_data() => format!("this is not an event: {}", reason.replace("variant", "event")),
                Some('{') => format!("this is not JSON: {reason} at column {}", cause.column()),
                _ => r#"expected a JSON object such as {"event": "next"}"#.to_owned(),
            },
        )
    })
}

/// A line of `replan monitor`: the reply that `monitor` has just given, with its plan.
pub fn reply_json(monitor: &Monitor, reply: &Reply) -> String {
    json::write(&MonitorReply::new(monitor, reply.clone()))
}

/// The line of `replan monitor` that answers what [`read_event`] has refused.
pub fn rejection_json(monitor: &Monitor, cause: &Error) -> String {
    json::write(&MonitorReply::rejecting(monitor, cause))
}

/// One line of output from `replan monitor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct MonitorReply {
    /// The version of this format.
    pub(crate) version: u32,
    /// The decision.
    #[serde(flatten)]
    pub(crate) reply: Reply,
    /// How far the run has come, as in `step 3 of 7`.
    pub(crate) progress: String,
    /// The steps not yet finished: those in flight, then the rest.
    pub(crate) plan: Vec<String>,
}

impl MonitorReply {
    /// Adds the monitor's plan to the reply that it has just given.
    pub(crate) fn new(monitor: &Monitor, mut reply: Reply) -> Self {
        reply.planning.iter_mut().for_each(|search| search.steps = None);
        let plan = monitor.plan().map(Step::to_string).collect();
        Self { version: crate::wire::VERSION, progress: reply.progress(), reply, plan }
    }

    /// The answer to a line that is no event.
    pub(crate) fn rejecting(monitor: &Monitor, cause: &Error) -> Self {
        Self::new(monitor, monitor.reject(cause))
    }
}
