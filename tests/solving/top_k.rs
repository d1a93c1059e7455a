//! Several plans for one task.

use super::strategies::{ROADS, ladder, planner, solved};
use crate::common::replan;
use crate::generated;
use replan::{Budget, Outcome, Plan, Planner, Quality, Search, Simulator, Solution, Stop, wire};
use std::collections::BTreeMap;
use std::time::Duration;

const COURIER: &str = include_str!("../../domains/courier.pddl");

fn multiset(plan: &Plan) -> Vec<String> {
    let mut steps = Vec::from_iter(plan.steps().iter().map(|step| format!("{} {:?}", step.action, step.args)));
    steps.sort();
    steps
}

/// The costs of all multisets of steps that make a plan within `most`, in order.
fn enumerate(planner: &Planner, most: f64) -> Vec<f64> {
    let (mut seen, mut stack) = (BTreeMap::new(), vec![Simulator::new(planner.problem().clone())]);
    let without_goal = {
        let mut problem = planner.problem().clone();
        problem.set_goal("(and)").unwrap();
        problem
    };
    while let Some(simulator) = stack.pop() {
        let plan = simulator.plan();
        let cost = without_goal.validate(&plan).cost().unwrap();
        if cost <= most {
            seen.extend(planner.problem().validate(&plan).is_valid().then(|| (multiset(&plan), cost)));
            stack.extend(simulator.applicable(&Budget::unlimited()).unwrap().iter().map(|step| {
                let mut next = simulator.clone();
                next.apply(step).unwrap();
                next
            }));
        }
    }
    let mut costs = Vec::from_iter(seen.into_values());
    costs.sort_by(f64::total_cmp);
    costs
}

/// After checking that the plans are valid, differ and come best first.
fn costs_of(planner: &Planner, best: &Solution) -> Vec<f64> {
    let distinct = BTreeMap::from_iter(best.all().map(|it| (multiset(&it.plan), ())));
    assert_eq!(distinct.len(), best.all().count());
    assert!(best.all().all(|it| planner.problem().validate(&it.plan).cost() == it.cost));
    let costs = Vec::from_iter(best.all().map(|it| it.cost.unwrap()));
    assert!(costs.is_sorted(), "{costs:?}");
    costs
}

#[test]
fn the_cheapest_plans_are_those_that_enumeration_finds() {
    let tasks = [(ROADS, ladder(3, "(at n2)")), (ROADS, ladder(2, "(and (seen f1) (seen n1))"))];
    for (domain, problem) in tasks {
        for search in [Search::AStar, Search::Patterns, Search::Symbolic] {
            let mut planner = planner(domain, &problem, |it| (it.search, it.top_k) = (search, 12));
            let best = solved(&mut planner, &Budget::unlimited());
            let costs = costs_of(&planner, &best);
            assert_eq!(costs, enumerate(&planner, costs[11])[..12], "{search}");
            assert!(best.all().all(|it| it.optimal == (it.cost == best.cost)));
        }
    }
}

#[test]
fn a_task_with_few_plans_gives_them_all_and_a_bound_on_cost_fewer() {
    let problem = "(define (problem p) (:domain roads) (:objects a b c) (:init (at a) (road a b) (road b c) (road a c)
        (= (length a b) 1) (= (length b c) 1) (= (length a c) 5)) (:goal (at c)) (:metric minimize (total-cost)))";
    for quality in [Quality::First, Quality::Optimal] {
        for (max_cost, expected) in [(None, &[2.0, 5.0][..]), (Some(4.0), &[2.0])] {
            let mut planner =
                planner(ROADS, problem, |it| (it.quality, it.top_k, it.max_cost) = (quality, 5, max_cost));
            let best = solved(&mut planner, &Budget::unlimited());
            assert_eq!(costs_of(&planner, &best), expected, "{quality:?}");
        }
    }
}

#[test]
fn plans_of_equal_cost_that_are_found_in_a_row_are_all_kept() {
    let domain = "(define (domain d) (:predicates (open)) (:functions (level))
      (:action fill :parameters (?tap) :precondition (open) :effect (and (not (open)) (increase (level) 1))))";
    let problem =
        "(define (problem p) (:domain d) (:objects a b c d e) (:init (open) (= (level) 0)) (:goal (> (level) 0)))";
    let mut planner = planner(domain, problem, |it| (it.quality, it.top_k) = (Quality::Optimal, 9));
    let best = solved(&mut planner, &Budget::unlimited());
    assert_eq!(costs_of(&planner, &best), [1.0; 5]);
}

/// So many lamps that cost nothing to switch, and a press that costs 1.
fn workshop(lamps: usize, top_k: usize, max_cost: Option<f64>) -> Planner {
    let domain = "(define (domain d) (:predicates (lit ?l) (pressed)) (:functions (total-cost))
      (:action on :parameters (?l) :precondition (not (lit ?l)) :effect (lit ?l))
      (:action off :parameters (?l) :precondition (lit ?l) :effect (not (lit ?l)))
      (:action press :effect (and (pressed) (increase (total-cost) 1))))";
    let objects = String::from_iter((0..lamps).map(|lamp| format!(" l{lamp}")));
    let problem = format!(
        "(define (problem p) (:domain d) (:objects{objects}) (:init (= (total-cost) 10)) (:goal (pressed))
          (:metric minimize (total-cost)))"
    );
    planner(domain, &problem, |it| (it.quality, it.top_k, it.max_cost) = (Quality::Optimal, top_k, max_cost))
}

#[test]
fn plans_of_equal_cost_go_round_free_cycles_as_little_as_they_can() {
    let best = solved(&mut workshop(2, 15, None), &Budget::unlimited());
    // With n switches of two lamps there are n + 1 multisets.
    let lengths = Vec::from_iter(best.all().map(|it| it.plan.steps().len()));
    assert_eq!(lengths, [1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 5]);
}

#[test]
fn a_bound_on_cost_ends_the_search_for_further_plans_and_admits_its_equal() {
    let mut planner = workshop(0, 10_000, Some(13.0));
    let best = solved(&mut planner, &Budget::unlimited());
    assert_eq!(costs_of(&planner, &best), [11.0, 12.0, 13.0]);
    assert!(planner.statistics().expanded < 10);
}

#[test]
fn a_limit_keeps_the_cheapest_plans_so_far() {
    let mut planner = workshop(3, 10_000, None);
    let outcome = planner.solve(&Budget::unlimited().with_work(3_000_000)).unwrap();
    let best = planner.statistics().unproved.as_ref().unwrap();
    assert!(outcome.solution().is_none() && best.optimal && best.alternatives.len() > 10);
}

#[test]
fn a_time_limit_holds_while_plans_keep_coming() {
    let outcome = workshop(1, 10_000, None).solve(&Budget::unlimited().with_time(Duration::from_millis(50))).unwrap();
    assert_eq!(outcome, Outcome::Stopped(Stop::Time));
}

#[test]
fn json_keeps_the_first_plans_when_the_links_of_the_others_do_not_fit() {
    let mut planner = workshop(1, 300, None);
    let outcome = planner.solve(&Budget::unlimited()).unwrap();
    let budget = Budget::unlimited().with_memory(20_000);
    let text = wire::outcome_json_within(planner.problem(), &outcome, planner.statistics(), planner.options(), &budget);
    let document: serde_json::Value = serde_json::from_str(&text.unwrap()).unwrap();
    assert_eq!((document["status"].as_str(), document["reason"].as_str()), (Some("stopped"), Some("memory")));
    assert!((2..300).contains(&document["plans"].as_array().unwrap().len()));
}

#[test]
fn plans_that_need_not_be_optimal_differ_in_a_fifth_of_their_steps() {
    let mut planner = planner(COURIER, &generated::courier(12, 3, 6), |it| it.top_k = 4);
    let best = solved(&mut planner, &Budget::unlimited());
    assert_eq!(costs_of(&planner, &best).len(), 4);
    for (at, one) in best.all().enumerate() {
        assert!(best.all().take(at).all(|other| 5 * one.plan.distance(&other.plan) > best.plan.steps().len()));
    }
    let repair = planner.repair(&best.plan, &Default::default(), &Budget::unlimited());
    assert!(repair.unwrap_err().to_string().contains("a repair gives one plan"));
}

#[test]
fn the_command_lists_durative_plans_and_refuses_what_holds_only_one() {
    let solve =
        |flags: &[&str]| replan(&[&["solve", "domains/foundry.pddl", "problems/foundry-large.pddl"], flags].concat());
    let answer = solve(&["--top-k", "2", "--format", "json"]).json();
    assert_eq!((answer["plans"].as_array().unwrap().len(), &answer["plans"][0]["steps"]), (2, &answer["steps"]));
    let text = solve(&["--top-k", "2"]);
    assert!(text.stdout.contains("\n; plan 2\n") && text.stderr.contains("found 2 of 2 plans\n"));
    assert!(solve(&["--top-k", "2", "--format", "csv"]).stderr.contains("holds only one plan"));
    assert!(solve(&["--top-k", "0"]).stderr.contains("must be 1 to 10000, not 0"));
}
