//! Events in and replies out.

use crate::base::Error;
use crate::execute::Monitor;
use crate::monitor::{Event, Reply};
use crate::plan::Step;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Reads one event from JSON.
pub fn read_event(line: &str) -> Result<Event, Error> {
    serde_json::from_str(line).map_err(|cause| {
        let text = cause.to_string();
        let reason = text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason);
        Error::input(match line.trim_start().chars().next() {
            Some('{') if cause.is_data() => format!("this is not an event: {}", reason.replace("variant", "event")),
            Some('{') => format!("this is not JSON: {reason} at column {}", cause.column()),
            _ => r#"expected a JSON object such as {"event": "next"}"#.to_owned(),
        })
    })
}

/// One line of output from `replan monitor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MonitorReply {
    /// The version of this format.
    pub version: u32,
    /// The decision.
    #[serde(flatten)]
    pub reply: Reply,
    /// How far the run has come, as in `step 3 of 7`.
    pub progress: String,
    /// The steps not yet finished: those in flight, then the rest.
    pub plan: Vec<String>,
}

impl MonitorReply {
    /// Adds the monitor's plan to the reply that it has just given.
    pub fn new(monitor: &Monitor, mut reply: Reply) -> Self {
        reply.planning.iter_mut().for_each(|search| search.steps = None);
        let plan = monitor.plan().map(Step::to_string).collect();
        Self { version: crate::wire::VERSION, progress: reply.progress(), reply, plan }
    }

    /// The answer to a line that is no event.
    pub fn rejecting(monitor: &Monitor, cause: &Error) -> Self {
        Self::new(monitor, monitor.reject(cause))
    }
}
