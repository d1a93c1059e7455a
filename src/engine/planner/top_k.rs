//! The further plans that [`Options::top_k`](super::Options::top_k) asks for.

use super::call::{Call, Halt};
use super::incumbent::Incumbent;
use super::outcome::Solution;
use crate::base::Error;
use crate::pddl::objective::Objective;
use crate::solve::analysis::TaskView;
use crate::solve::portfolio::Diversifier;
use crate::solve::task::Op;
use crate::solve::tuning;

impl Call<'_> {
    /// Adds plans that differ widely, and then near ones if those are too few. A limit only leaves them fewer.
    pub(super) fn diversify(
        &mut self,
        first: Solution,
        (view, ops): (TaskView, &[Op]),
        offer: impl Fn(&[Op], &mut Incumbent) -> Result<bool, Error>,
    ) -> Result<Solution, Halt> {
        let (wanted, finder, mut last) = (self.options.top_k, self.statistics.search, ops.to_vec());
        let mut diversifier = Diversifier::new(view, ops, self.work, self.options.seed);
        let least = 1 + first.plan.steps().len() / tuning::DIVERSE_DIVISOR;
        let (mut far, mut near, mut misses) = (vec![first], Vec::<Solution>::new(), 0);
        while far.len() < wanted && misses < tuning::DIVERSE_PATIENCE {
            diversifier.penalise(&last, tuning::DIVERSE_PENALTY * 2_f64.powi(misses));
            let (Ok(found), mut judge) = (self.search(u64::MAX, |run| diversifier.next(run)), self.incumbent()) else {
                break;
            };
            misses += 1;
            last = found.unwrap_or(last);
            match offer(&last, &mut judge) {
                Err(Error::Stopped(_)) => break,
                offered => offered?,
            };
            let Some(new) = judge.into_best().filter(|it| self.is_within_bound(it)) else { continue };
            let distance = |others: &[Solution]| others.iter().map(|it| it.plan.distance(&new.plan)).min();
            if distance(&near) == Some(0) || distance(&far) == Some(0) {
                continue;
            } else if distance(&far) >= Some(least) {
                (misses, _) = (0, far.push(new));
            } else if far.len() + near.len() < wanted {
                (misses, _) = (misses - 1, near.push(new));
            }
        }
        self.statistics.search = finder;
        far.extend(near);
        far.truncate(wanted);
        let first = far.remove(0);
        Ok(Solution { alternatives: far, ..first }.best_first(self.problem))
    }

    pub(super) fn is_within_bound(&self, solution: &Solution) -> bool {
        self.max_cost.is_none_or(|most| !Objective::of(self.problem).misses(solution.cost, most))
    }
}
