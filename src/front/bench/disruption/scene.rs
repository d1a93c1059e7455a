//! A plan under way: the world as it is, and the steps that remain.

use crate::base::{Budget, IndexSet};
use crate::check::causal::resources;
use crate::check::semantics::{Need, Scope, State};
use crate::check::validate::{Actor, Mode, replay};
use crate::pddl::model::{self, GroundChange, Problem, World};
use crate::pddl::plan::{Plan, Step};
use fastrand::Rng;

/// How many candidates are tried for a change that must, or must not, break the plan.
pub(super) const ATTEMPTS: usize = 40;

/// What changed, in words, or why nothing could.
pub(super) type Change = Result<String, &'static str>;

#[derive(Clone, Debug)]
pub(in crate::front::bench) struct Scene {
    pub(in crate::front::bench) problem: Problem,
    pub(in crate::front::bench) plan: Plan,
}

impl Scene {
    pub(in crate::front::bench) fn is_broken(&self) -> bool {
        !self.problem.validate(&self.plan).is_valid()
    }

    /// The scene after about `wanted` steps, and how many it was: the nearest point from which the rest is valid.
    pub(in crate::front::bench) fn near(&self, wanted: usize) -> (Self, usize) {
        let mut points: Vec<usize> = (0..self.plan.steps().len()).collect();
        points.sort_by_key(|point| point.abs_diff(wanted));
        let mut scenes = points.into_iter().take(ATTEMPTS).map(|done| (self.after(done), done));
        scenes.find(|(scene, _)| !scene.is_broken()).unwrap_or_else(|| (self.clone(), 0))
    }

    /// The scene when the next step is due, with the clock and `(total-cost)` back at 0.
    ///
    /// Plain PDDL cannot say that an action is running, so steps that have started count as finished.
    pub(in crate::front::bench) fn after(&self, done: usize) -> Self {
        let (past, rest) = self.plan.steps().split_at(done);
        let now = rest.first().map_or(f64::INFINITY, |next| next.time.unwrap_or(0.0));
        let mut problem = self.problem.clone();
        let due = problem.world.timed.partition_point(|timed| timed.time < now);
        let pending = problem.world.timed.split_off(due);
        let forced = Mode { tolerant: true, ..Mode::default() };
        let mut world = World { timed: pending, ..World::default() };
        replay(&problem, &past.iter().cloned().collect(), forced, &Budget::unlimited()).state.store(&mut world);
        world.timed.iter_mut().for_each(|timed| timed.time = tidy(timed.time - now));
        problem.world = world;
        let sooner = |step: &Step| Step { time: step.time.map(|time| tidy(time - now)), ..step.clone() };
        let mut scene = Self { problem, plan: rest.iter().map(sooner).collect() };
        scene.forget_cost();
        scene
    }

    /// Other planners take `(total-cost)` to start at 0. A domain without it has nothing to forget.
    pub(super) fn forget_cost(&mut self) {
        if self.problem.features().action_costs {
            let _ = self.problem.clear_value("(total-cost)");
        }
    }

    /// Lets time pass while nothing is done.
    pub(super) fn wait(&mut self, time: f64) {
        let world = &mut self.problem.world;
        let due = world.timed.partition_point(|timed| timed.time < time);
        for timed in world.timed.drain(..due) {
            match timed.change {
                GroundChange::Add(atom) => _ = world.facts.insert(atom),
                GroundChange::Delete(atom) => _ = world.facts.shift_remove(&atom),
                GroundChange::Assign(fluent, value) => _ = world.values.insert(fluent, value),
            }
        }
        world.timed.iter_mut().for_each(|timed| timed.time = tidy(timed.time - time));
    }

    /// What the plan needs of the world as it is now.
    pub(super) fn needs(&self) -> IndexSet<Need> {
        let Ok(causal) = self.problem.explain(&self.plan) else { return IndexSet::default() };
        let from_now = causal.links().iter().filter(|link| link.from.actor == Actor::Init);
        from_now.map(|link| link.need.need.clone()).collect()
    }

    /// The single goals, each with whether it holds now.
    pub(super) fn goals(&self) -> Vec<(String, bool)> {
        let (state, variables) = (State::new(&self.problem.model, &self.problem.world), &self.problem.goal.variables);
        let holds = self.problem.goal_parts().into_iter().map(|part| state.holds(&part, &Scope::new(variables, &[])));
        self.problem.goals().into_iter().zip(holds).collect()
    }

    /// Those that do the work of the plan, such as vehicles and machines.
    pub(super) fn resources(&self) -> IndexSet<&str> {
        let [by_step] = resources(&self.problem, [&self.plan]);
        by_step.into_iter().flatten().collect()
    }

    /// For each predicate, whether no action changes it.
    pub(super) fn static_predicates(&self) -> Vec<bool> {
        let model = &self.problem.model;
        let mut is_static = vec![true; model.predicates.len()];
        for change in model.actions.iter().flat_map(|action| action.all_changes()) {
            if let model::Change::Add(atom) | model::Change::Delete(atom) = change {
                is_static[atom.predicate.index()] = false;
            }
        }
        is_static
    }
}

/// Makes the first change, of some drawn at random, that `change` accepts. It works on a copy, so it may give up.
pub(super) fn try_each<T>(
    scene: &mut Scene,
    mut candidates: Vec<T>,
    rng: &mut Rng,
    change: impl Fn(&mut Scene, &T) -> Option<String>,
) -> Option<String> {
    rng.shuffle(&mut candidates);
    candidates.iter().take(ATTEMPTS).find_map(|candidate| {
        let mut changed = scene.clone();
        let words = change(&mut changed, candidate)?;
        *scene = changed;
        Some(words)
    })
}

/// So many of the items, or `None` if there are fewer.
pub(super) fn sample<T>(mut items: Vec<T>, count: u32, rng: &mut Rng) -> Option<Vec<T>> {
    rng.shuffle(&mut items);
    items.truncate(count as usize);
    (items.len() == count as usize).then_some(items)
}

/// `stem`, or with the least number that makes it new.
pub(super) fn fresh_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
}

/// Rounds off binary noise.
pub(super) fn tidy(number: f64) -> f64 {
    (number * 1e9).round() / 1e9
}
