//! An experiment's folder: its manifest, and the rows that have finished.

use super::experiment::{Experiment, upgrade};
use super::files::{self, cannot};
use super::row::{Key, Measure, Record, Row, Status};
use super::{FORMAT_VERSION, MANIFEST, ROWS, is_experiment, json};
use crate::base::{Diagnostic, Error, ErrorKind, HashMap};
use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_ROW_BYTES: u64 = 16 << 20;

pub(crate) struct Store {
    /// Absolute.
    pub(crate) folder: PathBuf,
    pub(crate) experiment: Experiment,
}

impl Store {
    /// Opens the folder of an experiment that has begun, to read it.
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(MANIFEST);
        let mut manifest: serde_json::Value =
            serde_json::from_str(files::read(&path)?.text()).map_err(cannot("read", &path))?;
        if manifest["version"] == 1 {
            upgrade(&mut manifest).ok_or("its methods are damaged").map_err(cannot("read", &path))?;
        } else if manifest["version"] != FORMAT_VERSION {
            let fault = format!(
                "its format has version {}, and this program reads up to {FORMAT_VERSION}",
                manifest["version"]
            );
            return Err(cannot("read", &path)(fault));
        }
        let experiment = serde_json::from_value(manifest).map_err(cannot("read", &path))?;
        Ok(Self { folder: files::absolute(folder)?, experiment })
    }

    /// The experiment that a folder holds, if it does.
    pub(crate) fn peek(folder: &Path) -> Result<Option<Experiment>, Error> {
        is_experiment(folder).then(|| Ok(Self::open(folder)?.experiment)).transpose()
    }

    /// Takes a folder that is new, empty, or holds an experiment that this one can extend.
    pub(crate) fn claim(folder: &Path, experiment: Experiment) -> Result<(Self, Journal), Error> {
        let manifest = folder.join(MANIFEST);
        std::fs::create_dir_all(folder).map_err(cannot("create", folder))?;
        if !manifest.exists() {
            let is_ours = |path: PathBuf| path.to_string_lossy().ends_with(files::DRAFT) || is_empty_journal(&path);
            let mut contents = std::fs::read_dir(folder).map_err(cannot("read", folder))?.flatten();
            if !contents.all(|entry| is_ours(entry.path())) {
                return Err(cannot("use", folder)("it is not empty, and holds no experiment"));
            }
        } else if !is_experiment(folder) && folder.read_dir().map_err(cannot("read", folder))?.count() > 1 {
            return Err(cannot("use", folder)(format!("it is not empty, and has no `{ROWS}` beside its `{MANIFEST}`")));
        }
        // The lock comes first, so that the manifest cannot change once it has been read.
        let locked = is_experiment(folder).then(|| Journal::open(&folder.join(ROWS))).transpose()?;
        let conflict = |difference| {
            let fault = format!("`{}` holds a different experiment: {difference}", folder.display());
            Diagnostic::error(ErrorKind::Conflict, fault).with_help(
                "choose another folder with --out, or name no suite to add to this one with its own settings",
            )
        };
        let experiment = match manifest.exists() {
            true => Self::open(folder)?.experiment.extended(experiment).map_err(conflict)?,
            false => experiment,
        };
        let journal = locked.map_or_else(|| Journal::open(&folder.join(ROWS)), Ok)?;
        files::write_with(&manifest, |out| Ok(serde_json::to_writer_pretty(out, &experiment)?))?;
        Ok((Self { folder: files::absolute(folder)?, experiment }, journal))
    }

    /// Every finished row once, sorted by key, and the versions of the program that wrote them.
    pub(super) fn records(&self) -> Result<(Vec<Record>, BTreeSet<String>), Error> {
        let (mut records, mut programs) = (Vec::new(), BTreeSet::new());
        read_rows(&self.folder.join(ROWS), |Row { version, key, measure, replan, .. }, place| {
            programs.insert(if version < FORMAT_VERSION { format!("{replan} (format {version})") } else { replan });
            records.push(Record { key, measure: Measure { plan_sha256: None, ..measure }, version, place });
            Ok(())
        })?;
        records.sort_unstable_by(|a, b| (&a.key, a.place.start).cmp(&(&b.key, b.place.start)));
        records.dedup_by(|a, b| a.key == b.key);
        Ok((records, programs))
    }

    /// Visits the lines of these rows as they were written.
    pub(super) fn each_line(
        &self,
        records: &[Record],
        mut visit: impl FnMut(&[u8]) -> std::io::Result<()>,
    ) -> std::io::Result<()> {
        let (mut file, mut line) = (File::open(self.folder.join(ROWS))?, Vec::new());
        records.iter().try_for_each(|Record { place, .. }| {
            line.resize((place.end - place.start) as usize, 0);
            file.seek(SeekFrom::Start(place.start)).and_then(|_| file.read_exact(&mut line))?;
            visit(&line)
        })
    }

    pub(super) fn copy_rows(&self, records: &[Record], path: &Path) -> Result<(), Error> {
        files::write_with(path, |out| self.each_line(records, |line| out.write_all(line)))
    }
}

fn is_empty_journal(path: &Path) -> bool {
    path.ends_with(ROWS) && path.metadata().is_ok_and(|file| file.len() == 0)
}

/// What the runs that follow from a finished one need to know of it.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub(super) status: Status,
    pub(super) is_navigation: bool,
}

impl Ending {
    pub(super) fn of(measure: &Measure) -> Self {
        Self { status: measure.status, is_navigation: measure.navigation == Some(true) }
    }
}

pub(super) type Finished = HashMap<Key, Ending>;

/// A file of rows that only grows, with one writer at a time.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    pub(super) finished: Finished,
}

impl Journal {
    /// Drops a last line that a kill cut short.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let file = File::options().create(true).append(true).open(path).map_err(cannot("write", path))?;
        // A worker that a killed runner had just forked holds the lock until it starts.
        let is_granted = |pause| {
            std::thread::sleep(Duration::from_millis(pause));
            // A file system without locks grants it.
            !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        };
        if ![0, 50, 450, 1500].into_iter().any(is_granted) {
            return Err(cannot("write", path)("another `replan bench` is using it"));
        }
        let mut finished = Finished::default();
        let whole = read_rows(path, |row, _| {
            finished.entry(row.key).or_insert(Ending::of(&row.measure));
            Ok(())
        })?;
        file.set_len(whole).map_err(cannot("write", path))?;
        Ok(Self { path: path.to_owned(), file, finished })
    }

    /// Saves a row, unless its run has one already.
    pub(super) fn append(&mut self, row: Row) -> Result<(), Error> {
        if !self.finished.contains_key(&row.key) {
            let line = json::write(&row) + "\n";
            self.file.write_all(line.as_bytes()).map_err(cannot("write", &self.path))?;
            self.finished.insert(row.key, Ending::of(&row.measure));
        }
        Ok(())
    }

    pub(crate) fn rows(&self) -> usize {
        self.finished.len()
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(cannot("write", &self.path))
    }
}

/// Visits the whole lines of a file of rows with their places, and returns their length in bytes.
pub(super) fn read_rows(
    path: &Path,
    mut visit: impl FnMut(Row, Range<u64>) -> Result<(), Error>,
) -> Result<u64, Error> {
    let mut reader = BufReader::new(File::open(path).map_err(cannot("read", path))?);
    let (mut line, mut whole) = (Vec::new(), 0);
    for number in 1.. {
        line.clear();
        let size = reader.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line).map_err(cannot("read", path))?;
        if !line.ends_with(b"\n") && (size as u64) < MAX_ROW_BYTES {
            break;
        }
        whole += line.len() as u64;
        let damaged = |cause: String| {
            let fault = format!("{}:{number}:1: this is not a row: {cause}", path.display());
            Err(Diagnostic::error(ErrorKind::Syntax, fault)
                .with_help("delete the line, and its run is repeated")
                .into())
        };
        match serde_json::from_slice::<Row>(&line) {
            Ok(row) if (1..=FORMAT_VERSION).contains(&row.version) => visit(row, whole - line.len() as u64..whole)?,
            Ok(row) => {
                return damaged(format!(
                    "it has version {}, and this program reads up to {FORMAT_VERSION}",
                    row.version
                ));
            }
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(cause) => return damaged(cause.to_string()),
        }
    }
    Ok(whole)
}
