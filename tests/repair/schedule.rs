//! `--format csv`.

use super::dock::{Dock, PROBLEM};
use crate::common::replan;

#[test]
fn a_repair_says_what_became_of_each_step_in_the_users_spelling() {
    let dock = Dock::new();
    let header = "number,start,end,duration,action,arguments,resource,change,old_number,old_start\n";
    let text = dock.repair(&["--at", "115", "--format", "csv"]).stdout;
    assert_eq!(text, format!("{header}1,123,133,10,Unload,T-3,,kept,3,123\n"));
    let new = ["--add-object", "New-5:crate", "--true", "(ordered new-5)", "--withdraw", "drag", "--format", "csv"];
    let text = dock.repair(&[&["--at", "115", "--move-timed", "(at 140 (not (open)))=125"], &new[..]].concat()).stdout;
    assert!(text.contains(",Unload,T-3,,moved,3,123\n") && text.contains(",Unload,New-5,,added,,\n"), "{text}");
}

#[test]
fn a_name_is_never_a_formula() {
    let dock = Dock::with(&PROBLEM.replace("(ordered t-1)", "(ordered =t4)"), "");
    let text = replan(&["solve", &dock.domain, &dock.problem, "--format", "csv"]).stdout;
    assert!(text.contains(",'=T4,"), "{text}");
}

#[test]
fn a_plan_without_times_has_empty_cells() {
    let text = replan(&["solve", "domains/courier.pddl", "problems/courier-small.pddl", "--format", "csv"]).stdout;
    assert!(text.starts_with("number,start,end,duration,action,arguments,resource\n1,,,,drive,van1 depot "), "{text}");
}
