//! Puts a short cause in the place of a proof that names nothing.

use super::{Halt, Planner, Refutation};
use crate::base::{Budget, Error, IndexMap, listed};
use crate::engine::cause::{Analysis, Depth, analyse};
use crate::pddl::model::{Condition, Imposed};
use crate::solve::tuning;
use std::sync::Arc;

/// How many goals a reason spells out.
const MAX_NAMED: usize = 8;

impl Planner {
    /// It is empty if every goal is within reach where nothing is ever undone.
    pub(crate) fn analyse(&mut self, depth: Depth, budget: &Budget) -> Result<Analysis, Halt> {
        self.aside(|planner| {
            planner.with_grounding(budget, |call, grounding| {
                let relaxed = grounding.relaxed(call.problem, call.options.epsilon, budget)?;
                Ok(relaxed
                    .map(|relaxed| analyse(call.problem, &relaxed, depth, budget))
                    .transpose()?
                    .unwrap_or_default())
            })
        })
    }

    /// How many goals are out of reach in that way.
    pub(crate) fn count_missed_goals(&mut self, budget: &Budget) -> Result<usize, Halt> {
        let missed =
            self.with_grounding(budget, |call, it| Ok(it.missed_goals(call.problem, call.options.epsilon, budget)?))?;
        Ok(missed.into_iter().filter(|&is_missed| is_missed).count())
    }

    /// Follows an unreachable goal to its root. A proof stands as it is if there is none, or the budget ends.
    pub(crate) fn with_cause<T>(&mut self, result: Result<T, Halt>, budget: &Budget) -> Result<T, Halt> {
        if !is_bare(&result) {
            return result;
        }
        let causes = self.analyse(Depth::FirstGoal, budget).map(|analysis| analysis.causes).unwrap_or_default();
        causes.first().map_or(result, |(_, cause)| Err(Refutation::Because(cause.to_string()).into()))
    }

    /// The same, and where each goal is within reach, names some that cannot hold together and the rules in their way.
    pub(crate) fn with_reason<T>(&mut self, result: Result<T, Halt>, budget: &Budget) -> Result<T, Halt> {
        let result = self.with_cause(result, budget);
        let Err(Halt::Refuted(proof @ Refutation::Exhausted)) = &result else { return result };
        let work = tuning::SHORT_CONFLICT_WORK.of(self.statistics.work).min(tuning::MAX_SHORT_CONFLICT_WORK);
        let (goals, conflict) = (self.problem.goals(), self.conflicts(false, work, budget)?.sets.into_iter().next());
        let named =
            conflict.filter(|(set, is_minimal)| *is_minimal || set.len() < goals.len() || set.len() <= MAX_NAMED);
        let named = named.map(|(set, _)| Vec::from_iter(set.into_iter().map(|at| goals[at].clone())));
        let mut reason = named.map_or_else(|| proof.to_string(), |goals| describe_conflict(&goals));
        if let Some(rule) = self.rule_at_fault(&budget.with_work_at_most(work))? {
            let place = rule.location.map(|place| format!(" ({place})")).unwrap_or_default();
            reason += &format!("; there is a plan without the rule `{}`{place}", rule.rule);
        }
        Err(Refutation::Because(reason).into())
    }

    fn rule_at_fault(&self, budget: &Budget) -> Result<Option<Imposed>, Error> {
        let rules = self.problem.model.actions.iter().flat_map(|action| &action.imposed).map(|it| (&it.rule, it));
        let rules = IndexMap::from_iter(rules);
        let brief = budget.with_work_at_most(budget.work_limit().unwrap_or(u64::MAX) / rules.len().max(1) as u64);
        for (name, rule) in rules {
            let mut freer = self.problem.clone();
            for action in &mut Arc::make_mut(&mut freer.model).actions {
                let Condition::And(parts) = &mut action.start.condition else { continue };
                action.imposed.iter().filter(|it| it.rule == *name).for_each(|it| parts[it.place] = Condition::TRUE);
            }
            match Self::with_options(freer, self.options.for_any_plan()).solve_or_halt(&brief) {
                Ok(_) => return Ok(Some(rule.clone())),
                Err(Halt::Failed(error)) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(None)
    }
}

pub(crate) fn describe_conflict(goals: &[String]) -> String {
    match goals {
        [] => Refutation::Exhausted.to_string(),
        [only] => format!("{} {only}", Refutation::Exhausted),
        _ => format!("the goals {} cannot hold together", listed(goals.iter(), MAX_NAMED)),
    }
}

fn is_bare<T>(result: &Result<T, Halt>) -> bool {
    matches!(result, Err(Halt::Refuted(Refutation::Unreachable | Refutation::Exhausted | Refutation::NoRoute)))
}
