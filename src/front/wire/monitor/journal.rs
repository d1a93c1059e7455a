//! The journal: a header, then one receipt for each event that has changed anything.
//!
//! Each line ends in a checksum that covers it and the lines before. A run resumes by going through the events again
//! and doing what the receipts record.

use crate::base::{Budget, Error, ErrorKind, bail};
use crate::engine::monitor::{Activity, Decision, Event, Monitor, Reply, Setup};
use crate::front::wire::{VERSION, json};
use crate::pddl::model::Problem;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::hash::Hasher;
use std::io::{BufRead, Read};

const OPENING: &str = r#"{"journal":"replan monitor","#;
/// A longer header or receipt is refused before more of it is read.
const MOST_HEADER_BYTES: u64 = 1 << 20;
const MOST_RECEIPT_BYTES: u64 = 256 << 20;
const CHECK_FIELD: &str = r#","check":""#;

/// The first line of a journal.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(super) struct Header {
    /// Always `replan monitor`.
    journal: String,
    /// The version of this format.
    version: u32,
    /// A checksum of the domain and the problem, whatever their layout.
    task: String,
    /// A checksum of the rules, whatever their layout.
    rules: String,
    /// The settings of the run.
    settings: Value,
    /// The time between events that interfere.
    epsilon: f64,
}

/// One decision, with the event that led to it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(super) struct Receipt<E, R> {
    /// The version of this format.
    version: u32,
    /// Counts the receipts from 1.
    receipt: u64,
    event: E,
    #[serde(flatten)]
    reply: R,
}

/// A [`Monitor`] whose decisions are written down, so that a run outlives its process.
///
/// It touches no file. The caller appends each [`record`](JournalledReply::record), and makes it durable, before it
/// acts on the reply, as [`MonitorRun`](super::MonitorRun) does.
#[derive(Debug)]
pub struct Journal {
    monitor: Monitor,
    receipts: u64,
    check: u64,
}

/// A reply, with what the journal must hold before anybody acts on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JournalledReply {
    /// The reply.
    pub reply: Reply,
    /// Whole lines to append. Empty for a rejected event, other than a `revoke`.
    pub record: String,
}

impl Journal {
    /// Starts a run if `stored` is empty, and otherwise resumes it, with the steps in flight as unknown.
    ///
    /// Also returns how many bytes of `stored` are sound. The rest is a line that a crash has torn, and must be cut off
    /// before the first record is appended. A journal that is damaged elsewhere, or is of another task, plan, rules
    /// or settings, is an error.
    pub fn open(
        problem: Problem,
        setup: &Setup,
        mut stored: impl BufRead,
        budget: &Budget,
        observer: &mut dyn FnMut(Activity),
    ) -> Result<(Self, u64, JournalledReply), Error> {
        // A rule that can match nothing must not strand a run that is under way.
        let (header, dead_rule) = (Header::of(&problem, setup), setup.rules.check(&problem.model));
        let mut journal = Self { monitor: Monitor::unstarted(problem, setup)?, receipts: 0, check: CHECK_SEED };
        let (mut sound, mut line, mut opening) = (0, Vec::new(), String::new());
        for number in 1.. {
            line.clear();
            let most = if number == 1 { MOST_HEADER_BYTES } else { MOST_RECEIPT_BYTES };
            (stored.by_ref().take(most))
                .read_until(b'\n', &mut line)
                .map_err(|cause| Error::input(ErrorKind::Io, format!("it cannot be read: {cause}")))?;
            let is_torn = line.last() != Some(&b'\n');
            if number == 1 && !line.iter().zip(OPENING.bytes()).all(|(found, wanted)| *found == wanted) {
                bail!(Syntax, "it is not a journal of `replan monitor`");
            }
            if is_torn && line.len() as u64 == most {
                bail!(TooLarge, "line {number} is longer than {} MiB", most >> 20);
            }
            // A last line that lacks only its end may have been acted on, so it counts.
            if is_torn && journal.unseal(&line).is_none() {
                break;
            }
            journal
                .take_line(&line, number, &header, setup)
                .map_err(|cause| Error::input(ErrorKind::Conflict, format!("line {number}: {cause}")))?;
            sound += line.len() as u64;
            if is_torn {
                opening.push('\n');
                break;
            }
        }
        if journal.receipts == 0 {
            dead_rule?;
        }
        if sound == 0 {
            opening = journal.seal(&header);
        }
        let mut first = if journal.receipts == 0 {
            let event = setup.first_event();
            let reply = journal.monitor.begin(&event, budget, observer)?;
            journal.record(&event, reply)
        } else {
            journal.handle(&Event::restart(), budget, observer)
        };
        first.record.insert_str(0, &opening);
        Ok((journal, sound, first))
    }

    /// Answers one event, as [`Monitor::handle_observed`] does.
    pub fn handle(&mut self, event: &Event, budget: &Budget, observer: &mut dyn FnMut(Activity)) -> JournalledReply {
        let reply = self.monitor.handle_observed(event, budget, observer);
        self.record(event, reply)
    }

    /// The monitor, for its plan and its state.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn record(&mut self, event: &Event, reply: Reply) -> JournalledReply {
        if reply.decision == Decision::Rejected && !event.is_revocation() {
            return JournalledReply { reply, record: String::new() };
        }
        self.receipts += 1;
        let record =
            self.seal(&Receipt { version: VERSION, receipt: self.receipts, event, reply: reply.for_journal() });
        JournalledReply { reply, record }
    }

    fn take_line(&mut self, line: &[u8], number: u64, expected: &Header, setup: &Setup) -> Result<(), String> {
        let unreadable = |cause: serde_json::Error| format!("it is damaged: {cause}");
        let check = self.unseal(line);
        if number == 1 {
            let version = serde_json::from_slice::<Value>(line).map_err(unreadable)?["version"].take();
            if version != VERSION {
                return Err(format!("it has version {version}, and only version {VERSION} is known"));
            }
        }
        self.check = check.ok_or("it is damaged, or a line before it is missing")?;
        if number == 1 {
            return expected.admit(&serde_json::from_slice(line).map_err(unreadable)?);
        }
        let receipt: Receipt<Event, Reply> = serde_json::from_slice(line).map_err(unreadable)?;
        let is_other = |plan| !self.monitor.began_with(plan, &receipt.event, &receipt.reply);
        if self.receipts == 0 && setup.plan.as_ref().is_some_and(is_other) {
            return Err("it began with another plan; give that one, or none".to_owned());
        }
        self.receipts = receipt.receipt;
        self.monitor.follow(&receipt.event, &receipt.reply).map_err(|cause| self.monitor.reject(&cause).reason)
    }

    fn seal(&mut self, entry: &impl Serialize) -> String {
        let mut body = json::write(entry);
        body.pop();
        self.check = checksum(self.check, body.as_bytes());
        format!("{body}{CHECK_FIELD}{:016x}\"}}\n", self.check)
    }

    /// The checksum of a line that has the right one.
    fn unseal(&self, line: &[u8]) -> Option<u64> {
        let (body, stated) = std::str::from_utf8(line).ok()?.trim_end().rsplit_once(CHECK_FIELD)?;
        Some(checksum(self.check, body.as_bytes())).filter(|check| stated == format!("{check:016x}\"}}"))
    }
}

impl Header {
    fn of(problem: &Problem, setup: &Setup) -> Self {
        let digest = |text: String| format!("{:016x}", checksum(CHECK_SEED, text.as_bytes()));
        Self {
            journal: "replan monitor".to_owned(),
            version: VERSION,
            task: digest(problem.domain_pddl() + &problem.problem_pddl()),
            rules: digest(setup.rules.text().parse::<toml::Table>().unwrap_or_default().to_string()),
            settings: serde_json::to_value(&setup.settings).unwrap_or_default(),
            epsilon: setup.options.epsilon,
        }
    }

    fn admit(&self, stored: &Self) -> Result<(), String> {
        let mut settings = stored.settings.as_object().into_iter().flatten();
        if stored.task != self.task {
            Err("it belongs to another domain or problem".to_owned())
        } else if stored.rules != self.rules {
            Err("it was written under other rules".to_owned())
        } else if stored.epsilon != self.epsilon {
            Err(format!("it was written with an epsilon of {}", stored.epsilon))
        } else if let Some((name, value)) = settings.find(|(name, value)| self.settings[name.as_str()] != **value) {
            Err(format!("it was written with `{name}` at {value}, not {}", self.settings[name.as_str()]))
        } else {
            Ok(())
        }
    }
}

/// FNV's offset basis.
const CHECK_SEED: u64 = 0xcbf2_9ce4_8422_2325;

/// FNV-1a, continued from `seed`. It finds accidents, not forgeries.
fn checksum(seed: u64, bytes: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::with_key(seed);
    hasher.write(bytes);
    hasher.finish()
}
