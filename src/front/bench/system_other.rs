//! Without Unix no run can start, for its limits could not be enforced. Reports can still be drawn.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub(super) cpu_seconds: f64,
    pub(super) bytes: u64,
}

pub(super) fn spawn_session(_: &mut Command) -> io::Result<Child> {
    Err(io::Error::other("experiments run only on Unix"))
}

pub(super) fn is_readable_within(_: &io::PipeReader, _: std::time::Duration) -> bool {
    true
}

pub(super) fn limit_memory(_: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn kill_group(_: u32) {}

pub(super) fn kill_followers(_: u32) {}

pub(super) fn was_terminated(_: ExitStatus) -> bool {
    false
}

pub(super) fn inherited_limit_met(_: ExitStatus) -> Option<&'static str> {
    None
}

pub(super) fn file_size_limit_met(_: &Path) -> Option<&'static str> {
    None
}

pub(super) fn memory_limit_below(_: u64) -> Option<&'static str> {
    None
}

pub(super) fn own_peak_bytes() -> u64 {
    0
}

pub(super) fn own_cpu_seconds() -> f64 {
    0.0
}

pub(super) fn children_usage() -> Usage {
    Usage::default()
}

pub(super) fn followers_usage(_: u32) -> Usage {
    Usage::default()
}

pub(super) fn cpu_seconds_of(_: u32) -> f64 {
    0.0
}
