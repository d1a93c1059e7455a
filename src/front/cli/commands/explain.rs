//! `replan explain`.

use super::plan_input::PlanArgs;
use crate::base::{Error, bail};
use crate::front::cli::{Answer, Reading, output};
use crate::front::report::{plan_dot, plan_html, plan_text};
use crate::front::wire::{Validation, explanation_json};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan explain domain.pddl problem.pddl plan.txt --after 3
  replan explain domain.pddl problem.pddl plan.txt --format html > plan.html")]
pub(in crate::front::cli) struct Args {
    #[command(flatten)]
    input: PlanArgs,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t = View::Text)]
    format: View,
    /// Show the footprint once this many steps have run
    #[arg(long, value_name = "N", default_value_t = 0)]
    after: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    Text,
    Json,
    Dot,
    Html,
}

impl Args {
    pub(super) fn run(self, reading: Reading) -> Result<Answer, Error> {
        let budget = self.input.bounds.budget();
        let (problem, plan) = self.input.read(&reading.within(&budget))?;
        if self.after > plan.steps().len() {
            let (after, last) = (self.after, plan.steps().len());
            bail!(InvalidValue, "`--after {after}` is past the end of the plan; the most is {last}");
        }
        let options = self.input.options();
        let Ok(causal) = problem.explain_with(&plan, &options, &budget)? else {
            let verdict = problem.validate_with(&plan, &options, &budget)?;
            match self.format {
                View::Text => output::print(&format!("{verdict}\n"))?,
                View::Json => output::print_json(&Validation::from(&verdict))?,
                View::Dot | View::Html => output::remark(&verdict.to_string()),
            }
            return Ok(Answer::No);
        };
        match self.format {
            View::Text => output::print(&plan_text(&causal, self.after)),
            View::Json => output::print_line(explanation_json(&causal, self.after)),
            View::Dot => output::print(&plan_dot(&causal)),
            View::Html => output::print(&plan_html(&causal, &format!("Plan for {}", problem.name), self.after)),
        }?;
        Ok(Answer::Yes)
    }
}
