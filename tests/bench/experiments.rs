//! Starting experiments, and reading what they leave.

use crate::common::{self, Scratch};
use serde_json::Value;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// A classical, a numeric and two durative tasks.
pub const SUITE: &str = "examples/experiment.tsv";
/// Work, not time, ends each search, so that a busy machine changes nothing.
pub const STEADY: [&str; 3] = ["--work-limit=20000000", "--time-limit=300", "--timings=1"];

/// Runs an experiment to its end, and returns its sorted rows.
pub fn bench(suite: &str, out: &str, options: &[&str]) -> Vec<Value> {
    let run = common::replan(&[&["bench", suite, "--out", out], options].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    rows(out, "results.jsonl")
}

pub fn start(suite: &str, out: &str, options: &[&str]) -> Child {
    let mut command = common::command(&[&["bench", suite, "--out", out], options].concat());
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

pub fn read(out: &str, name: &str) -> String {
    std::fs::read_to_string(format!("{out}/{name}")).unwrap_or_default()
}

pub fn rows(out: &str, name: &str) -> Vec<Value> {
    read(out, name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What must repeat: all but times and memory. The hashes of the cases and plans are part of it.
pub fn essence(mut rows: Vec<Value>) -> Vec<Value> {
    for row in &mut rows {
        row.as_object_mut()
            .unwrap()
            .retain(|name, _| !name.ends_with("seconds") && name != "peak_memory_mb" && name != "timings");
    }
    rows
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The `--planner` option for a shell script, which gets the domain, the problem and the plan file.
pub fn planner(scratch: &Scratch, name: &str, script: &str) -> String {
    format!("--planner={name}=sh '{}' {{domain}} {{problem}} {{plan}}", scratch.file(&format!("{name}.sh"), script))
}

pub fn report(out: &str, options: &[&str]) -> Value {
    common::replan(&[&["bench", "--out", out, "--report-only", "--format=json"], options].concat()).json()
}

/// Reports on copies of a row, each with some fields changed, in the folder `out`.
pub fn report_on(scratch: &Scratch, template: &Value, changes: &[Value]) -> Value {
    let lines = changes.iter().map(|fields| {
        let mut row = template.clone();
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{row}\n")
    });
    scratch.file("out/rows.jsonl", lines.collect::<String>());
    report(&scratch.path("out"), &[])
}

pub fn table<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["tables"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name}"))
}

/// The cell in the row with this label, and in the column with this title.
pub fn cell<'a>(summary: &'a Value, name: &str, label: &str, column: &str) -> &'a Value {
    let table = table(summary, name);
    let row =
        table["rows"].as_array().unwrap().iter().find(|row| row[0] == label).unwrap_or_else(|| panic!("no {label}"));
    &row[table["columns"].as_array().unwrap().iter().position(|it| it == column).unwrap()]
}

#[track_caller]
pub fn assert_near(figure: &Value, expected: f64) {
    let found = figure.get("value").unwrap_or(figure).as_f64().unwrap();
    assert!((found - expected).abs() < 1e-3, "{figure} is not {expected}");
}
