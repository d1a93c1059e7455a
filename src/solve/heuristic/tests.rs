//! The values of the heuristics on small tasks.

use super::{Constructor, Evaluation, NodeView, Status, Variant, additive, ff, goal_distance, landmark_count, novelty};
use crate::base::Budget;
use crate::solve::analysis::Tables;
use crate::solve::ground::{Keep, tests::ground};
use crate::solve::task::Stepper;
use crate::solve::transform::Pruned;

/// What the heuristics, in this order, say of the initial state and of the state after each step.
pub(super) fn along(domain: &str, problem: &str, steps: &[&str], heuristics: &[Constructor]) -> Vec<Vec<Status>> {
    let ((problem, mut grounding), budget) = (ground(domain, problem), Budget::unlimited());
    let task = grounding.sequential(&problem, Keep::Everything, &budget).unwrap().unwrap();
    let pruned = Pruned::new(&task, u64::MAX, &budget).unwrap().unwrap();
    let (view, mut out, mut states) = (
        pruned.view(crate::solve::analysis::TaskView::new(&task, None)),
        Evaluation::default(),
        vec![task.init.clone()],
    );
    let named = |name: &&str| (0..).find(|&op| grounding.step(view.task.origin[op as usize]).to_string() == *name);
    let ops: Vec<u32> = steps.iter().filter_map(named).collect();
    for &op in &ops {
        states.push(states[states.len() - 1].clone());
        Stepper::new(view.task).try_apply(op, states.last_mut().unwrap()).unwrap();
    }
    let tables = Tables::full(view, &pruned.groups, 1, &budget).unwrap();
    let mut all: Vec<_> = heuristics.iter().map(|new| new(tables.context(), Variant::default()).unwrap()).collect();
    let evaluate = |(state, id): (_, u32)| {
        let parent = id.checked_sub(1).map(|parent| (parent, &states[parent as usize]));
        let path = &ops[id.saturating_sub(1) as usize..id as usize];
        let node = NodeView { id, state, parent, path, depth: id, timeline: None, lane: None };
        all.iter_mut().map(|heuristic| heuristic.evaluate(&node, &mut out)).collect()
    };
    states.iter().zip(0..).map(evaluate).collect()
}

const DOORS: &str = "(:predicates (key) (a) (b)) (:action take :effect (key)) (:action drop :effect (not (key)))
    (:action a :precondition (key) :effect (a)) (:action b :precondition (key) :effect (b))";

#[test]
fn a_shared_step_counts_once_in_a_relaxed_plan_and_a_lost_landmark_counts_again() {
    let heuristics = [ff::new, additive::new, landmark_count::new];
    let values = along(DOORS, "(:goal (and (a) (b)))", &["(take)", "(a)", "(drop)"], &heuristics);
    assert_eq!(values, [[3, 4, 3], [2, 2, 2], [1, 1, 1], [2, 2, 2]].map(|values| values.map(Status::Open)));
}

#[test]
fn a_state_that_shows_nothing_new_is_unranked() {
    let values = along(DOORS, "(:goal (a))", &["(take)", "(drop)"], &[novelty::new]).concat();
    assert!(matches!(values[..], [_, Status::Open(_), Status::Unranked]), "{values:?}");
}

#[test]
fn numeric_gaps_count_by_repetitions_until_nothing_can_close_them() {
    let domain = "(:functions (x) (fuel)) (:action burn :effect (assign (fuel) 0))
        (:action up :precondition (> (fuel) 0) :effect (increase (x) 2))";
    let problem = "(:init (= (x) 0) (= (fuel) 1)) (:goal (>= (x) 7))";
    let values = along(domain, problem, &["(up)", "(burn)"], &[ff::new, goal_distance::new]);
    let [seven, five] = [49.01_f32, 25.01].map(|squared| Status::Open(squared.to_bits().into()));
    assert_eq!(values, [[Status::Open(4), seven], [Status::Open(3), five], [Status::DeadEnd, five]]);
}
