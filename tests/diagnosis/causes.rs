//! The short reason of `solve`, `repair` and a partial plan.

use super::{VANS, jobs, line, line_with, parse, reason};
use replan::policy::Rules;
use replan::repair::RepairOptions;
use replan::{Budget, Options, Outcome, Planner, Problem, Source};

#[track_caller]
fn assert_says(problem: &Problem, parts: &[&str]) {
    let reason = reason(problem);
    assert!(parts.iter().all(|part| reason.contains(part)), "{reason}");
}

#[test]
fn the_root_of_an_unreachable_goal_is_named_with_its_place() {
    assert_says(
        &line_with(|it| it.set_fact("(road b c)", false)),
        &["(drive v b c) needs (road b c)", "domain.pddl:5:33"],
    );
    assert_says(&line_with(|it| it.set_fact("(at v a)", false)), &["has no (at v *)"]);
    assert_says(&line_with(|it| it.set_fact("(at q b)", false)), &["the goal (at q d)", "(at q *)", "(in q *)"]);
    assert_says(&line_with(|it| it.set_fact("(closed c)", true)), &["(closed c) is true at the start"]);
    assert_says(&line_with(|it| it.clear_value("(length c d)")), &["(length c d) has no initial value"]);
    assert_says(
        &line_with(|it| it.set_value("(length c d)", 45.0)),
        &["(fuel v) is never above 40", "(length c d) is always 45"],
    );
    assert_says(&jobs([20, 3]), &["(run y) fits in no time window", "takes at least 5", "(due y) ends at 3"]);
}

#[test]
fn in_an_untyped_domain_the_instance_that_comes_closest_is_blamed() {
    let domain = "(:predicates (cook ?x) (oven ?x) (pie ?x) (hot ?x) (baked ?x)) (:action bake :parameters (?c ?o ?p)
        :precondition (and (cook ?c) (oven ?o) (pie ?p) (hot ?o)) :effect (baked ?p))";
    let problem = "(:objects tart stove ann) (:init (cook ann) (oven stove) (pie tart)) (:goal (baked tart))";
    assert_says(&parse(domain, problem), &["(bake ann stove tart) needs (hot stove)"]);
}

#[test]
fn a_cause_is_followed_through_axioms_and_quantifiers() {
    let domain = "(:requirements :adl :derived-predicates) (:types lamp) (:predicates (wired ?l - lamp) (on ?l - lamp) (lit))
        (:derived (lit) (exists (?l - lamp) (on ?l))) (:action press :parameters (?l - lamp) :precondition (wired ?l) :effect (on ?l))";
    assert_says(&parse(domain, "(:objects hall - lamp) (:goal (lit))"), &["(press hall) needs (wired hall)"]);
}

#[test]
fn goals_that_exclude_each_other_are_named_without_the_others() {
    let problem = line_with(|it| it.set_goal("(and (at q c) (at p c) (at p d))"));
    assert_eq!(reason(&problem), "the goals (at p c) and (at p d) cannot hold together");
}

#[test]
fn the_rule_at_fault_is_named() {
    let under = |rules: &str| Rules::parse(&Source::new("rules.toml", rules)).unwrap().constrain(&line()).unwrap();
    let ban = "[[forbid]]\nname = 'no entry'\naction = '(drive * * c)'";
    assert_says(&under(ban), &["(drive v b c) is forbidden by the rule `no entry` (rules.toml:3:10)"]);
    let budget = "[[budget]]\nname = 'one lift'\naction = 'load'\nlimit = 1";
    assert_says(&under(budget), &["(at p d) and (at q d)", "without the rule `one lift`"]);
}

#[test]
fn a_repair_and_a_partial_plan_give_the_same_cause() {
    let (old, budget) = (line().solve().unwrap().into_solution().unwrap().plan, Budget::unlimited());
    let broken = line_with(|it| it.set_fact("(at q b)", false));
    let repair = Planner::new(broken.clone()).repair(&old, &RepairOptions::default(), &budget).unwrap();
    assert_eq!(repair.outcome, Outcome::Unsolvable(reason(&broken)));
    let mut options = Options::default();
    options.partial = true;
    let partial = Planner::with_options(broken.clone(), options).solve(&budget).unwrap().into_solution().unwrap();
    assert_eq!(partial.dropped[0].reason, reason(&broken));
}

#[test]
fn a_long_chain_is_shortened() {
    let roads =
        String::from_iter((1..60).map(|at| format!("(road a{at} a{}) (= (length a{at} a{}) 0) ", at + 1, at + 1)));
    let places = String::from_iter((1..=60).map(|at| format!("a{at} ")));
    let init = format!("(:init {roads} (at v a1) (closed a2) (= (fuel v) 0))");
    let problem = parse(VANS, &format!("(:objects v - van {places} - place) {init} (:goal (at v a60))"));
    assert_says(&problem, &["53 steps further back", "(closed a2) is true"]);
}
