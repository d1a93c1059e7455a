//! Why there is no plan, what would permit one, and what a plan with or without some step would cost.
//!
//! ```
//! use replan::diagnosis::DiagnosisOptions;
//! use replan::{Budget, Planner, Problem, Source};
//!
//! let domain = "(define (domain van) (:predicates (home)) (:functions (fuel))
//!     (:action drive :precondition (>= (fuel) 8) :effect (and (home) (decrease (fuel) 8))))";
//! let problem = "(define (problem low) (:domain van) (:init (= (fuel) 5)) (:goal (home)))";
//! let mut planner = Planner::new(Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem))?);
//!
//! let diagnosis = planner.diagnose(&DiagnosisOptions::default(), &Budget::unlimited())?;
//! assert_eq!(diagnosis.causes[0].root, "(fuel) is always 5");
//! assert_eq!(diagnosis.fixes[0].to_string(), "raise (fuel) from 5 to 8");
//!
//! diagnosis.fixes[0].apply(planner.problem_mut())?;
//! assert!(planner.solve(&Budget::unlimited())?.solution().is_some());
//! # Ok::<(), replan::Error>(())
//! ```

mod contrast;
mod diagnose;
mod edit;
mod fix;
mod options;
mod search;
mod shrink;
mod suspects;
mod trial;

pub use crate::engine::cause::{Cause, Link};
pub use contrast::Contrast;
pub use diagnose::{Conflict, Diagnosis};
pub use fix::{Change, Fix};
pub use options::DiagnosisOptions;
