//! Plans for as many goals as can be met.

use super::small::{Small, members};
use super::steadiness::{balanced, fleet, solved};
use crate::random::seeds;
use replan::repair::RepairOptions;
use replan::{Budget, ErrorKind, Quality};

#[test]
fn the_goals_that_are_met_weigh_as_much_as_brute_force_finds() {
    let (budget, mut conflicts) = (Budget::unlimited(), 0);
    for seed in seeds(200) {
        let (mut task, mut rng) = (Small::new(seed), fastrand::Rng::with_seed(seed));
        task.goal |= rng.u32(..32);
        let (mut planner, priorities) = (task.planner(), [(); 5].map(|()| f64::from(rng.u8(1..5))));
        let weight = |set: u32| members(set & task.goal).map(|fact| priorities[fact as usize]).sum::<f64>();
        let options = planner.options_mut();
        options.partial = true;
        options.priorities = members(task.goal).map(|it| (format!("( F{it})"), priorities[it as usize])).collect();
        let mut free = if seed % 2 == 0 { balanced() } else { RepairOptions::default() };
        free.own = Some(Vec::new());
        let repaired = planner.repair(&task.old_plan(), &free, &budget).unwrap().outcome;
        planner.options_mut().quality = if seed % 3 == 0 { Quality::Optimal } else { Quality::First };
        let states = task.reachable_states();
        for outcome in [repaired, planner.solve(&budget).unwrap()] {
            let solution = outcome.into_solution().unwrap();
            let is_kept = |fact: &u32| solution.dropped.iter().all(|it| it.goal != format!("(f{fact})"));
            let kept = members(task.goal).filter(is_kept).map(|fact| 1 << fact).sum();
            assert_eq!(weight(kept), states.iter().map(|&state| weight(state)).fold(0.0, f64::max), "seed {seed}");
            assert!(solution.problem(planner.problem()).validate(&solution.plan).is_valid(), "seed {seed}");
            assert!(solution.dropped.iter().all(|it| it.proved), "seed {seed}: {:?}", solution.dropped);
            conflicts += solution.dropped.iter().filter(|it| it.reason.contains("as well as")).count();
        }
    }
    assert!(conflicts > 20, "{conflicts}");
}

#[test]
fn a_dead_van_loses_only_the_parcel_on_board() {
    let mut planner = fleet(2, 12, None);
    let plan = solved(&mut planner).plan;
    let load = plan.steps().iter().find(|step| step.action == "load").unwrap().clone();
    let rest = planner.problem_mut().advance_to(&plan, load.time.unwrap() + 0.5).unwrap();
    planner.problem_mut().set_fact(&format!("(works {})", load.args[0]), false).unwrap();
    assert!(planner.repair(&rest, &balanced(), &Budget::unlimited()).unwrap().outcome.solution().is_none());
    planner.options_mut().partial = true;
    let solution = planner.repair(&rest, &balanced(), &Budget::unlimited()).unwrap().outcome.into_solution().unwrap();
    let [dropped] = &solution.dropped[..] else { panic!("{:?}", solution.dropped) };
    assert_eq!((&dropped.goal, dropped.proved), (&format!("(done {})", load.args[1]), true));
    assert!(dropped.reason.contains("unreachable"), "{}", dropped.reason);
}

#[test]
fn where_time_is_short_the_urgent_order_is_served_and_the_loss_is_not_called_proved() {
    let mut planner = fleet(1, 14, Some(45.0));
    let options = planner.options_mut();
    (options.partial, options.priorities) = (true, vec![("(done o5)".into(), 20.0)]);
    let solution = planner.solve(&Budget::unlimited().with_work(20_000_000)).unwrap().into_solution().unwrap();
    assert!((1..12).contains(&solution.dropped.len()), "{:?}", solution.dropped);
    assert!(solution.dropped.iter().all(|it| it.goal != "(done o5)" && !it.proved), "{:?}", solution.dropped);
    assert!(solution.problem(planner.problem()).validate(&solution.plan).is_valid());
}

#[test]
fn a_deadline_that_is_too_near_is_proved_while_a_van_is_on_the_road() {
    for (closing, lost) in [(2.5, 2), (60.0, 0)] {
        let mut planner = fleet(1, 2, Some(closing));
        let begun = replan::Source::new("plan", "0: (drive v0 p0 p5) [3]");
        let rest = planner.problem_mut().advance_to(&replan::Plan::parse(&begun).unwrap(), 1.0).unwrap();
        planner.options_mut().partial = true;
        let repair = planner.repair(&rest, &balanced(), &Budget::unlimited()).unwrap();
        let dropped = repair.outcome.into_solution().unwrap().dropped;
        assert!(dropped.len() == lost && dropped.iter().all(|it| it.proved), "{dropped:?}");
    }
}

#[test]
fn a_priority_must_be_positive_and_name_a_goal() {
    for (goal, priority, kind) in
        [("(done o0)", 0.0, ErrorKind::InvalidValue), ("(works v0)", 2.0, ErrorKind::UnknownName)]
    {
        let mut planner = fleet(1, 2, None);
        (planner.options_mut().partial, planner.options_mut().priorities) = (true, vec![(goal.into(), priority)]);
        assert_eq!(planner.solve(&Budget::unlimited()).unwrap_err().kind(), kind);
    }
}
