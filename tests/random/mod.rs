//! Small random tasks, as PDDL text. The crate's own tests include this module too.

// The unit tests and the integration tests each use a part of this module.
#![allow(dead_code)]

mod boundary;
mod durative;
mod expressive;
mod formula;
mod jobs;
mod scarce;
mod structured;

use fastrand::Rng;

/// The objects and the actions of expressive and durative tasks. Each action takes two objects.
pub const OBJECTS: [&str; 3] = ["k", "a", "b"];
pub const ACTIONS: usize = 5;

#[derive(Clone)]
pub struct Text {
    pub domain: String,
    pub problem: String,
}

impl Text {
    /// A task with every kind of condition and effect that needs no time.
    pub fn expressive(seed: u64) -> Self {
        expressive::task(&mut Rng::with_seed(seed))
    }

    /// A STRIPS task with mutex groups, interchangeable objects and independent parts.
    pub fn structured(seed: u64) -> Self {
        structured::task(&mut Rng::with_seed(seed))
    }

    /// Deliveries with a supply of fuel that may fall short.
    pub fn deliveries(seed: u64) -> Self {
        scarce::deliveries(&mut Rng::with_seed(seed))
    }

    /// Sliding tiles.
    pub fn puzzle(seed: u64) -> Self {
        scarce::puzzle(&mut Rng::with_seed(seed))
    }

    /// A task with invariants, end conditions, duration inequalities and timed changes.
    pub fn durative(seed: u64) -> Self {
        durative::task(&mut Rng::with_seed(seed))
    }

    /// Deliveries with some of batteries, single lanes, penalties, precedences, shared hands and windows.
    pub fn jobs(seed: u64, is_durative: bool, orders: usize) -> Self {
        jobs::task(&mut Rng::with_seed(seed), is_durative, orders)
    }

    /// A durative task in a random unit of time, and a plan that only just solves it according to `is_valid`.
    pub fn around_a_plan(seed: u64, is_valid: impl Fn(&Self, &str) -> bool) -> (Self, String) {
        boundary::task(&mut Rng::with_seed(seed), is_valid)
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}\n{}", self.domain, self.problem)
    }
}

/// Every ground atom of the basic predicates of expressive and durative tasks.
pub fn atoms() -> Vec<String> {
    let unary = OBJECTS.iter().flat_map(|x| [format!("(p {x})"), format!("(q {x})")]);
    let pairs = OBJECTS.iter().flat_map(|x| OBJECTS.map(|y| format!("{x} {y}")));
    let binary = pairs.flat_map(|pair| [format!("(e {pair})"), format!("(road {pair})")]);
    unary.chain(binary).chain(["(r)".into(), "(s)".into()]).collect()
}

/// Every ground fluent of those tasks, but for the total cost.
pub fn fluents() -> Vec<String> {
    OBJECTS.iter().flat_map(|x| [format!("(n {x})"), format!("(w {x})")]).chain(["(m)".into()]).collect()
}

/// A condition without free variables over those tasks.
pub fn goal(rng: &mut Rng) -> String {
    formula::Formulas::new(rng, formula::Dialect::ALL).conjunction(1..=3)
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The seeds of a property's cases. For a longer hunt, set `REPLAN_SEEDS` to a range such as `0..5000`.
pub fn seeds(cases: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("REPLAN_SEEDS") else { return 0..cases };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}
