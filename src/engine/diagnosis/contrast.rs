//! "Why not this?": the best plan that has or avoids some steps, beside the best of all (Krarup et al. 2021).

use crate::base::arithmetic::difference;
use crate::base::{Budget, Diagnostic, Error, IndexMap, Stop, Transform, bail};
use crate::check::semantics::GroundStep;
use crate::engine::planner::{Incumbent, Options, Outcome, Planner, Quality, Solution};
use crate::engine::rewrite::constraints::{Constraint, constrained, describe, is_wildcard};
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::Step;
use crate::solve::tuning;

/// Two answers to one problem. Each solution says whether it is proved best.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contrast {
    /// What was asked for, as in "keep (fly a b) and do without (drive a b)".
    pub question: String,
    /// The best plan found, whatever its steps.
    pub best: Outcome,
    /// The best plan found that has and avoids the given steps.
    pub foil: Outcome,
    /// By how much the foil's metric is worse. `None` unless both have one.
    pub extra_cost: Option<f64>,
}

impl Planner {
    /// Finds the best plan with all the steps of `with` and none of `without`, in which `*` stands for any object.
    ///
    /// Each of the two plans is improved for about a second's work, unless it is proved best sooner.
    pub fn why_not(&self, with: &[Step], without: &[Step], budget: &Budget) -> Result<Contrast, Error> {
        let (problem, epsilon, mut counts) = (self.problem(), self.options().epsilon, IndexMap::default());
        for step in with {
            if step.args.iter().any(|arg| is_wildcard(arg)) {
                bail!(InvalidValue, "a step that a plan is to have must name its objects, unlike {step}");
            }
            let fault = |cause: Box<Diagnostic>| Diagnostic {
                message: format!("no plan can have {step}: {}", cause.message),
                ..*cause
            };
            GroundStep::resolve(&problem.model, step).map_err(fault)?;
            counts.entry(step.name()).or_insert((step, 0)).1 += 1;
        }
        let kept = counts.values().map(|&(step, times)| Constraint::Keep(step.clone(), times));
        let constraints = Vec::from_iter(kept.chain(without.iter().cloned().map(Constraint::Forbid)));
        let (rewrite, objective) = (constrained(problem, &constraints, epsilon)?, Objective::of(problem));
        let mut best = self.best_plan(problem, &budget.for_share_of_time(0.5))?;
        let mut foil =
            if let Outcome::Unsolvable(_) = best { best.clone() } else { self.best_plan(rewrite.task(), budget)? };
        if let Outcome::Solved(found) = &mut foil {
            let checked = Incumbent::new(problem, objective, epsilon, budget).sole(found.plan.clone())?;
            if best.solution().is_none_or(|best| objective.score(checked.cost).beats(objective.score(best.cost))) {
                best = Outcome::Solved(checked.clone());
            }
            *found = Solution { optimal: found.optimal, bound: found.bound, ..checked };
        }
        let cost = |outcome: &Outcome| outcome.solution()?.cost;
        let extra_cost =
            cost(&foil).zip(cost(&best)).map(|(foil, best)| objective.metric_weight() * difference(foil, best) + 0.0);
        Ok(Contrast { question: describe(&constraints), best, foil, extra_cost })
    }

    fn best_plan(&self, problem: &Problem, budget: &Budget) -> Result<Outcome, Error> {
        let options = Options { quality: Quality::Anytime, ..self.options().for_any_plan() };
        let mut planner = Self::with_options(problem.clone(), options);
        match planner.solve(&budget.with_work_at_most(tuning::CONTRAST_WORK))? {
            Outcome::Stopped(Stop::Work) => {
                planner.options_mut().quality = Quality::First;
                planner.solve(budget)
            }
            outcome => Ok(outcome),
        }
    }
}
