//! The names of disruptions: what happens, how much of it, and when.

use super::Mode;
use crate::front::bench::word;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Harmless,
    BrokenLink,
    LostFact,
    FailedAction,
    Drift,
    ChangedGoal,
    LostResource,
    Delay,
    NewGoal,
    CancelledGoal,
    SlowedResource,
    MovedWindow,
    Slip,
    Fatal,
    /// The suite brought its own disturbed problem and old plan.
    #[value(skip)]
    Given,
}

impl Kind {
    pub(crate) fn is_in_percent(self) -> bool {
        matches!(self, Self::Delay | Self::SlowedResource | Self::MovedWindow)
    }

    fn default_sizes(self, mode: Mode) -> &'static [u32] {
        match self {
            // Putting the step back is all that a repair has to do.
            Self::Slip if mode != Mode::Episodes => &[],
            Self::Harmless | Self::Slip | Self::Fatal | Self::Given => &[1],
            Self::BrokenLink | Self::LostFact | Self::FailedAction | Self::ChangedGoal | Self::CancelledGoal => &[1, 3],
            Self::LostResource => &[1, 2],
            Self::Drift | Self::NewGoal => &[1, 3, 10],
            Self::Delay | Self::MovedWindow => &[10, 25],
            Self::SlowedResource => &[25, 100],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Phase {
    Early,
    Midway,
    Late,
}

impl Phase {
    /// How many of a plan's steps have run.
    pub(crate) fn steps_done(self, steps: usize) -> usize {
        let tenths = match self {
            Self::Early => 1,
            Self::Midway => 5,
            Self::Late => 9,
        };
        steps * tenths / 10
    }
}

/// Written `drift:5`. The size counts changes, or is a percentage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Disruption {
    pub(crate) kind: Kind,
    pub(crate) size: u32,
}

impl Disruption {
    const MAX_SIZE: u32 = 1000;

    fn usual(kind: Kind) -> Self {
        Self { kind, size: if kind.is_in_percent() { 25 } else { 1 } }
    }

    pub(super) fn defaults(mode: Mode) -> Vec<Self> {
        let sized = |&kind: &Kind| kind.default_sizes(mode).iter().map(move |&size| Self { kind, size });
        Kind::value_variants().iter().flat_map(sized).collect()
    }
}

impl FromStr for Disruption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, size) = text.split_once(':').map_or((text, None), |(name, size)| (name, Some(size)));
        let kind = Kind::from_str(name.trim(), true).map_err(|_| {
            let known: Vec<_> = Kind::value_variants().iter().map(word).collect();
            format!("there is no disruption `{name}`; there are {}", known.join(", "))
        })?;
        match size.map(str::parse) {
            None => Ok(Self::usual(kind)),
            Some(Ok(size @ 1..=Self::MAX_SIZE)) => Ok(Self { kind, size }),
            Some(_) => Err(format!("the size in `{text}` must be a whole number from 1 to {}", Self::MAX_SIZE)),
        }
    }
}

impl TryFrom<String> for Disruption {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Disruption> for String {
    fn from(disruption: Disruption) -> Self {
        disruption.to_string()
    }
}

impl fmt::Display for Disruption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Given => out.write_str("given"),
            kind => write!(out, "{}:{}", word(&kind), self.size),
        }
    }
}

/// One disruption of one plan.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Case {
    pub(crate) disruption: Disruption,
    pub(crate) phase: Phase,
    /// Counted from 1.
    pub(crate) repeat: u32,
}

/// The name of the case's folder, such as `drift-3-late-1`.
impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Disruption { kind, size } = self.disruption;
        write!(out, "{}-{size}-{}-{}", word(&kind), word(&self.phase), self.repeat)
    }
}
