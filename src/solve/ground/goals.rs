//! The parts of the goal one by one, for plans that may miss some.

use super::Grounding;
use super::atoms::{Atoms, Literal};
use super::compile::{Program, Reachable};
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

    /// By goal: whether it is out of reach even where nothing is ever undone.
    pub(crate) fn unreachable_goals(
        &mut self,
        problem: &Problem,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Vec<bool>, Stop> {
        self.refute_each(problem, &problem.goal_parts(), epsilon, budget)
    }

    /// Gives `explore` the actions as they are if nothing is ever undone, and says which conditions it has not reached.
    pub(super) fn relax<T>(
        &mut self,
        (problem, epsilon): (&Problem, f64),
        parts: &[Condition],
        meter: &mut Meter,
        explore: impl FnOnce(&Atoms, &Program, &mut Meter) -> Result<(Reachable, T), Stop>,
    ) -> Result<(Vec<bool>, Reachable, T), Stop> {
        let goals = self.conjunctions(problem, parts, meter)?;
        let built = problem.is_temporal().then(|| self.loose_operators(problem, epsilon, meter)).transpose()?;
        let program = match &built {
            Some(built) => self.program(problem, built, goals.concat(), Expr::constant(0.0)),
            None => self.sequential_program(problem, (goals.concat(), Expr::constant(0.0)), Keep::Relevant),
        };
        let (reachable, more) = explore(&self.atoms, &program, meter)?;
        let is_out_of_reach = |goal: &Vec<Literal>| !goal.iter().all(|&literal| reachable.can_hold(literal));
        Ok((goals.iter().map(is_out_of_reach).collect(), reachable, more))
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
