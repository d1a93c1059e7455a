//! Tests that hold the solving half against the checking half, on small random tasks.

mod oracle;
mod provers;
#[path = "../../../../tests/random/mod.rs"]
mod random;
mod schedules;
mod searches;
mod tables;
mod transitions;

use crate::base::{Budget, Source};
use crate::pddl::model::Problem;
use crate::solve::ground::{Grounding, Keep, Volatile};
use crate::solve::task::Task;
use random::Text;

fn parse(text: &Text) -> Problem {
    let (domain, problem) = (Source::new("domain", &text.domain), Source::new("problem", &text.problem));
    Problem::parse(&domain, &problem).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// `None` if the goal is out of reach.
fn compile(problem: &Problem, keep: Keep) -> Option<(Grounding, Task)> {
    let budget = Budget::unlimited();
    let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &budget).unwrap();
    let task = grounding.sequential(problem, keep, &budget).unwrap()?;
    Some((grounding, task))
}

fn is_close(first: f64, second: f64) -> bool {
    (first - second).abs() <= 1e-7 + 1e-14 * first.abs()
}
