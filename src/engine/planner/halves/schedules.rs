//! What an edited `Schedule` calls feasible passes the validator, and its steps name the right objects.

use super::random::{Text, seeds};
use super::{compile, parse};
use crate::base::Budget;
use crate::check::validate::ValidationOptions;
use crate::engine::planner::temporal::timed_plan;
use crate::pddl::model::{ObjectId, Problem, Running};
use crate::pddl::plan::Plan;
use crate::solve::ground::{Grounding, Keep, Split, Volatile};
use crate::solve::schedule::tests::{Coverage, exercise};
use crate::solve::task::timing::Phase;
use crate::solve::task::{Fact, ObjectTables, Op};
use crate::solve::transform::restricted;

const EPSILON: f64 = 0.01;

fn assert_valid(problem: &Problem, plan: &Plan, text: &Text) {
    let options = ValidationOptions::with_epsilon(EPSILON);
    let verdict = problem.validate_with(plan, &options, &Budget::unlimited()).unwrap();
    assert!(verdict.is_valid(), "{verdict}\n{plan}\n{text}");
}

fn ground(problem: &Problem) -> Grounding {
    Grounding::new(&problem.model, &problem.world, &Volatile::default(), &Budget::unlimited()).unwrap()
}

#[test]
fn feasible_sequences_are_valid() {
    let mut seen = Coverage::default();
    for seed in seeds(100) {
        let text = Text::expressive(seed);
        let problem = parse(&text);
        let Some((grounding, task)) = compile(&problem, Keep::Everything) else { continue };
        exercise((&task, None), (seed, 25), &mut seen, |schedule| {
            let plan = schedule.ops().iter().map(|&op| grounding.names(&task, None).step(op)).collect();
            assert_valid(&problem, &plan, &text);
        });
    }
    assert!(seen.feasible > 100 && seen.gaps_inside > 10, "{seen:?}");
}

#[test]
fn feasible_schedules_are_valid() {
    let (mut seen, mut validated) = (Coverage::default(), 0);
    for seed in seeds(150) {
        let text = Text::durative(seed);
        let mut problem = parse(&text);
        if seed % 4 == 3 {
            let (at, action) = problem.model.actions.iter().enumerate().next().unwrap();
            let args =
                action.variables[..action.arity].iter().map(|it| problem.model.types[it.kind].members[0]).collect();
            let running = Running { action: at.into(), args, duration: 2.0, ends_at: 1.25, armed: Default::default() };
            problem.world.running.push(running);
        }
        let mut grounding = ground(&problem);
        let (all, split) = (Vec::from_iter(0..grounding.action_count() as u32), [Split::Fewest, Split::All]);
        let spacing = grounding.scales(&problem, EPSILON).epsilon_apart();
        let compiled =
            grounding.temporal(&problem, split[usize::from(seed % 3 == 0)], spacing, &all, &Budget::unlimited());
        let Some(compiled) = compiled.unwrap() else { continue };
        exercise((&compiled.task, Some(&compiled.timing)), (seed, 25), &mut seen, |schedule| {
            let edit = schedule.now();
            if schedule.separate() {
                assert_valid(&problem, &timed_plan(compiled.grounding, schedule), &text);
                validated += 1;
            }
            schedule.undo(edit);
        });
    }
    assert!(seen.feasible > 100 && seen.gaps_inside > 10 && seen.slack > 100, "{seen:?}");
    assert!(10 * validated > 9 * seen.feasible, "{validated} of {seen:?}");
}

#[test]
fn operators_and_facts_name_their_objects_in_a_restricted_temporal_task() {
    let text = Text {
        domain: "(define (domain d) (:requirements :durative-actions :negative-preconditions :timed-initial-literals)
            (:predicates (at ?x ?y) (busy ?x) (road ?x ?y))
            (:durative-action go :parameters (?x ?y) :duration (= ?duration 1)
              :condition (at start (and (road ?x ?y) (not (busy ?y))))
              :effect (and (at start (busy ?y)) (at end (at ?x ?y)))))"
            .into(),
        problem: "(define (problem p) (:domain d) (:objects a b c) (:init (road a b) (road b c) (busy c) (at 2 (not (busy c))))
            (:goal (and (at a b) (at b c))))"
            .into(),
    };
    let problem = parse(&text);
    let mut grounding = ground(&problem);
    let spacing = grounding.scales(&problem, EPSILON).epsilon_apart();
    let compiled = grounding.temporal(&problem, Split::All, spacing, &[], &Budget::unlimited()).unwrap().unwrap();
    let phase = |op: Op| compiled.timing.moves[compiled.task.origin[op as usize] as usize].phase;
    let kept = Vec::from_iter((0..compiled.task.ops as Op).filter(|&op| phase(op) != Phase::Start));
    let task = restricted(&compiled.task, &kept);
    let names = compiled.grounding.names(&task, Some(&compiled.timing));
    let spell =
        |objects: &[u32]| String::from_iter(objects.iter().map(|&it| &*problem.model.objects[ObjectId(it)].name));
    let sorted = |names: &mut dyn Iterator<Item = String>| Vec::from_iter(std::collections::BTreeSet::from_iter(names));
    assert_eq!(
        sorted(&mut (0..task.ops as Op).map(|op| spell(names.of_origin(task.origin[op as usize])))),
        ["", "ab", "bc"]
    );
    assert_eq!(sorted(&mut (0..task.facts as Fact).map(|it| spell(names.of_fact(it)))), ["", "ab", "b", "bc", "c"]);
}
