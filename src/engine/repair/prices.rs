//! What a change and a shifted start cost, unless the user says.

use super::RepairOptions;
use crate::base::{Budget, Stop};
use crate::check::validate::forced_cost;
use crate::pddl::model::Problem;
use crate::pddl::objective::Prices;
use crate::pddl::plan::Plan;
use crate::solve::tuning;

impl RepairOptions {
    /// They follow from the old plan, so that every repair of it and the plan from scratch are judged alike.
    pub(super) fn prices(&self, problem: &Problem, old: &Plan, budget: &Budget) -> Result<Prices, Stop> {
        let change = match self.change_cost {
            Some(given) => given,
            None => {
                let costs = forced_cost(problem, old, budget)?.zip(forced_cost(problem, &Plan::default(), budget)?);
                let average =
                    costs.map_or(0.0, |(after, before)| (after - before).abs()) / old.steps.len().max(1) as f64;
                significant(tuning::CHANGE_COST_PART * average)
            }
        };
        let span = old.steps.iter().filter_map(|it| Some(it.time? + it.duration.unwrap_or(0.0))).fold(0.0, f64::max);
        Ok(Prices {
            change,
            shift: self.shift_cost.unwrap_or(if span > 0.0 { significant(change / span) } else { 0.0 }),
        })
    }
}

/// Three digits, so that a price can be printed as it is.
fn significant(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}
