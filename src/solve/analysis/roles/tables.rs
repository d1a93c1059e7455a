//! The tables of a task's roles.

use super::jobs::{self, Job, Stage};
use super::producers::{self, Producer, op_of};
use super::routes::Hop;
use super::shape::{Lane, Shape};
use super::variables::Variables;
use crate::solve::task::timing::{Phase, Timing};
use crate::solve::task::{Bits, Fact, Lists, NONE, ObjectTables, Op, Task, bits};
use std::sync::OnceLock;

pub(crate) struct Roles {
    /// By fact, and after those by numeric variable: the job whose progress it records, or `NONE`.
    pub(super) owners: Vec<Job>,
    /// Indexed likewise.
    pub(super) producers: Lists<Producer>,
    /// Those that an auxiliary operator gives.
    pub(super) restorable: Vec<u64>,
    pub(crate) has_several_jobs: bool,
    pub(crate) stages: Vec<Stage>,
    pub(crate) variables: Variables,
    /// By basic fact.
    pub(crate) lanes: Vec<Lane>,
    /// By lane of a state variable or an atom: its value at first.
    pub(crate) first_values: Vec<Fact>,
    /// By resource of the schedule: the lane of its fact, or `NONE`. May be short.
    pub(super) resource_lanes: Vec<Lane>,
    /// By basic fact: the value of a variable that it can only hold with, or `NONE`.
    pub(super) implied: Vec<Fact>,
    /// What a tick is worth. Where the metric ignores time, it is small enough only to break ties.
    pub(crate) time_price: f64,
    /// The mean price of an operator, its time included.
    pub(crate) step_price: f64,
    /// By operator and by target. Most are never used, so each is worked out when first asked for.
    pub(super) shapes: Vec<OnceLock<Box<Shape>>>,
    pub(super) routes: Vec<OnceLock<Box<[Hop]>>>,
}

impl Roles {
    /// `None` unless every action that has yet to start is one operator.
    pub(crate) fn new(task: &Task, timing: Option<&Timing>, objects: &dyn ObjectTables) -> Option<Self> {
        let is_split = |it: &Timing| task.origin.iter().any(|&origin| it.moves[origin as usize].phase == Phase::Start);
        if timing.is_some_and(is_split) {
            return None;
        }
        let producers = producers::all(task);
        let owners = jobs::owners(task, objects, &producers);
        let open = (0..task.facts as Fact).filter(|&fact| !task.init.facts.has(fact));
        let mut open_jobs = open.map(|fact| owners[fact as usize]).filter(|&job| job != NONE);
        let has_several_jobs = open_jobs.next().is_some_and(|first| open_jobs.any(|job| job != first));

        let variables = Variables::new(task, timing, objects, &owners);
        let is_fixed =
            |op: Op| timing.is_some_and(|it| it.fixed_time(it.moves[task.origin[op as usize] as usize]).is_some());
        let is_auxiliary = |op: Op| {
            op != NONE
                && variables.moved_by[op as usize] == NONE
                && jobs::job_of(task, &owners, op) == NONE
                && !is_fixed(op)
        };
        let is_restorable = |(_, all): &(u32, &[Producer])| all.iter().any(|&it| is_auxiliary(op_of(task, it)));
        let restorable = bits::from_members(producers.len(), producers.iter().filter(is_restorable).map(|it| it.0));
        let (lanes, first_values) = lanes(task, &variables);
        let mut resource_lanes = Vec::new();
        for (fact, &resource) in timing.iter().flat_map(|it| it.resources.iter().enumerate()).filter(|it| *it.1 != NONE)
        {
            resource_lanes.resize(resource_lanes.len().max(resource as usize + 1), NONE);
            resource_lanes[resource as usize] = resource_lanes[resource as usize].min(lanes[fact]);
        }
        let (time_price, step_price) = prices(task, timing);
        Some(Self {
            stages: jobs::stages(task, timing, &owners),
            implied: implied(task, &producers, &variables, &restorable),
            shapes: (0..task.ops).map(|_| OnceLock::new()).collect(),
            routes: (0..task.basic_facts).map(|_| OnceLock::new()).collect(),
            has_several_jobs,
            owners,
            producers,
            restorable,
            variables,
            lanes,
            first_values,
            resource_lanes,
            time_price,
            step_price,
        })
    }

    /// Without the shapes and routes, which their users count.
    pub(crate) fn bytes(&self) -> usize {
        self.producers.bytes() + 2 * self.variables.into.bytes() + 20 * self.shapes.len() + 80 * self.owners.len()
    }
}

/// An atom and its negation share a lane.
fn lanes(task: &Task, variables: &Variables) -> (Vec<Lane>, Vec<Fact>) {
    let count = variables.list.len() as Lane;
    let own = |(fact, &variable): (Fact, &u32)| if variable == NONE { count + fact } else { variable };
    let mut lanes: Vec<Lane> = (0..).zip(&variables.of).map(own).collect();
    for (fact, &negation) in task.negation.iter().enumerate().filter(|it| *it.1 != NONE) {
        if lanes[fact] >= count && lanes[negation as usize] >= count {
            lanes[negation as usize] = lanes[fact];
        }
    }
    let mut first_values = vec![NONE; count as usize + task.basic_facts];
    for fact in task.init.facts.ones().take_while(|&fact| (fact as usize) < task.basic_facts) {
        first_values[lanes[fact as usize] as usize] = fact;
    }
    (lanes, first_values)
}

/// A van that is loading is at the ramp, if loading begins only there and driving ends it.
fn implied(task: &Task, producers: &Lists<Producer>, variables: &Variables, restorable: &[u64]) -> Vec<Fact> {
    let implied = |fact: Fact| {
        let all = Some(&producers[fact]).filter(|_| restorable.has(fact) && variables.of[fact as usize] == NONE)?;
        producers::needs(task, all[0]).filter(|&value| (value as usize) < task.basic_facts).find(|&value| {
            let ways_out = &variables.out_of[value];
            (!ways_out.is_empty() && ways_out.iter().all(|mover| task.del[mover.op].contains(&fact)))
                && all.iter().all(|&producer| producers::needs(task, producer).any(|need| need == value))
                && (task.init.facts.has(value) || !task.init.facts.has(fact))
        })
    };
    (0..task.basic_facts as Fact).map(|fact| implied(fact).unwrap_or(NONE)).collect()
}

fn prices(task: &Task, timing: Option<&Timing>) -> (f64, f64) {
    let mean = |of: &dyn Fn(usize) -> f64| (0..task.ops).map(of).sum::<f64>() / task.ops.max(1) as f64;
    let step_price = Some(mean(&|op| task.cost[op].abs())).filter(|&price| price > 0.0).unwrap_or(1.0);
    let Some(timing) = timing else { return (1e-2 * step_price, step_price) };
    let time = mean(&|op| timing.charged_time[task.origin[op] as usize]).max(timing.clock.tick());
    let per_unit = if timing.time_weight > 0.0 { timing.time_weight } else { 1e-3 * step_price / time };
    (per_unit * timing.clock.tick(), step_price)
}
