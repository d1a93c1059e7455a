//! Every search answers as brute force does.

use super::oracle::{Truth, brute_force, minimised};
use super::random::{Text, seeds};
use super::{compile, is_close, parse, random};
use crate::base::{Budget, ErrorKind, Score};
use crate::engine::planner::{Options, Outcome, Planner, Search};
use crate::pddl::model::Problem;
use crate::solve::analysis::TaskView;
use crate::solve::ground::Keep;
use crate::solve::portfolio::{Kind, Run, find_optimal, optimal, satisficing};
use crate::solve::search::Finding;
use crate::solve::search::astar::prices_or_refusal;
use crate::solve::task::{Op, Stepper, Task};
use crate::solve::transform::Pruned;
use rayon::prelude::*;
use std::sync::LazyLock;

struct Case {
    text: Text,
    problem: Problem,
    truth: Truth,
}

impl std::fmt::Display for Case {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "brute force finds {:?} for the goal {}\n{}", self.truth.best, self.problem.goal(), self.text)
    }
}

impl Case {
    fn new(text: Text) -> Self {
        let problem = parse(&text);
        Self { truth: brute_force(&problem), text, problem }
    }

    /// Random goals are mostly near or hopeless. This one asks for the facts of a far state, or almost.
    fn with_far_goal(&self, seed: u64) -> Self {
        let (mut problem, mut rng) = (self.problem.clone(), fastrand::Rng::with_seed(seed));
        let far = Problem { world: self.truth.farthest.clone(), ..problem.clone() };
        let literal = |atom: String| {
            let wanted = far.fact(&atom).unwrap() ^ (rng.u8(..60) == 0);
            (wanted != problem.fact(&atom).unwrap() || rng.u8(..4) == 0)
                .then(|| if wanted { atom } else { format!("(not {atom})") })
        };
        let literals: Vec<String> = random::atoms().into_iter().filter_map(literal).collect();
        problem.set_goal(&format!("(and {})", literals.join(" "))).unwrap();
        Self { truth: brute_force(&problem), text: self.text.clone(), problem }
    }

    /// Endless state spaces would use up any budget.
    fn budget(&self) -> Budget {
        Budget::unlimited().with_work(if self.truth.complete { 8_000_000 } else { 400_000 })
    }

    fn check_solvability(&self, search: Search, outcome: &Outcome) {
        let right = match outcome {
            Outcome::Solved(_) => self.truth.best.is_some() || !self.truth.complete,
            Outcome::Unsolvable(_) => self.truth.best.is_none(),
            Outcome::GaveUp(_) => !search.is_complete(),
            Outcome::Stopped(_) => !self.truth.complete || !search.is_complete(),
        };
        assert!(right, "{search}: {outcome:?}, but {self}");
    }

    fn check_optimum(&self, cost: f64) {
        let Truth { best, complete, .. } = self.truth;
        let right = best.map_or(!complete, |best| best.is_nan() || is_close(cost, best) || (cost < best && !complete));
        assert!(right, "the optimum is said to be {cost}, but {self}");
    }
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let cases = seeds(60).into_par_iter().flat_map_iter(|seed| {
        let expressive = Case::new(Text::expressive(seed));
        [expressive.with_far_goal(seed), expressive, Case::new(Text::structured(seed))]
    });
    cases.collect()
});

fn cost_of(task: &Task, plan: &[Op]) -> f64 {
    let (mut state, mut stepper) = (task.init.clone(), Stepper::new(task));
    let cost = plan.iter().map(|&op| stepper.try_apply(op, &mut state).unwrap()).sum();
    assert!(crate::solve::task::Bits::has_all(&state.facts[..], &task.goal));
    cost
}

#[test]
fn the_cases_are_a_fair_mix() {
    let settled = |solvable| CASES.iter().filter(|c| c.truth.complete && c.truth.best.is_some() == solvable).count();
    assert!(
        settled(true) * 4 > CASES.len() && settled(false) * 10 > CASES.len(),
        "{} {}",
        settled(true),
        settled(false)
    );
}

#[test]
fn every_search_alone_agrees_with_brute_force() {
    let solvable = CASES.iter().filter(|case| case.truth.best.is_some()).count();
    for &search in Search::ALL {
        let mut solved = 0;
        for case in CASES.iter() {
            let options = Options { search, ..Options::default() };
            let outcome = match Planner::with_options(case.problem.clone(), options).solve(&case.budget()) {
                Err(error) if error.kind() == ErrorKind::Unsupported => continue,
                outcome => outcome.unwrap_or_else(|error| panic!("{search}: {error}\n{case}")),
            };
            case.check_solvability(search, &outcome);
            assert!(search != Search::AStar || outcome.solution().is_none_or(|found| found.optimal));
            let proved = outcome.solution().filter(|found| found.optimal);
            proved.inspect(|found| case.check_optimum(minimised(&case.problem, found.cost)));
            solved += usize::from(outcome.solution().is_some());
        }
        // Few random tasks are without numbers, and fewer are maps.
        let is_narrow = matches!(search, Search::Lifted | Search::Piecewise | Search::Symbolic | Search::DStarLite);
        let least = if is_narrow { 1 } else { solvable * 2 / 3 };
        assert!(solved >= least, "{search} solves {solved} of {solvable}");
    }
}

/// Small tasks never get past the first stage by themselves.
#[test]
fn every_search_alone_agrees_with_brute_force_on_the_full_tables() {
    for case in CASES.iter() {
        let (Some((_, task)), budget) = (compile(&case.problem, Keep::Relevant), case.budget()) else { continue };
        let start = crate::check::semantics::State::new(&case.problem.model, &case.problem.world);
        for &search in Search::ALL {
            let run = &mut Run::new(&budget);
            let finding = match (search.kind(), prices_or_refusal(&task, u64::MAX, &mut budget.meter()).unwrap()) {
                (Kind::Portfolio | Kind::Satisficing { .. }, _) => {
                    let pruned = Pruned::new(&task, u64::MAX, &budget).unwrap();
                    satisficing::second_stage(TaskView::new(&task, None), pruned.as_ref(), search, run)
                }
                (Kind::Optimal { .. }, Ok(prices)) => {
                    optimal::second_stage(&task, prices, Score::WORST, search, &mut Default::default(), run)
                }
                _ => continue,
            };
            match finding {
                Ok(Finding::Plan(plan)) => {
                    let cost = super::oracle::cost(&case.problem, &start, 0) + cost_of(&task, &plan);
                    matches!(search.kind(), Kind::Optimal { .. }).then(|| case.check_optimum(cost));
                }
                Ok(Finding::Exhausted) => assert!(case.truth.best.is_none(), "{search}: {case}"),
                other => assert!(!case.truth.complete || !search.is_complete(), "{search} gives {other:?}, but {case}"),
            }
        }
    }
}

#[test]
fn the_optimal_searches_agree_with_brute_force_on_strips_tasks() {
    let cases = Vec::from_iter(seeds(300).map(|seed| Case::new(strips(seed))));
    assert!((20..cases.len() * 9 / 10).contains(&cases.iter().filter(|it| it.truth.best > Some(2.0)).count()));
    for (case, search) in cases.iter().flat_map(|it| [Search::Patterns, Search::Symbolic].map(|search| (it, search))) {
        let options = Options { search, ..Options::default() };
        let outcome = Planner::with_options(case.problem.clone(), options).solve(&Budget::unlimited()).unwrap();
        assert!(matches!(outcome, Outcome::Solved(_) | Outcome::Unsolvable(_)), "{search}: {outcome:?}, but {case}");
        case.check_solvability(search, &outcome);
        outcome.solution().inspect(|found| case.check_optimum(minimised(&case.problem, found.cost)));
    }
}

/// A token on four places and four switches, with negative conditions, blind deletes and free steps.
fn strips(seed: u64) -> Text {
    let mut rng = fastrand::Rng::with_seed(seed);
    let switch = |rng: &mut fastrand::Rng| match (rng.u8(..4), rng.bool()) {
        (at, true) => format!("(on{at})"),
        (at, false) => format!("(not (on{at}))"),
    };
    let action = |number| {
        let (from, to, cost) = (rng.u8(..4), rng.u8(..4), rng.u8(..4));
        let (needs, sets) = (switch(&mut rng), switch(&mut rng) + &switch(&mut rng));
        let moves = format!("(not (at{from})) (at{to})");
        let (at, moves) = if rng.u8(..4) == 0 { Default::default() } else { (format!("(at{from})"), moves) };
        format!(
            "(:action a{number} :precondition (and {at} {needs}) :effect (and {moves} {sets} (increase (total-cost) {cost})))"
        )
    };
    let (actions, facts) = (String::from_iter((0..16).map(action)), (0..4).map(|at| format!("(at{at}) (on{at})")));
    let goal = format!("(at{}) {} {}", rng.u8(1..4), switch(&mut rng), switch(&mut rng));
    Text {
        domain: format!(
            "(define (domain d) (:predicates {}) (:functions (total-cost)) {actions})",
            String::from_iter(facts)
        ),
        problem: format!(
            "(define (problem p) (:domain d) (:init (at0) (on0) (= (total-cost) 0)) (:goal (and {goal})) (:metric minimize (total-cost)))"
        ),
    }
}

#[test]
fn a_bound_admits_only_cheaper_plans() {
    for case in CASES.iter().filter(|case| case.truth.complete) {
        let Some((_, task)) = compile(&case.problem, Keep::Relevant) else { continue };
        let budget = case.budget();
        let below = |bound| {
            find_optimal(&task, Score(bound), Search::AStar, &mut Default::default(), &mut Run::new(&budget)).unwrap()
        };
        let Ok(Finding::Plan(plan)) = below(f64::INFINITY) else { continue };
        let cost = cost_of(&task, &plan);
        assert!(matches!(below(cost), Ok(Finding::Exhausted)), "{case}");
        let above = below(cost + 1e-4 + cost * 1e-9);
        assert!(matches!(above, Ok(Finding::Plan(plan)) if is_close(cost_of(&task, &plan), cost)), "{case}");
    }
}
