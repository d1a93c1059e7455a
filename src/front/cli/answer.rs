//! What a command concludes, and the format in which it was asked to say so.

use crate::engine::planner::Outcome;

/// What a command concluded, as its exit code. Errors exit with 2 (input) or 4 (internal).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Yes = 0,
    No = 1,
    Unknown = 3,
}

impl Answer {
    pub(super) fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Solved(_) => Self::Yes,
            Outcome::Unsolvable(_) => Self::No,
            Outcome::GaveUp(_) | Outcome::Stopped(_) => Self::Unknown,
        }
    }
}

pub(super) fn asks_for_json() -> bool {
    asks_for_format("json")
}

/// Looks at the raw arguments, because a command line that does not parse still owes its JSON document.
pub(super) fn asks_for_format(format: &str) -> bool {
    let args: Vec<_> = std::env::args_os().collect();
    args.iter().any(|arg| arg.to_str().and_then(|arg| arg.strip_prefix("--format=")) == Some(format))
        || args.windows(2).any(|pair| pair[0] == "--format" && pair[1] == format)
}
