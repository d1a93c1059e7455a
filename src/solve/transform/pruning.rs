//! A task without the operators that h² shows to be in no plan (Alcázar and Torralba 2015). Facts keep their numbers.

use crate::base::{Budget, Meter, Stop, Transform};
use crate::solve::analysis::{Mutexes, TaskView};
use crate::solve::task::{Effect, Fact, Lists, Op, Task};
use std::borrow::Cow;

pub(crate) struct Pruned<'t> {
    task: Cow<'t, Task>,
    /// `None` if the task is too large for the analysis.
    pub(crate) mutexes: Option<Mutexes>,
    /// Sets of facts of which at most one holds.
    pub(crate) groups: Vec<Vec<Fact>>,
    _memory: Meter,
}

impl<'t> Pruned<'t> {
    /// Spends at most `allowance` work on the mutexes. Returns `None` if they prove that there is no plan.
    pub(crate) fn new(whole: &'t Task, allowance: u64, budget: &Budget) -> Result<Option<Self>, Stop> {
        let mut meter = budget.meter();
        let mutexes = Mutexes::find(whole, allowance, &mut meter)?;
        let (mut task, mut groups) = (Cow::Borrowed(whole), Vec::new());
        if let Some(mutexes) = &mutexes {
            if mutexes.refute(whole) {
                return Ok(None);
            }
            let prunes = mutexes.useful.len() < whole.ops;
            if prunes {
                task = Cow::Owned(restricted(whole, &mutexes.useful));
            }
            meter.hold(mutexes.bytes() + if prunes { task.bytes() } else { 0 })?;
            groups = mutexes.groups(whole);
        }
        Ok(Some(Self { task, mutexes, groups, _memory: meter }))
    }

    /// In place of the view of the whole task.
    pub(crate) fn view<'v>(&'v self, whole: TaskView<'v>) -> TaskView<'v> {
        TaskView { task: &self.task, mutexes: self.mutexes.as_ref(), ..whole }
    }

    /// `None` if the plan uses an operator that was pruned.
    pub(crate) fn map_forward(&self, plan: &[Op]) -> Option<Vec<Op>> {
        let Some(mutexes) = &self.mutexes else { return Some(plan.to_vec()) };
        plan.iter().map(|op| mutexes.useful.binary_search(op).ok().map(|at| at as Op)).collect()
    }
}

impl Transform for Pruned<'_> {
    type Task = Task;
    type Plan = Vec<Op>;

    fn task(&self) -> &Task {
        &self.task
    }

    fn map_back(&self, plan: Vec<Op>) -> Vec<Op> {
        let Some(mutexes) = &self.mutexes else { return plan };
        plan.into_iter().map(|op| mutexes.useful[op as usize]).collect()
    }

    fn preserves_proofs(&self) -> bool {
        true
    }
}

pub(crate) fn restricted(task: &Task, kept: &[Op]) -> Task {
    let effects = || kept.iter().copied().chain(kept.iter().flat_map(|&op| task.conditional(op)));
    let select = |lists: &Lists<Fact>| effects().map(|effect| lists[effect].iter().copied()).collect();
    let mut first_conditional = vec![kept.len() as Effect];
    let mut owners = Vec::new();
    for (new, &op) in (0..).zip(kept) {
        owners.extend(task.conditional(op).map(|_| new));
        first_conditional.push((kept.len() + owners.len()) as Effect);
    }
    Task {
        family: task.family.clone(),
        fact_origin: task.fact_origin.clone(),
        negation: task.negation.clone(),
        ops: kept.len(),
        pre: select(&task.pre),
        add: select(&task.add),
        del: select(&task.del),
        updates: effects().map(|effect| task.updates[effect].iter().copied()).collect(),
        first_conditional,
        owners,
        cost: kept.iter().map(|&op| task.cost[op as usize]).collect(),
        schema: kept.iter().map(|&op| task.schema[op as usize]).collect(),
        origin: kept.iter().map(|&op| task.origin[op as usize]).collect(),
        exprs: task.exprs.clone(),
        comparisons: task.comparisons.clone(),
        axioms: task.axioms.clone(),
        invariants: task.invariants.clone(),
        init: task.init.clone(),
        goal: task.goal.clone(),
        final_cost: task.final_cost.clone(),
        ..*task
    }
}
