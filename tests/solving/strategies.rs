//! Tasks that each need one particular method of the planner.

use crate::common::{Scratch, replan};
use replan::{Budget, Options, Outcome, Planner, Problem, Progress, Quality, Search, Solution, Source};
use std::sync::Mutex;

pub(super) fn planner(domain: &str, problem: &str, change: impl FnOnce(&mut Options)) -> Planner {
    let mut options = Options::default();
    change(&mut options);
    Planner::with_options(Problem::parse(&Source::new("d", domain), &Source::new("p", problem)).unwrap(), options)
}

pub(super) fn solved(planner: &mut Planner, budget: &Budget) -> Solution {
    match planner.solve(budget).unwrap() {
        Outcome::Solved(solution) => solution,
        other => panic!("{other:?}"),
    }
}

pub(super) const ROADS: &str =
    "(define (domain roads) (:predicates (at ?p) (road ?a ?b) (seen ?p)) (:functions (length ?a ?b) (total-cost))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
    :effect (and (not (at ?a)) (at ?b) (seen ?b) (increase (total-cost) (length ?a ?b)))))";

/// Two rails of `rungs` places each, joined at every rung. The far rail is the cheaper.
pub(super) fn ladder(rungs: usize, goal: &str) -> String {
    let road = |a: &str, b: &str, length| {
        format!("(road {a} {b}) (road {b} {a}) (= (length {a} {b}) {length}) (= (length {b} {a}) {length})")
    };
    let rails = (1..rungs).map(|i| {
        road(&format!("n{}", i - 1), &format!("n{i}"), 3) + &road(&format!("f{}", i - 1), &format!("f{i}"), 1)
    });
    let roads: String = rails.chain((0..rungs).map(|i| road(&format!("n{i}"), &format!("f{i}"), 1))).collect();
    let places: String = (0..rungs).map(|i| format!("n{i} f{i} ")).collect();
    format!(
        "(define (problem p) (:domain roads) (:objects {places}) (:init (at n0) {roads}) (:goal {goal}) (:metric minimize (total-cost)))"
    )
}

#[test]
fn dstar_lite_finds_the_cheapest_route_and_reuses_its_search() {
    let mut planner = planner(ROADS, &ladder(40, "(at n39)"), |options| options.search = Search::DStarLite);
    assert!(planner.is_navigation(&Budget::unlimited()));
    let first = solved(&mut planner, &Budget::unlimited());
    assert_eq!((first.cost, first.optimal), (Some(41.0), true));
    let first_effort = planner.statistics().expanded;

    planner.problem_mut().set_fact("(road f1 f2)", false).unwrap();
    assert_eq!(solved(&mut planner, &Budget::unlimited()).cost, Some(45.0));
    assert!(planner.statistics().expanded * 4 < first_effort, "{:?} after {first_effort}", planner.statistics());

    planner.problem_mut().set_value("(length n1 n2)", 2.0).unwrap();
    assert!(planner.is_navigation(&Budget::unlimited()));
    assert_eq!(solved(&mut planner, &Budget::unlimited()).cost, Some(44.0));
}

#[test]
fn dstar_lite_refuses_a_task_with_more_state_than_a_position() {
    let mut planner =
        planner(ROADS, &ladder(3, "(and (at n2) (seen f1))"), |options| options.search = Search::DStarLite);
    assert!(!planner.is_navigation(&Budget::unlimited()));
    let error = planner.solve(&Budget::unlimited()).unwrap_err().to_string();
    assert!(error.contains("one agent's position") && error.contains("(go "), "{error}");
}

#[test]
fn anytime_reports_ever_cheaper_plans_and_proves_the_last_best() {
    let problem = ladder(12, "(and (at n0) (seen n11) (seen n3) (seen n7))");
    let best =
        solved(&mut planner(ROADS, &problem, |options| options.quality = Quality::Optimal), &Budget::unlimited());
    let costs = Mutex::new(Vec::new());
    let outcome = planner(ROADS, &problem, |options| options.quality = Quality::Anytime).solve_observed(
        &Budget::unlimited(),
        &|progress| {
            if let Progress::Improved(solution) = progress {
                costs.lock().unwrap().push(solution.cost.unwrap());
            }
        },
    );
    let (last, costs) = (outcome.unwrap().solution().unwrap().clone(), costs.into_inner().unwrap());
    assert!(costs.is_sorted_by(|earlier, later| earlier > later), "{costs:?}");
    assert_eq!((last.cost, costs.last().copied(), last.optimal), (best.cost, best.cost, true));
}

#[test]
fn anytime_shares_durative_work_between_workers() {
    let domain = "(define (domain jobs) (:types worker job) (:predicates (idle ?w - worker) (done ?j - job))
      (:durative-action work :parameters (?w - worker ?j - job) :duration (= ?duration 10) :condition (at start (idle ?w))
        :effect (and (at start (not (idle ?w))) (at end (idle ?w)) (at end (done ?j)))))";
    let problem = "(define (problem p) (:domain jobs) (:objects a b c - worker j k l m n o - job) (:init (idle a) (idle b) (idle c))
      (:goal (forall (?j - job) (done ?j))))";
    let mut planner = planner(domain, problem, |options| options.quality = Quality::Anytime);
    let solution = solved(&mut planner, &Budget::unlimited().with_work(20_000_000));
    assert_eq!((solution.makespan, solution.optimal), (Some(20.001), false));
}

#[test]
fn a_task_too_large_to_ground_is_searched_lifted() {
    // Ignoring deletes, every place holds a token, and `claim` has 40⁶ instances.
    let domain = "(define (domain tokens) (:predicates (token ?p) (next ?a ?b) (claimed ?p))
      (:action pass :parameters (?a ?b) :precondition (and (token ?a) (next ?a ?b)) :effect (and (not (token ?a)) (token ?b)))
      (:action claim :parameters (?a ?b ?c ?d ?e ?f)
        :precondition (and (token ?a) (token ?b) (token ?c) (token ?d) (token ?e) (token ?f)) :effect (claimed ?a)))";
    let (places, next): (String, String) =
        (0..40).map(|i| (format!("p{i} "), format!("(next p{i} p{})", (i + 1) % 40))).unzip();
    let problem = format!(
        "(define (problem p) (:domain tokens) (:objects {places}) (:init (token p0) {next}) (:goal (claimed p30)))"
    );
    let mut planner = planner(domain, &problem, |_| {});
    assert_eq!(solved(&mut planner, &Budget::unlimited().with_memory(8 << 20)).plan.steps().len(), 31);
    assert_eq!(planner.statistics().search, Some("lifted"));

    let (mut anytime, lengths) =
        (self::planner(domain, &problem, |options| options.quality = Quality::Anytime), Mutex::new(Vec::new()));
    let outcome = anytime.solve_observed(&Budget::unlimited().with_memory(8 << 20), &|progress| {
        if let Progress::Improved(solution) = progress {
            lengths.lock().unwrap().push(solution.plan.steps().len());
        }
    });
    assert_eq!((outcome.unwrap().solution().unwrap().cost, lengths.into_inner().unwrap()), (Some(31.0), vec![31]));
}

#[test]
fn a_trader_spends_in_order_to_earn() {
    let domain = "(define (domain trade) (:predicates (day ?d) (next ?a ?b)) (:functions (cash) (stock) (price ?d))
      (:action wait :parameters (?a ?b) :precondition (and (day ?a) (next ?a ?b)) :effect (and (not (day ?a)) (day ?b)))
      (:action buy :parameters (?d) :precondition (and (day ?d) (< (stock) 20) (>= (cash) (price ?d)))
        :effect (and (increase (stock) 1) (decrease (cash) (* 1.01 (price ?d)))))
      (:action sell :parameters (?d) :precondition (and (day ?d) (>= (stock) 1))
        :effect (and (decrease (stock) 1) (increase (cash) (price ?d)))))";
    let day = |i: usize| {
        (format!("d{i} "), format!("(next d{i} d{}) (= (price d{i}) {})", i + 1, [5, 3, 2, 4, 7, 9, 8, 6][i % 8]))
    };
    let (days, init): (String, String) = (0..24).map(day).unzip();
    let problem = format!(
        "(define (problem p) (:domain trade) (:objects {days} d24) (:init (day d0) (= (cash) 100) (= (stock) 0) {init}) (:goal (>= (cash) 515)))"
    );
    let solution = solved(&mut planner(domain, &problem, |_| {}), &Budget::unlimited().with_work(2_000_000_000));
    assert!(solution.plan.steps().iter().filter(|step| step.action == "sell").count() >= 60);
}

#[test]
fn a_fact_needed_both_false_and_true_keeps_its_achievers() {
    let domain = "(define (domain d) (:predicates (on) (before) (after))
      (:action first :precondition (not (on)) :effect (before))
      (:action switch :effect (on))
      (:action second :precondition (on) :effect (after)))";
    for goal in ["(and (before) (after))", "(and (after) (before))"] {
        let problem = format!("(define (problem p) (:domain d) (:goal {goal}))");
        assert_eq!(solved(&mut planner(domain, &problem, |_| {}), &Budget::unlimited()).plan.steps().len(), 3);
    }
}

#[test]
fn both_halves_reject_a_step_that_sets_a_fluent_twice() {
    let domain = "(define (domain d) (:functions (m)) (:action both :effect (and (assign (m) 2) (increase (m) 3))))";
    let mut planner = planner(domain, "(define (problem p) (:domain d) (:init (= (m) 0)) (:goal (> (m) 0)))", |_| {});
    let verdict = planner.problem().validate(&[replan::Step::new("both", [""; 0])].into_iter().collect());
    assert!(verdict.to_string().contains("clashes"), "{verdict}");
    assert!(matches!(planner.solve(&Budget::unlimited()), Ok(Outcome::Unsolvable(_))));
}

const SHIFT: &str = "(define (domain d) (:predicates (power) (done ?j))
  (:durative-action work :parameters (?j) :duration (= ?duration 10) :condition (over all (power)) :effect (at end (done ?j)))
  (:durative-action restore :parameters () :duration (= ?duration 1) :effect (at end (power))))";

/// A planner for the moment at which `(work j)` is half done.
fn midway() -> Planner {
    let mut planner =
        planner(SHIFT, "(define (problem p) (:domain d) (:objects j) (:init (power)) (:goal (done j)))", |_| {});
    let plan = solved(&mut planner, &Budget::unlimited()).plan;
    planner.problem_mut().advance_to(&plan, 5.0).unwrap();
    planner
}

#[test]
fn a_running_action_finishes_although_it_is_withdrawn() {
    let mut planner = midway();
    planner.problem_mut().remove_action("restore").unwrap();
    let rules =
        replan::policy::Rules::parse(&Source::new("rules", "version = 1\n[[forbid]]\naction = \"work\"")).unwrap();
    let outcome = rules.constrain(planner.problem()).unwrap().solve().unwrap();
    assert_eq!(outcome.solution().map(|solution| solution.plan.steps().len()), Some(0), "{outcome:?}");
}

#[test]
fn a_broken_invariant_of_a_running_action_is_not_mended_after_the_fact() {
    let mut planner = midway();
    planner.problem_mut().set_fact("(power)", false).unwrap();
    let outcome = planner.solve(&Budget::unlimited()).unwrap();
    assert!(matches!(&outcome, Outcome::GaveUp(reason) if reason.contains("(work j) is running")), "{outcome:?}");
}

/// Invariants that are more than literals are checked state by state, so timed changes inside them keep their order.
#[test]
fn timed_changes_pass_inside_a_disjunctive_invariant() {
    let domain = "(define (domain d) (:predicates (rain) (roof) (done))
      (:durative-action paint :parameters () :duration (= ?duration 4) :condition (over all (or (not (rain)) (roof)))
        :effect (at end (done))))";
    for (init, makespan) in [("(at 2 (rain)) (at 3 (roof))", 7.0), ("(roof) (at 2 (rain))", 4.0)] {
        let problem = format!("(define (problem p) (:domain d) (:init {init}) (:goal (done)))");
        let solution = solved(&mut planner(domain, &problem, |_| {}), &Budget::unlimited());
        assert!(solution.makespan >= Some(makespan), "{solution:?}");
    }
}

#[test]
fn anytime_ends_when_nothing_is_left_to_try() {
    let domain = "(define (domain d) (:predicates (open) (done)) (:functions (gain))
      (:action little :precondition (open) :effect (and (not (open)) (done) (increase (gain) 1)))
      (:action much :precondition (open) :effect (and (not (open)) (done) (increase (gain) 5))))";
    let problem =
        "(define (problem p) (:domain d) (:init (open) (= (gain) 0)) (:goal (done)) (:metric maximize (gain)))";
    let mut planner = planner(domain, problem, |options| options.quality = Quality::Anytime);
    assert_eq!(solved(&mut planner, &Budget::unlimited()).cost, Some(5.0));
}

fn one_way_ring(places: usize, goal: &str) -> Planner {
    let road = |i: usize| (format!("p{i} "), format!("(road p{i} p{0}) (= (length p{i} p{0}) 1)", (i + 1) % places));
    let (objects, roads): (String, String) = (0..places).map(road).unzip();
    let problem =
        format!("(define (problem p) (:domain roads) (:objects {objects}) (:init (at p0) {roads}) (:goal {goal}))");
    planner(ROADS, &problem, |options| options.search = Search::Greedy)
}

#[test]
fn states_without_a_choice_are_passed_through_but_not_past_the_goal() {
    let mut planner = one_way_ring(500, "(and (at p450) (seen p3))");
    assert_eq!(solved(&mut planner, &Budget::unlimited()).plan.steps().len(), 450);
    assert!(planner.statistics().expanded < 10, "{:?}", planner.statistics());
}

#[test]
fn an_endless_chain_of_forced_steps_is_still_exhausted() {
    let outcome = one_way_ring(7, "(and (at p1) (at p2))").solve(&Budget::unlimited());
    assert!(matches!(outcome, Ok(Outcome::Unsolvable(_))), "{outcome:?}");
}

#[test]
fn calls_are_made_in_the_order_in_which_their_windows_close() {
    let domain = "(define (domain rounds) (:predicates (at ?p) (open ?p) (visited ?p)) (:functions (distance ?a ?b))
      (:durative-action walk :parameters (?a ?b) :duration (= ?duration (distance ?a ?b)) :condition (at start (at ?a))
        :effect (and (at start (not (at ?a))) (at end (at ?b))))
      (:durative-action call :parameters (?p) :duration (= ?duration 2)
        :condition (and (over all (at ?p)) (over all (open ?p))) :effect (at end (visited ?p))))";
    // The houses stand in a row. Each opens only briefly, as a walker who zigzags between them arrives.
    const HOUSES: usize = 23;
    let (route, mut init, mut time) =
        ((0..HOUSES).map(|turn| turn * 10 % HOUSES).collect::<Vec<_>>(), String::new(), 0);
    for leg in route.windows(2) {
        time += leg[0].abs_diff(leg[1]) + 4;
        init += &format!("(at {} (open h{1})) (at {2} (not (open h{1})))", time - 3, leg[1], time + 3);
    }
    for (a, b) in (0..HOUSES).flat_map(|a| (0..HOUSES).map(move |b| (a, b))).filter(|(a, b)| a != b) {
        init += &format!("(= (distance h{a} h{b}) {})", a.abs_diff(b));
    }
    let (houses, visits): (String, String) =
        (1..HOUSES).map(|at| (format!("h{at} "), format!("(visited h{at})"))).unzip();
    let problem = format!(
        "(define (problem p) (:domain rounds) (:objects h0 {houses}) (:init (at h0) {init}) (:goal (and {visits})))"
    );
    let solution = solved(&mut planner(domain, &problem, |_| {}), &Budget::unlimited().with_work(300_000_000));
    let calls = solution.plan.steps().iter().filter(|step| step.action == "call").map(|step| step.args[0].clone());
    assert_eq!(calls.collect::<Vec<_>>(), route[1..].iter().map(|at| format!("h{at}")).collect::<Vec<_>>());
}

#[test]
fn an_action_with_hundreds_of_conditions_applies_only_where_all_hold() {
    let each = |part: &dyn Fn(usize) -> String| (0..300).map(part).collect::<String>();
    let (facts, gone) = (each(&|n| format!("(p{n} ?x)")), each(&|n| format!("(not (p{n} ?x))")));
    let domain = format!(
        "(define (domain d) (:predicates (done ?x) {facts})
         (:action use :parameters (?x) :precondition (and {facts}) :effect (and {gone} (done ?x))))"
    );
    let init = each(&|n| if n == 171 { format!("(p{n} a)") } else { format!("(p{n} a) (p{n} b)") });
    let outcome = |object: &str| {
        let problem = format!("(define (problem p) (:domain d) (:objects a b) (:init {init}) (:goal (done {object})))");
        planner(&domain, &problem, |_| {}).solve(&Budget::unlimited()).unwrap()
    };
    assert_eq!(outcome("a").solution().unwrap().plan.to_string(), "(use a)\n");
    assert!(matches!(outcome("b"), Outcome::Unsolvable(reason) if reason.contains("(p171 b)")));
}

#[test]
fn every_search_is_in_the_help_and_solves_under_its_name() {
    let (scratch, help) = (Scratch::new(), replan(&["solve", "--help"]).stdout);
    let (domain, problem) = (scratch.file("d.pddl", ROADS), scratch.file("p.pddl", ladder(6, "(at n5)")));
    for search in Search::ALL.iter().map(|search| search.name()) {
        assert!(help.contains(&format!("- {search}:")), "{search}\n{help}");
        let answer = replan(&["solve", &domain, &problem, "--search", search, "--format", "json"]).json();
        assert_eq!(answer["status"], "solved", "{search}");
        assert!(search == "auto" || answer["statistics"]["search"] == search, "{search}: {answer}");
    }
    assert!("a-star".parse::<Search>().unwrap_err().to_string().contains("wastar, astar"));
}

#[test]
fn a_search_solves_a_durative_task_or_says_why_it_cannot() {
    for &search in Search::ALL {
        let mut planner = midway();
        planner.options_mut().search = search;
        match planner.solve(&Budget::unlimited()) {
            Ok(outcome) => assert!(outcome.solution().is_some(), "{search}: {outcome:?}"),
            Err(error) => assert!(["durative", "time"].iter().any(|it| error.to_string().contains(it)), "{error}"),
        }
    }
}

#[test]
fn anytime_ends_on_the_same_plan_on_any_number_of_threads() {
    for rungs in 9..14 {
        let problem = ladder(rungs, "(and (at n0) (seen n8) (seen f2) (seen n5) (seen f7))");
        let plans = [1, 2, 4].map(|threads| {
            let change =
                |it: &mut Options| (it.search, it.quality, it.threads) = (Search::Width, Quality::Anytime, threads);
            solved(&mut planner(ROADS, &problem, change), &Budget::unlimited())
        });
        assert!(plans[0].optimal && plans.iter().all(|plan| *plan == plans[0]), "{plans:?}");
    }
}

#[test]
fn a_search_that_cannot_serve_is_refused_before_any_work() {
    let mut planner = midway();
    planner.options_mut().search = Search::AStar;
    let repair = planner.repair(&Default::default(), &Default::default(), &Budget::unlimited());
    assert!(repair.unwrap_err().to_string().contains("the search `astar` needs a task without durative"));
    planner.options_mut().quality = Quality::Anytime;
    assert!(planner.solve(&Budget::unlimited()).unwrap_err().to_string().contains("cannot run anytime"));
}

#[test]
fn the_agenda_gives_up_when_its_runs_keep_running_out_of_states() {
    let domain = "(define (domain d) (:predicates (a) (b)) (:functions (coins))
        (:action a :precondition (> (coins) 0) :effect (and (a) (decrease (coins) 1)))
        (:action b :precondition (> (coins) 0) :effect (and (b) (decrease (coins) 1))))";
    let problem = "(define (problem p) (:domain d) (:init (= (coins) 1)) (:goal (and (a) (b))))";
    let budget = Budget::unlimited().with_work(1_000_000_000);
    let outcome = planner(domain, problem, |options| options.search = Search::Agenda).solve(&budget).unwrap();
    assert!(matches!(outcome, Outcome::GaveUp(_)), "{outcome:?}");
}
