//! A valid plan with its causal structure.

use super::dependencies::Dependencies;
use super::links::{Event, Structure};
use super::order::{Order, spans_action};
use super::resources::resources;
use super::slack::{Network, Timing};
use super::{Footprint, Link, PlanPoint};
use crate::base::{Budget, HashMap, HashSet, Stop};
use crate::check::validate::{Actor, Moment, Verdict};
use crate::pddl::model::{Model, Problem, World};
use crate::pddl::plan::{Plan, Step};
use std::sync::Arc;

/// A valid plan, with what each step supplies to which, and the orderings that it needs. Steps count from 0.
#[derive(Clone, Debug)]
pub struct CausalPlan {
    dependencies: Dependencies,
    model: Arc<Model>,
    /// The timed changes and running actions of the problem, without its facts and values.
    pending: World,
    layers: Vec<Vec<usize>>,
    critical_path: Vec<usize>,
    critical_waits: Vec<(PlanPoint, PlanPoint)>,
    timings: Vec<Timing>,
    /// By step: the place of its resource among its arguments.
    resources: Vec<Option<usize>>,
}

impl CausalPlan {
    pub(super) fn new(
        problem: &Problem,
        plan: &Plan,
        verdict: Verdict,
        structure: Structure,
        epsilon: f64,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.meter().hold(structure.bytes() + Order::bytes(structure.events.len(), structure.edges.len()))?;
        let in_time = verdict.makespan().map(|makespan| {
            let network = Network::new(&structure, &problem.world, plan, makespan, epsilon);
            (network.critical_path(), network.timings())
        });
        budget.check()?;
        let study = |order: &Order, events: &[Event]| {
            (layers(order, events), in_time.unwrap_or_else(|| ((longest_chain(order, events), Vec::new()), Vec::new())))
        };
        let (dependencies, (layers, ((critical_path, critical_waits), timings))) =
            Dependencies::new(plan, verdict, structure, budget, study)?;
        let World { timed, running, .. } = &problem.world;
        let [names] = resources(problem, [plan]);
        let place = |(step, name): (&Step, Option<&str>)| step.args.iter().position(|arg| Some(arg.as_str()) == name);

        Ok(Self {
            dependencies,
            model: problem.model.clone(),
            pending: World { timed: timed.clone(), running: running.clone(), ..World::default() },
            resources: plan.steps.iter().zip(names).map(place).collect(),
            critical_path,
            critical_waits,
            timings,
            layers,
        })
    }

    /// The steps.
    pub fn plan(&self) -> &Plan {
        &self.dependencies.plan
    }

    /// The plan's cost and makespan.
    pub fn verdict(&self) -> &Verdict {
        &self.dependencies.verdict
    }

    /// Every link, in the order in which the consumers happen.
    pub fn links(&self) -> &[Link] {
        &self.dependencies.links
    }

    /// Pairs in which the first must not come after the second. None is implied by the others.
    ///
    /// The steps of a plan without durations may run in any order that respects these.
    pub fn orderings(&self) -> &[(PlanPoint, PlanPoint)] {
        &self.dependencies.orderings
    }

    /// Groups of steps that need not wait for each other to finish. Each waits only for steps of earlier groups.
    pub fn layers(&self) -> &[Vec<usize>] {
        &self.layers
    }

    /// The chain of ordered steps that decides when a temporal plan ends. In any other plan, the chain with most steps.
    pub fn critical_path(&self) -> &[usize] {
        &self.critical_path
    }

    /// The timed changes that steps of the critical path wait for, each with the part of the step that waits.
    pub fn critical_waits(&self) -> &[(PlanPoint, PlanPoint)] {
        &self.critical_waits
    }

    /// For each step of a temporal plan, its slack and the windows that it lies in. It is empty for any other plan.
    pub fn timings(&self) -> &[Timing] {
        &self.timings
    }

    /// The argument that does a step's work, such as a vehicle or a machine, judged from the form of the actions.
    pub fn resource(&self, step: usize) -> Option<&str> {
        Some(&self.plan().steps.get(step)?.args[self.resources[step]?])
    }

    /// The steps from which no chain of links leads to the goal. The plan stays valid without them all.
    pub fn idle_steps(&self) -> Vec<usize> {
        let mut suppliers: HashMap<Actor, Vec<Actor>> = HashMap::default();
        self.links().iter().for_each(|link| suppliers.entry(link.to.actor).or_default().push(link.from.actor));
        let mut pending: Vec<Actor> =
            (0..self.pending.running.len()).map(Actor::Running).chain([Actor::Goal]).collect();
        let mut useful = HashSet::default();
        while let Some(actor) = pending.pop() {
            useful.insert(actor);
            pending.extend(suppliers.remove(&actor).unwrap_or_default());
        }
        (0..self.plan().steps.len()).filter(|&step| !useful.contains(&Actor::Step(step))).collect()
    }

    /// What the rest of the plan needs of the world once `done` steps have run. `None` if there are not so many.
    ///
    /// In a plan with times, this is the instant after the `done`-th step ends.
    pub fn footprint(&self, done: usize) -> Option<Footprint> {
        let now = match done.checked_sub(1) {
            Some(step) => {
                self.dependencies.events.iter().rfind(|event| event.point.actor == Actor::Step(step))?.happening
            }
            None => 0,
        };
        Some(self.dependencies.footprint_of(|event| event.happening <= now))
    }

    /// Names a party to a link for people, as in `step 1 (move a b)`: here steps count from 1.
    ///
    /// It panics if the actor is not of this plan.
    pub fn describe(&self, actor: Actor) -> String {
        actor.describe(&self.model, &self.pending, self.plan())
    }

    /// When a step, a running action or a timed change starts and ends.
    pub(crate) fn intervals(&self) -> HashMap<Actor, (f64, f64)> {
        self.dependencies.intervals()
    }
}

/// A step's layer is the greatest number of steps that must finish, one after another, before it starts.
fn layers(order: &Order, events: &[Event]) -> Vec<Vec<usize>> {
    let ends = events.iter().filter(|event| event.point.moment == Moment::End);
    let durative: HashSet<Actor> = ends.map(|event| event.point.actor).collect();
    let finishes_step = |before: &Event, after: &Event| {
        let actor = before.point.actor;
        matches!(actor, Actor::Step(_)) && (spans_action(before, after) || !durative.contains(&actor))
    };
    let depths = order.longest_paths(|before, after| f64::from(finishes_step(before, after)));
    let mut layers = Vec::new();
    for (event, (depth, _)) in events.iter().zip(depths) {
        if let PlanPoint { actor: Actor::Step(step), moment: Moment::Start } = event.point {
            layers.resize(layers.len().max(depth as usize + 1), Vec::new());
            layers[depth as usize].push(step);
        }
    }
    layers
}

/// The chain with the most steps, in a plan without times.
fn longest_chain(order: &Order, events: &[Event]) -> Vec<usize> {
    let paths = order.longest_paths(|_, _| 1.0);
    let step_of = |id: usize| events[id].point.actor.step();
    let last =
        (0..events.len()).rev().filter(|&id| step_of(id).is_some()).max_by(|&a, &b| paths[a].0.total_cmp(&paths[b].0));
    let mut chain: Vec<usize> = std::iter::successors(last, |&id| paths[id].1).filter_map(step_of).collect();
    chain.reverse();
    chain
}
