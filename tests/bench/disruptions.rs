//! The cases that are made.

use super::experiments::{STEADY, SUITE, bench, cell, read, report};
use super::{ROADS, TRIP, roads};
use crate::common::{Scratch, replan};
use serde_json::Value;
use std::collections::BTreeMap;

fn text<'a>(row: &'a Value, name: &str) -> &'a str {
    row[name].as_str().unwrap_or_default()
}

fn folder(row: &Value) -> String {
    let [domain, problem, kind, phase] = ["domain", "problem", "disruption", "phase"].map(|name| text(row, name));
    format!("cases/{domain}/{problem}/{kind}-{}-{phase}-{}", row["size"], row["repeat"])
}

#[test]
fn every_kind_does_what_it_is_for_and_is_saved_as_plain_pddl() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    let options =
        ["--phases=early", "--methods=scratch", "--only=courier-large,porters-small,workshop-small,airlift-valley"];
    let rows = bench("examples/study.tsv", &out, &[&STEADY[..], &options].concat());
    let faults = ["crashed", "invalid", "bad-input"];
    assert_eq!(rows.iter().find(|row| faults.contains(&text(row, "status"))), None);
    let mut kinds = BTreeMap::<&str, usize>::new();
    for pair in rows.windows(2).filter(|pair| pair[0]["status"] == "made") {
        let (case, answer, kind) = (&pair[0], &pair[1], text(&pair[0], "disruption"));
        let file = |name| format!("{out}/{}/{name}", folder(case));
        let validate = |problem, plan| replan(&["validate", &file("domain.pddl"), &file(problem), &file(plan)]).code;
        let breaks = !["harmless", "cancelled-goal"].contains(&kind);
        assert_eq!(
            (validate("before.pddl", "before.plan"), validate("problem.pddl", "old.plan")),
            (0, i32::from(breaks)),
            "{case}"
        );
        assert_eq!(case["broken"], breaks, "{case}");
        assert_eq!(answer["status"] == "unsolvable", kind == "fatal", "{case}");
        *kinds.entry(kind).or_default() += usize::from(answer["status"] != "timeout");
    }
    assert!(kinds.len() == 13 && kinds.values().all(|&answered| answered > 0), "{kinds:?}");
}

#[test]
fn goals_and_resources_come_from_the_task() {
    let scratch = Scratch::new();
    let kinds = "--disruptions=new-goal:2,changed-goal,lost-resource,failed-action";
    let options = ["--phases=early", "--repeats=4", "--methods=repair", "--only=porters-small", kinds];
    let rows = bench("examples/study.tsv", &scratch.path("out"), &[&STEADY[..], &options].concat());
    let cases = Vec::from_iter(rows.windows(2).filter(|pair| pair[0]["status"] == "made"));
    assert!(cases.len() >= 12, "{rows:?}");
    for pair in cases {
        let (note, problem) =
            (text(&pair[0], "note"), read(&scratch.path("out"), &(folder(&pair[0]) + "/problem.pddl")));
        let goals = Vec::from_iter(problem.split_once("(:goal").unwrap().1.split('(').filter(|it| it.contains(')')));
        let deliveries = goals.iter().filter(|goal| goal.starts_with("received sample")).count();
        assert_eq!(goals.len(), deliveries + 1, "only the metric is no delivery: {problem}");
        match text(&pair[0], "disruption") {
            "new-goal" => assert!(deliveries == 6 && problem.contains("-new)))"), "with their deadlines: {problem}"),
            "changed-goal" => assert_eq!(deliveries, 4, "{problem}"),
            "lost-resource" => assert!(note.starts_with("porter") && note.ends_with(" is gone"), "{note}"),
            _ => assert!(pair[1]["distance"].as_u64() > Some(1), "the step cannot just be put back: {}", pair[1]),
        }
    }
}

#[test]
fn a_new_place_to_visit_can_be_reached_and_a_changed_goal_loses_one() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    scratch.file(
        "roads/domain.pddl",
        ROADS.replace("(road ?p ?q))\n", "(road ?p ?q) (seen ?p))").replace("(at ?q)", "(at ?q) (seen ?q)"),
    );
    let trip = TRIP.replace("(road c d)", "(road c d) (road d c) (road c b)");
    scratch.file("roads/trip.pddl", trip.replace("(at d)", "(and (seen c) (seen d))"));
    let options = ["--disruptions=new-goal,changed-goal", "--phases=early", "--repeats=6", "--methods=scratch"];
    let rows = bench(&suite, &scratch.path("out"), &options);
    let cases = Vec::from_iter(rows.iter().filter(|row| row["status"] == "made"));
    assert!(cases.len() == 12 && cases.iter().any(|case| text(case, "note").contains("-new")), "{rows:?}");
    for case in cases {
        assert_eq!(case["unsolvable_draws"], 0, "{case}");
        assert_eq!(text(case, "note").contains("lost"), case["disruption"] == "changed-goal", "{case}");
    }
}

#[test]
fn draws_that_are_passed_over_are_counted() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    bench(&roads(&scratch), &out, &["--disruptions=lost-fact,delay,fatal", "--phases=late"]);
    let summary = report(&out, &[]);
    let count = |kind, column| cell(&summary, "draws", kind, column).as_u64().unwrap();
    // Only the bridge is left to lose, and the task has no time.
    assert_eq!(["unsolvable draws", "none kept", "cases"].map(|column| count("lost-fact", column)), [1, 1, 0]);
    assert_eq!((count("delay", "nothing to draw"), count("fatal", "unsolvable")), (1, 1));
}

#[test]
fn dstar_lite_runs_on_navigation_only() {
    let scratch = Scratch::new();
    let options = ["--disruptions=drift", "--phases=early", "--methods=dstar-lite"];
    assert_eq!(bench(&roads(&scratch), &scratch.path("a"), &options)[2]["status"], "solved");
    assert_eq!(bench(SUITE, &scratch.path("b"), &[&options[..], &["--only=courier"]].concat()).len(), 2);
}
