//! The parts of the goal one by one, for plans that may miss some.

use super::Grounding;
use super::atoms::Literal;
use super::compile::Reachable;
use super::sequential::Keep;
use crate::base::{Budget, Meter, Stop};
use crate::pddl::model::{Condition, Problem};
use crate::solve::task::Expr;

impl Grounding {
    /// By goal: the origins of the facts that a task has for it.
    pub(crate) fn goal_literals(&mut self, problem: &Problem, budget: &Budget) -> Result<Vec<Vec<u32>>, Stop> {
        let goals = self.conjunctions(problem, &problem.goal_parts(), &mut budget.meter())?;
        Ok(goals.into_iter().map(|goal| goal.into_iter().map(|literal| literal.0).collect()).collect())
    }

    /// By goal: why it is out of reach, if that is so even where nothing is ever undone.
    pub(crate) fn unreachable_goals(
        &mut self,
        problem: &Problem,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Vec<Option<String>>, Stop> {
        let (parts, mut meter) = (problem.goal_parts(), budget.meter());
        if problem.is_temporal() {
            return self.refute_each(problem, &parts, epsilon, budget);
        }
        let goals = self.conjunctions(problem, &parts, &mut meter)?;
        let program = self.sequential_program(problem, (goals.concat(), Expr::constant(0.0)), Keep::Relevant);
        let reachable = Reachable::new(&self.atoms, &program, &mut meter)?;
        let is_out_of_reach = |goal: &[Literal]| !goal.iter().all(|&literal| reachable.can_hold(literal));
        let reasons = goals
            .iter()
            .zip(&parts)
            .map(|(goal, part)| is_out_of_reach(goal).then(|| self.why_unreachable(problem, part, &reachable)));
        Ok(reasons.collect())
    }

    /// The conditions are over the variables of the goal.
    pub(super) fn conjunctions(
        &mut self,
        problem: &Problem,
        parts: &[Condition],
        meter: &mut Meter,
    ) -> Result<Vec<Vec<Literal>>, Stop> {
        let conjunction = |part| {
            let mut literals = vec![self.condition(part, &problem.goal.variables, meter)?];
            self.atoms.tidy(&mut literals);
            Ok(literals)
        };
        parts.iter().map(conjunction).collect()
    }
}
