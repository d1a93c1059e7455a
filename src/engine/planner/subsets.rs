//! Finds the set of goals with the highest priority that has a plan, and the conflicts that rule out the others.
//!
//! A greedy pass gives a first set. Then the cheapest sets to drop are tried in turn, among those that hit every
//! conflict found so far: the implicit hitting sets of Davies and Bacchus (2011). All sets are sorted.

use super::call::Halt;
use crate::base::{HashSet, IndexSet, Score, Stop};
use crate::solve::tuning;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Solvable,
    Refuted,
    Unknown,
}

impl Verdict {
    /// Of a search that has no plan. `None` if the whole call must end.
    pub(crate) fn of(halt: &Halt) -> Option<Self> {
        match halt {
            Halt::Refuted(_) => Some(Self::Refuted),
            Halt::GaveUp(_) | Halt::TooDear(_) | Halt::Stopped(Stop::Work | Stop::Memory) => Some(Self::Unknown),
            _ => None,
        }
    }
}

type Attempt<'a> = dyn FnMut(&[usize]) -> Result<Verdict, Halt> + 'a;

pub(super) struct Subsets<'a> {
    priorities: &'a [f64],
    /// The goals that are within reach.
    open: Vec<usize>,
    solvable: Vec<Vec<usize>>,
    conflicts: Vec<Vec<usize>>,
    /// Those for which neither a plan nor a proof was found.
    doubts: Vec<Vec<usize>>,
    attempts: usize,
}

/// The priorities of the goals that are not kept.
pub(super) fn loss(priorities: &[f64], kept: &[usize]) -> Score {
    Score(priorities.iter().enumerate().filter(|it| kept.binary_search(&it.0).is_err()).map(|it| it.1).sum())
}

fn is_subset(part: &[usize], whole: &[usize]) -> bool {
    part.iter().all(|goal| whole.binary_search(goal).is_ok())
}

fn joined(one: &[usize], other: &[usize]) -> Vec<usize> {
    let mut all = [one, other].concat();
    all.sort_unstable();
    all
}

fn without(all: &[usize], gone: &[usize]) -> Vec<usize> {
    all.iter().copied().filter(|goal| !gone.contains(goal)).collect()
}

impl<'a> Subsets<'a> {
    pub(super) fn new(priorities: &'a [f64], open: Vec<usize>) -> Self {
        Self { priorities, open, solvable: Vec::new(), conflicts: Vec::new(), doubts: Vec::new(), attempts: 0 }
    }

    pub(super) fn note_solvable(&mut self, kept: &[usize]) {
        self.solvable.push(kept.to_vec());
    }

    pub(super) fn note_conflict(&mut self, goals: &[usize]) {
        self.conflicts.push(goals.to_vec());
    }

    /// The smallest that is known.
    pub(super) fn conflict_within(&self, kept: &[usize]) -> Option<&Vec<usize>> {
        self.conflicts.iter().filter(|conflict| is_subset(conflict, kept)).min_by_key(|conflict| conflict.len())
    }

    /// Those of the kept goals that are proved to rule another out.
    pub(super) fn conflict_for(&self, goal: usize, kept: &[usize]) -> Option<Vec<usize>> {
        self.conflict_within(&joined(kept, &[goal])).map(|conflict| without(conflict, &[goal]))
    }

    /// Makes an attempt only if the answer does not follow from earlier ones.
    pub(super) fn test(&mut self, kept: &[usize], attempt: &mut Attempt) -> Result<Verdict, Halt> {
        if self.solvable.iter().any(|more| is_subset(kept, more)) {
            return Ok(Verdict::Solvable);
        } else if self.conflict_within(kept).is_some() {
            return Ok(Verdict::Refuted);
        } else if self.is_spent() || self.doubts.iter().any(|fewer| is_subset(fewer, kept)) {
            return Ok(Verdict::Unknown);
        }
        self.attempts += 1;
        let verdict = attempt(kept)?;
        match verdict {
            Verdict::Solvable => &mut self.solvable,
            Verdict::Refuted => &mut self.conflicts,
            Verdict::Unknown => &mut self.doubts,
        }
        .push(kept.to_vec());
        Ok(verdict)
    }

    fn is_spent(&self) -> bool {
        self.attempts >= tuning::MAX_GOAL_SETS || self.doubts.len() >= tuning::MAX_DOUBTFUL_GOAL_SETS
    }

    fn best(&self) -> Option<&Vec<usize>> {
        self.solvable
            .iter()
            .min_by(|one, other| loss(self.priorities, one).0.total_cmp(&loss(self.priorities, other).0))
    }

    pub(super) fn search(&mut self, attempt: &mut Attempt) -> Result<(), Halt> {
        if self.test(&[], attempt)? != Verdict::Solvable {
            return Ok(());
        }
        let mut kept = self.best().cloned().unwrap_or_default();
        let mut waiting = without(&self.open, &kept);
        waiting.sort_by(|&one, &other| self.priorities[other].total_cmp(&self.priorities[one]));
        self.add_greedily(&mut kept, &waiting, attempt)?;
        self.hit_conflicts(attempt)?;
        let kept = self.best().cloned().unwrap_or_default();
        without(&self.open, &kept).into_iter().try_for_each(|goal| self.narrow(&joined(&kept, &[goal]), attempt))
    }

    /// Finds every minimal conflict, as Reiter's (1987) tree does: each node drops one goal of a conflict among those that
    /// it keeps. Says whether no doubt or limit has left any out.
    pub(super) fn find_all_conflicts(&mut self, attempt: &mut Attempt) -> Result<bool, Halt> {
        let (mut sets, mut is_complete) = (IndexSet::from_iter([self.open.clone()]), true);
        for next in 0..tuning::MAX_QUEUED_GOAL_SETS {
            let Some(kept) = sets.get_index(next).cloned() else { return Ok(is_complete && self.doubts.is_empty()) };
            self.narrow(&kept, attempt)?;
            is_complete &= self.test(&kept, attempt)? != Verdict::Unknown;
            sets.extend(self.conflict_within(&kept).into_iter().flatten().map(|&goal| without(&kept, &[goal])));
        }
        Ok(false)
    }

    /// The conflicts that hold no other, smallest first, each with whether a plan is known without any one of its goals.
    pub(super) fn least_conflicts(&self) -> Vec<(Vec<usize>, bool)> {
        let holds_another = |set: &[usize]| self.conflicts.iter().any(|it| it.len() < set.len() && is_subset(it, set));
        let has_plan = |set: Vec<usize>| set.is_empty() || self.solvable.iter().any(|more| is_subset(&set, more));
        let is_minimal = |set: &[usize]| set.iter().all(|&goal| has_plan(without(set, &[goal])));
        let mut least = Vec::from_iter(
            self.conflicts.iter().filter(|it| !holds_another(it)).map(|it| (it.clone(), is_minimal(it))),
        );
        least.sort_by(|one, other| (one.0.len(), &one.0).cmp(&(other.0.len(), &other.0)));
        least
    }

    /// Adds all these goals at once, or else each half.
    fn add_greedily(&mut self, kept: &mut Vec<usize>, goals: &[usize], attempt: &mut Attempt) -> Result<(), Halt> {
        let more = joined(kept, goals);
        if self.test(&more, attempt)? == Verdict::Solvable {
            *kept = more;
        } else if goals.len() > 1 {
            let (first, second) = goals.split_at(goals.len() / 2);
            self.add_greedily(kept, first, attempt)?;
            self.add_greedily(kept, second, attempt)?;
        }
        Ok(())
    }

    /// Best first, by the priorities that are lost. Some sets that tie with the best are tried for a better plan.
    fn hit_conflicts(&mut self, attempt: &mut Attempt) -> Result<(), Halt> {
        let (mut queue, mut seen) = (BinaryHeap::from([Reverse((0, self.open.clone()))]), HashSet::default());
        let mut ties = 0;
        while let Some(Reverse((_, kept))) = queue.pop().filter(|_| seen.len() < tuning::MAX_QUEUED_GOAL_SETS) {
            let (lost, least) = (loss(self.priorities, &kept), self.best().map(|best| loss(self.priorities, best)));
            if least.is_some_and(|least| least.beats(lost)) || ties > tuning::MAX_TIED_GOAL_SETS || self.is_spent() {
                break;
            } else if self.test(&kept, attempt)? == Verdict::Solvable {
                ties += 1;
                continue;
            }
            self.narrow(&kept, attempt)?;
            let doubt = || self.doubts.iter().filter(|it| is_subset(it, &kept)).min_by_key(|it| it.len());
            for &goal in self.conflict_within(&kept).or_else(doubt).into_iter().flatten() {
                let fewer = without(&kept, &[goal]);
                // Losses are not negative, so their bits are in the same order.
                let key = (loss(self.priorities, &fewer).0 + 0.0).to_bits();
                queue.extend(seen.insert(fewer.clone()).then_some(Reverse((key, fewer))));
            }
        }
        Ok(())
    }

    /// If the set is refuted, finds a minimal conflict in it by a deletion filter, with ever smaller chunks.
    pub(super) fn narrow(&mut self, set: &[usize], attempt: &mut Attempt) -> Result<(), Halt> {
        self.test(set, attempt)?;
        let Some(mut conflict) = self.conflict_within(set).cloned() else { return Ok(()) };
        let mut size = conflict.len();
        while size > 1 {
            size = size.div_ceil(2);
            for chunk in conflict.clone().chunks(size) {
                let fewer = without(&conflict, chunk);
                if self.test(&fewer, attempt)? == Verdict::Refuted {
                    conflict = fewer;
                }
            }
        }
        Ok(())
    }
}
