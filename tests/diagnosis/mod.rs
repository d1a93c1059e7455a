//! Why there is no plan, and what would permit one.

mod causes;
mod command;
mod fixes;
mod proofs;
mod properties;

use replan::diagnosis::{Diagnosis, DiagnosisOptions};
use replan::{Budget, Outcome, Planner, Problem, Source};

const VANS: &str = "(:requirements :typing :fluents :negative-preconditions) (:types van parcel place)
(:predicates (at ?x - (either van parcel) ?a - place) (in ?p - parcel ?v - van) (road ?a ?b - place) (closed ?a - place))
(:functions (fuel ?v - van) (length ?a ?b - place))
(:action drive :parameters (?v - van ?a ?b - place)
  :precondition (and (at ?v ?a) (road ?a ?b) (not (closed ?b)) (>= (fuel ?v) (length ?a ?b)))
  :effect (and (not (at ?v ?a)) (at ?v ?b) (decrease (fuel ?v) (length ?a ?b))))
(:action load :parameters (?p - parcel ?v - van ?a - place) :precondition (and (at ?v ?a) (at ?p ?a))
  :effect (and (not (at ?p ?a)) (in ?p ?v)))
(:action unload :parameters (?p - parcel ?v - van ?a - place) :precondition (and (at ?v ?a) (in ?p ?v))
  :effect (and (not (in ?p ?v)) (at ?p ?a)))";

const JOBS: &str = "(:requirements :durative-actions :timed-initial-literals :fluents)
(:predicates (idle) (done ?j) (due ?j)) (:functions (work ?j))
(:durative-action run :parameters (?j) :duration (= ?duration (work ?j))
  :condition (and (at start (idle)) (at end (due ?j))) :effect (and (at start (not (idle))) (at end (idle)) (at end (done ?j))))";

fn parse(domain: &str, problem: &str) -> Problem {
    let domain = Source::new("domain.pddl", format!("(define (domain d) {domain})"));
    let problem = Source::new("problem.pddl", format!("(define (problem p) (:domain d) {problem})"));
    Problem::parse(&domain, &problem).unwrap_or_else(|error| panic!("{error}"))
}

/// A van must take two parcels from `b` to `d`, along a line of four places. That needs 30 of its 40 units of fuel.
fn line() -> Problem {
    let legs = [("a", "b"), ("b", "c"), ("c", "d")].into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    let roads = String::from_iter(legs.map(|(a, b)| format!("(road {a} {b}) (= (length {a} {b}) 10) ")));
    let init = format!("(:init {roads} (at v a) (= (fuel v) 40) (at p b) (at q b))");
    parse(VANS, &format!("(:objects v - van p q - parcel a b c d - place) {init} (:goal (and (at p d) (at q d)))"))
}

fn line_with(slip: impl FnOnce(&mut Problem) -> Result<(), replan::Error>) -> Problem {
    let mut problem = line();
    slip(&mut problem).unwrap();
    problem
}

/// One machine, and two jobs of five units with these deadlines.
fn jobs([x, y]: [u32; 2]) -> Problem {
    let due = format!("(due x) (due y) (at {x} (not (due x))) (at {y} (not (due y)))");
    parse(
        JOBS,
        &format!("(:objects x y) (:init (idle) (= (work x) 5) (= (work y) 5) {due}) (:goal (and (done x) (done y)))"),
    )
}

fn diagnose(problem: &Problem, options: &DiagnosisOptions) -> Diagnosis {
    Planner::new(problem.clone()).diagnose(options, &Budget::unlimited()).unwrap()
}

fn reason(problem: &Problem) -> String {
    match problem.solve().unwrap() {
        Outcome::Unsolvable(reason) => reason,
        other => panic!("{other:?}"),
    }
}
