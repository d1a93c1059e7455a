//! Orders that come and go, schedules that move, and goals that are dropped.

use super::harness::{Driver, parse, plan, roads};
use replan::monitor::{Criterion, Decision::*, Event, GoalChange, Monitor, Observation, Reply, Setup};
use replan::wire::{Journal, read_event, reply_json};
use replan::{Budget, Problem, Step};
use serde_json::{Value, json};

/// Each cart stands by a rack of its own, 10 from the bay and 20 from the other's.
fn floor() -> Problem {
    let ways = [("r1", "bay", 10), ("r2", "bay", 10), ("r1", "r2", 20)];
    let ways = ways.map(|(a, b, way)| format!("(= (way {a} {b}) {way}) (= (way {b} {a}) {way})")).join(" ");
    let problem = format!(
        "(define (problem floor) (:domain fleet) (:objects p1 p2 - parcel c1 c2 - cart r1 r2 bay - spot)
         (:init (works c1) (works c2) (unladen c1) (unladen c2) (at c1 r1) (at c2 r2) {ways}
           (lies p1 r1) (lies p2 r2) (bound-for p1 bay) (bound-for p2 bay) (wanted p1) (wanted p2))
         (:goal (and (shipped p1) (shipped p2))) (:metric minimize (total-time)))"
    );
    parse(include_str!("../../benches/fleet/domain.pddl"), &problem)
}

fn configure(setup: &mut Setup) {
    let tour = |n| {
        format!("0: (lift c{n} p{n} r{n}) [6] 6.001: (travel c{n} r{n} bay) [10] 16.002: (ship c{n} p{n} bay) [4]\n")
    };
    setup.plan = Some(plan(&(tour(1) + &tour(2))));
}

fn fleet(partial: bool) -> Driver {
    Driver::new(floor(), |setup| {
        configure(setup);
        setup.options.partial = partial;
    })
}

fn order(parcel: &str, deadline: f64) -> Value {
    let facts = json!({"true": [format!("(lies {parcel} r1)"), format!("(bound-for {parcel} bay)")]});
    let window = json!({"true": [format!("(wanted {parcel})")], "until": deadline});
    json!({"event": "goal", "objects": {parcel: "parcel"}, "observe": [facts, window], "add": [format!("(shipped {parcel})")]})
}

fn start_of(reply: &Reply, action: &str) -> f64 {
    reply.schedule.as_ref().unwrap().iter().find(|it| it.action == action).unwrap().start
}

fn dropped(reply: &Reply) -> Vec<(&str, bool)> {
    reply.dropped.iter().map(|it| (it.goal.as_str(), it.proved)).collect()
}

/// Ends each step on time, until the monitor has finished or escalates.
fn work_to_the_end(run: &mut Driver) -> &Reply {
    let (mut now, mut ends) = (run.last.time, Vec::<(f64, String)>::new());
    let mut tell = |event: Event, now| run.monitor.handle(&event.at(now), &Budget::unlimited());
    run.last = loop {
        let reply = tell(Event::next(), now);
        ends.sort_by(|a, b| b.0.total_cmp(&a.0));
        match reply.decision {
            Dispatch => ends.push((now + reply.duration.unwrap(), reply.step.unwrap())),
            Wait => match ends.pop_if(|(end, _)| reply.until.is_none_or(|until| *end <= until)) {
                Some((end, id)) => now = tell(Event::done(id), end).time,
                None => now = reply.until.unwrap(),
            },
            _ => break reply,
        }
    };
    &run.last
}

#[test]
fn an_order_is_inserted_and_the_other_work_stays_where_it_is() {
    let mut run = fleet(false);
    assert_eq!(start_of(&run.last, "(ship c2 p2 bay)"), 16.002);
    let reply = run.expect(order("p3", 100.0), Repair);
    let change = reply.change.as_ref().unwrap();
    assert_eq!((reply.test, change.kept, change.added.len()), (Some(Criterion::GoalChanged), 6, 4));
    assert!(change.shifted.is_empty() && change.reassigned.is_empty(), "{change:?}");
    assert_eq!(reply.schedule.as_ref().unwrap().len(), 10);
    assert_eq!(work_to_the_end(&mut run).decision, Finished);
    assert!(run.holds("(shipped p3)"));
}

#[test]
fn a_cancelled_order_takes_its_steps_with_it_and_a_met_one_costs_no_search() {
    let mut run = fleet(false);
    run.expect(json!({"event": "goal", "remove": ["(shipped p1)"]}), Repair);
    assert_eq!(run.plan(), "(lift c2 p2 r2) (travel c2 r2 bay) (ship c2 p2 bay)");
    work_to_the_end(&mut run);
    let searches = run.expect(order("p3", 100.0), Repair).searches;
    assert_eq!(run.expect(json!({"event": "goal", "remove": ["(shipped p2)"]}), Continue).searches, searches);
}

#[test]
fn no_price_of_change_keeps_the_steps_of_a_cancelled_order() {
    let mut run = Driver::new(floor(), |setup| {
        configure(setup);
        setup.settings.change_cost = Some(1000.0);
    });
    run.expect(order("p3", 100.0), Repair);
    run.expect(json!({"event": "goal", "remove": ["(shipped p3)"]}), Repair);
    assert_eq!(run.monitor.plan().count(), 6);
}

#[test]
fn a_cancelled_step_is_skipped_even_if_no_search_can_run() {
    let given = plan("(pay rent) (pay gas)");
    let mut run = Driver::new(roads("(and (paid rent) (paid gas))"), |setup| setup.plan = Some(given));
    let cancellation = Event::change_goals(GoalChange::new().remove_goal("(paid rent)"));
    run.monitor.handle(&cancellation, &Budget::unlimited().with_work(0));
    assert_eq!(run.plan(), "(pay gas)");
}

/// Four carts stand by `r2` with a parcel each.
fn busy_fleet() -> Driver {
    let (mut problem, mut steps) = (floor(), String::new());
    ["(shipped p1)", "(shipped p2)"].iter().for_each(|goal| problem.remove_goal(goal).unwrap());
    problem.remove_objects(&["c1", "c2", "p1", "p2"]).unwrap();
    for n in 1..=4 {
        problem.add_object(&format!("c{n}"), "cart").unwrap();
        problem.add_object(&format!("p{n}"), "parcel").unwrap();
        for fact in ["(works c#)", "(at c# r2)", "(holds c# p#)", "(bound-for p# bay)", "(wanted p#)"] {
            problem.set_fact(&fact.replace('#', &n.to_string()), true).unwrap();
        }
        problem.add_goal(&format!("(shipped p{n})")).unwrap();
        steps += &format!("0: (travel c{n} r2 bay) [10] 10.001: (ship c{n} p{n} bay) [4]\n");
    }
    Driver::new(problem, |setup| (setup.plan, setup.settings.change_cost) = (Some(plan(&steps)), Some(50.0)))
}

#[test]
fn a_busy_fleet_takes_orders_and_gives_them_up() {
    let mut run = busy_fleet();
    run.next(Dispatch);
    for parcel in ["p5", "p6"] {
        let change = run.expect(order(parcel, 100.0), Repair).change.as_ref().unwrap();
        assert!(change.added.len() == 4 && change.removed.is_empty() && change.shifted.is_empty(), "{change:?}");
    }
    let change = run.expect(json!({"event": "goal", "remove": ["(shipped p6)"]}), Repair).change.as_ref().unwrap();
    assert_eq!(change.removed.len(), 4, "{change:?}");
    let nowhere = json!({"event": "goal", "objects": {"p7": "parcel"}, "add": ["(shipped p7)"]});
    assert!(run.expect(nowhere, Escalate).planning[0].unsolvable);
}

#[test]
fn a_faulty_change_of_goals_changes_nothing() {
    let mut run = fleet(false);
    run.dispatch("(lift c1 p1 r1)");
    let before = run.monitor.problem().problem_pddl();
    let faults = [
        ("add", json!(["(shiped p3)"]), "shiped"),
        ("remove", json!(["(shipped c1)"]), "c1"),
        ("observe", json!([{"true": ["(lies p4 r1)"]}]), "p4"),
        ("observe", json!([{"true": ["(wanted p3)"], "until": 2}]), "`until`"),
        ("priorities", json!({"(shipped p3)": 0}), "above 0"),
        ("priorities", json!({"(wanted p3)": 2}), "not among the goals"),
        ("retire", json!(["p1"]), "in flight"),
    ];
    for (field, value, cause) in faults {
        let mut event = order("p3", 100.0);
        (event[field], event["time"]) = (value, 3.into());
        let reply = run.expect(event, Rejected);
        assert!(reply.reason.contains(cause) && reply.time == 0.0, "{}", reply.reason);
    }
    run.expect(json!({"event": "goal"}), Rejected);
    assert_eq!(run.monitor.problem().problem_pddl(), before);
    assert!(read_event(r#"{"event": "goal", "ad": []}"#).is_err());
}

#[test]
fn a_retired_object_is_forgotten_and_all_else_keeps_its_meaning() {
    let mut run = fleet(false);
    run.expect(order("p3", 100.0), Repair);
    run.expect(json!({"event": "goal", "remove": ["(shipped p1)"]}), Repair);
    let id = run.next(Dispatch).step.clone().unwrap();
    run.observe(json!({"false": ["(lies p1 r2)"], "true": ["(lies p1 bay)"], "confidence": 0.2}), Continue);
    // It is the first object, so every other one gets a new number.
    let reply = run.monitor.handle(&Event::change_goals(GoalChange::new().retire("p1")), &Budget::unlimited());
    assert_eq!((reply.decision, reply.planning.len()), (Continue, 0));
    assert!(!run.monitor.problem().problem_pddl().contains("p1"));
    run.expect(json!({"event": "done", "step": id, "time": 6}), Continue);
    assert_eq!(work_to_the_end(&mut run).decision, Finished);
    assert!(
        run.holds("(shipped p2)")
            && run.holds("(shipped p3)")
            && !run.holds("(lies p2 r2)")
            && run.holds("(wanted p3)")
    );
    run.expect(json!({"event": "tick", "time": 100}), Finished);
    assert!(!run.holds("(wanted p3)") && run.holds("(wanted p2)"));
}

#[test]
fn a_late_end_moves_steps_and_the_reply_says_so_on_the_monitors_clock() {
    let mut run = fleet(false);
    let ids = ["(lift c1 p1 r1)", "(lift c2 p2 r2)"].map(|action| run.dispatch(action));
    let reply = run.expect(json!({"event": "done", "step": ids[1], "time": 6}), Continue);
    assert_eq!((&reply.change, &reply.schedule), (&None, &None));
    run.dispatch("(travel c2 r2 bay)");
    let reply = run.expect(json!({"event": "done", "step": ids[0], "time": 100}), Continue);
    let moved = reply.change.as_ref().unwrap().shifted.iter().find(|it| it.action == "(travel c1 r1 bay)").unwrap();
    assert_eq!((moved.start.round(), moved.by.round()), (100.0, 94.0));
    assert_eq!(
        (start_of(reply, "(travel c1 r1 bay)"), start_of(reply, "(travel c2 r2 bay)").round()),
        (moved.start, 6.0)
    );
    let reason = &run.observe(json!({"false": ["(wanted p1)"], "from": 105}), Escalate).reason;
    assert!(reason.contains("114") && reason.contains("105"), "{reason}");
}

#[test]
fn a_goal_that_changes_hands_is_named() {
    let mut run = fleet(false);
    let change = run.observe(json!({"false": ["(works c1)"]}), Repair).change.as_ref().unwrap();
    let moved: Vec<_> = change.reassigned.iter().map(|it| [&it.goal, &it.from, &it.to]).collect();
    assert_eq!(moved, [["(shipped p1)", "c1", "c2"]]);
}

#[test]
fn a_frozen_horizon_holds_until_a_break_forces_a_change() {
    let mut run = Driver::new(floor(), |setup| {
        configure(setup);
        setup.settings.freeze = 30.0;
    });
    let schedule = run.expect(order("p3", 100.0), Repair).schedule.clone().unwrap();
    assert!(schedule[6..].iter().all(|it| it.start >= 30.0), "{schedule:?}");
    let id = run.dispatch("(lift c1 p1 r1)");
    assert_eq!(run.expect(json!({"event": "done", "step": id, "time": 0}), Continue).change, None);
    run.observe(json!({"false": ["(works c2)"]}), Repair);
}

/// The first cart dies with its parcel on board.
fn breakdown() -> [Value; 3] {
    let death = json!({"event": "observe", "false": ["(works c1)"]});
    [json!({"event": "next"}), json!({"event": "done", "step": "step-1", "time": 6}), death]
}

#[test]
fn a_dead_cart_halts_the_fleet_only_if_every_goal_must_be_met() {
    for (partial, decision) in [(false, Escalate), (true, Repair)] {
        let mut run = fleet(partial);
        breakdown().into_iter().zip([Dispatch, Continue, decision]).for_each(|it| _ = run.expect(it.0, it.1));
        assert_eq!(work_to_the_end(&mut run).decision, Escalate);
        assert_eq!(run.holds("(shipped p2)"), partial);
        if partial {
            assert_eq!(
                (dropped(&run.last), run.last.test),
                (vec![("(shipped p1)", true)], Some(Criterion::DroppedGoals))
            );
            let line: Value = serde_json::from_str(&reply_json(&run.monitor, &run.last)).unwrap();
            assert_eq!(line["dropped_goals"], json!(["(shipped p1)"]));
        }
        assert_eq!(dropped(run.observe(json!({"true": ["(works c1)"]}), if partial { Repair } else { Continue })), []);
        assert_eq!(work_to_the_end(&mut run).decision, Finished);
        assert!(run.holds("(shipped p1)"));
    }
}

#[test]
fn a_dropped_goal_ends_when_it_is_cancelled_seen_or_met_by_a_proposal() {
    let stranded = || {
        let run = Driver::new(roads("(and (paid rent) (at s) (at g))"), |setup| {
            (setup.options.partial, setup.options.priorities) = (true, vec![("(AT  s)".to_owned(), 2.0)]);
        });
        assert_eq!((dropped(&run.last)[0].0, &*run.plan()), ("(at g)", "(pay rent)"));
        run
    };
    assert_eq!(dropped(stranded().expect(json!({"event": "goal", "remove": ["(at g)"]}), Continue)), []);
    assert_eq!(dropped(stranded().observe(json!({"true": ["(at g)"]}), Repair)), []);
    assert_eq!(
        dropped(stranded().expect(json!({"event": "goal", "priorities": {"(at g)": 3}}), Repair))[0].0,
        "(at s)"
    );

    let mut run = Driver::new(roads("(and (paid rent) (at g))"), |setup| {
        (setup.options.partial, setup.settings.trigger) = (true, replan::monitor::Trigger::Never);
    });
    run.observe(json!({"false": ["(open s a)"]}), Continue);
    assert_eq!(dropped(run.expect(json!({"event": "replan"}), Reconstruct)), [("(at g)", true)]);
    run.observe(json!({"true": ["(open s a)"]}), Continue);
    let steps = ["(pay rent)", "(move s a)", "(move a b)", "(move b g)"];
    assert_eq!(dropped(run.expect(json!({"event": "propose", "steps": steps}), Switch)), []);
}

#[test]
fn a_journal_holds_no_schedules_and_resumes_with_its_orders_and_dropped_goals() {
    let (mut setup, budget) = (Setup::default(), Budget::unlimited());
    configure(&mut setup);
    setup.options.partial = true;
    let open = |stored: &str| Journal::open(floor(), &setup, stored.as_bytes(), &budget, &mut |_| {}).unwrap();
    let (mut journal, _, first) = open("");
    let doubt = GoalChange::new().observe(Observation::new().fact("(works c2)", true).confidence(0.1));
    let later = [order("p3", 500.0), json!({"event": "tick", "time": 50}), json!({"event": "goal", "retire": ["p2"]})];
    let events = breakdown().into_iter().chain(later).map(|it| read_event(&it.to_string()).unwrap());
    let mut stored = first.record;
    for event in events.chain([Event::change_goals(doubt.observe(Observation::new().fact("(lies p3 r2)", true)))]) {
        let answer = journal.handle(&event, &budget, &mut |_| {});
        stored += &answer.record;
        let (resumed, _, first) = open(&stored);
        let state = |it: &Monitor| (it.plan().cloned().collect::<Vec<Step>>(), it.problem().problem_pddl());
        assert_eq!(state(resumed.monitor()), state(journal.monitor()), "{event:?}");
        assert_eq!(dropped(&first.reply), dropped(&answer.reply));
        assert!(first.reply.schedule.is_some());
    }
    assert!(!stored.contains("schedule") && !stored.contains("shifted"), "{stored}");
}
