//! A monitor's journal on disk, in the format of `replan monitor --journal`.

use crate::convert::{raise, refuse_as};
use pyo3::prelude::*;
use replan::monitor::{Event, Monitor, Reply, Setup};
use replan::wire::{Journal, JournalledReply};
use replan::{Budget, Error, ErrorKind, Problem};
use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub struct JournalFile {
    journal: Journal,
    file: File,
    path: PathBuf,
    /// Its last line was torn by a crash, and has been cut off.
    pub was_torn: bool,
}

impl JournalFile {
    pub fn open(path: PathBuf, problem: Problem, setup: &Setup, budget: &Budget) -> PyResult<(Self, Reply)> {
        let mut file = lock(&path)?;
        let (journal, sound, first) = Journal::open(problem, setup, BufReader::new(&file), budget, &mut |_| {})
            .map_err(|error| match error {
                Error::Input(ref faults) if faults.iter().all(|it| it.location.is_none()) => {
                    refusal(&path, error.kind(), &faults[0].message)
                }
                _ => raise(error),
            })?;
        let was_torn = cut(&mut file, sound).map_err(|cause| refusal(&path, ErrorKind::Io, cause))?;
        // A new name is durable once its folder is synced, which not every system allows.
        let _ = path.canonicalize().and_then(|full| File::open(full.with_file_name("."))?.sync_all());
        let mut opened = Self { journal, file, path, was_torn };
        let first = opened.append(first)?;
        Ok((opened, first))
    }

    pub fn monitor(&self) -> &Monitor {
        self.journal.monitor()
    }

    pub fn handle(&mut self, event: &Event, budget: &Budget) -> PyResult<Reply> {
        let answer = self.journal.handle(event, budget, &mut |_| {});
        self.append(answer)
    }

    /// Gives the reply only once its receipt is on disk.
    fn append(&mut self, answer: JournalledReply) -> PyResult<Reply> {
        match self.file.write_all(answer.record.as_bytes()).and_then(|()| self.file.sync_data()) {
            Ok(()) => Ok(answer.reply),
            Err(cause) => Err(refusal(&self.path, ErrorKind::Io, cause)),
        }
    }
}

fn lock(path: &Path) -> PyResult<File> {
    if path.exists() && !path.is_file() {
        return Err(refusal(path, ErrorKind::Io, "it is not a regular file"));
    }
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = opened.map_err(|cause| refusal(path, ErrorKind::Io, cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(refusal(path, ErrorKind::Io, "another monitor is using it")),
        Err(TryLockError::Error(cause)) => Err(refusal(path, ErrorKind::Io, cause)),
    }
}

/// Ends the file after its sound bytes, and says whether there were more.
fn cut(file: &mut File, sound: u64) -> io::Result<bool> {
    let is_longer = file.metadata()?.len() > sound;
    file.set_len(sound)?;
    file.seek(SeekFrom::Start(sound)).map(|_| is_longer)
}

fn refusal(path: &Path, kind: ErrorKind, cause: impl Display) -> PyErr {
    refuse_as(kind, format!("cannot use the journal `{}`: {cause}", path.display()))
}
