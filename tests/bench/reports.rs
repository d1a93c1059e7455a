//! The summary, the page and the CSV.

use crate::common::{Scratch, replan};
use crate::experiments::{bench, read};
use crate::roads;
use serde_json::{Value, json};

#[test]
fn ratios_weigh_each_task_alike_and_time_outs_are_shown() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    let options = ["--disruptions=harmless", "--phases=early", "--methods=repair,scratch"];
    let template = bench(&roads(&scratch), &out, &options).pop().unwrap();
    let row = |problem: &str, repeat: usize, method: &str, seconds: f64| {
        let mut row = template.clone();
        let status = if seconds < 10.0 { "solved" } else { "timeout" };
        let fields =
            json!({"problem": problem, "repeat": repeat, "method": method, "seconds": seconds, "status": status});
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{row}\n")
    };
    let repairs = [("p", 0.25), ("p", 0.25), ("p", 0.25), ("q", 1.0), ("q", 10.0)].into_iter().enumerate();
    let lines = repairs.map(|(i, (problem, time))| row(problem, i, "repair", time) + &row(problem, i, "scratch", 1.0));
    scratch.file("out/rows.jsonl", lines.collect::<String>());

    let summary = replan(&["bench", "--out", &out, "--report-only", "--format=json"]).json();
    let table = |title: &str| summary["tables"].as_array().unwrap().iter().find(|it| it["title"] == title).unwrap();
    let overall: &Value = &table("Against scratch")["rows"][0];
    assert_eq!(overall.as_array().unwrap()[..5], [json!("repair"), json!(4), json!(0), json!(1), json!(3)]);
    assert!((overall[5]["value"].as_f64().unwrap() - 0.5).abs() < 1e-9);
    assert_eq!(table("Worst cases for repair against scratch: time")["rows"][0][1], "timeout");
    let page = read(&out, "report.html");
    assert!(page.contains("repair (1 timed out)") && page.contains("failures: 1 of 5"));
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(!page.contains("src=") && !page.contains("href="));
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    roads(&scratch);
    let list = scratch.file("list.tsv", "=1+1,\"<script>/../..\troads/domain.pddl\troads/trip.pddl");
    let out = scratch.path("out");
    bench(&list, &out, &["--mode=solve"]);
    let page = read(&out, "report.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
    assert!(read(&out, "results.csv").contains("1,\"'=1+1,\"\"<script>/../..\",trip,"));
    assert_eq!(read(&out, "cases/_1_1___script__.._../trip/scratch.plan").lines().count(), 3);
}
