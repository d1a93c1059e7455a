//! Experiments whose answers are known: a method against itself, and a planted slowdown.

use super::experiments::{STEADY, assert_near, bench, cell, report, report_on};
use crate::common::Scratch;
use serde_json::Value;

/// `twin` is `repair` under another name, on five domains.
fn twins(scratch: &Scratch) -> Vec<Value> {
    let methods = ["--methods=twin=repair,repair", "--disruptions=drift:3,failed-action,fatal", "--phases=early"];
    let tasks = ["--only=airlift-valley,casework-large,courier-large,irrigation-large,porters-small"];
    bench("examples/study.tsv", &scratch.path("out"), &[&STEADY[..], &methods, &tasks].concat())
}

fn holds_one(estimate: &Value) -> bool {
    let end = |place: usize| estimate["interval"][place].as_f64().unwrap();
    (end(0)..=end(1)).contains(&1.0)
}

/// The clock is simulated, so that the test does not depend on the machine.
fn timed(rows: &[Value], mut seconds: impl FnMut(&Value) -> f64) -> Vec<Value> {
    let mut rows = rows.to_vec();
    rows.iter_mut().for_each(|row| row["seconds"] = seconds(row).into());
    rows
}

#[test]
fn a_method_against_itself_has_intervals_that_hold_one() {
    let scratch = Scratch::new();
    let rows = twins(&scratch);
    let summary = report(&scratch.path("out"), &[]);
    assert!(holds_one(cell(&summary, "headline", "cost ratio", "twin")));
    assert_near(cell(&summary, "headline", "distance change", "twin"), 0.0);

    // Each side is lucky or unlucky with a whole domain, which intervals over tasks or cases would take for a difference.
    let (ratios, mut held) = (["time ratio", "refuting time ratio", "total time ratio", "PAR2 ratio"], 0);
    for seed in 0..15 {
        let (mut noise, mut luck) = (fastrand::Rng::with_seed(seed), std::collections::BTreeMap::new());
        let rows = timed(&rows, |row| {
            let shared = *luck.entry(format!("{} {}", row["domain"], row["method"])).or_insert_with(|| noise.f64());
            0.01 * (shared + noise.f64() / 5.0).exp()
        });
        let summary = report_on(&scratch, &rows[0], &rows);
        held += ratios.iter().filter(|ratio| holds_one(cell(&summary, "headline", ratio, "twin"))).count();
    }
    assert!(held >= 54, "only {held} of 60 intervals of 95% hold 1");
}

#[test]
fn a_slowdown_on_the_unsolvable_cases_alone_shows_in_the_headline() {
    let scratch = Scratch::new();
    let is_planted = |row: &Value| row["method"] == "twin" && row["status"] == "unsolvable";
    let rows = timed(&twins(&scratch), |row| if is_planted(row) { 0.05 } else { 0.01 });
    let summary = report_on(&scratch, &rows[0], &rows);
    let headline = |label| cell(&summary, "headline", label, "twin");
    assert_near(headline("time ratio"), 1.0);
    assert_near(headline("refuting time ratio"), 5.0);
    let (planted, cases) = (rows.iter().filter(|row| is_planted(row)).count(), headline("cases").as_f64().unwrap());
    for total in ["total time ratio", "PAR2 ratio"] {
        assert_near(headline(total), 1.0 + 4.0 * planted as f64 / cases);
        assert!(!holds_one(headline(total)), "{}", headline(total));
    }
}
