//! What the commands that print a plan have in common.

use super::limits::Limits;
use super::{Answer, output};
use crate::base::{Budget, Decimal, Diagnostic, Error, bail, counted};
use crate::check::validate::ValidationOptions;
use crate::engine::planner::{Options, Outcome, Search, Solution, Statistics};
use crate::front::{files, wire};
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum PlanFormat {
    /// One step a line, as in the planning competitions
    Ipc,
    /// One JSON document with the steps and their causal links
    Json,
    /// As POPF prints it, for ROSPlan and PlanSys2; implies --quiet
    Popf,
    /// A schedule for a spreadsheet
    Csv,
    /// One page with the old and the new schedule
    Html,
}

impl PlanFormat {
    /// Parses the formats that need no old plan.
    pub(super) fn of_one_plan() -> impl TypedValueParser<Value = Self> {
        let formats = Self::value_variants().iter().filter(|&&format| format != Self::Html);
        PossibleValuesParser::new(formats.filter_map(Self::to_possible_value))
            .try_map(|name| Self::from_str(&name, false))
    }
}

/// Parses `TEXT=NUMBER`. The text may have an `=` of its own.
pub(super) fn with_number(expected: &'static str) -> impl Fn(&str) -> Result<(String, f64), String> + Clone {
    move |text| {
        let parsed =
            text.rsplit_once('=').and_then(|(left, number)| Some((left.to_owned(), number.trim().parse().ok()?)));
        parsed.ok_or_else(|| format!("expected {expected}"))
    }
}

pub(super) fn search_names() -> impl TypedValueParser<Value = Search> {
    let value = |search: &Search| {
        let caveat = if search.is_complete() { "" } else { "; may give up" };
        PossibleValue::new(search.name()).help(format!("{}{caveat}", search.description()))
    };
    PossibleValuesParser::new(Search::ALL.iter().map(value)).try_map(|name| name.parse::<Search>())
}

#[derive(clap::Args, Debug)]
pub(super) struct Planning {
    /// The search to run
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = search_names())]
    search: Search,
    /// The time between events that interfere, in a temporal plan
    #[arg(long, value_name = "TIME", default_value_t = Options::default().epsilon, allow_negative_numbers = true)]
    pub(super) epsilon: f64,
    /// If not every goal can be met, meet as many as can be, and name the others
    #[arg(long)]
    pub(super) partial: bool,
    /// For --partial: what meeting a goal counts for, as in '(delivered o1)=5'; the others count 1
    #[arg(long, value_name = "GOAL=WEIGHT", requires = "partial")]
    #[arg(value_parser = with_number("a goal and its weight, such as `(delivered o1)=5`"))]
    priority: Vec<(String, f64)>,
    /// The least time between events that depend on each other
    #[arg(long, value_name = "TIME", default_value_t = 0.0, allow_negative_numbers = true)]
    margin: f64,
    /// The least time between a step and the edges of its windows
    #[arg(long, value_name = "TIME", default_value_t = 0.0, allow_negative_numbers = true)]
    window_margin: f64,
    /// Also write the plan to this file, in the competition format
    #[arg(long, value_name = "FILE", value_parser = output::file_name())]
    pub(super) plan_file: Option<PathBuf>,
    /// How to print the answer
    #[arg(long, default_value = "ipc")]
    pub(super) format: PlanFormat,
    /// Print no progress and no statistics
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    pub(super) limits: Limits,
    #[arg(skip = Instant::now())]
    started: Instant,
}

impl Planning {
    /// The readers of POPF's output may get standard error too, and would take the statistics for steps.
    pub(super) fn is_quiet(&self) -> bool {
        self.quiet || self.format == PlanFormat::Popf
    }

    pub(super) fn options(&self) -> Options {
        Options {
            search: self.search,
            threads: self.limits.threads(),
            seed: self.limits.seed,
            epsilon: self.epsilon,
            partial: self.partial,
            priorities: self.priority.clone(),
            margin: self.margin,
            window_margin: self.window_margin,
            ..Options::default()
        }
    }

    /// Refuses a plan file that is one of the inputs or cannot be written, before any time is spent.
    pub(super) fn check_plan_file(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
        let Some(path) = &self.plan_file else { return Ok(()) };
        output::guard(inputs, &[("the plan", path)])?;
        // As when `solve domain.pddl p*.pddl` matches two problems.
        if defines(path, "domain") || defines(path, "problem") {
            bail!(Io, "cannot write the plan to `{}`: it holds a domain or a problem", path.display());
        }
        Ok(())
    }

    pub(super) fn save(&self, solution: &Solution) -> Result<(), Error> {
        self.plan_file.iter().try_for_each(|path| output::write_atomically(path, &competition_text(solution)))
    }

    /// Prints the plan, if there is one, in a format other than JSON.
    pub(super) fn print_plan(&self, problem: &Problem, outcome: &Outcome, budget: &Budget) -> Result<(), Error> {
        let Some(solution) = outcome.solution() else { return Ok(()) };
        let (text, warning) = self.plan_text(&solution.problem(problem), solution, budget);
        output::report(warning.as_slice());
        output::print(&text)?;
        print_alternatives(solution)
    }

    /// The formats without comments could not say that it is not the answer.
    pub(super) fn print_unproved(&self, best: &Solution) -> Result<(), Error> {
        if self.format != PlanFormat::Ipc {
            return Ok(());
        }
        let heading = if best.optimal {
            "the search ended before it had all the plans, and these are the cheapest"
        } else {
            "the search ended without a proof, and this is the best plan found"
        };
        output::print(&format!("; {heading}\n{}", competition_text(best)))?;
        print_alternatives(best)
    }

    /// The plan in a format other than JSON, with a warning if ROSPlan may misread it. It must be valid for `problem`.
    pub(super) fn plan_text(
        &self,
        problem: &Problem,
        solution: &Solution,
        budget: &Budget,
    ) -> (String, Option<Diagnostic>) {
        match self.format {
            PlanFormat::Popf => {}
            PlanFormat::Csv => return (wire::schedule_csv(problem, &solution.plan), None),
            PlanFormat::Ipc | PlanFormat::Json | PlanFormat::Html => return (competition_text(solution), None),
        }
        let print = |plan: &Plan| plan.to_popf(self.started.elapsed().as_secs_f64());
        let options = ValidationOptions::with_epsilon(self.epsilon);
        let cause = match problem.space_out(&solution.plan, &options, &budget.with_grace()) {
            Ok(Some(spaced)) => return (print(&spaced), None),
            Ok(None) => "the task leaves no room for one".to_owned(),
            Err(error) => error.to_string(),
        };
        let message = format!("dependent steps may have no gap between them, and ROSPlan may misorder them: {cause}");
        (print(&solution.plan), Some(Diagnostic::warning(message)))
    }

    /// Says on standard error how it went.
    pub(super) fn conclude(&self, outcome: &Outcome, statistics: &Statistics) -> Answer {
        // These formats have no place for comments.
        if matches!(self.format, PlanFormat::Csv | PlanFormat::Popf) {
            outcome.solution().into_iter().flat_map(wire::dropped_lines).for_each(|line| output::remark(&line));
        }
        let answer = Answer::of(outcome);
        let verdict = match outcome {
            Outcome::Solved(it) if !it.dropped.is_empty() => {
                let (steps, goals) = (counted(it.plan.steps().len(), "step"), counted(it.dropped.len(), "goal"));
                format!("partial: {steps}, {goals} dropped")
            }
            Outcome::Solved(it) => format!("solved: {}", counted(it.plan.steps().len(), "step")),
            Outcome::Unsolvable(reason) => format!("unsolvable: {reason}"),
            Outcome::GaveUp(reason) => format!("no answer: {reason}"),
            Outcome::Stopped(stop) => format!("no answer: {stop}"),
        };
        if !self.is_quiet() || answer != Answer::Yes {
            output::remark(&verdict);
        }
        if !self.is_quiet() {
            wire::learnt_line(statistics).iter().for_each(|line| output::remark(line));
            let Statistics { grounding_time, search_time, facts, operators, expanded, .. } = statistics;
            let search = statistics.search.filter(|name| !name.is_empty());
            let search = search.map(|name| format!(", by {name}")).unwrap_or_default();
            output::remark(&format!(
                "grounding {grounding_time:.1?} ({facts} facts, {operators} operators), search {search_time:.1?} ({expanded} states{search})"
            ));
        }
        answer
    }
}

fn print_alternatives(best: &Solution) -> Result<(), Error> {
    let print = |(number, other)| output::print(&format!("\n; plan {number}\n{}", competition_text(other)));
    (2..).zip(&best.alternatives).try_for_each(print)
}

/// Whether a file begins as a `domain` or a `problem` does.
pub(super) fn defines(path: &Path, what: &str) -> bool {
    // Opening a pipe would wait for a writer.
    let words = if path.is_file() { files::opening_words(path).unwrap_or_default() } else { Vec::new() };
    words.windows(2).any(|pair| pair == ["define", what])
}

fn competition_text(solution: &Solution) -> String {
    let cost = solution.cost.map(|cost| format!("; cost = {}\n", Decimal(cost)));
    // Readers of the cost line allow nothing after its number.
    let optimal = if solution.optimal { "; optimal\n" } else { "" };
    let makespan = solution.makespan.map(|makespan| format!("; makespan = {}\n", Decimal(makespan)));
    let dropped: String = wire::dropped_lines(solution).map(|line| format!("; {line}\n")).collect();
    format!("{}{}{}{optimal}{dropped}", solution.plan, cost.unwrap_or_default(), makespan.unwrap_or_default())
}
