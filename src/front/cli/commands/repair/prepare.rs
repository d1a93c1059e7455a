//! From the files and the flags to a planner and its options.

use super::args::{Aim, Args};
use super::flags::Rest;
use crate::base::{Budget, Error};
use crate::check::causal::own_steps;
use crate::engine::planner::{Options, Planner, Quality};
use crate::engine::repair::{RepairObjective, RepairOptions};
use crate::front::cli::{Input, output};
use crate::front::wire::{Changes, Clock};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;

pub(super) struct Prepared {
    pub(super) planner: Planner,
    /// For `--problem-file`: the world as it is now, without the rules.
    pub(super) changed: Option<Problem>,
    pub(super) rest: Rest,
    pub(super) options: RepairOptions,
    /// Whether any changes were given.
    pub(super) is_changed: bool,
}

impl Args {
    /// Brings the problem to the world as it is now, under the rules, and fits the options to it.
    pub(super) fn prepare(
        &self,
        input: &Input,
        mut problem: Problem,
        whole: &Plan,
        budget: &Budget,
    ) -> Result<Prepared, Error> {
        let rules = input.rules(self.rules.as_deref())?;
        let (mut changes, original) = (self.situation.changes(input)?, rules.as_ref().map(|_| problem.clone()));
        let rest = self.situation.advance(&mut problem, whole, self.planning.epsilon, budget)?;
        let mut options = self.constraints.options(whole, &rest, problem.now())?;
        (options.min_distance, options.keep_idle) = (self.min_distance, self.keep_idle);
        (options.change_cost, options.shift_cost) = (self.change_cost, self.shift_cost);
        if self.objective == Aim::Balanced {
            options.objective = RepairObjective::Balanced;
        }
        let quality = if self.anytime { Quality::Anytime } else { Quality::First };
        let mut planner = Planner::with_options(problem, Options { quality, ..self.planning.options() });
        let is_changed = changes != Changes::default();
        let (objects, actions) = (std::mem::take(&mut changes.remove_objects), std::mem::take(&mut changes.withdraw));
        if is_changed && self.objective == Aim::Distance {
            let (own, is_valid) = own_steps(planner.problem(), &rest.plan, budget).map_err(Error::Stopped)?;
            options.own = is_valid.then_some(own);
        }
        if is_changed {
            changes.apply(planner.problem_mut())?;
        }
        // Rules may name what is about to go.
        rules.iter().try_for_each(|rules| rules.check(&planner.problem().model))?;
        if is_changed || !options.forbid.is_empty() || !options.bail_outs.is_empty() {
            output::report(&options.remove_from(planner.problem_mut(), &objects, changes.with_goals, &actions)?);
        }
        let changed = self.problem_file.as_ref().map(|_| planner.problem().clone());
        if planner.problem().now() != 0.0 {
            planner.problem_mut().put_metric_on_clock();
            options.max_cost = options.max_cost.map(|cost| Clock::of(planner.problem()).cost_from_now(cost));
        }
        if let Some((rules, original)) = rules.zip(original) {
            *planner.problem_mut() =
                rules.after(&original, whole.select(&rest.begun).steps())?.impose(planner.problem());
        }
        Ok(Prepared { planner, changed, rest, options, is_changed })
    }
}
