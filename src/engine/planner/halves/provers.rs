//! No prover refutes a task that has a plan, and each refutes some.

use super::oracle::brute_force_within;
use super::random::{self, ACTIONS, OBJECTS, Text, seeds};
use super::{compile, parse};
use crate::base::{Budget, HashMap, Source};
use crate::pddl::model::Problem;
use crate::pddl::plan::{Plan, Step};
use crate::solve::analysis::{Tables, TaskView};
use crate::solve::ground::{Grounding, Keep, Volatile};
use crate::solve::improve::score_of;
use crate::solve::portfolio::{ProofTables, Run, refute_snaps};
use crate::solve::search::{Finding, Strategy};
use crate::solve::transform::Pruned;
use rayon::prelude::*;

/// The provers that refute it.
fn refuters(text: &Text) -> Vec<&'static str> {
    let (problem, budget) = (parse(text), Budget::unlimited());
    let Some((_, task)) = compile(&problem, Keep::Relevant) else { return Vec::new() };
    let Some(pruned) = Pruned::new(&task, u64::MAX, &budget).unwrap() else { return Vec::new() };
    let view = pruned.view(TaskView::new(&task, None));
    let (tables, proofs) = (Tables::full(view, &pruned.groups, 1, &budget).unwrap(), ProofTables::default());
    let mut refuters = Vec::new();
    for (name, _, mut prover) in proofs.provers(tables.context(), 0, &budget) {
        match prover.advance_until(prover.price() + 3_000_000) {
            Some(Finding::Exhausted) => refuters.push(name),
            Some(Finding::Plan(ops)) => assert!(score_of(view, &ops).is_some(), "{name} gives no plan for\n{text}"),
            _ => {}
        }
    }
    let has_no_plan = refuters.is_empty() || brute_force_within(&problem, 2000).best.is_none();
    assert!(has_no_plan, "{refuters:?} refute a task that has a plan\n{text}");
    refuters
}

#[test]
fn provers_refute_only_tasks_without_a_plan() {
    let makers = [Text::deliveries, Text::puzzle, Text::structured, Text::expressive];
    let names: Vec<_> =
        seeds(100).into_par_iter().flat_map_iter(|seed| makers.map(|make| refuters(&make(seed))).concat()).collect();
    let mut counts = HashMap::<_, usize>::default();
    names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let all = ["potentials", "parity", "resources", "symbolic", "dead-end patterns"];
    assert!(all.iter().all(|name| counts.contains_key(name)), "{counts:?}");
}

fn is_refuted(problem: &Problem) -> bool {
    let budget = Budget::unlimited().with_work(2_000_000);
    let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &budget).unwrap();
    let snaps = grounding.snaps(problem, 0.001, false, &budget).unwrap();
    snaps.is_some_and(|snaps| refute_snaps(&snaps, &mut Run::new(&budget)) == Ok(true))
}

/// Grown by trial and error at whole times, so that events coincide and steps overlap themselves.
fn crowded_plan(aimless: &Problem, rng: &mut fastrand::Rng) -> Plan {
    let mut steps = Vec::<Step>::new();
    for _ in 0..120 {
        let new = Step::new(&format!("act{}", rng.usize(..ACTIONS)), [(); 2].map(|()| rng.choice(OBJECTS).unwrap()));
        let step = rng.choice(&steps).filter(|_| rng.u8(..4) == 0).cloned().unwrap_or(new);
        steps.push(Step { time: Some(rng.u8(..4).into()), duration: Some(rng.u8(..4).into()), ..step });
        if steps.len() > 6 || !aimless.validate(&steps.iter().cloned().collect()).is_valid() {
            steps.pop();
        }
    }
    steps.into_iter().collect()
}

#[test]
fn snap_actions_refute_only_tasks_without_a_plan() {
    let refuted = seeds(200).into_par_iter().filter(|&seed| {
        let (text, rng) = (Text::durative(seed), &mut fastrand::Rng::with_seed(seed));
        // Some fluents get their first value from a duration.
        let text = Text {
            domain: text
                .domain
                .replace("(increase (m) ?duration) (decrease (m)", "(assign (n k) ?duration) (decrease (m)"),
            ..text
        };
        let mut problem = parse(&text);
        problem.clear_value("(n k)").unwrap();
        problem.set_goal("(and)").unwrap();
        let plan = crowded_plan(&problem, rng);
        let mut is_met = |goal: &String| problem.set_goal(goal).is_ok() && problem.validate(&plan).is_valid();
        let literals = random::atoms().into_iter().flat_map(|atom| [format!("(not {atom})"), atom]);
        let (met, unmet): (Vec<_>, Vec<_>) = literals.partition(&mut is_met);
        problem.set_goal(&format!("(and {})", met.join(" "))).unwrap();
        assert!(!is_refuted(&problem), "seed {seed}:\n{plan}reaches {}\n{text}", problem.goal());
        let changeable = Vec::from_iter(unmet.into_iter().filter(|literal| !literal.contains("road")));
        (0..4).any(|_| {
            problem.set_goal(&format!("(and {})", rng.choose_multiple(changeable.iter().cloned(), 3).join(" "))).is_ok()
                && is_refuted(&problem)
        })
    });
    assert!(refuted.count() > 0);
}

#[test]
fn snap_actions_allow_for_every_tolerance_of_the_validator() {
    let is_valid =
        |text: &Text, plan: &str| parse(text).validate(&Plan::parse(&Source::new("plan", plan)).unwrap()).is_valid();
    seeds(300).into_par_iter().for_each(|seed| {
        let (text, plan) = Text::around_a_plan(seed, is_valid);
        assert!(!is_refuted(&parse(&text)), "seed {seed}:\n{plan}\nsolves\n{text}");
    });
}
