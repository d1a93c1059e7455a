//! Optimal planning: exact costs, refusals and limits. `src/engine/planner/halves` compares it with brute force.

use crate::generated;
use replan::{Budget, Error, Outcome, Planner, Problem, Quality, Search, Source, Stop};

fn planner(domain: &str, problem: &str) -> Planner {
    let problem = Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem)).unwrap();
    let mut planner = Planner::new(problem);
    planner.options_mut().quality = Quality::Optimal;
    planner
}

/// A task with the facts `(a)` to `(c)`, the goal `(done)`, and `(level)` at 3.
fn solve(actions: &[String], metric: &str) -> Result<Outcome, Error> {
    let domain = format!(
        "(define (domain d) (:predicates (a) (b) (c) (done)) (:functions (level) (total-cost)) {})",
        actions.join(" ")
    );
    let problem = format!("(define (problem p) (:domain d) (:init (= (level) 3)) (:goal (done)) (:metric {metric}))");
    planner(&domain, &problem).solve(&Budget::unlimited())
}

fn action(name: &str, precondition: &str, effect: &str, cost: &str) -> String {
    format!("(:action {name} :precondition (and {precondition}) :effect (and {effect} (increase (total-cost) {cost})))")
}

const CHEAPEST: &str = "minimize (total-cost)";

fn steps(actions: &[String]) -> String {
    let outcome = solve(actions, CHEAPEST).unwrap();
    let solution = outcome.solution().unwrap();
    assert!(solution.optimal);
    solution.plan.steps().iter().map(|step| &*step.action).collect::<Vec<_>>().join(" ")
}

fn refusal(actions: &[String], metric: &str) -> String {
    let message = solve(actions, metric).unwrap_err().to_string();
    assert!(message.contains("cannot promise an optimal plan"), "{message}");
    message
}

#[test]
fn the_least_difference_in_cost_decides() {
    let races = [
        ("0", "0.000000001", "0.000000002", "0"),
        ("0.1", "0.2", "0.3000001", "0.2999999"),
        ("(/ 1 3)", "(/ 1 3)", "0.66666667", "0.66666666"),
        ("1", "1000000000000000", "1000000000000002", "1000000000000000"),
        ("1e30", "1e30", "2.00001e30", "1.99999e30"),
    ];
    for (first, second, dearer, cheaper) in races {
        let with_direct = |cost| {
            let ways =
                [("direct", "", "(done)", cost), ("first", "", "(a)", first), ("second", "(a)", "(done)", second)];
            steps(&ways.map(|(name, precondition, effect, cost)| action(name, precondition, effect, cost)))
        };
        assert_eq!(with_direct(dearer), "first second", "against {dearer}");
        assert_eq!(with_direct(cheaper), "direct", "against {cheaper}");
    }
}

#[test]
fn a_cost_may_depend_on_the_state() {
    let lighten = action("lighten", "(>= (level) 1)", "(decrease (level) 1)", "1");
    let carry = action("carry", "", "(done)", "(* (level) (level))");
    let lightened = steps(&[lighten, carry]);
    assert!(lightened.starts_with("lighten lighten"), "{lightened}");
    let toll = action("cross", "", "(done) (when (not (a)) (increase (total-cost) 5))", "1");
    assert_eq!(steps(&[toll, action("pass", "", "(a)", "2")]), "pass cross");
}

#[test]
fn endless_free_steps_do_not_hide_the_goal() {
    let drift = action("drift", "", "(increase (level) 1)", "0");
    let plan = steps(&[action("finish", "(>= (level) 5)", "(done)", "0"), drift]);
    assert_eq!(plan, "drift drift finish");
}

#[test]
fn a_step_that_improves_the_metric_is_refused_by_name() {
    let finish = action("finish", "", "(done)", "1");
    assert!(refusal(&[finish.clone(), action("rebate", "", "(a)", "-1")], CHEAPEST).contains("(rebate)"));
    assert!(refusal(&[finish], "maximize (total-cost)").contains("(finish)"));
}

#[test]
fn a_gain_beyond_the_first_goal_is_refused_too() {
    let actions = [
        action("finish", "", "(done)", "1"),
        action("sink", "(done) (not (a))", "(a) (decrease (level) 100)", "1"),
        action("cash", "(a) (not (b))", "(b)", "(level)"),
    ];
    assert!(refusal(&actions, CHEAPEST).contains("(cash) has a negative cost"));
}

#[test]
fn a_cost_that_only_seems_able_to_go_negative_is_accepted() {
    let sink = action("sink", "(not (a))", "(a) (decrease (level) 2)", "1");
    assert_eq!(steps(&[sink, action("finish", "", "(done)", "(level)")]), "sink finish");
}

#[test]
fn a_metric_of_the_final_state_is_refused() {
    let actions = [action("finish", "", "(done) (assign (level) 1)", "1")];
    assert!(refusal(&actions, "minimize (level)").contains("final state"));
}

#[test]
fn a_task_with_time_is_refused() {
    let mut foundry =
        planner(include_str!("../../domains/foundry.pddl"), include_str!("../../problems/foundry-small.pddl"));
    assert!(foundry.solve(&Budget::unlimited()).unwrap_err().to_string().contains("durative"));
}

fn courier(places: usize, vans: usize, parcels: usize) -> Planner {
    planner(include_str!("../../domains/courier.pddl"), &generated::courier(places, vans, parcels))
}

#[test]
fn interchangeable_objects_are_searched_once() {
    let mut shuttle = courier(6, 1, 24);
    let parcels: Vec<String> = (0..24).map(|parcel| format!("(at p{parcel} l1)")).collect();
    let problem = shuttle.problem_mut();
    for fact in problem.facts().filter(|fact| fact.starts_with("(at ")).collect::<Vec<_>>() {
        problem.set_fact(&fact, false).unwrap();
        problem.set_fact(&format!("{} l0)", fact.rsplit_once(' ').unwrap().0), true).unwrap();
    }
    problem.set_goal(&format!("(and (at v0 l0) {})", parcels.join(" "))).unwrap();
    let outcome = shuttle.solve(&Budget::unlimited().with_work(2_000_000_000)).unwrap();
    assert_eq!(outcome.solution().and_then(|solution| solution.cost), Some(50.0), "{outcome:?}");
}

#[test]
fn the_seed_does_not_change_the_cost() {
    let costs = [0, 1, 2].map(|seed| {
        let mut planner = courier(9, 2, 4);
        planner.options_mut().seed = seed;
        planner.solve(&Budget::unlimited()).unwrap().solution().unwrap().cost
    });
    assert_eq!(costs, [costs[0]; 3]);
}

#[test]
fn a_limit_leaves_the_best_plan_and_a_bound_below_it() {
    let mut hard = courier(14, 2, 12);
    assert_eq!(hard.solve(&Budget::unlimited().with_work(400_000_000)).unwrap(), Outcome::Stopped(Stop::Work));
    let (best, bound) = (hard.statistics().unproved.clone().unwrap(), hard.statistics().bound.unwrap());
    assert_eq!((hard.problem().validate(&best.plan).cost(), best.optimal), (best.cost, false));
    assert!(bound >= 20.0 && bound < best.cost.unwrap(), "{bound} {best:?}");
}

#[test]
fn symbolic_search_proves_what_a_star_does() {
    let domain = include_str!("../../domains/courier.pddl");
    let with_free_steps = domain.replace("(total-cost) 1)", "(total-cost) 0)");
    let with_fractions = domain.replace("(total-cost) 1)", "(total-cost) 0.25)");
    for domain in [domain, &with_free_steps, &with_fractions] {
        for (places, vans, parcels) in [(6, 1, 1), (6, 1, 4), (7, 2, 3), (9, 2, 4)] {
            let costs = [Search::LmCut, Search::Symbolic].map(|search| {
                let mut planner = planner(domain, &generated::courier(places, vans, parcels));
                planner.options_mut().search = search;
                planner.solve(&Budget::unlimited()).unwrap().solution().unwrap().cost
            });
            assert_eq!(costs[0], costs[1], "{places} {vans} {parcels}\n{domain}");
        }
    }
}

#[test]
fn work_and_cancellation_stop_a_hard_task() {
    let mut hard = courier(30, 3, 20);
    assert_eq!(hard.solve(&Budget::unlimited().with_work(50_000_000)).unwrap(), Outcome::Stopped(Stop::Work));
    let budget = Budget::unlimited();
    let cancel = |progress: replan::Progress| {
        if matches!(progress, replan::Progress::Searching { expanded: 50.., .. }) {
            budget.canceller().cancel();
        }
    };
    assert_eq!(hard.solve_observed(&budget, &cancel).unwrap(), Outcome::Stopped(Stop::Cancelled));
}
