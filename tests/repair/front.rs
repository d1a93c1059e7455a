//! The front, and the best repair by each objective, against brute force.

use super::small::Small;
use crate::random::seeds;
use replan::repair::{RepairObjective, RepairOptions};
use replan::{Budget, Outcome};

/// Every plan counts, whatever its steps are for.
fn unfettered() -> RepairOptions {
    let mut options = RepairOptions::default();
    (options.own, options.keep_idle) = (Some(Vec::new()), true);
    options
}

#[test]
fn the_front_is_that_of_brute_force() {
    let (budget, mut long_fronts) = (Budget::unlimited(), 0);
    for seed in seeds(150) {
        let task = Small::new(seed);
        let (mut planner, old, expected) = (task.planner(), task.old_plan(), task.front());
        let repair = planner.repair(&old, &unfettered(), &budget).unwrap();
        assert_eq!(matches!(repair.outcome, Outcome::Unsolvable(_)), expected.is_empty(), "seed {seed}");
        let front = planner.front(&old, &repair, &unfettered(), &budget).unwrap();
        let found = Vec::from_iter(front.points.iter().map(|it| (it.distance, it.solution.cost.unwrap())));
        assert_eq!(found, expected, "seed {seed}");
        assert_eq!((front.complete, front.scratch.is_some()), (!found.is_empty(), !found.is_empty()), "seed {seed}");
        for point in &front.points {
            assert_eq!(planner.problem().validate(&point.solution.plan).cost(), point.solution.cost);
            assert_eq!(old.distance(&point.solution.plan), point.distance);
        }
        long_fronts += usize::from(found.len() > 2);
    }
    assert!(long_fronts > 5, "{long_fronts}");
}

#[test]
fn each_objective_takes_its_best_point_of_the_front() {
    let budget = Budget::unlimited();
    for seed in seeds(150) {
        let task = Small::new(seed);
        let (mut planner, old, front) = (task.planner(), task.old_plan(), task.front());
        let mut point = |options: &RepairOptions| {
            let repair = planner.repair(&old, options, &budget).unwrap();
            repair.distance.zip(repair.outcome.solution().and_then(|it| it.cost))
        };
        assert_eq!(point(&unfettered()), front.first().copied(), "seed {seed}");
        let (mut options, price) = (unfettered(), [0.5, 2.0, 7.0][seed as usize % 3]);
        (options.objective, options.change_cost) = (RepairObjective::Balanced, Some(price));
        options.max_distance = (seed % 2 == 0).then_some(2);
        let total = |(distance, cost): (usize, f64)| cost + price * distance as f64;
        let allowed = front.iter().copied().filter(|it| options.max_distance.is_none_or(|most| it.0 <= most));
        assert_eq!(point(&options).map(total), allowed.map(total).reduce(f64::min), "seed {seed}");
    }
}
