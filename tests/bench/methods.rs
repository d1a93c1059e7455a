//! Our own methods as competitors, with their options, and what their rows say.

use super::experiments::{STEADY, SUITE, bench, cell, planner, report};
use super::roads;
use crate::common::{Scratch, replan};
use replan::Search;
use serde_json::Value;

fn answers(rows: &[Value]) -> Vec<String> {
    let answers = rows.iter().filter(|row| row["stage"] == "method");
    answers.map(|row| format!("{} {}", row["method"], row["status"]).replace('"', "")).collect()
}

#[test]
fn every_search_competes_by_name() {
    let (scratch, mut names) = (Scratch::new(), Vec::from_iter(Search::ALL.iter().map(|search| search.name())));
    let rows = bench(&roads(&scratch), &scratch.path("out"), &["--mode=solve", "--methods", &names.join(",")]);
    names.sort_unstable();
    let solved = answers(&rows);
    assert_eq!(Vec::from_iter(solved.iter().filter_map(|answer| answer.split(' ').next())), names);
    assert!(["greedy solved", "astar solved", "dstar-lite solved"].iter().all(|&it| solved.contains(&it.into())));
}

#[test]
fn a_search_that_refuses_a_task_does_not_apply() {
    let options = ["--mode=solve", "--only=courier", "--per-domain=1", "--methods=dstar-lite"];
    assert_eq!(answers(&bench(SUITE, &Scratch::new().path("out"), &options))[0], "dstar-lite not-applicable");
}

#[test]
fn a_search_answers_a_disruption_and_yields_its_name_to_a_planner() {
    let scratch = Scratch::new();
    let options =
        ["--disruptions=harmless", "--phases=early", "--methods=astar,greedy", &planner(&scratch, "greedy", "")];
    assert_eq!(answers(&bench(&roads(&scratch), &scratch.path("out"), &options)), ["astar solved", "greedy gave-up"]);
}

#[test]
fn a_method_carries_its_options_and_its_row_says_what_answered() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    let methods = "--methods=repair,min-distance,none=repair --max-distance 0,best=scratch --optimal,steered,scratch";
    let options = ["--disruptions=harmless,lost-fact", "--phases=early", "--only=courier-large", methods];
    let rows = bench("examples/study.tsv", &out, &[&STEADY[1..], &options].concat());
    let row =
        |kind: &str, method: &str| rows.iter().find(|it| it["disruption"] == kind && it["method"] == method).unwrap();
    let figure = |method, name: &str| row("lost-fact", method)[name].as_f64().unwrap();
    assert_eq!(
        [row("harmless", "repair"), row("lost-fact", "repair")].map(|it| &it["repair_stage"]),
        ["keep", "mend-globally"]
    );
    assert!(row("lost-fact", "min-distance")["minimal"] == true && row("lost-fact", "best")["optimal"] == true);
    assert_eq!(row("lost-fact", "none")["status"], "gave-up", "a proof about a bound is none about the case");
    assert!(
        figure("best", "cost") <= figure("scratch", "cost")
            && figure("scratch", "cost") < figure("scratch", "first_plan_cost")
    );
    assert!(figure("scratch", "first_plan_seconds") <= figure("scratch", "seconds"));
    let summary = report(&out, &[]);
    assert_eq!(cell(&summary, "equal-effort", "repair", "both solve"), 1);
    assert_eq!(cell(&summary, "methods", "none", "definition"), "repair --max-distance 0");
}

#[test]
fn a_method_cannot_take_the_name_of_another_or_more_time() {
    let scratch = Scratch::new();
    for (method, cause) in
        [("scratch=balanced", "name of another method"), ("x=scratch --time-limit 11", "longer than")]
    {
        let run = replan(&["bench", SUITE, "--out", &scratch.path("out"), "--methods", method]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn the_old_plan_steers_a_search_from_scratch() {
    let scratch = Scratch::new();
    let options =
        ["--disruptions=drift:3", "--phases=early", "--only=porters-large", "--repeats=3", "--methods=steered,scratch"];
    let rows = bench("examples/study.tsv", &scratch.path("out"), &[&STEADY[..], &options].concat());
    let distance = |method: &str| -> u64 {
        rows.iter().filter(|it| it["method"] == method).map(|it| it["distance"].as_u64().unwrap()).sum()
    };
    assert!(2 * distance("steered") < distance("scratch"), "{} against {}", distance("steered"), distance("scratch"));
}

#[test]
fn an_anytime_run_records_each_better_plan() {
    let options = [
        "--mode=solve",
        "--only=porters-large",
        "--methods=long=scratch --anytime",
        "--work-limit=100000000",
        "--time-limit=300",
    ];
    let row = bench("examples/study.tsv", &Scratch::new().path("out"), &options).remove(0);
    let costs = Vec::from_iter(row["improvements"].as_array().unwrap().iter().map(|it| it[1].as_f64().unwrap()));
    assert!(costs.is_sorted_by(|a, b| a > b) && costs.last().copied() == row["cost"].as_f64(), "{row}");
}

#[test]
fn a_short_run_counts_by_the_median_of_its_timings() {
    let scratch = Scratch::new();
    let rows = bench(
        &roads(&scratch),
        &scratch.path("out"),
        &["--mode=solve", "--methods=scratch,greedy", "--timings=5", "--clock=cpu"],
    );
    for row in rows {
        let mut timings = Vec::from_iter(row["timings"].as_array().unwrap().iter().map(|it| it.as_f64().unwrap()));
        timings.sort_by(f64::total_cmp);
        let seconds = row["seconds"].as_f64().unwrap();
        assert!(
            if timings.is_empty() { seconds >= 0.01 } else { timings.len() == 5 && timings[2] == seconds },
            "{row}"
        );
    }
}
