//! One worker process, from its start to the death of all that it started.

use crate::base::{Diagnostic, Error, ErrorKind};
use crate::front::bench::experiment::{Clock, Competitor, Limits};
use crate::front::bench::row::{Measure, Status};
use crate::front::bench::worker::{Job, Work};
use crate::front::bench::{json, system};
use std::io::{self, Read};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

/// The exit code of a worker that could not do its part, as on a full disk.
const BAD_INPUT: i32 = 2;
/// How often a worker's processor time is read.
const POLL: Duration = Duration::from_millis(200);

/// Whatever the run does to the worker is a measure. An error is a fault of the machine, and leaves the run to be repeated.
pub(super) fn run(job: &Job) -> Result<Measure, Error> {
    let measure = measure(job)?;
    match system::memory_limit_below(job.limits.bytes()) {
        Some(limit) if measure.status == Status::OutOfMemory => Err(cut_short(limit)),
        _ => Ok(measure),
    }
}

fn cut_short(limit: &str) -> Error {
    let fault = Diagnostic::error(ErrorKind::Io, format!("a run met {limit}, which is no part of the experiment"));
    fault.with_help("raise that limit, and the same command resumes").into()
}

fn measure(job: &Job) -> Result<Measure, Error> {
    let (request, started) = (json::write(job), Instant::now());
    let ended = supervise(job, &request)
        .map_err(|cause| Error::input(ErrorKind::Io, format!("cannot start a run: {cause}")))?;
    let seconds = started.elapsed().as_secs_f64();
    let failed = |status, note: String| Ok(Measure { seconds, wall_seconds: seconds, ..Measure::of(status, note) });
    let Some((exit, output)) = ended else { return failed(Status::Timeout, "killed at the time limit".into()) };
    if let Some(measure) = output.lines().rev().find_map(|line| serde_json::from_str(line).ok()) {
        return Ok(measure);
    }
    let last_words = output.lines().filter(|line| !line.is_empty()).take(2).collect::<Vec<_>>().join(" ");
    if exit.code() == Some(BAD_INPUT) {
        return Err(Error::input(ErrorKind::InvalidValue, last_words.trim_start_matches("error: ")));
    } else if let Some(limit) = system::inherited_limit_met(exit) {
        return Err(cut_short(limit));
    } else if system::was_terminated(exit) {
        // If the whole job is being ended, this process must not live to blame the run.
        std::thread::sleep(Duration::from_secs(1));
    }
    let lacked_memory = ["memory allocation of", "failed to spawn thread"].iter().any(|sign| output.contains(sign));
    failed(
        if lacked_memory { Status::OutOfMemory } else { Status::Crashed },
        format!("{exit} {last_words}").trim().into(),
    )
}

/// The worker's exit and output, unless it had to be killed.
fn supervise(job: &Job, request: &str) -> io::Result<Option<(ExitStatus, String)>> {
    let ((mut output, writer), (lifeline, _held)) = (io::pipe()?, io::pipe()?);
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["bench", "--worker", request]).stdin(lifeline).stdout(writer.try_clone()?).stderr(writer);
    let mut child = system::spawn_session(&mut command)?;
    drop(command);
    let (started, mut bytes, mut chunk) = (Instant::now(), Vec::new(), [0; 4096]);
    let text = loop {
        if system::is_readable_within(&output, POLL) {
            match output.read(&mut chunk) {
                Ok(0) | Err(_) => break Some(String::from_utf8_lossy(&bytes).into_owned()),
                Ok(length) => bytes.extend(&chunk[..length]),
            }
        }
        // Most runs are over before then, which spares them reading the processor time.
        if started.elapsed() >= POLL && is_overdue(&job.limits, child.id(), started.elapsed()) {
            break None;
        }
    };
    // Until the worker is waited for, no other process can take its id.
    system::kill_group(child.id());
    if matches!(job.work, Work::Method(Competitor::Outside(_))) {
        system::kill_followers(child.id());
    }
    let exit = child.wait()?;
    Ok(text.map(|text| (exit, text)))
}

/// A worker stops by itself at the limit, and has a little longer to validate and save its plan.
fn is_overdue(limits: &Limits, worker: u32, elapsed: Duration) -> bool {
    let (allowed, elapsed) = (limits.time_limit * 1.1 + 2.0, elapsed.as_secs_f64());
    match limits.clock {
        Clock::Wall => elapsed > allowed,
        // A process that only waits never uses up its processor time.
        Clock::Cpu => system::cpu_seconds_of(worker) > allowed || elapsed > 20.0 * allowed,
    }
}
