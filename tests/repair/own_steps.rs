//! The user's own steps stay in their order, and those that have lost their purpose go.

use crate::common::{Run, Scratch, replan};
use replan::repair::RepairOptions;
use replan::{Budget, Outcome, Plan, Planner, Problem, Source};
use serde_json::json;

/// Nothing in the model ties a backup or a log entry to the drop. Every step uses quota, and gives the console back.
const TABLES: &str = "
(define (domain db) (:requirements :adl :fluents) (:types table host)
  (:predicates (up ?h - host) (saved ?t - table) (dropped ?t - table) (told ?t - table) (logged) (console))
  (:functions (quota))
  (:action boot :parameters (?h - host) :precondition (>= (quota) 100) :effect (up ?h))
  (:action backup :parameters (?t - table ?h - host) :precondition (and (up ?h) (console) (>= (quota) 1))
    :effect (and (saved ?t) (not (console)) (console) (decrease (quota) 1)))
  (:action drop :parameters (?t - table ?h - host) :precondition (and (up ?h) (console) (>= (quota) 1))
    :effect (and (dropped ?t) (decrease (quota) 1)))
  (:action tell :parameters (?t - table ?h - host) :precondition (and (up ?h) (dropped ?t)) :effect (told ?t))
  (:action log :effect (logged)))
(define (problem p) (:domain db) (:objects orders users - table disk main mail - host)
  (:init (up disk) (up main) (up mail) (console) (= (quota) 10)) (:goal (told orders)))";
const STEPS: [&str; 4] = ["(backup orders disk)", "(drop orders main)", "(tell orders mail)", "(log)"];

const TIMED: &str = "
(define (domain db) (:requirements :typing :durative-actions) (:types table host)
  (:predicates (up ?h - host) (free ?h - host) (saved ?t - table) (dropped ?t - table) (told ?t - table) (logged))
  (:durative-action backup :parameters (?t - table ?h - host) :duration (= ?duration 10)
    :condition (and (at start (free ?h)) (over all (up ?h)))
    :effect (and (at start (not (free ?h))) (at end (free ?h)) (at end (saved ?t))))
  (:durative-action drop :parameters (?t - table ?h - host) :duration (= ?duration 2)
    :condition (at start (up ?h)) :effect (at end (dropped ?t)))
  (:durative-action tell :parameters (?t - table ?h - host) :duration (= ?duration 1)
    :condition (and (at start (up ?h)) (at start (free ?h)) (at start (dropped ?t))) :effect (at end (told ?t)))
  (:action log :effect (logged)))
(define (problem p) (:domain db) (:objects orders users - table disk main mail - host)
  (:init (up disk) (up main) (up mail) (free disk) (free main) (free mail)) (:goal (told orders)))";
const TIMED_STEPS: &str =
    "0: (backup orders disk) [10]\n11: (drop orders main) [2]\n14: (tell orders mail) [1]\n16: (log)";

fn repair(task: &str, plan: &str, flags: &[&str]) -> Run {
    let scratch = Scratch::new();
    let (task, plan) = (scratch.file("task.pddl", task), scratch.file("old.plan", plan));
    replan(&[&["repair", &task, &task, &plan], flags].concat())
}

/// The actions of a plan in which each step ends before the next starts.
fn one_by_one(run: &Run) -> Vec<String> {
    assert_eq!(run.code, 0, "{}", run.stderr);
    let plan = Plan::parse(&Source::new("plan", &run.stdout)).unwrap();
    for pair in plan.steps().windows(2) {
        let end = pair[0].time.map(|time| time + pair[0].duration.unwrap_or(0.0));
        assert!(end.is_none() || end < pair[1].time, "{}", run.stdout);
    }
    plan.steps().iter().map(|step| step.action.clone()).collect()
}

fn tasks() -> [(&'static str, String); 2] {
    [(TABLES, STEPS.join("\n")), (TIMED, TIMED_STEPS.to_owned())]
}

#[test]
fn own_steps_stay_in_order_also_around_a_step_that_stands_in() {
    for (task, plan) in tasks() {
        for fact in ["(up mail)", "(up main)"] {
            for flags in [&[][..], &["--min-distance"], &["--keep-idle"], &["--max-distance", "2"], &["--compare"]] {
                let told = repair(task, &plan, &[&["--false", fact], flags].concat());
                assert_eq!(one_by_one(&told), ["backup", "drop", "tell", "log"], "{fact} {flags:?}");
                assert!(
                    !told.stdout.contains("take the plan from scratch") || told.stdout.matches("(backup").count() > 1
                );
            }
            let as_it_is_now = repair(&task.replace(fact, ""), &plan, &[]);
            assert_eq!(one_by_one(&as_it_is_now), ["backup", "drop", "tell", "log"], "{fact}");
        }
    }
}

#[test]
fn there_is_no_plan_if_an_own_step_cannot_stay() {
    for (task, plan) in tasks() {
        for change in
            [["--false", "(up disk)"], ["--withdraw", "backup"], ["--remove-object", "disk"], ["--forbid", "backup"]]
        {
            let run = repair(task, &plan, &change);
            assert!(run.code == 1 && run.stdout.is_empty(), "{change:?}: {}{}", run.stdout, run.stderr);
            assert!(
                run.stderr.lines().any(|line| line.contains("no plan can keep") && line.contains(STEPS[0])),
                "{}",
                run.stderr
            );
            let released = repair(task, &plan, &[&change[..], &["--forbid", STEPS[0]]].concat());
            assert_eq!(one_by_one(&released), ["drop", "tell", "log"], "{change:?}");
        }
        assert_eq!(repair(&task.replace("(up disk)", ""), &plan, &[]).code, 1);
    }
}

#[test]
fn what_an_own_step_needs_is_restored() {
    let run = repair(TABLES, &STEPS.join("\n"), &["--false", "(up disk)", "--value", "(quota)=100"]);
    assert_eq!(one_by_one(&run), ["boot", "backup", "drop", "tell", "log"]);
}

#[test]
fn later_steps_wait_for_an_own_step_that_is_running() {
    let answer = repair(TIMED, TIMED_STEPS, &["--at", "4", "--false", "(up mail)", "--format", "json"]).json();
    assert!(answer["steps"][0]["action"] == "drop" && answer["steps"][0]["time"].as_f64() > Some(6.0), "{answer}");
}

#[test]
fn a_step_goes_with_its_goal_and_an_own_step_does_not() {
    for (task, plan) in tasks() {
        let run = repair(task, &plan, &["--goal", "(dropped orders)", "--false", "(up main)"]);
        assert_eq!(one_by_one(&run), ["backup", "drop", "log"]);
    }
}

#[test]
fn a_step_that_may_have_served_a_goal_gives_way_only_if_it_must() {
    let plan = "(drop users disk)\n(tell users disk)\n(drop orders main)\n(tell orders mail)";
    let kept = repair(&TABLES.replace("(up mail)", ""), plan, &["--format", "json"]).json();
    assert_eq!((&kept["diff"]["removed"], kept.get("unkept")), (&json!(["(tell orders mail)"]), None));
    let run = repair(&TABLES.replace("(up disk)", ""), plan, &[]);
    assert!(run.code == 0 && run.stdout.contains("; not kept: old step 2 (tell users disk)"), "{}", run.stdout);
}

#[test]
fn a_step_that_comes_too_late_for_another_is_moved() {
    let task = "(define (domain launch) (:requirements :adl :durative-actions :fluents) (:constants main)
      (:predicates (cold) (lit ?e) (sealed) (flown)) (:functions (fuel))
      (:durative-action ignite :parameters () :duration (= ?duration 2)
        :condition (at start (cold)) :effect (and (at start (not (cold))) (forall (?e) (at end (lit ?e)))))
      (:durative-action fill :parameters () :duration (= ?duration 2)
        :condition (at start (not (sealed))) :effect (and (at start (sealed)) (at end (increase (fuel) 5))))
      (:durative-action fly :parameters () :duration (= ?duration 1)
        :condition (and (at start (lit main)) (at start (>= (fuel) 5))) :effect (at end (flown))))
      (define (problem p) (:domain launch) (:init (cold) (= (fuel) 0)) (:goal (flown)))";
    for (early, late) in [("ignite", "fill"), ("fill", "ignite")] {
        let run = repair(task, &format!("0: ({early}) [2]\n3: (fly) [1]\n9: ({late}) [2]"), &[]);
        assert!(run.code == 0 && run.stdout.contains("3 kept, 0 removed, 0 added"), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_last_release_is_not_moved_forward_to_free_a_lock_that_another_has_taken() {
    let task = "(define (domain d) (:predicates (free) (held) (done))
      (:action lock :precondition (free) :effect (and (not (free)) (held)))
      (:action work :precondition (held) :effect (done)) (:action unlock :effect (and (free) (not (held)))))
      (define (problem p) (:domain d) (:init (free)) (:goal (done)))";
    let run = repair(task, "(lock)\n(work)\n(unlock)", &["--false", "(free)"]);
    assert!(run.code == 1 && run.stderr.contains("(unlock)"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_step_does_not_give_way_for_being_of_a_kind_that_the_goal_asks_for() {
    let task = TABLES.replace("(up disk)", "").replace("(told orders)", "(and (told orders) (saved users))");
    let run = repair(&task, &format!("(backup users main)\n{}", STEPS.join("\n")), &[]);
    assert!(run.code == 1 && run.stderr.contains("drops or moves (backup orders disk)"), "{}", run.stdout);
}

#[test]
fn a_step_that_replaces_a_withdrawn_action_takes_its_order() {
    let purge =
        "(:durative-action purge :parameters (?t - table) :duration (= ?duration 3) :effect (at end (dropped ?t)))";
    let run =
        repair(&TIMED.replace("(:action log", &format!("{purge} (:action log")), TIMED_STEPS, &["--withdraw", "drop"]);
    assert_eq!(one_by_one(&run), ["backup", "purge", "tell", "log"]);
}

#[test]
fn a_mistyped_own_step_is_not_dropped() {
    let run = repair(TABLES, &STEPS.join("\n").replace("backup", "bakup"), &[]);
    assert!(run.code == 1 && run.stderr.contains("no plan can keep (bakup orders disk)"), "{}", run.stdout);
    let gone = repair(TABLES, &STEPS.join("\n").replace("backup", "archive"), &[]);
    assert!(gone.stdout.contains("; not kept: old step 1 (archive orders disk)"), "{}", gone.stdout);
}

#[test]
fn a_step_that_only_an_own_step_needs_keeps_its_order() {
    let task =
        TIMED.replace("(:action log :effect", "(:action log :parameters (?t - table) :precondition (saved ?t) :effect");
    let run = repair(&task, &TIMED_STEPS.replace("(log)", "(log orders)"), &["--false", "(up mail)"]);
    assert_eq!(one_by_one(&run), ["backup", "drop", "tell", "log"]);
}

#[test]
fn the_gaps_of_the_popf_format_keep_own_steps_in_order() {
    let plan = "0: (log)\n0.001: (backup orders disk) [10]\n10.001: (drop orders main) [2]\n14: (tell orders mail) [1]";
    let printed = repair(TIMED, plan, &["--format", "popf"]);
    assert_eq!(one_by_one(&printed), ["log", "backup", "drop", "tell"]);
}

#[test]
fn idle_durative_steps_stay_if_they_are_wanted() {
    let flags = ["--goal", "(dropped orders)", "--false", "(up main)", "--keep-idle"];
    assert_eq!(one_by_one(&repair(TIMED, TIMED_STEPS, &flags)), ["backup", "drop", "tell", "log"]);
}

#[test]
fn the_library_tells_own_steps_from_those_of_the_former_goal() -> Result<(), replan::Error> {
    let (task, budget) = (Source::new("task", TABLES), Budget::unlimited());
    let (mut planner, old) =
        (Planner::new(Problem::parse(&task, &task)?), Plan::parse(&Source::new("plan", STEPS.join("\n")))?);
    assert_eq!(planner.problem().own_steps(&old, &budget)?, [0, 3]);
    planner.problem_mut().set_goal("(dropped users)")?;
    let mut options = RepairOptions::default();
    assert_eq!(planner.repair(&old, &options, &budget)?.diff.removed, [1, 2]);
    planner.problem_mut().set_fact("(up disk)", false)?;
    assert!(matches!(planner.repair(&old, &options, &budget)?.outcome, Outcome::Unsolvable(_)));
    options.own = Some(vec![3]);
    assert_eq!(planner.repair(&old, &options, &budget)?.diff.removed, [0, 1, 2]);
    options.own = Some(vec![4]);
    assert!(planner.repair(&old, &options, &budget).is_err());
    Ok(())
}

const LINE: &str = "
(define (domain line) (:predicates (at ?p) (road ?p ?q) (seen ?p))
  (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q)) :effect (and (not (at ?p)) (at ?q)))
  (:action look :parameters (?p) :precondition (at ?p) :effect (seen ?p)))
(define (problem p) (:domain line) (:objects a b) (:init (at a) (road a b) (road b a)) (:goal (at b)))";

#[test]
fn of_two_equal_steps_the_right_one_is_named() {
    let (plan, moved) = ("(go a b)\n(go b a)\n(look a)\n(go a b)", ["--false", "(at a)", "--true", "(at b)"]);
    let text = repair(LINE, plan, &moved).stdout;
    assert!(text.contains("; distance = 1: 3 kept") && text.contains("; - old step 1 (go a b)"), "{text}");
    let both = repair(LINE, plan, &[&moved[..], &["--keep", "1", "--keep", "4"]].concat());
    assert_eq!(both.stdout.lines().filter(|line| *line == "(go a b)").count(), 2, "{}", both.stderr);
    assert_eq!(repair(LINE, plan, &["--executed", "1", "--keep", "1"]).code, 2);
}

#[test]
fn a_comparison_does_not_depend_on_the_unit_of_cost() {
    for unit in ["1", "0.000000000001"] {
        let task = LINE
            .replace("(seen ?p))\n", "(seen ?p)) (:functions (total-cost))\n")
            .replace("(at ?q))", &format!("(at ?q) (increase (total-cost) {unit}))"))
            .replace("(:goal (at b))", "(:goal (at b)) (:metric minimize (total-cost))")
            .replace("(:init", "(:init (= (total-cost) 0)");
        let answer = repair(&task, "(go a b)\n(go b a)\n(go a b)", &["--compare", "--format", "json"]).json();
        assert_eq!(answer["recommendation"], "scratch", "{answer}");
    }
}
