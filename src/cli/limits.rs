//! The flags that every searching command takes.

use crate::base::{Budget, Canceller};
use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::time::Duration;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub(super) struct Limits {
    /// Stop after this much wall-clock time
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub(super) time_limit: Option<Duration>,
    /// Stop before using more memory than this [default: three quarters of the machine's]
    #[arg(long, value_name = "MB")]
    pub(super) memory_limit: Option<NonZeroUsize>,
    /// Threads to search on [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Seed for random choices; the same seed gives the same answer
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) seed: u64,
}

impl Limits {
    /// A budget whose clock starts now, and which Ctrl-C and SIGTERM cancel.
    pub(super) fn budget(&self) -> Budget {
        let mut budget = Budget::unlimited().with_canceller(interrupt());
        if let Some(time) = self.time_limit {
            budget = budget.with_time(time);
        }
        let chosen = self.memory_limit.map(|megabytes| megabytes.get().saturating_mul(1 << 20));
        // A budget counts the large tables only, so some room is left for everything else.
        match chosen.or_else(|| installed_memory().map(|bytes| bytes / 4 * 3)) {
            Some(bytes) => budget.with_memory(bytes / 8 * 7),
            None => budget,
        }
    }

    /// For work that hands in its best answer at the limit: that must be out before a caller's own clock runs down.
    pub(super) fn budget_with_time_to_answer(&self) -> Budget {
        let early = |time: Duration| time - (time / 20).min(Duration::from_secs(2));
        Self { time_limit: self.time_limit.map(early), ..self.clone() }.budget()
    }

    pub(super) fn threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

#[cfg(unix)]
fn installed_memory() -> Option<usize> {
    // SAFETY: `sysconf` only reads a setting, and returns -1 for one that it does not know.
    let (pages, page_size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    usize::try_from(pages).ok()?.checked_mul(usize::try_from(page_size).ok()?)
}

#[cfg(not(unix))]
fn installed_memory() -> Option<usize> {
    None
}

/// The first signal asks the work to end cleanly. A second one ends the process.
fn interrupt() -> Canceller {
    static INTERRUPT: OnceLock<Canceller> = OnceLock::new();
    let install = || {
        let canceller = Canceller::default();
        let handle = canceller.clone();
        // Without a handler a signal still ends the process, so a failure here is harmless.
        let _ = ctrlc::set_handler(move || if handle.is_cancelled() { std::process::exit(3) } else { handle.cancel() });
        canceller
    };
    INTERRUPT.get_or_init(install).clone()
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds: f64 = text.parse().map_err(|_| "expected a number of seconds".to_owned())?;
    Duration::try_from_secs_f64(seconds).map_err(|_| "expected a finite number of seconds, not below zero".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_kept_back_to_answer_in() {
        let left = |seconds| {
            let limits =
                Limits { time_limit: Some(Duration::from_secs(seconds)), memory_limit: None, threads: None, seed: 0 };
            limits.budget_with_time_to_answer().remaining().unwrap()
        };
        assert!(left(10) <= Duration::from_millis(9500));
        assert!((Duration::from_secs(9700)..=Duration::from_secs(9998)).contains(&left(10_000)));
    }
}
