//! Which values of a variable are at least as good as others (Torralba and Hoffmann 2015, "Simulation-based admissible
//! dominance pruning").
//!
//! Ours compares states that differ in one variable, and so judges operators once instead of states again and again.

use crate::base::IndexSet;
use crate::solve::task::{Fact, Lists, Op, Task};

/// Sets of values are single words, and one value stands for none of a group's facts.
const MAX_FACTS: usize = 63;

pub(crate) struct Dominance {
    /// By operator: whether it only leads to a state that is no better.
    pub(crate) useless: Vec<bool>,
    /// By operator: whether it leads to a better state for nothing.
    pub(crate) forced: Vec<bool>,
}

/// An operator as one variable sees it.
struct Transition {
    op: Op,
    to: usize,
    /// Equal for operators that do the same to all other variables.
    label: usize,
    /// Whether it changes no other variable.
    is_local: bool,
}

impl Dominance {
    /// The task must be STRIPS. At most one fact of each group holds at the start.
    pub(crate) fn find(task: &Task, groups: &[Vec<Fact>]) -> Self {
        let mut found = Self { useless: vec![false; task.ops], forced: vec![false; task.ops] };
        let uses = [&task.pre, &task.add, &task.del].map(|lists| lists.inverse(task.facts));
        let (users, all_uses) = (&uses[0], |fact: Fact| uses.iter().flat_map(move |ops| &ops[fact]));
        for group in groups.iter().filter(|group| group.len() <= MAX_FACTS) {
            if !group.iter().flat_map(|&fact| all_uses(fact)).all(|&op| keeps_one_value(task, op, group)) {
                continue;
            }
            let departures = departures(task, group, users);
            let above = simulation(task, group, &departures);
            for (from, all) in departures.iter().enumerate() {
                for step in all.iter().filter(|step| step.is_local) {
                    let (falls, rises) = (above[step.to] >> from & 1 == 1, above[from] >> step.to & 1 == 1);
                    found.useless[step.op as usize] |= falls;
                    found.forced[step.op as usize] |=
                        rises && !falls && step.to < group.len() && task.cost[step.op as usize] == 0.0;
                }
            }
        }
        found
    }
}

/// Whether the operator reads at most one fact of the group, and leaves at most one that it knows of.
fn keeps_one_value(task: &Task, op: Op, group: &[Fact]) -> bool {
    let within = |lists: &Lists<Fact>| Vec::from_iter(lists[op].iter().copied().filter(|fact| group.contains(fact)));
    let [pre, add, del] = [&task.pre, &task.add, &task.del].map(within);
    match (&pre[..], &add[..]) {
        ([_], []) => true,
        ([old], [new]) => old == new || del.contains(old),
        ([], [new]) => group.iter().all(|fact| fact == new || del.contains(fact)),
        _ => false,
    }
}

/// By value, and sorted by label: the operators that need it.
fn departures(task: &Task, group: &[Fact], users: &Lists<Op>) -> Vec<Vec<Transition>> {
    let mut labels = IndexSet::default();
    let mut from = |value: usize| {
        let mut all = Vec::from_iter(users[group[value]].iter().map(|&op| {
            let others =
                |lists: &Lists<Fact>| Vec::from_iter(lists[op].iter().copied().filter(|it| !group.contains(it)));
            let rest = [&task.pre, &task.add, &task.del].map(others);
            let kept = if task.del[op].contains(&group[value]) { group.len() } else { value };
            let to = group.iter().position(|fact| task.add[op].contains(fact)).unwrap_or(kept);
            Transition { op, to, is_local: rest[1].is_empty() && rest[2].is_empty(), label: labels.insert_full(rest).0 }
        }));
        all.sort_by_key(|step| step.label);
        all
    };
    (0..group.len()).map(&mut from).chain([Vec::new()]).collect()
}

/// By value: those that can answer each of its steps, at no greater cost or by staying as they are.
fn simulation(task: &Task, group: &[Fact], departures: &[Vec<Transition>]) -> Vec<u64> {
    let is_goal = |value: usize| group.get(value).is_some_and(|fact| task.goal.contains(fact));
    let mut above = Vec::from_iter((0..=group.len()).map(|value| if is_goal(value) { 1 << value } else { u64::MAX }));
    loop {
        let before = above.clone();
        for (worse, better) in (0..group.len()).flat_map(|one| (0..=group.len()).map(move |other| (one, other))) {
            let answers = |step: &Transition| {
                let own = &departures[better][departures[better].partition_point(|it| it.label < step.label)..];
                let is_enough = |it: &Transition| {
                    above[step.to] >> it.to & 1 == 1 && task.cost[it.op as usize] <= task.cost[step.op as usize]
                };
                step.is_local && above[step.to] >> better & 1 == 1
                    || own.iter().take_while(|it| it.label == step.label).any(is_enough)
            };
            if above[worse] >> better & 1 == 1 && !departures[worse].iter().all(answers) {
                above[worse] &= !(1 << better);
            }
        }
        if above == before {
            return above;
        }
    }
}
