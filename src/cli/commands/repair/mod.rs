//! `replan repair`.

mod flags;
mod text;

use super::plan_input::read_plan;
use crate::base::Error;
use crate::cli::planning::{PlanFormat, Planning};
use crate::cli::{Answer, input, output};
use crate::plan::Plan;
use crate::planner::Planner;
use crate::policy::Rules;
use crate::repair::{Comparison, Repair};
use crate::wire::RepairDocument;
use flags::{Constraints, Situation};
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  replan repair domain.pddl now.pddl remaining.plan
  replan repair domain.pddl problem.pddl old.plan \\
      --executed 3 --false '(road mill school)' --compare
  replan repair domain.pddl problem.pddl old.plan \\
      --at 12.5 --changes changes.json --min-distance";

/// Mend a plan that the world has broken, changing as little as possible
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The domain file, or - for standard input
    domain: PathBuf,
    /// The world as it is now; with --executed or --at, as it was when the plan began
    problem: PathBuf,
    /// The steps not yet run; with --executed or --at, the whole plan
    old_plan: PathBuf,
    /// Prove the distance least, or at a limit return the best so far
    #[arg(long)]
    min_distance: bool,
    /// Keep old steps that no longer serve the goal, for a smaller distance
    #[arg(long)]
    keep_idle: bool,
    /// Also plan from scratch, and say which plan to take
    #[arg(long)]
    compare: bool,
    /// For --compare: what adding or removing a step costs [default: a quarter of an average step]
    #[arg(long, value_name = "COST", requires = "compare", allow_negative_numbers = true)]
    change_cost: Option<f64>,
    /// Obey the prohibitions and budgets of this rules file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    planning: Planning,
    #[command(flatten)]
    situation: Situation,
    #[command(flatten)]
    constraints: Constraints,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let (started, planning) = (Instant::now(), &self.planning);
        let budget =
            if self.min_distance { planning.limits.budget_with_time_to_answer() } else { planning.limits.budget() };
        let inputs =
            [&self.domain, &self.problem, &self.old_plan].into_iter().chain(&self.rules).chain(&self.situation.changes);
        planning.check_plan_file(&inputs.collect::<Vec<_>>())?;
        let (mut problem, whole) = (input::read_problem(&self.domain, &self.problem)?, read_plan(&self.old_plan)?);
        let mut options = self.constraints.options(&whole)?;
        (options.min_distance, options.keep_idle, options.change_cost) =
            (self.min_distance, self.keep_idle, self.change_cost);
        let old = self.situation.bring_about(&mut problem, whole, &mut options)?;
        let ruled =
            self.rules.as_ref().map(|path| Rules::parse(&input::read_source(path, "rules")?)?.constrain(&problem));
        let mut planner = Planner::with_options(ruled.transpose()?.unwrap_or(problem), planning.options());
        let answer = if self.compare {
            let comparison = planner.compare(&old, &options, &budget)?;
            self.report(&planner, &old, &comparison.repair.result, Some(&comparison), started)
        } else {
            let repair = planner.repair(&old, &options, &budget)?;
            self.report(&planner, &old, &repair, None, started)
        };
        // The process is about to end, and freeing a large grounding takes time.
        std::mem::forget(planner);
        answer
    }

    fn report(
        &self,
        planner: &Planner,
        old: &Plan,
        repair: &Repair,
        comparison: Option<&Comparison>,
        started: Instant,
    ) -> Result<Answer, Error> {
        let (planning, problem) = (&self.planning, planner.problem());
        let saved = repair.outcome.solution().map_or(Ok(()), |solution| planning.save(solution));
        if planning.format != PlanFormat::Json {
            // The readers of POPF's format allow nothing beside the plan.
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
            planning.print_text(&repair.outcome, started)?;
            let table = comparison.map(text::comparison).unwrap_or_default();
            comment([text::changes(old, repair, self.min_distance), table].concat())?;
        } else if saved.is_ok() {
            output::print_json(&match comparison {
                Some(comparison) => RepairDocument::compared(problem, old, comparison, planning.epsilon)?,
                None => RepairDocument::new(problem, old, repair, planning.epsilon)?,
            })?;
        }
        saved?;
        Ok(planning.conclude(&repair.outcome, &repair.statistics))
    }
}
