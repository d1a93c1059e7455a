//! Long work runs on a thread of its own, while the calling thread lets go of the GIL and listens.

use crate::convert::refuse;
use pyo3::prelude::*;
use replan::Budget;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

/// How soon Ctrl-C and a canceller are noticed.
const POLL: Duration = Duration::from_millis(10);
/// As much as a main thread has, for deeply nested formulas.
const STACK_BYTES: usize = 8 << 20;

/// Stops, from any thread, the calls that were given it.
#[pyclass(frozen, module = "replan")]
#[derive(Default)]
pub struct Canceller(replan::Canceller);

#[pymethods]
impl Canceller {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Asks the calls to end. They notice within milliseconds.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether `cancel` was called.
    #[getter]
    fn cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Seconds, megabytes and a canceller.
#[derive(FromPyObject)]
pub struct Limits(Option<f64>, Option<usize>, Option<Py<Canceller>>);

impl Limits {
    fn budget(&self) -> PyResult<Budget> {
        let mut budget = Budget::unlimited();
        if let Some(seconds) = self.0 {
            if seconds.is_nan() || seconds < 0.0 {
                return Err(refuse(format!("`time_limit` must be a number of seconds from 0 up, not {seconds}")));
            }
            budget = budget.with_time(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        if let Some(megabytes) = self.1 {
            budget = budget.with_memory(megabytes.saturating_mul(1 << 20));
        }
        Ok(budget)
    }

    pub fn run<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&Budget) -> T + Send) -> PyResult<T> {
        self.run_reporting(py, |budget, _| work(budget), |_, ()| Ok(()))
    }

    /// Hands what `work` sends to `listen`, on the calling thread.
    /// An exception there or in a signal handler cancels the work, and is raised once the work has ended.
    pub fn run_reporting<T: Send, News: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Budget, &Sender<News>) -> T + Send,
        listen: impl Fn(Python<'_>, News) -> PyResult<()> + Sync,
    ) -> PyResult<T> {
        let budget = &self.budget()?;
        // The budget has a canceller of its own, so that an exception here does not stop the caller's other work.
        let relay_cancellation = || {
            if self.2.as_ref().is_some_and(|theirs| theirs.get().cancelled()) {
                budget.canceller().cancel();
            }
        };
        relay_cancellation();
        py.detach(|| {
            thread::scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                let worker = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, move || work(budget, &sender))?;
                loop {
                    let news = match receiver.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Disconnected) => break,
                        news => news.ok(),
                    };
                    let heard = Python::attach(|py| {
                        py.check_signals().and_then(|()| news.map_or(Ok(()), |news| listen(py, news)))
                    });
                    heard.inspect_err(|_| budget.canceller().cancel())?;
                    relay_cancellation();
                }
                let panicked = replan::Error::Internal("the planner panicked; please report it with the input".into());
                worker.join().map_err(|_| crate::convert::raise(panicked))
            })
        })
    }
}
