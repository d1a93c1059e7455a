//! The inner loops of the planner, for the benchmarks.

use crate::base::Budget;
use crate::pddl::model::Problem;
use crate::solve::analysis::{Prices, RelaxedGraph};
use crate::solve::ground::{Grounding, Keep, Volatile};
use crate::solve::heuristic::admissible::{CutGraph, Estimator, InheritedCuts, Visit};
use crate::solve::heuristic::{LANES, Relaxation};
use crate::solve::task::{State, Stepper, Successors, Task};

/// Not part of the API: it may change in any release.
#[derive(Debug)]
pub struct Probe {
    task: Task,
    samples: Vec<State>,
}

impl Probe {
    /// Grounds and compiles a problem without time. `None` if its goal is out of reach.
    pub fn new(problem: &Problem) -> Option<Self> {
        let budget = Budget::unlimited();
        let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &budget).ok()?;
        let task = grounding.sequential(problem, Keep::Relevant, &budget).ok()??;
        Some(Self { task, samples: Vec::new() })
    }

    /// Takes the states of a random walk as the samples that the loops run over.
    pub fn sample(&mut self, count: usize) {
        self.samples = random_walk(&self.task, 0, count);
    }

    /// A loop that builds every successor of every sample, and counts them.
    pub fn successors(&self) -> impl FnMut() -> u64 {
        let task = &self.task;
        let (successors, mut stepper) = (Successors::new(task), Stepper::new(task));
        let (mut ops, mut next) = (Vec::new(), task.init.clone());
        self.over_samples(move |state| {
            successors.collect(task, state, &mut ops);
            let applies = |op: &u32| {
                next.copy_from(state);
                stepper.apply(*op, &mut next).is_some()
            };
            ops.drain(..).filter(applies).count() as u64
        })
    }

    /// Hands `run` a loop that finds a relaxed plan for every sample, and counts those that have one.
    pub fn relaxed_plans(&self, run: impl FnOnce(&mut dyn FnMut() -> u64)) {
        let Ok(graph) = RelaxedGraph::new(&self.task, true, &mut Budget::unlimited().meter()) else { return };
        let mut relaxation = Relaxation::new(&self.task, &graph, &self.task.goal, false);
        run(&mut self.over_samples(|state| relaxation.evaluate(state).is_some().into()));
    }

    /// Like [`relaxed_plans`](Self::relaxed_plans), with the samples in batches.
    pub fn batched_relaxed_plans(&self, run: impl FnOnce(&mut dyn FnMut() -> u64)) {
        let Ok(graph) = RelaxedGraph::new(&self.task, true, &mut Budget::unlimited().meter()) else { return };
        let mut relaxation = Relaxation::new(&self.task, &graph, &self.task.goal, false);
        let mut evaluate = |batch: &[State]| {
            relaxation.explore_batch(batch);
            batch.iter().enumerate().filter_map(|(lane, state)| relaxation.evaluate_lane(lane, state)).count() as u64
        };
        run(&mut || self.samples.chunks(LANES).map(&mut evaluate).sum());
    }

    /// Hands `run` a loop that computes LM-cut from nothing for every sample, and adds up the estimates.
    pub fn cuts(&self, run: impl FnOnce(&mut dyn FnMut() -> u64)) {
        let prices = Prices::new(&self.task, &self.task.cost);
        let Ok(graph) = CutGraph::new(&self.task, &prices, &mut Budget::unlimited().meter()) else { return };
        let (root, budget) = (Visit { node: 0, way: None }, Budget::unlimited());
        run(&mut self.over_samples(|state| InheritedCuts::new(&graph, &budget).full_bound(root, state).into()));
    }

    fn over_samples(&self, mut measure: impl FnMut(&State) -> u64) -> impl FnMut() -> u64 {
        move || self.samples.iter().map(&mut measure).sum()
    }
}

/// It starts again wherever it gets stuck.
pub(super) fn random_walk(task: &Task, seed: u64, length: usize) -> Vec<State> {
    let (successors, mut stepper) = (Successors::new(task), Stepper::new(task));
    let (mut state, mut rng) = (task.init.clone(), fastrand::Rng::with_seed(seed));
    let next = |_| {
        let mut ops = Vec::new();
        successors.collect(task, &state, &mut ops);
        if rng.choice(ops).and_then(|op| stepper.apply(op, &mut state)).is_none() {
            state.copy_from(&task.init);
        }
        state.clone()
    };
    (0..length).map(next).collect()
}
