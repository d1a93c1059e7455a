//! Schedules a growing sequence of steps, ordering only the events that interfere.
//!
//! The uses of each resource fall into runs of uses that commute. A point in the network closes each run,
//! and the events of the next run come after it.

use super::network::{self, Network, Point};
use crate::base::HashMap;
use crate::task::NONE;
use crate::task::timing::{Footprint, Move, Phase, Resource, Ticks, Timing, Use};

#[derive(Clone, Copy, Debug)]
struct Run {
    kind: Use,
    opened: Point,
    closed: Point,
    /// The first timed change of the resource that is still to come, as an index into `Timeline::timed`.
    next_timed: u32,
}

/// Longer durations could not be printed to the tick.
const LONGEST: Ticks = 1 << 53;

const UNUSED: Run = Run { kind: Use::Exclusive, opened: NONE, closed: NONE, next_timed: NONE };

/// A step with its place in time.
#[derive(Clone, Copy, Debug)]
struct Activity {
    action: u32,
    start: Point,
    end: Point,
    durative: bool,
}

#[derive(Clone, Copy, Debug)]
struct Open {
    action: u32,
    end: Point,
    /// The last event that changed an input of its invariant.
    last_change: Point,
}

/// A state of the timeline that it can be rolled back to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    network: network::Mark,
    runs: u32,
    activities: u32,
    open: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scheduled {
    pub(crate) action: u32,
    pub(crate) start: Ticks,
    pub(crate) duration: Option<Ticks>,
}

#[derive(Clone)]
pub(crate) struct Timeline<'t> {
    timing: &'t Timing<'t>,
    network: Network,
    runs: Vec<Run>,
    old_runs: Vec<(Resource, Run)>,
    /// A time, a use, and the next timed change of the same resource.
    timed: Vec<(Ticks, Use, u32)>,
    activities: Vec<Activity>,
    open: Vec<Open>,
    old_open: Vec<OpenChange>,
}

#[derive(Clone, Copy, Debug)]
enum OpenChange {
    Started,
    Ended(usize, Open),
    Edited(usize, Open),
}

fn use_of(uses: &[(Resource, Use)], resource: Resource) -> Option<Use> {
    uses.binary_search_by_key(&resource, |entry| entry.0).ok().map(|at| uses[at].1)
}

impl<'t> Timeline<'t> {
    pub(crate) fn new(timing: &'t Timing<'t>) -> Self {
        let (network, runs, old_runs, timed, activities, open, old_open) = Default::default();
        let mut timeline = Self { timing, network, runs, old_runs, timed, activities, open, old_open };
        let mut first = HashMap::default();
        for (time, uses) in timing.timed.iter().rev() {
            for &(resource, kind) in uses {
                let next = first.insert(resource, timeline.timed.len() as u32);
                timeline.timed.push((*time, kind, next.unwrap_or(NONE)));
            }
        }
        first.into_iter().for_each(|(resource, next)| timeline.run(resource).next_timed = next);
        let mut running = timing.running.clone();
        running.sort_by_key(|entry| entry.1);
        for (action, time) in running {
            let end = timeline.network.point(time);
            timeline.network.cap(end, time);
            timeline.open.push(Open { action, end, last_change: NONE });
        }
        timeline
    }

    /// Appends a step that lasts between two bounds. After a `false`, the timeline must be rolled back.
    pub(crate) fn push(&mut self, step: Move, (shortest, longest): (Ticks, Ticks)) -> bool {
        let timing = self.timing;
        match step.phase {
            Phase::Timed => self.pass(step.subject),
            Phase::End => self.end(step.subject),
            phase => {
                let (action, footprint) = (step.subject, timing.footprint(step.subject));
                let start = self.network.point(0);
                let end = if phase == Phase::Instant { start } else { self.network.point(0) };
                self.activities.push(Activity { action, start, end, durative: start != end });
                // What a whole action does at its start is hidden from the search, which checks the invariants.
                shortest <= LONGEST
                    && (phase != Phase::Whole || self.spares_invariants(footprint))
                    && self.happen(start, &footprint.start)
                    && footprint
                        .held
                        .iter()
                        .all(|&(resource, _)| self.enter(resource, Use::Read, start, -timing.epsilon))
                    && (start == end
                        || self.network.order(start, end, shortest) && self.network.order(end, start, -longest))
                    && match phase {
                        Phase::Whole => self.release(end, footprint) && self.happen(end, &footprint.end),
                        Phase::Start => self.leave_open(action, start, end, footprint),
                        _ => true,
                    }
            }
        }
    }

    fn spares_invariants(&self, footprint: &Footprint) -> bool {
        let harms = |open: &Open| {
            let held = &self.timing.footprint(open.action).held;
            footprint
                .start
                .iter()
                .any(|&(resource, kind)| kind != Use::Read && use_of(held, resource).is_some_and(|safe| safe != kind))
        };
        !self.open.iter().any(harms)
    }

    fn leave_open(&mut self, action: u32, start: Point, end: Point, footprint: &Footprint) -> bool {
        let consistent = footprint.held.iter().all(|&(resource, harmless)| {
            let closed = self.run(resource).closed;
            // A literal that is held must outlast the action, whatever is already bound to undo it.
            self.network.order(start, closed, 0)
                && (harmless == Use::Read || self.precede_pending(resource, harmless, end, 0))
        });
        self.open.push(Open { action, end, last_change: NONE });
        self.old_open.push(OpenChange::Started);
        consistent
    }

    fn end(&mut self, action: u32) -> bool {
        let Some(at) = self.open.iter().position(|open| open.action == action) else { return false };
        let open = self.open.remove(at);
        self.old_open.push(OpenChange::Ended(at, open));
        let footprint = self.timing.footprint(action);
        footprint.held.iter().all(|&(resource, _)| self.enter(resource, Use::Read, open.end, -self.timing.epsilon))
            && self.release(open.end, footprint)
            && self.happen(open.end, &footprint.end)
    }

    /// An invariant holds over an open interval, so it may be undone at the very moment of the end.
    fn release(&mut self, end: Point, footprint: &Footprint) -> bool {
        footprint.held.iter().all(|&(resource, harmless)| {
            let closed = self.run(resource).closed;
            self.network.order(end, closed, 0) && self.precede_pending(resource, harmless, end, 0)
        })
    }

    /// Whatever interferes with a timed change was put before it on arrival, so the change only opens new runs.
    fn pass(&mut self, timed: u32) -> bool {
        let (time, uses) = &self.timing.timed[timed as usize];
        let moment = self.network.point(*time);
        self.network.cap(moment, *time);
        uses.iter().all(|&(resource, kind)| {
            let (old, closed) = (*self.run(resource), self.network.point(time + self.timing.epsilon));
            // Only the changes behind a derived predicate can come out of turn.
            let Some(&(due, _, next_timed)) = self.timed.get(old.next_timed as usize) else { return false };
            self.old_runs.push((resource, old));
            let kind = if kind == Use::Accumulate { Use::Exclusive } else { kind };
            self.runs[resource as usize] = Run { kind, opened: old.closed, closed, next_timed };
            due == *time
                && (old.closed == NONE || self.network.order(old.closed, closed, 0))
                && self.keep_turn(resource, moment)
        })
    }

    fn happen(&mut self, event: Point, uses: &[(Resource, Use)]) -> bool {
        let epsilon = self.timing.epsilon;
        uses.iter().all(|&(resource, kind)| {
            self.enter(resource, kind, event, 0)
                && self.network.order(event, self.runs[resource as usize].closed, epsilon)
                && self.precede_pending(resource, kind, event, epsilon)
                && (kind == Use::Read || self.keep_turn(resource, event))
        })
    }

    #[inline]
    fn run(&mut self, resource: Resource) -> &mut Run {
        if resource as usize >= self.runs.len() {
            self.runs.resize(resource as usize + 1, UNUSED);
        }
        &mut self.runs[resource as usize]
    }

    /// Joins the resource's last run, or opens the next.
    #[inline]
    fn enter(&mut self, resource: Resource, kind: Use, event: Point, gap: Ticks) -> bool {
        let mut run = *self.run(resource);
        if !run.kind.commutes_with(kind) {
            self.old_runs.push((resource, run));
            run = Run { kind, opened: run.closed, closed: self.network.point(0), ..run };
            self.runs[resource as usize] = run;
        }
        run.opened == NONE || self.network.order(run.opened, event, gap)
    }

    /// Puts an event before the ends and timed changes to come that it interferes with.
    #[inline]
    fn precede_pending(&mut self, resource: Resource, kind: Use, event: Point, gap: Ticks) -> bool {
        let mut next = self.runs[resource as usize].next_timed;
        while let Some(&(time, other, after)) = self.timed.get(next as usize) {
            if !other.commutes_with(kind) {
                if !self.network.cap(event, time - gap) {
                    return false;
                }
                break;
            }
            next = after;
        }
        self.network.work += 6 * self.open.len() as u64;
        self.open.iter().all(|open| {
            let other = use_of(&self.timing.footprint(open.action).end, resource);
            // An invariant (no gap) does not mind an end that only reads.
            let harmless = |other: Use| other.commutes_with(kind) || gap == 0 && other == Use::Read;
            other.is_none_or(harmless) || self.network.order(event, open.end, gap)
        })
    }

    /// An invariant that is more than literals was checked after each change in turn, so the changes keep that order.
    fn keep_turn(&mut self, resource: Resource, event: Point) -> bool {
        self.open.iter_mut().enumerate().all(|(at, open)| {
            if use_of(&self.timing.footprint(open.action).held, resource) != Some(Use::Read) {
                return true;
            }
            self.old_open.push(OpenChange::Edited(at, *open));
            let previous = std::mem::replace(&mut open.last_change, event);
            previous == NONE || self.network.order(previous, event, 0)
        })
    }

    pub(crate) fn mark(&self) -> Mark {
        let (runs, activities, open) =
            (self.old_runs.len() as u32, self.activities.len() as u32, self.old_open.len() as u32);
        Mark { network: self.network.mark(), runs, activities, open }
    }

    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.network.roll_back(mark.network);
        self.activities.truncate(mark.activities as usize);
        for (resource, run) in self.old_runs.drain(mark.runs as usize..).rev() {
            self.runs[resource as usize] = run;
        }
        for change in self.old_open.drain(mark.open as usize..).rev() {
            match change {
                OpenChange::Started => _ = self.open.pop(),
                OpenChange::Ended(at, open) => self.open.insert(at, open),
                OpenChange::Edited(at, open) => self.open[at] = open,
            }
        }
    }

    /// The earliest time at which an event could use the resource in this way.
    #[inline]
    pub(crate) fn free_at(&self, resource: Resource, kind: Use) -> Ticks {
        let run = self.runs.get(resource as usize).unwrap_or(&UNUSED);
        let after = if run.kind.commutes_with(kind) { run.opened } else { run.closed };
        if after == NONE { 0 } else { self.network.time(after) }
    }

    /// When the step that was pushed last starts and ends.
    pub(crate) fn last_step(&self) -> (Ticks, Ticks) {
        self.activities.last().map_or((0, 0), |last| (self.network.time(last.start), self.network.time(last.end)))
    }

    pub(crate) fn makespan(&self) -> Ticks {
        self.activities.iter().map(|activity| self.network.time(activity.end)).max().unwrap_or(0)
    }

    /// The actions in the order of the sequence, each as early as it can be.
    pub(crate) fn schedule(&self) -> impl Iterator<Item = Scheduled> {
        self.activities.iter().map(|activity| {
            let (start, end) = (self.network.time(activity.start), self.network.time(activity.end));
            Scheduled { action: activity.action, start, duration: activity.durative.then_some(end - start) }
        })
    }

    pub(crate) fn work(&self) -> u64 {
        self.network.work
    }
}
