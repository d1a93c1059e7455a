//! Makes a fix smaller, by a deletion filter on its edits and by bisection on their amounts.
//!
//! Each is done first against the plan at hand, which needs no search, and then by solving. A limit that cuts in leaves
//! a fix that works.

use super::edit::Edit;
use super::trial::{Trial, Trials};
use crate::engine::planner::{Halt, Solution};

/// Edits, with a plan for the problem that they give.
pub(super) struct Working {
    pub(super) edits: Vec<Edit>,
    pub(super) solution: Solution,
    /// The work that a search of a smaller fix may take.
    pub(super) allowance: u64,
}

fn without(edits: &[Edit], at: usize) -> Vec<Edit> {
    [&edits[..at], &edits[at + 1..]].concat()
}

impl Working {
    /// Takes the edits if they work: with the plan at hand or, if it `searches`, with another.
    fn adopt(&mut self, edits: Vec<Edit>, searches: bool, trials: &mut Trials) -> Result<bool, Halt> {
        let solution = match searches {
            false => trials.replay(&edits, &self.solution.plan)?,
            true => match trials.solve(&edits, self.allowance, false)? {
                Trial::Solved(solution) => Some(*solution),
                _ => None,
            },
        };
        Ok(solution.map(|solution| (self.edits, self.solution) = (edits, solution)).is_some())
    }

    /// The edits with one of them so many steps far.
    fn scaled(&self, at: usize, steps: u64, trials: &Trials) -> Vec<Edit> {
        let mut edits = self.edits.clone();
        match edits[at].amount(trials.problem).filter(|_| steps > 0) {
            Some(amount) => edits[at] = edits[at].scaled(&amount, steps),
            None => _ = edits.remove(at),
        }
        edits
    }

    fn steps(&self, at: usize, trials: &Trials) -> u64 {
        self.edits[at].amount(trials.problem).map_or(1, |amount| amount.steps())
    }

    /// It goes on until the trials have spent `until`.
    pub(super) fn drop_edits(&mut self, searches: bool, until: u64, trials: &mut Trials) -> Result<(), Halt> {
        for at in (0..self.edits.len()).rev() {
            if trials.work < until {
                self.adopt(without(&self.edits, at), searches, trials)?;
            }
        }
        Ok(())
    }

    pub(super) fn lessen_amounts(&mut self, searches: bool, until: u64, trials: &mut Trials) -> Result<(), Halt> {
        (0..self.edits.len()).try_for_each(|at| self.lessen(at, searches, until, trials))
    }

    fn lessen(&mut self, at: usize, searches: bool, until: u64, trials: &mut Trials) -> Result<(), Halt> {
        let mut too_few = 0;
        while self.steps(at, trials) > too_few + 1 && trials.work < until {
            let middle = too_few.midpoint(self.steps(at, trials));
            if !self.adopt(self.scaled(at, middle, trials), searches, trials)? {
                too_few = middle;
            } else if searches {
                self.lessen(at, false, u64::MAX, trials)?;
            }
        }
        Ok(())
    }

    /// Whether each edit, one step less far, is proved to leave no plan. Where it leaves one, that is taken.
    pub(super) fn prove_minimal(&mut self, until: u64, trials: &mut Trials) -> Result<bool, Halt> {
        let mut at = 0;
        while at < self.edits.len() {
            let smaller = self.scaled(at, self.steps(at, trials) - 1, trials);
            if !trials.is_refuted(&smaller) && trials.work < until && self.adopt(smaller.clone(), true, trials)? {
                at = 0;
            } else if trials.is_refuted(&smaller) {
                at += 1;
            } else {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
