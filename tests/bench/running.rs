//! Limits, crashes, kills and resuming.

use super::experiments::{STEADY, SUITE, bench, essence, planner, read, rows, start, wait_until};
use super::{TRIP, roads};
use crate::common::{Scratch, command, replan};

#[test]
fn a_seed_gives_the_same_rows_with_one_job_with_two_and_after_a_kill() {
    let scratch = Scratch::new();
    let options = |more| {
        [
            &STEADY[..],
            &["--phases=early", "--disruptions=drift:3,broken-link,changed-goal", "--methods=repair,scratch"],
            more,
        ]
        .concat()
    };
    let alone = essence(bench(SUITE, &scratch.path("one"), &options(&["-j1"])));
    assert_eq!(alone, essence(bench(SUITE, &scratch.path("two"), &options(&["-j2"]))));

    let out = scratch.path("killed");
    let mut runner = start(SUITE, &out, &options(&["-j2"]));
    wait_until("some rows are saved", || read(&out, "rows.jsonl").lines().count() >= 5);
    runner.kill().and_then(|()| runner.wait()).unwrap();
    let saved = read(&out, "rows.jsonl");
    std::fs::write(format!("{out}/rows.jsonl"), format!("{saved}{{\"version\":1,\"dom")).unwrap();
    assert_eq!(alone, essence(bench(SUITE, &out, &options(&["-j2"]))));
    assert!(read(&out, "rows.jsonl").starts_with(&saved));
    assert_eq!(rows(&out, "rows.jsonl").len(), alone.len());

    let other = bench(SUITE, &scratch.path("other"), &options(&["--seed=1"]));
    let notes = |rows: &[serde_json::Value]| rows.iter().map(|row| row["note"].clone()).collect::<Vec<_>>();
    assert_ne!(notes(&alone), notes(&other));
}

#[test]
fn a_folder_with_something_else_in_it_is_refused() {
    let scratch = Scratch::new();
    let (suite, out) = (roads(&scratch), scratch.path("out"));
    bench(&suite, &out, &["--mode=solve"]);
    let saved = read(&out, "rows.jsonl");
    let refusal = |out: &str, seed| {
        let run = replan(&["bench", &suite, "--out", out, "--mode=solve", "--seed", seed]);
        assert_eq!(run.code, 2);
        run.stderr
    };
    assert!(refusal(&out, "1").contains("`seed` is 0 there and 1 here"));
    assert!(refusal(&suite, "0").contains("not empty"));
    scratch.file("roads/trip.pddl", TRIP.replace("(:goal (at d))", "(:goal (at c))"));
    assert!(refusal(&out, "0").contains("roads/trip"));
    assert_eq!(read(&out, "rows.jsonl"), saved);
}

#[test]
fn whatever_a_planner_does_is_one_row() {
    let scratch = Scratch::new();
    let solve = format!("'{}' solve \"$1\" \"$2\" --threads 1 --plan-file \"$3.2\"", env!("CARGO_BIN_EXE_replan"));
    let scripts = [
        ("a", solve.as_str(), "solved"),
        ("b", "echo '(move a d)' >\"$3\"", "invalid"),
        ("c", "echo 'no luck'", "gave-up"),
        ("d", "kill -SEGV $$", "crashed"),
        ("e", "echo '(move a b) (move b c) (move c d)' >\"$3.1\"; echo '(mo' >\"$3.2\"", "solved"),
        ("f", "echo '(move a b) (move b c) (move c d)' >\"$3.1\"; echo '(move a b)' >\"$3.2\"", "solved"),
    ];
    let options = scripts.map(|(name, script, _)| planner(&scratch, name, script));
    let options: Vec<&str> = options.iter().map(String::as_str).chain(["--mode=solve"]).collect();
    let suite = roads(&scratch);
    scratch.file("roads/unread.pddl", TRIP.replace("(at d)", "(at z)"));
    let rows = bench(&suite, &scratch.path("o u't $x"), &options);
    scripts.iter().zip(&rows).for_each(|((.., status), row)| assert_eq!(row["status"], *status, "{row}"));
    assert_eq!(rows.last().unwrap()["status"], "bad-input");
}

#[test]
fn a_limit_on_the_size_of_files_leaves_the_run_to_be_repeated() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    let long_name = "d".repeat(20_000);
    scratch.file("long/domain.pddl", super::ROADS);
    scratch.file("long/trip.pddl", TRIP.replace(" d", &format!(" {long_name}")));
    let log = "head -c 20000 /dev/zero >log || exit 1; echo '(move a b) (move b c) (move c d)' >\"$3\"";
    let planners = [planner(&scratch, "a", log), planner(&scratch, "b", &format!("trap '' XFSZ; {log}"))];
    let cases = [(scratch.path("long"), "--seed=0"), (suite.clone(), &planners[0]), (suite, &planners[1])];
    for (number, (suite, option)) in cases.into_iter().enumerate() {
        let (out, options) = (scratch.path(&format!("out{number}")), ["--mode=solve", option]);
        let mut limited = std::process::Command::new("sh");
        limited.args([
            "-c",
            "ulimit -f 16; exec \"$@\"",
            "sh",
            env!("CARGO_BIN_EXE_replan"),
            "bench",
            &suite,
            "--out",
            &out,
        ]);
        let run = limited.args(options).output().unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.code() == Some(2) && said.contains("ulimit -f"), "{said}");
        assert!(bench(&suite, &out, &options).iter().all(|row| row["status"] == "solved"));
    }
}

#[test]
fn output_that_is_no_plan_keeps_its_error() {
    let scratch = Scratch::new();
    let options =
        ["--mode=solve", "--planner=a=sh -c 'echo \"(move a\"' {problem}", "--planner=b=echo no luck with {problem}"];
    let rows = bench(&roads(&scratch), &scratch.path("out"), &options);
    for (row, status) in rows.iter().zip(["invalid", "gave-up"]) {
        assert!(row["status"] == status && row["note"].as_str().unwrap().contains("stdout.log"), "{row}");
    }
}

#[test]
fn a_planners_files_are_found_however_the_folder_is_spelt() {
    let scratch = Scratch::new();
    roads(&scratch);
    scratch.file("pl.sh", "echo '(move a b) (move b c) (move c d)'");
    scratch.file("it.toml", "suites = ['roads']\n[[planners]]\nname = 'a'\ncommand = 'sh {here}/pl.sh {problem}'");
    for file in ["it.toml", "roads/../it.toml"] {
        let args = ["bench", file, "--out=out", "--mode=solve", "--planner=b=sh pl.sh {problem}"];
        let run = command(&args).current_dir(scratch.path("")).output().unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    }
    let statuses: Vec<_> = rows(&scratch.path("out"), "rows.jsonl").iter().map(|row| row["status"].clone()).collect();
    assert_eq!(statuses, ["solved"; 3]);
}

#[cfg(target_os = "linux")]
mod processes {
    use super::*;

    /// `timeout` moves to a process group of its own.
    const SLEEPER: &str = "timeout 200 sleep 200 & echo $! >pid; wait";
    const PID: &str = "cases/roads/trip/x.work/pid";

    fn wait_for_death(out: &str) {
        let process = format!("/proc/{}", read(out, PID).trim().parse::<u32>().unwrap());
        wait_until("the planner's child dies", || matches!(read(&process, "stat").split(' ').nth(2), None | Some("Z")));
    }

    #[test]
    fn a_planner_is_killed_whole_at_the_time_limit() {
        let scratch = Scratch::new();
        let (out, sleeper) = (scratch.path("out"), planner(&scratch, "x", SLEEPER));
        assert_eq!(
            bench(&roads(&scratch), &out, &["--mode=solve", "--time-limit=1", &sleeper])[1]["status"],
            "timeout"
        );
        wait_for_death(&out);
    }

    #[test]
    fn a_planner_dies_with_the_runner_which_has_the_folder_to_itself() {
        let scratch = Scratch::new();
        let (suite, out, sleeper) = (roads(&scratch), scratch.path("out"), planner(&scratch, "x", SLEEPER));
        let options = ["--mode=solve", "--time-limit=300", &sleeper];
        let mut runner = start(&suite, &out, &options);
        wait_until("the planner starts", || read(&out, PID).ends_with('\n'));
        let second = replan(&[&["bench", &suite, "--out", &out], &options[..]].concat());
        runner.kill().and_then(|()| runner.wait()).unwrap();
        wait_for_death(&out);
        assert!(second.stderr.contains("another `replan bench`"), "{}", second.stderr);
    }

    #[test]
    fn a_planners_processes_share_the_memory_limit() {
        let scratch = Scratch::new();
        let hogs =
            planner(&scratch, "x", "for i in 1 2 3 4; do dd if=/dev/zero bs=24M count=1 | sleep 200 & done; wait");
        let options = ["--mode=solve", "--memory-limit=64", "--time-limit=100", &hogs];
        assert_eq!(bench(&roads(&scratch), &scratch.path("out"), &options)[1]["status"], "out-of-memory");
    }
}
