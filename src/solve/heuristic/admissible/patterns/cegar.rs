//! Large patterns, grown by whatever makes their abstract plans fail (Rovner, Sievers and Helmert 2019).

use super::pool::Pool;
use super::projection::{Label, Pattern, Projection};
use super::systematic::with;
use crate::solve::analysis::variables::Variable;
use crate::solve::task::{Bits, Fact, NONE, Op};
use crate::solve::tuning;

/// Adds patterns, each grown from one goal up to `limit` transitions, until `allowance` work is spent.
pub(super) fn add_large_patterns(pool: &mut Pool, allowance: u64, limit: usize) {
    let variables = pool.variables;
    let mut goals: Vec<Variable> = variables.variables_of(&variables.task.goal).collect();
    pool.rng.shuffle(&mut goals);
    let deadline = pool.work + allowance;
    for goal in goals {
        if !pool.may_continue(deadline) {
            return;
        }
        if let Some(projection) = grow(pool, goal, limit) {
            pool.add(projection);
        }
    }
}

fn grow(pool: &mut Pool, goal: Variable, limit: usize) -> Option<Projection> {
    let mut projection = pool.project(&Pattern::from_slice(&[goal]), limit)?;
    let (mut misfits, deadline) = (Vec::new(), pool.work + 500 * limit as u64);
    while misfits.len() < tuning::MAX_PATTERN_MISFITS
        && 3 * projection.size() < 2 * limit
        && pool.may_continue(deadline)
    {
        let Some(plan) = abstract_plan(pool, &projection) else { break };
        let Some(flaw) = find_flaw(pool, &projection, &plan, &misfits) else { break };
        match pool.project(&with(&projection.pattern, flaw)?, limit) {
            Some(larger) => projection = larger,
            None => misfits.push(flaw),
        }
    }
    Some(projection)
}

fn abstract_plan(pool: &mut Pool, projection: &Projection) -> Option<Vec<Label>> {
    // Free steps would let the plan wander.
    let mut prices = projection.label_prices(pool.prices, &mut pool.work);
    prices.iter_mut().for_each(|price| *price = (*price).max(1));
    let mut first_steps = vec![(NONE, NONE); projection.states()];
    let note = |from: u32, label, to| first_steps[from as usize] = (label, to);
    let distances = projection.distances(&prices, &mut pool.queue, &mut pool.work, note);
    let (mut state, mut plan) = (projection.ranking.of(&pool.start), Vec::new());
    while distances[state] > 0 {
        let (label, next) = Some(first_steps[state]).filter(|step| step.0 != NONE)?;
        plan.push(label);
        state = next as usize;
    }
    Some(plan)
}

/// A variable outside the pattern whose value stops the plan, or is not the goal's at its end.
fn find_flaw(pool: &mut Pool, projection: &Projection, plan: &[Label], ignored: &[Variable]) -> Option<Variable> {
    let (variables, task) = (pool.variables, pool.variables.task);
    let mut state = task.init.facts.clone();
    let unmet = |facts: &[Fact], state: &[u64]| -> Vec<Variable> {
        let missing = facts.iter().filter(|&&fact| !state.has(fact)).map(|&fact| variables.place[fact as usize].0);
        missing.filter(|v| *v != NONE && !ignored.contains(v) && !projection.pattern.contains(v)).collect()
    };
    for &label in plan {
        let ops = &projection.labels[label];
        pool.work += 50 * ops.len() as u64;
        let first = pool.rng.usize(..ops.len());
        let badness = |op: &&Op| (pool.prices[**op as usize], unmet(&task.pre[**op], &state).len());
        let op = *ops[first..].iter().chain(&ops[..first]).min_by_key(badness)?;
        if let Some(flaw) = pool.rng.choice(unmet(&task.pre[op], &state)) {
            return Some(flaw);
        }
        let fired: Vec<u32> = task.effects_of(op).filter(|&e| e == op || state.has_all(&task.pre[e])).collect();
        fired.iter().flat_map(|&effect| &task.del[effect]).for_each(|&fact| state.discard(fact));
        fired.iter().flat_map(|&effect| &task.add[effect]).for_each(|&fact| state.put(fact));
    }
    pool.rng.choice(unmet(&task.goal, &state))
}
