//! Runs an experiment as job arrays.
//!
//! Each element of an array takes a share of the tasks. Appending to one file from several machines is not safe on
//! network file systems, so each task has a file of rows of its own, which the submitter merges.

mod cluster;
mod request;

use super::agenda::Agenda;
use super::local;
use crate::base::{Error, ErrorKind, HashMap, bail};
use crate::front::bench::row::rows_of;
use crate::front::bench::store::{Journal, Store, read_rows};
use crate::front::bench::{FORMAT_VERSION, PROGRAM_VERSION, counted, files, json};
use cluster::{Backoff, Site, Slurm, Submission};
use indicatif::ProgressBar;
use request::Request;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How many arrays in a row may add no row before the rest is given up.
const FRUITLESS_ARRAYS: usize = 3;
/// The memory that a job needs beside its run's, in megabytes.
const RUNNER_MEMORY: u64 = 256;

/// Where the last array went, for a later call to look for it.
const LAST_ARRAY: &str = "slurm/last-array.json";

#[derive(serde::Serialize, serde::Deserialize)]
struct LastArray {
    version: u32,
    clusters: Site,
}

/// Submits arrays until no run is missing, and returns how many tasks stay unfinished. `say` hears of each array.
///
/// An array that an interrupted call left in the queue is waited for, not submitted again.
pub(crate) fn submit(
    store: &Store,
    mut journal: Journal,
    sbatch_options: &[String],
    bar: &ProgressBar,
    say: &dyn Fn(&str),
) -> Result<usize, Error> {
    let (agenda, tasks) = (Agenda::new(&store.experiment), &store.experiment.tasks);
    let folder = store.folder.canonicalize().unwrap_or_else(|_| store.folder.clone());
    let name = format!("replan-{}", &files::sha256(folder.as_os_str().as_encoded_bytes())[..12]);
    let slurm = Slurm { request: Request::new(sbatch_options), name, say: &|text| bar.suspend(|| say(text)) };
    let most = slurm.max_array_size()?;
    let mut site = last_site(store)?.unwrap_or_else(|| slurm.request.clusters.clone());
    let (mut fruitless, mut rows_before, mut was_accepted, mut backoff) = (0, None, false, Backoff::new());
    loop {
        let has_run = wait(store, &slurm, &site, &mut journal, bar)? || was_accepted;
        let missing: Vec<usize> =
            (0..tasks.len()).filter(|&i| agenda.runs_left(&tasks[i], &journal.finished) > 0).collect();
        let is_further = rows_before.replace(journal.finished.len()) != Some(journal.finished.len());
        fruitless = if is_further { 0 } else { fruitless + usize::from(has_run) };
        if missing.is_empty() || fruitless == FRUITLESS_ARRAYS {
            return journal.sync().map(|()| missing.len());
        }
        if is_further {
            hand_out(store, &missing)?;
        }
        if is_further || has_run {
            backoff = Backoff::new();
        }
        (site, was_accepted) = match offer(store, &slurm, &missing, most)? {
            Submission::Accepted { site, .. } => (site, true),
            Submission::Unconfirmed(fault) if backoff.is_spent() => return Err(Error::input(ErrorKind::Io, fault)),
            Submission::Unconfirmed(fault) | Submission::Full(fault) => {
                (slurm.say)(&format!("waiting: {fault}"));
                backoff.pause();
                (slurm.request.clusters.clone(), false)
            }
        };
    }
}

/// Submits one array for these tasks. Every element counts against a limit on submitted jobs, and the limit may be below
/// the array's size, so an array that has no room is halved.
fn offer(store: &Store, slurm: &Slurm, tasks: &[usize], most: usize) -> Result<Submission, Error> {
    let (path, record) = (store.folder.join("slurm/array.sh"), store.folder.join(LAST_ARRAY));
    let note = |site: &Site| {
        files::write(&record, &json::write(&LastArray { version: FORMAT_VERSION, clusters: site.clone() }))
    };
    // An interruption may come before the answer.
    note(&slurm.request.clusters)?;
    let mut size = tasks.len().min(most);
    loop {
        files::write(&path, &script(store, tasks, size)?)?;
        let submission = slurm.sbatch(&path, size).inspect_err(|_| drop(std::fs::remove_file(&record)))?;
        if let Submission::Accepted { job, site } = &submission {
            note(site)?;
            let place = site.as_ref().map(|site| format!(" on {site}")).unwrap_or_default();
            let all = counted(store.experiment.tasks.len(), "task");
            (slurm.say)(&format!("submitted job {job}{place}: an array of {size} for {} of {all}", tasks.len()));
        }
        if size == 1 || !matches!(submission, Submission::Full(_)) {
            return Ok(submission);
        }
        size = size.div_ceil(2);
        std::thread::sleep(Duration::from_millis(250));
    }
}

fn last_site(store: &Store) -> Result<Option<Site>, Error> {
    let path = store.folder.join(LAST_ARRAY);
    let read = || serde_json::from_str(files::read(&path)?.text()).map_err(files::cannot("read", &path));
    Ok(path.exists().then(read).transpose()?.map(|last: LastArray| last.clusters))
}

/// What one element of the array does.
pub(crate) fn run_share(store: &Store, share: &[usize]) -> Result<(), Error> {
    if store.experiment.replan != PROGRAM_VERSION {
        bail!(Conflict, "the experiment was submitted by replan {}", store.experiment.replan);
    }
    share.iter().try_for_each(|&index| {
        let Some(task) = store.experiment.tasks.get(index..=index) else {
            bail!(InvalidValue, "there is no task {index}")
        };
        local::run(store, task, Journal::open(&rows_of_task(store, index))?, 1, &ProgressBar::hidden())
    })
}

/// Adds to the journal the rows that the cluster has finished, from the files whose sizes differ from `sizes`.
pub(super) fn collect(store: &Store, journal: &mut Journal, sizes: &mut HashMap<usize, u64>) -> Result<(), Error> {
    for index in 0..store.experiment.tasks.len() {
        let path = rows_of_task(store, index);
        // Opening a file, unlike asking for its size, makes a network file system look afresh.
        let Ok(file) = std::fs::File::open(&path).and_then(|file| file.metadata()) else { continue };
        if sizes.insert(index, file.len()) != Some(file.len()) {
            read_rows(&path, |row, _| journal.append(row))?;
        }
    }
    Ok(())
}

/// Merges rows as they come, until the queue holds no job of the experiment. Says whether it held any.
fn wait(store: &Store, slurm: &Slurm, site: &Site, journal: &mut Journal, bar: &ProgressBar) -> Result<bool, Error> {
    let (agenda, mut sizes, mut pause) =
        (Agenda::new(&store.experiment), HashMap::default(), Duration::from_millis(250));
    let mut was_queued = false;
    loop {
        let queued = slurm.queued(site)?;
        collect(store, journal, &mut sizes)?;
        let left: usize = store.experiment.tasks.iter().map(|task| agenda.runs_left(task, &journal.finished)).sum();
        bar.set_length((journal.finished.len() + left) as u64);
        bar.set_position(journal.finished.len() as u64);
        let Some(state) = queued else { return Ok(was_queued) };
        was_queued = true;
        bar.set_message(state);
        std::thread::sleep(pause);
        // Sites ask that their controller be polled seldom.
        pause = pause.mul_f64(1.15).min(Duration::from_secs(30));
    }
}

/// Starts each missing task's file with the rows that it already has.
fn hand_out(store: &Store, missing: &[usize]) -> Result<(), Error> {
    let (rows, _) = store.records()?;
    let own_rows = |index: usize| rows_of(&store.experiment.tasks[index], &rows);
    missing.iter().try_for_each(|&index| store.copy_rows(own_rows(index), &rows_of_task(store, index)))
}

fn rows_of_task(store: &Store, index: usize) -> PathBuf {
    store.folder.join(format!("slurm/task-{index}.jsonl"))
}

/// Neighbours in a suite are alike in difficulty, so the tasks are assigned round-robin.
///
/// The script opens its own log, because Slurm would read a `%` in the folder's name as a pattern.
fn script(store: &Store, tasks: &[usize], elements: usize) -> Result<String, Error> {
    let quote =
        |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from).map_err(files::cannot("quote", path));
    let program = std::env::current_exe()
        .map_err(|cause| Error::input(ErrorKind::Io, format!("cannot find this program: {cause}")))?;
    let (program, folder, limits) = (quote(&program)?, quote(&store.folder)?, store.experiment.limits);
    let share =
        |first: usize| tasks[first..].iter().step_by(elements).map(usize::to_string).collect::<Vec<_>>().join(",");
    let shares = (0..elements).map(share).collect::<Vec<_>>().join(" ");
    let (cores, memory) = (limits.threads, limits.memory_limit + RUNNER_MEMORY);
    Ok(format!(
        r#"#!/bin/bash
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={cores}
#SBATCH --mem={memory}M
#SBATCH --output=/dev/null
folder={folder}
shares=({shares})
exec >>"$folder/slurm/job-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.log" 2>&1
exec {program} bench --out "$folder" --share "${{shares[$SLURM_ARRAY_TASK_ID]}}"
"#
    ))
}
