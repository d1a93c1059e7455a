//! What is printed after `--at` is on the original clock.

use super::dock::{Dock, PLAN, PROBLEM, starts};
use serde_json::json;

const EARLY: [&str; 6] = ["--at", "115", "--move-timed", "(at 140 (not (open)))=125", "--withdraw", "drag"];

#[test]
fn a_valid_plan_keeps_its_times() {
    for flags in [["--at", "115"], ["--executed", "2"]] {
        let text = Dock::new().repair(&flags).stdout;
        assert!(text.contains("123.000: (unload t-3) [10.000]\n; cost = 133\n; makespan = 133\n"), "{text}");
    }
}

#[test]
fn flaws_and_comparisons_have_the_original_times_and_numbers() {
    let answer = Dock::new().json(&[&EARLY[..], &["--compare"]].concat());
    let flaw = &answer["broken"][0];
    assert_eq!((&answer["now"], &flaw["time"], &flaw["step"]), (&json!(115.0), &json!(125.0), &json!(2)));
    assert_eq!(flaw["message"], "step 3 (unload t-3) needs (open) throughout, which is false from time 125");
    let window = "the window for (open) closed at 125; the next opens at 200 and closes at 240";
    assert_eq!(flaw["notes"], json!(["the timed change at 125 deleted (open)", window]));
    for side in [&answer, &answer["repair"], &answer["scratch"]] {
        assert!(matches!((&starts(side)[..], side["cost"].as_f64()), ([200.0..200.1], Some(210.0..210.1))), "{side}");
    }
}

#[test]
fn a_bound_on_the_makespan_is_on_the_original_clock() {
    let code = |bound| Dock::new().repair(&[&EARLY[..], &["--max-cost", bound]].concat()).code;
    assert_eq!(code("211"), 0);
    assert!(matches!(code("209"), 1 | 3));
}

#[test]
fn a_metric_that_mixes_in_the_makespan_is_that_of_the_whole_plan() {
    let problem = PROBLEM.replace("(:goal", "(:metric minimize (* (spent) (total-time))) (:goal");
    assert_eq!(Dock::with(&problem, PLAN).json(&["--at", "115"])["cost"], 6.0 * 133.0);
}

#[test]
fn a_step_that_misses_a_window_is_told_of_the_next() {
    for (start, note) in [
        (50, "the next window for (open) opens at 100 and closes at 140"),
        (235, "the window for (open) closed at 240, and none follows"),
    ] {
        let text = Dock::with(PROBLEM, &format!("{start}: (unload t-1) [10]")).validate().stdout;
        assert!(text.contains(note), "{text}");
    }
}

#[test]
fn what_is_unmet_is_told_in_the_original_times_and_numbers() {
    let answer = Dock::new().json(&["--at", "115", "--max-cost", "130"]);
    assert_eq!(answer["unmet"], json!(["the plan costs 133, which misses the bound of 130 on cost"]));
    assert!(
        answer["reason"].as_str().unwrap().contains("bound of 130 on cost; without it, the plan costs 133"),
        "{answer}"
    );
    let answer = Dock::new().json(&["--at", "115", "--forbid", "unload"]);
    assert_eq!(answer["unmet"], json!(["step 3 (unload t-3) is forbidden"]));
}

#[test]
fn the_monitor_tells_of_a_missed_window_on_the_original_clock() {
    let dock = Dock::new();
    let args = ["monitor", &dock.domain, &dock.problem, "--plan", &dock.plan];
    let text = crate::common::replan_with_input(&args, r#"{"event": "tick", "time": 135}"#).stdout;
    assert!(text.contains("closed at 140; the next opens at 200 and closes at 240"), "{text}");
}
