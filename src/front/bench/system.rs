//! What needs Unix: sessions of processes, their limits and what they use.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, kill_process_group, setrlimit, setsid};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// Starts a process as the leader of a new session and process group, which both take its id.
pub(super) fn spawn_session(command: &mut Command) -> io::Result<Child> {
    // SAFETY: `setsid` is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }.spawn()
}

/// Whether a read would return at once, with bytes or at the end. A signal cuts the wait short.
pub(super) fn is_readable_within(pipe: &io::PipeReader, wait: Duration) -> bool {
    poll(&mut [PollFd::new(pipe, PollFlags::IN)], wait.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0)
}

/// Limits this process, and each that it starts, to so much memory, and forbids core dumps.
///
/// The limit is on writable memory and not on address space, of which a Java machine reserves far more than it uses.
pub(super) fn limit_memory(bytes: u64) -> io::Result<()> {
    let set = |resource, limit| setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    set(Resource::Core, 0)?;
    Ok(set(Resource::Data, bytes.min(getrlimit(Resource::Data).maximum.unwrap_or(bytes)))?)
}

/// Kills the group that `leader` leads, which may be the caller's own.
pub(super) fn kill_group(leader: u32) {
    let _ = Pid::from_raw(leader as i32).map(|group| kill_process_group(group, Signal::KILL));
}

/// Kills what `leader` has started, even in groups of their own, but not `leader` itself.
pub(super) fn kill_followers(leader: u32) {
    // A process may fork between the listing and its death.
    for _ in 0..10 {
        let alive: Vec<_> = followers(leader).filter(|it| !it.is_dead).filter_map(|it| Pid::from_raw(it.id)).collect();
        if alive.is_empty() {
            break;
        }
        alive.into_iter().for_each(|process| _ = kill_process(process, Signal::KILL));
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Whether a signal from outside ended the process, as when a whole job is cancelled.
pub(super) fn was_terminated(status: ExitStatus) -> bool {
    let signal = status.signal().and_then(Signal::from_named_raw);
    matches!(signal, Some(Signal::TERM | Signal::KILL | Signal::INT | Signal::HUP))
}

const FILE_SIZE: &str = "the limit on the size of files (`ulimit -f`)";

/// The limit of the shell or the batch system whose signal ended a process. A planner that sets a limit on its own
/// processor time gets the same signal, so that one counts only where a limit was inherited.
pub(super) fn inherited_limit_met(status: ExitStatus) -> Option<&'static str> {
    let is_limited = |resource| getrlimit(resource).current.is_some();
    // A shell passes on the signal that ended its command as 128 plus its number.
    match Signal::from_named_raw(status.signal().or(status.code().map(|code| code - 128))?)? {
        Signal::XFSZ if status.signal().is_some() || is_limited(Resource::Fsize) => Some(FILE_SIZE),
        Signal::XCPU if is_limited(Resource::Cpu) => Some("the limit on processor time (`ulimit -t`)"),
        _ => None,
    }
}

/// For a program that survives the signal, as Python and Java do: whether a file in its folder was cut at the limit.
pub(super) fn file_size_limit_met(folder: &Path) -> Option<&'static str> {
    let limit = getrlimit(Resource::Fsize).current?;
    let mut files = walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    files.any(|file| file.is_file() && file.len() >= limit).then_some(FILE_SIZE)
}

/// The inherited limit that keeps a worker from having so many bytes.
pub(super) fn memory_limit_below(bytes: u64) -> Option<&'static str> {
    let mut limits = getrlimit(Resource::As).current.into_iter().chain(getrlimit(Resource::Data).maximum);
    limits.any(|limit| limit < bytes).then_some("a limit on memory below --memory-limit (`ulimit -v` or `-d`)")
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub(super) cpu_seconds: f64,
    pub(super) bytes: u64,
}

pub(super) fn own_peak_bytes() -> u64 {
    // The peak that `getrusage` gives includes the parent's, on Linux.
    #[cfg(target_os = "linux")]
    if let Ok(Some(kilobytes)) = procfs::process::Process::myself().and_then(|own| Ok(own.status()?.vmhwm)) {
        return kilobytes << 10;
    }
    resource_usage(UsageWho::RUSAGE_SELF).bytes
}

pub(super) fn own_cpu_seconds() -> f64 {
    resource_usage(UsageWho::RUSAGE_SELF).cpu_seconds
}

/// The processor time and the highest peak memory of the children that have been waited for.
pub(super) fn children_usage() -> Usage {
    resource_usage(UsageWho::RUSAGE_CHILDREN)
}

fn resource_usage(who: UsageWho) -> Usage {
    let Ok(usage) = getrusage(who) else { return Usage::default() };
    let cpu_seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    Usage { cpu_seconds, bytes: usage.max_rss() as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 } }
}

/// What the processes that `leader` has started use together, now. Nothing where there is no `/proc`.
pub(super) fn followers_usage(leader: u32) -> Usage {
    followers(leader).fold(Usage::default(), |sum, Process { usage, .. }| Usage {
        cpu_seconds: sum.cpu_seconds + usage.cpu_seconds,
        bytes: sum.bytes + usage.bytes,
    })
}

/// Zero where there is no `/proc`.
pub(super) fn cpu_seconds_of(id: u32) -> f64 {
    inspect(id as i32).map_or(0.0, |process| process.usage.cpu_seconds)
}

struct Process {
    id: i32,
    session: i32,
    is_dead: bool,
    usage: Usage,
}

fn followers(leader: u32) -> impl Iterator<Item = Process> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter_map(|entry| inspect(entry.file_name().to_str()?.parse().ok()?));
    processes.filter(move |process| process.session == leader as i32 && process.id != process.session)
}

#[cfg(target_os = "linux")]
fn inspect(id: i32) -> Option<Process> {
    let stat = procfs::process::Process::new(id).ok()?.stat().ok()?;
    let ticks = (stat.utime + stat.stime) as f64 + (stat.cutime + stat.cstime) as f64;
    let usage = Usage { cpu_seconds: ticks / procfs::ticks_per_second() as f64, bytes: stat.rss * procfs::page_size() };
    Some(Process { id, session: stat.session, is_dead: stat.state == 'Z', usage })
}

#[cfg(not(target_os = "linux"))]
fn inspect(_: i32) -> Option<Process> {
    None
}
