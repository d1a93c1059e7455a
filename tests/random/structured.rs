//! STRIPS tasks in which tokens move between places, and take and release shared tools.

use super::{Text, pick};
use fastrand::Rng;

const COSTS: [&[&str]; 5] = [
    &["1"],
    &["0", "0", "1"],
    &["1", "2", "3", "50", "1000"],
    &["0.1", "0.2", "0.3", "0.001"],
    &["1", "3", "1000000000000", "1000000000001"],
];

/// Pieces of actions, each a precondition and an effect.
const PIECES: [(&str, &str); 16] = [
    ("(at ?t ?from) (road ?from ?to)", "(not (at ?t ?from)) (at ?t ?to)"),
    ("(at ?t ?from) (road ?to ?from) (open ?to)", "(not (at ?t ?from)) (at ?t ?to)"),
    ("(cart ?from) (road ?from ?to)", "(not (cart ?from)) (cart ?to)"),
    ("(cart ?from)", "(not (cart ?from)) (cart ?to)"),
    ("(at ?t ?from) (cart ?from) (free)", "(not (at ?t ?from)) (not (free)) (held ?t)"),
    ("(held ?t) (cart ?to)", "(not (held ?t)) (free) (at ?t ?to)"),
    ("(at ?t ?to)", "(done ?t)"),
    ("(held ?t) (not (done ?t))", "(done ?t)"),
    ("(cart ?to)", "(open ?to)"),
    ("(at ?t ?from)", "(open ?from)"),
    ("(open ?from)", "(not (open ?from))"),
    ("", "(not (open ?to))"),
    ("(done ?t)", ""),
    ("(not (open ?from))", ""),
    ("", "(not (done ?t))"),
    ("", "(not (at ?t ?from))"),
];

pub fn task(rng: &mut Rng) -> Text {
    let costs = pick(rng, &COSTS);
    let mut actions = Vec::new();
    for (index, &(pre, effect)) in PIECES[..10].iter().enumerate() {
        let (more_pre, more_effect) = if rng.u8(..3) == 0 { pick(rng, &PIECES[6..]) } else { ("", "") };
        let cost = if rng.u8(..6) == 0 { "(toll ?to)" } else { pick(rng, costs) };
        actions.extend((rng.u8(..4) > 0).then(|| {
            format!(
                "(:action act{index} :parameters (?t - token ?from ?to - place) :precondition (and {pre} {more_pre})
    :effect (and {effect} {more_effect} (increase (total-cost) {cost})))"
            )
        }));
    }
    let domain = format!(
        "(define (domain tokens) (:requirements :typing :negative-preconditions :action-costs) (:types token place)
  (:predicates (at ?t - token ?p - place) (road ?p ?q - place) (cart ?p - place) (open ?p - place)
               (held ?t - token) (done ?t - token) (free))
  (:functions (toll ?p - place) (total-cost))
  {})",
        actions.join("\n  ")
    );
    Text { domain, problem: problem(rng, costs) }
}

fn problem(rng: &mut Rng, costs: &[&str]) -> String {
    let places = ["x", "y", "z"];
    let tokens = &["t", "u", "v"][..pick(rng, &[2, 2, 3])];
    let (mut init, mut goal) = (Vec::new(), Vec::new());
    let (density, target) = (pick(rng, &[0.5, 0.8, 1.0]), pick(rng, &places));
    for from in places {
        let roads = places.iter().filter(|to| **to != from && rng.f64() < density);
        init.extend(roads.map(|to| format!("(road {from} {to})")));
        init.extend(rng.bool().then(|| format!("(open {from})")));
        init.push(format!("(= (toll {from}) {})", pick(rng, costs)));
        goal.extend((rng.u8(..5) == 0).then(|| format!("(open {from})")));
    }
    let finished = rng.bool();
    for token in tokens {
        init.push(format!("(at {token} {})", pick(rng, &places)));
        goal.push(format!("(at {token} {})", if rng.u8(..4) > 0 { target } else { pick(rng, &places) }));
        goal.extend(finished.then(|| format!("(done {token})")));
    }
    format!(
        "(define (problem tokens) (:domain tokens) (:objects {} - token x y z - place)
  (:init (free) (cart x) {}) (:goal (and {})) (:metric minimize (total-cost)))",
        tokens.join(" "),
        init.join(" "),
        goal.join(" ")
    )
}
