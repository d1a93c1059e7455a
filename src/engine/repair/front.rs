//! The repairs that no other beats in both cost and distance: the Pareto front.
//!
//! Weighted sums find only its convex hull. So the cheapest plan is also sought under a bound on distance, which then
//! falls below the distance found: the epsilon-constraint method (Haimes, Lasdon and Wismer 1971).

use super::job::RepairMode;
use super::wrappers::firm_own_steps;
use super::{Repair, RepairObjective, RepairOptions, Request};
use crate::base::{Budget, Error, Score};
use crate::check::validate::forced_cost;
use crate::engine::planner::mending::Effort;
use crate::engine::planner::{Outcome, Planner, Quality, Solution, Statistics};
use crate::engine::rewrite::neighbourhood::instances;
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};
use crate::solve::tuning;

/// The choice between a small change and a cheap plan.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Front {
    /// The plans that no other one found beats in both cost and distance, the nearest first.
    pub points: Vec<FrontPoint>,
    /// The plan from scratch. It is among the points too, unless one of them beats it.
    pub scratch: Option<FrontPoint>,
    /// Whether it is proved that no point is missing.
    pub complete: bool,
    /// The effort that it took.
    pub statistics: Statistics,
}

/// A valid plan, with its distance from the old one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrontPoint {
    /// The plan and its cost.
    pub solution: Solution,
    /// The steps removed plus the steps added.
    pub distance: usize,
    /// Whether it was made without a look at the old plan.
    pub is_scratch: bool,
}

impl FrontPoint {
    fn of(repair: Repair, is_scratch: bool) -> Option<Self> {
        Some(Self { distance: repair.distance?, solution: repair.outcome.into_solution()?, is_scratch })
    }
}

/// Repairs of one plan that all meet the goals and keep the steps that a given repair does.
struct Sweep<'a> {
    planner: &'a mut Planner,
    old: &'a Plan,
    options: RepairOptions,
    interrupted: &'a [Step],
    budget: &'a Budget,
    front: Front,
}

impl Planner {
    /// Every repair that no other beats in both cost and distance, given what [`repair`](Self::repair) has answered
    /// for the same plan and options. All drop the goals that it drops, and take its bail-outs.
    ///
    /// For a small problem without time, that is exact. Otherwise it holds the best of several searches.
    pub fn front(
        &mut self,
        old: &Plan,
        repair: &Repair,
        options: &RepairOptions,
        budget: &Budget,
    ) -> Result<Front, Error> {
        self.sweep(old, repair, options, budget, |sweep| sweep.all(repair))
    }

    /// After a repair for the least distance: a plan that is far cheaper for the changes that it takes, if a short
    /// search finds one. It is the plan that [`RepairObjective::Balanced`] would begin with.
    pub fn cheaper_nearby(
        &mut self,
        old: &Plan,
        repair: &Repair,
        options: &RepairOptions,
        budget: &Budget,
    ) -> Result<Option<FrontPoint>, Error> {
        let (problem, Some(near)) = (self.problem(), FrontPoint::of(repair.clone(), false)) else { return Ok(None) };
        // A large problem is worth the wait only if it has prices, and the change has had a bearing on them.
        let has_moved = || {
            let before = forced_cost(problem, old, budget).ok().flatten();
            before
                .zip(near.solution.cost)
                .is_none_or(|(old, new)| (new - old).abs() > tuning::ADVICE_COST_CHANGE * old.abs())
        };
        let has_new_values = || self.earlier_values().is_some_and(|(_, world)| world.values != problem.world.values);
        let is_worthwhile = || {
            instances(&problem.model, |_| true) <= tuning::ADVICE_INSTANCES
                || (problem.metric.is_some() || problem.is_temporal())
                    && (repair.broken.is_empty() || has_new_values() || has_moved())
        };
        if options.objective != RepairObjective::Distance || !is_worthwhile() {
            return Ok(None);
        }
        let (objective, budget) = (Objective::of(problem), &budget.with_work_at_most(tuning::ADVICE_WORK));
        let front = self.sweep(old, repair, options, budget, |sweep| {
            let options = RepairOptions { objective: RepairObjective::Balanced, ..sweep.options.clone() };
            sweep
                .repair(
                    &options,
                    Some(&near.solution.plan),
                    Effort { afresh: true, ..Effort::times(tuning::ADVICE_EFFORT) },
                )
                .map(drop)
        })?;
        let score = objective.score(near.solution.cost);
        let worth = Score(score.0 - tuning::ADVICE_GAIN * score.0.abs());
        Ok(front.points.into_iter().find(|it| objective.score(it.solution.cost).beats(worth)))
    }

    fn sweep(
        &mut self,
        old: &Plan,
        repair: &Repair,
        options: &RepairOptions,
        budget: &Budget,
        work: impl FnOnce(&mut Sweep) -> Result<(), Error>,
    ) -> Result<Front, Error> {
        let Some(solution) = repair.outcome.solution() else { return Ok(Front::default()) };
        let own = match options.objective {
            RepairObjective::Distance if options.own.is_none() => {
                match firm_own_steps(self, old, &repair.broken, options, budget) {
                    Ok(own) => Some(own),
                    Err(_) => return Ok(Front::default()),
                }
            }
            _ => options.own.clone(),
        };
        let (usual, statistics) = (self.options().clone(), self.statistics().clone());
        (self.options_mut().partial, self.options_mut().quality) = (false, Quality::First);
        let front = self.without_goals(&solution.dropped_places(), |planner| {
            let options = RepairOptions { own, min_distance: false, ..options.clone() };
            let mut sweep =
                Sweep { planner, old, options, interrupted: &repair.interrupted, budget, front: Front::default() };
            work(&mut sweep).map(|()| sweep.front)
        });
        *self.options_mut() = usual;
        self.set_statistics(statistics);
        let mut front = front?;
        front
            .points
            .iter_mut()
            .chain(&mut front.scratch)
            .for_each(|it| it.solution.dropped.clone_from(&solution.dropped));
        Ok(front)
    }
}

impl Sweep<'_> {
    fn all(&mut self, given: &Repair) -> Result<(), Error> {
        self.front.points.extend(FrontPoint::of(given.clone(), false));
        let nearest = RepairOptions { objective: RepairObjective::Distance, keep_idle: true, ..self.options.clone() };
        self.repair(&nearest, None, Effort::times(1.0))?;
        let free = RepairOptions { max_distance: None, ..nearest };
        let time = self.budget.remaining().map(|time| time / tuning::SCRATCH_TIME_DIVISOR);
        let budget = time.map_or_else(|| self.budget.clone(), |time| self.budget.clone().with_time(time));
        let budget = budget.with_work_at_most(tuning::FRONT_SCRATCH_WORK);
        let scratch = self.planner.repair_in(self.old, &free, Request::new(RepairMode::Scratch), &budget)?;
        self.front.statistics.add(&scratch.statistics);
        self.front.scratch = self.point(scratch, true);
        self.front.scratch.clone().into_iter().for_each(|point| self.add(point));
        self.front.complete = !self.planner.problem().is_temporal() && self.lower_the_bound()?;
        let usual = RepairOptions { change_cost: None, ..self.priced(0.0) };
        let usual = usual.prices(self.planner, self.old, self.budget).map_or(0.0, |it| it.change);
        for factor in tuning::FRONT_PRICE_FACTORS {
            if self.front.complete || self.budget.check().is_err() {
                break;
            }
            let (objective, change_cost) = (Objective::of(self.planner.problem()), factor * usual);
            let total = |it: &&FrontPoint| objective.score(it.solution.cost).0 + change_cost * it.distance as f64;
            let start = self.front.points.iter().min_by(|one, other| total(one).total_cmp(&total(other))).cloned();
            self.repair(&self.priced(change_cost), start.as_ref().map(|it| &it.solution.plan), Effort::times(1.0))?;
        }
        Ok(())
    }

    fn point(&self, repair: Repair, is_scratch: bool) -> Option<FrontPoint> {
        FrontPoint::of(Some(repair).filter(|it| it.interrupted == self.interrupted)?, is_scratch)
    }

    fn priced(&self, change_cost: f64) -> RepairOptions {
        let (objective, change_cost) = (RepairObjective::Balanced, Some(change_cost));
        RepairOptions { objective, change_cost, shift_cost: Some(0.0), keep_idle: true, ..self.options.clone() }
    }

    /// Says whether each search has proved its plan the cheapest, down to a bound that no plan meets.
    fn lower_the_bound(&mut self) -> Result<bool, Error> {
        let mut options = self.priced(0.0);
        loop {
            let is_within = |it: &&FrontPoint| options.max_distance.is_none_or(|most| it.distance <= most);
            let start = self.front.points.iter().rfind(is_within).map(|it| it.solution.plan.clone());
            let repair = self.repair(&options, start.as_ref(), Effort::times(tuning::FRONT_EFFORT))?;
            match repair.distance {
                Some(distance @ 1..) if repair.is_best => options.max_distance = Some(distance - 1),
                Some(_) => return Ok(repair.is_best),
                None => return Ok(matches!(repair.outcome, Outcome::Unsolvable(_))),
            }
        }
    }

    fn repair(&mut self, options: &RepairOptions, start: Option<&Plan>, effort: Effort) -> Result<Repair, Error> {
        let request = Request { start, effort, ..Request::new(RepairMode::Mend) };
        let budget = &self.budget.with_work_at_most(tuning::FRONT_SCRATCH_WORK);
        let repair = self.planner.repair_in(self.old, options, request, budget)?;
        self.front.statistics.add(&repair.statistics);
        self.point(repair.clone(), false).into_iter().for_each(|point| self.add(point));
        Ok(repair)
    }

    /// Of two equal points the first stays, unless the other is the plan from scratch.
    fn add(&mut self, new: FrontPoint) {
        let (objective, points) = (Objective::of(self.planner.problem()), &mut self.front.points);
        let score = |it: &FrontPoint| objective.score(it.solution.cost);
        let covers =
            |one: &FrontPoint, other: &FrontPoint| one.distance <= other.distance && !score(other).beats(score(one));
        if let Some(equal) = points.iter_mut().find(|it| covers(it, &new) && covers(&new, it)) {
            if new.is_scratch {
                *equal = new;
            }
        } else if !points.iter().any(|it| covers(it, &new))
            && self.options.max_distance.is_none_or(|most| new.distance <= most)
        {
            points.retain(|it| !covers(&new, it));
            points.insert(points.partition_point(|it| it.distance < new.distance), new);
        }
    }
}
