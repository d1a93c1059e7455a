//! What a change and a shifted start cost, unless the user says.

use super::{RepairObjective, RepairOptions};
use crate::base::{Budget, Stop};
use crate::check::semantics::{GroundStep, State};
use crate::check::validate::forced_cost;
use crate::pddl::model::{Change, Problem, each_fluent};
use crate::pddl::objective::Prices;
use crate::pddl::plan::{Plan, Step};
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
                let part = if self.objective == RepairObjective::Balanced {
                    tuning::BALANCED_CHANGE_PART
                } else {
                    tuning::COMPARED_CHANGE_PART
                };
                significant(part * average * typical_part(problem, old))
            }
        };
        let span = old.steps.iter().filter_map(|it| Some(it.time? + it.duration.unwrap_or(0.0))).fold(0.0, f64::max);
        Ok(Prices {
            change,
            shift: self.shift_cost.unwrap_or(if span > 0.0 { significant(change / span) } else { 0.0 }),
        })
    }
}

/// The winsorised sum of what the steps add to the metric, over the plain one. So a step that has become very dear
/// does not also make it dear to do without it.
fn typical_part(problem: &Problem, old: &Plan) -> f64 {
    let (model, Some(metric)) = (&*problem.model, &problem.metric) else { return 1.0 };
    let mut counted = Vec::new();
    each_fluent(&metric.expression, &mut |fluent| counted.push(fluent.function));
    if counted.is_empty() {
        return 1.0;
    }
    let state = State::new(model, &problem.world);
    let amount = |step: &Step| {
        let ground = GroundStep::resolve(model, step).ok()?;
        let effects = model.actions[ground.action].all_effects().filter(|effect| effect.quantified.is_empty());
        let amounts = effects.flat_map(|effect| &effect.changes).filter_map(|change| match change {
            Change::Update(_, fluent, value) if counted.contains(&fluent.function) => Some(value),
            _ => None,
        });
        let scope = ground.scope(model, step.duration);
        Some(amounts.filter_map(|value| state.evaluate(value, &scope)).map(f64::abs).sum::<f64>())
    };
    let mut amounts = Vec::from_iter(old.steps.iter().filter_map(amount).filter(|&amount| amount > 0.0));
    amounts.sort_by(f64::total_cmp);
    let Some(last) = amounts.len().checked_sub(1) else { return 1.0 };
    let most = tuning::DEAREST_TYPICAL_STEP * amounts[last * 3 / 4];
    amounts.iter().map(|amount| amount.min(most)).sum::<f64>() / amounts.iter().sum::<f64>()
}

/// Three digits, so that a price can be printed as it is.
fn significant(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}
