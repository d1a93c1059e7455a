//! Effects and the rules of axioms, seen alike as things that need some facts and give others.

use crate::solve::task::{COST, Fact, Lists, NONE, Op, Task};

/// An effect, or after those a rule.
pub(crate) type Producer = u32;
/// A fact, or after those a numeric variable.
pub(super) type Node = u32;

/// `NONE` for a rule.
#[inline]
pub(crate) fn op_of(task: &Task, producer: Producer) -> Op {
    if (producer as usize) < task.effects() { task.owner(producer) } else { NONE }
}

#[inline]
pub(crate) fn needs(task: &Task, producer: Producer) -> impl Iterator<Item = Fact> + Clone {
    let (own, inherited) = match op_of(task, producer) {
        NONE => (&task.axioms.body[producer - task.effects() as u32], &[][..]),
        op if op == producer => (&task.pre[op], &[][..]),
        op => (&task.pre[producer], &task.pre[op]),
    };
    own.iter().chain(inherited).copied()
}

/// The facts that it adds without needing them, and the variables that it changes.
#[inline]
pub(super) fn gives(task: &Task, producer: Producer) -> impl Iterator<Item = Node> + Clone {
    let (added, needed, updates) = match (producer as usize).checked_sub(task.effects()) {
        Some(rule) => (&task.axioms.head[rule..=rule], &[][..], &[][..]),
        None => (&task.add[producer], &task.pre[producer], &task.updates[producer]),
    };
    let changed = updates.iter().filter(|update| update.var != COST).map(|update| task.facts as Node + update.var);
    added.iter().copied().filter(|fact| !needed.contains(fact)).chain(changed)
}

pub(super) fn count(task: &Task) -> Producer {
    (task.effects() + task.axioms.head.len()) as Producer
}

/// By node.
pub(super) fn all(task: &Task) -> Lists<Producer> {
    let pairs = (0..count(task)).flat_map(|producer| gives(task, producer).map(move |node| (node, producer)));
    Lists::grouped(task.facts + task.init.values.len(), pairs)
}
