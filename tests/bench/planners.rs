//! Reading what outside planners say, and the presets.

use super::experiments::{bench, planner, read};
use super::{TRIP, roads};
use crate::common::Scratch;
use serde_json::json;

const SHORT: &str = "(move a b) (move b c) (move c d)";

#[test]
fn an_anytime_planner_that_is_stopped_keeps_its_best_plan() {
    let scratch = Scratch::new();
    let script = format!(
        "echo '(move a e) (move e b) (move b c) (move c d)' >\"$3.1\"; echo '{SHORT}' >\"$3.2\"; echo '(move a' >\"$3.3\"; sleep 200"
    );
    let options = ["--mode=solve", "--methods=x", "--time-limit=2", &planner(&scratch, "x", &script)];
    let row = bench(&roads(&scratch), &scratch.path("out"), &options).remove(0);
    assert_eq!([&row["status"], &row["cost"], &row["first_plan_cost"]], [&json!("solved"), &json!(3.0), &json!(4.0)]);
    assert_eq!(row["improvements"].as_array().unwrap().len(), 2);
    assert_eq!(row["note"], "killed at the time limit; `plan.3` holds no valid plan");
}

#[test]
fn exit_codes_and_patterns_say_how_a_run_ended() {
    let scratch = Scratch::new();
    roads(&scratch);
    let scripts = [
        ("a", "exit 10".to_owned(), "unsolvable"),
        ("b", "echo 'the goal is out of reach'; exit 1".to_owned(), "unsolvable"),
        ("c", "printf '; Time 0\\n\\nno solution' >\"$1\"".to_owned(), "gave-up"),
        ("d", "exit 22".to_owned(), "out-of-memory"),
        ("e", "exit 34".to_owned(), "not-applicable"),
        ("f", format!("echo 'saw 3 states'; echo 'saw 17 states' >&2; echo '{SHORT}' >\"$1\""), "solved"),
    ];
    let planners = scripts.iter().map(|(name, script, _)| {
        scratch.file(&format!("{name}.sh"), script);
        format!(
            "[[planners]]\nname = '{name}'\npreset = 'fast-downward'\ncommand = 'sh {name}.sh {{plan}} {{problem}}'\n\
             unsolvable_pattern = 'out of reach$'\nfigures = {{ states = '^saw (\\d+) states' }}\n"
        )
    });
    let file =
        scratch.file("it.toml", "suites = ['roads']\nmode = 'solve'\n".to_owned() + &String::from_iter(planners));
    let rows = bench(&file, &scratch.path("out"), &[]);
    scripts.iter().zip(&rows).for_each(|((.., status), row)| assert_eq!(row["status"], *status, "{row}"));
    assert_eq!(rows[5]["figures"], json!({"states": 17.0}));
    let csv = read(&scratch.path("out"), "results.csv");
    assert!(csv.lines().next().unwrap().ends_with(",figures.states") && csv.contains(",17.0\n"), "{csv}");
    assert!(read(&scratch.path("out"), "tables/faults.csv").contains("contradiction"));
}

#[test]
fn a_preset_needs_only_its_program() {
    let scratch = Scratch::new();
    let program =
        scratch.file("it s/fast-downward.py", format!("import sys\nopen(sys.argv[4] + '.1', 'w').write('{SHORT}')"));
    let options = ["--mode=solve", "--methods=lama", &format!("--planner=lama={program}")];
    assert_eq!(bench(&roads(&scratch), &scratch.path("out"), &options)[0]["status"], "solved");
}

#[test]
fn a_timed_old_plan_names_no_object_that_is_gone() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    scratch.file("old.plan", "(move a z) (move a b)");
    let list = scratch.file("list.tsv", format!("trip\t{suite}/domain.pddl\t{suite}/trip.pddl\told.plan\n"));
    let copy = format!("--planner=x=sh -c 'cp \"$0\" \"{}\"' {{timed_old_plan}} {{problem}}", scratch.path("seen"));
    bench(&list, &scratch.path("out"), &["--methods=x", &copy]);
    let seen = read(&scratch.path(""), "seen");
    assert!(seen.contains("(MOVE A B)") && !seen.contains('Z'), "{seen}");
}

/// With `fast-downward.py`, `enhsp.jar`, `lpg` and `kairos` on the path: `cargo test real_planners -- --ignored`.
#[test]
#[ignore = "needs the planners"]
fn real_planners_solve_and_refute() {
    let scratch = Scratch::new();
    let suite = roads(&scratch);
    scratch.file("roads/void.pddl", TRIP.replace("(road c d)", ""));
    let presets = ["fast-downward", "lama", "enhsp", "lpg", "lpg-anytime", "kairos", "kairos-anytime"];
    let flags = presets.map(|preset| format!("--planner={preset}"));
    let options = Vec::from_iter(flags.iter().map(String::as_str).chain(["--mode=solve", "--time-limit=5"]));
    for row in bench(&suite, &scratch.path("out"), &options) {
        assert_eq!(row["status"], if row["problem"] == "trip" { "solved" } else { "unsolvable" }, "{row}");
    }
    let options =
        ["--disruptions=broken-link", "--phases=early", "--only=trip", "--methods=lpg-adapt", "--planner=lpg-adapt"];
    assert_eq!(bench(&suite, &scratch.path("adapted"), &options)[2]["status"], "solved");
}
