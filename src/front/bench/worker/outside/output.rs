//! What an outside planner's exit code and logs say.

use crate::base::Source;
use crate::front::bench::experiment::{OutsidePlanner, pattern};
use crate::front::bench::row::Status;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::ExitStatus;

pub(super) const STDOUT: &str = "stdout.log";
pub(super) const STDERR: &str = "stderr.log";
/// Only the end of a longer file is read.
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

pub(super) struct Output<'a> {
    planner: &'a OutsidePlanner,
    /// Standard error comes last.
    logs: Vec<Source>,
}

impl<'a> Output<'a> {
    pub(super) fn read(planner: &'a OutsidePlanner, folder: &Path) -> Self {
        Self { planner, logs: [STDOUT, STDERR].iter().filter_map(|name| tail(&folder.join(name)).ok()).collect() }
    }

    /// For a run that has left no plan. `remains` is what stands in its plan file.
    pub(super) fn verdict(&self, exit: ExitStatus, remains: &str) -> (Status, String) {
        let it = self.planner;
        let signs = [
            (Status::OutOfMemory, &it.memory_exits, &it.memory_pattern),
            (Status::NotApplicable, &it.unsupported_exits, &it.unsupported_pattern),
            (Status::Timeout, &it.timeout_exits, &None),
            (Status::Unsolvable, &it.unsolvable_exits, &it.unsolvable_pattern),
            (Status::GaveUp, &it.no_plan_exits, &it.no_plan_pattern),
        ];
        let texts = || self.logs.iter().map(Source::text).chain([remains]);
        for (status, exits, words) in signs {
            let said = words.iter().flat_map(|it| pattern(it)).find_map(|words| texts().find_map(|it| words.find(it)));
            if said.is_some() || exit.code().is_some_and(|code| exits.contains(&code)) {
                return (status, self.note(exit, said.map(|it| it.as_str())));
            }
        }
        (if exit.success() { Status::GaveUp } else { Status::Crashed }, self.note(exit, None))
    }

    fn note(&self, exit: ExitStatus, words: Option<&str>) -> String {
        let last_line = || self.logs.iter().rev().find_map(|log| log.text().trim().lines().next_back());
        let words = String::from_iter(words.or_else(last_line).unwrap_or_default().chars().take(200));
        format!("no plan ({exit}) {words}").trim_end().to_owned()
    }

    /// The last match of each pattern counts.
    pub(super) fn figures(&self) -> BTreeMap<String, f64> {
        let figure = |(name, text): (&String, &String)| {
            let words = pattern(text).ok()?;
            let number = |found: regex_lite::Captures| found.get(1)?.as_str().trim().parse::<f64>().ok();
            let numbers = self.logs.iter().flat_map(|log| words.captures_iter(log.text())).filter_map(number);
            Some((name.clone(), numbers.filter(|number| number.is_finite()).last()?))
        };
        self.planner.figures.iter().filter_map(figure).collect()
    }
}

pub(super) fn tail(path: &Path) -> io::Result<Source> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES)))?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(Source::from_bytes(path.file_name().unwrap_or_default().to_string_lossy(), &bytes))
}
