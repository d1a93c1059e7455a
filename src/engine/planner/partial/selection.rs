//! Chooses the goals that a partial plan meets.
//!
//! Goals that are out of reach go first. If the rest have no plan, insertion serves what it can in a task of jobs, and
//! otherwise `subsets` are tried.

use crate::base::{Budget, Error, HashMap, Stop, listed};
use crate::check::validate::missed_goals;
use crate::engine::cause::Depth;
use crate::engine::planner::call::Halt;
use crate::engine::planner::incumbent::Incumbent;
use crate::engine::planner::mending::Mending;
use crate::engine::planner::options::Options;
use crate::engine::planner::outcome::{DroppedGoal, Solution, Statistics};
use crate::engine::planner::subsets::{self, Subsets, Verdict};
use crate::engine::planner::{Planner, Refutation};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use crate::solve::tuning;

/// How many goals a reason spells out.
const MAX_NAMED: usize = 4;

/// Finds a plan for the planner's goal as it then is.
pub(crate) type Attempt<'a> = &'a dyn Fn(&mut Planner, &Budget) -> Result<Solution, Halt>;

/// What a partial plan is looked for by.
pub(crate) struct Partial<'a> {
    /// Of the first goals. Those after them must be met.
    pub(crate) priorities: &'a [f64],
    /// With an empty old plan, for a plan from scratch. Its start may miss goals.
    pub(crate) mending: Mending<'a>,
    pub(crate) attempt: Attempt<'a>,
}

impl Options {
    /// By goal of the problem.
    pub(crate) fn priorities_in(&self, problem: &Problem) -> Result<Vec<f64>, Error> {
        let given = problem.spell_priorities(self.priorities.iter().map(|(goal, priority)| (goal, priority)))?;
        let given = HashMap::from_iter(given);
        Ok(problem.goals().iter().map(|goal| given.get(goal).copied().unwrap_or(1.0)).collect())
    }
}

impl Planner {
    /// Does some work while the goals at these places are left out.
    pub(crate) fn without_goals<T>(&mut self, places: &[usize], work: impl FnOnce(&mut Self) -> T) -> T {
        let fewer = self.problem.without_goals(places).goal.condition.clone();
        let all = std::mem::replace(&mut self.problem.goal.condition, fewer);
        let result = work(self);
        self.problem.goal.condition = all;
        result
    }

    /// The solution names the goals that it drops.
    pub(crate) fn meet_most(&mut self, partial: &Partial, budget: &Budget) -> Result<Solution, Halt> {
        let (epsilon, count) = (self.options.epsilon, partial.priorities.len());
        let mut unreachable = self.with_grounding(budget, |call, grounding| {
            Ok(call.grounding(|problem, budget| grounding.unreachable_goals(problem, epsilon, budget))?)
        })?;
        unreachable.truncate(count);
        let open = Vec::from_iter((0..count).filter(|&place| !unreachable[place]));
        let analysis = (open.len() < count).then(|| self.analyse(Depth::EachGoal, budget).ok()).flatten();
        let causes = HashMap::from_iter(analysis.unwrap_or_default().causes);
        let mut search =
            Search { effort: self.statistics.clone(), planner: self, partial, budget, best: None, halt: None };
        let mut subsets = Subsets::new(partial.priorities, open.clone());
        let ended = search.run(&mut subsets, &open);
        let Search { best, effort, halt, .. } = search;
        self.statistics = effort;
        let (kept, solution) = match (ended, best) {
            (Ok(()) | Err(Halt::Stopped(_)), Some(best)) => best,
            (Err(halt), _) => return Err(halt),
            (Ok(()), None) => return Err(halt.unwrap_or_else(|| Halt::GaveUp("no plan was found".into()))),
        };
        let goals = self.problem.goals();
        let bounds = match (partial.mending.objective.max_distance, self.options.max_cost) {
            (None, None) => "",
            (Some(_), None) => " within the bound on distance",
            (None, Some(_)) => " within the bound on cost",
            _ => " within the bounds on distance and cost",
        };
        let dropped = others(count, &kept).into_iter().map(|place| {
            let conflict = || subsets.conflict_for(place, &kept).map(|rivals| conflict_with(&rivals, &goals) + bounds);
            let cause = || causes.get(&place).map_or_else(|| Refutation::Unreachable.to_string(), ToString::to_string);
            let reason = unreachable[place].then(cause).or_else(conflict);
            let (proved, doubt) = (reason.is_some(), "no plan was found that meets it as well as the others");
            DroppedGoal { goal: goals[place].clone(), reason: reason.unwrap_or(doubt.into()), proved, place }
        });
        Ok(Solution { dropped: dropped.collect(), ..solution })
    }
}

/// The places below `count` that are not among some sorted ones.
fn others(count: usize, places: &[usize]) -> Vec<usize> {
    (0..count).filter(|place| places.binary_search(place).is_err()).collect()
}

fn conflict_with(rivals: &[usize], goals: &[String]) -> String {
    let named = listed(rivals.iter().map(|&place| &goals[place]), MAX_NAMED);
    if named.is_empty() { "no plan meets it".into() } else { format!("no plan meets it as well as {named}") }
}

struct Search<'a> {
    planner: &'a mut Planner,
    partial: &'a Partial<'a>,
    budget: &'a Budget,
    /// With the goals that it meets.
    best: Option<(Vec<usize>, Solution)>,
    effort: Statistics,
    /// Why the last attempt has failed.
    halt: Option<Halt>,
}

impl Search<'_> {
    fn run(&mut self, subsets: &mut Subsets, open: &[usize]) -> Result<(), Halt> {
        let (Mending { effort, start, .. }, count) = (self.partial.mending, self.partial.priorities.len());
        let work = |work: u64| effort.of(work).max(work);
        if let Some(start) = start {
            let problem = &self.planner.problem;
            let missed = missed_goals(problem, start, self.budget)?;
            self.adopt(start.clone(), Vec::from_iter(missed.into_iter().filter(|&place| place < count)), subsets)?;
        }
        let whole = subsets.test(open, &mut |kept| self.attempt(kept, work(tuning::ALL_GOALS_WORK)))?;
        if whole == Verdict::Solvable {
            return Ok(());
        }
        let has_jobs = self.serve_most(open, subsets)?;
        // Without proofs, further sets would only take time that insertion has used better.
        if !has_jobs || whole == Verdict::Refuted || open.len() <= tuning::FEW_GOALS {
            subsets.search(&mut |kept| self.attempt(kept, work(tuning::SOME_GOALS_WORK)))?;
        }
        if whole == Verdict::Unknown && !has_jobs && subsets.conflict_within(open).is_none() {
            self.attempt(open, work(tuning::LAST_ALL_GOALS_WORK))?;
        }
        Ok(())
    }

    fn attempt(&mut self, kept: &[usize], work: u64) -> Result<Verdict, Halt> {
        let (Partial { priorities, attempt, .. }, budget) = (self.partial, self.budget.with_work_at_most(work));
        let result = self.planner.without_goals(&others(priorities.len(), kept), |planner| attempt(planner, &budget));
        self.effort.add(&self.planner.statistics);
        let (verdict, halt) = match result {
            Ok(solution) => {
                self.keep_if_better(kept.to_vec(), solution);
                return Ok(Verdict::Solvable);
            }
            Err(halt) => match Verdict::of(&halt) {
                Some(verdict) => (verdict, halt),
                None => return Err(halt),
            },
        };
        self.halt = Some(halt);
        Ok(verdict)
    }

    /// Says whether insertion has served most of the goals.
    fn serve_most(&mut self, open: &[usize], subsets: &mut Subsets) -> Result<bool, Halt> {
        let (Partial { priorities, mending, .. }, budget) = (self.partial, self.budget);
        let (gone, own) = (others(priorities.len(), open), Vec::from_iter(open.iter().map(|&it| priorities[it])));
        let served =
            self.planner.without_goals(&gone, |it| it.serve_most(Mending { start: None, ..*mending }, &own, budget));
        self.effort.add(&self.planner.statistics);
        match served {
            Ok((plan, missed)) => {
                let dropped = gone.into_iter().chain(missed.iter().map(|&at| open[at])).collect();
                Ok(self.adopt(plan, dropped, subsets)? && 2 * missed.len() <= open.len())
            }
            Err(Halt::GaveUp(_) | Halt::Stopped(Stop::Work | Stop::Memory)) => Ok(false),
            Err(halt) => Err(halt),
        }
    }

    /// Takes a plan if it is valid without some goals, and within the bounds.
    fn adopt(&mut self, plan: Plan, mut dropped: Vec<usize>, subsets: &mut Subsets) -> Result<bool, Halt> {
        let (Mending { old, objective, .. }, Planner { problem, options, .. }) = (self.partial.mending, &*self.planner);
        let fewer = problem.without_goals(&dropped);
        let solution = Incumbent::new(&fewer, objective, options.epsilon, &self.budget.with_grace()).try_sole(plan)?;
        let is_within = |it: &Solution| {
            options.max_cost.is_none_or(|most| !objective.misses(it.cost, most))
                && objective.max_distance.is_none_or(|most| old.distance(&it.plan) <= most)
        };
        let Some(solution) = solution.ok().filter(is_within) else { return Ok(false) };
        dropped.sort_unstable();
        let kept = others(self.partial.priorities.len(), &dropped);
        subsets.note_solvable(&kept);
        self.keep_if_better(kept, solution);
        Ok(true)
    }

    fn keep_if_better(&mut self, kept: Vec<usize>, solution: Solution) {
        let Partial { priorities, mending, .. } = self.partial;
        let rank = |it: &Solution| mending.objective.rank(&it.plan, it.cost);
        let is_better = self.best.as_ref().is_none_or(|(rival, other)| {
            let [ours, theirs] = [&kept, rival].map(|it| subsets::loss(priorities, it));
            ours.beats(theirs) || !theirs.beats(ours) && rank(&solution).beats(rank(other))
        });
        if is_better {
            self.best = Some((kept, solution));
        }
    }
}
