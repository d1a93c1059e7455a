//! Latest starts, the edges of windows and the critical path in time.

use crate::random::{ACTIONS, OBJECTS, Text, atoms, seeds};
use fastrand::Rng;
use replan::causal::{CausalPlan, PlanPoint};
use replan::report::plan_text;
use replan::wire::explanation_json;
use replan::{Actor, Budget, Moment, Plan, Problem, Source, Step, ValidationOptions};
use serde_json::{Value, json};

fn shop(timed: &str) -> Problem {
    let domain = "(define (domain d) (:predicates (free ?m) (open ?j) (done ?j))
        (:durative-action work :parameters (?j ?m) :duration (<= ?duration 100)
          :condition (and (at start (free ?m)) (over all (open ?j)))
          :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (done ?j)))))";
    let problem = format!(
        "(define (problem p) (:domain d) (:objects a b c d m n)
           (:init (free m) (free n) (open a) (open b) (open c) {timed}) (:goal (and)))"
    );
    Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem)).unwrap()
}

fn explain(timed: &str, plan: &str) -> CausalPlan {
    shop(timed).explain(&Plan::parse(&Source::new("plan", plan)).unwrap()).unwrap()
}

fn slacks(causal: &CausalPlan) -> Vec<f64> {
    causal.timings().iter().map(|timing| timing.slack).collect()
}

#[test]
fn the_critical_path_is_longest_in_time_and_a_deadline_limits_slack() {
    let plan = "0: (work a m) [2] 2.01: (work b m) [2] 4.02: (work c m) [2] 0: (work a n) [20]";
    let causal = explain("", plan);
    assert_eq!((causal.critical_path(), slacks(&causal)), (&[3][..], vec![13.98, 13.98, 13.98, 0.0]));

    let causal = explain("(at 7.01 (not (open b)))", plan);
    assert_eq!(slacks(&causal), [2.99, 2.99, 13.98, 0.0]);
    let text = plan_text(&causal, 0);
    assert!(text.contains("  slack 2.99, latest start 5\n  3 before (open b) ends at 7.01\n"), "{text}");
    let document: Value = serde_json::from_str(&explanation_json(&causal, 0)).unwrap();
    let closing = json!({"condition": "(open b)", "time": 7.01, "distance": 3.0});
    assert_eq!(
        document["timings"][1],
        json!({"latest_start": 5.0, "slack": 2.99, "opening": null, "closing": closing})
    );
    assert_eq!(document["resources"], json!(["m", "m", "m", "n"]));
}

#[test]
fn the_critical_path_begins_at_a_first_window_and_goes_through_a_later_one() {
    let plan = "0: (work a m) [10] 30: (work d m) [5] 35.01: (work b m) [1]";
    let first = explain("(at 30 (open d))", plan);
    assert!(plan_text(&first, 0).contains("Critical path: wait until 30 > 2 > 3\n"));
    let opening = first.timings()[1].opening.as_ref().unwrap();
    assert_eq!((opening.condition(), opening.time, opening.distance), ("(open d)", 30.0, 0.0));

    let later = explain("(at 1 (open d)) (at 9 (not (open d))) (at 30 (open d)) (at 39 (not (open d)))", plan);
    assert!(plan_text(&later, 0).contains("Critical path: 1 > wait until 30 > 2 > 3\n"));
    assert_eq!(slacks(&later), [19.99, 0.0, 0.0]);
    assert_eq!(later.timings()[1].closing.as_ref().map(|edge| (edge.time, edge.distance)), Some((39.0, 4.0)));
}

/// The steps, at random times, that leave the plan valid.
fn random_walk(problem: &Problem, rng: &mut Rng, draw: fn(&mut Rng) -> Step) -> Plan {
    let mut steps = Vec::new();
    for _ in 0..40 {
        let mut step = draw(rng);
        (step.time, step.duration) = (Some(rng.f64() * 10.0), Some(f64::from(rng.u8(1..4))));
        steps.push(step);
        if !problem.validate(&steps.iter().cloned().collect()).is_valid() {
            steps.pop();
        }
    }
    steps.into_iter().collect()
}

fn with_recurring_windows(rng: &mut Rng) -> (Problem, Plan) {
    let mut windows = |job| {
        let [a, b, c] = [2.0, 5.0, 9.0].map(|time| time + 3.0 * rng.f64());
        format!("(at {a} (not (open {job}))) (at {b} (open {job})) (at {c} (not (open {job})))")
    };
    let problem = shop(&(windows("a") + &windows("b")));
    let plan = random_walk(&problem, rng, |rng| {
        Step::new("work", [["a", "b", "c"][rng.usize(..3)], ["m", "n"][rng.usize(..2)]])
    });
    (problem, plan)
}

/// Steps at random times through a task with timed changes, and a goal that they reach.
fn with_every_feature(seed: u64, rng: &mut Rng) -> (Problem, Plan) {
    let Text { domain, problem } = Text::durative(seed);
    let mut problem = Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem)).unwrap();
    problem.set_goal("(and)").unwrap();
    let draw =
        |rng: &mut Rng| Step::new(&format!("act{}", rng.usize(..ACTIONS)), [(); 2].map(|()| OBJECTS[rng.usize(..3)]));
    let plan = random_walk(&problem, rng, draw);
    let holds = |atom: &String| problem.set_goal(atom).is_ok() && problem.validate(&plan).is_valid();
    let goal: String = atoms().into_iter().filter(|_| rng.u8(..4) == 0).filter(holds).collect();
    problem.set_goal(&format!("(and {goal})")).unwrap();
    (problem, plan)
}

/// Delays one step, and what is ordered after it as far as it must. Random gaps keep unordered events apart.
fn delayed(causal: &CausalPlan, step: usize, delay: f64, rng: &mut Rng) -> Plan {
    let mut steps = causal.plan().steps().to_vec();
    let gaps: Vec<f64> = causal.orderings().iter().map(|_| 1e-6 * (1.0 + rng.f64())).collect();
    let time = |steps: &[Step], point: &PlanPoint| {
        let Actor::Step(at) = point.actor else { return None };
        Some((at, steps[at].time? + if point.moment == Moment::End { steps[at].duration? } else { 0.0 }))
    };
    let mut push = Some((step, delay));
    while let Some((step, delay)) = push {
        steps[step].time = steps[step].time.map(|time| time + delay);
        push = causal.orderings().iter().zip(&gaps).find_map(|((before, after), gap)| {
            let ((_, before), (step, after)) = (time(&steps, before)?, time(&steps, after)?);
            (after < before + gap / 2.0).then_some((step, before + gap - after))
        });
    }
    steps.into_iter().collect()
}

#[test]
fn a_step_can_start_at_its_latest_start_with_the_same_makespan() {
    let (exact, mut delays, mut in_windows) = (ValidationOptions::with_epsilon(1e-9), 0, 0);
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let (problem, plan) = if seed % 3 == 0 { with_recurring_windows(rng) } else { with_every_feature(seed, rng) };
        let causal = problem.explain(&plan).unwrap();
        let Some(makespan) = causal.verdict().makespan() else { continue };
        for (step, timing) in causal.timings().iter().enumerate().filter(|(_, timing)| timing.slack > 1e-3) {
            // At the makespan itself it could interfere with the last event, with which it has no ordering.
            let delay = timing.latest_start - plan.steps()[step].time.unwrap() - 1e-7;
            let later = delayed(&causal, step, delay, rng);
            let verdict = problem.validate_with(&later, &exact, &Budget::unlimited()).unwrap();
            assert!(verdict.is_valid(), "seed {seed}, step {step}\n{plan}\n{later}\n{verdict}");
            assert!((verdict.makespan().unwrap() - makespan).abs() < 1e-8, "seed {seed}, step {step}");

            // Without timed changes, only the makespan limits it.
            let is_timed = |point: &PlanPoint| matches!(point.actor, Actor::Timed(_));
            if !causal.orderings().iter().any(|(_, after)| is_timed(after)) {
                let too_late = delayed(&causal, step, delay + 0.2, rng);
                let too_late = problem.validate_with(&too_late, &exact, &Budget::unlimited()).unwrap();
                assert!(too_late.makespan().unwrap() > makespan, "seed {seed}, step {step}");
            }
            (delays, in_windows) = (delays + 1, in_windows + usize::from(timing.closing.is_some()));
        }
    }
    assert!(delays > 500 && in_windows > 100, "{delays} {in_windows}");
}
