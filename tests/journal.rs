//! The journal on disk, under real processes that are killed.

mod common;
mod monitoring;

use common::{Run, Scratch, command, replan_with_input};
use monitoring::{DOMAIN, problem_text};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

struct Task {
    scratch: Scratch,
    journal: String,
    args: Vec<String>,
}

impl Task {
    fn new(goal: &str) -> Self {
        let scratch = Scratch::new();
        let journal = scratch.path("journal");
        let files = [scratch.file("domain", DOMAIN), scratch.file("problem", problem_text(goal))];
        Self {
            args: ["monitor", &files[0], &files[1], "--journal", &journal].map(String::from).into(),
            scratch,
            journal,
        }
    }

    fn args(&self) -> Vec<&str> {
        self.args.iter().map(String::as_str).collect()
    }

    fn run(&self, more: &[&str], input: &str) -> Run {
        replan_with_input(&[&self.args(), more].concat(), input)
    }

    fn spawn(&self) -> (Process, Value) {
        let mut child = command(&self.args()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut process = Process { output: BufReader::new(child.stdout.take().unwrap()), child };
        let first = process.read();
        (process, first)
    }

    fn stored(&self) -> String {
        std::fs::read_to_string(&self.journal).unwrap()
    }
}

/// Dropping it kills it.
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Process {
    fn send(&mut self, event: &Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{event}\n").as_bytes()).unwrap();
    }

    fn read(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

const NEXT: &str = "{\"event\": \"next\"}\n";

#[test]
fn a_process_killed_at_any_moment_resumes_and_duplicates_no_effect() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..8 {
        let task = Task::new("(and (at g) (paid rent) (paid gas))");
        let mut carried_out = BTreeMap::new();
        let (mut process, mut reply) = task.spawn();
        while reply["decision"] != "finished" {
            let id = reply["step"].as_str().unwrap_or_default().to_owned();
            let event = match reply["decision"].as_str().unwrap() {
                "dispatch" => {
                    assert!(task.stored().lines().last().unwrap().contains(&id), "the receipt comes first");
                    assert_eq!(carried_out.insert(id.clone(), reply["action"].to_string()), None);
                    json!({"event": "done", "step": id})
                }
                "reconcile" => {
                    json!({"event": if carried_out.contains_key(&id) { "done" } else { "failed" }, "step": id})
                }
                "escalate" => json!({"event": "replan"}),
                _ => json!({"event": "next"}),
            };
            process.send(&event);
            if random.u8(..3) == 0 {
                std::thread::sleep(std::time::Duration::from_micros(random.u64(..600)));
                drop(process);
                (process, reply) = task.spawn();
            } else {
                reply = process.read();
            }
        }
        assert_eq!(carried_out.values().filter(|action| action.contains("pay")).count(), 2, "{carried_out:?}");
    }
}

#[test]
fn a_resumed_run_takes_its_plans_from_the_journal_and_its_steps_in_flight_as_unknown() {
    let task = Task::new("(at g)");
    task.run(&[], &format!("{}\n{NEXT}", json!({"event": "observe", "false": ["(open b g)"]})));
    let first = task.run(&["--time-limit", "0"], "").json();
    assert_eq!(
        (&first["decision"], &first["step"], &first["searches"]),
        (&"reconcile".into(), &"step-1".into(), &2.into())
    );
    assert_eq!(first["plan"], json!(["(move s a)", "(move a c)", "(move c d)", "(move d g)"]));
}

#[test]
fn a_torn_last_line_is_dropped_but_a_whole_one_counts() {
    let task = Task::new("(at g)");
    task.run(&[], NEXT);
    let whole = task.stored();
    for (length, decision) in
        [(whole.len() - 1, "reconcile"), (whole.len() - 2, "continue"), (300, "continue"), (9, "continue")]
    {
        task.scratch.file("journal", &whole[..length]);
        for _ in 0..2 {
            assert_eq!(task.run(&[], "").json()["decision"], decision, "cut at {length}");
        }
    }
}

#[test]
fn a_journal_that_is_damaged_or_of_another_run_is_refused_and_left_alone() {
    let task = Task::new("(at g)");
    task.run(&[], &NEXT.repeat(2));
    let (whole, other) = (task.stored(), Task::new("(at h)"));
    other.run(&[], "");
    let rules = task.scratch.file("rules", "[[forbid]]\naction = 'pay'");
    let without_dispatch: String = whole.split_inclusive('\n').filter(|line| !line.contains("\"dispatch\"")).collect();
    let cases: [(&str, &[&str], &str); 7] = [
        (&whole.replace("step-1", "step-2"), &[], "line 3: it is damaged"),
        (&without_dispatch, &[], "a line before it is missing"),
        (&whole.replacen("\"version\":1", "\"version\":9", 1), &[], "version 9"),
        (&other.stored(), &[], "another domain or problem"),
        (&whole, &["--rules", &rules], "other rules"),
        (&whole, &["--retries", "5"], "`retries` at 2, not 5"),
        ("my only copy", &[], "not a journal"),
    ];
    for (stored, more, cause) in cases {
        task.scratch.file("journal", stored);
        let run = task.run(more, NEXT);
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(cause), "{cause}: {}", run.stderr);
        assert_eq!(task.stored(), stored);
    }
}

#[test]
fn a_second_process_is_locked_out() {
    let task = Task::new("(at g)");
    let first = task.spawn();
    assert!(task.run(&[], NEXT).stderr.contains("another monitor is using it"));
    drop(first);
    assert_eq!(task.run(&[], NEXT).code, 0);
}
