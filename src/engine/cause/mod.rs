//! Follows an unreachable goal down to its root.
//!
//! `graph` regresses the goal through the instances of actions that `matching` finds closest to working. Of the ways
//! down, the one whose missing parts the problem's `regularities` make least surprising is put into `wording`.

mod graph;
mod invariants;
mod matching;
mod need;
mod regularities;
mod roots;
mod truth;
mod wording;

pub(crate) use regularities::Regularities;
pub(crate) use roots::{Lead, Suspect};
pub use wording::{Cause, Link};

use crate::base::{Budget, Stop};
use crate::pddl::model::Problem;
use crate::solve::ground::Relaxed;
use crate::solve::tuning;
use graph::Graph;
use roots::Roots;
use truth::Truth;

/// How much of the goal is explained.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    FirstGoal,
    EachGoal,
    /// Each goal, with more work and with all the leads.
    Thorough,
}

#[derive(Default)]
pub(crate) struct Analysis {
    /// Each after the place of its goal.
    pub(crate) causes: Vec<(usize, Cause)>,
    pub(crate) leads: Vec<Lead>,
    /// The small steps that it has taken.
    pub(crate) steps: u64,
}

pub(crate) fn analyse(problem: &Problem, relaxed: &Relaxed, depth: Depth, budget: &Budget) -> Result<Analysis, Stop> {
    let (parts, regularities) = (problem.goal_parts(), Regularities::of(problem, &mut budget.meter())?);
    let missed = (0..parts.len()).filter(|&place| relaxed.missed[place]);
    let places = Vec::from_iter(missed.take(if depth == Depth::FirstGoal { 1 } else { usize::MAX }));
    let factor = if depth == Depth::Thorough { tuning::THOROUGH_CAUSE_FACTOR } else { 1 };
    let steps = factor * tuning::CAUSE_STEPS.of((relaxed.fact_count + 50 * places.len()) as u64);
    let grow =
        |slack| Graph::grow(Truth { problem, relaxed, slack }, places.iter().map(|&at| &parts[at]), steps, budget);
    // With only the closest instances, the same steps reach deeper.
    let wide = grow(1)?;
    let deep = (wide.steps > steps).then(|| grow(0)).transpose()?;
    let mut roots = Roots::find(&wide, &regularities);
    if let Some(deeper) =
        deep.as_ref().map(|deep| Roots::find(deep, &regularities)).filter(|it| it.cost() < roots.cost())
    {
        roots = deeper;
    }
    let cause = |(at, &place): (usize, &usize)| (place, wording::cause(&roots, at, &parts[place]));
    let leads = if depth == Depth::Thorough { roots.leads() } else { Vec::new() };
    Ok(Analysis {
        causes: places.iter().enumerate().map(cause).collect(),
        leads,
        steps: wide.steps + deep.as_ref().map_or(0, |deep| deep.steps),
    })
}
