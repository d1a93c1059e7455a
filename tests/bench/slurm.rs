//! Against a real Slurm, whose arrays hold two elements: `.ci/slurm cargo test --test integration slurm -- --ignored`.

use super::experiments::{STEADY, SUITE, bench, essence, planner, read, rows, start, wait_until};
use super::roads;
use crate::common::{Scratch, replan};

#[test]
#[ignore = "needs Slurm"]
fn a_cluster_gives_the_same_rows_within_its_array_limit() {
    let scratch = Scratch::new();
    let options =
        [&STEADY[..], &["--phases=early", "--disruptions=drift:3,lost-fact", "--methods=repair,scratch"]].concat();
    let out = scratch.path("o u't \"$(x)\" %j <=");
    let run = replan(&[&["bench", SUITE, "--out", &out, "--slurm"], &options[..]].concat());
    assert!(run.code == 0 && run.stderr.contains("an array of 2 for 4 of 4 tasks"), "{}", run.stderr);
    assert_eq!(essence(rows(&out, "results.jsonl")), essence(bench(SUITE, &scratch.path("here"), &options)));
}

#[test]
#[ignore = "needs Slurm"]
fn a_lost_job_is_run_again() {
    let scratch = Scratch::new();
    let (out, mark) = (scratch.path("out"), scratch.path("cancelled"));
    let script = format!("[ -e '{mark}' ] || {{ touch '{mark}'; scancel \"$SLURM_JOB_ID\"; sleep 200; }}");
    let saboteur = planner(&scratch, "x", &script);
    let run =
        replan(&["bench", &roads(&scratch), "--out", &out, "--slurm", "--mode=solve", "--time-limit=300", &saboteur]);
    assert!(run.code == 0 && run.stderr.matches("submitted").count() == 2, "{}", run.stderr);
    let mut statuses: Vec<_> = rows(&out, "rows.jsonl").iter().map(|row| row["status"].clone()).collect();
    // The methods of a case run in a random order.
    statuses.sort_by_key(ToString::to_string);
    assert_eq!(statuses, ["gave-up", "solved"]);
}

#[test]
#[ignore = "needs Slurm"]
fn a_killed_submitter_finds_its_job_again() {
    let scratch = Scratch::new();
    let (suite, out, log) = (roads(&scratch), scratch.path("out"), scratch.path("log"));
    let slow = planner(&scratch, "x", &format!("echo ran >>'{log}'; sleep 3"));
    let options = ["--slurm", "--mode=solve", &slow];
    let mut submitter = start(&suite, &out, &options);
    wait_until("the job runs", || std::path::Path::new(&log).exists());
    submitter.kill().and_then(|()| submitter.wait()).unwrap();
    assert_eq!(bench(&suite, &out, &options).len(), 2);
    assert_eq!(read(&scratch.path(""), "log"), "ran\n");
}
