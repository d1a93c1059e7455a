//! The proofs that a problem has no plan. Only these make an outcome "unsolvable".

use crate::base::{Decimal, listed};
use crate::engine::rewrite::constraints::{self, Constraint};
use crate::pddl::model::Problem;
use crate::pddl::plan::Step;
use std::fmt;

/// How many steps a message spells out.
const MAX_NAMED: usize = 5;
const RELEASE: &str = "A step that supplied nothing is there for a reason that the model does not know. \
    To release it, take it out of the old plan or forbid it";

#[derive(Clone, Debug)]
pub(crate) enum Refutation {
    /// The goal is out of reach even if nothing is ever undone.
    Unreachable,
    /// One of the proofs that name nothing, with its cause in words.
    Because(String),
    /// A complete search has seen every state that could lead to the goal.
    Exhausted,
    /// The same, for a map.
    NoRoute,
    /// A complete search has seen every plan below a bound on the distance from an old one.
    TooFar,
    /// A step that a repair must keep no longer exists. It is the user's own, or else named in the options.
    StepGone { step: Box<Step>, cause: String, is_own: bool },
    /// The steps that a repair must leave as they are cannot run, for this reason.
    FrozenPartFails(String),
    /// These constraints cannot be met together.
    Conflict(Vec<Constraint>),
    /// A proof for the problem under these constraints, which may not be at fault.
    Constrained(Box<Refutation>, Vec<Constraint>),
    /// There is a plan, but none that meets this.
    Unmet(Requirement),
}

/// What a repair has to meet, with how the plan that was found without it falls short.
#[derive(Clone, Debug)]
pub(crate) enum Requirement {
    Distance {
        most: usize,
        nearest: usize,
    },
    Cost {
        bound: f64,
        found: Option<f64>,
        max_distance: Option<usize>,
    },
    /// The user's own steps in their order. It holds those that were dropped or moved.
    OwnSteps(Vec<Step>),
}

impl Requirement {
    /// People read costs on the original clock.
    pub(crate) fn cost(problem: &Problem, bound: f64, found: Option<f64>, max_distance: Option<usize>) -> Self {
        Self::Cost {
            bound: problem.cost_on_clock(bound),
            found: found.map(|it| problem.cost_on_clock(it)),
            max_distance,
        }
    }
}

impl fmt::Display for Refutation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable => out.write_str("the goal cannot be met even if actions never undo anything"),
            Self::Because(cause) => out.write_str(cause),
            Self::Exhausted => out.write_str("no state that can be reached satisfies the goal"),
            Self::NoRoute => out.write_str("no route leads to the goal"),
            Self::TooFar => out.write_str("no plan is that close"),
            Self::StepGone { step, cause, is_own: false } => write!(out, "no plan can keep {step}: {cause}"),
            Self::StepGone { step, cause, is_own: true } => write!(out, "no plan can keep {step}: {cause}. {RELEASE}"),
            Self::FrozenPartFails(cause) => write!(out, "no plan can leave the frozen steps as they are: {cause}"),
            Self::Conflict(all) => write!(out, "no plan can {}", constraints::describe(all)),
            Self::Constrained(proof, all) => write!(out, "{proof}; the plan was to {}", constraints::describe(all)),
            Self::Unmet(own @ Requirement::OwnSteps(_)) => write!(out, "no plan can keep {own}"),
            Self::Unmet(bound) => write!(out, "no plan meets {bound}"),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Distance { most, nearest } => {
                write!(out, "the bound of {most} on distance; the closest that was found is at {nearest}")
            }
            &Self::Cost { bound, found, max_distance } => {
                max_distance.map_or(Ok(()), |most| write!(out, "both the bound of {most} on distance and "))?;
                write!(out, "the bound of {} on cost; without it, the plan {}", Decimal(bound), describe_cost(found))
            }
            Self::OwnSteps(steps) => {
                let named = listed(steps.iter(), MAX_NAMED);
                write!(out, "the old plan's own steps in their order; the nearest drops or moves {named}. {RELEASE}")
            }
        }
    }
}

pub(crate) fn describe_cost(cost: Option<f64>) -> String {
    cost.map_or("has no cost".into(), |cost| format!("costs {}", Decimal(cost)))
}
