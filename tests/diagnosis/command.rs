//! `replan explain` without a plan.

use super::{jobs, line, line_with};
use crate::common::{Run, Scratch, replan};
use replan::Problem;
use serde_json::json;

fn run(command: &str, problem: &Problem, flags: &[&str]) -> Run {
    let scratch = Scratch::new();
    let files = [scratch.file("domain.pddl", problem.domain_pddl()), scratch.file("<b>.pddl", problem.problem_pddl())];
    replan(&[&[command, &files[0], &files[1]], flags].concat())
}

#[test]
fn each_fix_is_a_changes_file_for_repair() {
    for problem in
        [line_with(|it| it.set_value("(fuel v)", 25.0)), line_with(|it| it.set_fact("(at q b)", false)), jobs([7, 9])]
    {
        let (answer, scratch) = (run("explain", &problem, &["--format", "json"]), Scratch::new());
        let document = answer.json();
        assert_eq!((answer.code, &document["status"], &document["version"]), (1, &json!("unsolvable"), &json!(1)));
        assert!(document["conflicts"][0][0].is_string() && document["fixes"][0].is_object(), "{document}");
        for fix in document["fixes"].as_array().unwrap() {
            let repair = run(
                "repair",
                &problem,
                &[&scratch.file("old.plan", ""), "--changes", &scratch.file("fix.json", fix.to_string())],
            );
            assert_eq!(repair.code, 0, "{fix}\n{}", repair.stderr);
        }
    }
}

#[test]
fn text_and_page_carry_the_cause_and_the_fix_as_text() {
    let problem = line_with(|it| it.set_value("(fuel v)", 5.0));
    let [text, page] =
        ["text", "html"].map(|format| run("explain", &problem, &["--format", format, "--fixes", "1"]).stdout);
    assert!(
        text.contains("needs (>= (fuel v) (length a b))") && text.contains("1. raise (fuel v) from 5 to 30  (minimal"),
        "{text}"
    );
    assert!(
        page.contains("needs (&gt;= (fuel v) (length a b))") && page.contains("1. raise (fuel v) from 5 to 30"),
        "{page}"
    );
    let page = run("explain", &line_with(|it| it.set_goal("(closed a)")), &["--format", "html"]).stdout;
    assert!(page.contains("&lt;b&gt;.pddl") && !page.contains("<b>.pddl"), "{page}");
}

#[test]
fn a_solvable_problem_gets_its_plan_explained_or_contrasted() {
    let explained = run("explain", &line(), &["--format", "json"]);
    assert_eq!((explained.code, explained.json()["steps"].as_array().unwrap().len()), (0, 7));
    let more = run("explain", &line(), &["--with", "(drive v d c)", "--format", "json"]);
    assert_eq!((more.code, &more.json()["extra_cost"], &more.json()["best"]["cost"]), (0, &json!(1.0), &json!(7.0)));
    let none = run("explain", &line(), &["--without", "load"]);
    assert!(none.code == 1 && none.stdout.contains("is forbidden"), "{}", none.stdout);
    assert_eq!(run("explain", &line(), &["plan.txt", "--with", "(drive v d c)"]).code, 2);
}
