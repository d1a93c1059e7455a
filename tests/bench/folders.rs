//! Folders of format version 1, folders that grow, and the user's files in and around a folder.

use super::experiments::{bench, essence, read, rows};
use super::{TRIP, roads};
use crate::common::{Scratch, replan, root};
use serde_json::{Value, json};

const STORED: [&str; 4] =
    ["--phases=early", "--disruptions=broken-link", "--methods=repair,scratch", "--time-limit=300"];

#[test]
fn a_folder_of_version_1_is_reported_and_resumed() {
    let (scratch, fixture) = (Scratch::new(), root().join("tests/bench/version-1"));
    for entry in walkdir::WalkDir::new(&fixture).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let name = entry.path().strip_prefix(&fixture).unwrap().to_str().unwrap();
        scratch.file(name, std::fs::read(entry.path()).unwrap());
    }
    let (suite, out) = (scratch.path("roads"), scratch.path("out"));
    let (stored, journal) = (rows(&out, "results.jsonl"), read(&out, "rows.jsonl"));
    assert_eq!(stored.len(), 4);
    let report = replan(&["bench", "--out", &out, "--report-only", "--format=json"]).json();
    assert!(report["rows"] == 4 && report["unfinished"].is_null(), "{report}");
    assert_eq!(rows(&out, "results.jsonl"), stored);

    // As if another version of the program had been interrupted before the methods ran.
    let earlier = |text: &str| text.replace("\"0.1.0\"", "\"0.0.1\"");
    let begun = earlier(&journal.split_inclusive('\n').take(2).collect::<String>());
    scratch.file("out/rows.jsonl", &begun);
    scratch.file("out/experiment.json", earlier(&read(&out, "experiment.json")));
    let results = |rows| -> Vec<_> {
        let fields = ["method", "status", "distance", "problem_sha256"];
        essence(rows).iter().map(|row| fields.map(|name| row[name].clone())).collect()
    };
    assert_eq!(results(bench(&suite, &out, &STORED)), results(stored));
    let page = read(&out, "report.html");
    assert!(read(&out, "rows.jsonl").starts_with(&begun) && page.contains("replan 0.0.1 (format 1) and "));
    assert!(page.contains("Mixed versions"));
    assert_eq!(bench(&suite, &out, &["--methods=steered", "--time-limit=300"]).len(), 5);
}

#[test]
fn every_kind_of_method_of_version_1_is_read() {
    let scratch = Scratch::new();
    let stored = read(root().to_str().unwrap(), "tests/bench/version-1/out/experiment.json");
    let planner = json!({"outside": {"name": "ff", "command": "ff {problem}", "no_plan_exits": [1]}});
    for (mode, methods, names) in [
        (
            "repair",
            json!(["min-distance", "dstar-lite", {"search": "greedy"}, planner]),
            "dstar-lite, ff, greedy, min-distance",
        ),
        ("episodes", json!([{"trigger": "every-step"}]), "every-step"),
    ] {
        let mut manifest: Value = serde_json::from_str(&stored).unwrap();
        (manifest["mode"], manifest["methods"]) = (mode.into(), methods);
        scratch.file("out/experiment.json", manifest.to_string());
        let run = replan(&["bench", "--out", &scratch.path("out"), "--report-only", "--baseline=none"]);
        assert!(run.stderr.contains(&format!("there are {names}\n")), "{}", run.stderr);
    }
}

#[test]
fn a_finished_folder_takes_more_and_runs_only_that() {
    let scratch = Scratch::new();
    let (suite, out) = (roads(&scratch), scratch.path("out"));
    bench(&suite, &out, &["--methods=repair", "--disruptions=harmless", "--phases=early", "--seed=5"]);
    scratch.file("other/domain.pddl", super::ROADS);
    scratch.file("other/short.pddl", TRIP.replace("(at d)", "(at c)"));
    let (other, mut saved) = (scratch.path("other"), read(&out, "rows.jsonl"));
    let additions: [(&[&str], usize); 5] = [
        (&["--methods=near=repair --keep-idle"], 1),
        (&[&suite, &other, "--seed=5"], 4),
        (&["--repeats=2"], 6),
        (&["--phases=late"], 12),
        (&[&other, "--seed=5", "--methods=near"], 0),
    ];
    for (options, runs) in additions {
        let run = replan(&[&["bench", "--out", &out], options].concat());
        let added = read(&out, "rows.jsonl").strip_prefix(&saved).unwrap().lines().count();
        assert_eq!((run.code, added), (0, runs), "{options:?}: {}", run.stderr);
        saved = read(&out, "rows.jsonl");
    }
    let run = replan(&["bench", "--out", &out, "--methods=near=scratch"]);
    assert!(run.code == 2 && run.stderr.contains("`near` has another definition"), "{}", run.stderr);
}

#[test]
fn the_users_files_survive() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    bench(&suite, &scratch.path("out"), &["--mode=solve"]);
    scratch.file("copied/experiment.json", read(&scratch.path("out"), "experiment.json"));
    let files = ["out/report.draft", "a/experiment.draft", "b/experiment.json", "c/rows.jsonl", "copied/results.csv"];
    for (name, code) in files.into_iter().zip([0, 2, 2, 2, 2]) {
        scratch.file(name, "mine");
        let out = scratch.path(name.split_once('/').unwrap().0);
        assert_eq!(replan(&["bench", &suite, "--out", &out, "--mode=solve"]).code, code, "{name}");
        assert_eq!(read(&scratch.path(""), name), "mine");
    }
}

#[test]
fn a_huge_file_is_no_suite() {
    let scratch = Scratch::new();
    for (name, cause) in [("disk.img", "expected 3 or 4 fields"), ("disk.toml", "over the limit")] {
        let path = scratch.path(name);
        std::fs::File::create(&path).unwrap().set_len(50 << 30).unwrap();
        let run = replan(&["bench", &path, "--out", &scratch.path("out")]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn lenient_reaches_the_workers_and_is_part_of_the_experiment() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    scratch.file("roads/domain.pddl", super::ROADS.replace("(:action", "(:functions (fuel)) (:action"));
    scratch.file("roads/trip.pddl", TRIP.replace("(:init", "(:init (= (fuel) 1) (= (fuel) 2)"));
    assert_eq!(bench(&suite, &scratch.path("strict"), &["--mode=solve"])[0]["status"], "bad-input");
    assert_eq!(bench(&suite, &scratch.path("out"), &["--mode=solve", "--lenient"])[0]["status"], "solved");
    assert_eq!(replan(&["bench", &suite, "--out", &scratch.path("out"), "--mode=solve"]).code, 2);
}
