//! The task of a problem without time.

use super::Grounding;
use super::actions::GroundAction;
use super::atoms::{Literal, Quantity};
use super::compile::{Operator, Program, Reachable, compile};
use crate::base::{Budget, Meter, Stop};
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::solve::task::{Expr, Task};

/// Whether to leave out what cannot help towards the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep<'a> {
    Relevant,
    /// Also these ground actions, and whatever can help towards them.
    RelevantAnd(&'a [u32]),
    Everything,
}

impl Grounding {
    /// Compiles the problem, unless its goal is out of reach. The operators' origins are the ground actions.
    pub(crate) fn sequential(&mut self, problem: &Problem, keep: Keep, budget: &Budget) -> Result<Option<Task>, Stop> {
        let mut meter = budget.meter();
        let (goal, metric) = self.goal_and_metric(problem, &mut meter)?;
        let program = self.sequential_program(problem, (goal, metric), keep);
        let reachable = Reachable::new(&self.atoms, &program, &mut meter)?;
        if !program.goal.iter().all(|&literal| reachable.can_hold(literal)) {
            return Ok(None);
        }
        let kept = if let Keep::RelevantAnd(actions) = keep { actions } else { &[] };
        Ok(Some(compile(&self.atoms, &program, &reachable, kept, &mut meter)?.0))
    }

    pub(super) fn sequential_program(
        &self,
        problem: &Problem,
        (goal, metric): (Vec<Literal>, Expr),
        keep: Keep,
    ) -> Program<'_> {
        let operator =
            |action: &GroundAction| Operator { clauses: action.start.clone(), schema: action.schema.0, time: 1.0 };
        Program {
            clauses: &self.actions.clauses,
            operators: self.actions.list.iter().map(operator).collect(),
            init: self.true_literals(problem),
            values: self.values_in(&problem.world),
            goal,
            invariants: Vec::new(),
            metric,
            keep_irrelevant: keep == Keep::Everything,
        }
    }

    /// The goal as a conjunction, and the metric as something to minimise.
    pub(super) fn goal_and_metric(
        &mut self,
        problem: &Problem,
        meter: &mut Meter,
    ) -> Result<(Vec<Literal>, Expr), Stop> {
        let mut goal = vec![self.condition(&problem.goal.condition, &problem.goal.variables, meter)?];
        self.atoms.tidy(&mut goal);
        let metric = match &problem.metric {
            Some(metric) => self.expression(&metric.expression).scaled(Objective::of(problem).metric_weight()),
            None => Expr::variable(self.atoms.variable(Quantity::Duration)),
        };
        Ok((goal, metric))
    }

    pub(super) fn true_literals(&self, problem: &Problem) -> Vec<Literal> {
        let changeable = problem.world.facts.iter().filter(|fact| !self.statics.predicates[fact.predicate.index()]);
        changeable.map(|fact| self.literal_of(fact)).collect()
    }
}
