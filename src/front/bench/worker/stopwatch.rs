//! The time of a run, and the budget that asks it to stop before the hard limits do.

use crate::base::Budget;
use crate::front::bench::experiment::{Clock, Limits};
use crate::front::bench::row::Measure;
use crate::front::bench::system;
use std::time::{Duration, Instant};

pub(super) struct Stopwatch {
    limits: Limits,
    started: Instant,
    cpu_at_start: f64,
}

impl Stopwatch {
    pub(super) fn start(limits: Limits) -> Self {
        Self { limits, started: Instant::now(), cpu_at_start: system::own_cpu_seconds() }
    }

    /// A budget that ends when this stopwatch shows the time limit.
    pub(super) fn budget(&self) -> Budget {
        let Self { limits, started, cpu_at_start } = *self;
        // A budget counts only the large tables.
        let mut budget = Budget::unlimited().with_memory(usize::try_from(limits.bytes() / 5 * 4).unwrap_or(usize::MAX));
        if let Some(units) = limits.work_limit {
            budget = budget.with_work(units);
        }
        if limits.clock == Clock::Wall {
            return budget.with_time(limits.time().saturating_sub(started.elapsed()));
        }
        let canceller = budget.canceller();
        std::thread::spawn(move || {
            let left = || Duration::try_from_secs_f64(cpu_at_start + limits.time_limit - system::own_cpu_seconds());
            while let Ok(left) = left() {
                std::thread::sleep(left / limits.threads as u32 + Duration::from_millis(1));
            }
            canceller.cancel();
        });
        budget
    }

    /// Runs `work` with the stopwatch paused.
    pub(super) fn pause<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let pause = Self::start(self.limits);
        let result = work();
        self.started += pause.started.elapsed();
        self.cpu_at_start += system::own_cpu_seconds() - pause.cpu_at_start;
        result
    }

    /// What it showed at about that instant of a run that has been stamped. No pause may have come since.
    pub(super) fn reading_at(&self, instant: Instant, run: &Measure) -> f64 {
        run.seconds_after(instant.saturating_duration_since(self.started))
    }

    /// Fills in the times.
    pub(super) fn stamp(&self, measure: Measure) -> Measure {
        self.stamp_with(system::own_cpu_seconds() - self.cpu_at_start, measure)
    }

    /// Fills in the times, where other processes did the work.
    pub(super) fn stamp_with(&self, cpu_seconds: f64, measure: Measure) -> Measure {
        let [wall, cpu] = [self.started.elapsed().as_secs_f64(), cpu_seconds].map(|time| (time * 1e6).round() / 1e6);
        let seconds = if self.limits.clock == Clock::Wall { wall } else { cpu };
        Measure { seconds, wall_seconds: wall, cpu_seconds: Some(cpu), ..measure }
    }
}
