//! Tasks with very many objects, tight supplies, or windows that are written as actions.

use super::strategies::{planner, solved};
use replan::{Budget, Quality, Search};

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(text)).join(" ")
}

#[test]
fn thousands_of_crates_are_restacked_without_grounding_every_pair() {
    let domain = "(define (domain yard) (:predicates (on ?a ?b) (top ?a) (floor ?a))
      (:action lower :parameters (?a ?b) :precondition (and (on ?a ?b) (top ?a)) :effect (and (not (on ?a ?b)) (top ?b) (floor ?a)))
      (:action raise :parameters (?a ?b) :precondition (and (floor ?a) (top ?a) (top ?b) (not (= ?a ?b)))
        :effect (and (not (floor ?a)) (not (top ?b)) (on ?a ?b))))";
    let init = each(1500, |at| format!("(floor b{at}) (on t{at} b{at}) (top t{at})"));
    // The goals are listed from the top of the tower down, which is the wrong order.
    let (crates, goal) = (each(1500, |at| format!("b{at} t{at}")), each(8, |at| format!("(on b{at} b{})", at + 1)));
    let problem =
        format!("(define (problem p) (:domain yard) (:objects {crates}) (:init {init}) (:goal (and {goal})))");
    let mut planner = planner(domain, &problem, |_| {});
    let steps = solved(&mut planner, &Budget::unlimited().with_memory(64 << 20)).plan.steps().len();
    assert_eq!((planner.statistics().search, steps), (Some("piecewise"), 17));
}

#[test]
fn the_lifted_search_is_led_to_a_goal_that_needs_several_things_at_once() {
    let domain = "(define (domain locks) (:predicates (dial ?d ?n) (next ?a ?b) (code ?a ?b ?c) (order ?x ?y ?z) (open))
      (:action turn :parameters (?d ?a ?b) :precondition (and (dial ?d ?a) (next ?a ?b)) :effect (and (not (dial ?d ?a)) (dial ?d ?b)))
      (:action pull :parameters (?x ?y ?z ?a ?b ?c)
        :precondition (and (order ?x ?y ?z) (code ?a ?b ?c) (dial ?x ?a) (dial ?y ?b) (dial ?z ?c)) :effect (open)))";
    let (marks, next) = (each(30, |at| format!("n{at}")), each(30, |at| format!("(next n{at} n{})", (at + 1) % 30)));
    let problem = format!(
        "(define (problem p) (:domain locks) (:objects x y z {marks})
           (:init {next} (order x y z) (code n9 n17 n23) (dial x n0) (dial y n0) (dial z n0)) (:goal (open)))"
    );
    let mut planner = planner(domain, &problem, |it| it.search = Search::Lifted);
    assert_eq!(solved(&mut planner, &Budget::unlimited().with_work(500_000_000)).plan.steps().len(), 50);
}

#[test]
fn a_grid_over_the_numbers_finds_the_only_pace_that_the_fuel_allows() {
    let domain = "(define (domain tram) (:functions (place) (speed) (fuel))
      (:action faster :precondition (and (< (speed) 6) (>= (fuel) 3)) :effect (and (increase (speed) 1) (decrease (fuel) 3)))
      (:action slower :precondition (> (speed) 0) :effect (decrease (speed) 1))
      (:action roll :precondition (>= (fuel) 2) :effect (and (increase (place) (speed)) (decrease (fuel) 2))))";
    let problem = "(define (problem p) (:domain tram) (:init (= (place) 0) (= (speed) 0) (= (fuel) 222))
      (:goal (and (= (place) 605) (= (speed) 0))))";
    let mut planner = planner(domain, problem, |it| it.search = Search::Cells);
    let plan = solved(&mut planner, &Budget::unlimited().with_work(300_000_000)).plan;
    assert_eq!(plan.steps().iter().filter(|step| &*step.action == "faster").count(), 6);
}

#[test]
fn the_walks_between_jobs_count_as_one_step() {
    let domain = "(define (domain rounds) (:predicates (at ?a) (way ?a ?b) (stand ?a) (stamped ?a))
      (:action go :parameters (?a ?b) :precondition (and (at ?a) (way ?a ?b)) :effect (and (not (at ?a)) (at ?b)))
      (:action stamp :parameters (?a) :precondition (and (at ?a) (stand ?a)) :effect (stamped ?a)))";
    let places = each(61, |at| format!("p{at}"));
    let ways = each(60, |at| format!("(way p{at} p{0}) (way p{0} p{at})", at + 1));
    let problem = format!(
        "(define (problem p) (:domain rounds) (:objects {places})
           (:init {ways} (at p0) (stand p20) (stand p60)) (:goal (and (stamped p20) (stamped p60))))"
    );
    let mut planner = planner(domain, &problem, |it| it.search = Search::Macros);
    assert_eq!(solved(&mut planner, &Budget::unlimited()).plan.steps().len(), 62);
    assert_eq!(planner.statistics().expanded, 2);
}

/// The tide runs whatever anyone does, and a quay is open only while it is in.
const HARBOUR: &str = "(define (domain harbour) (:requirements :durative-actions)
  (:predicates (dawn) (rising) (high) (over) (quay) (waiting ?s) (served ?s))
  (:durative-action rise :parameters () :duration (= ?duration 5) :condition (at start (dawn))
    :effect (and (at start (not (dawn))) (at end (rising))))
  (:durative-action flood :parameters () :duration (= ?duration 30) :condition (at start (rising))
    :effect (and (at start (not (rising))) (at start (high)) (at end (not (high))) (at end (over))))
  (:durative-action serve :parameters (?s) :duration (= ?duration 2)
    :condition (and (at start (waiting ?s)) (at start (quay)) (over all (high)))
    :effect (and (at start (not (quay))) (at start (not (waiting ?s))) (at end (quay)) (at end (served ?s)))))";

fn harbour(ships: usize) -> String {
    let [objects, waiting, served] =
        ["s#", "(waiting s#)", "(served s#)"].map(|text| each(ships, |at| text.replace('#', &at.to_string())));
    format!(
        "(define (problem p) (:domain harbour) (:objects {objects}) (:init (dawn) (quay) {waiting}) (:goal (and (over) {served})))"
    )
}

#[test]
fn actions_that_nothing_else_affects_act_as_a_timetable() {
    let mut planner = planner(HARBOUR, &harbour(14), |_| {});
    let found = solved(&mut planner, &Budget::unlimited());
    assert_eq!((found.plan.steps().len(), found.makespan), (16, Some(35.001)));
}

#[test]
fn anytime_moves_a_timetable_where_that_pays() {
    let tow = "(:durative-action tow :parameters (?s) :duration (= ?duration 500) :condition (at start (waiting ?s))
      :effect (and (at start (not (waiting ?s))) (at end (served ?s))))";
    let domain = format!("{} {tow})", HARBOUR.strip_suffix(')').unwrap());
    let late = harbour(1).replace("(quay)", "(at 100 (quay))");
    let mut planner = planner(&domain, &late, |it| it.quality = Quality::Anytime);
    assert!(solved(&mut planner, &Budget::unlimited()).makespan < Some(135.0));
}

#[test]
fn a_timetable_that_must_wait_for_other_steps_is_not_called_unsolvable() {
    let late = harbour(1).replace("(quay)", "(at 100 (quay))");
    let found = solved(&mut planner(HARBOUR, &late, |_| {}), &Budget::unlimited());
    assert!(found.makespan > Some(102.0));
}
