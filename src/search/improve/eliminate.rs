//! Removes the steps that a plan does not need.

use crate::base::{Meter, Stop};
use crate::task::{Bits, COST, Op, State, Stepper, Task};

/// Drops each step in turn, with the later ones that then cannot apply, and keeps the result if it reaches the
/// goal at no greater cost. A step that changes a number is also dropped together with the next that changes it back.
/// `accept` has the last word on each shorter plan.
pub(super) fn eliminate(
    task: &Task,
    plan: &mut Vec<Op>,
    allowance: u64,
    meter: &mut Meter,
    mut accept: impl FnMut(&[Op]) -> bool,
) -> Result<(), Stop> {
    let mut stepper = Stepper::new(task);
    let (mut before, mut state, mut spare) = (task.init.clone(), task.init.clone(), task.init.clone());
    let final_cost = |state: &State| task.final_cost.as_ref().map_or(0.0, |rest| rest.value(&state.values));
    let mut remaining: f64 =
        plan.iter().filter_map(|&op| stepper.apply(op, &mut state)).sum::<f64>() + final_cost(&state);
    let mut last_added = last_additions(task, plan);
    let can_fail = task.is_numeric() || !task.invariants.is_empty();
    let (mut at, mut kept) = (0, Vec::new());
    let is_goal = crate::task::bits::from_members(task.facts, task.goal.iter().copied());
    let mut partner = None;
    while at < plan.len() && stepper.work < allowance {
        meter.spend((plan.len() - at) as u64 / 8)?;
        state.copy_from(&before);
        kept.clear();
        let mut cost = 0.0;
        let hopeful = plan.iter().enumerate().skip(at).all(|(index, &op)| {
            if index > at && Some(index) != partner && task.is_applicable(op, &state) {
                if can_fail {
                    spare.copy_from(&state);
                }
                if let Some(paid) = stepper.apply(op, &mut state) {
                    cost += paid;
                    kept.push(op);
                    return true;
                }
                state.copy_from(&spare);
            }
            stepper.work += 8;
            // Without its last achiever, a goal that is false stays false.
            !task.add[op]
                .iter()
                .any(|&fact| is_goal.has(fact) && last_added[fact as usize] as usize == index && !state.facts.has(fact))
        });
        cost += final_cost(&state);
        let worse = cost > remaining + 1e-9;
        if hopeful && state.facts.has_all(&task.goal) && !worse && accept(&[&plan[..at], &kept].concat()) {
            plan.splice(at.., kept.iter().copied());
            (remaining, last_added, partner) = (cost, last_additions(task, plan), None);
            continue;
        }
        partner = if partner.is_none() { next_opposite(task, plan, at) } else { None };
        if partner.is_none() {
            remaining -= stepper.apply(plan[at], &mut before).unwrap_or(0.0);
            at += 1;
        }
    }
    Ok(())
}

/// The next step that moves some number by a constant in the other direction.
fn next_opposite(task: &Task, plan: &[Op], at: usize) -> Option<usize> {
    let shifts = |op: Op| {
        let updates = task.updates[op].iter().filter(|update| update.var != COST && !update.assigns);
        updates.filter_map(|update| Some((update.var, task.exprs[update.expr as usize].as_constant()?)))
    };
    // A step that changes facts is rarely undone by a number alone.
    let only_shifts = |op: Op| task.add[op].is_empty() && task.del[op].is_empty();
    let opposes = |op: Op| shifts(op).any(|(var, by)| shifts(plan[at]).any(|other| other == (var, -by)));
    only_shifts(plan[at])
        .then(|| (at + 1..plan.len()).find(|&later| only_shifts(plan[later]) && opposes(plan[later])))?
}

/// By fact: the last step that may add it.
fn last_additions(task: &Task, plan: &[Op]) -> Vec<u32> {
    let mut last = vec![0; task.facts];
    for (index, &op) in (0..).zip(plan) {
        task.effects_of(op).flat_map(|effect| &task.add[effect]).for_each(|&fact| last[fact as usize] = index);
    }
    last
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Budget;
    use crate::task::{Comparison, Expr, Update};

    #[test]
    fn steps_that_cancel_out_are_dropped_together() {
        const UP: Op = 0;
        const DOWN: Op = 1;
        let shift = |expr| [Update { var: 0, assigns: false, expr }];
        let above_two = Expr::variable(0).minus(Expr::constant(2.0));
        let none = || [[], []].into_iter().collect();
        let task = Task {
            facts: 2,
            ops: 2,
            pre: none(),
            add: none(),
            del: none(),
            updates: [shift(0), shift(1)].into_iter().collect(),
            exprs: vec![Expr::constant(1.0), Expr::constant(-1.0)],
            comparisons: vec![
                Comparison::new(above_two.clone(), false),
                Comparison::new(above_two.scaled(-1.0), false),
            ],
            first_conditional: vec![2; 3],
            cost: vec![1.0; 2],
            init: State { facts: vec![0b10], values: vec![0.0] },
            goal: vec![0, 1],
            ..Task::default()
        };
        let mut plan = vec![UP, DOWN, UP, UP, UP, DOWN];
        eliminate(&task, &mut plan, u64::MAX, &mut Budget::unlimited().meter(), |_| true).unwrap();
        assert_eq!(plan, [UP, UP]);
    }
}
