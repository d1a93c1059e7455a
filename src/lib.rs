//! A PDDL planner and plan-repair toolkit for classical, numeric and durative tasks.
//!
//! ```
//! use replan::{Problem, Source};
//!
//! let domain = "(define (domain lamp) (:predicates (lit)) (:action switch :effect (lit)))";
//! let problem = "(define (problem dark) (:domain lamp) (:goal (lit)))";
//! let outcome = Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem))?.solve()?;
//! assert_eq!(outcome.solution().unwrap().plan.to_string(), "(switch)\n");
//! # Ok::<(), replan::Error>(())
//! ```
//!
//! A [`Planner`] adds options, limits and [repair](Planner::repair), and keeps its grounding while the world changes.
//!
//! ```
//! # use replan::{Budget, Planner, Problem, RepairOptions, Source};
//! let domain = "(define (domain roads) (:predicates (at ?p) (road ?a ?b))
//!     (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b))))";
//! let mut problem = Problem::new(&Source::new("domain", domain))?;
//! for place in ["home", "park", "work"] {
//!     problem.add_object(place, "object")?;
//! }
//! for fact in ["(at home)", "(road home work)", "(road home park)", "(road park work)"] {
//!     problem.set_fact(fact, true)?;
//! }
//! problem.set_goal("(at work)")?;
//!
//! let mut planner = Planner::new(problem);
//! let budget = Budget::unlimited().with_time(std::time::Duration::from_secs(60));
//! let plan = planner.solve(&budget)?.solution().unwrap().plan.clone();
//!
//! planner.problem_mut().set_fact("(road home work)", false)?;
//! assert!(!planner.problem().validate(&plan).is_valid());
//! let repair = planner.repair(&plan, &RepairOptions::default(), &budget)?;
//! assert_eq!(repair.outcome.solution().unwrap().plan.to_string(), "(go home park)\n(go park work)\n");
//! # Ok::<(), replan::Error>(())
//! ```
//!
//! [`Problem::explain`] gives a plan's causal links, [`monitor`] keeps a plan alive as it runs, and [`path`] finds
//! routes on changing maps.

// A few crate-private functions serve only the front ends. The default build checks for dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod base;
#[cfg(feature = "cli")]
mod bench;
mod causal;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod execute;
mod ground;
mod heuristic;
mod model;
pub mod monitor;
pub mod path;
mod plan;
mod planner;
mod policy;
mod repair;
#[cfg(feature = "report")]
pub mod report;
mod schedule;
mod search;
mod semantics;
mod syntax;
mod task;
mod validate;
#[cfg(feature = "wire")]
pub mod wire;

pub use base::*;
pub use causal::*;
pub use execute::*;
pub use model::{Features, Problem};
pub use plan::*;
pub use planner::*;
pub use policy::*;
pub use repair::*;
pub use validate::*;
