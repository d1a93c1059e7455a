//! Schedules a growing sequence of steps, ordering only the events that interfere.
//!
//! This is the partial-order forward chaining of POPF (Coles et al. 2010), with one point in the network that closes
//! each run of a resource's uses, so that the edges grow linearly with the steps.

use super::network::{self, Network};
use super::rules::{Point, Run, all_windows, margins};
use super::underway::{Role, Underway};
use super::upcoming::Upcoming;
use crate::solve::task::NONE;
use crate::solve::task::timing::{Footprint, Length, Move, Phase, Resource, Ticks, Timing, Units, Use, merge_uses};

#[derive(Clone, Copy, Debug)]
struct Usage {
    run: Run<Point>,
    /// The first timed change of the resource that is still to come, as an entry of `Timeline::upcoming`.
    next_timed: u32,
}

const UNUSED: Usage = Usage { run: Run { kind: Use::Exclusive, opened: NONE, closed: NONE }, next_timed: NONE };

/// A state of the timeline that it can be rolled back to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    network: network::Mark,
    runs: u32,
    pools: u32,
    activities: u32,
    underway: u32,
}

#[derive(Clone)]
pub(crate) struct Timeline<'t> {
    timing: &'t Timing<'t>,
    separation: Ticks,
    network: Network<'t>,
    runs: Vec<Usage>,
    old_runs: Vec<(Resource, Usage)>,
    /// By pool: its units, each with the end of the step that had it last.
    pools: Vec<Units<Point>>,
    old_pools: Vec<(u32, Units<Point>)>,
    upcoming: Upcoming,
    /// The start and the end of each action.
    activities: Vec<[Point; 2]>,
    underway: Underway,
}

impl<'t> Timeline<'t> {
    pub(crate) fn new(timing: &'t Timing<'t>) -> Self {
        let (network, runs, old_runs, activities, underway) = Default::default();
        let ((upcoming, first), separation) = (Upcoming::new(timing), timing.clock.separation);
        let (pools, old_pools) = Default::default();
        let mut timeline =
            Self { timing, separation, network, runs, old_runs, pools, old_pools, upcoming, activities, underway };
        first.into_iter().for_each(|(resource, next)| timeline.usage(resource).next_timed = next);
        let units = |pool: u32| timing.first_units(pool, NONE, |time| timeline.network.fixed(time));
        timeline.pools = (0..timing.pools.len() as u32).map(units).collect();
        let now = timeline.network.fixed(0);
        for (place, &(action, time)) in (0..).zip(&timing.running) {
            let end = timeline.network.fixed(time);
            timeline.underway.start((action, place), end, now, timing.footprint(action));
        }
        timeline
    }

    /// Appends a step, given the values before it. After a `false`, the timeline must be rolled back.
    pub(crate) fn push(&mut self, step: Move, values: &[f64]) -> bool {
        self.push_lasting(step, self.timing.length(step, values))
    }

    #[inline]
    pub(super) fn push_lasting(&mut self, step: Move, length: Length) -> bool {
        let is_placed = match step.phase {
            Phase::Timed => self.pass(step.subject),
            Phase::End => self.end(step.subject, step.duration),
            phase => self.place(step.subject, phase, length),
        };
        is_placed && (self.timing.loans(step).is_empty() || self.borrow(step))
    }

    /// Lets the last step wait for the units that it takes from each pool.
    fn borrow(&mut self, step: Move) -> bool {
        let [start, end] = match step.phase {
            Phase::Timed => [self.network.fixed(self.timing.timed[step.subject as usize].0); 2],
            _ => self.activities[self.activities.len() - 1],
        };
        self.timing.loans(step).iter().all(|loan| {
            let (units, mut holders) = (&mut self.pools[loan.pool as usize], smallvec::SmallVec::<[Point; 8]>::new());
            self.old_pools.push((loan.pool, units.clone()));
            let (network, separation) = (&mut self.network, self.separation);
            let free_at = |holder: Point| if holder == NONE { 0 } else { network.time(holder) + separation };
            units.pass((loan.amount, end), network.time(start), free_at, |holder| holders.push(holder));
            units.resize(loan.resize);
            network.work += 60;
            holders.into_iter().all(|holder| holder == NONE || network.order(holder, start, separation))
        })
    }

    fn place(&mut self, action: u32, phase: Phase, length: Length) -> bool {
        let (footprint, horizon) = (self.timing.footprint(action), self.timing.clock.horizon);
        let start = self.network.planned(horizon);
        let end = if phase == Phase::Instant { start } else { self.network.planned(horizon) };
        self.activities.push([start, end]);
        // What a whole action does at its start is hidden from the search, which checks the invariants.
        if phase == Phase::Whole && !self.spares_invariants(footprint) {
            return false;
        }
        let span = |timeline: &mut Self| {
            let network = &mut timeline.network;
            (start == end || network.order(start, end, length.shortest) && network.order(end, start, -length.longest))
                && timeline.wait_for_windows(action, false, (start, end), (length.shortest, length.longest))
        };
        if phase == Phase::Whole && (1..self.separation).contains(&length.longest) {
            // Its own start and end cannot be a separation apart, so other steps see it as one event.
            let held = footprint.held.iter().map(|&(resource, _)| (resource, Use::Read));
            let mut uses: Vec<_> = footprint.start.iter().chain(&footprint.end).copied().chain(held).collect();
            merge_uses(&mut uses, Use::Exclusive);
            return span(self) && self.happen((start, end), &uses);
        }
        if phase == Phase::Whole && length.longest == 0 {
            // There is no interval for the invariant to hold in.
            return span(self)
                && self.happen((start, start), &footprint.start)
                && self.happen((end, end), &footprint.end);
        }
        self.happen((start, start), &footprint.start)
            && self.hold(start, footprint)
            && span(self)
            && match phase {
                Phase::Whole => self.release(end, footprint) && self.happen((end, end), &footprint.end),
                Phase::Start => self.leave_open(action, start, end, footprint),
                _ => true,
            }
    }

    /// With `has_begun`, the real start is past, and the span is what is left.
    #[inline]
    fn wait_for_windows(&mut self, action: u32, has_begun: bool, span: (Point, Point), lasts: (Ticks, Ticks)) -> bool {
        let confine = |point, calendar, fit| self.network.confine(point, calendar, fit);
        all_windows(self.timing, (action, has_begun), span, lasts, confine)
    }

    fn spares_invariants(&self, footprint: &Footprint) -> bool {
        let harms = |&(resource, kind): &(Resource, Use)| {
            let is_held = |safe: Use| safe != kind && self.underway.with(resource, Role::Held(safe)).next().is_some();
            kind != Use::Read && [Use::Read, Use::Add, Use::Delete].into_iter().any(is_held)
        };
        self.underway.is_empty() || !footprint.start.iter().any(harms)
    }

    fn leave_open(&mut self, action: u32, start: Point, end: Point, footprint: &Footprint) -> bool {
        let consistent = footprint.held.iter().all(|&(resource, harmless)| {
            let closed = self.usage(resource).run.closed;
            // A literal that is held must outlast the action, whatever is already bound to undo it.
            self.network.order(start, closed, 0)
                && (harmless == Use::Read || self.precede_pending(resource, harmless, end, 0))
        });
        self.underway.start((action, NONE), end, NONE, footprint);
        consistent
    }

    /// `place` is that among the actions that were running from the outset, or `NONE`.
    fn end(&mut self, action: u32, place: u32) -> bool {
        let Some(end) = self.underway.end((action, place)) else { return false };
        let footprint = self.timing.footprint(action);
        let in_windows = place == NONE || {
            let (now, left) = (self.network.fixed(0), self.network.time(end));
            self.wait_for_windows(action, true, (now, end), (left, left))
        };
        in_windows
            && self.hold(end, footprint)
            && self.release(end, footprint)
            && self.happen((end, end), &footprint.end)
    }

    #[inline]
    fn hold(&mut self, event: Point, footprint: &Footprint) -> bool {
        footprint.held.iter().all(|&(resource, _)| {
            let old = self.usage(resource).run;
            // The changes before and after the invariant still need a separation, however short the action.
            self.enter(resource, Use::Read, event, margins(true, self.separation).0)
                && (old.kind == Use::Read
                    || old.closed == NONE
                    || self.network.order(old.closed, self.runs[resource as usize].run.closed, 0))
        })
    }

    fn release(&mut self, end: Point, footprint: &Footprint) -> bool {
        let (_, trail) = margins(true, self.separation);
        footprint.held.iter().all(|&(resource, harmless)| {
            let closed = self.usage(resource).run.closed;
            self.network.order(end, closed, trail) && self.precede_pending(resource, harmless, end, trail)
        })
    }

    /// Whatever interferes with a timed change was put before it on arrival, so the change only opens new runs.
    fn pass(&mut self, timed: u32) -> bool {
        let (time, uses) = &self.timing.timed[timed as usize];
        let moment = self.network.fixed(*time);
        uses.iter().all(|&(resource, kind)| {
            let (old, closed) = (*self.usage(resource), self.network.point(time + self.separation));
            // Only the changes of several facts behind one resource can come out of turn.
            let Some((due, next_timed)) = self.upcoming.get(old.next_timed) else { return false };
            self.old_runs.push((resource, old));
            let kind = if kind == Use::Accumulate { Use::Exclusive } else { kind };
            self.runs[resource as usize] = Usage { run: Run { kind, opened: old.run.closed, closed }, next_timed };
            due == *time
                && (old.run.closed == NONE || self.network.order(old.run.closed, closed, 0))
                && self.keep_turn(resource, (moment, moment))
        })
    }

    /// Places an event, which lasts from one point to another.
    fn happen(&mut self, (first, last): (Point, Point), uses: &[(Resource, Use)]) -> bool {
        let (lead, trail) = margins(false, self.separation);
        uses.iter().all(|&(resource, kind)| {
            self.enter(resource, kind, first, lead)
                && self.network.order(last, self.runs[resource as usize].run.closed, trail)
                && self.precede_pending(resource, kind, last, trail)
                && (kind == Use::Read || self.keep_turn(resource, (first, last)))
        })
    }

    #[inline]
    fn usage(&mut self, resource: Resource) -> &mut Usage {
        if resource as usize >= self.runs.len() {
            self.runs.resize(resource as usize + 1, UNUSED);
        }
        &mut self.runs[resource as usize]
    }

    /// Joins the resource's last run, or opens the next.
    #[inline]
    fn enter(&mut self, resource: Resource, kind: Use, event: Point, gap: Ticks) -> bool {
        let old = *self.usage(resource);
        let opened = old.run.opening(kind);
        if !old.run.kind.commutes_with(kind) {
            self.old_runs.push((resource, old));
            self.runs[resource as usize].run = Run { kind, opened, closed: self.network.point(0) };
        }
        opened == NONE || self.network.order(opened, event, gap)
    }

    /// Puts an event before the ends and timed changes to come that it interferes with. An invariant needs no gap.
    #[inline]
    fn precede_pending(&mut self, resource: Resource, kind: Use, event: Point, gap: Ticks) -> bool {
        let deadline = self.upcoming.deadline(self.runs[resource as usize].next_timed, kind, gap == 0);
        // An invariant does not mind an end that only reads.
        let harmless = |other: Use| other.commutes_with(kind) || gap == 0 && other == Use::Read;
        deadline.is_none_or(|time| self.network.cap(event, time - gap))
            && (self.underway.is_empty()
                || [Use::Read, Use::Add, Use::Delete, Use::Accumulate, Use::Exclusive].into_iter().all(|other| {
                    self.network.work += 2;
                    let mut opens = self.underway.with(resource, Role::End(other));
                    harmless(other) || opens.all(|open| self.network.order(event, open.end, gap))
                }))
    }

    /// An invariant that is more than literals was checked after each change in turn, so the changes keep that order.
    /// For a guard they also stay apart, since it may have failed between them.
    #[inline]
    fn keep_turn(&mut self, resource: Resource, (first, last): (Point, Point)) -> bool {
        self.underway.note_change(resource, last, |open| {
            let gap = if open.watchful { self.separation } else { 0 };
            open.last_change == NONE || self.network.order(open.last_change, first, gap)
        })
    }

    pub(crate) fn mark(&self) -> Mark {
        let (runs, activities) = (self.old_runs.len() as u32, self.activities.len() as u32);
        Mark {
            network: self.network.mark(),
            runs,
            pools: self.old_pools.len() as u32,
            activities,
            underway: self.underway.mark(),
        }
    }

    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.network.roll_back(mark.network);
        self.underway.roll_back(mark.underway);
        self.activities.truncate(mark.activities as usize);
        for (pool, units) in self.old_pools.drain(mark.pools as usize..).rev() {
            self.pools[pool as usize] = units;
        }
        for (resource, run) in self.old_runs.drain(mark.runs as usize..).rev() {
            self.runs[resource as usize] = run;
        }
    }

    /// The earliest time at which an event could use the resource in this way.
    #[inline]
    pub(crate) fn free_at(&self, resource: Resource, kind: Use) -> Ticks {
        let after = self.runs.get(resource as usize).unwrap_or(&UNUSED).run.opening(kind);
        if after == NONE { 0 } else { self.network.time(after) }
    }

    /// When the step that was pushed last starts and ends.
    pub(crate) fn last_step(&self) -> (Ticks, Ticks) {
        self.activities.last().map_or((0, 0), |&[start, end]| (self.network.time(start), self.network.time(end)))
    }

    pub(crate) fn makespan(&self) -> Ticks {
        self.network.makespan
    }

    /// Whether a step starts an action that is still open. No such step applies, and none may be pushed.
    pub(super) fn overlaps_itself(&self, step: Move) -> bool {
        step.phase == Phase::Start && self.underway.has((step.subject, NONE))
    }

    /// How many actions have started.
    pub(super) fn activities(&self) -> u32 {
        self.activities.len() as u32
    }

    /// When the action at this place among those that have started starts and ends.
    pub(super) fn span(&self, activity: u32) -> [Ticks; 2] {
        self.activities[activity as usize].map(|point| self.network.time(point))
    }

    /// By activity: its latest start that keeps the makespan, or a later `finish`.
    pub(super) fn latest_starts(&mut self, finish: Ticks) -> Vec<Ticks> {
        let latest = self.network.latest(finish);
        self.activities.iter().map(|&[start, _]| latest[start as usize]).collect()
    }

    /// Lets the last action start no earlier than this. After a `false`, the timeline must be rolled back.
    pub(super) fn release_last(&mut self, time: Ticks) -> bool {
        let Some(&[start, _]) = self.activities.last().filter(|_| time > 0) else { return true };
        let release = self.network.fixed(time);
        self.network.order(release, start, 0)
    }

    pub(crate) fn work(&self) -> u64 {
        self.network.work
    }
}
