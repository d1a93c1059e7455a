//! The execution monitor, with events and replies as JSON.

use crate::convert::{Text, Tuning, from_json, raise};
use crate::planner::read_problem;
use crate::work::Limits;
use pyo3::prelude::*;
use replan::monitor::Setup;
use replan::policy::Rules;
use replan::wire::{read_event, rejection_json, reply_json};

#[pyclass(module = "replan._native")]
pub struct Monitor {
    monitor: replan::monitor::Monitor,
    /// The latest reply. It is kept here so that an interrupt cannot lose one that has taken effect.
    #[pyo3(get)]
    reply: String,
}

#[pymethods]
impl Monitor {
    #[new]
    fn new(
        py: Python<'_>,
        task: (Text, Text),
        plan: Option<Text>,
        rules: Option<Text>,
        settings: &str,
        tuning: Tuning,
        limits: Limits,
    ) -> PyResult<Self> {
        let problem = read_problem(py, &task.0, Some(&task.1))?;
        let mut setup = Setup::default();
        setup.plan = plan.as_ref().map(Text::plan).transpose()?;
        setup.rules = rules.map(|it| Rules::parse(&it.source())).transpose().map_err(raise)?.unwrap_or_default();
        setup.settings = from_json("settings", settings)?;
        setup.options = tuning.options()?;
        let (monitor, first) =
            limits.run(py, |budget| replan::monitor::Monitor::start(problem, setup, budget))?.map_err(raise)?;
        Ok(Self { reply: reply_json(&monitor, &first), monitor })
    }

    fn handle(&mut self, py: Python<'_>, event: &str, limits: Limits) -> PyResult<()> {
        let Self { monitor, reply } = self;
        limits.run(py, |budget| {
            *reply = match read_event(event) {
                Ok(event) => {
                    let answer = monitor.handle(&event, budget);
                    reply_json(monitor, &answer)
                }
                Err(cause) => rejection_json(monitor, &cause),
            };
        })
    }
}
