//! What a change and a shifted start cost, unless the user says.

use super::{RepairObjective, RepairOptions};
use crate::base::{Budget, Stop};
use crate::check::semantics::{GroundStep, State};
use crate::check::validate::forced_cost;
use crate::engine::planner::Planner;
use crate::pddl::model::{Change, Metric, Model, World, each_fluent};
use crate::pddl::objective::Prices;
use crate::pddl::plan::{Plan, Step};
use crate::solve::tuning;

impl RepairOptions {
    /// They follow from the old plan, so that every repair of it and the plan from scratch are judged alike.
    pub(super) fn prices(&self, planner: &Planner, old: &Plan, budget: &Budget) -> Result<Prices, Stop> {
        let problem = planner.problem();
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
                significant(part * average * typical_part(planner, old))
            }
        };
        let span = old.steps.iter().filter_map(|it| Some(it.time? + it.duration.unwrap_or(0.0))).fold(0.0, f64::max);
        Ok(Prices {
            change,
            shift: self.shift_cost.unwrap_or(if span > 0.0 { significant(change / span) } else { 0.0 }),
        })
    }
}

/// The winsorised sum of what the steps add to the metric, over the plain one. No step counts for more than before the
/// last edits. So steps that have become very dear do not also make it dear to do without them.
fn typical_part(planner: &Planner, old: &Plan) -> f64 {
    let problem = planner.problem();
    let now = amounts((&problem.model, &problem.world), problem.metric.as_ref(), old);
    let metric = planner.earlier().and_then(|it| it.metric.as_ref());
    let before = planner.earlier_values().map_or_else(Vec::new, |earlier| amounts(earlier, metric, old));
    let least =
        |(at, &amount): (usize, &f64)| before.get(at).filter(|it| **it > 0.0).map_or(amount, |it| it.min(amount));
    let mut usual = Vec::from_iter(now.iter().enumerate().map(least).filter(|&amount| amount > 0.0));
    usual.sort_by(f64::total_cmp);
    let Some(last) = usual.len().checked_sub(1) else { return 1.0 };
    let most = tuning::DEAREST_TYPICAL_STEP * usual[last * 3 / 4];
    usual.iter().map(|amount| amount.min(most)).sum::<f64>() / now.iter().sum::<f64>()
}

/// By step: how much it changes the fluents of the metric. Empty if there are none.
fn amounts((model, world): (&Model, &World), metric: Option<&Metric>, old: &Plan) -> Vec<f64> {
    let mut counted = Vec::new();
    metric.iter().for_each(|it| each_fluent(&it.expression, &mut |fluent| counted.push(fluent.function)));
    if counted.is_empty() {
        return Vec::new();
    }
    let state = State::new(model, world);
    let amount = |step: &Step| {
        let Ok(ground) = GroundStep::resolve(model, step) else { return 0.0 };
        let effects = model.actions[ground.action].all_effects().filter(|effect| effect.quantified.is_empty());
        let amounts = effects.flat_map(|effect| &effect.changes).filter_map(|change| match change {
            Change::Update(_, fluent, value) if counted.contains(&fluent.function) => Some(value),
            _ => None,
        });
        let scope = ground.scope(model, step.duration);
        amounts.filter_map(|value| state.evaluate(value, &scope)).map(f64::abs).sum()
    };
    old.steps.iter().map(amount).collect()
}

/// Three digits, so that a price can be printed as it is.
fn significant(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}
