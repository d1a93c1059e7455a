//! Mends a plan that the world has broken, and compares the result with a plan made from scratch.

// A repair is a `job`. It passes through the table in `wrappers` to the table in `stages`.
mod anytime;
mod cancelled;
mod compare;
mod diff;
mod front;
mod job;
mod options;
mod prices;
mod removal;
mod stages;
mod wrappers;

pub use compare::{Comparison, Contender, Recommendation};
pub use diff::Diff;
pub use front::{Front, FrontPoint};
pub use options::{BailOut, RepairObjective, RepairOptions};

use crate::base::{Budget, Error};
use crate::check::causal::Stability;
use crate::check::validate::Flaw;
use crate::engine::planner::mending::Effort;
use crate::engine::planner::{Outcome, Planner, Progress, Quality, Statistics};
use crate::pddl::model::Problem;
use crate::pddl::objective::Prices;
use crate::pddl::plan::{Plan, Step};
use job::{Checked, Found, Job, RepairMode};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::time::Instant;

/// What came of mending a plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repair {
    /// The new plan, or why there is none.
    pub outcome: Outcome,
    /// The steps removed plus the steps added, if there is a new plan.
    pub distance: Option<usize>,
    /// What became of the old steps. It is empty if there is no new plan.
    pub diff: Diff,
    /// How the steps that both plans have differ in time, in order and in who does the work, unless the budget ended first.
    pub stability: Option<Stability>,
    /// With [`RepairObjective::Balanced`]: what was charged for a change, and for a shift by one unit of time.
    pub prices: Option<(f64, f64)>,
    /// Everything that is wrong with the old plan. One break does not hide or cause the next.
    pub broken: Vec<Flaw>,
    /// How the old plan goes against the options, each in a sentence. Its cost is judged only if it is valid.
    pub unmet: Vec<String>,
    /// The old steps, by index, that the new plan drops or moves although they may be the user's own: they serve no goal
    /// now, but might have served one that is gone, or the old plan itself breaks them. There are none if [`own`](RepairOptions::own) is given.
    pub unkept: Vec<usize>,
    /// Whether it is proved that no plan within the constraints is closer to the old one.
    pub minimal: bool,
    /// The running actions that the new plan cuts short by their bail-outs. It is valid once they are cancelled.
    pub interrupted: Vec<Step>,
    /// The stage that gave the answer: `keep`, `mend-locally`, `mend-globally`, `replan`, `minimise-distance` or `improve`.
    pub stage: Option<&'static str>,
    /// The effort that it took.
    pub statistics: Statistics,
    /// Whether it is proved that no plan is better by the objective, idle steps aside.
    pub(crate) is_best: bool,
}

/// How one repair is to be made, beside what the user asks of it.
#[derive(Clone, Copy)]
struct Request<'a> {
    mode: RepairMode,
    start: Option<&'a Plan>,
    effort: Effort,
    observer: &'a (dyn Fn(Progress) + Sync),
}

impl Request<'_> {
    fn new(mode: RepairMode) -> Self {
        Self { mode, start: None, effort: Effort::times(1.0), observer: &|_| {} }
    }
}

impl Repair {
    /// The problem for which the new plan is valid.
    pub(crate) fn world<'p>(&self, problem: &'p Problem) -> Cow<'p, Problem> {
        job::world(problem, &self.interrupted, self.outcome.solution())
    }
}

impl Planner {
    /// Finds a plan for the problem as it is now that differs little from `old`, the steps not yet begun.
    ///
    /// By default, a plan that is still valid and has lost no goal comes back as it is, with no grounding and no search. The last resort is a
    /// search from scratch, so this solves whatever [`solve`](Self::solve) does, unless the user's
    /// [own steps](RepairOptions::own) cannot be kept.
    ///
    /// ```
    /// use replan::repair::RepairOptions;
    /// use replan::{Budget, Planner, Problem, Source};
    ///
    /// let domain = Source::new("domain", std::fs::read_to_string("domains/courier.pddl").unwrap());
    /// let problem = Source::new("problem", std::fs::read_to_string("problems/courier-small.pddl").unwrap());
    /// let mut planner = Planner::new(Problem::parse(&domain, &problem)?);
    /// let old = planner.solve(&Budget::unlimited())?.into_solution().unwrap().plan;
    ///
    /// planner.problem_mut().set_fact("(at van1 depot)", false)?;
    /// planner.problem_mut().set_fact("(at van1 market)", true)?;
    /// let repair = planner.repair(&old, &RepairOptions::default(), &Budget::unlimited())?;
    /// assert_eq!(repair.distance, Some(1));
    /// # Ok::<(), replan::Error>(())
    /// ```
    pub fn repair(&mut self, old: &Plan, options: &RepairOptions, budget: &Budget) -> Result<Repair, Error> {
        self.repair_in(old, options, Request::new(RepairMode::Mend), budget)
    }

    /// Like [`repair`](Self::repair), and with [`Quality::Anytime`] tells `observer` of each better plan.
    pub fn repair_observed(
        &mut self,
        old: &Plan,
        options: &RepairOptions,
        budget: &Budget,
        observer: &(dyn Fn(Progress) + Sync),
    ) -> Result<Repair, Error> {
        self.repair_in(old, options, Request { observer, ..Request::new(RepairMode::Mend) }, budget)
    }

    /// With a part of the usual work for improving the first repair.
    pub(crate) fn repair_briefly(
        &mut self,
        old: &Plan,
        options: &RepairOptions,
        effort: f64,
        budget: &Budget,
    ) -> Result<Repair, Error> {
        self.repair_in(
            old,
            options,
            Request { effort: Effort::times(effort), ..Request::new(RepairMode::Mend) },
            budget,
        )
    }

    /// Plans from scratch, but keeps the user's own steps in their order.
    pub(crate) fn rebuild(&mut self, old: &Plan, options: &RepairOptions, budget: &Budget) -> Result<Repair, Error> {
        self.repair_in(old, options, Request::new(RepairMode::Scratch), budget)
    }

    fn repair_in(
        &mut self,
        old: &Plan,
        options: &RepairOptions,
        Request { mode, start, effort, observer }: Request,
        budget: &Budget,
    ) -> Result<Repair, Error> {
        let started = Instant::now();
        options.check(self, old)?;
        let (planning, checked, statistics) = (&self.options().clone(), &Checked::default(), &RefCell::default());
        let priorities = if planning.partial { planning.priorities_in(self.problem())? } else { Vec::new() };
        let is_free = options.keep_idle || options.min_distance;
        let cancelled = if is_free { Vec::new() } else { cancelled::since_last_edit(self, old) };
        let prices = (options.objective == RepairObjective::Balanced).then(|| options.prices(self, old, budget));
        let (prices, retime) = (prices.transpose(), planning.margin > 0.0 && self.problem().is_temporal());
        let job = Job {
            old,
            checked,
            options,
            planning,
            mode,
            budget,
            statistics,
            failed_stage: &Cell::new(None),
            charged: 0,
            retime,
            prices: prices.unwrap_or(None),
            start,
            effort,
            pinned: &[],
            cancelled: &cancelled,
            priorities: &priorities,
        };
        let goes_on = planning.quality == Quality::Anytime && (mode == RepairMode::Mend || job.prices.is_some());
        let (attempt, checked) = match prices.map_err(Into::into).and_then(|_| job.check(self.problem())) {
            Ok(checked) => {
                let job = Job { checked: &checked, ..job };
                let first = wrappers::run(
                    wrappers::WRAPPERS,
                    if goes_on { Job { effort: Effort::times(0.0), ..job } } else { job },
                    self,
                );
                let improve = |first| anytime::keep_improving(job, self, first, (observer, started));
                (if goes_on { first.and_then(improve) } else { first }, checked)
            }
            Err(halt) => (Err(halt), Checked::default()),
        };
        let stage = attempt.as_ref().map_or(job.failed_stage.get(), |found| found.stage);
        let (outcome, (minimal, is_best), interrupted, unkept) = match self.with_reason(attempt, budget) {
            Ok(Found { solution, minimal, is_best, interrupted, unkept, .. }) => {
                (Outcome::Solved(solution), (minimal, is_best), interrupted, unkept)
            }
            Err(halt) => (halt.into_outcome()?, (false, false), Vec::new(), Vec::new()),
        };
        let mut unmet = options.forbidden_in(old);
        unmet.extend(checked.intact.and_then(|intact| options.overspend(self.problem(), &intact)));
        let mut statistics = statistics.take();
        statistics.search_time = started.elapsed().saturating_sub(statistics.grounding_time);
        self.set_statistics(statistics.clone());
        let diff = outcome.solution().map(|solution| Diff::new(old, &solution.plan));
        let (distance, diff) = (diff.as_ref().map(Diff::distance), diff.unwrap_or_default());
        let minimal = minimal || distance == Some(0);
        let stability = outcome.solution().and_then(|solution| match solution.plan == *old {
            true => Some(Stability::default()),
            false => Stability::of(self.problem(), old, &solution.plan, &diff.kept, &budget.with_grace()).ok(),
        });
        let (prices, broken) = (job.prices.map(|Prices { change, shift }| (change, shift)), checked.flaws);
        Ok(Repair {
            outcome,
            distance,
            diff,
            stability,
            prices,
            broken,
            unmet,
            unkept,
            minimal,
            interrupted,
            stage,
            statistics,
            is_best,
        })
    }
}
