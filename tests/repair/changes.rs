//! Changes to single goals and to timed changes.

use super::dock::{DOMAIN, Dock, PROBLEM, starts};
use replan::{Error, Problem, Source};
use serde_json::json;

fn problem() -> Problem {
    Problem::parse(&Source::new("domain", DOMAIN), &Source::new("problem", PROBLEM)).unwrap()
}

#[test]
fn goals_are_listed_added_and_removed_one_by_one() -> Result<(), Error> {
    let mut problem = problem();
    assert_eq!(problem.goals(), ["(landed t-1)", "(landed t-2)", "(landed t-3)"]);
    problem.add_goal("(and (landed t-2) (exists (?c - crate) (chilled ?c)))")?;
    problem.set_fact("(ordered spare)", true)?;
    problem.remove_goal("( LANDED  T-1 )")?;
    let goals = ["(landed spare)", "(landed t-2)", "(landed t-3)", "(exists (?c - crate) (chilled ?c))"];
    assert_eq!(problem.goals(), goals);
    let error = problem.remove_goal("(and (landed t-2) (landed t-1))").unwrap_err().to_string();
    assert!(error.contains("`(landed t-1)`: it is not among the goals"), "{error}");
    assert!(problem.add_goal("(landed t-9)").is_err());
    assert_eq!(problem.goals(), goals);
    Ok(())
}

#[test]
fn a_premise_that_can_change_stays_in_its_goal() -> Result<(), Error> {
    let mut problem = problem();
    problem.add_timed_change("(at 50 (ordered spare))")?;
    assert_eq!(problem.goals()[0], "(or (not (ordered spare)) (landed spare))");
    Ok(())
}

#[test]
fn goals_come_and_go_by_flag() {
    let answer = Dock::new().json(&["--remove-goal", "(landed t-3)", "--add-goal", "(not (landed t-3))"]);
    assert_eq!(answer["diff"]["removed"], json!(["(unload t-3)"]), "{answer}");
}

#[test]
fn an_object_takes_its_goals_along_if_asked() {
    let (dock, flags) = (Dock::new(), ["--add-goal", "(chilled t-2)", "--remove-object", "t-2", "--with-goals"]);
    dock.refuses(&flags[..4], "--with-goals");
    assert_eq!(dock.json(&flags)["diff"]["kept"], json!(["(unload t-1)", "(unload t-3)"]));
}

#[test]
fn windows_move_on_the_original_clock() {
    let dock = Dock::new();
    let changes = json!({"version": 1, "remove_timed": ["(at 140 (not (open)))"], "add_timed": ["(at 125 (not (open)))"],
        "move_timed": {"(at 200 (open))": 300, "(at 240 (not (open)))": 340}, "withdraw": ["drag"]});
    let answer = dock.json(&["--at", "115", "--changes", &dock.scratch.file("c.json", changes.to_string())]);
    assert!(matches!(starts(&answer)[..], [300.0..300.1]), "{answer}");
}

#[test]
fn a_timed_change_that_cannot_be_made_says_why() {
    let dock = Dock::new();
    dock.refuses(&["--remove-timed", "(at 141 (not (open)))"], "the nearest are `(at 140 (not (open)))`");
    dock.refuses(&["--at", "115", "--move-timed", "(at 100 (open))=120"], "the time is already 115");
    dock.refuses(&["--at", "115", "--move-timed", "(at 200 (open))=20"], "a time from 115 on");
    dock.refuses(&["--move-timed", "(at 200 (open))=250"], "to or past `(at 240 (not (open)))`");
    dock.refuses(&["--add-timed", "(open)"], "(at TIME FACT)");
    dock.refuses(&["--add-timed", "(at 5 (= (fees) 1))"], "did you mean `fee`?");
}
