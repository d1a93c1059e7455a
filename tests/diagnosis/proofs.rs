//! Proofs for tasks with too many states to visit, and for tasks with time.

use super::{jobs, parse, reason};
use replan::{Budget, ErrorKind, Options, Outcome, Planner, Problem, Quality, Stop};

fn prover(problem: Problem) -> Option<&'static str> {
    let mut planner = Planner::new(problem);
    let outcome = planner.solve(&Budget::unlimited().with_work(3_000_000_000)).unwrap();
    assert!(matches!(outcome, Outcome::Unsolvable(_)), "{outcome:?}");
    planner.statistics().search
}

/// One guest more than there are seats.
fn seating(seats: usize) -> Problem {
    let domain = "(:requirements :typing) (:types guest seat) (:predicates (free ?s - seat) (seated ?g - guest))
        (:action sit :parameters (?g - guest ?s - seat) :precondition (free ?s) :effect (and (not (free ?s)) (seated ?g)))";
    let each = |count: usize, before: &str, after: &str| {
        String::from_iter((0..count).map(|at| format!("{before}{at}{after} ")))
    };
    let objects = format!("{} - guest {} - seat", each(seats + 1, "g", ""), each(seats, "s", ""));
    let (init, goal) = (each(seats, "(free s", ")"), each(seats + 1, "(seated g", ")"));
    parse(domain, &format!("(:objects {objects}) (:init {init}) (:goal (and {goal}))"))
}

#[test]
fn counting_refutes_what_no_search_could_exhaust() {
    assert_eq!(prover(seating(30)), Some("potentials"));
}

#[test]
fn a_limit_leaves_the_goals_that_were_reached_and_a_bound() {
    let mut planner = Planner::new(seating(30));
    assert_eq!(planner.solve(&Budget::unlimited().with_work(20_000_000)).unwrap(), Outcome::Stopped(Stop::Work));
    let statistics = planner.statistics();
    assert_eq!((statistics.reached_goals.len() + statistics.unreached_goals.len(), statistics.bound), (31, Some(31.0)));
    assert!((25..=30).contains(&statistics.reached_goals.len()), "{statistics:?}");
}

#[test]
fn deadlines_that_cannot_both_be_met_are_refuted() {
    assert_eq!(reason(&jobs([7, 9])), "the goals (done x) and (done y) cannot hold together");
    assert!(jobs([7, 11]).solve().unwrap().solution().is_some());
}

#[test]
fn a_task_that_needs_simultaneous_ends_or_self_overlap_is_not_refuted() {
    let mutual = "(:predicates (p) (q) (a) (b))
        (:durative-action one :duration (= ?duration 1) :condition (over all (p)) :effect (and (at end (not (q))) (at end (a))))
        (:durative-action two :duration (= ?duration 1) :condition (over all (q)) :effect (and (at end (not (p))) (at end (b))))";
    let twice = "(:predicates (open)) (:functions (n))
        (:durative-action fill :duration (= ?duration 5) :condition (at start (open)) :effect (at end (increase (n) 1)))";
    let tasks = [
        parse(mutual, "(:init (p) (q)) (:goal (and (a) (b)))"),
        parse(twice, "(:init (open) (= (n) 0) (at 1 (not (open)))) (:goal (>= (n) 3))"),
    ];
    for task in tasks {
        let outcome = Planner::new(task).solve(&Budget::unlimited().with_work(500_000_000)).unwrap();
        assert!(!matches!(outcome, Outcome::Unsolvable(_)), "{outcome:?}");
    }
}

#[test]
fn a_value_that_comes_from_a_duration_lets_later_steps_run() {
    let domain = "(:predicates (done)) (:functions (log) (total-cost))
        (:durative-action begin :duration (and (>= ?duration 1) (<= ?duration 2)) :effect (at end (assign (log) ?duration)))
        (:durative-action cheap :duration (= ?duration 1) :effect (and (at end (increase (log) 1)) (at end (done))))
        (:durative-action dear :duration (= ?duration 1) :effect (and (at end (increase (total-cost) 9)) (at end (done))))";
    let mut planner = Planner::new(parse(domain, "(:goal (done)) (:metric minimize (total-cost))"));
    planner.options_mut().quality = Quality::Optimal;
    let outcome = planner.solve(&Budget::unlimited().with_work(500_000_000)).unwrap();
    assert_eq!(outcome.solution().map(|it| (it.cost, it.optimal)), Some((Some(0.0), true)));
}

#[test]
fn a_shortage_is_refuted_in_a_task_with_time() {
    let domain = "(:predicates (treated ?p)) (:functions (kits))
        (:durative-action treat :parameters (?p) :duration (= ?duration 5) :condition (at start (>= (kits) 1))
          :effect (and (at start (decrease (kits) 1)) (at end (treated ?p))))";
    let (patients, goals) =
        (0..30).map(|at| (format!("p{at} "), format!("(treated p{at})"))).unzip::<_, _, String, String>();
    assert!(
        prover(parse(domain, &format!("(:objects {patients}) (:init (= (kits) 29)) (:goal (and {goals}))"))).is_some()
    );
}

#[test]
fn a_sum_of_step_costs_is_proved_least_in_a_task_with_time() {
    let domain = "(:predicates (home) (ready) (there) (open)) (:functions (total-cost))
        (:durative-action fly :duration (= ?duration 1) :condition (at start (home))
          :effect (and (at start (not (home))) (at end (there)) (at end (increase (total-cost) 9))))
        (:durative-action pack :duration (= ?duration 2) :effect (and (at end (ready)) (at start (increase (total-cost) 1))))
        (:durative-action walk :duration (= ?duration 8) :condition (and (at start (home)) (at start (ready)) (at end (open)))
          :effect (and (at start (not (home))) (at end (there)) (at start (increase (total-cost) 2))))";
    let solve = |closing: &str, metric: &str| {
        let mut options = Options::default();
        options.quality = Quality::Optimal;
        let problem =
            parse(domain, &format!("(:init (home) (open) {closing}) (:goal (there)) (:metric minimize {metric})"));
        Planner::with_options(problem, options).solve(&Budget::unlimited())
    };
    let cost = |closing| {
        solve(closing, "(total-cost)").unwrap().into_solution().filter(|it| it.optimal).and_then(|it| it.cost)
    };
    assert_eq!(
        [cost(""), cost("(at 11 (not (open)))"), cost("(at 9 (not (open)))")],
        [Some(3.0), Some(3.0), Some(9.0)]
    );
    assert_eq!(solve("", "(+ (total-cost) (total-time))").unwrap_err().kind(), ErrorKind::Unsupported);
}
