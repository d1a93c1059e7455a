//! Tasks that often have no plan although each goal is within reach: for want of fuel, or by parity.

use super::Text;
use fastrand::Rng;

const PLACES: usize = 4;

/// A van carries two parcels. Its fuel is a number, or a fact for each level.
pub fn deliveries(rng: &mut Rng) -> Text {
    let (fuel, is_numeric) = (rng.usize(6..15), rng.bool());
    let (levels, needs, burns) = match is_numeric {
        true => ("", "(>= (tank) (length ?a ?b))", "(decrease (tank) (length ?a ?b))"),
        false => ("?had ?left - level", "(fuel ?had) (leaves ?a ?b ?had ?left)", "(not (fuel ?had)) (fuel ?left)"),
    };
    let lost = if rng.u8(..4) == 0 { "(when (at ?p ?a) (not (at ?p ?a)))" } else { "" };
    let domain = format!(
        "(define (domain van) (:requirements :adl :fluents) (:types place parcel level)
  (:predicates (van ?a - place) (road ?a ?b - place) (at ?p - parcel ?a - place) (in ?p - parcel) (fuel ?l - level)
               (leaves ?a ?b - place ?had ?left - level))
  (:functions (tank) (length ?a ?b - place))
  (:action drive :parameters (?a ?b - place {levels}) :precondition (and (van ?a) (road ?a ?b) {needs})
    :effect (and (not (van ?a)) (van ?b) {burns}))
  (:action load :parameters (?p - parcel ?a - place) :precondition (and (van ?a) (at ?p ?a))
    :effect (and (not (at ?p ?a)) (in ?p) {lost}))
  (:action unload :parameters (?p - parcel ?a - place) :precondition (and (van ?a) (in ?p))
    :effect (and (not (in ?p)) (at ?p ?a))))"
    );
    let mut init = format!("(van a0) (fuel l{fuel}) (= (tank) {fuel})");
    for (a, b) in (0..PLACES).flat_map(|a| (0..PLACES).map(move |b| (a, b))).filter(|(a, b)| a != b) {
        if b == (a + 1) % PLACES || rng.u8(..3) == 0 {
            let length = rng.usize(2..5);
            init += &format!(" (road a{a} a{b}) (= (length a{a} a{b}) {length})");
            init.extend((length..=fuel).map(|had| format!(" (leaves a{a} a{b} l{had} l{})", had - length)));
        }
    }
    let [starts, goal] = [(); 2].map(|()| format!("(at p a{}) (at q a{})", rng.usize(..PLACES), rng.usize(..PLACES)));
    let levels = String::from_iter((0..=fuel).map(|level| format!("l{level} ")));
    let problem = format!(
        "(define (problem round) (:domain van) (:objects a0 a1 a2 a3 - place p q - parcel {levels} - level)
  (:init {init} {starts}) (:goal (and {goal})))"
    );
    Text { domain, problem }
}

/// Four tiles slide on five cells: a square with a spur, and sometimes a chord.
pub fn puzzle(rng: &mut Rng) -> Text {
    let domain = "(define (domain tiles) (:requirements :typing) (:types tile cell)
  (:predicates (on ?t - tile ?c - cell) (empty ?c - cell) (next ?a ?b - cell))
  (:action slide :parameters (?t - tile ?a ?b - cell) :precondition (and (on ?t ?a) (empty ?b) (next ?a ?b))
    :effect (and (not (on ?t ?a)) (on ?t ?b) (not (empty ?b)) (empty ?a))))";
    let more = [(2, 4), (1, 4), (0, 2)].into_iter().filter(|_| rng.bool());
    let edges = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 4)].into_iter().chain(more);
    let edges = String::from_iter(edges.map(|(a, b)| format!("(next c{a} c{b}) (next c{b} c{a}) ")));
    let [start, goal] = [(); 2].map(|()| {
        let mut cells = [0, 1, 2, 3, 4];
        rng.shuffle(&mut cells);
        format!("(empty c{})", cells[4])
            + &String::from_iter((0..4).map(|tile| format!(" (on t{tile} c{})", cells[tile])))
    });
    let objects = "t0 t1 t2 t3 - tile c0 c1 c2 c3 c4 - cell";
    let problem = format!(
        "(define (problem p) (:domain tiles) (:objects {objects}) (:init {edges} {start}) (:goal (and {goal})))"
    );
    Text { domain: domain.into(), problem }
}
