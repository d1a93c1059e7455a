//! `replan check`, on the shared cases and on the project's own domains.

mod common;

use common::{Run, Scratch, replan, replan_with_input, root};
use serde_json::Value;

const COURIER: &str = "domains/courier.pddl";
const SMALL: &str = "problems/courier-small.pddl";

fn names_in(folder: &str) -> Vec<String> {
    root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn assert_refused(run: &Run, mention: &str) {
    assert!(run.code == 2 && run.stderr.contains(mention), "wanted {mention:?}, got {}:\n{}", run.code, run.stderr);
}

#[test]
fn every_case_reads_or_fails_as_expected() {
    let mut refused = 0;
    for case in names_in("tests/cases") {
        let file = |name: &str| format!("tests/cases/{case}/{name}");
        let Ok(expect) = std::fs::read(root().join(file("expect.json"))) else { continue };
        let expect: Value = serde_json::from_slice(&expect).unwrap();
        let run = replan(&["check", &file("domain.pddl"), &file("problem.pddl"), "--format", "json"]);
        if expect["solve"] != "error" {
            assert_eq!((run.code, &run.json()["status"]), (0, &"ok".into()), "{case}: {}", run.stderr);
            assert!(expect["solve"] != "plan" || !run.stderr.contains("goal can never"), "{case}: {}", run.stderr);
            continue;
        }
        let document = run.json();
        let [found] = &document["diagnostics"].as_array().unwrap()[..] else { panic!("{case}: {}", run.stderr) };
        assert_refused(
            &run,
            &format!("{}:{}:{}", file(expect["file"].as_str().unwrap()), expect["line"], found["column"]),
        );
        assert_refused(&run, found["source"].as_str().unwrap().trim());
        for mention in expect["mentions"].as_array().unwrap() {
            assert!(found["message"].as_str().unwrap().contains(mention.as_str().unwrap()), "{case}: {found}");
        }
        refused += 1;
    }
    assert!(refused >= 6);
}

#[test]
fn our_own_problems_are_clean() {
    for problem in names_in("problems").iter().filter(|name| name.ends_with(".pddl")) {
        let domain = format!("domains/{}.pddl", problem.split('-').next().unwrap());
        let run = replan(&["check", &domain, &format!("problems/{problem}")]);
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{problem}");
        assert!(run.stdout.ends_with("\nok\n"));
    }
}

#[test]
fn a_domain_is_checked_alone() {
    let run = replan(&["check", COURIER]);
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "domain courier: 3 actions, 3 predicates\nok\n", ""));
    let document = replan(&["check", COURIER, "--format", "json"]).json();
    assert_eq!((&document["version"], &document["problem"]), (&1.into(), &Value::Null));
}

#[test]
fn wrong_files_are_named_as_such() {
    let scratch = Scratch::new();
    assert_refused(&replan(&["check", SMALL, COURIER]), "the files are swapped");
    assert_refused(&replan(&["check", COURIER, COURIER]), "expected a problem, but this is a domain");
    assert_refused(&replan(&["check", SMALL]), "expected a domain, but this is a problem");
    assert_refused(&replan(&["check", COURIER, &scratch.file("blank.pddl", "; later\n")]), "is empty");
    assert_refused(&replan(&["check", COURIER, &scratch.file("old.plan", "(drive a b)")]), "found `(drive …)`");
    assert_refused(&replan(&["check", &scratch.file("a.gz", [0x1f, 0x8b, 8, 0, 0])]), "is not text");
    let both_missing = replan(&["check", "no-domain", "no-problem"]);
    assert_refused(&both_missing, "cannot read the domain file `no-domain`");
    assert_refused(&both_missing, "cannot read the problem file `no-problem`");
}

#[test]
fn one_stream_may_hold_domain_and_problem() {
    let both = [COURIER, SMALL].map(|file| std::fs::read_to_string(root().join(file)).unwrap()).concat();
    assert_eq!(replan_with_input(&["check", "-", "-"], &both).stdout, replan(&["check", COURIER, SMALL]).stdout);
}

#[test]
fn findings_are_warnings() {
    let problem =
        "(define (problem p) (:domain courier) (:objects a - place v - van) (:init (at v a))\n(:goal (road a a)))";
    let run = replan_with_input(&["check", COURIER, "-"], problem);
    assert_eq!(run.code, 0);
    assert!(run.stderr.contains("the goal can never hold") && run.stderr.contains("<stdin>:2:8"), "{}", run.stderr);
    assert!(run.stdout.ends_with("ok, with 4 warnings\n"), "{}", run.stdout);
}

#[test]
fn the_column_is_right_far_along_a_line() {
    let domain = format!("(define (domain d){}(:action a :effect (p)))", " ".repeat(5000));
    assert_refused(&replan_with_input(&["check", "-"], &domain), "<stdin>:1:5039");
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let scratch = Scratch::new();
    let path = scratch.path("huge.pddl");
    std::fs::File::create(&path).unwrap().set_len(129 << 20).unwrap();
    assert_refused(&replan(&["check", &path]), "limit of 128 MiB");
}
