//! A best-first search over sets of edits, for the excuses of Göbelbecker et al. (2010).
//!
//! Ours compiles nothing: it tries the likeliest suspects, each by solving. One that is neither solved nor refuted
//! comes back later with more work, as in Levin's (1973) search. One that fails is extended by further suspects, and
//! soon if it has brought goals within reach.

use super::edit::{Edit, Subject, changes};
use super::fix::Fix;
use super::options::Permissions;
use super::shrink::Working;
use super::suspects::{Candidate, candidates};
use super::trial::{Trial, Trials};
use crate::base::{Budget, Error, HashSet};
use crate::engine::cause::{Analysis, Depth};
use crate::engine::planner::{Halt, Options};
use crate::pddl::model::Problem;
use crate::solve::tuning;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// In the unit of surprise: how much later a failed set is extended, if it has gained on all before it or not.
const AFTER_PROGRESS: f64 = 1.0;
const AFTER_FAILURE: f64 = 8.0;
/// The part of the time that goes to finding fixes once there is one. The rest makes them smaller.
const FINDING_SHARE: f64 = 0.5;

struct Entry {
    edits: Vec<Edit>,
    /// The sum of the surprises of its edits, by which fixes of one size are ranked.
    cost: f64,
    /// The work to try it with. Without any, it has failed, and waits to be extended.
    allowance: u64,
}

pub(super) struct FixSearch<'a> {
    trials: Trials<'a>,
    permissions: &'a Permissions,
    entries: Vec<Entry>,
    /// By priority, in thousandths.
    queue: BinaryHeap<Reverse<(i64, usize)>>,
    /// The sets that have been extended.
    extended: HashSet<Vec<Subject>>,
    /// The fewest goals that any set has left out of reach.
    fewest_missed: usize,
    screens: bool,
    found: Vec<(f64, Working)>,
}

fn subjects(edits: &[Edit]) -> Vec<Subject> {
    let mut all = Vec::from_iter(edits.iter().map(Edit::subject));
    all.sort_unstable();
    all
}

impl<'a> FixSearch<'a> {
    pub(super) fn new(
        problem: &'a Problem,
        options: &'a Options,
        permissions: &'a Permissions,
        budget: &Budget,
    ) -> Self {
        let (entries, queue, extended, found) = Default::default();
        let trials = Trials::new(problem, options, budget);
        Self { trials, permissions, entries, queue, extended, fewest_missed: 0, screens: false, found }
    }

    /// The smallest first. Each is minimal only if the problem itself has no plan. One without changes shows that it has.
    pub(super) fn run(mut self, analysis: &Analysis, wanted: usize) -> Result<Vec<Fix>, Error> {
        (self.fewest_missed, self.screens) = (analysis.causes.len(), !analysis.causes.is_empty());
        let (problem, whole) = (self.trials.problem, self.trials.budget.clone());
        unless_stopped(self.find(analysis, wanted))?;
        let size = |fix: &Working| changes(problem, &fix.edits).len();
        self.found.sort_by(|one, other| size(&one.1).cmp(&size(&other.1)).then(one.0.total_cmp(&other.0)));
        self.found.truncate(wanted);
        let (mut fixes, count) = (Vec::<(Vec<Subject>, Fix)>::new(), self.found.len());
        for (at, (_, mut fix)) in self.found.into_iter().enumerate() {
            let trials = &mut self.trials;
            (trials.budget, fix.allowance) =
                (whole.for_share_of_time(1.0 / (count - at).min(2) as f64), fix.allowance * tuning::FIX_GROWTH);
            let until = trials.work + tuning::SMALLER_FIX_WORK.of(fix.allowance);
            let shrunk = fix.lessen_amounts(true, until, trials).and_then(|()| fix.prove_minimal(until, trials));
            let (minimal, own) = (unless_stopped(shrunk)?, subjects(&fix.edits));
            trials.budget = whole.clone();
            if fixes.iter().all(|other| other.0 != own)
                && unless_stopped(trials.assert_a_goal(&fix.edits).map(|it| !it))?
            {
                fixes.push((own, Fix { changes: changes(problem, &fix.edits), minimal, solution: fix.solution }));
            }
        }
        fixes.sort_by_key(|fix| fix.1.changes.len());
        Ok(fixes.into_iter().map(|fix| fix.1).collect())
    }

    fn find(&mut self, analysis: &Analysis, wanted: usize) -> Result<(), Halt> {
        let (problem, brief, mut until) =
            (self.trials.problem, self.trials.budget.for_share_of_time(FINDING_SHARE), self.most_work());
        let first = candidates((problem, problem), analysis, self.permissions, &mut self.trials.budget.meter())?;
        self.enqueue(&[], (0.0, None), first);
        while let Some(Reverse((priority, place))) = self.queue.pop().filter(|_| self.trials.work < until) {
            let (priority, Entry { edits, cost, allowance }) = (priority as f64 / 1000.0, &mut self.entries[place]);
            let (edits, cost, allowance) = (std::mem::take(edits), *cost, *allowance);
            let own = subjects(&edits);
            let smallest = self.found.iter().map(|fix| fix.1.edits.len()).min().unwrap_or(usize::MAX);
            if self.found.iter().any(|fix| fix.1.edits.iter().all(|edit| own.binary_search(&edit.subject()).is_ok())) {
                continue;
            } else if allowance == 0 {
                if edits.len() < smallest && self.extended.insert(own) {
                    self.extend(&edits, cost, priority)?;
                }
                continue;
            }
            match self.trials.solve(&edits, allowance, self.screens)? {
                Trial::Solved(solution) => {
                    // With more work, an amount may be found that leaves the goal to the plan.
                    let has_amount = edits.iter().any(|edit| edit.amount(problem).is_some());
                    if !self.keep(cost, Working { edits: edits.clone(), solution: *solution, allowance })? && has_amount
                    {
                        self.retry(Entry { edits, cost, allowance }, priority);
                    }
                }
                Trial::Unknown => {
                    self.note_failure(Entry { edits: edits.clone(), cost, allowance: 0 }, priority + AFTER_FAILURE, 0);
                    self.retry(Entry { edits, cost, allowance }, priority);
                }
                Trial::Failed(missed) => self.note_failure(Entry { edits, cost, allowance: 0 }, priority, missed),
            }
            if smallest == usize::MAX && !self.found.is_empty() {
                (until, self.trials.budget) =
                    (until.min(self.trials.work + tuning::FURTHER_FIXES_WORK.of(self.trials.work)), brief.clone());
            }
            let single = self.found.iter().filter(|fix| changes(problem, &fix.1.edits).len() == 1);
            if single.count() >= wanted || self.found.iter().any(|fix| fix.1.edits.is_empty()) {
                break;
            }
        }
        Ok(())
    }

    /// A limit on the work of each search lowers this too.
    fn most_work(&self) -> u64 {
        let searches = tuning::ALL_FIXES_WORK / tuning::WORK_BEFORE_FIXES;
        self.trials
            .budget
            .work_limit()
            .map_or(u64::MAX, |limit| limit.saturating_mul(searches))
            .min(tuning::ALL_FIXES_WORK)
    }

    fn push(&mut self, entry: Entry, priority: f64) {
        self.queue.push(Reverse(((priority * 1000.0) as i64, self.entries.len())));
        self.entries.push(entry);
    }

    fn retry(&mut self, entry: Entry, priority: f64) {
        if entry.allowance < self.most_work() / tuning::FIX_GROWTH {
            let again = Entry { allowance: entry.allowance * tuning::FIX_GROWTH, ..entry };
            self.push(again, priority + (tuning::FIX_GROWTH as f64).ln());
        }
    }

    /// The first of the candidates gets the `priority`, if one is given.
    fn enqueue(&mut self, base: &[Edit], (cost, priority): (f64, Option<f64>), candidates: Vec<Candidate>) {
        let known = subjects(base);
        let is_new = |it: &Candidate| it.edits.iter().all(|edit| known.binary_search(&edit.subject()).is_err());
        let offset =
            priority.zip(candidates.iter().find(|it| is_new(it))).map_or(0.0, |(priority, best)| priority - best.cost);
        for (rank, candidate) in candidates.into_iter().filter(is_new).enumerate() {
            let entry = Entry {
                edits: [base, &candidate.edits].concat(),
                cost: cost + candidate.cost,
                allowance: tuning::FIRST_FIX_WORK,
            };
            self.push(entry, offset + candidate.cost + ((rank + 1) as f64).ln());
        }
    }

    fn note_failure(&mut self, entry: Entry, priority: f64, missed: usize) {
        let delay = if missed < self.fewest_missed { AFTER_PROGRESS } else { AFTER_FAILURE };
        self.fewest_missed = self.fewest_missed.min(missed);
        self.push(entry, priority + delay);
    }

    fn extend(&mut self, edits: &[Edit], cost: f64, priority: f64) -> Result<(), Halt> {
        let Some(mut planner) = self.trials.planner(edits) else { return Ok(()) };
        let (analysis, meter) =
            (planner.analyse(Depth::Thorough, &self.trials.budget)?, &mut self.trials.budget.meter());
        let more = candidates((self.trials.problem, planner.problem()), &analysis, self.permissions, meter)?;
        self.trials.work += tuning::CALL_WORK + tuning::WORK_PER_STEP * (meter.ticks() + analysis.steps);
        self.enqueue(edits, (cost, Some(priority)), more);
        Ok(())
    }

    /// It is `false` for edits that assert a goal.
    fn keep(&mut self, cost: f64, mut fix: Working) -> Result<bool, Halt> {
        let (until, trials) = (self.trials.work + tuning::SMALLER_FIX_WORK.of(fix.allowance), &mut self.trials);
        let shrunk = (fix.drop_edits(false, u64::MAX, trials))
            .and_then(|()| fix.drop_edits(true, until, trials))
            .and_then(|()| fix.lessen_amounts(false, u64::MAX, trials));
        // A generous amount may meet a goal outright, where a smaller one would leave it to the plan.
        let shrunk = if shrunk.is_ok() && trials.assert_a_goal(&fix.edits)? {
            fix.lessen_amounts(true, until, trials)
        } else {
            shrunk
        };
        let (own, is_fix) = (subjects(&fix.edits), !self.trials.assert_a_goal(&fix.edits)?);
        if is_fix && self.found.iter().all(|other| subjects(&other.1.edits) != own) {
            self.found
                .retain(|other| !own.iter().all(|subject| other.1.edits.iter().any(|edit| edit.subject() == *subject)));
            self.found.push((cost, fix));
        }
        shrunk.map(|()| is_fix)
    }
}

/// A limit leaves what has been found. Only an error ends the diagnosis.
pub(super) fn unless_stopped<T: Default>(result: Result<T, Halt>) -> Result<T, Error> {
    if let Err(Halt::Failed(error)) = result { Err(error) } else { Ok(result.unwrap_or_default()) }
}
