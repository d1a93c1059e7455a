//! The further plans that [`Options::top_k`](super::Options::top_k) asks for.

use super::call::{Call, Halt};
use super::incumbent::Incumbent;
use super::outcome::Solution;
use super::sequential::cost_of_score;
use crate::base::{Error, Score};
use crate::pddl::objective::Objective;
use crate::pddl::plan::Plan;
use crate::solve::analysis::TaskView;
use crate::solve::portfolio::{Diversifier, Search, find_cheapest};
use crate::solve::search::astar::prices_or_refusal;
use crate::solve::task::{Op, Task};
use crate::solve::tuning;

/// The part by which a search looks past the bound on cost, since it only takes plans that beat its own bound.
const PAST_BOUND: f64 = 1e-6;

impl Call<'_> {
    /// Adds the plans that follow an optimal one. At a limit, those so far go into the statistics.
    pub(super) fn add_next_cheapest(
        &mut self,
        mut best: Solution,
        task: &Task,
        search: Search,
        named: impl Fn(&[Op]) -> Plan,
    ) -> Result<Solution, Halt> {
        let (wanted, max_cost, objective) = (self.options.top_k, self.max_cost, Objective::of(self.problem));
        let bound = max_cost.zip(cost_of_score(self.problem, Score(0.0))).map_or(Score::WORST, |(most, before)| {
            Score(objective.metric_weight() * (most - before) + PAST_BOUND * (1.0 + most.abs() + before.abs()))
        });
        let (judge, mut failure) = (self.incumbent(), None);
        // Each is validated as it comes, so that a limit finds no work left over.
        let take = |ops: Vec<Op>| {
            let plan = named(&ops);
            if plan.distance(&best.plan) == 0 {
                return true;
            }
            match Incumbent::like(&judge).sole(plan) {
                Ok(other) if max_cost.is_some_and(|most| objective.misses(other.cost, most)) => false,
                Ok(other) => {
                    best.alternatives.push(Solution { optimal: other.cost == best.cost, bound: best.cost, ..other });
                    best.alternatives.len() + 1 < wanted
                }
                Err(error) => {
                    failure = Some(error);
                    false
                }
            }
        };
        let ended =
            self.search(u64::MAX, |run| match prices_or_refusal(task, run.allowance, &mut run.budget.meter())? {
                Ok(prices) => find_cheapest((task, prices), (search, wanted, bound), take, run),
                Err(_) => Ok(()),
            });
        match (failure, ended) {
            (None, Ok(())) => Ok(best),
            (None, Err(stop)) | (Some(Error::Stopped(stop)), _) => {
                (self.statistics.bound, self.statistics.unproved) = (best.cost, Some(best));
                Err(stop.into())
            }
            (Some(error), _) => Err(error.into()),
        }
    }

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

    fn is_within_bound(&self, solution: &Solution) -> bool {
        self.max_cost.is_none_or(|most| !Objective::of(self.problem).misses(solution.cost, most))
    }
}
