//! Starting experiments, and reading what they leave.

use crate::common::{self, Scratch};
use serde_json::Value;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// A classical, a numeric and two durative tasks.
pub const SUITE: &str = "examples/experiment.tsv";
/// Work, not time, ends each search, so that a busy machine changes nothing.
pub const STEADY: [&str; 4] = ["--work-limit", "20000000", "--time-limit", "300"];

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
        row.as_object_mut().unwrap().retain(|name, _| !name.ends_with("seconds") && name != "peak_memory_mb");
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
