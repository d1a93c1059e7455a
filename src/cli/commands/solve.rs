//! `replan solve`.

use crate::base::Error;
use crate::cli::planning::{PlanFormat, Planning};
use crate::cli::progress::ProgressLine;
use crate::cli::{Answer, input, output};
use crate::planner::{Options, Planner, Progress, Quality};
use crate::policy::Rules;
use crate::wire::SolveDocument;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  replan solve domain.pddl problem.pddl
  replan solve domain.pddl problem.pddl --optimal --format json
  replan solve domain.pddl problem.pddl --anytime --time-limit 30 --plan-file best.plan";

/// Find a plan for a classical, numeric or durative problem
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The domain file, or - for standard input
    domain: PathBuf,
    /// The problem file, or - for standard input
    problem: PathBuf,
    /// Return only a plan that is proved best
    #[arg(long, conflicts_with = "anytime")]
    optimal: bool,
    /// Keep improving the plan until a limit or an interrupt, and then return the best
    #[arg(long)]
    anytime: bool,
    /// Plan within the prohibitions and budgets of this rules file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    planning: Planning,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let (started, planning) = (Instant::now(), &self.planning);
        let budget = planning.limits.budget();
        planning.check_plan_file(&[&self.domain, &self.problem].into_iter().chain(&self.rules).collect::<Vec<_>>())?;
        let quality = match (self.optimal, self.anytime) {
            (true, _) => Quality::Optimal,
            (_, true) => Quality::Anytime,
            _ => Quality::First,
        };
        let problem = input::read_problem(&self.domain, &self.problem)?;
        let rules = self.rules.as_ref().map(|path| Rules::parse(&input::read_source(path, "rules")?)).transpose()?;
        let (problem, unruled) = match rules {
            Some(rules) => (rules.constrain(&problem)?, Some(problem)),
            None => (problem, None),
        };
        let mut planner = Planner::with_options(problem, Options { quality, ..planning.options() });
        let line = ProgressLine::new(!planning.is_quiet());
        let outcome = planner.solve_observed(&budget, &|progress| {
            line.show(progress);
            if let Progress::Improved(solution) = progress {
                // The last plan is saved again below, where a failure is reported.
                let _ = planning.save(solution);
            }
        })?;
        drop(line);
        let saved = outcome.solution().map_or(Ok(()), |solution| planning.save(solution));
        if planning.format != PlanFormat::Json {
            planning.print_text(&outcome, started)?;
        } else if saved.is_ok() {
            output::print_json(&SolveDocument::new(
                unruled.as_ref().unwrap_or(planner.problem()),
                &outcome,
                planner.statistics(),
                planning.epsilon,
            )?)?;
        }
        saved?;
        let answer = planning.conclude(&outcome, planner.statistics());
        // The process is about to end, and freeing a large grounding takes time.
        std::mem::forget(planner);
        Ok(answer)
    }
}
