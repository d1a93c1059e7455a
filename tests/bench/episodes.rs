//! How the monitor's triggers fare on the cases.

use super::experiments::{STEADY, SUITE, bench, report_on, table};
use super::roads;
use crate::common::{Scratch, replan};
use serde_json::json;

#[test]
fn episodes_tell_false_replans_from_missed_ones() {
    let scratch = Scratch::new();
    let options = ["--mode=episodes", "--disruptions=harmless,slip,changed-goal", "--phases=early"];
    let rows = bench(SUITE, &scratch.path("out"), &[&STEADY[..], &options].concat());
    let episodes = |kind: &'static str, trigger: &'static str| {
        let found: Vec<_> = rows.iter().filter(|row| row["disruption"] == kind && row["method"] == trigger).collect();
        assert!(!found.is_empty());
        found
    };
    for row in [episodes("harmless", "event"), episodes("harmless", "never")].concat() {
        assert!(row["goal_reached"] == true && row["searches"] == 0 && row["missed_replans"] == 0, "{row}");
        assert_eq!(row["commitments_kept"], row["commitments"], "{row}");
    }
    for row in episodes("harmless", "every-step") {
        assert!(row["false_replans"] == row["searches"] && row["searches"] != 0, "{row}");
    }
    for row in episodes("changed-goal", "never") {
        assert!(row["goal_reached"] == false && row["missed_replans"] == 1 && row["false_replans"] == 0, "{row}");
    }
    let courier = |kind| episodes(kind, "event").into_iter().find(|row| row["domain"] == "courier").unwrap();
    assert!(courier("changed-goal")["goal_reached"] == true && courier("changed-goal")["detection_delay"] == 0);
    assert!(courier("slip")["goal_reached"] == true && courier("slip")["duplicated_effects"] == 0);
}

#[test]
fn steps_that_are_due_together_start_together() {
    let scratch = Scratch::new();
    let options = ["--mode=episodes", "--only=foundry", "--disruptions=slip", "--phases=early"];
    let rows = bench(SUITE, &scratch.path("out"), &[&STEADY[..], &options].concat());
    assert_eq!(rows.len(), 2 + 4);
    rows[2..].iter().for_each(|row| assert_eq!(row["status"], "solved", "{row}"));
}

#[test]
fn a_dead_end_is_no_proof_that_the_case_is_unsolvable() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    // Two ways lead from `a` to `d`. Whoever takes the first step of the short one cannot turn back.
    let ways = "(road a b) (road b d) (road a c) (road c e) (road e d)";
    let trip =
        format!("(define (problem trip) (:domain roads) (:objects a b c d e) (:init (at a) {ways}) (:goal (at d)))");
    scratch.file("roads/trip.pddl", trip);
    let options =
        ["--mode=episodes", "--disruptions=lost-fact", "--phases=early", "--repeats=8", "--methods=every-fifth"];
    let run = replan(&[&["bench", &suite, "--out", &scratch.path("out"), "--format=json"], &options[..]].concat());
    let tables = &run.json()["tables"];
    assert_eq!(tables[0]["columns"], serde_json::json!(["method", "runs", "solved", "dead-end"]));
    assert_eq!((&tables[2]["columns"][5], &tables[2]["rows"][0][5]), (&"unsolvable".into(), &0.into()));
}

#[test]
fn the_monitor_hears_of_every_kind_of_change() {
    let scratch = Scratch::new();
    let kinds = "--disruptions=new-goal,cancelled-goal,lost-resource,slowed-resource,moved-window,failed-action";
    let options =
        ["--mode=episodes", "--methods=event", "--only=workshop-small", "--phases=early", "--repeats=2", kinds];
    let rows = bench("examples/study.tsv", &scratch.path("out"), &[&STEADY[..], &options].concat());
    let episodes = Vec::from_iter(rows.iter().filter(|row| row["stage"] == "method"));
    assert!(episodes.len() >= 10, "{rows:?}");
    episodes.iter().for_each(|row| assert!(row["goal_reached"] == true && row["missed_replans"] == 0, "{row}"));
}

#[test]
fn episodes_that_were_cut_off_stay_out_of_the_means() {
    let scratch = Scratch::new();
    let options = ["--mode=episodes", "--disruptions=harmless", "--phases=early", "--methods=event"];
    let template = bench(&roads(&scratch), &scratch.path("out"), &options).pop().unwrap();
    let rows = [("p", 0, false), ("q", 0, false), ("r", 3, false), ("s", 900, true)]
        .map(|(problem, count, cut_off)| json!({"problem": problem, "false_replans": count, "cut_off": cut_off}));
    let summary = report_on(&scratch, &template, &rows);
    let rows = &table(&summary, "episodes")["rows"];
    assert_eq!(rows[1], json!(["cut off", 1]));
    assert_eq!((&rows[3][1]["value"], &rows[3][1]["interval"][0]), (&json!(1.0), &json!(0.0)));
}
