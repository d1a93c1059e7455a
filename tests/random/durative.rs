//! Tasks with time.

use super::formula::{Dialect, Formulas};
use super::{ACTIONS, Text, atoms, expressive, pick};
use fastrand::Rng;

pub fn task(rng: &mut Rng) -> Text {
    let dialect = Dialect::random(rng);
    let timed: Vec<String> = (0..rng.u8(..5).saturating_sub(1)).map(|index| timed_change(rng, index)).collect();
    let metric = pick(rng, &["", "(:metric minimize (total-time))", "(:metric minimize (total-cost))"]);
    let mut formulas = Formulas::new(rng, dialect);
    formulas.loose_updates = false;
    let action = |index| match formulas.rng.u8(..6) {
        0 if index > 0 => expressive::action(&mut formulas, index),
        _ => durative_action(&mut formulas, index),
    };
    let actions: Vec<String> = (0..ACTIONS).map(action).collect();
    formulas.task(&actions, &timed.join(" "), metric)
}

fn timed_change(rng: &mut Rng, index: u8) -> String {
    let (time, atom) = (f64::from(index) * 2.0 + pick(rng, &[0.5, 1.0, 2.0]), rng.choice(atoms()).unwrap());
    match rng.u8(..5) {
        0 => format!("(at {time} (= (m) {}))", rng.u8(..4)),
        1 | 2 => format!("(at {time} (not {atom}))"),
        _ => format!("(at {time} {atom})"),
    }
}

fn durative_action(formulas: &mut Formulas, index: usize) -> String {
    formulas.with_parameters(|formulas, parameters| {
        let duration = match formulas.rng.u8(..8) {
            0 => "(and (>= ?duration 1) (<= ?duration 3))".into(),
            1 => "(<= ?duration 2)".into(),
            2 => format!("(= ?duration (w {}))", formulas.term()),
            3 if formulas.dialect.numeric => format!("({} ?duration (m))", pick(formulas.rng, &["=", ">="])),
            _ => format!("(= ?duration {})", formulas.rng.u8(1..4)),
        };
        let condition = formulas.several(0..=3, |formulas| {
            format!(
                "({} {})",
                pick(formulas.rng, &["at start", "at start", "over all", "at end"]),
                formulas.condition(2)
            )
        });
        let updates = ["at start", "at end"].map(|time| timed_updates(formulas, time)).join(" ");
        let effect = formulas.several(1..=3, timed_effect);
        format!(
            "(:durative-action act{index} {parameters} :duration {duration}
    :condition {condition}
    :effect (and {effect} {updates}))"
        )
    })
}

fn timed_updates(formulas: &mut Formulas, time: &str) -> String {
    match formulas.rng.u8(..8) {
        _ if !formulas.dialect.numeric => String::new(),
        0 => format!("({time} (and (increase (m) ?duration) (decrease (m) (w {}))))", formulas.term()),
        1 if formulas.dialect.conditional => format!("({time} (when {} {}))", formulas.condition(1), formulas.update()),
        1..5 => format!("({time} {})", formulas.update()),
        _ => String::new(),
    }
}

fn timed_effect(formulas: &mut Formulas) -> String {
    let time = pick(formulas.rng, &["at start", "at end"]);
    match formulas.rng.u8(..12) {
        1 | 2 if formulas.dialect.conditional => {
            let tested = pick(formulas.rng, &["at start", "over all", "at end"]);
            format!("(when ({tested} {}) (at end {}))", formulas.condition(1), formulas.effect(0))
        }
        _ => format!("({time} {})", formulas.effect(1)),
    }
}
