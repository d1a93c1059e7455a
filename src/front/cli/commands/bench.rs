//! `replan bench`.

use crate::base::{Error, bail, counted};
use crate::front::bench::experiment::Options;
use crate::front::bench::report::Report;
use crate::front::bench::store::Store;
use crate::front::bench::{report, run, worker};
use crate::front::cli::output::Format;
use crate::front::cli::{Answer, Reading, output};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan bench benchmarks/ --out results
  replan bench tasks.tsv --out coverage --mode solve --planner 'ff=ff -o {domain} -f {problem}'
  replan bench --out results --methods 'near=repair --max-distance 4' --planner kairos
  replan bench --out results --report-only --baseline steered --colour disruption
  replan bench experiment.toml --out results --slurm --sbatch=--partition=short

After an interruption, the same command resumes. Methods, disruptions and tasks that a folder lacks are added to it.")]
pub(in crate::front::cli) struct Args {
    /// The folder for cases, rows and reports
    #[arg(long, value_name = "FOLDER", required_unless_present = "worker")]
    out: Option<PathBuf>,
    /// Runs at a time [default: all cores, divided by --threads]
    #[arg(long, short, value_name = "N", conflicts_with = "slurm")]
    jobs: Option<NonZeroUsize>,
    /// Submit the runs as a Slurm job array, and wait for them
    #[arg(long)]
    slurm: bool,
    /// An option for sbatch, as in --sbatch=--partition=short
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Run nothing: report on the rows that the folder holds so far
    #[arg(long, conflicts_with_all = ["slurm", "jobs"])]
    report_only: bool,
    /// How to print the summary
    #[arg(long, default_value = "text")]
    format: Format,
    /// Print no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    experiment: Options,
    /// Carry out one run, for the runner
    #[arg(long, hide = true)]
    worker: Option<String>,
    /// Carry out these tasks, as an element of a job array
    #[arg(long, hide = true, value_delimiter = ',')]
    share: Vec<usize>,
}

impl Args {
    pub(super) fn run(self, reading: Reading) -> Result<Answer, Error> {
        let out = self.out.clone().unwrap_or_default();
        if let Some(job) = &self.worker {
            return output::print_line(worker::serve(job)?).map(|()| Answer::Yes);
        } else if !self.share.is_empty() {
            return run::run_share(&Store::open(&out)?, &self.share).map(|()| Answer::Yes);
        }
        let (store, report, answer) = if self.report_only { self.open(&out)? } else { self.measure(&out, reading)? };
        let summary = report.write(&store)?;
        match self.format {
            Format::Text => output::print(&summary.to_string())?,
            Format::Json => output::print_json(&summary)?,
        }
        self.say(&format!("report: {}", out.join(report::PAGE).display()));
        Ok(answer)
    }

    fn open(&self, out: &Path) -> Result<(Store, Report, Answer), Error> {
        let mut options = self.experiment.clone();
        let presentation = options.take_presentation();
        if !options.is_empty() {
            bail!(
                InvalidValue,
                "--report-only takes the experiment from its folder: give only --out and the report's options"
            );
        }
        let store = Store::open(out)?;
        let (report, warnings) = Report::new(presentation, &[&store.experiment])?;
        output::report(&warnings);
        Ok((store, report, Answer::Yes))
    }

    fn measure(&self, out: &Path, reading: Reading) -> Result<(Store, Report, Answer), Error> {
        let mut options = self.experiment.clone();
        options.lenient = reading.lenient;
        let (mut options, earlier) = (options.with_file()?, Store::peek(out)?);
        let presentation = options.take_presentation();
        let (experiment, warnings) = options.experiment(out, earlier.as_ref())?;
        output::report(&warnings);
        let (report, warnings) = Report::new(presentation, &Vec::from_iter(earlier.iter().chain([&experiment])))?;
        output::report(&warnings);
        drop(earlier);
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = self.jobs.map_or((cores / experiment.limits.threads).max(1), NonZeroUsize::get);
        let (store, journal) = Store::claim(out, experiment)?;
        let resumed = if journal.rows() > 0 {
            format!(", resuming after {}", counted(journal.rows(), "run"))
        } else {
            String::new()
        };
        self.say(&format!("tasks: {}{resumed}", store.experiment.tasks.len()));
        let bar = run::progress_bar(!self.quiet);
        let unfinished = match self.slurm {
            true => run::submit(&store, journal, &self.sbatch, &bar, &|text| self.say(text)),
            false => run::run_here(&store, journal, jobs, &bar).map(|()| 0),
        };
        bar.finish_and_clear();
        match unfinished? {
            0 => Ok((store, report, Answer::Yes)),
            tasks => {
                let (logs, tasks) = (out.join("slurm"), counted(tasks, "task"));
                output::remark(&format!("no answer: the jobs of {tasks} keep failing; see {}", logs.display()));
                Ok((store, report, Answer::Unknown))
            }
        }
    }

    fn say(&self, text: &str) {
        if !self.quiet {
            output::remark(text);
        }
    }
}
