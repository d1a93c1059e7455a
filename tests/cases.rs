//! Every folder in `tests/cases` holds a small task and, in `expect.json`, the answer that the program must give.
#![cfg(feature = "cli")]

mod common;

use common::{Run, replan, root};
use serde_json::Value;
use std::path::Path;

fn run(case: &Path, command: &str, plan: Option<&str>, flags: &[&str]) -> Run {
    let files = ["domain.pddl", "problem.pddl"].into_iter().chain(plan);
    let paths: Vec<String> = files.map(|file| case.join(file).display().to_string()).collect();
    replan(&[&[command], &paths.iter().map(String::as_str).collect::<Vec<_>>()[..], flags].concat())
}

fn check(case: &Path) -> Result<(), String> {
    let expect: Value = serde_json::from_slice(&std::fs::read(case.join("expect.json")).unwrap()).unwrap();
    let (answer, first) = match expect["validate"].as_str() {
        Some(answer) => (answer, run(case, "validate", Some("plan.txt"), &[])),
        None => (expect["solve"].as_str().unwrap(), run(case, "solve", None, &["--time-limit", "60"])),
    };
    let code = match answer {
        "plan" | "valid" => 0,
        "unsolvable" | "invalid" => 1,
        "error" => 2,
        other => panic!("{} expects `{other}`", case.display()),
    };
    if first.code != code {
        return Err(format!("expected {answer}, but the exit code is {}\n{}", first.code, first.stderr));
    }
    if answer == "error" {
        let place = format!("{}:{}:", expect["file"].as_str().unwrap(), expect["line"]);
        let words = expect["mentions"].as_array().unwrap().iter().filter_map(Value::as_str);
        if let Some(missing) = words.chain([&*place]).find(|word| !first.stderr.contains(word)) {
            return Err(format!("the message lacks `{missing}`\n{}", first.stderr));
        }
    }
    if case.join("reference.plan").exists() && run(case, "validate", Some("reference.plan"), &[]).code != 0 {
        return Err("the reference plan is rejected".into());
    }
    if let Some(cost) = expect["optimal_cost"].as_f64() {
        let best = run(case, "solve", None, &["--optimal", "--format", "json", "--time-limit", "60"]).json();
        if best["cost"].as_f64() != Some(cost) || best["optimal"] != true {
            return Err(format!("the optimal cost is {cost}, but the answer is {best}"));
        }
    }
    Ok(())
}

#[test]
fn every_case_gives_its_expected_answer() {
    let cases: Vec<_> = root().join("tests/cases").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let fault = |case: &Path| check(case).err().map(|fault| format!("{}: {fault}", case.display()));
    let faults: Vec<String> = cases.iter().filter_map(|case| fault(case)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(cases.len() > 40, "only {} cases were found", cases.len());
}
