//! Brute force with the reference interpreter.

use crate::base::HashMap;
use crate::check::semantics::{GroundStep, Scope, State};
use crate::pddl::model::{Problem, World};
use std::collections::VecDeque;
use std::rc::Rc;

const MAX_VISITS: usize = 300;

pub(super) struct Truth {
    /// The cost of the best plan seen, if any was. It is NaN where the metric is undefined.
    pub(super) best: Option<f64>,
    /// Whether every state was seen.
    pub(super) complete: bool,
    /// The world that took most steps to reach.
    pub(super) farthest: World,
}

/// The metric as something to minimise, after `steps` steps.
pub(super) fn cost(problem: &Problem, state: &State, steps: usize) -> f64 {
    let Some(metric) = &problem.metric else { return steps as f64 };
    minimised(problem, state.evaluate(&metric.expression, &Scope::new(&[], &[])))
}

pub(super) fn minimised(problem: &Problem, metric: Option<f64>) -> f64 {
    metric.unwrap_or(f64::NAN) * if problem.metric.as_ref().is_some_and(|metric| metric.maximize) { -1.0 } else { 1.0 }
}

pub(super) fn after<'p>(problem: &'p Problem, world: &World, step: &GroundStep) -> (State<'p>, World) {
    let (mut state, mut next) = (State::new(&problem.model, world), World::default());
    assert!(state.apply_step(step));
    state.store(&mut next);
    (state, next)
}

pub(super) fn brute_force(problem: &Problem) -> Truth {
    brute_force_within(problem, MAX_VISITS)
}

/// Visits a world again whenever it is reached at a lower cost, so negative costs do it no harm.
pub(super) fn brute_force_within(problem: &Problem, most: usize) -> Truth {
    let mut truth = Truth { best: None, complete: false, farthest: problem.world.clone() };
    let total_cost = problem.world.values.keys().find(|fluent| problem.model.spell_fluent(fluent) == "(total-cost)");
    let (mut cheapest, mut visits) = (HashMap::default(), 0);
    let mut queue = VecDeque::from([(Rc::new(problem.world.clone()), None, 0)]);
    while let Some((before, step, steps)) = queue.pop_front() {
        let unchanged = || (State::new(&problem.model, &before), World::clone(&before));
        let (state, world) = step.map_or_else(unchanged, |step| after(problem, &before, &step));
        let mut facts: Vec<_> = world.facts.iter().cloned().collect();
        let values = world.values.iter().filter(|(fluent, _)| Some(*fluent) != total_cost);
        let mut values: Vec<_> = values.map(|(fluent, value)| (fluent.clone(), (value + 0.0).to_bits())).collect();
        facts.sort();
        values.sort();
        let (key, cost) = ((facts, values), cost(problem, &state, steps));
        match cheapest.get(&key) {
            Some(&known) if cost < known => {}
            Some(_) => continue,
            None => truth.farthest.clone_from(&world),
        }
        cheapest.insert(key, cost);
        if state.satisfies(&problem.goal) {
            truth.best = Some(truth.best.map_or(cost, |best| best.min(cost)));
        }
        visits += 1;
        if visits > most {
            return truth;
        }
        let world = Rc::new(world);
        queue.extend(state.applicable_steps().into_iter().map(|step| (world.clone(), Some(step), steps + 1)));
    }
    Truth { complete: true, ..truth }
}
