//! Finding tasks, and stating experiments.

use super::experiments::{bench, read};
use super::{ROADS, TRIP, roads};
use crate::common::{Scratch, replan};

#[test]
fn the_usual_layouts_are_paired() {
    let scratch = Scratch::new();
    let pairs = [
        ("each/p01-domain.pddl", "each/p01-airport.pddl"),
        ("each/p02-domain.pddl", "each/p02-airport.pddl"),
        ("flat/domain.pddl", "flat/p2.pddl"),
        ("flat/domain.pddl", "flat/p10.pddl"),
        ("flat/domain.pddl", "flat/pfile1"),
        ("joined/domain01.pddl", "joined/task01.pddl"),
        ("joined/domain02.pddl", "joined/task02.pddl"),
        ("letters/d01.pddl", "letters/p01.pddl"),
        ("letters/d02.pddl", "letters/p02.pddl"),
        ("nested/domain.pddl", "nested/instances/instance-1.pddl"),
        ("prefix/domain_p1.pddl", "prefix/p1.pddl"),
        ("prefix/domain_p11.pddl", "prefix/p11.pddl"),
        ("split/domains/domain-1.pddl", "split/instances/instance-1.pddl"),
        ("split/domains/domain-2.pddl", "split/instances/instance-2.pddl"),
    ];
    let file = |name, text| scratch.file(&format!("suite/{name}"), text);
    let expected = pairs.map(|(domain, problem)| [file(domain, ROADS), file(problem, TRIP)]);
    scratch.file("suite/flat/README", format!("For example: {TRIP}"));
    let (suite, out) = (scratch.path("suite"), scratch.path("suite/out"));
    assert!(bench(&suite, &out, &["--mode", "solve"]).iter().all(|row| row["status"] == "solved"));
    let manifest: serde_json::Value = serde_json::from_str(&read(&out, "experiment.json")).unwrap();
    let tasks = manifest["tasks"].as_array().unwrap().iter();
    let found: Vec<_> = tasks.map(|task| ["domain", "problem"].map(|it| task["files"][it].as_str().unwrap())).collect();
    assert_eq!(found, expected);
}

#[test]
fn a_list_may_bring_old_plans_and_a_flag_overrides_the_file() {
    let scratch = Scratch::new();
    roads(&scratch);
    scratch.file("old.plan", "(move a e)\n(move e b)\n(move b c)\n(move c d)\n");
    scratch.file("list.tsv", "\u{feff}# given\r\nroads\troads/domain.pddl\troads/trip.pddl\told.plan\r\n");
    let file = scratch.file("it.toml", "suites = ['list.tsv']\nseed = 1\nmethods = ['repair', 'scratch']");
    let rows = bench(&file, &scratch.path("out"), &["--seed", "2"]);
    let found: Vec<_> = rows.iter().map(|it| format!("{} {} {}", it["method"], it["distance"], it["seed"])).collect();
    assert_eq!(found, ["\"repair\" 0 2", "\"scratch\" 3 2"]);
    let options = ["--mode=episodes", "--methods=never", "--disruptions=harmless"];
    let run = replan(&[&["bench", &file, "--out", &scratch.path("episodes")], &options[..]].concat());
    assert!(run.code == 0 && run.stderr.contains("ignore the old plan"), "{}", run.stderr);
}

#[test]
fn the_example_experiment_runs() {
    let scratch = Scratch::new();
    let rows = bench("examples/experiment.toml", &scratch.path("out"), &["--only=courier", "--disruptions=harmless"]);
    assert_eq!(rows.len(), 1 + 2 * 2 * (1 + 4));
}

#[test]
fn the_study_runs() {
    let options = ["--only=casework-large", "--disruptions=new-goal", "--phases=early"];
    let rows = bench("examples/study.toml", &Scratch::new().path("out"), &options);
    assert_eq!(rows.iter().filter(|row| row["stage"] == "method").count(), 8);
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let scratch = Scratch::new();
    let (suite, out) = (roads(&scratch), scratch.path("out"));
    let cases: [(&[&str], &str); 17] = [
        (&[&suite, "--methods=x=scratch --freeze 2"], "has no option `--freeze`"),
        (&[&suite, "--methods=repair --keep-idle"], "options need a name"),
        (&[&suite, "--methods=x=repair --change-cost=-1"], "a number from 0 up"),
        (&[&suite, "--methods=x=repair,X=scratch"], "have the name `X`"),
        (&[&suite, "--methods=old=repair"], "a case has a plan of that name"),
        (&[&suite, "--baseline=lama"], "no method of the experiment"),
        (&[&suite, "--planner=downward"], "no preset `downward`"),
        (&[&suite, "--planner=enhsp=absent.jar"], "`absent.jar` of the planner `enhsp` was not found"),
        (&[&scratch.file("a.toml", "seed = 1\nsede = 2")], "a.toml:2:1"),
        (&[&scratch.file("b.tsv", "x\troads/domain.pddl\tnone.pddl")], "b.tsv:1:21"),
        (&[&scratch.file("c.tsv", "")], "holds no problem"),
        (&[&suite, "--disruptions=drift:0"], "from 1 to"),
        (&[&suite, "--methods=fast"], "no method `fast`"),
        (&[&suite, "--time-limit=NaN"], "time limit"),
        (&[&suite, "--planner=x=./absent {problem}"], "was not found"),
        (&[&suite, "--planner=x=sh {problem} {plna}"], "placeholder `{plna}`"),
        (&[&suite, "--only=zebra"], "zebra"),
    ];
    for (args, cause) in cases {
        let run = replan(&[&["bench", "--out", &out], args].concat());
        assert!(run.code == 2 && run.stderr.contains(cause), "{args:?}: {}", run.stderr);
        assert!(!std::path::Path::new(&out).exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_left_out_with_a_warning() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    std::fs::write(std::path::Path::new(&suite).join(std::ffi::OsStr::from_bytes(b"caf\xe9.pddl")), TRIP).unwrap();
    let run = replan(&["bench", &suite, "--out", &scratch.path("out"), "--mode=solve"]);
    assert!(run.stderr.contains("not UTF-8") && run.stdout.starts_with("1 task, 1 run;"), "{}", run.stderr);
}
