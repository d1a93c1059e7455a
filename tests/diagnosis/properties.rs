//! Conflicts and fixes against brute force with the simulator, on small random tasks.

use super::diagnose;
use crate::random::{Text, seeds};
use rayon::prelude::*;
use replan::diagnosis::{Change, DiagnosisOptions};
use replan::{Budget, Outcome, Problem, Simulator, Source};
use std::collections::{BTreeSet, HashSet};

fn parse(text: &Text) -> Problem {
    Problem::parse(&Source::new("domain", &text.domain), &Source::new("problem", &text.problem)).unwrap()
}

/// For each state that can be reached, the goals that hold in it, as bits. They must be facts.
fn goal_sets(problem: &Problem) -> HashSet<u32> {
    let (goals, mut seen, mut sets) = (problem.goals(), HashSet::new(), HashSet::new());
    let mut open = vec![Simulator::new(problem.clone())];
    while let Some(simulator) = open.pop() {
        let facts = BTreeSet::from_iter(simulator.state().facts());
        sets.insert(goals.iter().rev().fold(0, |bits, goal| bits << 1 | u32::from(facts.contains(goal))));
        if seen.insert(facts) {
            for step in simulator.applicable(&Budget::unlimited()).unwrap() {
                open.push(simulator.clone());
                open.last_mut().unwrap().apply(&step).unwrap();
            }
        }
    }
    sets
}

fn has_plan(problem: &Problem) -> bool {
    goal_sets(problem).contains(&((1 << problem.goals().len()) - 1))
}

#[test]
fn the_conflicts_are_those_of_brute_force() {
    let with_pairs = seeds(60).into_par_iter().filter(|&seed| {
        let text = if seed % 2 == 0 { Text::structured(seed) } else { Text::puzzle(seed) };
        let (problem, mut options) = (parse(&text), DiagnosisOptions::default());
        options.max_fixes = 0;
        let (goals, sets) = (problem.goals(), goal_sets(&problem));
        let members = |set: u32| (0..goals.len()).filter(move |at| set >> at & 1 == 1);
        let holds = |set: u32| sets.iter().any(|held| held & set == set);
        let minimal = (0..1 << goals.len()).filter(|&set| !holds(set) && members(set).all(|at| holds(set ^ 1 << at)));
        let expected = BTreeSet::from_iter(minimal.map(|set| Vec::from_iter(members(set).map(|at| goals[at].clone()))));
        let diagnosis = diagnose(&problem, &options);
        assert_eq!(BTreeSet::from_iter(diagnosis.conflicts.iter().map(|it| it.goals.clone())), expected, "{text}");
        assert!(
            expected.is_empty() || diagnosis.all_conflicts && diagnosis.conflicts.iter().all(|it| it.minimal),
            "{text}"
        );
        expected.iter().any(|conflict| conflict.len() > 1)
    });
    assert!(with_pairs.count() >= 5);
}

#[test]
fn the_smallest_fixes_are_those_of_brute_force() {
    let fixed = seeds(60).into_par_iter().filter(|&seed| {
        let (text, mut options) = (Text::structured(seed), DiagnosisOptions::default());
        let (mut problem, rng) = (parse(&text), &mut fastrand::Rng::with_seed(seed));
        let roads = ["x", "y", "z"].map(|from| ["x", "y", "z"].map(|to| format!("(road {from} {to})"))).concat();
        roads.iter().filter(|_| rng.u8(..3) > 0).for_each(|road| problem.set_fact(road, false).unwrap());
        (options.may_change, options.max_fixes) = (vec!["road".into()], 100);
        let diagnosis = diagnose(&problem, &options);
        if !matches!(diagnosis.outcome, Outcome::Unsolvable(_)) {
            return false;
        }
        let works = |added: &BTreeSet<&String>| {
            let mut changed = problem.clone();
            added.iter().for_each(|road| changed.set_fact(road, true).unwrap());
            has_plan(&changed)
        };
        let of_size = |size| {
            let pairs = roads.iter().flat_map(|one| roads.iter().map(move |other| BTreeSet::from([one, other])));
            BTreeSet::from_iter(BTreeSet::from_iter(pairs).into_iter().filter(|set| set.len() == size && works(set)))
        };
        let Some(expected) = works(&roads.iter().collect()).then(|| (1..=2).map(of_size).find(|all| !all.is_empty()))
        else {
            assert_eq!(diagnosis.fixes, [], "{text}");
            return false;
        };
        let size = expected.iter().flatten().next().map_or(3, BTreeSet::len);
        let smallest = diagnosis.fixes.iter().filter(|fix| fix.changes.len() <= size.min(2)).map(|fix| {
            assert!(fix.minimal, "{fix}\n{text}");
            BTreeSet::from_iter(
                fix.changes.iter().map(|it| if let Change::Fact { fact, .. } = it { fact } else { panic!("{it}") }),
            )
        });
        assert_eq!(BTreeSet::from_iter(smallest), expected.unwrap_or_default(), "{}\n{text}", problem.problem_pddl());
        assert!(!diagnosis.fixes.is_empty(), "{}\n{text}", problem.problem_pddl());
        true
    });
    assert!(fixed.count() >= 5);
}

#[test]
fn every_fix_of_any_task_works() {
    let fixes = seeds(40).into_par_iter().map(|seed| {
        let text = [Text::expressive, Text::durative, Text::deliveries, Text::expressive][seed as usize % 4](seed);
        let (problem, budget) = (parse(&text), Budget::unlimited().with_work(1_000_000));
        let diagnosis = replan::Planner::new(problem.clone()).diagnose(&DiagnosisOptions::default(), &budget);
        let fixes = diagnosis.unwrap_or_else(|error| panic!("{error}\n{text}")).fixes;
        for fix in &fixes {
            let mut fixed = problem.clone();
            replan::wire::apply_changes(&mut fixed, &Source::new("fix", replan::wire::fix_json(fix))).unwrap();
            assert!(fixed.validate(&fix.solution.plan).is_valid(), "{fix}\n{text}");
        }
        fixes.len()
    });
    assert!(fixes.sum::<usize>() >= 10);
}
