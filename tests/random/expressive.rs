//! Tasks with any condition and effect.

use super::formula::{Dialect, Formulas};
use super::{ACTIONS, Text, pick};
use fastrand::Rng;

const METRICS: [&str; 10] = [
    "",
    "",
    "(:metric minimize (total-cost))",
    "(:metric minimize (total-cost))",
    "(:metric minimize (total-cost))",
    "(:metric minimize (total-cost))",
    "(:metric minimize (total-cost))",
    "(:metric maximize (- 5 (* 3 (total-cost))))",
    "(:metric maximize (total-cost))",
    "(:metric minimize (+ (total-cost) (m)))",
];

pub fn task(rng: &mut Rng) -> Text {
    let (dialect, metric) = (Dialect::random(rng), pick(rng, &METRICS));
    let mut formulas = Formulas::new(rng, dialect);
    let actions: Vec<String> = (0..ACTIONS).map(|index| action(&mut formulas, index)).collect();
    formulas.task(&actions, "", metric)
}

pub fn action(formulas: &mut Formulas, index: usize) -> String {
    formulas.with_parameters(|formulas, parameters| {
        let (pre, effect) = (formulas.conjunction(0..=3), formulas.several(1..=3, |formulas| formulas.effect(2)));
        format!(
            "(:action act{index} {parameters}\n    :precondition {pre}\n    :effect (and {effect} {}))",
            cost(formulas)
        )
    })
}

fn cost(formulas: &mut Formulas) -> String {
    let amount = match formulas.rng.u8(..10) {
        0 => return String::new(),
        1 => format!("(w {})", formulas.term()),
        2 if formulas.dialect.numeric => format!("(n {})", formulas.term()),
        _ => pick(formulas.rng, &["0", "1", "1", "2", "7", "0.1", "0.25", "(/ 1 3)", "1000000"]).into(),
    };
    let increase = format!("(increase (total-cost) {amount})");
    if formulas.dialect.conditional && formulas.rng.u8(..5) == 0 {
        format!("(when {} {increase})", formulas.condition(1))
    } else {
        increase
    }
}
