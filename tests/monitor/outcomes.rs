//! What readings, failures and late news do to steps that have been sent: nothing happens or is counted twice.

use super::harness::{self, Driver, parse, plan, roads, rules};
use replan::Budget;
use replan::monitor::{Criterion, Decision, Decision::*, Event, Trigger};
use replan::wire::read_event;
use serde_json::json;

const BILLS: &str = "(define (domain bills) (:requirements :fluents) (:predicates (paid ?x)) (:functions (cash))
  (:action pay :parameters (?x) :precondition (>= (cash) 10) :effect (and (paid ?x) (decrease (cash) 10))))";

const YARD: &str = "(define (domain yard) (:requirements :durative-actions :fluents)
  (:predicates (charged) (shipped) (billed) (at ?x) (open ?x ?y)) (:functions (fuel) (loads))
  (:durative-action ship :parameters () :duration (= ?duration 10) :condition (and)
    :effect (and (at start (charged)) (at end (shipped))))
  (:durative-action bill :parameters () :duration (= ?duration 1) :condition (at start (charged)) :effect (at end (billed)))
  (:durative-action haul :parameters () :duration (= ?duration 10) :condition (at start (>= (fuel) 5))
    :effect (and (at start (decrease (fuel) 5)) (at end (increase (loads) 1))))
  (:durative-action move :parameters (?x ?y) :duration (= ?duration 10)
    :condition (and (at start (at ?x)) (over all (open ?x ?y))) :effect (and (at start (not (at ?x))) (at end (at ?y)))))";

const TRUST: &str = "[trust]\nbank = 1.0\nerp = 0.95";
const CHIEF: &str = "[[approval]]\nby = 'chief'\n[[authority]]\nname = 'treasury'";

fn bills(rule_text: &str) -> Driver {
    let problem =
        "(define (problem p) (:domain bills) (:objects a b c) (:init (= (cash) 100)) (:goal (and (paid a) (paid b))))";
    Driver::new(parse(BILLS, problem), |setup| {
        (setup.plan, setup.rules) = (Some(plan("(pay a) (pay b)")), rules(rule_text));
    })
}

/// With `(pay a)` sent at time 1 as `step-1`.
fn paying(rule_text: &str) -> Driver {
    let mut run = bills(rule_text);
    run.expect(json!({"event": "next", "time": 1}), Dispatch);
    run
}

/// With the first step sent at time 0 as `step-1`.
fn yard(goal: &str, steps: &str) -> Driver {
    let roads: String = harness::ROADS.iter().map(|road| format!("(open {road})")).collect();
    let problem = format!(
        "(define (problem p) (:domain yard) (:objects s a b c d g h)
         (:init (at s) {roads} (= (fuel) 20) (= (loads) 0)) (:goal {goal}))"
    );
    let mut run = Driver::new(parse(YARD, &problem), |setup| setup.plan = Some(plan(steps)));
    run.expect(json!({"event": "next", "time": 0}), Dispatch);
    run
}

#[track_caller]
fn first_step(run: &mut Driver, outcome: &str, time: u32, decision: Decision) {
    run.expect(json!({"event": outcome, "step": "step-1", "time": time}), decision);
}

fn value(run: &Driver, fluent: &str) -> f64 {
    run.monitor.problem().value(fluent).unwrap().unwrap()
}

#[test]
fn done_confirms_start_effects_that_did_not_show_yet() {
    let mut run = yard("(and (charged) (shipped))", "0: (ship) [10]");
    for time in [1, 2] {
        run.observe(json!({"false": ["(charged)"], "time": time}), Continue);
        run.next(Wait);
    }
    first_step(&mut run, "done", 10, Finished);

    let mut run = yard("(at a)", "0: (move s a) [10]");
    run.observe(json!({"true": ["(at s)"], "time": 1}), Continue);
    first_step(&mut run, "done", 10, Finished);
    assert!(!run.holds("(at s)"));

    let mut run = yard("(>= (loads) 1)", "0: (haul) [10]");
    run.observe(json!({"values": {"(fuel)": 20}, "time": 1}), Continue);
    first_step(&mut run, "done", 10, Finished);
    assert_eq!(value(&run, "(fuel)"), 15.0);
}

#[test]
fn a_start_effect_is_not_used_before_it_shows_and_can_be_lost_after() {
    let mut run = yard("(and (billed) (shipped))", "0: (ship) [10]\n0.001: (bill) [1]");
    run.observe(json!({"false": ["(charged)"], "time": 1}), Continue);
    assert_eq!(run.next(Verify).verify, ["(charged)"]);
    run.observe(json!({"true": ["(charged)"], "time": 2}), Continue);
    run.dispatch("(bill)");

    let mut run = yard("(shipped)", "0: (ship) [10]");
    run.observe(json!({"true": ["(charged)"], "time": 1}), Continue);
    run.observe(json!({"false": ["(charged)"], "time": 2}), Continue);
    first_step(&mut run, "done", 10, Finished);
    assert!(!run.holds("(charged)"));
}

#[test]
fn a_failed_step_that_no_goal_needs_is_dropped() {
    let mut run = paying("");
    run.expect(json!({"event": "goal", "goal": "(paid b)"}), Continue);
    first_step(&mut run, "failed", 2, Continue);
    assert_eq!(run.plan(), "(pay b)");
}

#[test]
fn a_step_whose_effect_is_believed_is_not_sent_again() {
    let mut run = paying(TRUST);
    first_step(&mut run, "unknown", 2, Reconcile);
    run.observe(json!({"true": ["(paid a)"], "values": {"(cash)": 85}, "time": 5, "source": "bank"}), Continue);
    run.observe(json!({"false": ["(paid a)"], "time": 5, "source": "erp"}), Continue);
    assert_eq!(run.plan(), "(pay b)");

    let mut run = paying(TRUST);
    run.observe(json!({"true": ["(paid a)"], "time": 2, "source": "bank"}), Continue);
    first_step(&mut run, "unknown", 2, Reconcile);
    run.observe(json!({"false": ["(paid a)"], "time": 2, "source": "erp"}), Reconcile);
    run.observe(json!({"values": {"(cash)": 100}, "time": 4, "source": "bank"}), Reconcile);
    first_step(&mut run, "failed", 5, Continue);
    assert_eq!(run.plan(), "(pay b)");
}

#[test]
fn a_failed_step_whose_effect_is_seen_is_charged_once() {
    for (limit, decision) in [(2, Escalate), (3, Repair)] {
        for is_confirmed in [false, true] {
            let mut run = paying(&format!("[[budget]]\nlimit = {limit}"));
            first_step(&mut run, "failed", 2, Continue);
            run.observe(json!({"true": ["(paid a)"]}), Continue);
            if is_confirmed {
                first_step(&mut run, "done", 3, Continue);
            }
            run.carry_out("(pay b)", Finished);
            run.expect(json!({"event": "goal", "goal": "(paid c)"}), decision);
        }
    }
}

#[test]
fn the_id_of_a_skipped_step_is_not_used_again() {
    let mut run = paying("");
    first_step(&mut run, "failed", 2, Continue);
    run.observe(json!({"true": ["(paid a)"]}), Continue);
    run.carry_out("(pay b)", Finished);
    let reason = &run.observe(json!({"false": ["(paid a)"]}), Repair).reason;
    assert!(!reason.contains("reaches"), "{reason}");
    assert_eq!((&*run.dispatch("(pay a)"), run.last.attempt), ("step-3", Some(1)));
}

#[test]
fn the_start_of_a_step_does_not_show_that_it_has_ended() {
    let mut run = yard("(>= (loads) 1)", "0: (haul) [10]");
    first_step(&mut run, "unknown", 1, Reconcile);
    run.observe(json!({"values": {"(fuel)": 15}, "time": 2}), Reconcile);
    run.observe(json!({"values": {"(loads)": 1}, "time": 10}), Finished);
    assert_eq!((value(&run, "(fuel)"), value(&run, "(loads)")), (15.0, 1.0));
}

#[test]
fn a_value_is_the_same_whether_its_reading_comes_before_done_or_after() {
    for (from, read, left) in [(0, 32, 22.0), (5, 32, 22.0), (5, 90, 90.0)] {
        let mut events = [
            json!({"event": "observe", "values": {"(cash)": read}, "from": from, "time": 20}),
            json!({"event": "done", "step": "step-1", "time": 20}),
        ];
        for _ in 0..2 {
            let mut run = paying("");
            events.iter().for_each(|event| _ = run.expect(event.clone(), Continue));
            assert_eq!(value(&run, "(cash)"), left, "{events:?}");
            events.reverse();
        }
    }
}

#[test]
fn a_late_report_of_a_value_is_not_lost_behind_the_steps_that_have_changed_it() {
    for (steps, confidence) in [(1, 0.4), (40, 1.0)] {
        let text = "(define (problem p) (:domain bills) (:objects a) (:init (= (cash) 600)) (:goal (paid a)))";
        let mut run = Driver::new(parse(BILLS, text), |setup| setup.plan = Some(plan(&"(pay a)".repeat(steps + 1))));
        run.expect(json!({"event": "tick", "time": 5}), Continue);
        (0..steps).for_each(|_| run.carry_out("(pay a)", Continue));
        run.observe(json!({"values": {"(cash)": 10}, "from": 1, "confidence": confidence}), Verify);
        run.next(Verify);
    }
}

#[test]
fn a_value_expires_however_many_steps_have_changed_it() {
    for steps in [1, 50] {
        let text = "(define (problem p) (:domain bills) (:objects a) (:init (= (cash) 600)) (:goal (paid a)))";
        let mut run = Driver::new(parse(BILLS, text), |setup| setup.plan = Some(plan(&"(pay a)".repeat(steps + 1))));
        run.observe(json!({"values": {"(cash)": 1000}, "time": 1, "until": 5}), Continue);
        (0..steps).for_each(|_| run.carry_out("(pay a)", Continue));
        assert_eq!(value(&run, "(cash)"), 1000.0 - 10.0 * steps as f64);
        run.expect(json!({"event": "tick", "time": 9}), Continue);
        assert_eq!(value(&run, "(cash)"), 600.0 - 10.0 * steps as f64);
    }
}

#[test]
fn a_value_that_is_read_with_the_effect_includes_it() {
    for (outcome, decision) in [("unknown", Reconcile), ("running", Continue)] {
        let mut run = paying("");
        first_step(&mut run, outcome, 2, decision);
        run.observe(json!({"true": ["(paid a)"], "values": {"(cash)": 15}}), Continue);
        first_step(&mut run, "done", 3, if decision == Reconcile { Rejected } else { Continue });
        assert_eq!(value(&run, "(cash)"), 15.0);
    }
}

#[test]
fn a_periodic_search_keeps_a_plan_that_is_as_good() {
    let every_step = Trigger::Every(1.try_into().unwrap());
    for order in [["(file gas)", "(file rent)"], ["(file rent)", "(file gas)"]] {
        let mut run = Driver::new(roads("(and (paid gas) (filed gas) (filed rent))"), |setup| {
            (setup.plan, setup.settings.trigger) = (Some(plan(&format!("(pay gas) {}", order.concat()))), every_step);
        });
        run.carry_out("(pay gas)", Continue);
        run.dispatch(order[0]);
    }
    for failing in 0..8 {
        let task = parse(include_str!("../../domains/airlift.pddl"), include_str!("../../problems/airlift-small.pddl"));
        let mut run = Driver::new(task, |setup| setup.settings.trigger = every_step);
        let finishes = (0..60).any(|turn| {
            let id = run.next(Dispatch).step.clone().unwrap();
            let outcome = if turn == failing { Event::failed(id) } else { Event::done(id) };
            run.monitor.handle(&outcome, &Budget::unlimited()).decision == Finished
        });
        assert!(finishes, "after a failure of step {failing}");
    }
}

#[test]
fn a_loss_of_authority_escalates_at_once() {
    let mut run = bills(CHIEF);
    run.expect(json!({"event": "approve", "by": "chief"}), Continue);
    run.expect(json!({"event": "grant", "authority": "treasury", "until": 5}), Continue);
    assert_eq!(run.expect(json!({"event": "tick", "time": 6}), Escalate).test, Some(Criterion::Authority));
    run.expect(json!({"event": "grant", "authority": "treasury"}), Continue);
    run.dispatch("(pay a)");
    first_step(&mut run, "unknown", 7, Reconcile);
    run.expect(json!({"event": "revoke", "authority": "treasury"}), Escalate);
    run.next(Reconcile);
}

#[test]
fn a_renewed_approver_must_approve_again() {
    let mut run = bills(CHIEF);
    run.expect(json!({"event": "approve", "by": "chief"}), Continue);
    run.expect(json!({"event": "grant", "authority": "chief", "until": 5}), Continue);
    run.expect(json!({"event": "grant", "authority": "chief", "time": 6}), Escalate);
    assert_eq!(run.next(Escalate).test, Some(Criterion::Approval));
}

fn approve(run: &mut Driver, revision: Option<u64>) {
    run.expect(json!({"event": "approve", "by": "chief", "revision": revision}), Continue);
}

#[test]
fn an_approval_covers_the_values_that_the_plan_foresees_and_no_others() {
    let mut run = bills(CHIEF);
    approve(&mut run, Some(1));
    run.carry_out("(pay a)", Continue);
    run.dispatch("(pay b)");
    run.report("failed", "step-2", Continue);
    run.observe(json!({"values": {"(cash)": 50}}), Continue);
    assert!(run.next(Escalate).reason.ends_with("with (= (cash) 50); it was approved with (= (cash) 90)"));
    approve(&mut run, None);
    run.dispatch("(pay b)");
}

#[test]
fn a_late_approval_does_not_cover_what_has_changed_since_it_was_asked_for() {
    for revision in [None, Some(1)] {
        let mut run = bills(CHIEF);
        run.next(Escalate);
        run.observe(json!({"values": {"(cash)": 50}}), Continue);
        approve(&mut run, revision);
        run.next(Escalate);
        approve(&mut run, revision);
        run.dispatch("(pay a)");
    }
    let mut run = bills(CHIEF);
    run.next(Escalate);
    run.observe(json!({"values": {"(cash)": 50}}), Continue);
    run.next(Escalate);
    run.expect(json!({"event": "approve", "by": "chief", "revision": 1}), Rejected);
    approve(&mut run, None);
    run.next(Escalate);
    approve(&mut run, Some(2));
    run.dispatch("(pay a)");

    let mut run = bills(CHIEF);
    run.observe(json!({"values": {"(cash)": 50}, "time": 5}), Continue);
    run.expect(json!({"event": "approve", "by": "chief", "revision": 1, "time": 4}), Continue);
    run.next(Escalate);
}

#[test]
fn an_unusable_revoke_holds_what_needs_permission_until_it_is_cleared_up() {
    let lines = [
        r#"{"event": "revoke", "by": "treasury"}"#,
        r#"{"event": "revoke", "authority": "tresury"}"#,
        r#"{"event": "revoke", "authority": "treasury", "time": -1}"#,
        r#"{"event": "revoke", "authority": "treasury", "version": 2}"#,
        r#"{"event": "REVOKE", "authority": "treasury"}"#,
        r#"{"event": "rveoke", "authority": "treasury"}"#,
        r#"{"event": "withdraw", "authority": "treasury"}"#,
        r#"{"type": "revoke", "authority": "treasury"}"#,
        r#"{"event": "tick"}{"event": "revoke", "authority": "treasury"}"#,
        "{'event': 'revoke', 'authority': 'treasury'",
    ];
    for line in lines {
        let mut run = Driver::new(roads("(and (paid rent) (filed rent))"), |setup| {
            setup.plan = Some(plan("(file rent) (pay rent)"));
            setup.rules =
                rules("[[approval]]\naction = 'pay'\nby = 'chief'\n[[authority]]\naction = 'pay'\nname = 'treasury'");
        });
        assert_eq!(run.monitor.handle(&read_event(line).unwrap(), &Budget::unlimited()).decision, Rejected);
        run.carry_out("(file rent)", Continue);
        run.expect(json!({"event": "revoke", "authority": "chief"}), Escalate);
        run.expect(json!({"event": "grant", "authority": "chief"}), Continue);
        approve(&mut run, Some(1));
        assert!(run.next(Escalate).reason.contains("`authority` is `treasury`"), "{line}");
        run.expect(json!({"event": "grant", "authority": "treasury"}), Continue);
        run.dispatch("(pay rent)");
    }
    for line in [
        r#"{"event": "observe", "ture": ["(revoked a)"]}"#,
        r#"{"event": "approve", "revision": 1"#,
        r#"{"event": "approval", "by": "chief"}"#,
        r#"{"event": "next", "by": "chief"}"#,
    ] {
        assert!(read_event(line).is_err(), "{line} is no revocation");
    }
}

#[test]
fn a_grant_or_an_approval_that_arrives_late_does_not_undo_a_revocation() {
    let mut run = bills(CHIEF);
    run.expect(json!({"event": "revoke", "authority": "chief", "time": 5}), Escalate);
    run.expect(json!({"event": "grant", "authority": "chief", "time": 4}), Rejected);
    run.expect(json!({"event": "grant", "authority": "chief", "time": 6}), Continue);
    run.expect(json!({"event": "approve", "by": "chief", "revision": 1, "time": 3}), Rejected);
}

#[test]
fn a_repair_takes_another_way_rather_than_mostly_wait() {
    let mut run = yard("(at g)", "0: (move s a) [10]\n10.001: (move a b) [10]\n20.002: (move b g) [10]");
    run.observe(json!({"false": ["(open b g)"], "from": 15, "until": 2000, "time": 1}), Repair);
    assert_eq!(run.plan(), "(move s a) (move a c) (move c d) (move d g)");
}
