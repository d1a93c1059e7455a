//! What each objective makes of cancelled goals and dear plans, and of random fleets that are under way.

use super::steadiness::balanced;
use crate::random::{Text, seeds};
use replan::repair::{Repair, RepairOptions};
use replan::{Budget, Plan, Planner, Problem, Progress, Quality, Source};
use std::sync::Mutex;

const ERRANDS: &str = "(define (domain errands) (:predicates (at ?p) (road ?a ?b) (shop ?x ?p) (has ?x) (hand-free))
    (:functions (total-cost) (toll ?a ?b))
    (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
      :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (toll ?a ?b))))
    (:action buy :parameters (?x ?p) :precondition (and (at ?p) (shop ?x ?p)) :effect (and (has ?x) (increase (total-cost) 1))))";
const PLAN: &str =
    "(go home park) (go park home) (go home isle) (buy milk isle) (go isle home) (go home town) (buy bread town)";

fn errands() -> Planner {
    let roads = ["home park", "park home", "home isle", "isle home", "home town", "park town"];
    let roads = String::from_iter(roads.map(|it| format!("(road {it}) (= (toll {it}) 2) ")));
    let problem = format!(
        "(define (problem p) (:domain errands) (:objects home park isle town milk bread)
          (:init (at home) (shop milk isle) (shop bread town) {roads})
          (:goal (and (has milk) (has bread))) (:metric minimize (total-cost)))"
    );
    Planner::new(Problem::parse(&Source::new("domain", ERRANDS), &Source::new("problem", problem)).unwrap())
}

fn plan(text: &str) -> Plan {
    Plan::parse(&Source::new("plan", text.replace(") (", ")\n("))).unwrap()
}

fn repaired(planner: &mut Planner, options: &RepairOptions) -> Repair {
    planner.repair(&plan(PLAN), options, &Budget::unlimited()).unwrap()
}

fn steps(repair: Repair) -> Plan {
    repair.outcome.into_solution().unwrap().plan
}

#[test]
fn the_round_trip_for_a_cancelled_goal_goes_and_another_stays() {
    let expected = plan("(go home park) (go park home) (go home town) (buy bread town)");
    let edits: [fn(&mut Problem); 2] =
        [|it| it.remove_goal("(has milk)").unwrap(), |it| it.remove_objects_with_goals(&["milk"]).unwrap()];
    for edit in edits {
        let mut planner = errands();
        edit(planner.problem_mut());
        assert_eq!(steps(repaired(&mut planner, &RepairOptions::default())), expected);
        assert_eq!(steps(repaired(&mut planner, &balanced())), plan("(go home town) (buy bread town)"));
    }
    let mut planner = errands();
    planner.options_mut().partial = true;
    planner.problem_mut().set_fact("(shop milk isle)", false).unwrap();
    assert_eq!(steps(repaired(&mut planner, &RepairOptions::default())), expected);
    let (mut planner, mut options) = (errands(), RepairOptions::default());
    planner.problem_mut().remove_goal("(has milk)").unwrap();
    options.keep_idle = true;
    assert_eq!(repaired(&mut planner, &options).distance, Some(0));
}

#[test]
fn a_dear_road_is_left_at_the_default_price_and_kept_at_a_high_one() {
    let mut planner = errands();
    planner.problem_mut().set_value("(toll home town)", 90.0).unwrap();
    let kept = repaired(&mut planner, &RepairOptions::default());
    assert_eq!(kept.distance, Some(0));
    let advice = planner.cheaper_nearby(&plan(PLAN), &kept, &RepairOptions::default(), &Budget::unlimited()).unwrap();
    assert_eq!(advice.unwrap().solution.cost, Some(10.0));
    let mut options = balanced();
    assert_eq!(repaired(&mut planner, &options).outcome.solution().unwrap().cost, Some(10.0));
    options.change_cost = Some(100.0);
    assert_eq!(repaired(&mut planner, &options).distance, Some(0));
}

#[test]
fn the_balanced_objective_keeps_a_step_only_if_told_to() {
    let (mut planner, mut options) = (errands(), balanced());
    planner.problem_mut().remove_goal("(has milk)").unwrap();
    options.own = Some(vec![3]);
    assert!(steps(repaired(&mut planner, &options)).to_string().contains("(buy milk isle)"));
    (options.own, options.keep) = (None, vec![plan(PLAN).steps()[3].clone()]);
    assert!(steps(repaired(&mut planner, &options)).to_string().contains("(buy milk isle)"));
}

/// The plan stops halfway, with steps running if it has times. Then an order is cancelled and another arrives.
#[test]
fn random_fleets_are_mended_on_the_way_and_an_anytime_repair_only_gains() {
    let (budget, mut reinserted) = (Budget::unlimited().with_work(100_000_000), 0);
    for seed in seeds(24) {
        let text = Text::jobs(seed, seed % 3 > 0, 7);
        let mut problem =
            Problem::parse(&Source::new("domain", &text.domain), &Source::new("problem", &text.problem)).unwrap();
        problem.remove_goal("(done o6)").unwrap();
        let mut planner = Planner::new(problem);
        let Some(old) = planner.solve(&budget).unwrap().into_solution() else { continue };
        let rest = planner.problem_mut().advance(&old.plan, old.plan.steps().len() / 3).unwrap();
        planner.problem_mut().remove_goal("(done o5)").unwrap();
        planner.problem_mut().add_goal("(done o6)").unwrap();
        let is_solvable = planner.solve(&budget).unwrap().solution().is_some();
        let nearest = planner.repair(&rest, &RepairOptions::default(), &budget).unwrap();
        assert!(!is_solvable || nearest.distance.is_some(), "seed {seed}: {:?}", nearest.outcome);
        let (heard, mut options) = (Mutex::new(Vec::new()), balanced());
        (planner.options_mut().quality, options.shift_cost) = (Quality::Anytime, Some(0.0));
        let hear = |progress: Progress| {
            if let Progress::Improved(it) = progress {
                heard.lock().unwrap().push(it.clone());
            }
        };
        let repair =
            planner.repair_observed(&rest, &options, &Budget::unlimited().with_work(20_000_000), &hear).unwrap();
        let heard = heard.into_inner().unwrap();
        assert_eq!(repair.outcome.solution(), heard.last(), "seed {seed}");
        assert!(heard.iter().all(|it| planner.problem().validate(&it.plan).is_valid()), "seed {seed}");
        let price = repair.prices.unwrap().0;
        let totals = Vec::from_iter(heard.iter().map(|it| it.cost.unwrap() + price * rest.distance(&it.plan) as f64));
        assert!(totals.is_sorted_by(|first, next| *next <= first + 1e-6), "seed {seed}: {totals:?}");
        reinserted += usize::from(text.domain.contains("durative") && repair.statistics.search == Some("reinsertion"));
    }
    assert!(reinserted > 8, "{reinserted}");
}
