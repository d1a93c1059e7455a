//! Bounds on cost: the user's, and those that a search proves.

use crate::common::{Scratch, replan};
use crate::random::{Text, seeds};
use replan::{Budget, Options, Outcome, Planner, Problem, Progress, Quality, Source};
use std::sync::Mutex;

fn planner(Text { domain, problem }: &Text, quality: Quality, max_cost: Option<f64>) -> Planner {
    let mut options = Options::default();
    (options.quality, options.max_cost) = (quality, max_cost);
    Planner::with_options(Problem::parse(&Source::new("d", domain), &Source::new("p", problem)).unwrap(), options)
}

fn budget() -> Budget {
    Budget::unlimited().with_work(300_000_000)
}

#[test]
fn a_bound_is_met_if_the_best_plan_meets_it_and_refuted_if_not() {
    let mut compared = 0;
    for seed in seeds(40) {
        let text = if seed % 2 == 0 { Text::expressive(seed) } else { Text::jobs(seed, false, 2) };
        let Ok(Outcome::Solved(best)) = planner(&text, Quality::Optimal, None).solve(&budget()) else { continue };
        let Some(cost) = best.cost else { continue };
        let just_better = cost + if text.problem.contains("maximize") { 0.25 } else { -0.25 };
        for quality in [Quality::First, Quality::Anytime, Quality::Optimal] {
            let solve = |bound: f64| planner(&text, quality, Some(bound)).solve(&budget()).unwrap();
            assert_eq!(
                solve(cost).into_solution().and_then(|it| it.cost),
                Some(cost),
                "seed {seed}, {quality:?}\n{text}"
            );
            let missed = solve(just_better);
            assert!(matches!(missed, Outcome::Unsolvable(_)), "seed {seed}, {quality:?}: {missed:?}\n{text}");
        }
        compared += 1;
    }
    assert!(compared >= 20, "{compared} were compared");
}

#[test]
fn a_search_that_misses_the_bound_says_how_near_it_came() {
    let text = Text::jobs(0, true, 6);
    let mut planner = planner(&text, Quality::First, Some(0.5));
    let outcome = planner.solve(&Budget::unlimited().with_work(30_000_000)).unwrap();
    let statistics = planner.statistics();
    assert!(outcome.solution().is_none() && statistics.operators > 0, "{outcome:?}");
    assert!(statistics.missed.unwrap().cost > Some(0.5));
}

#[test]
fn each_improvement_comes_with_its_time_and_a_bound_that_holds() {
    let mut bounds = 0;
    for seed in seeds(10) {
        let (text, heard) = (Text::jobs(seed, false, 3), Mutex::new(Vec::new()));
        let Ok(Outcome::Solved(best)) = planner(&text, Quality::Optimal, None).solve(&budget()) else { continue };
        let mut anytime = planner(&text, Quality::Anytime, None);
        let listen = |progress: Progress| {
            if let Progress::Improving(improvement) = progress {
                heard.lock().unwrap().push(improvement);
            }
        };
        let last = anytime.solve_observed(&budget(), &listen).unwrap().into_solution().unwrap();
        let heard = heard.into_inner().unwrap();
        assert_eq!((&heard, heard.last().unwrap().cost), (&anytime.statistics().improvements, last.cost));
        assert!(heard.is_sorted_by(|one, next| one.elapsed <= next.elapsed && one.cost > next.cost), "{heard:?}");
        assert!(
            heard.iter().map(|it| it.bound).chain([last.bound]).all(|bound| bound <= best.cost),
            "{heard:?}\n{text}"
        );
        bounds += usize::from(last.bound == best.cost);
    }
    assert!(bounds >= 5, "{bounds} bounds met the cost");
}

#[test]
fn no_valid_plan_beats_the_bound_on_a_makespan() {
    let mut bounded = 0;
    for seed in seeds(150) {
        let parse = |it: &Text| Problem::parse(&Source::new("d", &it.domain), &Source::new("p", &it.problem)).unwrap();
        let read = |plan: &str| replan::Plan::parse(&Source::new("plan", plan)).unwrap();
        let (text, plan) = Text::around_a_plan(seed, |text, plan| parse(text).validate(&read(plan)).is_valid());
        let mut problem = parse(&text);
        problem.clear_metric();
        let Some(makespan) = problem.validate(&read(&plan)).makespan() else { continue };
        let mut planner = Planner::new(problem);
        planner.options_mut().max_cost = Some(makespan);
        let outcome = planner.solve(&Budget::unlimited().with_work(2_000_000)).unwrap();
        assert!(!matches!(outcome, Outcome::Unsolvable(_)), "seed {seed}: {outcome:?}\n{plan}\n{text}");
        bounded += usize::from(outcome.solution().is_some_and(|found| found.bound > Some(0.0)));
    }
    assert!(bounded >= 30, "{bounded} had a bound");
}

#[test]
fn the_command_reports_improvements_and_obeys_a_bound() {
    let scratch = Scratch::new();
    let domain = scratch.file(
        "d.pddl",
        "(define (domain d) (:predicates (idle) (done ?j))
           (:durative-action work :parameters (?j) :duration (= ?duration 10) :condition (at start (idle))
             :effect (and (at start (not (idle))) (at end (idle)) (at end (done ?j)))))",
    );
    let problem = scratch.file(
        "p.pddl",
        "(define (problem p) (:domain d) (:objects a b) (:init (idle)) (:goal (and (done a) (done b))))",
    );
    let solve = |flags: &[&str]| replan(&[&["solve", &domain, &problem, "--time-limit", "20"], flags].concat());

    let run = solve(&["--anytime", "--format", "json"]);
    let (answer, first) = (run.json(), &run.json()["improvements"][0]);
    assert_eq!((&first["cost"], &first["bound"], &answer["bound"]), (&20.001.into(), &9.998.into(), &9.998.into()));
    assert!(first["seconds"].is_f64() && run.stderr.contains(" s: cost 20.001, bound 9.998"), "{}", run.stderr);

    assert_eq!(solve(&["--max-cost", "20.001"]).code, 0);
    let refuted = solve(&["--max-cost", "9"]);
    assert!(refuted.code == 1 && refuted.stderr.contains("no plan meets the bound of 9 on cost"), "{}", refuted.stderr);
    assert_eq!(solve(&["--max-cost", "15"]).code, 1);
    // The search for durative plans is incomplete, and the proofs allow for the validator's tolerances.
    let open = solve(&["--max-cost", "19.998"]);
    assert!(open.code == 3 && open.stdout.is_empty() && open.stderr.contains("the bound of 19.998"), "{}", open.stderr);
    assert_eq!(solve(&["--max-cost", "inf"]).code, 2);
}
