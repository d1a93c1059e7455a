//! The child process that carries out one run.

mod cases;
mod episode;
mod job;
mod judge;
mod methods;
mod outside;
mod stopwatch;

pub(super) use cases::case_files;
pub(super) use job::{Job, Work};
pub(super) use judge::spent;

use super::experiment::{Approach, Competitor};
use super::row::{Measure, Status};
use super::{files, json, system};
use crate::base::{Error, ErrorKind};
use job::{Outputs, megabytes};

/// The plan that a task's cases disrupt, in the task's folder.
pub(super) const INITIAL_PLAN: &str = "initial.plan";

/// Carries out a job given as JSON, and returns the measure as JSON. An error is a fault of the machine, not of the run.
pub(crate) fn serve(job: &str) -> Result<String, Error> {
    let job: Job = serde_json::from_str(job)
        .map_err(|cause| Error::input(ErrorKind::Syntax, format!("this is not a job: {cause}")))?;
    die_with_runner();
    system::limit_memory(job.limits.bytes())
        .map_err(|cause| Error::input(ErrorKind::Io, format!("cannot limit memory: {cause}")))?;
    let mut outputs = Outputs::new();
    let mut measure = match job.run(&mut outputs) {
        Ok(measure) => measure,
        Err(error) if error.kind() == ErrorKind::Io => return Err(error),
        Err(error @ Error::Input(_)) => Measure::of_error(Status::BadInput, &error),
        Err(error) => Measure::of_error(Status::Crashed, &error),
    };
    drop(DYING.lock());
    measure.peak_memory_mb.get_or_insert_with(|| megabytes(system::own_peak_bytes()));
    outputs.iter().try_for_each(|(path, text)| files::write(path, text))?;
    Ok(json::write(&measure))
}

/// Held while the worker kills what it has started. The death of a planner ends the job, which must not exit midway.
static DYING: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// The runner holds the other end of standard input, which therefore ends however the runner does.
fn die_with_runner() {
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        let _dying = DYING.lock();
        system::kill_followers(std::process::id());
        system::kill_group(std::process::id());
    });
}

impl Job {
    fn run(&self, outputs: &mut Outputs) -> Result<Measure, Error> {
        let (mut measure, plan) = match &self.work {
            Work::Disrupt(case, task) => return cases::make(self, *case, task, outputs),
            Work::Initial => methods::initial(self)?,
            Work::Method(Competitor::Own(method)) => match method.approach {
                Approach::Repair => methods::repair(self, method)?,
                Approach::Scratch => methods::scratch(self, method)?,
                Approach::Steered => methods::steered(self, method)?,
                Approach::DstarLite => methods::dstar_lite(self, method)?,
                Approach::Event | Approach::EveryStep | Approach::EveryFifth | Approach::Never => {
                    episode::run(self, method)?
                }
            },
            Work::Method(Competitor::Outside(planner)) => outside::run(self, planner)?,
        };
        if let Some(text) = plan.map(|plan| plan.to_string()) {
            let name = if let Work::Method(method) = &self.work {
                format!("{}.plan", method.name())
            } else {
                INITIAL_PLAN.into()
            };
            measure.plan_sha256 = Some(files::sha256(&text));
            outputs.push((self.folder.join(name), text));
        }
        Ok(measure)
    }
}
