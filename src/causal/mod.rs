//! Causal links, orderings and footprints of a valid plan.

mod footprint;
mod links;
mod order;
mod plan;
#[cfg(test)]
mod tests;

pub use footprint::Footprint;
pub use links::{Link, Point};
pub use plan::CausalPlan;

use crate::base::{Budget, Stop};
use crate::model::Problem;
use crate::plan::Plan;
use crate::validate::{Flaw, Mode, Replayed, replay};

impl Problem {
    /// Validates a plan, and works out why each step is there and which steps must precede which.
    pub fn explain(&self, plan: &Plan) -> Result<CausalPlan, Flaw> {
        self.explain_with_epsilon(plan, Mode::default().epsilon)
    }

    /// Like [`explain`](Self::explain), with the tolerance of [`validate_with_epsilon`](Self::validate_with_epsilon).
    pub fn explain_with_epsilon(&self, plan: &Plan, epsilon: f64) -> Result<CausalPlan, Flaw> {
        let mode = Mode { epsilon, traced: true, tolerant: false };
        conclude(self, plan, replay(self, plan, mode, &Budget::unlimited()))
    }
}

/// The links of a plan that may be invalid, as they are when every step is forced. A false conjunct has none.
pub(crate) fn forced_links(problem: &Problem, plan: &Plan, budget: &Budget) -> Result<Vec<Link>, Stop> {
    let replayed = replay(problem, plan, Mode { traced: true, tolerant: true, ..Mode::default() }, budget);
    replayed.state.stopped()?;
    Ok(links::Structure::of(problem, &replayed.trace).links)
}

fn conclude(problem: &Problem, plan: &Plan, replayed: Replayed) -> Result<CausalPlan, Flaw> {
    match replayed.verdict.flaw() {
        Some(flaw) => Err(flaw.clone()),
        None => Ok(CausalPlan::new(problem, plan, replayed.verdict, links::Structure::of(problem, &replayed.trace))),
    }
}
