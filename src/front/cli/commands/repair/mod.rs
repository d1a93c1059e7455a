//! `replan repair`.

mod flags;
mod saving;
mod text;

use crate::base::{Budget, Error};
use crate::check::causal::own_steps;
use crate::engine::planner::Planner;
use crate::engine::repair::{Comparison, Repair, RepairObjective, RepairOptions};
use crate::front::cli::planning::{PlanFormat, Planning};
use crate::front::cli::{Answer, Input, Reading, guard, output};
use crate::front::wire::{Changes, Clock, RepairDocument, repair_csv, resume_problem};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use flags::{Constraints, Rest, Situation};
use saving::ProblemFile;
use std::path::PathBuf;

/// Mend a plan that the world has broken, changing as little as possible
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan repair domain.pddl now.pddl remaining.plan
  replan repair domain.pddl problem.pddl old.plan \\
      --executed 3 --false '(road mill school)' --compare
  replan repair domain.pddl problem.pddl old.plan \\
      --at 12.5 --changes changes.json --min-distance")]
pub(in crate::front::cli) struct Args {
    /// The domain file, or - for standard input
    domain: PathBuf,
    /// The world as it is now; with --executed or --at, as it was when the plan began
    problem: PathBuf,
    /// The steps not yet run; with --executed or --at, the whole plan
    old_plan: PathBuf,
    /// What to minimise
    #[arg(long, value_enum, default_value_t = Aim::Distance)]
    objective: Aim,
    /// Prove the distance least, or at a limit return the best so far
    #[arg(long)]
    min_distance: bool,
    /// Keep old steps that the change has left without a purpose, for a smaller distance
    #[arg(long)]
    keep_idle: bool,
    /// Also plan from scratch, and say which plan to take
    #[arg(long)]
    compare: bool,
    /// For --compare: what adding or removing a step costs [default: a quarter of an average step]
    #[arg(long, value_name = "COST", allow_negative_numbers = true)]
    change_cost: Option<f64>,
    /// Obey the prohibitions and budgets of this rules file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Also write the changed world to this file, as a problem that the repair solves
    #[arg(long, value_name = "FILE", value_parser = output::file_name())]
    problem_file: Option<PathBuf>,
    #[command(flatten)]
    planning: Planning,
    #[command(flatten)]
    situation: Situation,
    #[command(flatten)]
    constraints: Constraints,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Aim {
    /// The fewest changes, and then the best metric
    Distance,
    /// The metric, plus a price on each change and each shifted start
    Balanced,
}

struct Prepared {
    planner: Planner,
    /// For `--problem-file`: the world as it is now, without the rules.
    changed: Option<Problem>,
    rest: Rest,
    options: RepairOptions,
}

impl Args {
    pub(super) fn run(self, reading: Reading) -> Result<Answer, Error> {
        let planning = &self.planning;
        guard::answer_in_json_with(RepairDocument::stopped);
        let budget =
            if self.min_distance { planning.limits.budget_with_time_to_answer() } else { planning.limits.budget() };
        // The repair may replace OLD_PLAN.
        let inputs = [&self.domain, &self.problem].into_iter().chain(&self.rules).chain(&self.situation.changes);
        planning.check_plan_file(inputs.clone())?;
        if let Some(path) = &self.problem_file {
            saving::guard(path, inputs.chain([&self.old_plan]), planning.plan_file.as_deref())?;
        }
        let input = reading.within(&budget);
        let (mut problem, source) = input.problem_and_source(&self.domain, &self.problem)?;
        let (whole, original) = (input.plan(&self.old_plan)?, self.problem_file.as_ref().map(|_| problem.clone()));
        resume_problem(&mut problem, &source)?;
        let Prepared { mut planner, changed, rest, options } = self.prepare(&input, problem, &whole, &budget)?;
        let mut comparison = self.compare.then(|| planner.compare(&rest.plan, &options, &budget)).transpose()?;
        let mut repair = match &comparison {
            Some(comparison) => comparison.repair.result.clone(),
            None => planner.repair(&rest.plan, &options, &budget)?,
        };
        let file = self.problem_file.as_deref().zip(original.as_ref().zip(changed.as_ref()));
        let file = file.map(|(path, (original, changed))| {
            ProblemFile::new(path, original, changed, &repair, planning.epsilon, &budget)
        });
        // From here on, times and numbers are those that the user knows.
        let clock = Clock::of(planner.problem());
        let sides = comparison.iter_mut().flat_map(|it| [&mut it.repair.result, &mut it.scratch.result]);
        for result in sides.chain([&mut repair]) {
            rest.renumber(result);
            clock.repair(result);
        }
        let answer = self.report(planner.problem(), &whole, &repair, comparison.as_ref(), file, &budget);
        // The process is about to end, and freeing a large grounding takes time.
        std::mem::forget(planner);
        answer
    }

    /// Brings the problem to the world as it is now, under the rules, and fits the options to it.
    fn prepare(&self, input: &Input, mut problem: Problem, whole: &Plan, budget: &Budget) -> Result<Prepared, Error> {
        let rules = input.rules(self.rules.as_deref())?;
        let (mut changes, original) = (self.situation.changes(input)?, rules.as_ref().map(|_| problem.clone()));
        let rest = self.situation.advance(&mut problem, whole, self.planning.epsilon, budget)?;
        let mut options = self.constraints.options(whole, &rest)?;
        (options.min_distance, options.keep_idle, options.change_cost) =
            (self.min_distance, self.keep_idle, self.change_cost);
        if self.objective == Aim::Balanced {
            options.objective = RepairObjective::Balanced;
        }
        let mut planner = Planner::with_options(problem, self.planning.options());
        let is_changed = changes != Changes::default();
        let (objects, actions) = (std::mem::take(&mut changes.remove_objects), std::mem::take(&mut changes.withdraw));
        if is_changed {
            let (own, is_valid) = own_steps(planner.problem(), &rest.plan, budget).map_err(Error::Stopped)?;
            options.own = (is_valid && self.objective == Aim::Distance).then_some(own);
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
        Ok(Prepared { planner, changed, rest, options })
    }

    fn report(
        &self,
        problem: &Problem,
        old: &Plan,
        repair: &Repair,
        comparison: Option<&Comparison>,
        file: Option<Result<ProblemFile, Error>>,
        budget: &Budget,
    ) -> Result<Answer, Error> {
        let (planning, now, problem) = (&self.planning, problem.now(), &*problem.on_clock());
        // If the problem cannot be written, the plan is not either, so that the two files agree.
        let saved = file.transpose().and_then(|file| {
            file.iter().try_for_each(ProblemFile::write)?;
            repair.outcome.solution().map_or(Ok(()), |solution| planning.save(solution))
        });
        if planning.format != PlanFormat::Json {
            // The readers of CSV and of POPF's format allow nothing beside the plan.
            let comment = |lines: Vec<String>| match planning.format {
                PlanFormat::Ipc if repair.outcome.solution().is_some() => {
                    output::print(&lines.iter().map(|line| format!("; {line}\n")).collect::<String>())
                }
                _ => {
                    lines.iter().for_each(|line| output::remark(line));
                    Ok(())
                }
            };
            comment(text::breaks(repair))?;
            if planning.format == PlanFormat::Csv && repair.outcome.solution().is_some() {
                output::print(&repair_csv(problem, old, repair))?;
            } else {
                planning.print_plan(&repair.world(problem), &repair.outcome, budget)?;
            }
            let table = comparison.map(text::comparison).unwrap_or_default();
            comment([text::changes(old, repair, self.min_distance), table].concat())?;
        } else if saved.is_ok() {
            let document = RepairDocument::new(problem, old, repair, planning.epsilon, budget)?;
            let (answer, comparison) = (document.answer.at(now), comparison.map(Into::into));
            output::print_json(&RepairDocument { answer, comparison, ..document })?;
        }
        saved?;
        Ok(planning.conclude(&repair.outcome, &repair.statistics))
    }
}
