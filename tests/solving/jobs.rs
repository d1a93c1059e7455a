//! Plans for tasks that consist of jobs. Each small model has one feature, and a best plan that is known.

use crate::random::{Text, seeds};
use replan::{Budget, Options, Outcome, Planner, Problem, Quality, Search, Solution, Source};

fn planner(Text { domain, problem }: &Text, change: impl FnOnce(&mut Options)) -> Planner {
    let mut options = Options::default();
    change(&mut options);
    Planner::with_options(Problem::parse(&Source::new("d", domain), &Source::new("p", problem)).unwrap(), options)
}

fn solved(text: &Text, work: u64, change: impl FnOnce(&mut Options)) -> Solution {
    match planner(text, change).solve(&Budget::unlimited().with_work(work)) {
        Ok(Outcome::Solved(solution)) => solution,
        other => panic!("{other:?}\n{text}"),
    }
}

fn model(domain: &str, problem: &str) -> Text {
    Text {
        domain: format!("(define (domain d) {domain})"),
        problem: format!("(define (problem p) (:domain d) {problem})"),
    }
}

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| part(number) + " ").collect()
}

/// Both plain `solve` and insertion alone come this near, separations aside.
fn assert_cost(text: &Text, best: f64, factor: f64) {
    for search in [Search::Auto, Search::Insertion] {
        let Solution { cost, plan, .. } = solved(text, 2_000_000_000, |options| options.search = search);
        assert!((best..=best * factor + 0.2).contains(&cost.unwrap()), "{search}: {cost:?} for {best}\n{plan}");
    }
}

#[test]
fn work_spreads_over_idle_robots_and_loose_deadlines_cost_nothing() {
    let domain = "(:types robot order place)
      (:predicates (at ?r - robot ?p - place) (link ?a ?b - place) (idle ?r - robot) (site ?o - order ?p - place)
        (early ?o - order) (done ?o - order))
      (:durative-action go :parameters (?r - robot ?a ?b - place) :duration (= ?duration 1)
        :condition (at start (and (at ?r ?a) (link ?a ?b))) :effect (and (at start (not (at ?r ?a))) (at end (at ?r ?b))))
      (:durative-action serve :parameters (?r - robot ?o - order ?p - place) :duration (= ?duration 10)
        :condition (and (at start (idle ?r)) (at start (site ?o ?p)) (over all (at ?r ?p)) (at end (early ?o)))
        :effect (and (at start (not (idle ?r))) (at end (idle ?r)) (at end (done ?o))))";
    for deadline in [None, Some(1000), Some(35)] {
        let orders = each(24, |o| {
            let due = deadline.map(|time| format!("(at {time} (not (early o{o})))")).unwrap_or_default();
            format!("(site o{o} p{}) (early o{o}) {due}", o % 8)
        });
        let problem = format!(
            "(:objects {} - robot {} - order {} - place hub - place) (:init {} {} {orders}) (:goal (forall (?o - order) (done ?o)))",
            each(8, |r| format!("r{r}")),
            each(24, |o| format!("o{o}")),
            each(8, |p| format!("p{p}")),
            each(8, |r| format!("(at r{r} hub) (idle r{r})")),
            each(8, |p| format!("(link hub p{p}) (link p{p} hub)")),
        );
        assert_cost(&model(domain, &problem), 31.0, 1.1);
    }
}

#[test]
fn jobs_go_into_the_recurring_windows_that_hold_them() {
    let domain = "(:types job link) (:predicates (up ?l - link) (idle ?l - link) (open ?j - job) (sent ?j - job))
      (:functions (price ?l - link) (spend))
      (:durative-action send :parameters (?j - job ?l - link) :duration (= ?duration 4)
        :condition (and (at start (idle ?l)) (over all (up ?l)) (over all (open ?j)))
        :effect (and (at start (not (idle ?l))) (at end (idle ?l)) (at end (sent ?j)) (at end (increase (spend) (price ?l)))))";
    // Each of the 30 windows of a link holds two jobs, and three jobs are open in it.
    let passes = each(60, |n| {
        format!("(at {} (up l{})) (at {} (not (up l{1})))", 100 * (n / 2) + 10, n % 2, 100 * (n / 2) + 19)
    });
    let jobs =
        each(90, |j| format!("(at {} (open j{j})) (at {} (not (open j{j})))", 100 * (j / 3) + 1, 100 * (j / 3) + 90));
    let problem = format!(
        "(:objects {} - job l0 l1 - link) (:init (idle l0) (idle l1) (= (price l0) 5) (= (price l1) 1) (= (spend) 0) {passes} {jobs})
         (:goal (forall (?j - job) (sent ?j))) (:metric minimize (spend))",
        each(90, |j| format!("j{j}"))
    );
    assert_cost(&model(domain, &problem), 210.0, 1.0);
}

#[test]
fn an_order_is_turned_down_only_if_that_is_cheaper() {
    let domain = "(:types place order) (:predicates (at ?p - place) (road ?a ?b - place) (site ?o - order ?p - place) (settled ?o - order))
      (:functions (total-cost) (length ?a ?b - place))
      (:action drive :parameters (?a ?b - place) :precondition (and (at ?a) (road ?a ?b))
        :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (length ?a ?b))))
      (:action serve :parameters (?o - order ?p - place) :precondition (and (at ?p) (site ?o ?p))
        :effect (and (settled ?o) (increase (total-cost) 1)))
      (:action skip :parameters (?o - order) :effect (and (settled ?o) (increase (total-cost) 30)))";
    // No order in the town pays for the trip alone, and the one at the farm never does.
    let road = |to: &str, length: u32| {
        format!("(road depot {to}) (road {to} depot) (= (length depot {to}) {length}) (= (length {to} depot) {length})")
    };
    let problem = format!(
        "(:objects depot town farm - place far {} - order) (:init (at depot) (= (total-cost) 0) {} {} (site far farm) {})
         (:goal (and (at depot) (forall (?o - order) (settled ?o)))) (:metric minimize (total-cost))",
        each(8, |o| format!("o{o}")),
        road("town", 20),
        road("farm", 100),
        each(8, |o| format!("(site o{o} town)"))
    );
    assert_cost(&model(domain, &problem), 78.0, 1.0);
}

#[test]
fn robots_in_one_corridor_make_way_for_each_other() {
    let domain = "(:types robot cell) (:predicates (at ?r - robot ?c - cell) (next ?a ?b - cell) (free ?c - cell)
        (asked ?r - robot ?c - cell) (called ?r - robot))
      (:durative-action move :parameters (?r - robot ?a ?b - cell) :duration (= ?duration 1)
        :condition (at start (and (at ?r ?a) (next ?a ?b) (free ?b)))
        :effect (and (at start (not (at ?r ?a))) (at start (not (free ?b))) (at end (at ?r ?b)) (at end (free ?a))))
      (:durative-action call :parameters (?r - robot ?c - cell) :duration (= ?duration 1)
        :condition (and (at start (asked ?r ?c)) (over all (at ?r ?c))) :effect (at end (called ?r)))";
    let problem = format!(
        "(:objects a b - robot bay {} - cell) (:init (at a c0) (at b c8) (asked a c8) (asked b c0) (free bay) (next c4 bay) (next bay c4) {} {})
         (:goal (and (called a) (called b)))",
        each(9, |c| format!("c{c}")),
        each(7, |c| format!("(free c{})", c + 1)),
        each(8, |c| format!("(next c{c} c{0}) (next c{0} c{c})", c + 1)),
    );
    let plan = solved(&model(domain, &problem), 100_000_000, |_| {});
    assert!((13.0..14.2).contains(&plan.cost.unwrap()), "{}", plan.plan);
}

#[test]
fn a_load_that_is_counted_with_objects_fills_the_van() {
    let domain = "(:types place box level) (:predicates (van ?p - place) (at ?b - box ?p - place) (in ?b - box) (room ?n - level) (less ?m ?n - level))
      (:functions (total-cost))
      (:action drive :parameters (?a ?b - place) :precondition (van ?a) :effect (and (not (van ?a)) (van ?b) (increase (total-cost) 10)))
      (:action load :parameters (?b - box ?p - place ?m ?n - level) :precondition (and (van ?p) (at ?b ?p) (room ?n) (less ?m ?n))
        :effect (and (not (at ?b ?p)) (in ?b) (not (room ?n)) (room ?m) (increase (total-cost) 1)))
      (:action unload :parameters (?b - box ?p - place ?m ?n - level) :precondition (and (van ?p) (in ?b) (room ?m) (less ?m ?n))
        :effect (and (not (in ?b)) (at ?b ?p) (not (room ?m)) (room ?n) (increase (total-cost) 1)))";
    let problem = format!(
        "(:objects here there - place {} - box n0 n1 n2 n3 - level) (:init (van here) (room n3) (less n0 n1) (less n1 n2) (less n2 n3) {})
         (:goal (forall (?b - box) (at ?b there))) (:metric minimize (total-cost))",
        each(9, |b| format!("b{b}")),
        each(9, |b| format!("(at b{b} here)"))
    );
    assert_cost(&model(domain, &problem), 68.0, 1.0);
}

#[test]
fn an_oven_bakes_a_whole_batch() {
    let domain = "(:types tray) (:predicates (open) (raw ?t - tray) (in ?t - tray) (baked ?t - tray) (out ?t - tray)) (:functions (trays))
      (:durative-action put :parameters (?t - tray) :duration (= ?duration 1)
        :condition (and (at start (raw ?t)) (at start (< (trays) 4)) (over all (open)))
        :effect (and (at start (not (raw ?t))) (at start (increase (trays) 1)) (at end (in ?t))))
      (:durative-action bake :parameters () :duration (= ?duration 50) :condition (at start (open))
        :effect (and (at start (not (open))) (at end (open)) (forall (?t - tray) (when (at end (in ?t)) (at end (baked ?t))))))
      (:durative-action take :parameters (?t - tray) :duration (= ?duration 1)
        :condition (and (at start (in ?t)) (at start (baked ?t)) (over all (open)))
        :effect (and (at start (not (in ?t))) (at end (decrease (trays) 1)) (at end (out ?t))))";
    let problem = format!(
        "(:objects {} - tray) (:init (open) (= (trays) 0) {}) (:goal (forall (?t - tray) (out ?t)))",
        each(12, |t| format!("t{t}")),
        each(12, |t| format!("(raw t{t})"))
    );
    assert_cost(&model(domain, &problem), 156.0, 1.05);
}

const PROJECT: &str =
    "(:types task) (:predicates (done ?t - task) (waits ?t ?u - task)) (:functions (crew ?t - task) (free))
  (:durative-action work :parameters (?t - task) :duration (= ?duration 10)
    :condition (at start (and (>= (free) (crew ?t)) (forall (?u - task) (imply (waits ?t ?u) (done ?u)))))
    :effect (and (at start (decrease (free) (crew ?t))) (at end (increase (free) (crew ?t))) (at end (done ?t))))";

fn project(init: &str) -> String {
    format!("(:objects {} - task) (:init {init}) (:goal (forall (?t - task) (done ?t)))", each(12, |t| format!("t{t}")))
}

#[test]
fn steps_that_borrow_from_one_amount_overlap_as_far_as_it_goes() {
    let crews = each(12, |t| format!("(= (crew t{t}) {})", 1 + t % 2));
    assert_cost(&model(PROJECT, &project(&format!("(= (free) 6) {crews}"))), 30.0, 1.0);
    // The same count from the other side, with a strict limit.
    let counted_up = PROJECT.replace("(>= (free) (crew ?t))", "(< (+ (free) (crew ?t)) 7)");
    let counted_up = counted_up.replace("start (decrease", "start (increase").replace("end (increase", "end (decrease");
    assert_cost(&model(&counted_up, &project(&format!("(= (free) 0) {crews}"))), 30.0, 1.0);
}

/// Each adds an action to `PROJECT`.
const HIRE: &str = "(:durative-action hire :parameters () :duration (= ?duration 3)
  :condition (at start (< (free) 6)) :effect (at end (increase (free) 2)))";
const DISMISS: &str = "(:action dismiss :parameters (?t - task) :precondition (and (done ?t) (>= (free) 2))
  :effect (and (decrease (free) 1) (not (waits ?t ?t))))";

#[test]
fn steps_overlap_though_shifts_or_other_steps_change_the_amount() {
    let crews = each(12, |t| format!("(= (crew t{t}) 1)"));
    // Two at a time until 21, nobody until 40, and then four at a time.
    let shifts = "(= (free) 2) (at 21 (= (free) 0)) (at 40 (= (free) 4))";
    assert_cost(&model(PROJECT, &project(&format!("{shifts} {crews}"))), 60.0, 1.0);
    assert_cost(&model(&format!("{PROJECT} {HIRE}"), &project(&format!("(= (free) 6) {crews}"))), 20.0, 1.0);
}

#[test]
fn every_schedule_that_shares_an_amount_is_valid() {
    let mut overlaps = 0;
    for seed in seeds(60) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let needs = ["(>= (free) (crew ?t))", "(> (free) (crew ?t))", "(>= (free) (* 2 (crew ?t)))", "(>= (free) 3)"];
        let mut domain = PROJECT.replace("(>= (free) (crew ?t))", needs[rng.usize(..4)]);
        domain.extend([HIRE, DISMISS].into_iter().filter(|_| rng.bool()));
        let mut init = format!("(= (free) {})", rng.u32(..9));
        init.extend((0..12).map(|t| format!("(= (crew t{t}) {})", f64::from(rng.u32(1..7)) / 2.0)));
        init.extend(
            (0..rng.u32(..4)).map(|shift| format!("(at {} (= (free) {}))", 20 * shift + rng.u32(5..20), rng.u32(..9))),
        );
        let text = model(&domain, &project(&(init + "(at 100 (= (free) 7))")));
        // The planner validates each plan, and fails on one that is invalid.
        let plan = solved(&text, 30_000_000, |options| options.quality = Quality::Anytime).plan;
        overlaps +=
            usize::from(plan.steps().windows(2).any(|pair| pair[1].time.unwrap() < pair[0].time.unwrap() + 1.0));
    }
    assert!(overlaps >= 50, "{overlaps} had steps that overlap");
}

#[test]
fn anytime_splits_actions_once_whole_ones_give_nothing_better() {
    // Whole steps hold their margin as well as their crew, so only split ones let all three overlap.
    let domain = PROJECT
        .replace("(>= (free) (crew ?t))", "(>= (free) (margin ?t))")
        .replace("(free))\n", "(free) (margin ?t))\n");
    let init =
        "(= (free) 9) (= (margin a) 9) (= (margin b) 1) (= (margin c) 1) (= (crew a) 1) (= (crew b) 1) (= (crew c) 1)";
    let text =
        model(&domain, &format!("(:objects a b c - task) (:init {init}) (:goal (forall (?t - task) (done ?t)))"));
    let mut planner = planner(&text, |options| options.quality = Quality::Anytime);
    let best = planner.solve(&Budget::unlimited()).unwrap().into_solution().unwrap();
    let costs = Vec::from_iter(planner.statistics().improvements.iter().map(|it| it.cost.unwrap().round()));
    assert_eq!((best.cost.map(f64::round), costs), (Some(10.0), vec![20.0, 10.0]));
}

#[test]
fn a_first_plan_takes_the_steps_that_pay_though_the_goal_needs_none() {
    let domain = "(:predicates (offered ?j) (open)) (:functions (income))
      (:action take :parameters (?j) :precondition (offered ?j) :effect (and (not (offered ?j)) (increase (income) 10)))";
    let problem = "(:objects a b c) (:init (open) (offered a) (offered b) (= (income) 0)) (:goal (open)) (:metric maximize (income))";
    assert_eq!(solved(&model(domain, problem), 1_000_000_000, |_| {}).cost, Some(20.0));
}

#[test]
fn a_quantified_condition_orders_a_step_only_after_what_it_waits_for() {
    let (crews, chains) = (each(12, |t| format!("(= (crew t{t}) 1)")), each(8, |t| format!("(waits t{} t{t})", t + 4)));
    assert_cost(&model(PROJECT, &project(&format!("(= (free) 50) {crews} {chains}"))), 30.0, 1.0);
}

#[test]
fn insertion_and_reinsertion_come_near_the_best_plan_of_a_random_fleet() {
    let (mut tasks, mut inserted, mut best_found) = (0, 0, 0);
    for seed in seeds(30) {
        let text = Text::jobs(seed, false, 3);
        let budget = Budget::unlimited().with_work(300_000_000);
        let outcome = |change: fn(&mut Options)| planner(&text, change).solve(&budget).unwrap().into_solution();
        let Some(best) = outcome(|it| it.quality = Quality::Optimal) else { continue };
        let found = outcome(|it| it.search = Search::Insertion).map(|it| it.cost);
        assert!(found.is_none_or(|cost| cost >= best.cost), "seed {seed}\n{text}");
        (tasks, inserted) = (tasks + 1, inserted + usize::from(found.is_some()));
        best_found += usize::from(found == Some(best.cost));
    }
    assert!(
        tasks >= 20 && inserted * 10 >= tasks * 8 && best_found * 10 >= tasks * 7,
        "{best_found}, {inserted} of {tasks}"
    );
}

#[test]
fn a_seed_and_a_limit_on_work_give_one_schedule_on_any_number_of_threads() {
    let mut solved = 0;
    for seed in seeds(16) {
        let (text, budget) = (Text::jobs(seed, true, 8), Budget::unlimited().with_work(25_000_000));
        let [first, one, three] =
            [(Quality::First, 1), (Quality::Anytime, 1), (Quality::Anytime, 3)].map(|(quality, threads)| {
                let outcome = planner(&text, |it| (it.quality, it.threads) = (quality, threads)).solve(&budget);
                outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}")).into_solution()
            });
        assert_eq!(one, three, "seed {seed}\n{text}");
        if let (Some(first), Some(last)) = (first, one) {
            assert!(last.bound <= last.cost && last.cost <= first.cost, "seed {seed}: {last:?}\n{text}");
            solved += 1;
        }
    }
    assert!(solved >= 12, "{solved} were solved");
}

#[test]
fn a_van_is_no_job_though_one_predicate_says_where_vans_and_parcels_are() {
    let domain = "(define (domain post) (:types van parcel - thing place)
          (:predicates (at ?t - thing ?p - place) (in ?c - parcel ?v - van) (road ?a ?b - place))
          (:action drive :parameters (?v - van ?a ?b - place) :precondition (and (at ?v ?a) (road ?a ?b))
            :effect (and (not (at ?v ?a)) (at ?v ?b)))
          (:action load :parameters (?v - van ?c - parcel ?p - place) :precondition (and (at ?v ?p) (at ?c ?p))
            :effect (and (not (at ?c ?p)) (in ?c ?v)))
          (:action unload :parameters (?v - van ?c - parcel ?p - place) :precondition (and (at ?v ?p) (in ?c ?v))
            :effect (and (not (in ?c ?v)) (at ?c ?p))))";
    let problem = "(define (problem p) (:domain post) (:objects v w - van a b c - parcel p q r s - place)
          (:init (road p q) (road q r) (road r s) (road s p) (at v p) (at w p) (at a q) (at b r) (at c q))
          (:goal (and (at a s) (at b s) (at c r))))";
    let (text, budget) = (Text { domain: domain.into(), problem: problem.into() }, Budget::unlimited());
    let outcome = planner(&text, |it| it.search = "insertion".parse().unwrap()).solve(&budget).unwrap();
    assert_eq!(outcome.into_solution().unwrap().cost, Some(9.0));
}

#[test]
fn an_anytime_search_ends_when_no_job_is_left_to_move() {
    let domain = "(:predicates (now ?t) (next ?a ?b)) (:functions (cash) (stock) (price ?t))
        (:action wait :parameters (?a ?b) :precondition (and (now ?a) (next ?a ?b)) :effect (and (not (now ?a)) (now ?b)))
        (:action buy :parameters (?t) :precondition (and (now ?t) (>= (cash) (price ?t)))
          :effect (and (increase (stock) 1) (decrease (cash) (price ?t))))
        (:action sell :parameters (?t) :precondition (and (now ?t) (>= (stock) 1))
          :effect (and (decrease (stock) 1) (increase (cash) (price ?t))))";
    let days = each(23, |day| format!("(next t{day} t{}) (= (price t{day}) {})", day + 1, 1 + day % 3));
    let objects = each(24, |day| format!("t{day}"));
    let problem =
        format!("(:objects {objects}) (:init (now t0) (= (cash) 10) (= (stock) 0) {days}) (:goal (<= (cash) 10))");
    assert_eq!(solved(&model(domain, &problem), 100_000_000, |it| it.quality = Quality::Anytime).cost, Some(0.0));
}
