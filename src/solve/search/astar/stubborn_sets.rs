//! Strong stubborn sets: of steps that do not interfere, only one order is tried (Röger et al. 2020).

use crate::solve::task::{Bits, Fact, Lists, Op, State, Task};
use crate::solve::tuning;

/// The ways in which an operator can concern a fact.
const ADDS: u32 = 0;
const DELETES: u32 = 1;
const NEEDS: u32 = 2;

pub(super) struct StubbornSets<'t> {
    task: &'t Task,
    /// At `3 * fact + role`: the operators in that role.
    roles: Lists<Op>,
    role_taken: Vec<bool>,
    pending: Vec<u32>,
    in_set: Vec<bool>,
    calls: u64,
    offered: u64,
    pruned: u64,
}

impl<'t> StubbornSets<'t> {
    /// The task must be [STRIPS](Task::is_strips).
    pub(super) fn new(task: &'t Task) -> Self {
        let lists = [(&task.add, ADDS), (&task.del, DELETES), (&task.pre, NEEDS)];
        let pairs = lists.into_iter().flat_map(|(lists, role)| {
            lists.iter().flat_map(move |(op, facts)| facts.iter().map(move |&fact| (3 * fact + role, op)))
        });
        let (roles, role_taken) = (Lists::grouped(3 * task.facts, pairs), vec![false; 3 * task.facts]);
        Self {
            task,
            roles,
            role_taken,
            pending: Vec::new(),
            in_set: vec![false; task.ops],
            calls: 0,
            offered: 0,
            pruned: 0,
        }
    }

    pub(super) fn pays(&self) -> bool {
        self.calls == 0
            || !self.calls.is_multiple_of(tuning::STUBBORN_TRIAL)
            || self.pruned as f64 >= tuning::MIN_STUBBORN_PRUNING * self.offered as f64
    }

    /// Narrows the operators that apply in a state which is not a goal. Returns the work done.
    pub(super) fn prune(&mut self, state: &State, applicable: &mut Vec<Op>) -> u64 {
        let task = self.task;
        self.role_taken.fill(false);
        self.in_set.fill(false);
        self.pending.clear();
        let (mut outside, mut work) = (applicable.len(), (task.ops + task.facts) / 16 + 2 * task.goal.len());
        self.enable(&task.goal, state);
        while let Some(role) = self.pending.pop().filter(|_| outside > 0) {
            for at in self.roles.range(role) {
                let op = self.roles.items()[at];
                work += 2;
                if std::mem::replace(&mut self.in_set[op as usize], true) {
                    continue;
                }
                work += 8 + 2 * task.pre[op].len();
                if !self.enable(&task.pre[op], state) {
                    outside -= 1;
                    self.take_interfering(op);
                }
            }
        }
        self.calls += 1;
        self.offered += applicable.len() as u64;
        self.pruned += outside as u64;
        applicable.retain(|&op| self.in_set[op as usize]);
        work as u64
    }

    /// Takes in the achievers of one fact that is missing, if any is. The same choice in every state prunes most.
    #[inline]
    fn enable(&mut self, facts: &[Fact], state: &State) -> bool {
        let mut missing = facts.iter().copied().filter(|&fact| !state.facts.has(fact));
        if missing.clone().any(|fact| self.role_taken[(3 * fact + ADDS) as usize]) {
            return true;
        }
        missing.next().map(|fact| self.take(fact, ADDS)).is_some()
    }

    fn take_interfering(&mut self, op: Op) {
        let task = self.task;
        task.pre[op].iter().chain(&task.add[op]).for_each(|&fact| self.take(fact, DELETES));
        for &fact in &task.del[op] {
            self.take(fact, NEEDS);
            self.take(fact, ADDS);
        }
    }

    #[inline]
    fn take(&mut self, fact: Fact, role: u32) {
        if !std::mem::replace(&mut self.role_taken[(3 * fact + role) as usize], true) {
            self.pending.push(3 * fact + role);
        }
    }
}
