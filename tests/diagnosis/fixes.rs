//! Fixes and contrasts, through the library.

use super::{diagnose, jobs, line, line_with, parse};
use replan::diagnosis::DiagnosisOptions;
use replan::{Budget, ErrorKind, Outcome, Planner, Problem, Step};

fn options(may_change: &[&str], never_change: &[&str]) -> DiagnosisOptions {
    let mut options = DiagnosisOptions::default();
    options.may_change = may_change.iter().map(|&it| it.to_owned()).collect();
    options.never_change = never_change.iter().map(|&it| it.to_owned()).collect();
    options
}

/// The text of each, once it is checked.
fn fixes(problem: &Problem, options: &DiagnosisOptions) -> Vec<String> {
    let check = |fix: replan::diagnosis::Fix| {
        let mut fixed = problem.clone();
        fix.apply(&mut fixed).unwrap();
        assert!(fixed.validate(&fix.solution.plan).is_valid() && fixed.goal() == problem.goal(), "{fix}");
        format!("{fix}{}", if fix.minimal { "" } else { "?" })
    };
    diagnose(problem, options).fixes.into_iter().map(check).collect()
}

#[test]
fn the_slip_is_the_first_fix() {
    let first = |problem: Problem| fixes(&problem, &DiagnosisOptions::default()).remove(0);
    assert_eq!(first(line_with(|it| it.set_fact("(road b c)", false))), "make (road b c) true");
    assert!(first(line_with(|it| it.set_fact("(at q b)", false))).starts_with("make (at q "));
    assert_eq!(first(line_with(|it| it.set_fact("(closed c)", true))), "make (closed c) false");
    assert_eq!(first(line_with(|it| it.clear_value("(length c d)"))), "set (length c d) to 10");
    assert_eq!(first(line_with(|it| it.set_value("(fuel v)", 22.5))), "raise (fuel v) from 22.5 to 30");
    assert!(first(jobs([20, 3])).starts_with("move (at 3 (not (due y))) later by 3, to 6"));
}

#[test]
fn a_zero_that_is_divided_by_is_named_and_raised() {
    let domain = "(:predicates (there)) (:functions (speed))
        (:durative-action go :duration (= ?duration (/ 6 (speed))) :effect (at end (there)))";
    let problem = parse(domain, "(:init (= (speed) 0)) (:goal (there))");
    assert!(super::reason(&problem).contains("(speed) is always 0"));
    assert_eq!(fixes(&problem, &DiagnosisOptions::default()), ["raise (speed) from 0 to 1"]);
}

#[test]
fn without_types_a_fix_still_puts_objects_where_they_fit() {
    let domain = "(:predicates (thing ?x) (holding ?x) (empty) (stowed ?x))
        (:action take :parameters (?x) :precondition (and (thing ?x) (empty)) :effect (and (not (empty)) (holding ?x)))
        (:action stow :parameters (?x) :precondition (holding ?x) :effect (and (not (holding ?x)) (empty) (stowed ?x)))";
    let problem = parse(domain, "(:objects hall den cup) (:init (thing cup)) (:goal (stowed cup))");
    assert_eq!(fixes(&problem, &DiagnosisOptions::default())[..2], ["make (empty) true", "make (holding cup) true"]);
}

#[test]
fn several_slips_are_mended_together() {
    let problem = line_with(|it| {
        it.set_fact("(road a b)", false).and(it.clear_value("(fuel v)")).and(it.set_fact("(closed d)", true))
    });
    let first = fixes(&problem, &DiagnosisOptions::default()).remove(0);
    assert!(["(road a b) true", "set (fuel v)", "(closed d) false"].iter().all(|part| first.contains(part)), "{first}");
}

#[test]
fn a_fix_changes_only_what_it_may_and_keeps_each_object_in_one_place() {
    let problem = line_with(|it| it.set_value("(fuel v)", 25.0));
    assert_eq!(fixes(&problem, &options(&["(LENGTH c *)"], &[])), ["lower (length c d) from 10 to 5"]);
    assert_eq!(
        fixes(&problem, &options(&["at"], &["(at p *)", "(at q *)"])),
        ["make (at v b) true and make (at v a) false"]
    );
    assert_eq!(fixes(&problem, &options(&["closed"], &[])), [""; 0]);
}

#[test]
fn no_fix_asserts_a_goal() {
    let domain = "(:predicates (done)) (:functions (cash)) (:action spend :effect (decrease (cash) 1))";
    for goal in ["(done)", "(>= (cash) 5)", "(or (done) (> (cash) 9))"] {
        let problem = parse(domain, &format!("(:init (= (cash) 1)) (:goal {goal})"));
        assert_eq!(fixes(&problem, &DiagnosisOptions::default()), [""; 0], "{goal}");
    }
}

#[test]
fn a_bad_pattern_is_refused_with_its_cause() {
    let error = |pattern| Planner::new(line()).diagnose(&options(&[pattern], &[]), &Budget::unlimited()).unwrap_err();
    assert!(error("feul").to_string().contains("did you mean `fuel`?"));
    let kinds = ["(road a)", "(road a z)", "(road (a) b)", "", "(road ?a ?a)"].map(|pattern| error(pattern).kind());
    assert_eq!(
        kinds,
        [ErrorKind::Arity, ErrorKind::UnknownName, ErrorKind::Syntax, ErrorKind::Syntax, ErrorKind::Unsupported]
    );
}

#[test]
fn a_solvable_problem_has_a_plan_and_no_findings() {
    let diagnosis = diagnose(&line(), &DiagnosisOptions::default());
    assert!(diagnosis.outcome.solution().is_some() && diagnosis.fixes.is_empty() && diagnosis.conflicts.is_empty());
}

#[test]
fn a_contrast_prices_a_step_or_says_why_no_plan_has_it() {
    let planner = Planner::new(line_with(|it| it.set_value("(fuel v)", 50.0)));
    let ask = |with: &[Step], without: &[Step]| planner.why_not(with, without, &Budget::unlimited());
    let back = [Step::new("drive", ["v", "b", "a"])];
    let detour = ask(&back, &[]).unwrap();
    assert!(detour.foil.solution().is_some_and(|it| it.optimal && it.plan.steps().contains(&back[0])));
    assert_eq!((detour.extra_cost, ask(&[], &back).unwrap().extra_cost), (Some(2.0), Some(0.0)));
    let jump = ask(&[Step::new("drive", ["v", "a", "d"])], &[]).unwrap().foil;
    assert!(matches!(&jump, Outcome::Unsolvable(why) if why.starts_with("(drive v a d) needs (road a d)")), "{jump:?}");
    assert_eq!(ask(&[Step::new("drive", ["v", "a", "z"])], &[]).unwrap_err().kind(), ErrorKind::UnknownName);
}
