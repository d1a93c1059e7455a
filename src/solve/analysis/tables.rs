//! The tables that the satisficing searches of one task share.

use super::deadlines::Deadlines;
use super::free_steps::free_steps;
use super::landmarks::Landmarks;
use super::mutex::Mutexes;
use super::relaxed_graph::RelaxedGraph;
use super::roles::{Model, Roles};
use crate::base::{Budget, Meter, Stop, parallel};
use crate::solve::task::timing::Timing;
use crate::solve::task::{Fact, ObjectTables, Op, Packing, Successors, Task};
use crate::solve::tuning;
use std::sync::OnceLock;

/// A task with all that decides whether a step can be taken.
#[derive(Clone, Copy)]
pub(crate) struct TaskView<'t> {
    pub(crate) task: &'t Task,
    pub(crate) timing: Option<&'t Timing<'t>>,
    /// If given, states that it proves to be dead ends are refused.
    pub(crate) mutexes: Option<&'t Mutexes>,
    /// Without these, the task has no jobs.
    pub(crate) objects: Option<&'t (dyn ObjectTables + Sync)>,
}

impl<'t> TaskView<'t> {
    pub(crate) fn new(task: &'t Task, timing: Option<&'t Timing<'t>>) -> Self {
        Self { task, timing, mutexes: None, objects: None }
    }

    pub(crate) fn naming(self, objects: &'t (dyn ObjectTables + Sync)) -> Self {
        Self { objects: Some(objects), ..self }
    }
}

/// What a search or a heuristic is built from.
#[derive(Clone, Copy)]
pub(crate) struct Context<'t> {
    pub(crate) view: TaskView<'t>,
    /// Sets of facts of which at most one holds. Empty until the mutexes are known.
    pub(crate) groups: &'t [Vec<Fact>],
    pub(crate) successors: &'t Successors,
    pub(crate) packing: &'t Packing,
    pub(crate) graph: &'t RelaxedGraph,
    pub(crate) landmarks: Option<&'t Landmarks>,
    pub(crate) deadlines: Option<&'t Deadlines>,
    /// Operators that can do no harm. Empty until the second stage.
    pub(crate) free_steps: &'t [Op],
    pub(crate) roles: &'t OnceLock<Option<Roles>>,
}

impl<'t> Context<'t> {
    /// The task with its roles, which are worked out when first asked for. `None` if it cannot have any.
    pub(crate) fn model(&self) -> Option<Model<'t>> {
        let TaskView { task, timing, objects, .. } = self.view;
        let roles = self.roles.get_or_init(|| Roles::new(task, timing, objects?));
        Some(Model { task, timing, roles: roles.as_ref()?, objects: objects? })
    }

    /// Where every sequence has a schedule, a search for any plan at all need not keep one.
    pub(crate) fn for_any_plan(self) -> Self {
        let timing = self.view.timing.filter(|timing| timing.can_fail());
        Self { view: TaskView { timing, ..self.view }, ..self }
    }
}

pub(crate) struct Tables<'t> {
    view: TaskView<'t>,
    groups: &'t [Vec<Fact>],
    successors: Successors,
    packing: Packing,
    graph: RelaxedGraph,
    landmarks: Option<Landmarks>,
    deadlines: Option<Deadlines>,
    free_steps: Vec<Op>,
    roles: OnceLock<Option<Roles>>,
    meter: Meter,
}

impl<'t> Tables<'t> {
    /// The least that a search can do with.
    pub(crate) fn minimal(view: TaskView<'t>, budget: &Budget) -> Result<Self, Stop> {
        let (task, mut meter) = (view.task, budget.meter());
        let (successors, packing) = (Successors::new(task), Packing::new(task, &[]));
        let graph = RelaxedGraph::new(task, false, &mut meter)?;
        Self {
            view,
            groups: &[],
            successors,
            packing,
            graph,
            landmarks: None,
            deadlines: None,
            free_steps: Vec::new(),
            roles: OnceLock::new(),
            meter,
        }
        .held()
    }

    /// All that a hard task repays: a factored graph, landmarks, deadlines, and states packed by mutex `groups`.
    pub(crate) fn full(
        view: TaskView<'t>,
        groups: &'t [Vec<Fact>],
        threads: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (TaskView { task, timing, mutexes, .. }, mut meter) = (view, budget.meter());
        let for_heuristics = || {
            let graph = RelaxedGraph::new(task, true, &mut meter)?;
            Ok::<_, Stop>((Some(Landmarks::find(task, &graph, mutexes, &mut meter)?), graph))
        };
        let for_states = || (Successors::new(task).branched(task), Packing::new(task, groups));
        let apart = threads > 1 && tuning::TABLE_WORK * task.size() > tuning::MIN_THREAD_WORK;
        let (guidance, (successors, packing)) = parallel::join(apart, for_heuristics, for_states);
        let (landmarks, graph) = guidance?;
        let deadlines =
            timing.filter(|timing| !timing.timed.is_empty()).and_then(|timing| Deadlines::new(task, timing));
        let (free_steps, roles) = (if timing.is_none() { free_steps(task) } else { Vec::new() }, OnceLock::new());
        Self { view, groups, successors, packing, graph, landmarks, deadlines, free_steps, roles, meter }.held()
    }

    fn held(mut self) -> Result<Self, Stop> {
        self.meter.hold(self.graph.bytes() + self.successors.bytes()).map(|()| self)
    }

    pub(crate) fn context(&self) -> Context<'_> {
        let Self { view, groups, successors, packing, graph, landmarks, deadlines, free_steps, roles, .. } = self;
        Context {
            view: *view,
            groups,
            successors,
            packing,
            graph,
            landmarks: landmarks.as_ref(),
            deadlines: deadlines.as_ref(),
            free_steps,
            roles,
        }
    }
}
