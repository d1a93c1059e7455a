//! What a new step would find in each gap between the steps of a lane.

use super::draft::Draft;
use super::outline::{Entry, Later, LaterUnits, Outline, Position};
use crate::solve::analysis::roles::{Access, KEPT, Lane, LaneKind, Touch};
use crate::solve::schedule::StepId;
use crate::solve::task::timing::{Loan, NEVER, Ticks};
use crate::solve::task::{Fact, NONE, Var};
use std::ops::Range;

/// How far a number may fall and rise.
pub(super) type Room = [f64; 2];

/// The relative error of numbers in estimates, which add up fuel in single precision.
pub(super) const BLUR: f64 = 1e-5;
const ANY: Room = [f64::NEG_INFINITY, f64::INFINITY];

#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// The position of the step that ends it, and of the first from there on that does more than read the lane.
    pub(super) until: Position,
    pub(super) unchanged_until: Position,
    /// How many steps before it have set the lane's value, as opposed to adding to it.
    pub(super) settings: u32,
    pub(super) value: Fact,
    /// What is next needed before the value is set again, or `NONE`, and where.
    pub(super) wanted: Fact,
    pub(super) wanted_at: Position,
    /// By `Access`: when a use can begin.
    pub(super) ready: [Ticks; 3],
    pub(super) later: Later,
    /// When the next step begins its use.
    pub(super) next_use: Ticks,
    /// The number after the step before, and before the next. Movers make them differ.
    pub(super) number: f64,
    pub(super) next_number: f64,
    /// What the next step allows, and what all do until the number is set.
    pub(super) room: Room,
    pub(super) least_room: Room,
}

/// The gaps of the lanes that have been asked for since the outline was taken.
#[derive(Default)]
pub(super) struct Gaps {
    pub(super) list: Vec<Gap>,
    ranges: Vec<Range<u32>>,
    known: Vec<Lane>,
    /// Those of pools, by lane and amount.
    loans: Vec<(Lane, f64, Range<u32>)>,
    values: Vec<f64>,
}

impl Gaps {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.loans.clear();
        self.known.drain(..).for_each(|lane| self.ranges[lane as usize] = 0..0);
    }

    /// Where a lane's gaps are in the list.
    #[inline]
    pub(super) fn of(&mut self, lane: Lane, outline: &Outline, draft: &Draft) -> Range<u32> {
        if self.ranges.get(lane as usize).is_none_or(Range::is_empty) {
            self.add(lane, outline, draft);
        }
        self.ranges[lane as usize].clone()
    }

    /// The gaps of a pool's lane, with the times that hold for so many of its units.
    pub(super) fn of_pool(&mut self, (lane, loan): (Lane, Loan), outline: &Outline, draft: &Draft) -> Range<u32> {
        let (plain, first) = (self.of(lane, outline, draft), self.list.len());
        let known = self.loans.iter().find(|it| (it.0, it.1) == (lane, loan.amount)).map(|it| it.2.clone());
        let (Some(timing), None) = (draft.model.timing, &known) else { return known.unwrap_or(plain) };
        self.list.extend_from_within(plain.start as usize..plain.end as usize);
        let (pool, gaps) = (timing.pools[loan.pool as usize], &mut self.list[first..]);
        let next_of =
            |gap: &Gap| outline.entries.get(gap.until as usize).and_then(|it| Some((it, it.shape.loan(lane)?)));
        let (mut units, mut later) =
            (timing.first_units(loan.pool, 0, |end| end + timing.clock.separation), LaterUnits::new(pool));
        for gap in gaps.iter_mut() {
            (gap.ready, gap.next_use) = ([units.free_by(loan.amount, |it| it); 3], NEVER);
            if let Some((entry, next)) = next_of(gap) {
                units.pass((next.amount, entry.end + timing.clock.separation), entry.start, |it| it, drop);
                units.resize(next.resize);
            }
        }
        for gap in gaps.iter_mut().rev() {
            next_of(gap).into_iter().for_each(|(entry, next)| later.include(entry, next.amount));
            gap.later = later.after(loan.amount);
        }
        draft.effort.spend(200 * gaps.len() as u64);
        self.loans.push((lane, loan.amount, first as u32..self.list.len() as u32));
        first as u32..self.list.len() as u32
    }

    /// Whether the draft leaves an atom true at a position. A derived fact is left to its rules.
    pub(super) fn holds(&mut self, fact: Fact, position: Position, outline: &Outline, draft: &Draft) -> bool {
        let Some(lane) = draft.model.lane_of(fact) else { return false };
        if outline.visits(lane).is_empty() {
            return draft.model.roles.first_values[lane as usize] == fact;
        }
        let own = self.of(lane, outline, draft);
        let own = &self.list[own.start as usize..own.end as usize];
        own[own.partition_point(|gap| gap.until < position)].value == fact
    }

    fn add(&mut self, lane: Lane, outline: &Outline, draft: &Draft) {
        let (model, first, kind) = (draft.model, self.list.len(), draft.model.kind_of(lane));
        let visit = |&at: &Position| {
            let entry = &outline.entries[at as usize];
            Some((at, entry, entry.shape.touches.iter().find(|touch| touch.lane == lane)?))
        };
        let visits = outline.visits(lane).iter().filter_map(visit);
        let mut gap = Gap {
            until: outline.end(),
            unchanged_until: outline.end(),
            settings: 0,
            value: model.roles.first_values.get(lane as usize).copied().unwrap_or(NONE),
            wanted: NONE,
            wanted_at: outline.end(),
            ready: [0; 3],
            later: Later::NOTHING,
            next_use: NEVER,
            number: if let LaneKind::Number(var) = kind { model.task.init.values[var as usize] } else { 0.0 },
            next_number: f64::NAN,
            room: ANY,
            least_room: ANY,
        };
        if kind == LaneKind::Counter {
            gap.number = model.count(gap.value);
        }
        for (until, entry, touch) in visits.clone() {
            let mut before = Gap { until, ..gap };
            if let LaneKind::Number(var) = kind {
                ([before.next_number, gap.number], before.room) = self.number_at(entry, var, draft);
                let updates = &model.task.updates[draft.schedule.op(entry.step)];
                gap.settings += u32::from(updates.iter().any(|update| update.var == var && update.assigns));
            }
            if kind == LaneKind::Counter && touch.is_logical() {
                // A step that only reads the count has no variants.
                let [from, to] = [touch.needs, touch.value_after(touch.needs)].map(|value| model.count(value));
                let level = gap.number;
                gap.number += to - from;
                let room = [-level.min(gap.number), model.capacity(lane) - level.max(gap.number)];
                before.room = if from == to { [from - level; 2] } else { room };
            }
            gap.pass(entry, touch, model.separation());
            self.list.push(before);
        }
        gap.wanted = draft.goal_on(lane, kind);
        if kind == LaneKind::Route && gap.wanted != NONE {
            gap.later.due[Access::Write as usize] = model.variable(lane).window.1;
        }
        if kind == LaneKind::Counter && gap.wanted != NONE {
            (gap.room, gap.least_room) = ([0.0; 2], [0.0; 2]);
        }
        self.list.push(gap);
        for (at, (_, entry, touch)) in (first..self.list.len() - 1).rev().zip(visits.rev()) {
            let next = self.list[at + 1];
            self.list[at].look_ahead(&next, entry, touch, draft);
        }
        draft.effort.spend(45 * (self.list.len() - first) as u64);
        self.ranges.resize(self.ranges.len().max(lane as usize + 1), 0..0);
        self.ranges[lane as usize] = first as u32..self.list.len() as u32;
        self.known.push(lane);
    }

    /// A variable before and after a step, and the room that the step's conditions leave it.
    fn number_at(&mut self, entry: &Entry, var: Var, draft: &Draft) -> ([f64; 2], Room) {
        let (task, mut room) = (draft.model.task, ANY);
        self.values.resize(task.init.values.len(), 0.0);
        let mut own = None;
        for (other, values) in draft.schedule.numbers(entry.step) {
            self.values[other as usize] = values[0];
            own = own.or((other == var).then_some(values));
        }
        let own = own.unwrap_or_else(|| [draft.number_before(var, entry.step); 2]);
        let comparisons = draft.schedule.conditions(entry.step).iter().filter_map(|&fact| task.comparison(fact));
        for comparison in comparisons {
            let weight = comparison.expr.as_linear().map_or(0.0, |linear| linear.weight(var));
            if weight != 0.0 {
                let slack = -comparison.deficit(&self.values);
                narrow(&mut room, weight, if comparison.strict { slack - 10.0 * BLUR * slack.abs() } else { slack });
            }
        }
        for touch in entry.shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route) {
            if let Some(fuel) = draft.model.variable(touch.lane).fuel.filter(|fuel| fuel.var == var) {
                narrow(&mut room, fuel.sign, fuel.level(own[0]));
            }
        }
        (own, room)
    }
}

/// Keeps to the shifts for which `slack + weight * shift` is not negative.
fn narrow(room: &mut Room, weight: f64, slack: f64) {
    if weight > 0.0 { room[0] = room[0].max(-slack / weight) } else { room[1] = room[1].min(-slack / weight) }
}

impl Gap {
    /// Becomes the gap after a step.
    fn pass(&mut self, entry: &Entry, touch: &Touch, separation: Ticks) {
        let arrives = touch.kind == LaneKind::Route && touch.needs != NONE && touch.needs != self.value;
        self.value = touch.value_after(self.value);
        self.settings += u32::from(touch.leaves != KEPT && touch.kind != LaneKind::Counter);
        if let Some(access) = touch.access {
            occupy(&mut self.ready, access, if touch.until_end { entry.end } else { entry.start } + separation);
        }
        if arrives {
            occupy(&mut self.ready, Access::Write, entry.start);
        }
    }

    /// Takes in the step that ends it, and the gap after that.
    fn look_ahead(&mut self, next: &Self, entry: &Entry, touch: &Touch, draft: &Draft) {
        let (passes, is_set) = (!touch.is_logical(), next.settings != self.settings);
        (self.wanted, self.wanted_at) = if passes { (next.wanted, next.wanted_at) } else { (touch.needs, self.until) };
        let only_reads = touch.leaves == KEPT && touch.access.is_none_or(|access| access == Access::Read);
        let is_plain = matches!(touch.kind, LaneKind::Atom | LaneKind::Resource);
        self.unchanged_until = if only_reads && is_plain { next.unchanged_until } else { self.until };
        let later = if is_set { ANY } else { next.least_room };
        self.least_room = [self.room[0].max(later[0]), self.room[1].min(later[1])];
        self.later = next.later;
        let Some(access) = touch.access else { return };
        let offset = if touch.from_end { entry.end - entry.start } else { 0 };
        self.next_use = entry.start + offset;
        self.later.include(entry, access, offset, draft.model.separation());
        if touch.kind == LaneKind::Route && self.wanted != NONE && self.wanted != self.value {
            // Those who read the present value must be done before the leg begins.
            let (leg, Later { due, tail }) = (draft.hop(self.value, self.wanted).time(), &mut self.later);
            due[Access::Read as usize] = due[Access::Write as usize] - leg;
            tail[Access::Read as usize] = tail[Access::Write as usize] + leg;
        }
    }
}

/// Makes the uses that interfere with this one wait until then.
#[inline]
pub(super) fn occupy(ready: &mut [Ticks; 3], access: Access, until: Ticks) {
    for other in Access::ALL.into_iter().filter(|other| !other.commutes_with(access)) {
        ready[other as usize] = ready[other as usize].max(until);
    }
}

impl Draft<'_> {
    /// The value that the goal asks of a lane, or `NONE`.
    fn goal_on(&self, lane: Lane, kind: LaneKind) -> Fact {
        let (task, variables) = (self.model.task, self.model.roles.variables.list.len() as Lane);
        match kind {
            LaneKind::Route | LaneKind::Mode | LaneKind::Counter => self.model.variable(lane).last,
            LaneKind::Atom => {
                let values = [lane - variables, task.negation[(lane - variables) as usize]];
                values.into_iter().find(|fact| task.goal.binary_search(fact).is_ok()).unwrap_or(NONE)
            }
            _ => NONE,
        }
    }

    fn number_before(&self, var: Var, step: StepId) -> f64 {
        let left = |earlier| self.schedule.numbers(earlier).find(|number| number.0 == var);
        self.before(step).find_map(left).map_or(self.model.task.init.values[var as usize], |number| number.1[1])
    }
}
