//! The competitions' scores, and the file of best known values.

use super::experiments::{assert_near, bench, cell, report, report_on};
use super::roads;
use crate::common::{Scratch, replan};
use serde_json::json;

#[test]
fn scores_follow_the_competitions() {
    let scratch = Scratch::new();
    let options = ["--mode=solve", "--methods=scratch,greedy", "--time-limit=100"];
    let template = bench(&roads(&scratch), &scratch.path("out"), &options).pop().unwrap();
    let rows = [
        json!({"problem": "p", "method": "scratch", "cost": 4, "first_plan_seconds": 10}),
        json!({"problem": "p", "method": "greedy", "cost": 3, "first_plan_seconds": 0.5}),
        json!({"problem": "q", "method": "scratch", "cost": 10, "first_plan_seconds": 1, "maximize": true}),
        json!({"problem": "q", "method": "greedy", "cost": 2, "first_plan_seconds": 1, "maximize": true}),
        json!({"problem": "r", "method": "scratch", "cost": 0, "first_plan_seconds": 1}),
        json!({"problem": "r", "method": "greedy", "status": "timeout"}),
    ]
    .map(|mut row| {
        row["first_plan_cost"] = row["cost"].clone();
        row
    });
    let summary = report_on(&scratch, &template, &rows);
    for (method, agile, quality) in [("scratch", 2.5, 2.75), ("greedy", 2.0, 1.2)] {
        assert_near(cell(&summary, "scores", method, "agile score"), agile);
        assert_near(cell(&summary, "scores", method, "quality score"), quality);
    }
}

#[test]
fn best_known_values_are_read_as_people_save_them() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    bench(&roads(&scratch), &out, &["--mode=solve"]);
    let spellings = [
        "problem,best\nroads/trip.pddl,1.5\n",
        "roads/trip,1.5",
        "\u{feff}Records\r\n\r\nBest known;Domain;Problem\r\n1,5;roads;Trip\r\n;roads;other\r\n",
        "task\tbest\n..\\roads\\trip.pddl\t1.5\n",
    ];
    for text in spellings {
        let summary = report(&out, &["--best-known", &scratch.file("best.csv", text)]);
        assert_near(cell(&summary, "scores", "scratch", "quality score"), 0.5);
    }
    let summary = report(&out, &["--best-known", &scratch.file("best.csv", "trip,4")]);
    assert_eq!(cell(&summary, "scores", "scratch", "beats the best known"), 1);
    for (text, code, cause) in [
        ("problem,best\ntrip,many", 2, "best.csv:2:1"),
        ("problem,best\ntrip,1,5", 2, "needs quotes"),
        ("problem,best\ntrip,1\n,2", 2, "names no problem"),
        ("trip,1\ntrip.pddl,2", 2, "an earlier row"),
        ("problem,best\ntour,1", 0, "no value for 1 task, such as `roads/trip`"),
    ] {
        let run = replan(&["bench", "--out", &out, "--report-only", "--best-known", &scratch.file("best.csv", text)]);
        assert!(run.code == code && run.stderr.contains(cause), "{text}: {}", run.stderr);
    }
}
