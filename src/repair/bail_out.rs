//! Cuts running actions short, where the user allows it and no plan is found without.

use super::RepairOptions;
use super::advance::delayed;
use super::ladder::{Checked, Found, Job, certify};
use crate::base::{Budget, Comparator, Error, Stop};
use crate::model::Problem;
use crate::plan::{Plan, Step};
use crate::planner::{Outcome, Planner};
use crate::semantics::{GroundStep, State};
use crate::validate::{Actor, FlawKind};

/// The work for each search of a first round, so that one hopeless choice does not starve the others.
const FIRST_ROUND: u64 = 1_000_000_000;

/// The index of a running action, and the step that replaces it.
type Exit<'a> = (usize, &'a Step);

impl Problem {
    /// Cancels running actions: their invariants lapse, and their ends never happen.
    ///
    /// This is how to follow a repair that has [`interrupted`](super::Repair::interrupted) some.
    pub fn interrupt(&mut self, steps: &[Step]) {
        for step in steps {
            if let Some(at) = self.running_index(step) {
                self.world.running.remove(at);
            }
        }
    }

    fn running_index(&self, step: &Step) -> Option<usize> {
        let step = GroundStep::resolve(&self.model, step).ok()?;
        self.world.running.iter().position(|running| running.action == step.action && running.args == step.args)
    }

    fn running_step(&self, index: usize) -> Step {
        let running = &self.world.running[index];
        GroundStep { action: running.action, args: running.args.clone() }.to_step(&self.model)
    }

    /// The step, starting now and lasting no longer than it must.
    fn at_once(&self, step: &Step, epsilon: f64) -> Option<Step> {
        let ground = GroundStep::resolve(&self.model, step).ok()?;
        let (state, scope) = (State::new(&self.model, &self.world), ground.scope(&self.model, None));
        let duration = self.model.actions[ground.action].durative.as_ref().map(|durative| {
            let lower =
                durative.duration.iter().filter(|it| !matches!(it.comparator, Comparator::AtMost | Comparator::Less));
            lower.filter_map(|bound| state.evaluate(&bound.value, &scope)).fold(epsilon, f64::max)
        });
        Some(Step { time: Some(0.0), duration, ..step.clone() })
    }
}

impl Job<'_> {
    pub(super) fn with_bail_outs(&mut self, planner: &mut Planner, checked: &Checked) -> Result<Found, Error> {
        let problem = planner.problem();
        let exits =
            self.options.bail_outs.iter().filter_map(|it| Some((problem.running_index(&it.running)?, &it.instead)));
        let mut choices = choices(&exits.collect::<Vec<_>>(), checked);
        if choices == [[]] {
            return self.within_constraints(planner, checked);
        }
        let brief = self.budget.clone().with_work(self.budget.work_limit().unwrap_or(u64::MAX).min(FIRST_ROUND));
        for budget in [&brief, self.budget] {
            let mut unfinished = Vec::new();
            for choice in choices {
                let found = self.with_exits(planner, checked, &choice, budget)?;
                match found.outcome {
                    Outcome::Stopped(Stop::Work) => unfinished.push(choice),
                    Outcome::Solved(_) | Outcome::Stopped(_) => return Ok(Found { minimal: false, ..found }),
                    _ => {}
                }
            }
            choices = unfinished;
        }
        let reason = "no plan was found, neither by letting the running actions finish nor by their bail-outs";
        Ok(if choices.is_empty() { Outcome::GaveUp(reason.into()) } else { Outcome::Stopped(Stop::Work) }.into())
    }

    fn with_exits(
        &mut self,
        planner: &mut Planner,
        checked: &Checked,
        exits: &[Exit],
        budget: &Budget,
    ) -> Result<Found, Error> {
        let max_distance = self.options.max_distance.map(|most| most.checked_sub(exits.len()));
        if max_distance == Some(None) {
            return Ok(Outcome::GaveUp(String::new()).into());
        }
        let options = RepairOptions { max_distance: max_distance.flatten(), ..self.options.clone() };
        let mut job = Job { options: &options, budget, statistics: self.statistics.clone(), ..*self };
        let found =
            if exits.is_empty() { job.within_constraints(planner, checked) } else { job.after_exits(planner, exits) };
        self.statistics = job.statistics;
        found
    }

    /// Starts the bail-outs now, and mends the plan from just after that.
    fn after_exits(&mut self, planner: &Planner, exits: &[Exit]) -> Result<Found, Error> {
        let (mut now, epsilon) = (planner.problem().clone(), planner.settings().epsilon);
        let interrupted: Vec<Step> = exits.iter().map(|exit| now.running_step(exit.0)).collect();
        now.interrupt(&interrupted);
        let first: Plan = exits.iter().filter_map(|exit| now.at_once(exit.1, epsilon)).collect();
        let (mut later, failed) = (now.clone(), || Ok(Outcome::GaveUp(String::new()).into()));
        if self
            .options
            .permitted(&now)?
            .advance_to(&first, epsilon)
            .and_then(|_| later.advance_to(&first, epsilon))
            .is_err()
        {
            return failed();
        }
        let mut later = planner.twin(later);
        let found = match self.check(&later) {
            Ok(checked) => self.within_constraints(&mut later, &checked)?,
            Err(stop) => Outcome::Stopped(stop).into(),
        };
        let Some(rest) = found.outcome.solution() else { return Ok(found) };
        let plan = first.steps.into_iter().chain(rest.plan.steps.iter().map(|step| delayed(step, epsilon))).collect();
        match certify(&now, &plan, epsilon)? {
            Outcome::Solved(solution) if !self.is_affordable(&now, &solution) => failed(),
            outcome => Ok(Found { outcome, minimal: false, interrupted }),
        }
    }
}

/// The sets of exits to try, the smallest first. An action whose invariant is already false has to be left.
fn choices<'a>(exits: &[Exit<'a>], checked: &Checked) -> Vec<Vec<Exit<'a>>> {
    let is_doomed = |exit: &Exit| {
        let mut own = checked.flaws.iter().filter(|flaw| flaw.0.actor == Actor::Running(exit.0));
        own.any(|flaw| flaw.kind() == FlawKind::Invariant && flaw.time() == Some(0.0))
    };
    // Of several exits from one action, the first counts.
    let one_each = |exits: &mut dyn Iterator<Item = Exit<'a>>| {
        let mut exits: Vec<Exit> = exits.collect();
        exits.sort_by_key(|exit| exit.0);
        exits.dedup_by_key(|exit| exit.0);
        exits
    };
    let forced = || exits.iter().copied().filter(is_doomed);
    let one_more = exits.iter().map(|&exit| one_each(&mut [exit].into_iter().chain(forced())));
    let mut choices = Vec::new();
    for choice in [one_each(&mut forced())].into_iter().chain(one_more).chain([one_each(&mut exits.iter().copied())]) {
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    choices
}
