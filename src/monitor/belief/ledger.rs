//! For each fact and fluent, the readings that still matter. The one with the latest effective time counts.
//!
//! A reading is forgotten once it has ended or is covered by a later one, so memory follows the size of the world
//! and not the number of events.

use super::{Key, Level, is_additive, level_after};
use crate::base::{HashMap, IndexMap, IndexSet};
use crate::model::{Model, Timed, World};
use crate::monitor::{Evidence, Standing};
use crate::semantics::Write;

/// An effective time. Equal times are in order of arrival.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(in crate::monitor) struct Stamp {
    pub(in crate::monitor) time: f64,
    pub(in crate::monitor) order: u64,
}

impl Stamp {
    pub(in crate::monitor) const ORIGIN: Self = Self { time: f64::NEG_INFINITY, order: 0 };
}

/// What a source says of one key.
#[derive(Clone, Debug)]
pub(in crate::monitor) struct Report {
    pub(in crate::monitor) level: Level,
    pub(in crate::monitor) from: Stamp,
    pub(in crate::monitor) until: f64,
    pub(in crate::monitor) source: Option<String>,
    pub(in crate::monitor) weight: f64,
    /// Whether its time was stated. Reports without one count as later than all before them.
    pub(in crate::monitor) dated: bool,
}

impl Report {
    pub(in crate::monitor) fn evidence(&self, model: &Model, key: &Key, standing: Standing) -> Evidence {
        let (condition, source) = (key.spell_as(model, self.level), self.source.clone());
        Evidence { condition, source, weight: self.weight, from: self.from.time, standing }
    }
}

#[derive(Debug)]
struct Reading {
    report: Report,
    /// False for the problem's own facts and the effects of steps.
    observed: bool,
    /// When the level was last set outright. It includes every increase before that.
    basis: Stamp,
}

impl Reading {
    fn inferred(level: Level, from: Stamp, basis: Stamp) -> Self {
        let report = Report { level, from, until: f64::INFINITY, source: None, weight: 1.0, dated: false };
        Self { report, observed: false, basis }
    }
}

/// Sorted by effective time. One of those that have begun never ends.
#[derive(Debug)]
struct History(Vec<Reading>);

impl History {
    fn at(&self, time: f64) -> &Reading {
        let counts = |reading: &&Reading| reading.report.from.time <= time && time < reading.report.until;
        self.0.iter().rfind(counts).unwrap_or(&self.0[0])
    }

    fn insert(&mut self, new: Reading) {
        let (from, until) = (new.report.from, new.report.until);
        let is_replaced = |old: &Report| old.from.time == from.time && old.from <= from && old.until <= until;
        self.0.retain(|old| !is_replaced(&old.report));
        self.0.insert(self.0.partition_point(|old| old.report.from <= from), new);
    }

    fn prune(&mut self, now: f64) {
        let mut covered_until = now;
        for index in (0..self.0.len()).rev() {
            let Report { from, until, .. } = self.0[index].report;
            if until <= covered_until {
                self.0.remove(index);
            } else if from.time <= now {
                covered_until = until;
            }
        }
    }

    /// The times to come at which the reading that counts may change.
    fn turns(&self, now: f64) -> impl Iterator<Item = f64> {
        let bounds = self.0.iter().flat_map(|reading| [reading.report.from.time, reading.report.until]);
        bounds.filter(move |&time| time > now && time.is_finite())
    }
}

#[derive(Debug, Default)]
pub(in crate::monitor) struct Ledger {
    now: f64,
    histories: HashMap<Key, History>,
    /// The keys with readings that have yet to begin or end, and the first time at which one does.
    scheduled: IndexSet<Key>,
    next_turn: Option<f64>,
    /// Reports that were not believed, and that nothing has settled.
    doubts: IndexMap<Key, Report>,
}

impl Ledger {
    /// Takes over the world's timed changes.
    pub(in crate::monitor) fn new(world: &mut World) -> Self {
        let mut ledger = Self::default();
        for Timed { time, change } in std::mem::take(&mut world.timed) {
            let (write, stamp) = (Write::from(&change), Stamp { time, order: 0 });
            ledger.file(world, &Key::written(&write), Reading::inferred(level_after(&write, None), stamp, stamp));
        }
        ledger
    }

    pub(in crate::monitor) fn now(&self) -> f64 {
        self.now
    }

    pub(in crate::monitor) fn next_turn(&self) -> Option<f64> {
        self.next_turn
    }

    pub(in crate::monitor) fn is_scheduled(&self, key: &Key) -> bool {
        self.scheduled.contains(key)
    }

    /// Moves the clock forward. Returns the keys whose readings began or ended, each with its level before.
    pub(in crate::monitor) fn advance(&mut self, world: &mut World, time: f64) -> Vec<(Key, Level)> {
        let then = self.now;
        self.now = then.max(time);
        let mut turned = Vec::new();
        if self.next_turn.take_if(|turn| *turn <= time).is_some() {
            for key in std::mem::take(&mut self.scheduled) {
                if self.histories[&key].turns(then).any(|turn| turn <= time) {
                    turned.push((key.clone(), key.get(world)));
                }
                self.settle(world, &key, None);
            }
        }
        turned
    }

    /// Weighs a believed report against the others, and updates the world.
    pub(in crate::monitor) fn accept(&mut self, world: &mut World, key: &Key, report: &Report) -> Standing {
        let is_rival = |old: &&Report| {
            old.dated && report.dated && old.from.time == report.from.time && old.source != report.source
        };
        let readings = self.histories.get(key).into_iter().flat_map(|history| &history.0);
        match readings.map(|reading| &reading.report).find(is_rival) {
            Some(rival) if rival.level != report.level && rival.weight == report.weight => {
                self.doubts.insert(key.clone(), Report { weight: 0.5, ..self.begun(report) });
                return Standing::Disputed;
            }
            Some(rival) if rival.weight > report.weight => return Standing::Superseded,
            _ => {}
        }
        let reading = Reading { report: report.clone(), observed: true, basis: report.from };
        if self.file(world, key, reading) { Standing::Accepted } else { Standing::Superseded }
    }

    /// Keeps a report that is not believed, unless something later is known.
    pub(in crate::monitor) fn doubt(&mut self, world: &World, key: &Key, report: &Report) -> Standing {
        if report.until <= self.now || self.current(key).is_some_and(|known| known.report.from > report.from) {
            return Standing::Superseded;
        }
        let mut report = self.begun(report);
        if report.level != key.get(world) {
            if let Some(old) = self.doubts.get(key).filter(|old| old.until > self.now) {
                report.from.time = report.from.time.max(old.from.time);
                (report.weight, report.until) = (report.weight.max(old.weight), report.until.max(old.until));
            }
            self.doubts.insert(key.clone(), report);
        }
        Standing::Doubted
    }

    /// A doubt about the future must be one that a reading taken now can settle.
    fn begun(&self, report: &Report) -> Report {
        Report { from: Stamp { time: report.from.time.min(self.now), ..report.from }, ..report.clone() }
    }

    pub(in crate::monitor) fn doubts(&self) -> impl Iterator<Item = (&Key, &Report)> {
        self.doubts.iter().filter(|(_, doubt)| doubt.until > self.now)
    }

    pub(in crate::monitor) fn doubt_about(&self, key: &Key) -> Option<&Report> {
        self.doubts.get(key).filter(|doubt| doubt.until > self.now)
    }

    /// Whether an effect at this time is newer than what is known.
    pub(in crate::monitor) fn admits(&self, write: &Write, stamp: Stamp) -> bool {
        let since = |known: &Reading| if is_additive(write) { known.basis } else { known.report.from };
        self.current(&Key::written(write)).is_none_or(|known| stamp >= since(known))
    }

    /// Carries out a step's effect, unless something later is known. Returns whether it did.
    pub(in crate::monitor) fn commit(&mut self, world: &mut World, write: &Write, stamp: Stamp) -> bool {
        let key = Key::written(write);
        if !self.admits(write, stamp) {
            return false;
        }
        let (from, basis) = match self.current(&key) {
            Some(known) if is_additive(write) && known.report.from > stamp => (known.report.from, known.basis),
            known if is_additive(write) => (stamp, known.map_or(Stamp::ORIGIN, |known| known.basis)),
            _ => (stamp, stamp),
        };
        self.file(world, &key, Reading::inferred(level_after(write, key.get(world)), from, basis))
    }

    /// The observation on which the present level rests, if it rests on one.
    pub(in crate::monitor) fn observation(&self, key: &Key) -> Option<&Report> {
        self.current(key).filter(|reading| reading.observed).map(|reading| &reading.report)
    }

    /// The changes that are bound to happen, in times from now.
    pub(in crate::monitor) fn timed(&self) -> Vec<Timed> {
        let mut timed = Vec::new();
        for key in &self.scheduled {
            let history = &self.histories[key];
            let mut turns: Vec<f64> = history.turns(self.now).collect();
            turns.sort_by(f64::total_cmp);
            turns.dedup();
            let change =
                |time| Some(Timed { time: time - self.now, change: key.change_to(history.at(time).report.level)? });
            timed.extend(turns.into_iter().filter_map(change));
        }
        timed.sort_by(|a, b| a.time.total_cmp(&b.time));
        timed
    }

    fn current(&self, key: &Key) -> Option<&Reading> {
        Some(self.histories.get(key)?.at(self.now))
    }

    /// Returns whether the reading counts now or may count later.
    fn file(&mut self, world: &mut World, key: &Key, reading: Reading) -> bool {
        let from = reading.report.from;
        let first = || History(vec![Reading::inferred(key.get(world), Stamp::ORIGIN, Stamp::ORIGIN)]);
        self.histories.entry(key.clone()).or_insert_with(first).insert(reading);
        self.settle(world, key, Some(from))
    }

    /// Brings the world, the doubts and the schedule into line with a history. Returns whether `filed` is kept.
    fn settle(&mut self, world: &mut World, key: &Key, filed: Option<Stamp>) -> bool {
        let Some(history) = self.histories.get_mut(key) else { return false };
        history.prune(self.now);
        let current = history.at(self.now);
        key.set(world, current.report.level);
        if self.doubts.get(key).is_some_and(|doubt| doubt.from < current.basis) {
            self.doubts.swap_remove(key);
        }
        if let Some(turn) = history.turns(self.now).reduce(f64::min) {
            self.scheduled.insert(key.clone());
            self.next_turn = Some(self.next_turn.map_or(turn, |next| next.min(turn)));
        }
        history.0.iter().any(|reading| Some(reading.report.from) == filed)
    }
}
