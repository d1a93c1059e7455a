//! Keeps the earliest times of a schedule's steps up to date.
//!
//! An instant, or a whole action that lasts a separation or more, waits only for steps before it in the sequence. So
//! changes are propagated forwards through the lists of each resource's users, as far as they move anything. Other
//! steps, running actions and timed changes that are not calendars can also constrain earlier steps. With any of
//! those, or with pools, a [`Timeline`] is rolled back to the first change and replayed.

use super::order::{END, Order, Queue, StepId, put};
use super::rules::{Run, Scheduled, all_windows, margins};
use super::timeline::{Mark, Timeline};
use super::totals::{Total, Versioned};
use super::uses::UseLists;
use crate::solve::task::NONE;
use crate::solve::task::timing::{Length, Move, NEVER, Phase, Resource, Ticks, Timing, Use};

/// The start and the end.
pub(super) type Span = [Ticks; 2];

const UNUSED: Run<Ticks> = Run { kind: Use::Exclusive, opened: 0, closed: 0 };

/// A step's use of a resource.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    /// At the start, over all and at the end.
    kinds: [Option<Use>; 3],
    /// The earliest span that the earlier users allow.
    bounds: Span,
    /// As the step leaves it.
    run: Run<Ticks>,
}

impl Claim {
    /// The bounds that the run before it sets, and the run after it if the step has this span.
    #[inline]
    fn follow(&self, mut run: Run<Ticks>, span: Span, separation: Ticks) -> (Span, Run<Ticks>) {
        // The step's own events are far enough apart, so only those of other steps bound it.
        let (mut bounds, mut others) = ([0; 2], run);
        for (kind, (first, last)) in self.kinds.into_iter().zip([(0, 0), (0, 1), (1, 1)]) {
            let Some(kind) = kind else { continue };
            let (lead, trail) = margins(first != last, separation);
            others = Run { kind, opened: others.opening(kind), ..others };
            bounds[first] = bounds[first].max(others.opened + lead);
            run = Run { kind, opened: run.opening(kind), closed: run.closed.max(span[last] + trail) };
        }
        (bounds, run)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Placement {
    span: Span,
    /// Whether it fits no window or misses a deadline. Its span then only serves the steps after it.
    late: bool,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    event: Move,
    release: Ticks,
    length: Length,
    placement: Versioned<Placement>,
    /// Its place among the timeline's activities, or `NONE`.
    activity: u32,
}

pub(super) struct Times<'t> {
    timing: &'t Timing<'t>,
    steps: Vec<Step>,
    pub(super) uses: UseLists<Claim>,
    pub(super) queue: Queue,
    pub(super) epoch: u64,
    pub(super) late: usize,
    pub(super) makespan: Total<Ticks>,
    /// How many things call for the timeline.
    irregular: usize,
    /// Whether the placements were last taken from the timeline.
    was_replayed: bool,
    timeline: Option<Timeline<'t>>,
    /// The steps on the timeline, each with the mark before it.
    replayed: Vec<(StepId, Mark)>,
    /// The least key at which the sequence may differ from the timeline's.
    changed_from: Option<u64>,
    /// By activity, for this finish. Empty until it is asked for after an edit.
    latest: Vec<Ticks>,
    finish: Ticks,
    claims: Vec<(Resource, Claim)>,
}

impl<'t> Times<'t> {
    pub(super) fn new(timing: &'t Timing<'t>, steps: usize) -> Self {
        Self {
            timing,
            steps: Vec::with_capacity(steps),
            uses: UseLists::new(0, steps),
            queue: Queue::default(),
            epoch: 0,
            late: 0,
            makespan: Total::new(steps, Ticks::max),
            irregular: timing.running.len()
                + timing.pools.len()
                + usize::from(timing.timed.iter().any(|timed| !timed.1.is_empty())),
            was_replayed: false,
            timeline: None,
            replayed: Vec::new(),
            changed_from: Some(0),
            latest: Vec::new(),
            finish: 0,
            claims: Vec::new(),
        }
    }

    pub(super) fn work(&self) -> u64 {
        self.uses.work + self.timeline.as_ref().map_or(0, Timeline::work)
    }

    /// Whether a step of this length would wait only for the steps before it.
    fn is_regular(&self, step: StepId, length: &Length) -> bool {
        let phase = self.steps[step as usize].event.phase;
        phase == Phase::Instant || phase == Phase::Whole && length.shortest >= self.timing.clock.separation
    }

    /// Whether all times would come from the lists of users, with a detached step of this length added.
    pub(super) fn stays_regular(&self, step: StepId, length: &Length) -> bool {
        self.irregular == 0 && self.is_regular(step, length)
    }

    fn irregularity(&self, step: StepId) -> usize {
        usize::from(!self.is_regular(step, &self.steps[step as usize].length))
    }

    pub(super) fn create(&mut self, step: StepId, event: Move, release: Ticks) {
        if matches!(event.phase, Phase::Instant | Phase::Whole) {
            let footprint = self.timing.footprint(event.subject);
            for (part, uses) in [&footprint.start, &footprint.held, &footprint.end].into_iter().enumerate() {
                self.claims.extend(uses.iter().map(|&(resource, kind)| {
                    let mut kinds = [None; 3];
                    kinds[part] = Some(if part == 1 { Use::Read } else { kind });
                    (resource, Claim { kinds, bounds: [0; 2], run: UNUSED })
                }));
            }
            self.claims.sort_unstable_by_key(|claim| claim.0);
            self.claims.dedup_by(|later, first| {
                if later.0 == first.0 {
                    first.1.kinds = std::array::from_fn(|part| first.1.kinds[part].or(later.1.kinds[part]));
                }
                later.0 == first.0
            });
        }
        self.uses.create(step, self.claims.drain(..));
        let placement = Versioned::new(Placement::default(), Placement { span: [NEVER; 2], late: false }, self.epoch);
        let release = release.clamp(0, NEVER);
        put(&mut self.steps, step, Step { event, release, length: Length::default(), placement, activity: NONE });
    }

    pub(super) fn attach(&mut self, order: &Order, step: StepId, after: StepId) {
        self.uses.seek(order, step, after);
        for at in self.uses.of(step) {
            (self.uses[at].data.bounds, self.uses[at].data.run) = (self.follow(at, [0; 2]).0, self.before(at));
            self.uses.splice(at, true);
        }
        self.irregular += self.irregularity(step);
        self.queue.push(order, step);
        self.touch(order.key(step));
    }

    pub(super) fn detach(&mut self, order: &Order, step: StepId) {
        for at in self.uses.of(step) {
            self.uses.splice(at, false);
            self.spread(order, self.uses[at].next);
        }
        self.irregular -= self.irregularity(step);
        self.queue.cancel(step);
        self.record(step, Placement::default());
        self.touch(order.key(step));
    }

    pub(super) fn resize(&mut self, order: &Order, step: StepId, length: Length) {
        self.irregular -= self.irregularity(step);
        let old = std::mem::replace(&mut self.steps[step as usize].length, length);
        self.irregular += self.irregularity(step);
        if (old.shortest, old.longest) != (length.shortest, length.longest) {
            self.queue.push(order, step);
            self.touch(order.key(step));
        }
    }

    /// Notes that the timeline is out of date from this key on.
    pub(super) fn touch(&mut self, key: u64) {
        self.changed_from = Some(self.changed_from.map_or(key, |from| from.min(key)));
        self.latest.clear();
    }

    /// Times the waiting steps before `limit`. With `watch`, it stops at the first that is later than when the epoch
    /// began. Returns that step, or `limit`.
    pub(super) fn propagate(&mut self, order: &Order, watch: bool, limit: StepId) -> StepId {
        if self.irregular > 0 {
            self.take_from_timeline(order, limit);
            return order.until(limit).take_while(|_| watch).find(|&step| self.is_harmed(step)).unwrap_or(limit);
        }
        if std::mem::take(&mut self.was_replayed) {
            order.until(END).for_each(|step| self.queue.push(order, step));
        }
        while let Some(step) = self.queue.pop(order.key(limit)) {
            let placement = self.place(step, &self.steps[step as usize].length);
            self.record(step, placement);
            self.uses.work += 40;
            if watch && self.is_harmed(step) {
                self.queue.push(order, step);
                return step;
            }
            for at in self.uses.of(step) {
                let run = self.follow(at, placement.span).1;
                self.uses.work += 8;
                if std::mem::replace(&mut self.uses[at].data.run, run) != run {
                    self.spread(order, self.uses[at].next);
                }
            }
        }
        limit
    }

    /// When a detached step would start at the place that was last sought for it.
    /// `None` if it would be late there, or delay the next user of a resource. It must stay regular.
    pub(super) fn preview(&mut self, step: StepId, length: &Length) -> Option<Ticks> {
        self.uses.of(step).for_each(|at| self.uses[at].data.bounds = self.follow(at, [0; 2]).0);
        self.uses.work += 15 * self.uses.of(step).len() as u64;
        let Placement { span, late } = self.place(step, length);
        let delays_next = |at: u32| {
            self.uses.get(self.uses[at].next).is_some_and(|next| {
                let bounds = next.data.follow(self.follow(at, span).1, [0; 2], self.timing.clock.separation).0;
                self.would_harm(next.step, Placement { span: bounds, late: false })
            })
        };
        (!late && !self.uses.of(step).any(delays_next)).then_some(span[0])
    }

    /// The first step before `limit` that would not share a run with a detached step, from the place last sought.
    pub(super) fn first_conflict(&self, order: &Order, step: StepId, limit: StepId) -> StepId {
        self.uses.first_conflict(order, step, limit, |at, other| {
            let mut own = self.uses[at].data.kinds.into_iter().flatten();
            own.all(|own| other.kinds.into_iter().flatten().all(|kind| own.commutes_with(kind)))
        })
    }

    fn is_harmed(&self, step: StepId) -> bool {
        self.would_harm(step, self.steps[step as usize].placement.now)
    }

    fn would_harm(&self, step: StepId, Placement { span, late }: Placement) -> bool {
        let then = self.steps[step as usize].placement.at(self.epoch);
        !then.late && (late || span[0] > then.span[0] || span[1] > then.span[1])
    }

    /// The earliest span within a step's bounds and windows.
    #[inline]
    fn place(&self, step: StepId, &Length { shortest, longest, .. }: &Length) -> Placement {
        let (Step { event, release, .. }, horizon) = (&self.steps[step as usize], self.timing.clock.horizon);
        let bounds = self.uses.of(step).map(|at| self.uses[at].data.bounds);
        let mut span = bounds.fold([*release, 0], |span, bounds| [span[0].max(bounds[0]), span[1].max(bounds[1])]);
        loop {
            span[1] = span[1].max(span[0] + shortest);
            span[0] = span[0].max(span[1] - longest);
            let before = span;
            let fits = all_windows(self.timing, (event.subject, false), (0, 1), (shortest, longest), |at, it, fit| {
                let (moved, time) = fit.wait(it, at, span[at as usize]);
                time.inspect(|&time| span[moved as usize] = span[moved as usize].max(time)).is_some()
            });
            let late = !fits || shortest > longest || span[1] > horizon;
            if late || span == before {
                return Placement { span: span.map(|time| time.min(horizon)), late };
            }
        }
    }

    #[inline]
    fn before(&self, at: u32) -> Run<Ticks> {
        self.uses.get(self.uses[at].previous).map_or(UNUSED, |earlier| earlier.data.run)
    }

    #[inline]
    fn follow(&self, at: u32, span: Span) -> (Span, Run<Ticks>) {
        self.uses[at].data.follow(self.before(at), span, self.timing.clock.separation)
    }

    /// Passes a changed run down a list, from this entry to the first whose step must be timed again.
    #[inline]
    fn spread(&mut self, order: &Order, mut at: u32) {
        while let Some(&entry) = self.uses.get(at) {
            self.uses.work += 10;
            let (bounds, run) = self.follow(at, self.span(entry.step));
            if bounds != entry.data.bounds || self.queue.has(entry.step) {
                self.uses[at].data.bounds = bounds;
                return self.queue.push(order, entry.step);
            }
            self.uses[at].data.run = run;
            at = if run == entry.data.run { NONE } else { entry.next };
        }
    }

    #[inline]
    fn record(&mut self, step: StepId, placement: Placement) {
        self.late += usize::from(placement.late);
        self.late -= usize::from(self.steps[step as usize].placement.set(placement, self.epoch).late);
        self.makespan.set(step, placement.span[1]);
    }

    /// Brings the timeline up to `limit`, or up to the first step that it refuses.
    fn replay(&mut self, order: &Order, limit: StepId) {
        let timeline = self.timeline.get_or_insert_with(|| Timeline::new(self.timing));
        let from = self.changed_from.unwrap_or(u64::MAX);
        let kept = order.until(limit).take_while(|&step| order.key(step) < from).zip(&self.replayed);
        let kept = kept.take_while(|(step, old)| *step == old.0).count();
        self.replayed.drain(kept..).take(1).for_each(|(_, mark)| timeline.roll_back(mark));
        for id in order.until(limit).skip(kept) {
            let (step, mark) = (&mut self.steps[id as usize], timeline.mark());
            let starts = !matches!(step.event.phase, Phase::End | Phase::Timed);
            step.activity = if starts { timeline.activities() } else { NONE };
            let fits = !timeline.overlaps_itself(step.event) && timeline.push_lasting(step.event, step.length);
            if !fits || starts && !timeline.release_last(step.release) {
                timeline.roll_back(mark);
                break;
            }
            self.replayed.push((id, mark));
        }
        self.changed_from = (limit != NONE).then(|| order.key(limit));
        self.uses.work += 10 * self.replayed.len() as u64;
    }

    fn take_from_timeline(&mut self, order: &Order, limit: StepId) {
        if std::mem::replace(&mut self.was_replayed, true) && self.changed_from.is_none() {
            return;
        }
        self.replay(order, limit);
        for (place, step) in order.until(limit).enumerate() {
            let (activity, late) = (self.steps[step as usize].activity, place >= self.replayed.len());
            let timeline = self.timeline.as_ref().filter(|_| !late && activity != NONE);
            self.record(step, Placement { span: timeline.map_or([0; 2], |it| it.span(activity)), late });
        }
    }

    #[inline]
    pub(super) fn span(&self, step: StepId) -> Span {
        self.steps[step as usize].placement.now.span
    }

    pub(super) fn is_late(&self, step: StepId) -> bool {
        self.steps[step as usize].placement.now.late
    }

    /// No step may be waiting or late.
    pub(super) fn slack(&mut self, order: &Order, step: StepId, finish: Ticks) -> Option<Ticks> {
        if std::mem::replace(&mut self.finish, finish) != finish || self.latest.is_empty() {
            self.replay(order, NONE);
            self.latest = self.timeline.as_mut()?.latest_starts(finish);
        }
        Some(self.latest.get(self.steps[step as usize].activity as usize)? - self.span(step)[0])
    }

    /// `None` for a step that starts no action.
    pub(super) fn scheduled(&self, step: StepId) -> Option<Scheduled> {
        let Step { event: Move { phase, subject, .. }, length, .. } = self.steps[step as usize];
        let length = (phase != Phase::Instant).then_some(length);
        (!matches!(phase, Phase::End | Phase::Timed))
            .then(|| Scheduled::new(&self.timing.clock, subject, self.span(step), length))
    }
}
