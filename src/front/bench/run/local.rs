//! Runs tasks in parallel on this machine, and saves each row as it finishes.

use super::agenda::Agenda;
use super::{child, timing};
use crate::base::{Error, ErrorKind, bail};
use crate::front::bench::experiment::{Case, Hashes, Inputs, Task};
use crate::front::bench::row::{Key, Row, Status};
use crate::front::bench::store::{Finished, Journal, Store};
use crate::front::bench::worker::{INITIAL_PLAN, Job, Work, case_files};
use crate::front::bench::{FORMAT_VERSION, PROGRAM_VERSION};
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Runner<'a> {
    folder: &'a Path,
    agenda: Agenda<'a>,
    journal: Mutex<Journal>,
    bar: &'a ProgressBar,
}

pub(super) fn run(
    store: &Store,
    tasks: &[Task],
    journal: Journal,
    jobs: usize,
    bar: &ProgressBar,
) -> Result<(), Error> {
    let agenda = Agenda::new(&store.experiment);
    bar.set_length(tasks.iter().map(|task| agenda.runs_left(task, &journal.finished) as u64).sum());
    let runner = Runner { folder: &store.folder, agenda, journal: Mutex::new(journal), bar };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
    let pool = pool.map_err(|cause| Error::input(ErrorKind::Io, format!("cannot start {jobs} jobs: {cause}")))?;
    pool.install(|| tasks.par_iter().with_max_len(1).try_for_each(|task| runner.run_task(task)))?;
    runner.journal().sync()
}

impl Runner<'_> {
    fn run_task(&self, task: &Task) -> Result<(), Error> {
        let runs_left = |finished: &Finished| self.agenda.runs_left(task, finished);
        if runs_left(&self.journal().finished) == 0 {
            return Ok(());
        } else if task.files.hashes()? != task.hashes {
            let name = format!("{}/{}", task.domain, task.problem);
            bail!(Conflict, "the files of `{name}` have changed since the experiment began");
        }
        let (folder, bare) = (self.folder.join(task.folder()), Inputs { old_plan: None, ..task.files.clone() });
        if let Some(key) = self.agenda.undisrupted(task) {
            return self.run_methods(&key, if key.disruption.is_some() { &task.files } else { &bare }, &folder);
        }
        let (job, plan) = (self.job(Work::Initial, &bare, &folder), folder.join(INITIAL_PLAN));
        if !self.prepare(Key::initial(task), &job, &plan, runs_left)? {
            return Ok(());
        }
        let planned = Inputs { old_plan: Some(plan), ..bare };
        let run_case = |case: &Case| self.run_case(task, *case, &planned, &folder.join(case.to_string()));
        self.agenda.cases.par_iter().with_max_len(1).try_for_each(run_case)
    }

    fn run_case(&self, task: &Task, case: Case, planned: &Inputs, folder: &Path) -> Result<(), Error> {
        let (key, files) = (Key::disrupt(task, case), case_files(folder));
        let job = self.job(Work::Disrupt(case, task.hashes.clone()), planned, folder);
        let runs_left = |finished: &Finished| self.agenda.case_runs_left(task, case, finished);
        if runs_left(&self.journal().finished) > 0 && self.prepare(key.clone(), &job, &files.problem, runs_left)? {
            self.run_methods(&key, &files, folder)?;
        }
        Ok(())
    }

    /// Sees to a run whose product others need, and returns whether it succeeded. A deleted product is made again.
    fn prepare(
        &self,
        key: Key,
        job: &Job,
        product: &Path,
        runs_left: impl Fn(&Finished) -> usize,
    ) -> Result<bool, Error> {
        let expected = runs_left(&self.journal().finished);
        if self.journal().finished.contains_key(&key) {
            return if product.exists() { Ok(true) } else { child::run(job).map(|_| true) };
        }
        let status = self.record(key, job, job.inputs.hashes()?)?;
        self.bar.dec_length(expected.saturating_sub(1 + runs_left(&self.journal().finished)) as u64);
        Ok(matches!(status, Status::Solved | Status::Made))
    }

    fn run_methods(&self, case: &Key, inputs: &Inputs, folder: &Path) -> Result<(), Error> {
        let (mut methods, hashes) = (self.agenda.methods_left(case, &self.journal().finished), inputs.hashes()?);
        // No method may always be the one that finds the caches cold.
        fastrand::shuffle(&mut methods);
        methods.into_par_iter().with_max_len(1).try_for_each(|method| {
            let job = Job { case: case.case(), ..self.job(Work::Method(method.clone()), inputs, folder) };
            self.record(case.method(method.name()), &job, hashes.clone()).map(drop)
        })
    }

    fn job(&self, work: Work, inputs: &Inputs, folder: &Path) -> Job {
        Job {
            work,
            case: None,
            inputs: inputs.clone(),
            folder: folder.to_owned(),
            limits: self.agenda.experiment.limits,
            lenient: self.agenda.experiment.lenient,
            is_only_timed: false,
        }
    }

    fn record(&self, key: Key, job: &Job, hashes: Hashes) -> Result<Status, Error> {
        let measure = timing::measure(job, self.agenda.experiment)?;
        let (status, replan) = (measure.status, PROGRAM_VERSION.to_owned());
        self.journal().append(Row { version: FORMAT_VERSION, key, measure, replan, limits: job.limits, hashes })?;
        self.bar.inc(1);
        Ok(status)
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
