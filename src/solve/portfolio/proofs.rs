//! The provers that take turns with the satisficing searches.

use super::catalog::{Boxed, Kind, Search};
use super::run::Run;
use super::scheduler::Scheduler;
use crate::base::{Budget, Score, Stop, Transform};
use crate::solve::analysis::{Context, Prices, Tables, TaskView};
use crate::solve::improve::score_of;
use crate::solve::prove::{Deferred, Dominance, Parity, Potentials, Resources, WithoutResources};
use crate::solve::search::astar::AStarTables;
use crate::solve::search::{Config, Finding, LazyGbfs, Strategy};
use crate::solve::task::Task;
use crate::solve::transform::Pruned;
use crate::solve::tuning;
use std::sync::OnceLock;

/// What the provers of one task share. Each part is made when the first of them needs it.
#[derive(Default)]
pub(crate) struct ProofTables<'t> {
    /// The task with a cost of one for each step.
    unit: OnceLock<Task>,
    unit_tables: OnceLock<Option<AStarTables<'t>>>,
    resources: OnceLock<Option<Resources<'t>>>,
    projected: OnceLock<Option<WithoutResources>>,
    /// `None` inside if the mutexes refute the projection.
    pruned: OnceLock<Result<Option<Pruned<'t>>, Stop>>,
    projected_tables: OnceLock<Option<AStarTables<'t>>>,
}

/// A name, a share and a prover.
pub(crate) type Prover<'t> = (&'static str, u64, Deferred<'t>);

impl<'t> ProofTables<'t> {
    pub(super) fn add_provers(&'t self, scheduler: &mut Scheduler<'t>, context: Context<'t>, run: &Run<'t>) {
        if run.allowance.saturating_sub(run.work) >= tuning::MIN_WORK_FOR_PROVERS {
            for (name, share, prover) in self.provers(context, run.seed, run.budget) {
                scheduler.add(name, share, || Box::new(prover));
            }
        }
    }

    /// Those that suit the task.
    pub(crate) fn provers(&'t self, context: Context<'t>, seed: u64, budget: &'t Budget) -> Vec<Prover<'t>> {
        let (task, mut all) = (context.view.task, Vec::new());
        let (tables, cells) =
            (tuning::PROVER_TABLE_WORK * task.size(), (task.ops * (task.facts + task.init.values.len())) as u64);
        let potentials = move || match Potentials::new(task, budget).is_some_and(|it| it.refute(budget)) {
            true => Err(Finding::Exhausted),
            false => Err(Finding::GaveUp),
        };
        let (share, delay) = (tuning::CERTIFICATE_SHARE, tuning::CERTIFICATE_SHARE * tuning::CERTIFICATE_DELAY);
        all.push(("potentials", share, Deferred::new(delay + tuning::LINEAR_PROGRAM_WORK * cells, potentials)));
        // The other provers may find plans, which would need a schedule.
        if context.view.timing.is_some() || context.view.mutexes.is_none() || task.basic_facts == 0 {
            return all;
        }
        let unit = move || self.unit_tables(context, budget).ok_or(Finding::GaveUp);
        let parity =
            move || Ok(Box::new(unit()?.variables.as_ref().and_then(Parity::new).ok_or(Finding::GaveUp)?) as Boxed);
        all.extend(
            task.is_strips().then(|| {
                ("parity", tuning::PARITY_SHARE, Deferred::new(tuning::PARITY_SHARE * delay + tables, parity))
            }),
        );
        let exhausting = [
            ("dead-end patterns", tuning::DEAD_END_PATTERNS_SHARE, Search::Patterns),
            (
                Search::Symbolic.name(),
                if task.is_strips() { tuning::SYMBOLIC_PROOF_SHARE } else { 0 },
                Search::Symbolic,
            ),
        ];
        for (name, share, search) in exhausting.into_iter().filter(|it| it.1 > 0) {
            let start = move || started(search, unit()?, Score::WORST, (seed, budget));
            all.push((name, share, Deferred::new(share * tuning::EXHAUSTION_DELAY + tables, start)));
        }
        let Some(resources) = self.resources.get_or_init(|| Resources::find(task, context.groups)) else { return all };
        for search in [Search::Patterns, Search::Symbolic] {
            let start = move || {
                let (tables, bound) = self.projected_tables(resources, budget)?;
                started(search, tables, bound, (seed, budget))
            };
            let map_back = move |ops| {
                let pruned = self.pruned.get()?.as_ref().ok()?.as_ref()?;
                self.projected.get()?.as_ref()?.map_back(task, pruned.map_back(ops))
            };
            let prover = Deferred::new(tuning::RESOURCE_SHARE * tuning::CERTIFICATE_DELAY + tables, start);
            all.push(("resources", tuning::RESOURCE_SHARE, prover.mapping_back(map_back)));
        }
        all
    }

    fn unit_tables(&'t self, context: Context<'t>, budget: &Budget) -> Option<&'t AStarTables<'t>> {
        let original = context.view.task;
        let task = self.unit.get_or_init(|| Task { cost: vec![1.0; original.ops], ..original.clone() });
        let view = TaskView { task, ..context.view };
        let make = || AStarTables::new(view, Prices::new(task, &task.cost), Some(context.groups), budget).ok();
        self.unit_tables.get_or_init(make).as_ref()
    }

    fn projected_tables(
        &'t self,
        resources: &Resources,
        budget: &Budget,
    ) -> Result<(&'t AStarTables<'t>, Score), Finding> {
        let project = || resources.project(budget).filter(|projected| !has_enough(projected, budget));
        let projected = self.projected.get_or_init(project).as_ref().ok_or(Finding::GaveUp)?;
        let pruned = self.pruned.get_or_init(|| Pruned::new(&projected.task, tuning::MUTEX_WORK, budget));
        let pruned = pruned.as_ref().map_err(|_| Finding::GaveUp)?.as_ref().ok_or(Finding::Exhausted)?;
        let (task, groups) = (pruned.task(), &pruned.groups);
        let make = || {
            let view = pruned.view(TaskView::new(task, None));
            let tables = AStarTables::new(view, Prices::new(task, &task.cost), Some(groups), budget).ok()?;
            Some(tables.forcing(Dominance::find(task, groups).forced))
        };
        Ok((self.projected_tables.get_or_init(make).as_ref().ok_or(Finding::GaveUp)?, projected.bound))
    }
}

/// Whether a brief search finds a plan within the supply, so that no proof can come of it.
fn has_enough(WithoutResources { task, bound, .. }: &WithoutResources, budget: &Budget) -> bool {
    let view = TaskView::new(task, None);
    let Ok(tables) = Tables::minimal(view, budget) else { return false };
    let mut search = LazyGbfs::new(tables.context(), Config::cost_sensitive(tables.context()), 0);
    let found = search.advance_until(tuning::ENOUGH_RESOURCES_WORK);
    matches!(found, Some(Finding::Plan(ops)) if score_of(view, &ops).is_some_and(|it| it.beats(*bound)))
}

fn started<'t>(
    search: Search,
    tables: &'t AStarTables<'t>,
    bound: Score,
    (seed, budget): (u64, &'t Budget),
) -> Result<Boxed<'t>, Finding> {
    let Kind::Optimal { start, .. } = search.kind() else { return Err(Finding::GaveUp) };
    start(tables, bound, seed, budget).ok_or(Finding::GaveUp)
}
