//! What the rows say: a summary for the terminal, one HTML page, and a file for each figure and table.

mod best_known;
mod breakdown;
mod export;
mod latex;
mod page;
mod pair;
mod plot;
mod results;
mod scores;
mod statistics;
mod table;
mod tables;
mod version_1;

use super::experiment::{Clock, Colouring, Competitor, Experiment, Mode, Presentation};
use super::store::Store;
use super::{FORMAT_VERSION, counted, files};
use crate::base::{Diagnostic, Error, ErrorKind};
use best_known::BestKnown;
use results::Results;
use std::collections::BTreeSet;
use std::fmt;
use table::Table;

pub(crate) const PAGE: &str = "report.html";

/// A presentation that fits its experiment.
pub(crate) struct Report {
    baseline: Option<String>,
    colour: Colouring,
    best_known: BestKnown,
}

#[derive(serde::Serialize)]
pub(crate) struct Summary {
    version: u32,
    mode: Mode,
    tasks: usize,
    rows: usize,
    /// `None` once every run has a row.
    unfinished: Option<Unfinished>,
    /// The limits, in words.
    setting: String,
    /// What makes the comparisons unsound.
    warnings: Vec<String>,
    tables: Vec<Table>,
}

#[derive(serde::Serialize)]
struct Unfinished {
    /// At most: some cases may prove impossible.
    runs_left: usize,
    half_run_cases: usize,
}

impl Report {
    /// Finds faults before any time is spent on runs. The experiments are the parts of one. Also returns warnings.
    pub(crate) fn new(wishes: Presentation, parts: &[&Experiment]) -> Result<(Self, Vec<Diagnostic>), Error> {
        let names = BTreeSet::from_iter(parts.iter().flat_map(|it| &it.methods).map(Competitor::name));
        if let Some(unknown) = wishes.baseline.as_ref().filter(|name| !names.contains(name.as_str())) {
            let fault = Diagnostic::error(
                ErrorKind::UnknownName,
                format!("the baseline `{unknown}` is no method of the experiment"),
            );
            return Err(fault.with_help(format!("there are {}", Vec::from_iter(names).join(", "))).into());
        }
        let tasks = parts.iter().flat_map(|it| &it.tasks);
        let (best_known, warnings) =
            wishes.best_known.map(|path| BestKnown::read(&path, tasks)).transpose()?.unwrap_or_default();
        Ok((
            Self { baseline: wishes.baseline, colour: wishes.colour.unwrap_or(Colouring::Domain), best_known },
            warnings,
        ))
    }

    /// Writes the report's files into the experiment's folder.
    pub(crate) fn write(&self, store: &Store) -> Result<Summary, Error> {
        let ((mut rows, programs), experiment) = (store.records()?, &store.experiment);
        export::rows(store, &rows)?;
        version_1::fill_in_spent(store, &mut rows);
        let results = Results::new(experiment, &rows, self.baseline.as_deref(), &self.best_known);
        let (runs_left, half_run_cases) = (results.runs_left(), results.half_run);
        let summary = Summary {
            version: FORMAT_VERSION,
            mode: experiment.mode,
            tasks: experiment.tasks.len(),
            rows: rows.len(),
            unfinished: (runs_left > 0).then_some(Unfinished { runs_left, half_run_cases }),
            warnings: warnings(&results, &programs),
            setting: setting(experiment, programs) + version_1::caveat(&rows),
            tables: tables::all(&results),
        };
        let figures = plot::figures(&results, self.colour)?;
        export::figures_and_tables(&store.folder, &figures, &summary.tables)?;
        let page = page::render(&summary.extent(), summary.notices(), &summary.setting, &summary.tables, &figures);
        files::write(&store.folder.join(PAGE), &page)?;
        Ok(summary)
    }
}

fn warnings(results: &Results, programs: &BTreeSet<String>) -> Vec<String> {
    let mixed = "Mixed versions: the rows are from several versions of the program, so a ratio may compare those as well as \
                 the methods. For a fair one, run all in a new folder.";
    let is_idle = !results.contests.is_empty() && !results.methods.contains(&results.baseline);
    let idle = is_idle.then(|| format!("No ratios: the baseline `{}` applies to no case.", results.baseline));
    (programs.len() > 1).then(|| mixed.into()).into_iter().chain(idle).collect()
}

fn setting(Experiment { limits, replan, .. }: &Experiment, programs: BTreeSet<String>) -> String {
    let replan = if programs.is_empty() { replan.clone() } else { Vec::from_iter(programs).join(" and ") };
    let clock = if limits.clock == Clock::Cpu { "processor" } else { "wall-clock" };
    let work = limits.work_limit.map(|units| format!(", {units} units of work a search")).unwrap_or_default();
    let threads = counted(limits.threads, "thread");
    let (seed, time, memory) = (limits.seed, limits.time_limit, limits.memory_limit);
    format!("replan {replan}, seed {seed}; each run has {time} s of {clock} time, {memory} MB and {threads}{work}")
}

impl Summary {
    fn notices(&self) -> impl Iterator<Item = String> {
        self.unfinished.iter().map(ToString::to_string).chain(self.warnings.iter().cloned())
    }

    fn extent(&self) -> String {
        format!("{}, {}", counted(self.tasks, "task"), counted(self.rows, "run"))
    }
}

impl fmt::Display for Unfinished {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (runs, cases) = (counted(self.runs_left, "run"), counted(self.half_run_cases, "half-run case"));
        write!(out, "Unfinished: up to {runs} to go, and {cases} left out. The command that began it resumes it.")
    }
}

/// The tables that fit a terminal.
impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}; {}", self.extent(), self.setting)?;
        self.notices().try_for_each(|notice| writeln!(out, "{notice}"))?;
        self.tables.iter().filter(|table| !table.is_detail).try_for_each(|table| write!(out, "\n{table}"))
    }
}
