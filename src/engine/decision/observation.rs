//! What a source reports of the world.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Facts and values that one source reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Observation {
    /// Facts that hold.
    #[serde(rename = "true", skip_serializing_if = "Vec::is_empty")]
    pub(super) holding: Vec<String>,
    /// Facts that do not hold.
    #[serde(rename = "false", skip_serializing_if = "Vec::is_empty")]
    pub(super) absent: Vec<String>,
    /// The values of fluents; null for one that has none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) values: BTreeMap<String, Option<f64>>,
    /// Who reports this. The rules say how far each source is trusted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<String>,
    /// From 0 to 1, which is the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) confidence: Option<f64>,
    /// When it takes effect. The default is the time of the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) from: Option<f64>,
    /// When it ends, and what is otherwise known holds again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) until: Option<f64>,
}

impl Observation {
    /// An observation of nothing yet: certain, from no named source, and effective at once.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fact such as `(open a b)`, as true or false.
    #[must_use]
    pub fn fact(mut self, fact: impl Into<String>, holds: bool) -> Self {
        if holds { &mut self.holding } else { &mut self.absent }.push(fact.into());
        self
    }

    /// Adds the value of a fluent such as `(fuel van)`, or with `None` its lack of one.
    #[must_use]
    pub fn value(mut self, fluent: impl Into<String>, value: impl Into<Option<f64>>) -> Self {
        self.values.insert(fluent.into(), value.into());
        self
    }

    /// Names who reports it.
    #[must_use]
    pub fn source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    /// Says how sure the source is, from 0 to 1.
    #[must_use]
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence: Some(confidence), ..self }
    }

    /// Says when it takes effect, which may be past or to come, and perhaps when it ends.
    #[must_use]
    pub fn effective(self, from: f64, until: impl Into<Option<f64>>) -> Self {
        Self { from: Some(from), until: until.into(), ..self }
    }
}
