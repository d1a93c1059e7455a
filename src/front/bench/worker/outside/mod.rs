//! An outside planner, run in a folder of its own and held to the limits as a whole.

mod output;
mod plans;

use super::job::{Answer, Job, megabytes};
use super::judge::Judge;
use super::stopwatch::Stopwatch;
use crate::base::{Error, ErrorKind};
use crate::front::bench::experiment::OutsidePlanner;
use crate::front::bench::row::{Measure, Status};
use crate::front::bench::system;
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};
use output::{Output, STDERR, STDOUT};
use plans::{PLAN, PlanFile, Valid};
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

const TIMED_OLD_PLAN: &str = "timed-old.plan";
/// The time of a file may lag by about this much.
const FILE_CLOCK_SECONDS: f64 = 0.05;
/// How often the processes of a planner are measured together.
const POLL: Duration = Duration::from_millis(50);

pub(super) fn run(job: &Job, planner: &OutsidePlanner) -> Result<Answer, Error> {
    let folder = job.folder.join(format!("{}.work", planner.name));
    let failed = |cause| Error::input(ErrorKind::Io, format!("cannot run the planner `{}`: {cause}", planner.name));
    let timed_old = planner.mentions("timed_old_plan").then(|| known_steps(job)).transpose()?;
    let command = command(job, planner, timed_old.as_ref(), &folder).map_err(failed)?;
    // The times of files are compared with that of a file, since a network file system has a clock of its own.
    let began = folder.join(STDERR).metadata().and_then(|log| log.modified()).map_err(failed)?;
    let (exit, measure) = supervise(job, command).map_err(failed)?;
    if let Some(limit) = exit.and_then(system::inherited_limit_met).or_else(|| system::file_size_limit_met(&folder)) {
        return Err(failed(io::Error::other(format!("it met {limit}"))));
    }
    let (judge, output) = (Judge::read(job)?, Output::read(planner, &folder));
    let measure = Measure { figures: output.figures(), ..measure };
    let mut files = plans::plan_files(&folder, planner.mentions("plan"));
    // The output of a command that fails is no plan.
    files.retain(|_| planner.mentions("plan") || exit.is_none_or(|exit| exit.success()));
    files.retain(|file| seconds_at(file.written, began, &measure) <= job.limits.time_limit);
    let valid = plans::valid_plans(&files, &judge.problem);
    let (measure, plan) = match exit {
        _ if !valid.is_empty() => best_of(valid, &files, began, &judge, measure),
        Some(exit) => without_valid_plan(files.first(), exit, &output, measure),
        None => (measure, None),
    };
    Ok((judge.measure(plan.as_ref(), measure), plan))
}

/// What the run's clock showed at about that time.
fn seconds_at(time: SystemTime, began: SystemTime, run: &Measure) -> f64 {
    run.seconds_after(time.duration_since(began).unwrap_or_default())
}

/// The latest of the best, with those that came before it as its improvements.
fn best_of(mut valid: Vec<Valid>, files: &[PlanFile], began: SystemTime, judge: &Judge, run: Measure) -> Answer {
    let (objective, last) = (Objective::of(&judge.problem), files[0].name());
    let was_stopped = matches!(run.status, Status::Timeout | Status::OutOfMemory);
    let passed_over = (valid[0].file.name() != last).then(|| format!("`{last}` holds no valid plan"));
    let notes = was_stopped.then(|| run.note.clone()).into_iter().chain(passed_over);
    let mut measure = Measure { status: Status::Solved, note: Vec::from_iter(notes).join("; "), ..run };
    valid.reverse();
    valid.dedup_by(|later, best| !objective.score(later.cost).beats(objective.score(best.cost)));
    let went_on = measure.seconds - seconds_at(valid[0].file.written, began, &measure) > FILE_CLOCK_SECONDS;
    if was_stopped || went_on || valid.len() > 1 {
        let point = |it: &Valid| Some((seconds_at(it.file.written, began, &measure), judge.remaining(it.cost?)));
        let (first, improvements) =
            (seconds_at(valid[0].file.written, began, &measure), valid.iter().filter_map(point).collect());
        (measure.first_plan_seconds, measure.improvements) = (Some(first), improvements);
        measure.first_plan_cost = valid[0].cost.map(|cost| judge.remaining(cost));
        measure.first_plan_distance = judge.distance(&valid[0].plan);
    }
    (measure, valid.pop().map(|best| best.plan))
}

fn without_valid_plan(last: Option<&PlanFile>, exit: ExitStatus, output: &Output, run: Measure) -> Answer {
    let text = last.map(PlanFile::text).unwrap_or_default();
    let (status, note, plan) = match (last.map(PlanFile::read), output.verdict(exit, &text)) {
        // Judging it names the flaw.
        (Some(Ok(plan)), _) if !plan.steps().is_empty() => (Status::Invalid, String::new(), Some(plan)),
        (Some(Err(fault)), _) if plans::has_steps(&text) => (Status::Invalid, fault.to_string(), None),
        (Some(Err(fault)), (status @ Status::GaveUp, note)) => {
            (status, format!("{note}; as a plan: {}", fault.to_string().lines().next().unwrap_or_default()), None)
        }
        (_, (status, note)) => (status, note, None),
    };
    (Measure { status, note, ..run }, plan)
}

fn command(job: &Job, planner: &OutsidePlanner, timed_old: Option<&Plan>, folder: &Path) -> io::Result<Command> {
    // A run that was interrupted may have left a plan.
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    std::fs::create_dir_all(folder)?;
    timed_old.iter().try_for_each(|old| std::fs::write(folder.join(TIMED_OLD_PLAN), with_times(old)))?;
    let (inputs, limits, path) = (&job.inputs, &job.limits, |path: &Path| path.display().to_string());
    let words = planner.words(&[
        ("domain", path(&inputs.domain)),
        ("problem", path(&inputs.problem)),
        ("old_plan", inputs.old_plan.as_deref().map(path).unwrap_or_default()),
        ("timed_old_plan", path(&folder.join(TIMED_OLD_PLAN))),
        ("plan", path(&folder.join(PLAN))),
        ("seed", limits.seed.to_string()),
        ("threads", limits.threads.to_string()),
        ("time_limit", limits.time_limit.ceil().to_string()),
        ("memory_limit", limits.memory_limit.to_string()),
    ]);
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command.stdout(File::create(folder.join(STDOUT))?).stderr(File::create(folder.join(STDERR))?);
    Ok(command)
}

/// The old plan without the steps that name an object which is gone, since LPG cannot read those.
fn known_steps(job: &Job) -> Result<Plan, Error> {
    let (problem, old) = (job.problem()?, job.old_plan()?.unwrap_or_default());
    let is_known = |step: &&Step| step.args.iter().all(|arg| problem.model.names.objects.contains_key(arg));
    Ok(old.steps().iter().filter(is_known).cloned().collect())
}

/// As LPG writes a plan: in capitals, and with a time and a duration for every step.
fn with_times(plan: &Plan) -> String {
    let timed = |(step, place): (&Step, u32)| Step {
        time: step.time.or(Some(place.into())),
        duration: step.duration.or(Some(1.0)),
        ..step.clone()
    };
    Plan::from_iter(plan.steps().iter().zip(0..).map(timed)).to_string().to_uppercase()
}

/// How the planner ended, unless it met a limit. The runner kills whatever is left when the worker ends.
fn supervise(job: &Job, mut command: Command) -> io::Result<(Option<ExitStatus>, Measure)> {
    let (stopwatch, (sender, ended)) = (Stopwatch::start(job.limits), mpsc::channel());
    let mut child = command.spawn()?;
    std::thread::spawn(move || sender.send(child.wait()));
    let mut peak = system::Usage::default();
    loop {
        let exit = ended.recv_timeout(POLL).ok().transpose()?;
        let now = if exit.is_some() { system::children_usage() } else { system::followers_usage(std::process::id()) };
        peak = system::Usage { cpu_seconds: peak.cpu_seconds.max(now.cpu_seconds), bytes: peak.bytes.max(now.bytes) };
        let memory = Measure { peak_memory_mb: Some(megabytes(peak.bytes)), ..Measure::default() };
        let measure = stopwatch.stamp_with(peak.cpu_seconds, memory);
        let (is_late, is_large) = (measure.seconds > job.limits.time_limit, peak.bytes > job.limits.bytes());
        if is_late || is_large {
            system::kill_followers(std::process::id());
            let (status, limit) = if is_late { (Status::Timeout, "time") } else { (Status::OutOfMemory, "memory") };
            return Ok((None, Measure { status, note: format!("killed at the {limit} limit"), ..measure }));
        } else if exit.is_some() {
            return Ok((exit, measure));
        }
    }
}
