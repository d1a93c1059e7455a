//! Slurm's commands.

use crate::base::{Error, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// How often a busy controller is asked for its queue.
const ATTEMPTS: u32 = 5;

pub(super) fn max_array_size() -> Result<usize, Error> {
    match array_limit(&output_of(Command::new("scontrol").args(["show", "config"]))?) {
        Some(0) => {
            Err(Error::input(ErrorKind::Unsupported, "this cluster allows no job arrays: its MaxArraySize is 0"))
        }
        limit => limit.ok_or(Error::input(ErrorKind::Io, "`scontrol show config` does not give MaxArraySize")),
    }
}

fn array_limit(config: &str) -> Option<usize> {
    let number_after = |name: &str| {
        let value = config.split_once(name)?.1.trim_start_matches([' ', '=']);
        value.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    Some(number_after("MaxArraySize")?.min(number_after("max_array_tasks").unwrap_or(usize::MAX)))
}

/// Returns the job's id. The user's options win over those in the script.
pub(super) fn sbatch(script: &Path, name: &str, size: usize, options: &[String]) -> Result<String, Error> {
    let ours = ["--parsable".to_owned(), format!("--job-name={name}"), format!("--array=0-{}", size - 1)];
    Ok(output_of(Command::new("sbatch").args(options).args(ours).arg(script))?.trim().to_owned())
}

/// What the user's jobs of this name are doing, unless there are none.
pub(super) fn queued(name: &str) -> Result<Option<String>, Error> {
    let ask =
        || output_of(Command::new("squeue").args(["--me", "--noheader", "--array", "--format=%T %r", "--name", name]));
    let mut answer = ask();
    for attempt in 1..ATTEMPTS {
        if answer.is_err() {
            std::thread::sleep(Duration::from_secs(1 << attempt));
            answer = ask();
        }
    }
    let queue = answer?;
    let waiting: Vec<&str> = queue.lines().filter_map(|line| line.strip_prefix("PENDING ")).collect();
    let reason = waiting.first().map(|reason| format!(": {reason}")).unwrap_or_default();
    let running = queue.lines().count() - waiting.len();
    Ok((!queue.trim().is_empty()).then(|| format!("({running} running, {} waiting{reason})", waiting.len())))
}

fn output_of(command: &mut Command) -> Result<String, Error> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output();
    let output =
        output.map_err(|cause| Error::input(ErrorKind::Io, format!("cannot run Slurm's `{program}`: {cause}")))?;
    if !output.status.success() {
        return Err(Error::input(
            ErrorKind::Io,
            format!("`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_lower_of_a_sites_two_limits_counts() {
        let config =
            "MaxArraySize            = 100001\nSchedulerParameters     = defer,max_array_tasks=500,bf_continue\n";
        assert_eq!(super::array_limit(config), Some(500));
        assert_eq!(super::array_limit("MaxArraySize = 1001\n"), Some(1001));
        assert_eq!(super::array_limit(""), None);
    }
}
