//! `replan bench`, as its users run it.

mod controller;
mod controls;
mod disruptions;
mod episodes;
mod experiments;
mod folders;
mod methods;
mod planners;
mod reports;
mod running;
mod scores;
mod slurm;
mod suites;

use crate::common::Scratch;

const ROADS: &str = "(define (domain roads) (:predicates (at ?p) (road ?p ?q))
    (:action move :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q)) :effect (and (not (at ?p)) (at ?q))))";
/// From `a` to `d`, over the bridge from `c` or not at all.
const TRIP: &str = "(define (problem trip) (:domain roads) (:objects a b c d e)
    (:init (at a) (road a b) (road b a) (road b c) (road a e) (road e b) (road c d)) (:goal (at d)))";

/// A suite of one small task.
fn roads(scratch: &Scratch) -> String {
    scratch.file("roads/domain.pddl", ROADS);
    scratch.file("roads/trip.pddl", TRIP);
    scratch.path("roads")
}
