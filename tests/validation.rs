//! The meaning of plans: classical, numeric and temporal.

mod common;

use proptest::prelude::*;
use replan::{Actor, FlawKind, Plan, Problem, Source, Verdict};

fn task(domain: &str, problem: &str) -> Problem {
    let domain = Source::new("domain", format!("(define (domain d) {domain})"));
    Problem::parse(&domain, &Source::new("problem", format!("(define (problem p) (:domain d) {problem})"))).unwrap()
}

fn judge(problem: &Problem, plan: &str) -> Verdict {
    problem.validate(&Plan::parse(&Source::new("plan", plan)).unwrap())
}

fn kind(problem: &Problem, plan: &str) -> Option<FlawKind> {
    judge(problem, plan).flaw().map(|flaw| flaw.kind())
}

const ROOMS: &str = "(:types room key) (:predicates (at ?r - room) (lit ?r - room))
(:action go :parameters (?a ?b - room)
  :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))
(:action light :parameters (?r - room) :precondition (at ?r) :effect (lit ?r))";

fn rooms(goal: &str) -> Problem {
    task(ROOMS, &format!("(:objects hall den - room k - key) (:init (at hall)) (:goal {goal})"))
}

#[test]
fn a_flaw_names_the_step_the_condition_its_place_and_what_undid_it() {
    let verdict = judge(&rooms("(lit hall)"), "(go hall den)\n\n(light hall)");
    let flaw = verdict.flaw().unwrap();
    assert_eq!((flaw.step(), flaw.condition(), flaw.culprit()), (Some(1), Some("(at hall)"), Some(Actor::Step(0))));
    assert_eq!(flaw.location().unwrap().to_string(), "domain:4:54");
    assert_eq!(flaw.plan_location().unwrap().to_string(), "plan:3:1");
    assert_eq!(verdict.cost(), None);
}

#[test]
fn a_universal_goal_is_narrowed_to_its_false_instance() {
    let verdict = judge(&rooms("(forall (?r - room) (lit ?r))"), "(light hall)");
    let flaw = verdict.flaw().unwrap();
    assert_eq!((flaw.kind(), flaw.condition(), flaw.culprit()), (FlawKind::Goal, Some("(lit den)"), None));
}

#[test]
fn a_step_that_does_not_exist_makes_the_plan_invalid() {
    for (plan, cause) in [
        ("(ligt hall)", "did you mean `light`?"),
        ("(light hal)", "no object `hal`"),
        ("(light)", "takes 1 argument, not 0"),
        ("(light k)", "`k` is not of type `room`"),
    ] {
        let verdict = judge(&rooms("(and)"), plan);
        assert_eq!(verdict.flaw().unwrap().kind(), FlawKind::UnknownStep);
        assert!(verdict.to_string().contains(cause), "{verdict}");
    }
}

#[test]
fn an_add_wins_over_a_delete_and_steps_at_one_time_are_simultaneous() {
    assert_eq!(judge(&rooms("(at hall)"), "(go hall hall)").cost(), Some(1.0));
    assert_eq!(kind(&rooms("(and)"), "0: (light hall) [1]\n0: (go hall den) [1]"), Some(FlawKind::Interference));
    assert_eq!(judge(&rooms("(lit den)"), "1: (light den) [1]\n0: (go hall den) [1]").cost(), Some(2.0));
}

const NUMBERS: &str = "(:predicates (done)) (:functions (x) (y) (unset) (zero))
(:action swap :effect (and (assign (x) (y)) (assign (y) (x))))
(:action twice :effect (and (increase (x) 0.1) (increase (x) 0.2)))
(:action bump :effect (increase (unset) 1))
(:action define :effect (assign (unset) 1))
(:action divide :effect (scale-down (x) (zero)))
(:action guarded :effect (when (not (> (unset) 0)) (done)))";

fn numbers(goal: &str) -> Problem {
    task(NUMBERS, &format!("(:init (= (x) 0) (= (y) 5) (= (zero) 0)) (:goal {goal}) (:metric maximize (- (x) (y)))"))
}

#[test]
fn effects_read_the_state_before_the_step() {
    assert_eq!(judge(&numbers("(and (= (x) 5) (= (y) 0))"), "(swap)").cost(), Some(5.0));
    assert!(judge(&numbers("(= (x) 0.3)"), "(twice)").is_valid());
}

#[test]
fn a_strict_comparison_is_false_of_equal_values() {
    assert_eq!(kind(&numbers("(> (y) 5)"), ""), Some(FlawKind::Goal));
    assert!(judge(&numbers("(not (> (y) 5))"), "").is_valid());
}

#[test]
fn an_undefined_value_satisfies_neither_a_comparison_nor_its_negation() {
    for goal in
        ["(> (unset) 0)", "(not (> (unset) 0))", "(not (< (/ 1 (/ 1 (zero))) -1))", "(forall (?o) (not (> (unset) 0)))"]
    {
        let mut problem = numbers(goal);
        problem.add_object("thing", "object").unwrap();
        assert_eq!(kind(&problem, ""), Some(FlawKind::Goal), "{goal}");
    }
    assert!(judge(&numbers("(not (done))"), "(guarded)").is_valid());
}

#[test]
fn an_effect_without_a_result_is_inapplicable() {
    assert_eq!(kind(&numbers("(and)"), "(bump)"), Some(FlawKind::UndefinedEffect));
    assert_eq!(kind(&numbers("(and)"), "(divide)"), Some(FlawKind::UndefinedEffect));
    assert!(judge(&numbers("(= (unset) 2)"), "(define) (bump)").is_valid());
}

const SHOP: &str = "(:predicates (light) (open) (mended) (bonus)) (:functions (charge))
(:durative-action burn :parameters () :duration (= ?duration 5)
  :effect (and (at start (light)) (at end (not (light)))))
(:durative-action mend :parameters () :duration (and (>= ?duration 1) (<= ?duration 5))
  :condition (over all (light))
  :effect (and (at end (mended)) (at end (increase (charge) ?duration))
               (when (and (at start (open)) (over all (open))) (at end (bonus)))))
(:action enter :precondition (open) :effect (and))
(:action shut :effect (not (open)))
(:action unlock :effect (open))
(:action drain :effect (assign (charge) 0))";

fn shop(timed: &str, goal: &str) -> Problem {
    task(SHOP, &format!("(:init (open) (= (charge) 0) {timed}) (:goal {goal})"))
}

#[test]
fn temporal_plans_are_judged_by_happenings() {
    use FlawKind::{Duration, Interference, Invariant, Timing};
    for (plan, expected) in [
        ("0: (burn) [5] 0: (mend) [5]", None),
        ("0: (burn) [5] 0.001: (mend) [5]", Some(Invariant)),
        ("1: (burn) [5] 0.999: (mend) [2]", Some(Invariant)),
        ("0: (burn) [5] 1: (mend) [2] 1: (mend) [2]", None),
        ("0: (burn) [5] 5: (burn) [5]", Some(Interference)),
        ("0: (burn) [5] 5.00005: (burn) [5]", Some(Interference)),
        ("0: (burn) [5] 5.0002: (burn) [5]", None),
        ("0: (burn) [5] 1: (mend) [2] 3: (drain)", Some(Interference)),
        ("1: (enter) 1: (shut)", Some(Interference)),
        ("1: (enter) 1: (unlock)", Some(Interference)),
        ("0: (burn) [5] 1: (mend) [2] 1: (shut)", Some(Interference)),
        ("1: (shut) 1: (shut)", None),
        ("1: (enter) [0.001] 1.001: (shut) [0]", None),
        ("0: (burn) [5.001]", None),
        ("0: (burn) [5.002]", Some(Duration)),
        ("0: (burn) [5] 0: (mend) [0.9]", Some(Duration)),
        ("(burn)", Some(Timing)),
        ("0: (burn)", Some(Timing)),
        ("-1: (burn) [5]", Some(Timing)),
        ("(enter) (shut)", None),
    ] {
        assert_eq!(kind(&shop("", "(and)"), plan), expected, "{plan}");
    }
}

#[test]
fn end_effects_see_the_duration_and_remember_their_guards() {
    let plan = "0: (burn) [5] 1: (mend) [3]";
    assert_eq!(judge(&shop("", "(and (bonus) (= (charge) 3))"), plan).makespan(), Some(5.0));
    assert!(judge(&shop("(at 2 (not (open))) (at 3 (open))", "(not (bonus))"), plan).is_valid());
    assert!(judge(&shop("(at 0.5 (not (open))) (at 1.5 (open))", "(not (bonus))"), plan).is_valid());
}

#[test]
fn timed_literals_interfere_and_late_ones_reach_the_goal_but_not_the_makespan() {
    let clash = judge(&shop("(at 2 (not (open)))", "(and)"), "2: (enter)");
    assert_eq!(
        clash.flaw().map(|flaw| (flaw.kind(), flaw.culprit())),
        Some((FlawKind::Interference, Some(Actor::Timed(0))))
    );
    assert_eq!(judge(&shop("(at 9 (mended))", "(mended)"), "0: (burn) [5]").cost(), Some(5.0));
    assert_eq!(kind(&shop("(at 9 (not (open)))", "(open)"), "0: (burn) [5]"), Some(FlawKind::Goal));
}

const GRAPH: &str = "(:predicates (edge ?a ?b) (reach ?a ?b) (founded ?a))
(:derived (reach ?a ?b) (or (edge ?a ?b) (exists (?c) (and (reach ?a ?c) (reach ?c ?b)))))
(:derived (founded ?a) (forall (?b) (imply (edge ?b ?a) (founded ?b))))
(:action expect :parameters (?a) :precondition (or (founded ?a) (not (founded ?a))) :effect (and))
(:action cut :parameters (?a ?b) :effect (not (edge ?a ?b)))";

proptest! {
    #![proptest_config(common::seeded(100))]

    /// `expect` makes the derived facts be computed before the cut, which must then renew them.
    #[test]
    fn derived_facts_are_the_least_fixed_point(edges in prop::collection::vec((0..6_usize, 0..6_usize), 1..10)) {
        let cut = edges[0];
        let mut reach = [[false; 6]; 6];
        edges.iter().filter(|&&edge| edge != cut).for_each(|&(a, b)| reach[a][b] = true);
        let pairs = || (0..6).flat_map(|a| (0..6).map(move |b| (a, b)));
        for (via, (a, b)) in (0..6).flat_map(|via| pairs().map(move |pair| (via, pair))) {
            reach[a][b] |= reach[a][via] && reach[via][b];
        }
        let literal = |atom: String, holds: bool| if holds { atom } else { format!("(not {atom})") };
        let paths = pairs().map(|(a, b)| literal(format!("(reach o{a} o{b})"), reach[a][b]));
        let founded = (0..6).map(|a| literal(format!("(founded o{a})"), !(0..6).any(|b| reach[b][b] && reach[b][a])));
        let init: String = edges.iter().map(|(a, b)| format!("(edge o{a} o{b})")).collect();
        let goal: String = paths.chain(founded).collect();
        let problem = task(GRAPH, &format!("(:objects o0 o1 o2 o3 o4 o5) (:init {init}) (:goal (and {goal}))"));
        let verdict = judge(&problem, &format!("(expect o0) (cut o{} o{})", cut.0, cut.1));
        prop_assert!(verdict.is_valid(), "{verdict}");
    }
}
