//! `report::repair_html` on small repairs whose changes are known.

use replan::repair::RepairOptions;
use replan::report::{DroppedGoal, FrontPoint, RepairContext, repair_html};
use replan::{Budget, Plan, Planner, Problem, Source};

const SHOP: &str = "(:predicates (free ?m) (can ?j ?m) (done ?j))
    (:durative-action work :parameters (?j ?m) :duration (= ?duration 5)
      :condition (and (at start (free ?m)) (at start (can ?j ?m)))
      :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (done ?j))))";

fn page(domain: &str, problem: &str, old: &str, context: &RepairContext) -> String {
    let domain = Source::new("domain", format!("(define (domain d) {domain})"));
    let problem = Source::new("problem", format!("(define (problem p) (:domain d) {problem})"));
    let (problem, old) = (Problem::parse(&domain, &problem).unwrap(), Plan::parse(&Source::new("plan", old)).unwrap());
    let repair = Planner::new(problem.clone()).repair(&old, &RepairOptions::default(), &Budget::unlimited()).unwrap();
    repair_html(&problem, &old, &repair, context)
}

fn assert_has(page: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(page.contains(part), "{part}\n{page}"));
}

#[test]
fn it_shows_the_break_and_the_changes_on_the_readers_clock() {
    let problem =
        "(:objects a<b> c m n) (:init (free m) (free n) (can a<b> n) (can c m)) (:goal (and (done a<b>) (done c)))";
    let mut context = RepairContext::default();
    (context.clock, context.old_numbers) = (300.0, vec![41, 42]);
    context.front = vec![FrontPoint::new(11.0, 2, false), FrontPoint::new(5.0, 4, true)];
    context.dropped = vec![DroppedGoal::new("(done <z>)", "no machine can do it", true)];
    let page = page(SHOP, problem, "0: (work a<b> m) [5] 6: (work c m) [5]", &context);
    assert_has(
        &page,
        &[
            "<b>41 (work a&lt;b&gt; m)</b>, 300 to 305, needs (can a&lt;b&gt; m), which is false",
            "It breaks 1 step, and reaches 1 more",
            "42 (work c m), old: 306 to 311",
            "takes (done a&lt;b&gt;) from m",
            "m old</text>",
            "n new</text>",
            "from scratch",
            "(done &lt;z&gt;)</th><td>no machine can do it</td><td>proved",
        ],
    );
    assert!(["a<b>", "<z>", "src=", "href=", "NaN"].iter().all(|text| !page.contains(text)));
}

#[test]
fn it_shows_plans_without_times_empty_plans_and_failures() {
    let context = &RepairContext::default();
    let lamp = "(:predicates (wired) (lit)) (:action wire :effect (wired)) (:action switch :precondition (wired) :effect (lit))";
    assert_has(
        &page(lamp, "(:goal (lit))", "(switch)", context),
        &["counts steps", "1 (switch), new: position 2<", "Added"],
    );
    assert_has(&page(lamp, "(:goal (and))", "", context), &["still valid", "No step is added"]);
    let lost = page(SHOP, "(:objects a) (:goal (done a))", "0: (work a m) [5]", context);
    assert_has(&lost, &["There is no repair", "an object that is gone", "the goal needs (done a)", "m old</text>"]);
}
