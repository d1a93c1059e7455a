//! Our own methods. Each starts cold, and its time runs from reading the files to the answer.

use super::job::{Answer, Job};
use super::judge::Judge;
use super::stopwatch::Stopwatch;
use crate::base::{Error, ErrorKind, Stop};
use crate::engine::planner::{Options, Outcome, Planner, Progress, Quality, Search};
use crate::engine::repair::{RepairObjective, RepairOptions};
use crate::front::bench::experiment::{Aim, Kind, Limits, Method};
use crate::front::bench::row::{Measure, Status};
use crate::pddl::plan::Plan;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// One run, from the start of its stopwatch.
struct Trial<'a> {
    job: &'a Job,
    stopwatch: Stopwatch,
    planner: Planner,
    old: Option<Plan>,
    /// When each better plan came, and its cost.
    improvements: Mutex<Vec<(Instant, f64)>>,
}

/// Also finds out whether D* Lite applies.
pub(super) fn initial(job: &Job) -> Result<Answer, Error> {
    let mut trial = Trial::start(job, job.limits, options(job))?;
    let outcome = trial.solve()?;
    let (measure, plan) = trial.conclude(outcome);
    let navigation = plan.is_some().then(|| trial.planner.is_navigation(&Stopwatch::start(job.limits).budget()));
    Ok((Measure { navigation, ..measure }, plan))
}

/// It does not apply to a task that can be read, but that its search refuses.
pub(super) fn scratch(job: &Job, method: &Method) -> Result<Answer, Error> {
    let mut trial = Trial::of(job, method)?;
    match trial.solve() {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            Ok((Measure::of_error(Status::NotApplicable, &error), None))
        }
        outcome => Ok(trial.conclude(outcome?)),
    }
}

pub(super) fn steered(job: &Job, method: &Method) -> Result<Answer, Error> {
    let mut trial = Trial::of(job, method)?;
    let outcome =
        trial.planner.solve_steered(trial.old.as_ref().unwrap_or(&Plan::default()), &trial.stopwatch.budget())?;
    Ok(trial.conclude(outcome))
}

pub(super) fn repair(job: &Job, method: &Method) -> Result<Answer, Error> {
    let (mut trial, chosen) = (Trial::of(job, method)?, &method.options);
    // It hears which goals are gone, as it does from `--remove-goal`.
    let loses_goals = job.case.is_some_and(|it| matches!(it.disruption.kind, Kind::CancelledGoal | Kind::ChangedGoal));
    if loses_goals && let Some(before) = trial.stopwatch.pause(|| job.problem_before())? {
        let now = std::mem::replace(&mut trial.planner, Planner::new(before));
        *trial.planner.options_mut() = now.options().clone();
        *trial.planner.problem_mut() = trial.stopwatch.pause(|| now.problem().clone());
    }
    let options = RepairOptions {
        objective: if chosen.objective == Some(Aim::Balanced) { RepairObjective::Balanced } else { Default::default() },
        min_distance: chosen.min_distance,
        keep_idle: chosen.keep_idle,
        change_cost: chosen.change_cost,
        shift_cost: chosen.shift_cost,
        max_distance: chosen.max_distance,
        freeze: chosen.freeze.unwrap_or(0.0),
        ..RepairOptions::default()
    };
    let (none, budget) = (Plan::default(), trial.stopwatch.budget());
    let observer = |progress: Progress| note(&trial.improvements, progress);
    let repair = match trial.planner.repair_observed(trial.old.as_ref().unwrap_or(&none), &options, &budget, &observer)
    {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            return Ok((Measure::of_error(Status::NotApplicable, &error), None));
        }
        repair => repair?,
    };
    let (minimal, repair_stage) = (repair.outcome.solution().map(|_| repair.minimal), repair.stage.map(Into::into));
    let (mut measure, plan) = trial.conclude(repair.outcome);
    // Such a proof is about the bound, and not about the case.
    if measure.status == Status::Unsolvable && (options.max_distance.is_some() || options.freeze > 0.0) {
        measure.status = Status::GaveUp;
    }
    Ok((Measure { minimal, repair_stage, ..measure }, plan))
}

/// Its search before the disruption is to D* Lite what the old plan is to repair, so that alone is not timed.
pub(super) fn dstar_lite(job: &Job, method: &Method) -> Result<Answer, Error> {
    let inapplicable = || Ok((Measure::of(Status::NotApplicable, "this is not a navigation task"), None));
    let mut trial = Trial::of(job, method)?;
    let now = trial.planner.problem().clone();
    let before = trial.stopwatch.pause(|| job.problem_before())?.filter(|before| before.objects().eq(now.objects()));
    let has_before = before.map(|before| *trial.planner.problem_mut() = before).is_some();
    trial.planner.options_mut().search = Search::DStarLite;
    if !trial.planner.is_navigation(&trial.stopwatch.budget()) {
        return inapplicable();
    }
    if has_before {
        trial.stopwatch.pause(|| trial.planner.solve(&Stopwatch::start(job.limits).budget()))?;
        let problem = trial.planner.problem_mut();
        (problem.world, problem.goal) = (now.world, now.goal);
    }
    match trial.solve() {
        Err(Error::Input(_)) => inapplicable(),
        outcome => Ok(trial.conclude(outcome?)),
    }
}

pub(super) fn options(job: &Job) -> Options {
    Options { threads: job.limits.threads, seed: job.limits.seed, ..Options::default() }
}

pub(super) fn options_of(job: &Job, Method { options: chosen, .. }: &Method) -> Result<Options, Error> {
    let quality = match (chosen.anytime, chosen.optimal) {
        (true, _) => Quality::Anytime,
        (_, true) => Quality::Optimal,
        _ => Quality::First,
    };
    let search = chosen.search.as_deref().map_or(Ok(Search::Auto), str::parse)?;
    Ok(Options { quality, search, seed: chosen.seed.unwrap_or(job.limits.seed), ..options(job) })
}

fn note(improvements: &Mutex<Vec<(Instant, f64)>>, progress: Progress) {
    if let Progress::Improving(better) = progress {
        improvements.lock().unwrap_or_else(PoisonError::into_inner).extend(better.cost.map(|it| (Instant::now(), it)));
    }
}

impl<'a> Trial<'a> {
    fn of(job: &'a Job, method: &Method) -> Result<Self, Error> {
        let time_limit = method.options.time_limit.unwrap_or(job.limits.time_limit);
        let options = Options { keeps_first_plan: true, ..options_of(job, method)? };
        let mut trial = Self::start(job, Limits { time_limit, ..job.limits }, options)?;
        trial.old = if method.approach.reads_old_plan() {
            job.old_plan()?
        } else {
            trial.stopwatch.pause(|| job.old_plan())?
        };
        Ok(trial)
    }

    fn start(job: &'a Job, limits: Limits, options: Options) -> Result<Self, Error> {
        let stopwatch = Stopwatch::start(limits);
        let planner = Planner::with_options(job.problem()?, options);
        Ok(Self { job, stopwatch, planner, old: None, improvements: Mutex::default() })
    }

    fn solve(&mut self) -> Result<Outcome, Error> {
        let budget = self.stopwatch.budget();
        self.planner.solve_observed(&budget, &|progress| note(&self.improvements, progress))
    }

    fn conclude(&mut self, outcome: Outcome) -> Answer {
        let statistics = self.planner.statistics();
        let mut measure = self.stopwatch.stamp(Measure {
            grounding_seconds: Some(statistics.grounding_time.as_secs_f64()),
            expanded: Some(statistics.expanded),
            found_by: statistics.search.filter(|name| !name.is_empty()).map(Into::into),
            ..measure_of(&outcome)
        });
        let (judge, plan) = (Judge::new(self.planner.problem().clone(), self.old.take()), outcome.into_solution());
        // A first plan takes the time of its validation too, as the last one does.
        if let Some((found, first)) = statistics.first_plan.as_ref().filter(|_| plan.is_some()) {
            let (began, verdict) = (Instant::now(), judge.problem.validate(first));
            if verdict.is_valid() {
                measure.first_plan_seconds = Some(self.stopwatch.reading_at(*found + began.elapsed(), &measure));
                measure.first_plan_cost = verdict.cost().map(|cost| judge.remaining(cost));
                measure.first_plan_distance = judge.distance(first);
            }
        }
        if self.job.is_only_timed {
            return (measure, None);
        }
        let improvements = std::mem::take(self.improvements.get_mut().unwrap_or_else(PoisonError::into_inner));
        let timed =
            improvements.into_iter().map(|(at, cost)| (self.stopwatch.reading_at(at, &measure), judge.remaining(cost)));
        measure.improvements = timed.collect();
        let plan = plan.map(|solution| solution.plan);
        (judge.measure(plan.as_ref(), measure), plan)
    }
}

fn measure_of(outcome: &Outcome) -> Measure {
    match outcome {
        Outcome::Solved(solution) => Measure { optimal: Some(solution.optimal), ..Measure::of(Status::Solved, "") },
        Outcome::Unsolvable(reason) => Measure::of(Status::Unsolvable, reason),
        Outcome::GaveUp(reason) => Measure::of(Status::GaveUp, reason),
        Outcome::Stopped(Stop::Memory) => Measure::of(Status::OutOfMemory, Stop::Memory.to_string()),
        // Only the limit on processor time cancels a run.
        Outcome::Stopped(Stop::Cancelled) => Measure::of(Status::Timeout, Stop::Time.to_string()),
        Outcome::Stopped(stop) => Measure::of(Status::Timeout, stop.to_string()),
    }
}
