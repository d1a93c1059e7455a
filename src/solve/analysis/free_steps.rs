//! Operators that take a chance which nothing else can use, such as picking up a tool that is never put down.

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
