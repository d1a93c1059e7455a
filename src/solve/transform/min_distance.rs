//! A task whose cheapest plan is the plan closest to an old one (Saetti and Scala 2022).
//!
//! Every step costs 1, but each step of the old plan has a copy that is free once. When the goal holds the plan can
//! be closed, and then each free copy that is left costs 1 to give up. Ours can add the metric to that, and count the
//! changes in a number, to bound them.

use super::old_plan::OldPlan;
use crate::base::Transform;
use crate::solve::task::{
    Axioms, Bits, COST, Comparison, Effect, Expr, Fact, Lists, NONE, Op, State, Task, Update, Var, bits,
};

pub(crate) struct DistanceTask {
    task: Task,
    /// The old steps that no operator stands for. They add to the cost of every plan.
    pub(crate) lost: u32,
}

/// What a plan of the new task costs.
#[derive(Clone, Copy)]
pub(crate) struct Weighing {
    /// For each change.
    pub(crate) change: f64,
    pub(crate) counts_metric: bool,
    /// The lost steps count towards it.
    pub(crate) max_distance: Option<u32>,
}

impl Weighing {
    pub(crate) const DISTANCE: Self = Self { change: 1.0, counts_metric: false, max_distance: None };
}

/// An operator of the new task: a copy of an old one or of `NONE`, with more conditions and effects.
struct Variant {
    of: Op,
    needs: Vec<Fact>,
    moves: Option<(Fact, Fact)>,
    changes: i32,
}

impl DistanceTask {
    pub(crate) fn new(task: &Task, old: &OldPlan, weighing: Weighing) -> Self {
        let mut present = vec![false; old.quota.len()];
        old.label.iter().for_each(|&label| present.get_mut(label as usize).into_iter().for_each(|it| *it = true));
        let labels = || (0..old.quota.len()).filter(|&label| present[label]);
        let lost = old.quota.iter().sum::<i32>() - labels().map(|label| old.quota[label]).sum::<i32>();

        // The new facts come first: `BUILDING`, then for each label its turn to be settled and its counts of uses.
        const BUILDING: Fact = 0;
        let (mut turn, mut settled) = (vec![NONE; old.quota.len()], BUILDING + 1);
        for label in labels() {
            turn[label] = settled;
            settled += old.quota[label] as Fact + 2;
        }
        let (used, shift) = (|label: usize, count: i32| turn[label] + 1 + count as Fact, settled + 1);

        let mut variants = Vec::new();
        for (of, &label) in (0..).zip(&old.label) {
            let (label, changes) = (label as usize, i32::from(label != OldPlan::FREE));
            let quota = old.quota.get(label).copied();
            for count in 0..quota.unwrap_or(0) {
                let moves = Some((used(label, count), used(label, count + 1)));
                variants.push(Variant { of, needs: vec![BUILDING], moves, changes: 0 });
            }
            let needs = [BUILDING].into_iter().chain(quota.map(|quota| used(label, quota))).collect();
            variants.push(Variant { of, needs, moves: None, changes });
        }
        let goal = task.goal.iter().map(|fact| fact + shift).collect();
        variants.push(Variant { of: NONE, needs: goal, moves: Some((BUILDING, BUILDING + 1)), changes: 0 });
        for label in labels() {
            let quota = old.quota[label];
            let moves = Some((turn[label], used(label, quota) + 1));
            let settle = |count| Variant { of: NONE, needs: vec![used(label, count)], moves, changes: quota - count };
            variants.extend((0..=quota).map(settle));
        }
        let init = labels().map(|label| used(label, 0)).chain([BUILDING]);
        let mut task = Task { goal: vec![settled], ..with_variants(task, &variants, (shift, weighing), init) };
        if let Some(most) = weighing.max_distance {
            task = with_allowance(&task, &variants, f64::from(most) - f64::from(lost));
        }
        Self { task, lost: lost as u32 }
    }
}

impl Transform for DistanceTask {
    type Task = Task;
    type Plan = Vec<Op>;

    fn task(&self) -> &Task {
        &self.task
    }

    fn map_back(&self, plan: Vec<Op>) -> Vec<Op> {
        plan.into_iter().map(|op| self.task.origin[op as usize]).filter(|&op| op != NONE).collect()
    }

    fn preserves_proofs(&self) -> bool {
        true
    }
}

/// The task with these operators, and with `shift` new facts before its own.
fn with_variants(
    task: &Task,
    variants: &[Variant],
    (shift, weighing): (Fact, Weighing),
    init: impl Iterator<Item = Fact>,
) -> Task {
    let shifted = |facts: &[Fact]| facts.iter().map(|fact| fact + shift).collect::<Vec<_>>();
    let mut new = Task { ops: variants.len(), first_conditional: vec![variants.len() as Effect], ..Task::default() };
    let mut copy = |effect: Effect, needs: &[Fact], moves: Option<(Fact, Fact)>| {
        let own = |lists: &Lists<Fact>| if effect == NONE { Vec::new() } else { shifted(&lists[effect]) };
        let (from, to) = moves.unzip();
        let mut pre = [needs, from.as_slice(), &own(&task.pre)].concat();
        pre.sort_unstable();
        new.pre.push(pre);
        new.add.push(to.into_iter().chain(own(&task.add)));
        new.del.push(from.into_iter().chain(own(&task.del)));
        let updates = if effect == NONE { &[] } else { &task.updates[effect] };
        new.updates.push(updates.iter().copied());
    };
    variants.iter().for_each(|variant| copy(variant.of, &variant.needs, variant.moves));
    for (op, variant) in (0..).zip(variants) {
        for effect in if variant.of == NONE { 0..0 } else { task.conditional(variant.of) } {
            copy(effect, &[], None);
            new.owners.push(op);
        }
        new.first_conditional.push((variants.len() + new.owners.len()) as Effect);
    }
    // A cost that varies no longer counts, but must still be defined.
    new.exprs.clone_from(&task.exprs);
    for update in task.updates.items().iter().filter(|update| update.var == COST && !weighing.counts_metric) {
        new.exprs[update.expr as usize] = task.exprs[update.expr as usize].clone().scaled(0.0);
    }
    let metric = |op: Op| task.cost.get(op as usize).copied().filter(|_| weighing.counts_metric).unwrap_or(0.0);
    let facts = task.facts + shift as usize;
    let (spare_family, spare_schema) = (next_after(&task.family), next_after(&task.schema));
    let negation = task.negation.iter().map(|&fact| if fact == NONE { NONE } else { fact + shift });
    let Axioms { head, body, complements, .. } = &task.axioms;
    let complements = complements.iter().map(|all| all.iter().map(|pair| (pair.0 + shift, pair.1 + shift)).collect());
    let init = bits::from_members(facts, init.chain(task.init.facts.ones().map(|fact| fact + shift)));
    Task {
        facts,
        basic_facts: task.basic_facts + shift as usize,
        fact_origin: (0..shift).map(|_| NONE).chain(task.fact_origin.iter().copied()).collect(),
        family: (0..shift).map(|_| spare_family).chain(task.family.iter().copied()).collect(),
        negation: (0..shift).map(|_| NONE).chain(negation).collect(),
        cost: variants.iter().map(|it| metric(it.of) + weighing.change * f64::from(it.changes)).collect(),
        final_cost: task.final_cost.clone().filter(|_| weighing.counts_metric),
        schema: variants.iter().map(|it| task.schema.get(it.of as usize).copied().unwrap_or(spare_schema)).collect(),
        origin: variants.iter().map(|variant| variant.of).collect(),
        comparisons: task.comparisons.clone(),
        axioms: Axioms::new(
            facts,
            shifted(head),
            body.iter().map(|(_, facts)| shifted(facts)).collect(),
            complements.collect(),
        ),
        invariants: task.invariants.iter().map(|(running, needed)| (running + shift, shifted(needed))).collect(),
        init: State { facts: init, values: task.init.values.clone() },
        ..new
    }
}

/// Adds a number that each change uses up. Every change needs some left, and the goal needs it not below zero.
fn with_allowance(task: &Task, variants: &[Variant], allowance: f64) -> Task {
    let (var, fact) = (task.init.values.len() as Var, task.comparison_fact(task.comparisons.len()));
    // The two new comparisons go before the heads of axioms.
    let moved = |old: Fact| if old < fact { old } else { old + 2 };
    let all_moved = |facts: &[Fact]| Vec::from_iter(facts.iter().copied().map(moved));
    let mut new = Task { facts: task.facts + 2, pre: Lists::default(), updates: Lists::default(), ..task.clone() };
    new.comparisons.extend([true, false].map(|strict| Comparison::new(Expr::variable(var), strict)));
    let first = new.exprs.len() as u32;
    new.exprs
        .extend((1..=variants.iter().map(|it| it.changes).max().unwrap_or(0)).map(|it| Expr::constant(-f64::from(it))));
    for effect in 0..task.effects() as Effect {
        let changes = variants.get(effect as usize).map(|it| it.changes as u32).filter(|&changes| changes > 0);
        let mut pre = [all_moved(&task.pre[effect]), Vec::from_iter(changes.map(|_| fact))].concat();
        pre.sort_unstable();
        new.pre.push(pre);
        let used = changes.map(|changes| Update { var, assigns: false, expr: first + changes - 1 });
        let (costs, others): (Vec<Update>, Vec<_>) = task.updates[effect].iter().partition(|it| it.var == COST);
        new.updates.push(others.into_iter().chain(used).chain(costs));
    }
    new.goal.push(fact + 1);
    new.fact_origin.splice(fact as usize..fact as usize, [NONE; 2]);
    new.family.splice(fact as usize..fact as usize, [next_after(&task.family); 2]);
    let Axioms { head, body, complements, .. } = &task.axioms;
    let complements = complements.iter().map(|all| all.iter().map(|it| (moved(it.0), moved(it.1))).collect());
    let body = body.iter().map(|(_, facts)| all_moved(facts)).collect();
    new.axioms = Axioms::new(new.facts, all_moved(head), body, complements.collect());
    new.invariants = task.invariants.iter().map(|(running, needed)| (*running, all_moved(needed))).collect();
    let holding = [(fact, allowance > 0.0), (fact + 1, allowance >= 0.0)].into_iter().filter(|it| it.1).map(|it| it.0);
    new.init.facts = bits::from_members(new.facts, task.init.facts.ones().map(moved).chain(holding));
    new.init.values.push(allowance);
    new
}

fn next_after(numbers: &[u32]) -> u32 {
    numbers.iter().max().map_or(0, |last| last + 1)
}
