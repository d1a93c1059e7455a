//! `--problem-file`.

use super::dock::{Dock, PROBLEM, starts};
use crate::common::replan;
use serde_json::json;
use std::fs::read_to_string;

/// The two files that a repair saves, which must agree.
fn saved(dock: &Dock, flags: &[&str]) -> Dock {
    let (problem, plan) = (dock.scratch.path("new.pddl"), dock.scratch.path("new.plan"));
    let run = dock.repair(&[flags, &["--problem-file", &problem, "--plan-file", &plan]].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    let plan = read_to_string(plan).unwrap();
    assert!(run.stdout.contains(&plan), "{}", run.stdout);
    let next = Dock::with(&read_to_string(problem).unwrap(), &plan);
    let verdict = next.validate();
    assert!(verdict.code == 0 && verdict.stderr.is_empty(), "{}{}", verdict.stdout, verdict.stderr);
    next
}

#[test]
fn a_second_repair_plans_nothing_in_the_past() {
    let second = saved(&Dock::new(), &["--at", "115"]);
    let answer = second.json(&["--true", "(ordered spare)"]);
    assert!(answer["now"] == 115.0 && starts(&answer).iter().all(|&start| start >= 115.0), "{answer}");
    let answer = replan(&["solve", &second.domain, &second.problem, "--format", "json"]).json();
    assert!(answer["now"] == 115.0 && starts(&answer).iter().all(|&start| start >= 115.0), "{answer}");
    second.refuses(&["--at", "110"], "saved at time 115");
    Dock::with(&read_to_string(&second.problem).unwrap(), "101: (unload t-1) [10]").refuses(&[], "starts in the past");
    assert_eq!(starts(&saved(&second, &["--at", "122.5"]).json(&[])), [123.0]);
}

#[test]
fn a_running_action_keeps_its_invariant_its_guards_and_its_numeric_effects() {
    let goal = "(and (chilled t-2) (landed t-3) (= (spent) 6))";
    let second = saved(&Dock::new(), &["--at", "115", "--false", "(cold t-2)", "--goal", goal]);
    assert_eq!(second.json(&[])["broken"], json!([]));
    assert_eq!(
        second.json(&["--value", "(fee)=5", "--goal", "(and (landed t-3) (= (spent) 12))"])["broken"],
        json!([])
    );
    let closed = second.json(&["--false", "(open)", "--bail-out", "(unload t-2)=(drag t-2)", "--goal", "(landed t-2)"]);
    assert_eq!(closed["interrupted"], json!(["(unload t-2)"]), "{closed}");
}

#[test]
fn increases_that_coincide_with_the_end_of_a_running_action_are_written() {
    let dock = Dock::with(PROBLEM, "22: (drag t-1) [100]\n101: (unload t-3) [10]\n112: (unload t-2) [10]\n");
    let second = saved(&dock, &["--at", "50", "--add-goal", "(= (spent) 13)"]);
    assert_eq!(second.json(&[])["distance"], 0);
}

#[test]
fn what_is_interrupted_withdrawn_or_removed_stays_so() {
    let closed = ["--at", "115", "--false", "(open)", "--bail-out", "(unload t-2)=(drag t-2)"];
    let second = saved(&Dock::new(), &[&closed[..], &["--remove-goal", "(landed t-3)"]].concat());
    assert!(!read_to_string(&second.problem).unwrap().contains("unload"));
    let second = saved(&Dock::new(), &["--at", "115", "--withdraw", "unload", "--remove-object", "spare"]);
    let third = saved(&second, &["--at", "150"]);
    let answer = third.json(&["--true", "(ordered =t4)", "--true", "(free)"]);
    assert_eq!(answer["diff"]["added"], json!(["(drag =t4)"]), "{answer}");
    third.refuses(&["--true", "(ordered spare)"], "spare");
}

#[test]
fn the_problem_file_replaces_no_input() {
    let dock = Dock::new();
    for input in [&dock.domain, &dock.problem, &dock.plan] {
        dock.refuses(&["--problem-file", input], "it is an input");
    }
    let (both, other) = (dock.scratch.path("both"), Dock::new());
    dock.refuses(&["--problem-file", &both, "--plan-file", &both], "the plan is written there too");
    dock.refuses(&["--problem-file", &other.domain], "it holds a domain");
}

#[test]
fn a_saved_state_of_version_1_opens_and_a_damaged_one_is_refused() {
    let (text, plan) = (include_str!("../stored/problem/dock.pddl"), "123: (unload t-3) [10]");
    let answer = Dock::with(text, plan).json(&[]);
    assert_eq!((&answer["now"], &answer["broken"]), (&json!(115.0), &json!([])), "{answer}");
    for (old, new, words) in [
        ("\"version\":1", "\"version\":2", "only version 1 is known"),
        ("\"now\"", "\"then\"", "unknown field `then`"),
        ("\"unload\"", "\"unlod\"", "unlod"),
        ("[[]]", "[[\"t-1\"]]", "`armed` does not fit"),
        ("(at 200 (open))", "(at 20 (open))", "is before the time of 115"),
    ] {
        Dock::with(&text.replace(old, new), plan).refuses(&[], words);
    }
}
