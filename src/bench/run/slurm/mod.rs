//! Runs an experiment as job arrays.
//!
//! Each element of an array takes a share of the tasks. Appending to one file from several machines is not safe on
//! network file systems, so each task has a file of rows of its own, which the submitter merges.

mod cluster;

use super::agenda::Agenda;
use super::local;
use crate::base::{Error, ErrorKind, HashMap};
use crate::bench::store::{Journal, Store, read_rows};
use crate::bench::{PROGRAM_VERSION, counted, files};
use indicatif::ProgressBar;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How many arrays in a row may add no row before the rest is given up.
const FRUITLESS_ARRAYS: usize = 3;
/// The memory that a job needs beside its run's, in megabytes.
const RUNNER_MEMORY: u64 = 256;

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
    let (agenda, tasks, most) = (Agenda::new(&store.experiment), &store.experiment.tasks, cluster::max_array_size()?);
    let name = format!("replan-{}", &files::sha256(real_path(&store.folder).as_os_str().as_encoded_bytes())[..12]);
    let (mut fruitless, mut rows_before) = (0, None);
    loop {
        wait(store, &name, &mut journal, bar)?;
        let missing: Vec<usize> =
            (0..tasks.len()).filter(|&i| agenda.runs_left(&tasks[i], &journal.finished) > 0).collect();
        let rows = Some(journal.finished.len());
        fruitless = if std::mem::replace(&mut rows_before, rows) == rows { fruitless + 1 } else { 0 };
        if missing.is_empty() || fruitless == FRUITLESS_ARRAYS {
            return journal.sync().map(|()| missing.len());
        }
        hand_out(store, &missing)?;
        let (path, size) = (store.folder.join("slurm/array.sh"), missing.len().min(most));
        files::write(&path, &script(store, &missing, size)?)?;
        let job = cluster::sbatch(&path, &name, size, sbatch_options)?;
        bar.suspend(|| {
            say(&format!(
                "submitted job {job}: an array of {size} for {} of {}",
                missing.len(),
                counted(tasks.len(), "task")
            ))
        });
    }
}

/// What one element of the array does.
pub(crate) fn run_share(store: &Store, share: &[usize]) -> Result<(), Error> {
    if store.experiment.replan != PROGRAM_VERSION {
        return Err(Error::input(
            ErrorKind::Conflict,
            format!("the experiment was begun by replan {}", store.experiment.replan),
        ));
    }
    share.iter().try_for_each(|&index| {
        let task = store
            .experiment
            .tasks
            .get(index..=index)
            .ok_or(Error::input(ErrorKind::InvalidValue, format!("there is no task {index}")))?;
        local::run(store, task, Journal::open(&rows_of_task(store, index))?, 1, &ProgressBar::hidden())
    })
}

/// Adds to the journal whatever rows the cluster has finished.
pub(super) fn collect(store: &Store, journal: &mut Journal) -> Result<(), Error> {
    collect_changed(store, journal, &mut HashMap::default())
}

/// Reads the files whose sizes differ from `sizes`.
fn collect_changed(store: &Store, journal: &mut Journal, sizes: &mut HashMap<usize, u64>) -> Result<(), Error> {
    for index in 0..store.experiment.tasks.len() {
        let path = rows_of_task(store, index);
        // Opening a file, unlike asking for its size, makes a network file system look afresh.
        let Ok(file) = std::fs::File::open(&path).and_then(|file| file.metadata()) else { continue };
        if sizes.insert(index, file.len()) != Some(file.len()) {
            read_rows(&path, |row| journal.append(row))?;
        }
    }
    Ok(())
}

/// Merges rows as they come, until the queue holds no job of this name.
fn wait(store: &Store, name: &str, journal: &mut Journal, bar: &ProgressBar) -> Result<(), Error> {
    let (agenda, mut sizes, mut pause) =
        (Agenda::new(&store.experiment), HashMap::default(), Duration::from_millis(250));
    loop {
        let queued = cluster::queued(name)?;
        collect_changed(store, journal, &mut sizes)?;
        let left: usize = store.experiment.tasks.iter().map(|task| agenda.runs_left(task, &journal.finished)).sum();
        bar.set_length((journal.finished.len() + left) as u64);
        bar.set_position(journal.finished.len() as u64);
        let Some(state) = queued else { return Ok(()) };
        bar.set_message(state);
        std::thread::sleep(pause);
        // Sites ask that their controller be polled seldom.
        pause = pause.mul_f64(1.15).min(Duration::from_secs(30));
    }
}

/// Starts each missing task's file with the rows that it already has.
fn hand_out(store: &Store, missing: &[usize]) -> Result<(), Error> {
    let rows = store.rows()?;
    missing.iter().try_for_each(|&index| {
        let task = &store.experiment.tasks[index];
        let name = (task.domain.as_str(), task.problem.as_str());
        let own =
            rows[rows.partition_point(|row| row.key.task() < name)..].iter().take_while(|row| row.key.task() == name);
        let lines = own.map(|row| files::to_json(row).map(|line| line + "\n"));
        files::write(&rows_of_task(store, index), &lines.collect::<Result<String, _>>()?)
    })
}

fn rows_of_task(store: &Store, index: usize) -> PathBuf {
    store.folder.join(format!("slurm/task-{index}.jsonl"))
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Neighbours in a suite are alike in difficulty, so the tasks are dealt out in turn.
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
