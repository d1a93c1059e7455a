//! Large-neighbourhood search (Shaw 1998) on a mended plan: removes some of its new steps, and mends it again.

use super::gap_closing::{Attempt, Focus, Progress};
use super::mender::Mender;
use crate::base::Stop;
use crate::solve::task::Op;
use crate::solve::tuning;

impl Mender<'_> {
    /// For a plan that has no gaps, but owes nothing to the old one. `None` if it has no schedule.
    pub(crate) fn bring_closer(&mut self, plan: Vec<Op>, allowance: u64) -> Option<Vec<Op>> {
        let mut plan = self.adopt(plan, u32::MAX)?;
        // A limit that cuts in now only leaves the plan further away.
        let _ = self.rework(&mut plan, allowance);
        Some(plan)
    }

    pub(super) fn rework(&mut self, plan: &mut Vec<Op>, allowance: u64) -> Result<(), Stop> {
        let (old, deadline, mut random) = (self.old, self.work() + allowance, fastrand::Rng::with_seed(0));
        // A plan that the first few tries cannot shorten seldom is.
        let mut failures = tuning::REWORK_PATIENCE - tuning::FIRST_REWORK_PATIENCE;
        while failures < tuning::REWORK_PATIENCE && self.work() < deadline {
            let tally = old.tally(plan.iter().copied());
            let new: Vec<usize> = (0..plan.len()).filter(|&at| tally.to_remove(plan[at]) < 0).collect();
            if new.len() < 2 {
                break;
            }
            let count = random.usize(2..=new.len().min(tuning::MAX_REWORKED_STEPS));
            let removed = &new[random.usize(..=new.len() - count)..][..count];
            let rest = (0..plan.len()).filter(|at| !removed.contains(at)).map(|at| plan[at]).collect();
            let focus = if random.bool() { Focus::First } else { Focus::Joint };
            let mut attempt = Attempt { focus, plan: rest, failures: 0, spent: 0 };
            let limit = deadline.min(self.work() + allowance / tuning::MIN_REWORK_TRIES);
            // A plan that is just as far is taken too, since it may lead on to a closer one.
            let bound = tally.distance as u32 + 1;
            failures += 1;
            while self.work() < limit {
                match self.advance(&mut attempt, bound, limit)? {
                    Progress::Continues => continue,
                    Progress::Done(other) if old.distance(&other) < bound => {
                        failures = if old.distance(&other) + 1 < bound { 0 } else { failures };
                        *plan = other;
                    }
                    _ => {}
                }
                break;
            }
        }
        Ok(())
    }
}
