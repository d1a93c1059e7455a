//! Estimates what one more step adds to a draft, from the gaps that it falls into.
//!
//! The steps before it in the same candidate are not in the draft. What they leave in each lane is a `Mark`.

use super::draft::Draft;
use super::gaps::{BLUR, Gap, occupy};
use super::outline::Position;
use crate::solve::analysis::roles::{Access, Hop, KEPT, Lane, LaneKind, Shape, Touch};
use crate::solve::task::timing::{NEVER, Ticks};
use crate::solve::task::{Fact, NONE, Op, Var};
use crate::solve::tuning;
use smallvec::SmallVec;

/// Of all the steps of a candidate so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    pub(super) cost: f64,
    /// The time that steps and detours add.
    pub(super) busy: Ticks,
    /// The longest chain through any of the steps.
    pub(super) path: Ticks,
    /// The longest delay to another step.
    pub(super) delay: Ticks,
    /// The least time to spare before a later step misses its window.
    pub(super) slack: Option<Ticks>,
    /// Those of the last step.
    pub(super) start: Ticks,
    pub(super) end: Ticks,
    /// The conditions of its steps that will take an auxiliary step.
    pub(super) shortages: u32,
    /// The price of the dearest such step that gives an atom. One may give several.
    pub(super) restoration: f64,
    /// The atoms that it gives to later steps that lack them.
    pub(super) gifts: u32,
    /// What this trial's weights add to its value, for or against its operators.
    pub(super) bias: f64,
}

/// What a candidate has taken from a later step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Debt {
    None,
    /// An auxiliary step can make it good.
    Soft,
    /// The candidate must give it back by this position.
    Until(Position),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub(super) lane: Lane,
    pub(super) position: Position,
    pub(super) gap: u32,
    pub(super) value: Fact,
    ready: [Ticks; 3],
    delay: Ticks,
    number: f64,
    /// By how much the number is higher at later steps.
    pub(super) shift: f64,
    pub(super) debt: Debt,
}

/// Why a step does not go into a gap.
pub(super) enum Misfit {
    Here,
    /// No window is left, so no later gap will do.
    TooLate,
}

/// One use of a lane by the new step.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Indexes the list of gaps.
    pub(super) gap: u32,
    pub(super) mark: Option<Mark>,
}

pub(super) struct Placer<'a, 't> {
    pub(super) draft: &'a Draft<'t>,
    pub(super) gaps: &'a [Gap],
    pub(super) op: Op,
    pub(super) shape: &'t Shape,
    /// The atoms that matter to the step and that an auxiliary step can give, each with the price of that.
    pub(super) restorable: &'a [(Fact, f64)],
    /// Right for the variables of the step in hand.
    pub(super) values: &'a mut [f64],
    /// One for each touch, after a success.
    pub(super) marks: &'a mut Vec<Mark>,
}

/// The legs to and from the new step on one variable.
struct Detour {
    touch: usize,
    inward: Hop,
    onward: Hop,
}

type Detours = SmallVec<[Detour; 2]>;

impl Placer<'_, '_> {
    /// `slots` has one for each touch.
    #[inline]
    pub(super) fn place(&mut self, slots: &[Slot], mut estimate: Estimate) -> Result<Estimate, Misfit> {
        let (shape, mut detours, mut bounds) = (self.shape, Detours::new(), [0; 2]);
        self.marks.clear();
        for (at, (touch, slot)) in shape.touches.iter().zip(slots).enumerate() {
            let mut mark = self.arrival(touch, slot);
            let mut ready = touch.access.map_or(0, |access| mark.ready[access as usize]);
            if touch.kind == LaneKind::Counter {
                self.count(touch, slot, &mut mark, &mut estimate)?;
            } else if touch.is_logical()
                && let Some(detour) = self.meet(touch, slot, &mut mark, &mut estimate)?
            {
                if detour.0.next != NONE {
                    let (opens, guarded) =
                        (self.draft.model.variable(touch.lane).window.0, self.check_guards(touch.lane, slots)?);
                    ready = mark.ready[Access::Write as usize].max(opens).max(guarded) + detour.0.time();
                    occupy(&mut mark.ready, Access::Write, ready);
                }
                detours.push(Detour { touch: at, inward: detour.0, onward: detour.1 });
            }
            bounds[usize::from(touch.from_end)] = bounds[usize::from(touch.from_end)].max(ready);
            self.marks.push(mark);
        }
        let (cost, lasts) =
            if shape.is_numeric { self.compute(slots, &detours, &mut estimate)? } else { (shape.cost, shape.time) };
        detours.iter().filter(|it| it.onward.next != NONE).for_each(|it| self.owe_guards(it, slots));
        (estimate.cost, estimate.busy) = (estimate.cost + cost, estimate.busy + lasts);
        if let Some((timing, event)) = self.draft.model.timing.zip(shape.event) {
            let start = timing.first_fit(event.subject, bounds[0].max(bounds[1] - lasts), lasts);
            estimate.start = start.ok_or(Misfit::TooLate)?;
            estimate.end = estimate.start + lasts;
            self.follow(slots, &detours, &mut estimate)?;
        }
        Ok(estimate)
    }

    fn restoration(&self, fact: Fact) -> Option<f64> {
        self.restorable.iter().find(|it| it.0 == fact).map(|it| it.1)
    }

    /// Whether a later repair could make a guard hold.
    fn can_mend(&self, guard: Fact) -> bool {
        let model = self.draft.model;
        model.is_progress(guard)
            || model.lane_of(guard).map_or(model.can_restore(guard), |_| self.restoration(guard).is_some())
    }

    /// Whether a guard of some movers holds with what `mark` says of each touch.
    fn meets(&mut self, guard: Fact, mark: impl Fn(&Self, usize) -> Mark) -> bool {
        let (model, touches) = (self.draft.model, &self.shape.touches);
        let Some(comparison) = model.task.comparison(guard) else {
            let at = touches.iter().position(|touch| Some(touch.lane) == model.lane_of(guard));
            return at.is_none_or(|at| touches[at].kind == LaneKind::Route || mark(self, at).value == guard);
        };
        for (at, touch) in touches.iter().enumerate() {
            if let LaneKind::Number(var) = touch.kind {
                self.values[var as usize] = mark(self, at).number;
            }
        }
        comparison.holds(self.values)
    }

    /// When the other conditions of a variable's movers let the leg to the step begin.
    fn check_guards(&mut self, lane: Lane, slots: &[Slot]) -> Result<Ticks, Misfit> {
        let (model, touches, mut ready) = (self.draft.model, &self.shape.touches, 0);
        for &guard in &model.roles.variables.guards[lane] {
            let holds = self.meets(guard, |it, at| it.arrival(&touches[at], &slots[at]));
            (holds || self.can_mend(guard)).then_some(()).ok_or(Misfit::Here)?;
            let at = touches.iter().position(|touch| Some(touch.lane) == model.lane_of(guard) && touch.is_logical());
            ready = at.map_or(0, |at| self.arrival(&touches[at], &slots[at]).ready[Access::Read as usize]).max(ready);
        }
        Ok(ready)
    }

    /// The leg onward cannot be made while a guard fails.
    fn owe_guards(&mut self, detour: &Detour, slots: &[Slot]) {
        let model = self.draft.model;
        for &guard in &model.roles.variables.guards[self.shape.touches[detour.touch].lane] {
            if !self.meets(guard, |it, at| it.marks[at]) && !self.can_mend(guard) {
                self.marks[detour.touch].debt = Debt::Until(self.gaps[slots[detour.touch].gap as usize].until);
            }
        }
    }

    /// The lane as the step finds it.
    #[inline]
    fn arrival(&self, touch: &Touch, slot: &Slot) -> Mark {
        let gap = &self.gaps[slot.gap as usize];
        let (lane, value, ready, number) = (touch.lane, gap.value, gap.ready, gap.number);
        let mut found =
            Mark { lane, position: 0, gap: slot.gap, value, ready, delay: 0, number, shift: 0.0, debt: Debt::None };
        match slot.mark {
            Some(mark) if mark.gap == slot.gap => {
                return Mark { debt: if touch.is_logical() { Debt::None } else { mark.debt }, ..mark };
            }
            Some(mark) => {
                found.ready = std::array::from_fn(|access| (ready[access] + mark.delay).max(mark.ready[access]));
                if self.gaps[mark.gap as usize].settings == gap.settings && touch.kind != LaneKind::Route {
                    (found.value, found.shift) = (mark.value, mark.shift);
                    found.number += mark.shift;
                } else if touch.kind == LaneKind::Mode {
                    // The steps in between will be replaced by their variants, so the count is not known.
                    found.value = touch.needs;
                }
            }
            None => {}
        }
        found
    }

    /// Sees to the value that the step needs and to the one that the next step does. Returns the legs to and from it.
    #[inline]
    fn meet(
        &self,
        touch: &Touch,
        slot: &Slot,
        mark: &mut Mark,
        estimate: &mut Estimate,
    ) -> Result<Option<(Hop, Hop)>, Misfit> {
        let (draft, gap, found) = (self.draft, &self.gaps[slot.gap as usize], mark.value);
        mark.value = if touch.leaves == KEPT { touch.needs } else { touch.leaves };
        let is_route = touch.kind == LaneKind::Route;
        let way = |from: Fact, to: Fact| match draft {
            _ if to == NONE || from == to => Some(Hop::STAY),
            _ if is_route => Some(draft.hop(from, to)).filter(Hop::is_possible),
            _ => None,
        };
        let inward = way(found, touch.needs);
        if inward.is_none() {
            estimate.restoration = self.restoration(touch.needs).ok_or(Misfit::Here)?.max(estimate.restoration);
            estimate.shortages += 1;
        }
        let (onward, old) = (way(mark.value, gap.wanted), way(gap.value, gap.wanted));
        mark.debt = match onward {
            None if old.is_none() || touch.kind == LaneKind::Mode && gap.wanted_at == gap.until => Debt::None,
            None if self.restoration(gap.wanted).is_some() => Debt::Soft,
            None => Debt::Until(gap.wanted_at),
            Some(_) => Debt::None,
        };
        if !is_route {
            estimate.gifts +=
                u32::from(old.is_none() && onward.is_some() && touch.leaves != KEPT && touch.kind == LaneKind::Atom);
            return Ok(None);
        }
        let (inward, onward, saved) =
            (inward.unwrap_or(Hop::STAY), onward.unwrap_or(Hop::STAY), way(found, gap.wanted).unwrap_or(Hop::STAY));
        estimate.cost += f64::from(inward.cost) + f64::from(onward.cost) - f64::from(saved.cost);
        estimate.busy += inward.time() + onward.time() - saved.time();
        Ok(Some((inward, onward)))
    }

    /// Breaks ties in favour of a place where further jobs would fit, given the room that the step's change leaves.
    fn crowding(&self, room: f64, change: f64, slot: &Slot) -> f64 {
        let share = change.abs() / (change.abs() + room.max(0.0));
        if slot.mark.is_none() && share > 0.0 {
            tuning::CROWDING * self.draft.model.roles.step_price * share
        } else {
            0.0
        }
    }

    /// The operator stands for all its variants, so only its change of the count matters.
    fn count(&self, touch: &Touch, slot: &Slot, mark: &mut Mark, estimate: &mut Estimate) -> Result<(), Misfit> {
        let model = self.draft.model;
        let [from, to] = [touch.needs, touch.value_after(touch.needs)].map(|value| model.count(value));
        let is_met = from != to || touch.needs == NONE || from == mark.number;
        (mark.number, mark.shift) = (mark.number + to - from, mark.shift + to - from);
        mark.debt = first_overflow(&self.gaps[slot.gap as usize..], mark.shift).map_or(Debt::None, Debt::Until);
        estimate.bias += self.crowding(
            if to > from { model.capacity(touch.lane) - mark.number } else { mark.number },
            to - from,
            slot,
        );
        (is_met && (0.0..=model.capacity(touch.lane)).contains(&mark.number)).then_some(()).ok_or(Misfit::Here)
    }

    /// Tests the numeric conditions, applies the numeric effects, and returns the step's cost and duration.
    fn compute(&mut self, slots: &[Slot], detours: &Detours, estimate: &mut Estimate) -> Result<(f64, Ticks), Misfit> {
        let (model, task, touches) = (self.draft.model, self.draft.model.task, &self.shape.touches);
        let numbers = touches.iter().enumerate().filter_map(|(at, touch)| match touch.kind {
            LaneKind::Number(var) => Some((at, var)),
            _ => None,
        });
        let burning = |var: Var| {
            let mut fuels = detours.iter().filter_map(|it| Some((model.variable(touches[it.touch].lane).fuel?, it)));
            fuels.find(|(fuel, _)| fuel.var == var)
        };
        let (mut is_short, mut room) = (false, f64::INFINITY);
        for (at, var) in numbers.clone() {
            let mut value = self.marks[at].number;
            if let Some((fuel, detour)) = burning(var) {
                value -= fuel.sign * f64::from(detour.inward.fuel);
                if fuel.level(value) < -BLUR * f64::from(detour.inward.fuel) {
                    is_short = model.can_refill(var).then_some(true).ok_or(Misfit::Here)?;
                }
            }
            (self.values[var as usize], self.marks[at].number) = (value, value);
        }
        for &fact in task.pre[self.op].iter().rev().take_while(|&&fact| fact as usize >= task.basic_facts) {
            let Some(comparison) = task.comparison(fact) else { continue };
            let value = comparison.expr.rough_value(self.values);
            room = room.min(value);
            if !comparison.accepts(value) {
                is_short = (model.can_restore(fact) || model.is_progress(fact)).then_some(true).ok_or(Misfit::Here)?;
            }
        }
        estimate.shortages += u32::from(is_short);
        for (at, var) in numbers {
            let (gap, mark) = (&self.gaps[slots[at].gap as usize], &mut self.marks[at]);
            for update in task.updates[self.op].iter().filter(|update| update.var == var) {
                let amount = task.exprs[update.expr as usize].rough_value(self.values);
                mark.number = if update.assigns { amount } else { mark.number + amount };
            }
            mark.shift = match burning(var) {
                Some((fuel, detour)) if !gap.next_number.is_nan() => {
                    mark.number - fuel.sign * f64::from(detour.onward.fuel) - gap.next_number
                }
                _ => mark.number - gap.number,
            };
            let (change, shift) = (mark.number - self.values[var as usize], mark.shift);
            estimate.bias += self.crowding(room, change, &slots[at]);
            let mark = &mut self.marks[at];
            let is_stranded = burning(var).is_some_and(|(fuel, detour)| {
                gap.next_number.is_nan() && fuel.level(mark.number) < (1.0 - BLUR) * f64::from(detour.onward.fuel)
            });
            mark.debt = match first_overflow(&self.gaps[slots[at].gap as usize..], shift) {
                None if !is_stranded => Debt::None,
                _ if model.can_refill(var) && is_short => Debt::None,
                _ if model.can_refill(var) => Debt::Soft,
                overflow => Debt::Until(overflow.ok_or(Misfit::Here)?),
            };
        }
        Ok(model.measure(self.op, self.values))
    }

    /// Checks the step's times against the later steps of its lanes.
    #[inline]
    fn follow(&mut self, slots: &[Slot], detours: &Detours, estimate: &mut Estimate) -> Result<(), Misfit> {
        let separation = self.draft.model.separation();
        estimate.path = estimate.path.max(estimate.end);
        for (at, (touch, slot)) in self.shape.touches.iter().zip(slots).enumerate() {
            let Some(own) = touch.access else { continue };
            let (gap, mark) = (&self.gaps[slot.gap as usize], &mut self.marks[at]);
            let until = if touch.until_end { estimate.end } else { estimate.start };
            occupy(&mut mark.ready, own, until + separation);
            let moves = |it: &&Detour| it.touch == at && (it.inward.next != NONE || it.onward.next != NONE);
            let (access, free) = match detours.iter().find(moves) {
                Some(detour) => (Access::Write, mark.ready[Access::Write as usize] - separation + detour.onward.time()),
                None => (own, until),
            };
            if free > gap.later.due[access as usize] {
                return Err(Misfit::Here);
            }
            estimate.slack = Some(estimate.slack.unwrap_or(NEVER).min(gap.later.due[access as usize] - free));
            estimate.path = estimate.path.max(free + gap.later.tail[access as usize]);
            mark.delay = if access == Access::Write { (free - gap.next_use).max(0) } else { 0 };
            estimate.delay = estimate.delay.max(mark.delay);
        }
        Ok(())
    }
}

/// The position of the first step that a shift of a number would break. `gaps` begins with those of its lane.
#[inline]
fn first_overflow(gaps: &[Gap], shift: f64) -> Option<Position> {
    let blur = BLUR * shift.abs().max(0.01 * gaps[0].number.abs());
    let exceeds = |[least, most]: [f64; 2]| shift < least.min(0.0) - blur || shift > most.max(0.0) + blur;
    exceeds(gaps[0].least_room).then(|| gaps.iter().find(|gap| exceeds(gap.room)))?.map(|gap| gap.until)
}

impl Mark {
    /// For a fact that a conditional effect gives at the end of a step.
    pub(super) fn given(lane: Lane, gap: u32, value: Fact, at: Ticks) -> Self {
        Self { lane, position: 0, gap, value, ready: [at; 3], delay: 0, number: 0.0, shift: 0.0, debt: Debt::None }
    }

    pub(super) fn ready(&self, access: Access) -> Ticks {
        self.ready[access as usize]
    }

    #[inline]
    pub(super) fn at(self, position: Position) -> Self {
        Self { position, ..self }
    }
}
