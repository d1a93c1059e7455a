//! `replan check`.

use crate::base::{Error, counted};
use crate::front::cli::limits::Bounds;
use crate::front::cli::output::Format;
use crate::front::cli::{Answer, Reading, output};
use crate::front::wire;
use crate::pddl::model::Problem;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan check domain.pddl
  replan check domain.pddl problem.pddl --format json")]
pub(in crate::front::cli) struct Args {
    /// The domain file, or - for standard input
    domain: PathBuf,
    /// The problem file; without one, the domain is checked alone
    problem: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    bounds: Bounds,
}

impl Args {
    pub(super) fn run(self, reading: Reading) -> Result<Answer, Error> {
        // The guard that this starts enforces the limits.
        let problem = reading.within(&self.bounds.budget()).parse_quietly(&self.domain, self.problem.as_deref())?;
        let findings = if self.problem.is_some() { problem.lint() } else { problem.lint_domain() };
        let warnings = [problem.warnings(), &findings].concat();
        output::report(&warnings);
        match self.format {
            Format::Text => output::print(&self.summary(&problem, warnings.len()))?,
            Format::Json => output::print_json(&serde_json::json!({
                "version": wire::VERSION,
                "status": "ok",
                "domain": problem.model.domain_name,
                "problem": self.problem.is_some().then_some(&problem.name),
                "requirements": problem.requirement_flags().collect::<Vec<_>>(),
                "diagnostics": warnings.iter().map(wire::diagnostic).collect::<Vec<_>>(),
            }))?,
        }
        Ok(Answer::Yes)
    }

    fn summary(&self, problem: &Problem, warnings: usize) -> String {
        let (model, world) = (&problem.model, &problem.world);
        let (actions, predicates) =
            (counted(model.actions.len(), "action"), counted(model.predicates.len(), "predicate"));
        let mut text = format!("domain {}: {actions}, {predicates}\n", model.domain_name);
        if self.problem.is_some() {
            let (objects, facts) = (counted(model.objects.len(), "object"), counted(world.facts.len(), "fact"));
            text +=
                &format!("problem {}: {objects}, {facts}, {}\n", problem.name, counted(world.values.len(), "value"));
        }
        text + &if warnings == 0 { "ok\n".to_owned() } else { format!("ok, with {}\n", counted(warnings, "warning")) }
    }
}
