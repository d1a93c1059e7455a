//! The tables that the A* searches of one task share.

use crate::base::{Budget, Meter, Stop};
use crate::solve::analysis::variables::Variables;
use crate::solve::analysis::{Prices, Symmetries, TaskView, goal_steps};
use crate::solve::heuristic::admissible::CutGraph;
use crate::solve::task::{Fact, Packing, Successors};
use crate::solve::tuning;

pub(crate) struct AStarTables<'t> {
    pub(super) view: TaskView<'t>,
    pub(crate) prices: Prices,
    pub(super) successors: Successors,
    pub(super) packing: Packing,
    /// With a packing that assumes nothing about a state.
    pub(super) symmetries: Option<(Symmetries, Packing)>,
    pub(crate) graph: CutGraph,
    /// `None` without mutexes.
    pub(crate) variables: Option<Variables<'t>>,
    /// How many plans that differ as multisets are wanted.
    pub(super) wanted: usize,
    /// By operator: whether no other need be tried where it applies. That holds only while
    /// it adds something. Empty if there is no such operator.
    pub(super) forced: Vec<bool>,
    _memory: Meter,
}

impl<'t> AStarTables<'t> {
    /// With the task's mutex `groups`, this does the set-up that only hard tasks repay.
    pub(crate) fn new(
        view: TaskView<'t>,
        prices: Prices,
        groups: Option<&[Vec<Fact>]>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (task, mut meter) = (view.task, budget.meter());
        let mut symmetries = None;
        if groups.is_some() && task.is_strips() {
            let allowance = tuning::SYMMETRY_WORK.of(task.size()).min(tuning::MAX_SYMMETRY_WORK);
            symmetries =
                Symmetries::find(task, allowance, &mut budget.meter())?.map(|it| (it, Packing::new(task, &[])));
        }
        let (successors, graph) = (Successors::new(task), CutGraph::new(task, &prices, &mut meter)?);
        let successors = if groups.is_some() { successors.branched(task) } else { successors };
        let variables =
            view.mutexes.zip(groups).map(|(mutexes, groups)| Variables::new(task, mutexes, groups, &mut meter));
        let (variables, packing) = (variables.transpose()?, Packing::new(task, groups.unwrap_or_default()));
        meter.hold(graph.bytes() + successors.bytes() + variables.as_ref().map_or(0, Variables::bytes))?;
        let (wanted, forced) = (1, if task.is_strips() { goal_steps(task) } else { Vec::new() });
        Ok(Self { view, prices, successors, packing, symmetries, graph, variables, wanted, forced, _memory: meter })
    }

    /// Symmetric plans then count as different.
    pub(crate) fn for_several(self, wanted: usize) -> Self {
        Self { wanted, symmetries: None, forced: Vec::new(), ..self }
    }

    /// These too. One of them could lead to a state that is symmetric to its own, so symmetries go.
    pub(crate) fn forcing(self, mut forced: Vec<bool>) -> Self {
        forced.iter_mut().zip(&self.forced).for_each(|(new, old)| *new |= old);
        if forced.contains(&true) { Self { forced, symmetries: None, ..self } } else { self }
    }

    /// Frees the rest.
    pub(crate) fn into_prices(self) -> Prices {
        self.prices
    }
}
