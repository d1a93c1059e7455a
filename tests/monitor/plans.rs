//! When the monitor keeps, shortens, repairs and rebuilds a plan, and how it treats steps in flight.

use super::harness::{Driver, parse, plan, roads, rules};
use replan::Budget;
use replan::monitor::{Activity, Criterion, Decision::*, Event, Method, Settings, Trigger};
use serde_json::json;

const DETOUR: &str = "(move s a) (move a c) (move c d) (move d g)";

fn trip() -> Driver {
    Driver::trip("", |_| {})
}

#[test]
fn a_change_off_the_footprint_costs_no_search_and_a_break_is_repaired() {
    let mut run = trip();
    let reply = run.observe(json!({"false": ["(open d h)"], "values": {"(length a c)": 11}}), Continue);
    assert_eq!((reply.searches, reply.test), (1, Some(Criterion::Footprint)));
    let reply = run.observe(json!({"false": ["(open b g)"]}), Repair);
    assert_eq!(
        (reply.searches, reply.test, reply.planning[0].method),
        (2, Some(Criterion::LocalBreak), Method::DStarLite)
    );
    assert_eq!(reply.change.as_ref().map(|change| (change.kept, change.removed.len())), Some((1, 2)));
    assert_eq!(run.plan(), DETOUR);
    run.carry_out("(move s a)", Continue);
    assert_eq!(run.last.progress(), "step 2 of 4");
    assert_eq!(run.observe(json!({"false": ["(open s a)"]}), Continue).test, Some(Criterion::Footprint));
}

#[test]
fn a_windfall_skips_steps_without_a_search() {
    let mut run = trip();
    let reply = run.observe(json!({"true": ["(at b)"], "false": ["(at s)"]}), Continue);
    assert_eq!((reply.searches, reply.test), (1, Some(Criterion::Shortcut)));
    assert_eq!(run.plan(), "(move b g)");
    run.observe(json!({"true": ["(at g)"], "false": ["(at b)"]}), Finished);

    let given = plan("(file gas) (file rent) (pay rent)");
    let mut run = Driver::new(roads("(and (filed rent) (paid rent))"), |setup| setup.plan = Some(given));
    assert_eq!(run.observe(json!({"true": ["(filed rent)"]}), Continue).searches, 0);
    assert_eq!(run.plan(), "(file gas) (pay rent)", "a step that never had a purpose is the caller's business");
}

/// No goal needs `(file gas)`.
fn filing_on_the_way(tune: impl FnOnce(&mut Settings)) -> Driver {
    Driver::new(roads("(at g)"), |setup| {
        setup.plan = Some(plan("(move s a) (file gas) (move a b) (move b g)"));
        tune(&mut setup.settings);
    })
}

#[test]
fn an_own_step_stays_in_every_later_plan() {
    let events = [
        (json!({"event": "observe", "false": ["(open b g)"]}), Repair),
        (json!({"event": "observe", "values": {"(length a b)": 50}}), Switch),
        (json!({"event": "goal", "goal": "(at h)"}), Repair),
        (json!({"event": "replan"}), Reconstruct),
        (json!({"event": "propose", "steps": ["(move s a)", "(move a b)", "(move b g)"]}), Continue),
    ];
    for (event, decision) in events {
        let mut run = filing_on_the_way(|it| (it.margin, it.switching_cost) = (0.0, 0.0));
        run.expect(event, decision);
        assert!(run.plan().starts_with("(move s a) (file gas) (move a"), "{}", run.plan());
        run.expect(json!({"event": "goal", "goal": "(at a)"}), Repair);
        assert_eq!(run.plan(), "(move s a) (file gas)");
    }
}

#[test]
fn a_step_that_only_an_own_step_needs_is_not_overtaken() {
    // The way to `a` serves only the way on to `b`, which serves nothing.
    let given = plan("(move s a) (pay rent) (move a b)");
    let mut run = Driver::new(roads("(paid rent)"), |setup| setup.plan = Some(given));
    run.expect(json!({"event": "replan"}), Reconstruct);
    let id = run.dispatch("(move s a)");
    run.next(Wait);
    run.report("done", &id, Continue);
    run.dispatch("(pay rent)");
}

#[test]
fn a_given_step_with_an_unknown_action_is_not_skipped() {
    for steps in ["(fiel gas) (pay rent)", "(shred gas) (pay rent)", "(fiel gas)"] {
        let mut run = Driver::new(roads("(paid rent)"), |setup| setup.plan = Some(plan(steps)));
        assert!(run.next(Escalate).reason.contains("`propose`"), "{steps}");
    }
    Driver::new(roads("(paid rent)"), |setup| setup.plan = Some(plan("(settle rent)"))).dispatch("(pay rent)");
}

#[test]
fn an_own_step_goes_in_its_order_and_only_the_user_gives_it_up() {
    let mut run = filing_on_the_way(|it| it.retries = 0);
    let id = run.dispatch("(move s a)");
    run.next(Wait);
    run.report("done", &id, Continue);
    let id = run.dispatch("(file gas)");
    run.next(Wait);
    let reason = &run.report("failed", &id, Escalate).reason;
    assert!(reason.contains("(file gas)") && reason.contains("`propose`"), "{reason}");
    run.next(Escalate);
    run.expect(json!({"event": "propose", "steps": ["(move a b)", "(move b g)"]}), Repair);
    run.dispatch("(move a b)");
}

#[test]
fn a_key_is_the_same_on_a_retry_and_differs_between_steps_and_runs() {
    let (mut run, key) = (trip(), |run: &mut Driver| run.next(Dispatch).key.clone().unwrap());
    let first = key(&mut run);
    run.report("failed", "step-1", Continue);
    assert_eq!(key(&mut run), first);
    run.report("done", "step-1", Continue);
    assert!(key(&mut run) != first && key(&mut trip()) != first);
}

#[test]
fn a_new_goal_is_a_repair_and_new_actions_reconstruct() {
    let mut run = trip();
    assert_eq!(run.expect(json!({"event": "goal", "goal": "(at g)"}), Continue).searches, 1);
    assert_eq!(run.expect(json!({"event": "goal", "goal": "(at h)"}), Repair).test, Some(Criterion::GoalChanged));
    let fly = "(:action fly :parameters (?p - place) :precondition (and) :effect (at ?p))";
    let reply = run.expect(json!({"event": "domain", "remove": ["move"], "add": [fly]}), Reconstruct);
    assert_eq!(reply.test, Some(Criterion::DomainChanged));
    let nap =
        "(:durative-action nap :parameters () :duration (= ?duration 1) :condition (and) :effect (at end (at h)))";
    assert!(run.expect(json!({"event": "domain", "add": [nap]}), Rejected).reason.contains("without times"));
    run.dispatch("(fly h)");
    run.expect(json!({"event": "domain", "remove": ["fly"]}), Rejected);
}

#[test]
fn without_a_plan_it_escalates_and_searches_again_only_after_a_change() {
    let mut run = trip();
    run.observe(json!({"false": ["(open s a)"], "time": 1, "until": 50}), Escalate);
    assert_eq!(run.next(Escalate).searches, 2);
    assert_eq!(run.expect(json!({"event": "tick", "time": 50}), Continue).searches, 2);
    run.dispatch("(move s a)");
}

#[test]
fn a_given_plan_that_is_broken_is_repaired_at_the_start() {
    let run = Driver::new(roads("(at g)"), |setup| setup.plan = Some(plan("(move s a) (move a g)")));
    assert_eq!((run.last.decision, &*run.plan()), (Repair, "(move s a) (move a b) (move b g)"));
    let run = Driver::new(roads("(at s)"), |_| {});
    assert_eq!((run.last.decision, run.last.searches), (Finished, 0));
}

#[test]
fn near_equal_routes_under_noise_do_not_flap_but_a_break_overrides_margin_and_dwell() {
    let switches = |margin, dwell| {
        let mut run =
            Driver::trip("", |it| (it.margin, it.dwell, it.churn_cost, it.opportunistic) = (margin, dwell, 0.0, true));
        let noise = (0..40).map(|time| (time, if time % 2 == 0 { 22 } else { 18 }));
        let events =
            noise.map(|(time, length)| json!({"event": "observe", "time": time, "values": {"(length a b)": length}}));
        let events = events.map(|event| replan::wire::read_event(&event.to_string()).unwrap());
        events.filter(|event| run.monitor.handle(event, &Budget::unlimited()).decision == Switch).count()
    };
    assert_eq!((switches(0.0, 0.0), switches(0.1, 0.0), switches(0.0, 15.0)), (40, 0, 3));

    let mut run = trip();
    let terms = run.observe(json!({"time": 1, "values": {"(length a b)": 50}}), Switch).terms.unwrap();
    assert_eq!((terms.regret, &*run.plan()), (30.0, DETOUR));
    let reply = run.observe(json!({"time": 2, "values": {"(length a c)": 500}}), Continue);
    assert_eq!((reply.test, reply.searches), (Some(Criterion::Dwell), 2));
    run.expect(json!({"event": "tick", "time": 11}), Switch);
    run.observe(json!({"time": 12, "false": ["(open b g)"]}), Repair);
}

#[test]
fn a_proposal_must_be_valid_and_better() {
    let mut run = Driver::new(roads("(at g)"), |setup| setup.plan = Some(plan(DETOUR)));
    assert!(run.expect(json!({"event": "propose", "steps": ["(move s g)"]}), Continue).reason.contains("declined"));
    let steps = json!(["(move s a)", {"action": "move", "args": ["a", "b"]}, "(move b g)"]);
    assert_eq!(run.expect(json!({"event": "propose", "steps": steps}), Switch).searches, 0);
}

#[test]
fn other_triggers_search_on_their_own_schedule() {
    let mut run = Driver::trip("", |it| it.trigger = Trigger::Never);
    run.observe(json!({"false": ["(open a b)"]}), Continue);
    run.carry_out("(move s a)", Continue);
    assert_eq!(run.next(Escalate).searches, 1);

    let mut run = Driver::trip("", |it| it.trigger = Trigger::Every(2.try_into().unwrap()));
    run.carry_out("(move s a)", Continue);
    run.observe(json!({"false": ["(open b g)"]}), Continue);
    run.carry_out("(move a b)", Continue);
    assert_eq!(run.last.searches, 1);
    run.carry_out("(move b a)", Continue);
    assert_eq!(run.last.searches, 2);
}

#[test]
fn the_caller_hears_searches_start_and_end() {
    let mut heard = Vec::new();
    let mut observer = |activity: Activity| heard.push(matches!(activity, Activity::PlanningCompleted(_)));
    trip().monitor.handle_observed(&Event::goal("(at h)"), &Budget::unlimited(), &mut observer);
    assert_eq!(heard, [false, true]);
}

#[test]
fn independent_steps_go_together_and_risky_ones_alone() {
    let mut run = Driver::new(roads("(and (at b) (filed gas) (paid rent) (filed rent))"), |setup| {
        setup.plan = Some(plan("(move s a) (move a b) (file gas) (pay rent) (file rent)"));
        setup.rules = rules("[[risk]]\naction = 'pay'\nclass = 'financial'");
    });
    let ids = ["(move s a)", "(file gas)", "(file rent)"].map(|action| run.dispatch(action));
    run.next(Wait);
    assert!(!run.holds("(at a)"), "an effect is a hypothesis until it is confirmed");
    ids.iter().for_each(|id| _ = run.report("done", id, Continue));
    run.carry_out("(move a b)", Continue);
    run.dispatch("(pay rent)");
    run.expect(json!({"event": "goal", "goal": "(and (paid rent) (at g))"}), Repair);
    assert_eq!(run.plan(), "(pay rent) (move b g)");
    run.next(Wait);
}

#[test]
fn an_unknown_outcome_blocks_retries_and_searches_until_it_is_read_back() {
    let mut run = trip();
    let id = run.dispatch("(move s a)");
    run.report("unknown", &id, Reconcile);
    assert_eq!(run.observe(json!({"false": ["(open b g)"]}), Reconcile).searches, 1);
    assert_eq!(run.next(Reconcile).step.as_ref(), Some(&id));
    run.report("failed", &id, Repair);
    assert_eq!((run.dispatch("(move s a)"), run.last.attempt), (id.clone(), Some(2)));
    run.report("unknown", &id, Reconcile);
    run.observe(json!({"true": ["(at a)"], "confidence": 0.4}), Reconcile);
    run.observe(json!({"false": ["(at s)"]}), Reconcile);
    run.observe(json!({"true": ["(at a)"]}), Continue);
    assert_ne!(run.dispatch("(move a c)"), id);
}

#[test]
fn a_silent_step_becomes_unknown_and_a_late_success_cancels_its_retry() {
    let mut run = Driver::trip("", |it| it.step_timeout = Some(30.0));
    let id = run.dispatch("(move s a)");
    run.expect(json!({"event": "next", "time": 30}), Wait);
    run.expect(json!({"event": "next", "time": 31}), Reconcile);
    run.observe(json!({"true": ["(at s)"], "from": 20}), Reconcile);
    run.observe(json!({"true": ["(at s)"]}), Continue);
    run.report("done", &id, Continue);
    run.report("done", &id, Rejected);
    run.dispatch("(move a b)");
}

#[test]
fn a_step_that_keeps_failing_is_planned_around() {
    let mut run = Driver::trip("", |it| it.retries = 1);
    run.carry_out("(move s a)", Continue);
    for decision in [Continue, Repair] {
        let id = run.dispatch("(move a b)");
        run.report("failed", &id, decision);
    }
    assert_eq!(run.plan(), "(move a c) (move c d) (move d g)");
    run.expect(json!({"event": "replan"}), Reconstruct);
    assert_eq!(run.dispatch("(move a b)"), "step-2");
}

#[test]
fn an_effect_that_is_seen_early_is_no_surprise() {
    let mut run = trip();
    let id = run.dispatch("(move s a)");
    run.observe(json!({"true": ["(at a)"], "false": ["(at s)"], "values": {"(total-cost)": 10}}), Continue);
    assert_eq!(run.report("done", &id, Continue).searches, 1);
    assert_eq!(run.monitor.problem().value("(total-cost)").unwrap(), Some(10.0));
    assert_eq!(run.plan(), "(move a b) (move b g)");
}

#[test]
fn numbers_break_a_plan_only_when_they_run_short() {
    let domain = "(define (domain van) (:requirements :fluents) (:predicates (arrived)) (:functions (fuel))
      (:action drive :parameters () :precondition (>= (fuel) 6) :effect (and (arrived) (decrease (fuel) 6)))
      (:action refuel :parameters () :precondition (and) :effect (assign (fuel) 10)))";
    let problem = "(define (problem p) (:domain van) (:init (= (fuel) 9)) (:goal (arrived)))";
    let mut run = Driver::new(parse(domain, problem), |_| {});
    assert_eq!(run.observe(json!({"values": {"(fuel)": 6}}), Continue).test, Some(Criterion::Replay));
    run.observe(json!({"values": {"(fuel)": 5}}), Repair);
    assert_eq!(run.plan(), "(refuel) (drive)");
    assert_eq!(run.observe(json!({"values": {"(fuel)": 8}}), Continue).searches, 2);
    run.carry_out("(drive)", Finished);
    assert_eq!(run.monitor.problem().value("(fuel)").unwrap(), Some(2.0));
}
