//! `report::repair_html` on small repairs whose changes are known.

use replan::repair::RepairOptions;
use replan::report::repair_html;
use replan::wire::RepairExtras;
use replan::{Budget, Plan, Planner, Problem, Source};

const SHOP: &str = "(:predicates (free ?m) (can ?j ?m) (done ?j))
    (:durative-action work :parameters (?j ?m) :duration (= ?duration 5)
      :condition (and (at start (free ?m)) (at start (can ?j ?m)))
      :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (done ?j))))";

fn planner(domain: &str, problem: &str) -> Planner {
    let domain = Source::new("domain", format!("(define (domain d) {domain})"));
    let problem = Source::new("problem", format!("(define (problem p) (:domain d) {problem})"));
    Planner::new(Problem::parse(&domain, &problem).unwrap())
}

fn page(mut planner: Planner, old: &str) -> String {
    let (old, options, budget) =
        (Plan::parse(&Source::new("plan", old)).unwrap(), RepairOptions::default(), Budget::unlimited());
    let (repair, mut extras) = (planner.repair(&old, &options, &budget).unwrap(), RepairExtras::default());
    extras.front = Some(planner.front(&old, &repair, &options, &budget).unwrap());
    repair_html(planner.problem(), &old, &repair, &extras)
}

fn assert_has(page: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(page.contains(part), "{part}\n{page}"));
}

#[test]
fn it_shows_the_break_and_the_changes_on_the_readers_clock() {
    let problem = "(:objects a<b> c <z> m n) (:init (free m) (free n) (can a<b> n) (can c m))
        (:goal (and (done a<b>) (done c) (done <z>)))";
    let mut planner = planner(SHOP, problem);
    planner.problem_mut().advance_to(&Plan::default(), 300.0).unwrap();
    planner.options_mut().partial = true;
    let page = page(planner, "0: (work a<b> m) [5] 6: (work c m) [5]");
    assert_has(
        &page,
        &[
            "<b>1 (work a&lt;b&gt; m)</b>, 300 to 305, needs (can a&lt;b&gt; m), which is false",
            "It breaks 1 step, and reaches 1 more",
            "2 (work c m), old: 306 to 311",
            "takes (done a&lt;b&gt;) from m",
            "m old</text>",
            "n new</text>",
            "from scratch",
            "(done &lt;z&gt;)</th><td>",
            "<td>proved",
        ],
    );
    assert!(["a<b>", "<z>", "src=", "href=", "NaN"].iter().all(|text| !page.contains(text)));
}

#[test]
fn it_shows_plans_without_times_empty_plans_and_failures() {
    let lamp = "(:predicates (wired) (lit)) (:action wire :effect (wired)) (:action switch :precondition (wired) :effect (lit))";
    assert_has(
        &page(planner(lamp, "(:goal (lit))"), "(switch)"),
        &["counts steps", "1 (switch), new: position 2<", "Added"],
    );
    assert_has(&page(planner(lamp, "(:goal (and))"), ""), &["still valid", "No step is added"]);
    let lost = page(planner(SHOP, "(:objects a) (:goal (done a))"), "0: (work a m) [5]");
    assert_has(&lost, &["There is no repair", "an object that is gone", "the goal needs (done a)", "m old</text>"]);
}
