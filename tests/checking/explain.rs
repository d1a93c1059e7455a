//! `replan explain` on small plans whose structure is known.

use crate::common::{Run, Scratch, replan};
use serde_json::{Value, json};

fn explain(domain: &str, problem: &str, plan: &str, flags: &[&str]) -> Run {
    let scratch = Scratch::new();
    let domain = scratch.file("domain.pddl", format!("(define (domain d) {domain})"));
    let problem = scratch.file("problem.pddl", format!("(define (problem p) (:domain d) {problem})"));
    replan(&[&["explain", &domain, &problem, &scratch.file("plan", plan)], flags].concat())
}

fn document(domain: &str, problem: &str, plan: &str) -> Value {
    explain(domain, problem, plan, &["--format", "json"]).json()
}

const VANS: &str = "(:predicates (at ?v ?p) (road ?a ?b) (honked ?v))
    (:action move :parameters (?v ?a ?b) :precondition (and (at ?v ?a) (road ?a ?b))
      :effect (and (not (at ?v ?a)) (at ?v ?b)))
    (:action honk :parameters (?v) :effect (honked ?v))";
const TWO_VANS: &str =
    "(:objects u v s a b) (:init (at u s) (at v s) (road s a) (road a b)) (:goal (and (at u b) (at v a)))";
const TOUR: &str = "(move u s a) (honk v) (move v s a) (move u a b)";

#[test]
fn independent_steps_stay_unordered() {
    let found = explain(VANS, TWO_VANS, TOUR, &["--format", "json", "--after", "3"]).json();
    assert_eq!(found["orderings"], json!([{"from": 0, "to": 3}]));
    assert_eq!(found["layers"], json!([[0, 1, 2], [3]]));
    assert_eq!((&found["critical_path"], &found["idle_steps"]), (&json!([0, 3]), &json!([1])));
    assert_eq!(found["footprint"]["facts"], json!(["(at u a)", "(road a b)", "(at v a)"]));
    assert_eq!(found["links"][1], json!({"from": "init", "to": 0, "condition": "(road s a)"}));
    assert_eq!(found["links"][6], json!({"from": 3, "to": "goal", "condition": "(at u b)"}));
}

#[test]
fn links_cover_derived_inputs_idle_guards_and_numeric_contributors() {
    let domain = "(:predicates (wired) (powered) (wet) (fire) (on)) (:functions (charge))
        (:derived (powered) (wired))
        (:action wire :effect (wired))
        (:action dry :effect (not (wet)))
        (:action crank :effect (increase (charge) 1))
        (:action switch :precondition (and (powered) (>= (charge) 2)) :effect (and (on) (when (wet) (fire))))";
    let found = document(domain, "(:init (wet) (= (charge) 0)) (:goal (on))", "(wire) (dry) (crank) (crank) (switch)");
    let links = found["links"].as_array().unwrap();
    for link in [
        json!({"from": 0, "to": 4, "condition": "(wired)"}),
        json!({"from": 1, "to": 4, "condition": "(not (wet))", "role": "guard"}),
        json!({"from": "init", "to": 4, "condition": "(charge)"}),
        json!({"from": 2, "to": 4, "condition": "(charge)"}),
        json!({"from": 3, "to": 4, "condition": "(charge)"}),
    ] {
        assert!(links.contains(&link), "{link}");
    }
    assert_eq!(found["layers"], json!([[0, 1, 2, 3], [4]]));
}

const CELLAR: &str = "(:predicates (light) (mended))
    (:durative-action burn :parameters () :duration (= ?duration 5) :effect (and (at start (light)) (at end (not (light)))))
    (:durative-action mend :parameters () :duration (= ?duration 5) :condition (over all (light)) :effect (at end (mended)))";

#[test]
fn an_invariant_keeps_its_action_inside_its_supplier_even_at_the_same_instant() {
    for (plan, burn, mend) in [("0: (burn) [5] 0: (mend) [5]", 0, 1), ("0: (mend) [5] 0: (burn) [5]", 1, 0)] {
        let found = document(CELLAR, "(:init) (:goal (mended))", plan);
        let inside = json!([
            {"from": burn, "to": mend, "from_at": "start", "to_at": "start"},
            {"from": mend, "to": burn, "from_at": "end", "to_at": "end"},
        ]);
        assert_eq!(found["orderings"], inside);
        assert_eq!(
            (&found["links"][0]["role"], &found["links"][0]["to_at"]),
            (&json!("invariant"), &json!("over-all"))
        );
    }
}

#[test]
fn a_long_chain_reduces_to_its_neighbouring_pairs() {
    let domain = "(:predicates (at ?a) (seen ?a))
        (:action hop :parameters (?a ?b ?past) :precondition (and (at ?a) (seen ?past)) :effect (and (at ?b) (seen ?b)))";
    let objects: String = (0..=5000).map(|n| format!(" o{n}")).collect();
    let plan: String = (0..5000).map(|n| format!("(hop o{n} o{} o{})\n", n + 1, n / 3)).collect();
    let found = document(domain, &format!("(:objects{objects}) (:init (at o0) (seen o0)) (:goal (at o5000))"), &plan);
    assert_eq!(found["orderings"], (0..4999).map(|n| json!({"from": n, "to": n + 1})).collect::<Value>());
}

#[test]
fn every_format_draws_the_plan() {
    let show = |format| explain(VANS, TWO_VANS, TOUR, &["--format", format]).stdout;
    assert!(show("text").contains("step 4 (move u a b)\n  needs (at u a) from step 1\n"));
    assert!(show("dot").contains("n1 -> n4 [label=\"(at u a)\"];"));
    assert!(show("html").contains("aria-label=\"Causal graph\"") && !show("html").contains("Gantt chart"));
    let page = explain(CELLAR, "(:init) (:goal (mended))", "0: (burn) [5] 0: (mend) [5]", &["--format", "html"]).stdout;
    assert!(page.contains("Gantt chart") && !page.contains("src=") && !page.contains("href="));
    for format in ["text", "json", "dot", "html"] {
        assert_eq!(explain(CELLAR, "(:init) (:goal (and))", "", &["--format", format]).code, 0);
    }
}

#[test]
fn a_long_plan_is_grouped_by_resource_or_else_by_goal() {
    let problem =
        "(:objects u v s a) (:init (at u s) (at v s) (road s a) (road a s)) (:goal (and (at u a) (honked u)))";
    let rounds = |van: &str, count| format!("(move {van} s a) (move {van} a s) ").repeat(count);
    let show = |plan: &str, format| explain(VANS, problem, plan, &["--format", format]).stdout;

    let two = format!("{} {} (move u s a) (honk u)", rounds("u", 40), rounds("v", 2));
    let (page, dot) = (show(&two, "html"), show(&two, "dot"));
    assert!(page.contains("grouped by resource") && page.contains("<summary><b>v</b>: 4 steps</summary>"));
    assert!(page.contains("<b>u, part 2 of 2</b>: 41 steps"));
    assert!(dot.contains("label=\"v\"; n81; n82; n83; n84; }"), "{dot}");

    let page = show(&format!("{} (move u s a) (honk u)", rounds("u", 25)), "html");
    assert!(page.contains("<b>(at u a)</b>: 51 steps") && page.contains("<b>(honked u)</b>: 1 step<"));
}

#[test]
fn names_stay_text_in_drawings() {
    let problem = replan::Problem::parse(
        &replan::Source::new("d", format!("(define (domain d) {VANS})")),
        &replan::Source::new("p", "(define (problem p) (:domain d) (:objects a<b>&c) (:goal (honked a<b>&c)))"),
    );
    let problem = problem.unwrap();
    let causal = problem.explain(&replan::Plan::from_iter([replan::Step::new("honk", ["a<b>&c"])])).unwrap();
    for drawing in [replan::report::plan_html(&causal, "a<b>&c", 0), replan::report::plan_fragment(&causal)] {
        assert!(drawing.contains("a&lt;b&gt;&amp;c") && !drawing.contains("a<b>"));
    }
    assert!(replan::report::plan_dot(&causal).contains("a<b>&amp;c"));
}

#[test]
fn an_invalid_plan_gets_its_flaw_and_a_bad_step_count_an_error() {
    let run = explain(VANS, TWO_VANS, "(move u a b)", &[]);
    assert!(run.code == 1 && run.stdout.contains("needs (at u a), which is false"), "{}", run.stdout);
    assert_eq!(explain(VANS, TWO_VANS, TOUR, &["--after", "5"]).code, 2);
}
