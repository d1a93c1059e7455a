//! A snapshot of a draft: the steps in each lane, and the head, the tail and the latest start of each step.
//!
//! Heads and tails are those of the critical path method. With them, the effect of an insertion on the makespan and on
//! deadlines is known without scheduling it (Savelsbergh 1992; Mastrolilli and Gambardella 2000).

use super::draft::Draft;
use crate::solve::analysis::roles::{Access, Lane, LaneKind, Shape};
use crate::solve::schedule::{START, StepId};
use crate::solve::task::timing::{NEVER, Pool, Ticks, Units};

/// A place in the sequence: that of a step, or the one right before it.
pub(super) type Position = u32;

#[derive(Clone, Copy)]
pub(super) struct Entry<'t> {
    pub(super) step: StepId,
    pub(super) shape: &'t Shape,
    pub(super) start: Ticks,
    pub(super) end: Ticks,
    /// The last start at which it and all later steps keep their windows.
    pub(super) latest: Ticks,
    /// The longest chain of steps from its start.
    pub(super) tail: Ticks,
}

/// What later steps ask of a use of a lane, by its `Access`.
#[derive(Clone, Copy)]
pub(super) struct Later {
    /// When it must be over.
    pub(super) due: [Ticks; 3],
    /// The longest chain of steps that follows it.
    pub(super) tail: [Ticks; 3],
}

impl Later {
    pub(super) const NOTHING: Self = Self { due: [NEVER; 3], tail: [0; 3] };

    /// Takes in a use that begins `offset` after the start of its step.
    #[inline]
    pub(super) fn include(&mut self, entry: &Entry, access: Access, offset: Ticks, separation: Ticks) {
        let (due, tail) = (entry.latest + offset - separation, entry.tail - offset + separation);
        for other in Access::ALL {
            let (interferes, other) = (!other.commutes_with(access), other as usize);
            self.due[other] = self.due[other].min(if interferes { due } else { NEVER });
            self.tail[other] = self.tail[other].max(if interferes { tail } else { 0 });
        }
    }
}

/// The same for the units of a pool.
pub(super) struct LaterUnits {
    /// Negated, so that in both the lower is the easier to meet.
    due: Units<Ticks>,
    tail: Units<Ticks>,
}

impl LaterUnits {
    pub(super) fn new(pool: Pool) -> Self {
        Self { due: Units::new(pool.most, -NEVER), tail: Units::new(pool.most, 0) }
    }

    /// For a step that takes the units that are needed last.
    pub(super) fn after(&mut self, amount: f64) -> Later {
        Later { due: [-self.due.free_by(amount, |it| it); 3], tail: [self.tail.free_by(amount, |it| it); 3] }
    }

    pub(super) fn include(&mut self, entry: &Entry, amount: f64) {
        let lasts = entry.end - entry.start;
        self.due.pass((amount, -entry.latest), -entry.latest - lasts, |it| it, drop);
        self.tail.pass((amount, entry.tail), entry.tail - lasts, |it| it, drop);
    }
}

#[derive(Default)]
pub(super) struct Outline<'t> {
    pub(super) entries: Vec<Entry<'t>>,
    /// By lane: the positions of its steps. A mover counts only on the lanes whose value it needs or sets as a stop.
    visits: Vec<Vec<Position>>,
    /// The lanes that have any.
    pub(super) used: Vec<Lane>,
    later: Vec<Later>,
    pub(super) makespan: Ticks,
}

impl<'t> Outline<'t> {
    pub(super) fn take(&mut self, draft: &mut Draft<'t>) {
        self.makespan = draft.schedule.measures().makespan;
        self.used.drain(..).for_each(|lane| self.visits[lane as usize].clear());
        self.entries.clear();
        let mut touches = 0;
        for (position, step) in (0..).zip(draft.schedule.steps()) {
            let (shape, [start, end]) = (draft.shape(step), draft.span(step));
            touches += shape.touches.len();
            for touch in &shape.touches {
                if touch.lane as usize >= self.visits.len() {
                    self.visits.resize(touch.lane as usize + 1, Vec::new());
                    self.later.resize(touch.lane as usize + 1, Later::NOTHING);
                }
                if touch.is_listed {
                    let visits = &mut self.visits[touch.lane as usize];
                    self.used.extend(visits.is_empty().then_some(touch.lane));
                    visits.push(position);
                }
                self.later[touch.lane as usize] = Later::NOTHING;
            }
            draft.starts[step as usize] = start;
            self.entries.push(Entry { step, shape, start, end, latest: NEVER, tail: 0 });
        }
        draft.effort.spend(10 * self.entries.len() as u64 + 5 * touches as u64);
        if draft.model.timing.is_some() {
            self.find_tails(draft);
            draft.effort.spend(10 * self.entries.len() as u64 + 8 * touches as u64);
        }
    }

    fn find_tails(&mut self, draft: &Draft) {
        let Some(timing) = draft.model.timing else { return };
        let mut pools = Vec::from_iter(timing.pools.iter().copied().map(LaterUnits::new));
        for entry in self.entries.iter_mut().rev() {
            for (lane, loan) in &entry.shape.loans {
                self.later[*lane as usize] = pools[loan.pool as usize].after(loan.amount);
            }
            let (lasts, shape) = (entry.end - entry.start, entry.shape);
            let uses = || shape.touches.iter().filter_map(|touch| Some((touch, touch.access?)));
            let (mut latest, mut tail) = (NEVER, lasts);
            for (touch, access) in uses() {
                let (later, held) = (&self.later[touch.lane as usize], if touch.until_end { lasts } else { 0 });
                latest = latest.min(later.due[access as usize] - held);
                tail = tail.max(later.tail[access as usize] + held);
            }
            let latest = match shape.event {
                Some(event) if timing.fixed_time(event).is_some() => {
                    tail = -NEVER;
                    None
                }
                event => event.and_then(|event| timing.last_fit(event.subject, latest.min(NEVER / 2), lasts)),
            };
            (entry.latest, entry.tail) = (latest.unwrap_or(0).max(entry.start), tail);
            shape.loans.iter().for_each(|(_, loan)| pools[loan.pool as usize].include(entry, loan.amount));
            for (touch, access) in uses() {
                let offset = if touch.from_end { lasts } else { 0 };
                self.later[touch.lane as usize].include(entry, access, offset, timing.clock.separation);
            }
        }
    }

    #[inline]
    pub(super) fn visits(&self, lane: Lane) -> &[Position] {
        self.visits.get(lane as usize).map_or(&[], Vec::as_slice)
    }

    /// The position after the last step.
    pub(super) fn end(&self) -> Position {
        self.entries.len() as Position
    }

    /// That of a check of the goal is the end.
    pub(super) fn position_of(&self, draft: &Draft, step: StepId) -> Position {
        let rank = draft.schedule.rank(step);
        self.entries.partition_point(|entry| draft.schedule.rank(entry.step) < rank) as Position
    }

    pub(super) fn step_before(&self, position: Position) -> StepId {
        position.checked_sub(1).map_or(START, |at| self.entries[at as usize].step)
    }

    /// A position in a range at which the steps before start by this time, if they are in order of time.
    pub(super) fn position_at(&self, time: Ticks, first: Position, last: Position) -> Position {
        first + self.entries[first as usize..last as usize].partition_point(|entry| entry.start <= time) as Position
    }

    /// A smooth stand-in for the makespan: the cubic mean of the times at which the contended lanes fall idle.
    pub(super) fn spread(&self) -> f64 {
        let (mut sum, mut count) = (0_u128, 0_u32);
        for &lane in &self.used {
            let is_written = |entry: &&Entry| {
                let touch = entry.shape.touches.iter().find(|touch| touch.lane == lane);
                touch.is_some_and(|it| it.kind == LaneKind::Route || it.access == Some(Access::Write))
            };
            let visits = self.visits(lane).iter().rev().map(|&at| &self.entries[at as usize]);
            if let Some(last) = visits.take(1).find(is_written).filter(|_| self.visits(lane).len() > 2) {
                // Whole numbers add up alike in any order of the lanes.
                let part = ((last.end as f64 / self.makespan.max(1) as f64).min(1.0) * 1e6) as u128;
                (sum, count) = (sum + part.pow(3), count + 1);
            }
        }
        (sum as f64 / f64::from(count.max(1))).cbrt() / 1e6 * self.makespan as f64
    }
}
