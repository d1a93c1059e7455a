//! Finds the operators that apply in a state.

use super::{Bits, Fact, Lists, Op, State, Task, bits};

/// Files each operator under the precondition least likely to hold, so that most are never looked at.
#[derive(Debug)]
pub(crate) struct Successors {
    /// By fact: an operator, with its next least likely precondition.
    watchers: Lists<(Fact, Op)>,
    watched: Vec<u64>,
    unconditional: Vec<Op>,
}

impl Successors {
    pub(crate) fn new(task: &Task) -> Self {
        let likelihood = likelihoods(task);
        let mut unconditional = Vec::new();
        let mut entries = Vec::with_capacity(task.ops);
        for op in 0..task.ops as Op {
            let rarest = |except: Option<Fact>| {
                let others = task.pre[op].iter().copied().filter(|&fact| Some(fact) != except);
                others.min_by_key(|&fact| likelihood[fact as usize])
            };
            match rarest(None) {
                Some(first) => entries.push((first, (rarest(Some(first)).unwrap_or(first), op))),
                None => unconditional.push(op),
            }
        }
        let watched = bits::from_members(task.facts, entries.iter().map(|entry| entry.0));
        Self { watchers: Lists::grouped(task.facts, entries.iter().copied()), watched, unconditional }
    }

    /// Appends the applicable operators to `found`, and returns the work done.
    #[inline]
    pub(crate) fn collect(&self, task: &Task, state: &State, found: &mut Vec<Op>) -> u64 {
        let before = found.len();
        found.extend_from_slice(&self.unconditional);
        let mut work = self.watched.len();
        for (index, (word, watched)) in state.facts.iter().zip(&self.watched).enumerate() {
            for fact in bits::ones_of(index, word & watched) {
                let watchers = &self.watchers[fact];
                work += 6 + 2 * watchers.len();
                for &(second, op) in watchers {
                    if state.facts.has(second) && task.is_applicable(op, state) {
                        found.push(op);
                    }
                }
            }
        }
        (work + 10 * (found.len() - before)) as u64
    }

    pub(crate) fn bytes(&self) -> usize {
        self.watchers.bytes()
    }
}

/// Guesses how often each fact holds from the share of its family that holds at first.
fn likelihoods(task: &Task) -> Vec<u32> {
    let families = task.family.iter().max().map_or(0, |&last| last as usize + 1);
    let mut counts = vec![(1_u64, 1_u64); families];
    for (fact, &family) in (0..).zip(&task.family) {
        counts[family as usize].0 += u64::from(task.init.facts.has(fact));
        counts[family as usize].1 += 1;
    }
    task.family.iter().map(|&family| counts[family as usize]).map(|(held, all)| ((held << 20) / all) as u32).collect()
}
