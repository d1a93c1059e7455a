//! Finds the numeric variables that whole actions only borrow: each takes an amount at its start and gives it back at
//! its end, and asks only that enough is left.

use crate::base::arithmetic::sum;
use crate::solve::task::timing::{Duration, Loan, Move, Phase, Pool};
use crate::solve::task::{COST, Expr, Lists, NONE, Op, Task, Var};

/// Returns the pools, and the loans by ground action.
pub(super) fn find(task: &Task, moves: &[Move], durations: &[Duration], actions: usize) -> (Vec<Pool>, Lists<Loan>) {
    let event = |op: Op| moves[task.origin[op as usize] as usize];
    // By variable: the most that may be out at once, or NaN if it is no pool.
    let (mut capacities, mut loans) = (vec![f64::INFINITY; task.init.values.len()], Vec::new());
    for op in 0..task.ops as Op {
        let compared = task.pre[op].iter().filter_map(|&fact| task.comparison(fact)).flat_map(|it| it.expr.vars());
        let changed = task.updates[op].iter().map(|update| update.var).filter(|&var| var != COST);
        let mut vars = Vec::from_iter(compared.chain(changed));
        vars.sort_unstable();
        vars.dedup();
        for var in vars {
            match loan(task, op, var).filter(|_| event(op).phase == Phase::Whole) {
                Some((amount, capacity)) if !capacities[var as usize].is_nan() => {
                    capacities[var as usize] = capacities[var as usize].min(capacity);
                    loans.push((event(op).subject, var, amount));
                }
                _ => capacities[var as usize] = f64::NAN,
            }
        }
    }
    if loans.is_empty() {
        return Default::default();
    }
    other_readers(task, durations, &mut |var| capacities[var as usize] = f64::NAN);
    for &(_, var, amount) in &loans {
        if amount > capacities[var as usize] {
            capacities[var as usize] = f64::NAN;
        }
    }
    let (mut numbers, mut pools) = (vec![NONE; capacities.len()], Vec::new());
    for (var, &capacity) in (0..).zip(&capacities).filter(|(_, capacity)| capacity.is_finite()) {
        numbers[var as usize] = pools.len() as u32;
        pools.push(Pool { var, capacity });
    }
    // An action that is tried with several durations borrows the most of any.
    loans.sort_unstable_by(|one, other| (one.0, one.1).cmp(&(other.0, other.1)).then(other.2.total_cmp(&one.2)));
    loans.dedup_by_key(|loan| (loan.0, loan.1));
    let loans = loans.iter().filter(|loan| numbers[loan.1 as usize] != NONE);
    (
        pools,
        Lists::grouped(
            actions,
            loans.map(|&(action, var, amount)| (action, Loan { pool: numbers[var as usize], amount })),
        ),
    )
}

/// What an operator borrows of a variable, and the most that may then be out, with that.
fn loan(task: &Task, op: Op, var: Var) -> Option<(f64, f64)> {
    let updates = task.updates[op].iter().filter(|update| update.var == var);
    let changes = updates.map(|update| task.exprs[update.expr as usize].as_constant().filter(|_| !update.assigns));
    // The updates of the start come first.
    let [taken, given] = changes.collect::<Option<Vec<f64>>>()?[..] else { return None };
    let mut room = Some(f64::INFINITY).filter(|_| taken == -given && taken != 0.0)?;
    for comparison in task.pre[op].iter().filter_map(|&fact| task.comparison(fact)) {
        if comparison.expr.vars().contains(&var) {
            let &[(_, weight)] = &comparison.expr.as_linear()?.terms[..] else { return None };
            let slack =
                Some(comparison.expr.value(&task.init.values) / weight.abs()).filter(|_| weight * taken < 0.0)?;
            // Strictly less is a hair less, which whole amounts round down.
            room = room.min(if comparison.strict { slack - 1e-9 * (slack.abs() + taken.abs()) } else { slack });
        }
    }
    (room >= 0.0).then(|| (taken.abs(), sum(room, taken.abs())))
}

/// Visits the variables that anything reads or changes but the preconditions and the plain effects of operators.
fn other_readers(task: &Task, durations: &[Duration], visit: &mut impl FnMut(Var)) {
    let guards = (task.ops as u32..task.effects() as u32).flat_map(|effect| &task.pre[effect]);
    let invariants = task.invariants.iter().flat_map(|invariant| &invariant.1);
    let facts = guards.chain(invariants).chain(task.axioms.body.items()).chain(&task.goal);
    let compared = facts.filter_map(|&fact| task.comparison(fact)).map(|comparison| &comparison.expr);
    let bounds = durations.iter().flat_map(|bounds| bounds.at_least.iter().chain(&bounds.at_most));
    let exprs = compared.chain(bounds).chain(&task.exprs).chain(&task.final_cost);
    exprs.for_each(|expr: &Expr| expr.for_each_var(visit));
    let conditional = (task.ops as u32..task.effects() as u32).flat_map(|effect| &task.updates[effect]);
    conditional.filter(|update| update.var != COST).for_each(|update| visit(update.var));
}
