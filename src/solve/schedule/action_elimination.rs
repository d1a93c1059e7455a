//! Action elimination (Nakhost and Müller 2010, "Action Elimination and Plan Neighborhood Graph Search").
//!
//! Ours visits only the steps that a removal affects, and asks the caller whether the shorter plan is no worse.

use super::editable::Schedule;
use super::order::StepId;
use crate::base::{HashSet, Meter, Stop};
use crate::solve::task::NONE;

impl Schedule<'_> {
    /// Removes each step of a feasible schedule in turn, with the later ones that then cannot apply, and keeps the
    /// result if it is feasible and `is_no_worse`. `is_suspect` picks the steps to try by their places at the outset.
    /// `is_no_worse` also sees the steps that have gone.
    ///
    /// It ends after `allowance` work. The schedule is feasible even if a limit cuts in.
    pub(crate) fn eliminate(
        &mut self,
        allowance: u64,
        meter: &mut Meter,
        is_suspect: impl Fn(usize) -> bool,
        mut is_no_worse: impl FnMut(&mut Self, &[StepId]) -> bool,
    ) -> Result<(), Stop> {
        let (deadline, mut polled) = (self.work().saturating_add(allowance), self.work());
        let (mut removed, mut dependents, mut last_kept) = (HashSet::default(), Vec::new(), NONE);
        for (place, step) in Vec::from_iter(self.steps().enumerate()) {
            if self.work() >= deadline {
                break;
            }
            if removed.contains(&step) {
                continue;
            }
            // To drop either of two equal neighbours comes to the same.
            let op = if is_suspect(place) { self.op(step) } else { NONE };
            if std::mem::replace(&mut last_kept, op) == op || op == NONE {
                continue;
            }
            meter.spend(1 + (self.work() - std::mem::replace(&mut polled, self.work())) / 32)?;
            if self.dependents(step, &mut dependents) {
                let edit = self.remove(&dependents);
                if self.measures().feasible && is_no_worse(self, &dependents) {
                    removed.extend(dependents.iter().copied());
                    last_kept = NONE;
                } else {
                    self.undo(edit);
                }
            }
        }
        Ok(())
    }
}
