//! `replan repair` as a user meets it.

use crate::common::{Run, Scratch, replan};
use serde_json::{Value, json};

fn courier(flags: &[&str]) -> Run {
    let files = ["repair", "domains/courier.pddl", "problems/courier-small.pddl", "problems/courier-small.plan"];
    replan(&[&files, flags].concat())
}

fn mended(flags: &[&str]) -> Value {
    let run = courier(&[flags, &["--format", "json"]].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.json()
}

fn refused(flags: &[&str], code: i32, words: &str) {
    let run = courier(flags);
    assert!(run.code == code && run.stderr.contains(words) && run.stdout.is_empty(), "{} {}", run.code, run.stderr);
}

const CLOSED: [&str; 2] = ["--false", "(road school mill)"];

#[test]
fn a_valid_plan_comes_back_without_grounding() {
    let answer = mended(&["--executed", "3", "--false", "(road mill school)"]);
    assert_eq!((&answer["distance"], &answer["minimal"], &answer["broken"]), (&json!(0), &json!(true), &json!([])));
    assert_eq!(answer["steps"].as_array().unwrap().len(), 9);
    assert_eq!(answer["statistics"]["grounding_seconds"], 0.0);
}

#[test]
fn the_text_names_the_break_and_is_itself_a_valid_plan() {
    let moved = ["--false", "(at van1 depot)", "--true", "(at van1 market)"];
    let run = courier(&moved);
    for line in [
        "; broken: step 1 (drive van1 depot mill) needs (at van1 depot), which is false",
        "; distance = 1: 12 kept, 0 removed, 1 added",
        "; + new step 1 (drive van1 market depot)",
    ] {
        assert!(run.stdout.lines().any(|printed| printed == line), "{}", run.stdout);
    }
    let scratch = Scratch::new();
    let plan = scratch.file("new.plan", &run.stdout);
    let again =
        replan(&[&["repair", "domains/courier.pddl", "problems/courier-small.pddl", &plan], &moved[..]].concat());
    assert!(again.stdout.contains("; the plan is still valid"), "{}", again.stdout);
}

#[test]
fn minimum_distance_is_proved() {
    let answer = mended(&[CLOSED[0], CLOSED[1], "--min-distance"]);
    assert_eq!((&answer["distance"], &answer["minimal"]), (&json!(4), &json!(true)));
    refused(&[CLOSED[0], CLOSED[1], "--max-distance", "3"], 1, "no plan meets the bound of 3 on distance");
}

#[test]
fn steps_that_lost_their_purpose_go_unless_they_are_wanted() {
    let change = ["--goal", "(and (at books school) (at van1 market))"];
    let removed =
        |answer: Value| answer["diff"]["removed"].as_array().unwrap().contains(&json!("(load flour van1 mill)"));
    assert!(removed(mended(&change)));
    assert!(!removed(mended(&[change[0], change[1], "--keep-idle"])));
    assert!(!removed(mended(&[change[0], change[1], "--keep", "2"])));
}

#[test]
fn an_object_that_is_gone_breaks_its_steps_and_another_stands_in() {
    let goal = "(and (at books school) (at flour harbour) (at van2 depot))";
    let answer =
        mended(&["--add-object", "van2:van", "--true", "(at van2 depot)", "--goal", goal, "--remove-object", "van1"]);
    assert_eq!(answer["broken"][0]["kind"], "unknown-step");
    assert_eq!(answer["diff"]["removed"].as_array().unwrap().len(), 12);
    assert!(answer["diff"]["added"].as_array().unwrap().iter().all(|step| step.as_str().unwrap().contains("van2")));
}

#[test]
fn constraints_that_cannot_be_met_are_named() {
    let harmless = "(drive * market school)";
    refused(
        &["--forbid", "(drive * * harbour)", "--forbid", harmless],
        1,
        "no plan can do without (drive * * harbour)\n",
    );
    refused(&[CLOSED[0], CLOSED[1], "--keep", "11", "--keep", "2"], 1, "no plan can keep (drive van1 school mill)\n");
    refused(&["--max-cost", "20"], 1, "no plan meets the bound of 20 on cost");
    refused(&["--withdraw", "unload"], 1, "unsolvable");
}

#[test]
fn bad_requests_are_input_errors() {
    refused(&["--executed", "13"], 2, "cannot run 13 steps of a plan that has 12");
    refused(&["--at", "3"], 2, "(drive van1 depot mill) has none");
    refused(&["--keep", "0"], 2, "the plan has steps 1 to 12");
    refused(&["--executed", "2", "--keep", "2"], 2, "not among the steps that remain");
    refused(&["--forbid", "driv"], 2, "did you mean `drive`?");
    refused(&["--forbid", "(drive * mil *)"], 2, "did you mean `mill`?");
    refused(&["--forbid", "(drive * ?x ?x)"], 2, "`?x` stands twice");
    refused(&["--forbid", "(drive van1)"], 2, "the number of arguments must be 3");
    refused(&["--true", "(at van1 mill)", "--false", "(AT van1 mill)"], 2, "both true and false");
    let scratch = Scratch::new();
    refused(&["--changes", &scratch.file("c.json", "{\n\"flase\": []}")], 2, "c.json:2:");
}

#[test]
fn a_comparison_can_favour_either_side() {
    let loyal = mended(&["--executed", "5", "--changes", "problems/courier-road-closed.json", "--compare"]);
    assert_eq!(loyal["recommendation"], "repair", "{loyal}");
    let fresh = mended(&["--changes", "problems/courier-rerouted.json", "--compare"]);
    assert_eq!(fresh["recommendation"], "scratch", "{fresh}");
    let (repair, scratch) = (&fresh["repair"], &fresh["scratch"]);
    assert!(
        scratch["cost"].as_f64() < fresh["cost"].as_f64() && scratch["distance"].as_u64() > fresh["distance"].as_u64()
    );
    assert!(scratch["commitments_kept"].as_u64() < repair["commitments_kept"].as_u64());
    assert!(scratch["links_changed"].as_u64() > repair["links_changed"].as_u64());
    let dear = mended(&["--changes", "problems/courier-rerouted.json", "--compare", "--change-cost", "1000"]);
    assert_eq!(dear["recommendation"], "repair");
}

const FLIGHTS: &str = "
(define (domain flights) (:requirements :durative-actions :fluents)
  (:predicates (at ?p) (flying) (open ?p) (unloaded)) (:functions (length))
  (:durative-action fly :parameters (?from ?to) :duration (= ?duration (length))
    :condition (and (at start (at ?from)) (over all (open ?to)))
    :effect (and (at start (not (at ?from))) (at start (flying)) (at end (not (flying))) (at end (at ?to))))
  (:durative-action divert :parameters (?to) :duration (= ?duration 3)
    :condition (and (at start (flying)) (over all (open ?to)))
    :effect (and (at start (not (flying))) (at end (at ?to))))
  (:durative-action unload :parameters (?p) :duration (= ?duration 1)
    :condition (and (at start (open ?p)) (over all (at ?p))) :effect (at end (unloaded))))
(define (problem p) (:domain flights) (:objects a b c)
  (:init (at a) (open b) (open c) (= (length) 10)) (:goal (unloaded)))";

fn flight(flags: &[&str]) -> Run {
    flight_with("0: (fly a b) [10]\n10.001: (unload b) [1]\n", &[flags, &["--format", "json"]].concat())
}

fn flight_with(plan: &str, flags: &[&str]) -> Run {
    let scratch = Scratch::new();
    let (task, plan) = (scratch.file("task.pddl", FLIGHTS), scratch.file("old.plan", plan));
    replan(&[&["repair", &task, &task, &plan], flags].concat())
}

const DIVERT: [&str; 4] = ["--at", "4", "--bail-out", "(fly a b)=(divert c)"];

#[test]
fn a_bail_out_that_the_old_plan_has_is_a_step_kept() {
    let old = "0: (fly a b) [10]\n10.001: (divert c) [3]\n13.002: (unload c) [1]\n";
    for constraint in [&[][..], &["--max-distance", "0"], &["--keep", "2"]] {
        let flags = [&DIVERT[..], &["--false", "(open b)", "--format", "json"], constraint].concat();
        let answer = flight_with(old, &flags).json();
        assert_eq!((&answer["distance"], &answer["interrupted"]), (&json!(0), &json!(["(fly a b)"])), "{answer}");
        assert!(answer["makespan"].as_f64().unwrap() < 8.1, "{answer}");
    }
}

#[test]
fn a_bail_out_that_fails_names_the_constraint() {
    let closed = |flags: &[&str]| flight(&[&DIVERT[..], &["--false", "(open b)"], flags].concat()).json();
    for (constraint, words) in [
        (["--max-distance", "0"], "the bound of 0 on distance"),
        (["--max-distance", "1"], "the bound of 1 on distance; the closest that was found is at 3"),
        (["--keep", "2"], "keep (unload b)"),
        (["--forbid", "divert"], "do without (divert)"),
        (["--max-cost", "2"], "the bound of 2 on cost"),
        (["--false", "(flying)"], "needs (flying)"),
    ] {
        let answer = closed(&constraint);
        assert!(answer["reason"].as_str().unwrap().contains(words), "{answer}");
    }
    assert_eq!(closed(&["--max-distance", "3"])["distance"], 3);
}

#[test]
fn a_bail_out_is_no_reason_to_drop_an_own_step() {
    let task = FLIGHTS.replace(
        "(unloaded)) (:functions (length))",
        "(unloaded) (filed)) (:functions (length)) (:action file :effect (filed))",
    );
    let scratch = Scratch::new();
    let (task, old) = (
        scratch.file("task.pddl", task),
        scratch.file("old.plan", "0: (fly a b) [10]\n11: (unload b) [1]\n13: (file)"),
    );
    let answer =
        replan(&[&["repair", &task, &task, &old, "--false", "(open b)", "--format", "json"], &DIVERT[..]].concat())
            .json();
    let actions: Vec<_> = answer["steps"].as_array().unwrap().iter().map(|step| &step["action"]).collect();
    assert_eq!(actions, ["divert", "unload", "file"], "{answer}");
}

#[test]
fn a_useless_bail_out_gets_a_warning() {
    let run = flight(&DIVERT[2..]);
    assert!(run.code == 0 && run.stderr.contains("(fly a b) is ignored: it is not running"), "{}", run.stderr);
    let run = flight(&[&DIVERT[..], &["--remove-object", "c"]].concat());
    assert!(run.code == 0 && run.stderr.contains("(divert c) no longer exists"), "{}", run.stderr);
    assert!(!flight(&DIVERT).stderr.contains("ignored"));
}

#[test]
fn a_running_action_that_loses_an_object_takes_its_bail_out() {
    let answer = flight(&[&DIVERT[..], &["--remove-object", "B"]].concat()).json();
    assert_eq!(answer["interrupted"], json!(["(fly a b)"]), "{answer}");
    assert_eq!(answer["diff"]["added"], json!(["(divert c)", "(unload c)"]));
    assert_eq!(flight(&[&DIVERT[..], &["--remove-object", "b", "--withdraw", "divert"]].concat()).code, 3);
    assert_eq!(flight(&["--at", "4", "--remove-object", "b"]).code, 2);
}

#[test]
fn forbidding_what_has_gone_changes_nothing() {
    assert_eq!(mended(&["--executed", "5", "--remove-object", "mill", "--forbid", "(drive * mill *)"])["distance"], 4);
    assert_eq!(mended(&["--executed", "5", "--withdraw", "load", "--forbid", "load"])["distance"], 0);
    refused(&["--withdraw", "load", "--forbid", "load"], 1, "unsolvable");
    refused(&["--remove-object", "mill", "--forbid", "(drive * mil *)"], 2, "there is no object `mil`");
}

#[test]
fn a_constraint_that_is_the_only_reason_for_a_change_is_named() {
    let text = flight_with("0: (fly a b) [10]\n12: (unload b) [1]\n", &["--max-cost", "12"]).stdout;
    assert!(text.contains("; unmet: the plan costs 13, which misses the bound of 12 on cost"), "{text}");
    assert!(!text.contains("still valid"), "{text}");
    let answer = mended(&["--forbid", "(drive ?van school mill)", "--forbid", "(drive * mill school)"]);
    assert_eq!(answer["unmet"], json!(["step 11 (drive van1 school mill) is forbidden"]));
}

#[test]
fn a_dead_end_is_proved_without_long_mending() {
    let roads = ["--false", "(road school market)", "--false", "(road school harbour)"];
    let flags = [&["--executed", "5", "--format", "json"], &CLOSED[..], &roads].concat();
    let answer = courier(&flags).json();
    assert_eq!(answer["status"], "unsolvable");
    assert!(answer["statistics"]["expanded"].as_u64().unwrap() < 10_000, "{answer}");
    assert_eq!(courier(&[&flags[..], &["--compare"]].concat()).code, 1);
}

#[test]
fn a_proof_from_scratch_answers_for_the_repair() -> Result<(), replan::Error> {
    use replan::repair::RepairOptions;
    use replan::{Budget, Outcome, Planner, Problem, Source};
    let domain = Source::new("domain", include_str!("../../domains/courier.pddl"));
    let mut problem =
        Problem::parse(&domain, &Source::new("problem", include_str!("../../problems/courier-small.pddl")))?;
    let old = problem.solve()?.solution().unwrap().plan.clone();
    problem.set_goal("(and (at books school) (at books harbour))")?;
    let mut planner = Planner::new(problem);
    let mut proofs = 0;
    for work in (8..26).map(|power| 1 << power) {
        let both = planner.compare(&old, &RepairOptions::default(), &Budget::unlimited().with_work(work))?;
        let [repair, scratch] =
            [both.repair, both.scratch].map(|it| matches!(it.result.outcome, Outcome::Unsolvable(_)));
        assert_eq!(repair, scratch, "with {work} work");
        proofs += usize::from(repair);
    }
    assert!(proofs > 0);
    Ok(())
}

#[test]
fn null_makes_a_value_undefined() {
    let answer = flight(&["--value", "(length)=null"]).json();
    assert!(answer["status"] != "solved" && answer["broken"][0]["step"] == 0, "{answer}");
}

#[test]
fn one_changed_step_is_singular() {
    let flags = ["--executed", "11", "--goal", "(at van1 mill)", "--forbid", "(drive * * depot)", "--compare"];
    let answer = mended(&flags);
    assert!(answer["because"].as_str().unwrap().contains("changes 1 step,"), "{answer}");
}

#[test]
fn printed_numbers_are_those_of_the_old_plan() {
    let closed = ["--executed", "5", CLOSED[0], CLOSED[1]];
    let text = courier(&closed).stdout;
    for line in ["; broken: step 11 (drive van1 school mill) needs", "; - old step 12 (drive van1 mill depot)"] {
        assert!(text.contains(line), "{text}");
    }
    assert_eq!(mended(&closed)["broken"][0]["step"], 10);
    refused(&[&closed[..], &["--keep", "11"]].concat(), 1, "no plan can keep (drive van1 school mill)");
}

#[test]
fn changes_of_version_1_open_whole() {
    let answer = mended(&["--executed", "5", "--changes", "tests/stored/changes/courier.json"]);
    assert_eq!(answer["diff"]["added"], json!(["(drive van2 depot yard)"]));
    assert_eq!(answer["cost"], 16.5);
    assert!(answer["broken"].to_string().contains("there is no action `unload`"), "{answer}");
    assert!(answer["broken"].to_string().contains("there is no object `bridge`"), "{answer}");
}

#[test]
fn the_repair_may_replace_the_old_plan_and_no_other_input() {
    let scratch = Scratch::new();
    let old = scratch.file("old.plan", include_str!("../../problems/courier-small.plan"));
    let (changes, rules) =
        (scratch.file("c.json", "{\"false\": [\"(road school mill)\"]}"), scratch.file("r.toml", ""));
    for (target, code) in [(&changes, 2), (&rules, 2), (&old, 0)] {
        let before = std::fs::read(target).unwrap();
        let files = ["repair", "domains/courier.pddl", "problems/courier-small.pddl", &old];
        let run = replan(&[&files[..], &["--changes", &changes, "--rules", &rules, "--plan-file", target]].concat());
        assert_eq!((run.code, std::fs::read(target).unwrap() == before), (code, code == 2), "{}", run.stderr);
    }
}

#[test]
fn a_new_duration_only_moves_the_steps() {
    let answer = flight(&["--value", "(length)=14"]).json();
    assert_eq!((&answer["distance"], &answer["steps"][0]["duration"]), (&json!(0), &json!(14.0)));
    assert_eq!(answer["broken"][0]["kind"], "duration");
    let late = flight(&["--value", "(length)=14", "--max-cost", "5", "--forbid", "divert"]).json();
    assert!(late["reason"].as_str().unwrap().contains("the bound of 5 on cost"), "{late}");
}

#[test]
fn a_running_action_keeps_its_effects_and_its_invariant() {
    let answer = flight(&["--at", "4"]).json();
    assert_eq!(answer["steps"], json!([{"action": "unload", "args": ["b"], "time": 10.001, "duration": 1.0}]));
    let closed = ["--at", "4", "--false", "(open b)"];
    assert_ne!(flight(&closed).code, 0);
    let answer = flight(&[&closed[..], &["--bail-out", "(fly a b)=(divert c)"]].concat()).json();
    assert_eq!(answer["interrupted"], json!(["(fly a b)"]), "{answer}");
    assert_eq!(answer["steps"][0], json!({"action": "divert", "args": ["c"], "time": 4.0, "duration": 3.0}));
    assert_eq!(answer["diff"]["removed"], json!(["(unload b)"]));
    assert!(flight(&["--at", "4", "--bail-out", "(fly a b)=(divert c)"]).json().get("interrupted").is_none());
}

/// So many places and parcels that only those near the break are grounded.
#[test]
fn a_large_problem_is_mended_near_the_break() {
    let each = |count: usize, text: &dyn Fn(usize) -> String| (0..count).map(text).collect::<String>();
    let road = |from: usize, to: usize| format!("(road p{from} p{to}) (= (distance p{from} p{to}) 1) ");
    let problem = format!(
        "(define (problem ring) (:domain courier) (:objects {} - place {} - parcel van - van)
           (:init (= (total-cost) 0) (at van p1) {} {}) (:goal (at c5 p6)))",
        each(120, &|at| format!("p{at} ")),
        each(120, &|at| format!("c{at} ")),
        each(120, &|at| road(at, (at + 1) % 120)),
        each(120, &|at| format!("(at c{at} p{at}) ")),
    );
    let old = "(drive van p3 p4)\n(drive van p4 p5)\n(load c5 van p5)\n(drive van p5 p6)\n(unload c5 van p6)";
    let scratch = Scratch::new();
    let (problem, old) = (scratch.file("ring.pddl", problem), scratch.file("old.plan", old));
    let answer = replan(&["repair", "domains/courier.pddl", &problem, &old, "--format", "json"]).json();
    assert_eq!(answer["diff"]["added"], json!(["(drive van p1 p2)", "(drive van p2 p3)"]));
    assert!(answer["statistics"]["operators"].as_u64() < Some(50), "{}", answer["statistics"]);
}
