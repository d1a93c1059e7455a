//! Puts a draft in order of time, and lets steps move into the gaps that others leave on their locks.
//!
//! A step can only be inserted between others that are in that order in the sequence. And steps keep their order on a
//! lock, so one delay holds up all who come after it. This is left justification (Valls, Ballestín and Quintanilla
//! 2005), by the serial scheme of schedule generation.

use super::draft::Draft;
use crate::solve::analysis::roles::{Access, KEPT, LaneKind, Shape, Touch};
use crate::solve::task::timing::Ticks;
use crate::solve::task::{NONE, Op};

/// Beside the kinds of `Access`: the step takes the lane at its start and gives it back at its end.
const LOCK: usize = 3;

#[derive(Clone, Copy)]
struct Timed {
    op: Op,
    start: Ticks,
    lasts: Ticks,
}

/// By lane and kind of use: the latest of the uses so far that one of that kind must follow.
#[derive(Default)]
struct Floors(Vec<[Ticks; 4]>);

impl Floors {
    fn get(&self, touch: &Touch, kind: usize) -> Ticks {
        self.0.get(touch.lane as usize).map_or(0, |floors| floors[kind])
    }

    fn raise(&mut self, touch: &Touch, kind: usize, time: Ticks) {
        self.0.resize(self.0.len().max(touch.lane as usize + 1), [0; 4]);
        for (other, floor) in self.0[touch.lane as usize].iter_mut().enumerate() {
            if other != kind || kind == Access::Write as usize {
                *floor = time.max(*floor);
            }
        }
    }
}

/// The uses that order a step, each with its kind. Pools order none.
fn uses(shape: &Shape, has_locks: bool) -> impl Iterator<Item = (&Touch, usize)> + Clone {
    shape.touches.iter().filter(|touch| shape.loan(touch.lane).is_none()).filter_map(move |touch| {
        let is_plain = touch.kind == LaneKind::Resource || touch.kind == LaneKind::Atom && touch.needs != NONE;
        let is_lock = has_locks && is_plain && touch.leaves == KEPT && !touch.from_end && touch.until_end;
        Some((touch, if is_lock && touch.access? == Access::Write { LOCK } else { touch.access? as usize }))
    })
}

impl Draft<'_> {
    /// Says whether any step has moved ahead of another on a lock. The draft gets no worse.
    pub(super) fn justify(&mut self) -> bool {
        let (before, old) = (self.schedule.measures(), self.schedule.ops());
        let timed = self.schedule.steps().map(|step| {
            let [start, end] = self.span(step);
            Timed { op: self.schedule.op(step), start, lasts: end - start }
        });
        let sorted = self.in_order_of_time(timed.collect(), false);
        let justified = self.shifted_left(&sorted).map(|steps| self.in_order_of_time(steps, true));
        let flaws = self.flaw_count();
        for (steps, has_moved) in justified.map(|it| (it, true)).into_iter().chain([(sorted, false)]) {
            self.reset(&Vec::from_iter(steps.iter().map(|step| step.op)));
            let after = self.schedule.measures();
            if after.timely && after.cost <= before.cost && self.flaw_count() <= flaws {
                return has_moved;
            }
        }
        self.reset(&old);
        false
    }

    /// Each step is sorted by a random time early in it, so that no gap stays hidden for good.
    fn in_order_of_time(&mut self, steps: Vec<Timed>, has_locks: bool) -> Vec<Timed> {
        let (mut floors, mut keyed) = (Floors::default(), Vec::with_capacity(steps.len()));
        for step in steps {
            let (shape, part) = (self.model.shape(step.op), self.random.f64() * self.random.f64());
            let own = step.start + if shape.loans.is_empty() { (step.lasts as f64 * part) as Ticks } else { 0 };
            let key = uses(shape, has_locks).map(|(touch, kind)| floors.get(touch, kind)).fold(own, Ticks::max);
            uses(shape, has_locks).for_each(|(touch, kind)| floors.raise(touch, kind, key));
            self.effort.spend(30 + 10 * shape.touches.len() as u64);
            keyed.push((key, step));
        }
        keyed.sort_by_key(|step| step.0);
        keyed.into_iter().map(|step| step.1).collect()
    }

    /// The steps with their earliest starts, if locks may be taken in any order. `None` if that order is the old one.
    fn shifted_left(&self, steps: &[Timed]) -> Option<Vec<Timed>> {
        let timing = self.model.timing.filter(|timing| timing.pools.is_empty())?;
        let (mut floors, mut booked, mut has_moved) = (Floors::default(), Vec::<Vec<[Ticks; 2]>>::new(), false);
        let mut shifted = steps.to_vec();
        for step in &mut shifted {
            let (shape, lasts) = (self.model.shape(step.op), step.lasts);
            let (event, locks) =
                (shape.event?, uses(shape, true).filter(|it| it.1 == LOCK).map(|it| it.0.lane as usize));
            booked.resize(locks.clone().map(|lane| lane + 1).fold(booked.len(), usize::max), Vec::new());
            let ready =
                uses(shape, true).map(|(touch, kind)| floors.get(touch, kind) - if touch.from_end { lasts } else { 0 });
            // Separations are left out, so no step is later than it was.
            let (mut start, mut tried) = (ready.fold(0, Ticks::max), -1);
            if let Some(time) = timing.fixed_time(event) {
                (start, tried) = (time, time);
            }
            while std::mem::replace(&mut tried, start) != start {
                start = timing.first_fit(event.subject, start, lasts)?;
                for spans in locks.clone().map(|lane| &booked[lane]) {
                    for span in &spans[spans.partition_point(|span| span[1] <= start)..] {
                        if start + lasts <= span[0] {
                            break;
                        }
                        start = span[1];
                        self.effort.spend(2);
                    }
                }
            }
            for lane in locks {
                let at = booked[lane].partition_point(|span| span[1] <= start);
                has_moved |= at < booked[lane].len();
                booked[lane].insert(at, [start, start + lasts]);
            }
            uses(shape, true)
                .for_each(|(touch, kind)| floors.raise(touch, kind, start + if touch.until_end { lasts } else { 0 }));
            self.effort.spend(40 + 15 * shape.touches.len() as u64);
            step.start = start;
        }
        has_moved.then_some(shifted)
    }
}
