use crate::base::Budget;
use crate::solve::ground::Keep;
use crate::solve::ground::tests::{ground, names};
use crate::solve::task::{Bits, Stepper, Task};

const KITCHEN: &str = "(:predicates (water) (tea) (dirty) (music) (cake)) (:functions (heat) (tips) (total-cost))
    (:action fill :effect (and (water) (increase (total-cost) 2)))
    (:action boil :precondition (water) :effect (increase (heat) 50))
    (:action brew :precondition (and (>= (heat) 100) (not (dirty))) :effect (and (tea) (when (music) (dirty))))
    (:action wash :effect (not (dirty)))
    (:action play :effect (music))
    (:action beg :effect (increase (tips) 1))";

/// The task and the names of its operators, sorted, unless the goal is out of reach.
fn compile(goal: &str, metric: &str, keep: Keep) -> Option<(Task, Vec<String>)> {
    let init = "(:init (dirty) (= (heat) 0) (= (tips) 0))";
    let (problem, mut grounding) = ground(KITCHEN, &format!("{init} (:goal {goal}) (:metric {metric})"));
    let task = grounding.sequential(&problem, keep, &Budget::unlimited()).unwrap()?;
    let names = names(&grounding, task.origin.iter().copied());
    Some((task, names))
}

const CHEAP: &str = "minimize (total-cost)";

#[test]
fn only_operators_that_can_help_the_goal_or_the_metric_are_kept() {
    let kept = |goal, metric, keep| compile(goal, metric, keep).unwrap().1;
    assert_eq!(kept("(water)", CHEAP, Keep::Relevant), ["(fill)"]);
    assert_eq!(kept("(>= (heat) 1)", CHEAP, Keep::Relevant), ["(boil)", "(fill)"]);
    assert_eq!(kept("(water)", "maximize (tips)", Keep::Relevant), ["(beg)", "(fill)"]);
    // Action 1 is `boil`.
    assert_eq!(kept("(music)", CHEAP, Keep::RelevantAnd(&[1])), ["(boil)", "(fill)", "(play)"]);
    assert_eq!(kept("(water)", CHEAP, Keep::Everything).len(), 6);
    assert!(compile("(and (tea) (cake))", CHEAP, Keep::Relevant).is_none());
}

#[test]
fn negations_comparisons_guards_and_costs_survive_compiling() {
    let (task, _) = compile("(and (tea) (not (dirty)))", CHEAP, Keep::Everything).unwrap();
    let [fill, boil, brew, wash, play] = [0, 1, 2, 3, 4];
    let cost = |plan: &[u32]| {
        let (mut state, mut stepper) = (task.init.clone(), Stepper::new(&task));
        let cost: Option<f64> = plan.iter().map(|&op| stepper.try_apply(op, &mut state)).sum();
        cost.filter(|_| state.facts.has_all(&task.goal))
    };
    assert_eq!(cost(&[fill, boil, boil, wash, brew]), Some(2.0));
    assert_eq!(cost(&[fill, boil, wash, brew]), None);
    assert_eq!(cost(&[fill, boil, boil, brew, wash]), None);
    assert_eq!(cost(&[fill, boil, boil, wash, play, brew]), None);
    assert_eq!(cost(&[fill, fill, boil, boil, wash, play, brew, wash]), Some(4.0));
}
