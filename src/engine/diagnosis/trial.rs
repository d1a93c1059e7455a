//! Tries edits: by solving the changed problem, or by running a known plan in it.

use super::edit::{Edit, changes};
use super::fix::apply;
use crate::base::{Budget, HashSet};
use crate::check::validate::missed_goals;
use crate::engine::planner::{Halt, Incumbent, Options, Planner, Solution, Verdict};
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::Plan;

/// The work of copying and of checking one fact, and of running one step.
const WORK_PER_FACT: u64 = 150;
const WORK_PER_STEP: u64 = 2000;

pub(super) enum Trial {
    Solved(Box<Solution>),
    /// So many goals are out of reach. It is 0 if each is within reach.
    Failed(usize),
    Unknown,
}

pub(super) struct Trials<'a> {
    pub(super) problem: &'a Problem,
    options: &'a Options,
    pub(super) budget: Budget,
    pub(super) work: u64,
    /// The changes under which it is proved that there is no plan, spelt out.
    refuted: HashSet<String>,
}

impl<'a> Trials<'a> {
    /// The problem itself counts as refuted.
    pub(super) fn new(problem: &'a Problem, options: &'a Options, budget: &Budget) -> Self {
        Self { problem, options, budget: budget.clone(), work: 0, refuted: HashSet::from_iter([String::new()]) }
    }

    fn key(&self, edits: &[Edit]) -> String {
        changes(self.problem, edits).iter().map(ToString::to_string).collect()
    }

    /// `None` if the edits do not go together.
    pub(super) fn changed(&mut self, edits: &[Edit]) -> Option<Problem> {
        let (mut changed, world) = (self.problem.clone(), &self.problem.world);
        self.work += WORK_PER_FACT * (world.facts.len() + world.values.len() + world.timed.len() * edits.len()) as u64;
        apply(&changes(self.problem, edits), &mut changed).ok().map(|()| changed)
    }

    pub(super) fn planner(&mut self, edits: &[Edit]) -> Option<Planner> {
        Some(Planner::with_options(self.changed(edits)?, self.options.clone()))
    }

    /// With `screens`, goals that the bounds on the numbers put out of reach end the trial, although that is no proof.
    pub(super) fn solve(&mut self, edits: &[Edit], allowance: u64, screens: bool) -> Result<Trial, Halt> {
        self.budget.check()?;
        let (key, budget) = (self.key(edits), self.budget.with_work_at_most(allowance));
        let planner = if screens || !self.refuted.contains(&key) { self.planner(edits) } else { None };
        let Some(mut planner) = planner else { return Ok(Trial::Failed(usize::MAX)) };
        let missed = if screens { planner.count_missed_goals(&budget) } else { Ok(0) };
        let grounding_work = planner.statistics().work;
        let ended = missed.and_then(|missed| match missed {
            0 => planner.solve_or_halt(&budget).map(|solution| Trial::Solved(solution.into())),
            _ => Ok(Trial::Failed(missed)),
        });
        self.work += grounding_work + planner.statistics().work;
        ended.or_else(|halt| match Verdict::of(&halt).ok_or(halt)? {
            Verdict::Refuted => Ok((Trial::Failed(0), self.refuted.insert(key)).0),
            _ => Ok(Trial::Unknown),
        })
    }

    pub(super) fn is_refuted(&self, edits: &[Edit]) -> bool {
        self.refuted.contains(&self.key(edits))
    }

    /// The plan as a solution of the changed problem, if it is one.
    pub(super) fn replay(&mut self, edits: &[Edit], plan: &Plan) -> Result<Option<Solution>, Halt> {
        self.budget.check()?;
        self.work += WORK_PER_STEP * plan.steps().len() as u64;
        let Some(changed) = self.changed(edits) else { return Ok(None) };
        Ok(Incumbent::new(&changed, Objective::of(&changed), self.options.epsilon, &self.budget)
            .try_sole(plan.clone())?
            .ok())
    }

    /// Whether the edits make a goal hold without any step, by changing what it reads. A first value is no change.
    pub(super) fn assert_a_goal(&mut self, edits: &[Edit]) -> Result<bool, Halt> {
        let (problem, budget) = (self.problem, &self.budget.with_grace());
        let Some(changed) = self.changed(edits) else { return Ok(false) };
        let (goals, parts, later) = (problem.goals(), problem.goal_parts(), changed.goals());
        let still =
            HashSet::from_iter(missed_goals(&changed, &Plan::default(), budget)?.into_iter().map(|at| &later[at]));
        let is_change =
            |edit: &&Edit| !matches!(edit, Edit::Value(fluent, _) if !problem.world.values.contains_key(fluent));
        let written = HashSet::from_iter(
            edits.iter().filter(is_change).flat_map(|edit| edit.targets(problem)).map(|target| target.0),
        );
        let is_asserted = |at: usize| {
            let mut is_read = false;
            parts[at].each_read(&mut |symbol, _| is_read |= written.contains(&symbol));
            is_read && !still.contains(&goals[at])
        };
        Ok(missed_goals(problem, &Plan::default(), budget)?.into_iter().any(is_asserted))
    }
}
