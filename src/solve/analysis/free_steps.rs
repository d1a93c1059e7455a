//! Operators that can be taken as soon as they apply, such as picking up a tool that is never put down.

use crate::solve::task::{Op, Task};

/// Each uses up a fact that only it needs, and what it gives is never lost. So to take it at once rules out no plan.
pub(super) fn free_steps(task: &Task) -> Vec<Op> {
    let (mut needs, mut is_deleted) = (vec![0_u32; task.facts], vec![false; task.facts]);
    let needed = [task.pre.items(), &task.goal, task.axioms.body.items()];
    needed.into_iter().flatten().for_each(|&fact| needs[fact as usize] += 1);
    task.del.items().iter().for_each(|&fact| is_deleted[fact as usize] = true);
    let is_free = |&op: &Op| {
        let is_plain = task.conditional(op).is_empty() && task.updates[op].is_empty() && !task.del[op].is_empty();
        is_plain
            && task.del[op].iter().all(|fact| needs[*fact as usize] == 1 && task.pre[op].contains(fact))
            && task.add[op].iter().all(|&fact| !is_deleted[fact as usize])
    };
    (0..task.ops as Op).filter(is_free).collect()
}

/// By operator of a STRIPS task: whether some cheapest plan begins with it wherever it applies and adds something. It
/// gives only a goal, as cheaply as any, and takes nothing. Every plan has another step just for that goal, which can go.
/// The list is empty if there is none.
pub(crate) fn goal_steps(task: &Task) -> Vec<bool> {
    let (adders, deleters) = (task.add.inverse(task.facts), task.del.inverse(task.facts));
    let mut steps = vec![false; task.ops];
    for &goal in task.goal.iter().filter(|&&goal| deleters[goal].is_empty()) {
        if adders[goal].iter().all(|&op| task.add[op].len() == 1) {
            let least = adders[goal].iter().map(|&op| task.cost[op as usize]).fold(f64::INFINITY, f64::min);
            adders[goal]
                .iter()
                .for_each(|&op| steps[op as usize] = task.del[op].is_empty() && task.cost[op as usize] == least);
        }
    }
    if steps.contains(&true) { steps } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_free_only_if_nothing_else_wants_what_it_takes() {
        let [own, shared, tool, lost, goal] = [0, 1, 2, 3, 4];
        let task = Task {
            facts: 6,
            ops: 4,
            pre: [[own], [shared], [shared], [5]].into_iter().collect(),
            add: [[tool], [tool], [goal], [lost]].into_iter().collect(),
            del: [[own], [shared], [lost], [5]].into_iter().collect(),
            updates: [[]; 4].into_iter().collect(),
            first_conditional: vec![4; 5],
            goal: vec![goal],
            ..Task::default()
        };
        assert_eq!(free_steps(&task), [0]);
    }
}
