//! Reading the plan that a command is given.

use crate::base::Error;
use crate::cli::input::read_source;
use crate::plan::Plan;
use std::path::Path;

/// Reads a plan file, a planner's log or a JSON plan.
pub(in crate::cli) fn read_plan(path: &Path) -> Result<Plan, Error> {
    crate::wire::read_plan(&read_source(path, "plan")?)
}
