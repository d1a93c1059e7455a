//! Durative plans under the monitor.

mod monitoring;

use monitoring::{Driver, parse, plan};
use replan::monitor::{Decision::*, Event};
use replan::{Budget, Plan, Step};
use serde_json::json;

const CELLAR: &str = "(define (domain cellar) (:requirements :typing :durative-actions :timed-initial-literals)
  (:types match fuse tool)
  (:predicates (unused ?m - match) (light) (free) (mended ?f - fuse) (has ?t - tool) (shop-open) (stocked))
  (:durative-action strike :parameters (?m - match) :duration (= ?duration 10)
    :condition (at start (unused ?m))
    :effect (and (at start (not (unused ?m))) (at start (light)) (at end (not (light)))))
  (:durative-action mend :parameters (?f - fuse ?t - tool) :duration (= ?duration 4)
    :condition (and (at start (free)) (at start (has ?t)) (over all (light)))
    :effect (and (at start (not (free))) (at end (free)) (at end (mended ?f))))
  (:durative-action shop :parameters () :duration (= ?duration 3)
    :condition (over all (shop-open)) :effect (at end (stocked))))";

fn cellar(timed: &str, goal: &str, steps: &str) -> Driver {
    let problem = format!(
        "(define (problem p) (:domain cellar) (:objects m1 m2 - match f1 f2 - fuse pliers knife - tool)
         (:init (unused m1) (unused m2) (free) (has pliers) (has knife) {timed}) (:goal {goal}))"
    );
    Driver::new(parse(CELLAR, &problem), |setup| setup.plan = Some(plan(steps)))
}

fn mending() -> Driver {
    let steps = "0: (strike m1) [10]\n0.001: (mend f1 pliers) [4]\n4.002: (mend f2 pliers) [4]";
    cellar("", "(and (mended f1) (mended f2))", steps)
}

#[test]
fn a_running_action_survives_a_repair() {
    let mut run = mending();
    let (light, first) = (run.dispatch("(strike m1)"), run.dispatch("(mend f1 pliers)"));
    run.next(Wait);
    run.observe(json!({"false": ["(has pliers)"], "time": 2}), Repair);
    assert_eq!(run.plan(), "(strike m1) (mend f1 pliers) (mend f2 knife)");
    run.expect(json!({"event": "done", "step": first, "time": 3}), Continue);
    let second = run.dispatch("(mend f2 knife)");
    run.expect(json!({"event": "done", "step": second, "time": 7}), Continue);
    run.expect(json!({"event": "done", "step": light, "time": 10}), Finished);
    assert!(run.holds("(free)") && !run.holds("(light)") && !run.holds("(unused m1)"));
}

#[test]
fn lateness_costs_a_search_only_when_the_rest_no_longer_fits() {
    for (end, decision) in [(5.5, Continue), (7.0, Repair)] {
        let mut run = mending();
        run.dispatch("(strike m1)");
        let first = run.dispatch("(mend f1 pliers)");
        run.expect(json!({"event": "done", "step": first, "time": end}), decision);
        assert_eq!(run.plan().contains("(strike m2)"), decision == Repair);
    }
}

#[test]
fn an_overdue_action_survives_a_repair_too() {
    let mut run = mending();
    run.dispatch("(strike m1)");
    run.dispatch("(mend f1 pliers)");
    run.observe(json!({"false": ["(has pliers)"], "time": 5}), Repair);
    assert_eq!(run.plan(), "(strike m1) (mend f1 pliers) (mend f2 knife)");
    run.next(Wait);
}

#[test]
fn a_broken_invariant_escalates_and_a_failure_undoes_the_start() {
    let mut run = mending();
    let (light, first) = (run.dispatch("(strike m1)"), run.dispatch("(mend f1 pliers)"));
    assert_eq!(run.observe(json!({"false": ["(light)"], "time": 1}), Escalate).searches, 0);
    run.report("failed", &first, Repair);
    assert!(run.holds("(free)"));
    run.expect(json!({"event": "done", "step": light, "time": 2}), Continue);
    run.dispatch("(strike m2)");
}

#[test]
fn timed_changes_and_reports_of_the_future_move_steps() {
    let window = "(at 5 (shop-open)) (at 30 (not (shop-open)))";
    let mut run = cellar(window, "(stocked)", "5.001: (shop) [3]");
    assert_eq!(run.expect(json!({"event": "next", "time": 1}), Wait).until, Some(5.001));
    run.observe(json!({"false": ["(shop-open)"], "from": 6, "until": 20}), Repair);
    assert!(run.expect(json!({"event": "next", "time": 6}), Wait).until >= Some(20.0));
    run.expect(json!({"event": "next", "time": 28}), Escalate);

    let mut run = cellar(window, "(stocked)", "5.001: (shop) [3]");
    run.carry_out("(shop)", Finished);
    assert!((run.last.time - 8.001).abs() < 1e-6, "without times in the events, the clock follows the plan");
}

/// Dispatches all that it can, and ends each step on time. Returns what was done, as a plan.
fn run_punctually(run: &mut Driver) -> Plan {
    let (mut now, mut log, mut ends) = (0.0, Vec::<Step>::new(), Vec::<(f64, String)>::new());
    loop {
        let reply = run.monitor.handle(&Event::next().at(now), &Budget::unlimited());
        assert_eq!(reply.searches, 1, "{reply:?}");
        ends.sort_by(|a, b| b.0.total_cmp(&a.0));
        match reply.decision {
            Finished => return log.into_iter().collect(),
            Dispatch => {
                let step = run.monitor.plan().nth(ends.len()).unwrap().clone();
                ends.push((step.time.unwrap_or(now) + step.duration.unwrap_or(0.0), reply.step.unwrap()));
                log.push(step);
            }
            Wait => match ends.pop_if(|(end, _)| reply.until.is_none_or(|until| *end <= until)) {
                Some((end, id)) => {
                    now = end.max(now);
                    run.monitor.handle(&Event::done(id).at(now), &Budget::unlimited());
                }
                None => now = reply.until.unwrap(),
            },
            _ => panic!("{reply:?}"),
        }
    }
}

#[test]
fn a_punctual_run_needs_no_second_search_and_does_every_step() {
    let tasks = [
        (include_str!("../domains/foundry.pddl"), include_str!("../problems/foundry-large.pddl")),
        (include_str!("../domains/airlift.pddl"), include_str!("../problems/airlift-large.pddl")),
    ];
    for (domain, problem) in tasks {
        let mut run = Driver::new(parse(domain, problem), |_| {});
        let planned = run.monitor.plan().count();
        assert_eq!(run_punctually(&mut run).steps().len(), planned);
    }
}
