//! Tries one operator in each gap that its lanes have in common, as the next step of a candidate.

use super::draft::Draft;
use super::estimate::{Debt, Estimate, Mark, Misfit, Placer, Slot};
use super::gaps::{Gap, Gaps};
use super::labels::{Label, Labels};
use super::outline::{Entry, Outline, Position};
use super::recipes::{Way, awaited};
use super::weights::Weights;
use crate::solve::analysis::roles::producers::op_of;
use crate::solve::analysis::roles::{Access, KEPT, LaneKind, Model, Shape};
use crate::solve::task::timing::{NEVER, Ticks};
use crate::solve::task::{Fact, NONE};
use crate::solve::tuning;
use smallvec::SmallVec;
use std::ops::Range;

/// A fact that must be made true by a position.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) fact: Fact,
    pub(super) position: Position,
    /// For a comparison, how far it is from holding.
    pub(super) deficit: f64,
}

/// What one search is about.
#[derive(Clone, Copy)]
pub(super) struct Query<'a, 't> {
    pub(super) model: Model<'t>,
    pub(super) outline: &'a Outline<'t>,
    pub(super) target: Target,
    pub(super) weights: &'a Weights,
}

/// Buffers that scans share.
#[derive(Default)]
pub(super) struct Scratch {
    slots: Vec<Slot>,
    lanes: Vec<Range<u32>>,
    marks: Vec<Mark>,
    values: Vec<f64>,
}

pub(super) struct Scan<'a, 't> {
    query: Query<'a, 't>,
    way: &'a Way,
    shape: &'t Shape,
    parent: u32,
    before: Estimate,
    scratch: &'a mut Scratch,
    /// The positions that the earlier steps and the target leave it.
    first: Position,
    last: Position,
    /// The earlier steps' debts in other lanes that an auxiliary step must make good.
    soft_debts: u32,
    /// What a conditional effect gives is not in the operator's shape. These are the gaps of its lane.
    given: Option<Range<u32>>,
    restorable: SmallVec<[(Fact, f64); 4]>,
    batches: Vec<(Position, &'a Entry<'t>)>,
}

impl<'a, 't> Scan<'a, 't> {
    /// `labels` must be retraced to `parent`. `None` if the operator cannot come next.
    pub(super) fn new(
        query: Query<'a, 't>,
        (way, parent): (&'a Way, u32),
        (draft, gaps, labels): (&mut Draft<'t>, &mut Gaps, &Labels),
        scratch: &'a mut Scratch,
    ) -> Option<Self> {
        let (Query { model, outline, target, .. }, shape) = (query, query.model.shape(way.op));
        draft.effort.spend(60 + shape.touches.len() as u64 * (25 + labels.trail.len() as u64));
        scratch.values.resize(model.task.init.values.len(), 0.0);
        scratch.lanes.clear();
        scratch.lanes.extend(shape.touches.iter().map(|touch| match shape.loan(touch.lane) {
            Some(loan) => gaps.of_pool((touch.lane, loan), outline, draft),
            None => gaps.of(touch.lane, outline, draft),
        }));
        let mark_in = |lane| labels.trail.iter().find(|mark| mark.lane == lane).copied();
        scratch.slots.clear();
        scratch.slots.extend(shape.touches.iter().map(|touch| Slot { gap: 0, mark: mark_in(touch.lane) }));
        let stops = shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route);
        let guards = stops.flat_map(|touch| &model.roles.variables.guards[touch.lane]);
        let facts = model.task.pre[way.op].iter().chain(&model.task.del[way.op]).chain(guards).copied();
        let facts = facts.filter(|&fact| model.lane_of(fact).is_some() && model.can_restore(fact));
        let restorable = facts.filter_map(|fact| Some((fact, restoration(draft, outline, gaps, fact)?))).collect();
        let given = model.lane_of(way.gives).filter(|_| way.producer != way.op).map(|it| gaps.of(it, outline, draft));
        let (before, last) = (labels.get(parent).map_or(Estimate::default(), |it| it.estimate), target.position);
        let mut scan = Self {
            query,
            way,
            shape,
            parent,
            before,
            scratch,
            first: 0,
            last,
            soft_debts: 0,
            given,
            restorable,
            batches: Vec::new(),
        };
        scan.before.bias += query.weights.bias(model, shape, draft.random.f64());
        scan.follow_trail(&labels.trail)?;
        scan.skip_useless_gaps(&gaps.list)?;
        Some(scan)
    }

    fn follow_trail(&mut self, trail: &[Mark]) -> Option<()> {
        let (model, way) = (self.query.model, self.way);
        for mark in trail {
            let is_own = self.shape.touches.iter().any(|touch| touch.lane == mark.lane);
            match mark.debt {
                Debt::Until(_) if way.is_last && !is_own => return None,
                Debt::Until(position) => self.last = self.last.min(position),
                Debt::Soft => self.soft_debts += u32::from(!is_own),
                Debt::None => {}
            }
            let is_guard = || awaited(model, way.producer).any(|need| model.lane_of(need) == Some(mark.lane));
            if is_own || way.producer != way.op && is_guard() {
                self.first = self.first.max(mark.position);
            }
        }
        Some(())
    }

    /// Those that are over before the operator's first window, and those whose effect would not reach the target.
    fn skip_useless_gaps(&mut self, list: &[Gap]) -> Option<()> {
        let Query { model, target, .. } = self.query;
        let timed = model.timing.zip(self.shape.event);
        let opens = timed.map_or(Some(0), |(timing, event)| timing.first_fit(event.subject, 0, 0))?;
        let compared = model.task.comparison(target.fact).map(|comparison| comparison.expr.vars());
        for (touch, lane) in self.shape.touches.iter().zip(&self.scratch.lanes) {
            let gaps = &list[lane.start as usize..lane.end as usize];
            let is_over = |access: Access| gaps.partition_point(|gap| gap.later.due[access as usize] < opens);
            let mut skipped = touch.access.filter(|_| opens > 0).map_or(0, is_over);
            let is_target = match touch.kind {
                LaneKind::Number(var) => compared.as_ref().is_some_and(|vars| vars.contains(&var)),
                _ => Some(touch.lane) == model.lane_of(target.fact),
            };
            if is_target && self.way.is_last {
                let settings = gaps[gaps.partition_point(|gap| gap.until < target.position)].settings;
                skipped = skipped.max(gaps.partition_point(|gap| gap.settings < settings));
            }
            self.first = self.first.max(skipped.checked_sub(1).map_or(0, |at| gaps[at].until + 1));
        }
        for (slot, lane) in self.scratch.slots.iter_mut().zip(&self.scratch.lanes) {
            slot.gap = gap_at(list, lane, self.first);
        }
        Some(())
    }

    /// Offers a label for each gap that the operator fits.
    pub(super) fn run(mut self, draft: &mut Draft<'t>, gaps: &[Gap], labels: &mut Labels) {
        let (Query { model, outline, weights, target }, is_last) = (self.query, self.way.is_last);
        if self.way.feeds_batch {
            self.find_batches(draft);
        }
        if self.given.is_some() {
            self.join_present_steps(draft, gaps, labels);
        }
        let has_bound =
            self.batches.is_empty() && model.is_progress(target.fact) && model.task.comparison(target.fact).is_none();
        let (mut previous, touches) = (NONE, self.shape.touches.len() as u64);
        while self.first <= self.last {
            let (first, (last, is_final)) = (self.first, self.advance(gaps));
            draft.effort.spend(10 + 6 * touches);
            let is_hopeless = || self.bound(draft, gaps) > labels.cutoff(is_last, is_final);
            if has_bound && is_hopeless() || !is_final && draft.random.f32() < weights.blink {
                continue;
            }
            draft.effort.spend(40 + 20 * touches);
            let (Scratch { slots, marks, values, .. }, op) = (&mut *self.scratch, self.way.op);
            let mut placer = Placer { draft, gaps, op, shape: self.shape, restorable: &self.restorable, values, marks };
            let estimate = match placer.place(slots, self.before) {
                Ok(estimate) => estimate,
                Err(Misfit::Here) => continue,
                Err(Misfit::TooLate) => break,
            };
            let position =
                if model.timing.is_some() { outline.position_at(estimate.start, first, last) } else { first };
            if let Some(label) = self.label(gaps, estimate, position) {
                let kept = labels.keep(label, &self.scratch.marks, is_last, previous);
                previous = if self.ends_a_stay(gaps) { NONE } else { kept };
            }
        }
    }

    /// Whether some variable moves on after the present gap, so that the next is no substitute for it.
    fn ends_a_stay(&self, gaps: &[Gap]) -> bool {
        let mut uses = self.shape.touches.iter().zip(&self.scratch.slots);
        uses.any(|(touch, slot)| touch.kind == LaneKind::Route && gaps[slot.gap as usize].wanted != touch.needs)
    }

    /// Moves on to the next gap. Returns its last position, and whether no later step changes any of the lanes.
    #[inline]
    fn advance(&mut self, gaps: &[Gap]) -> (Position, bool) {
        let mut until = self.query.outline.end();
        for (touch, slot) in self.shape.touches.iter().zip(&mut self.scratch.slots) {
            while gaps[slot.gap as usize].until < self.first {
                slot.gap += 1;
            }
            let gap = &gaps[slot.gap as usize];
            until = until.min(match touch.access {
                Some(Access::Write) => gap.until,
                // Sums commute, so only a later reader minds.
                Some(Access::Accumulate) if gap.later.due[Access::Accumulate as usize] == NEVER => until,
                _ if touch.leaves == KEPT => gap.unchanged_until,
                _ => gap.until,
            });
        }
        self.first = until + 1;
        (until.min(self.last), until >= self.last)
    }

    /// A quick lower bound on the value in the present gap, from its detours and its chain of steps.
    #[inline]
    fn bound(&self, draft: &Draft, gaps: &[Gap]) -> f64 {
        let (Query { model, weights, .. }, shape, rest) = (self.query, self.shape, self.way.rest);
        let Some(lasts) = Some(shape.time).filter(|_| !shape.varies) else { return f64::NEG_INFINITY };
        let (mut cost, mut busy) =
            (self.before.cost + self.before.restoration + shape.cost + rest.cost, self.before.busy + lasts + rest.time);
        let (mut start, mut tail, mut latest) = (0, lasts, NEVER);
        for (touch, slot) in shape.touches.iter().zip(&self.scratch.slots) {
            let (gap, mut legs) = (&gaps[slot.gap as usize], [0; 2]);
            if touch.kind == LaneKind::Route && touch.needs != NONE {
                let found = slot.mark.filter(|mark| mark.gap == slot.gap).map_or(gap.value, |mark| mark.value);
                let (inward, onward) = (draft.hop(found, touch.needs), draft.hop(touch.value_after(found), gap.wanted));
                let saved = draft.hop(found, gap.wanted);
                if !(inward.is_possible() && onward.is_possible() && saved.is_possible()) {
                    return f64::NEG_INFINITY;
                }
                cost += f64::from(inward.cost) + f64::from(onward.cost) - f64::from(saved.cost);
                (busy, legs) = (busy + inward.time() + onward.time() - saved.time(), [inward.time(), onward.time()]);
            }
            let Some(own) = touch.access else { continue };
            let (first, last) =
                (if legs[0] > 0 { Access::Write } else { own }, if legs[1] > 0 { Access::Write } else { own });
            let ready = slot.mark.map_or(0, |mark| mark.ready(first)).max(gap.ready[first as usize]) + legs[0];
            let held = legs[1] + if touch.until_end { lasts } else { 0 };
            start = start.max(ready - if touch.from_end { lasts } else { 0 });
            (tail, latest) =
                (tail.max(held + gap.later.tail[last as usize]), latest.min(gap.later.due[last as usize] - held));
        }
        if start > latest {
            return f64::INFINITY;
        }
        let timed = Estimate { end: start + lasts, path: self.before.path.max(start + tail), ..self.before };
        let estimate = if model.timing.is_some() { timed } else { self.before };
        weights.measurable(model, cost, busy, estimate.path.max(estimate.end + rest.time))
            + weights.preference(model, &estimate)
    }

    /// A step of the draft may give the fact too, as an oven bakes whatever is in it.
    fn join_present_steps(&mut self, draft: &Draft, gaps: &[Gap], labels: &mut Labels) {
        let uses = self.shape.touches.iter().zip(&self.scratch.slots);
        let ready = uses.filter_map(|(touch, slot)| Some(slot.mark?.ready(touch.access?))).max().unwrap_or(0);
        draft.effort.spend(2 * u64::from(self.last.saturating_sub(self.first)));
        for position in self.first..self.last {
            let entry = &self.query.outline.entries[position as usize];
            let start = entry.start.max(ready);
            if std::ptr::eq(entry.shape, self.shape) && start <= entry.latest {
                let (end, path) = (start + entry.end - entry.start, self.before.path.max(start + entry.tail));
                self.scratch.marks.clear();
                if let Some(label) = self.label(gaps, Estimate { start, end, path, ..self.before }, position + 1) {
                    labels.keep(Label { is_present: true, ..label }, &self.scratch.marks, self.way.is_last, NONE);
                }
            }
        }
    }

    /// `None` if the step would end the candidate and cannot.
    #[inline]
    fn label(&mut self, gaps: &[Gap], estimate: Estimate, position: Position) -> Option<Label> {
        let (Query { model, outline, target, weights }, way, marks) = (self.query, self.way, &self.scratch.marks);
        let owes = marks.iter().any(|mark| matches!(mark.debt, Debt::Until(_)));
        if way.is_last && owes {
            return None;
        }
        let debts = marks.iter().filter(|mark| mark.debt == Debt::Soft).count() as u32;
        let mut shortages = estimate.shortages + self.soft_debts + debts;
        let tail: Ticks =
            outline.entries.get(target.position as usize).filter(|_| !way.is_last).map_or(0, |it| it.tail);
        let (mut rest, mut end) = (way.rest, estimate.end);
        if let Some(batch) = self.batch_after(position) {
            (rest.cost, rest.time) = (rest.cost - batch.shape.cost, (rest.time - batch.shape.time).max(0));
            end = end.max(batch.start) + batch.end - batch.start;
        }
        let path = estimate.path.max(end + rest.time + tail);
        let (cost, busy) = (estimate.cost + estimate.restoration + rest.cost, estimate.busy + rest.time);
        // An auxiliary step takes time too, which the deadlines may not leave.
        let is_tight = estimate.slack.is_some_and(|slack| model.roles.time_price * (slack as f64) < weights.shortage);
        let shortage = weights.shortage * if is_tight { tuning::TIGHT_SHORTAGE_FACTOR } else { 1.0 };
        let mut value = weights.measurable(model, cost, busy, path) + f64::from(shortages) * shortage;
        // A debt leaves the next step fewer gaps.
        value += if owes { 1e-3 * model.roles.step_price } else { 0.0 };
        if way.is_last && model.task.comparison(target.fact).is_some() {
            (value, shortages) = ((value.max(0.0) + 1e-3 * model.roles.step_price) * self.repeats(gaps)?, 0);
        } else if !model.is_progress(target.fact) {
            // Of two auxiliary steps, the one that also mends other flaws is better.
            value -= f64::from(estimate.gifts) * model.roles.step_price;
        }
        if let (Some(own), Some(lane)) = (&self.given, model.lane_of(way.gives)) {
            self.scratch.marks.push(Mark::given(lane, gap_at(gaps, own, position), way.gives, estimate.end));
        }
        let (parent, op, gives, preference) = (self.parent, way.op, way.gives, weights.preference(model, &estimate));
        let value = value + preference;
        Some(Label { parent, op, gives, position, is_present: false, estimate, value, preference, shortages })
    }

    /// The step of the draft that the job could join next, which saves it one of its own.
    fn batch_after(&self, position: Position) -> Option<&'a Entry<'t>> {
        let due = |mark: &Mark| if let Debt::Until(due) = mark.debt { Some(due) } else { None };
        let is_open = |&&(at, _): &&(Position, _)| self.scratch.marks.iter().filter_map(due).all(|due| at < due);
        self.batches.iter().find(|batch| batch.0 >= position).filter(is_open).map(|batch| batch.1)
    }

    /// The steps with a conditional effect that the operator's result would set off, in the same settings.
    fn find_batches(&mut self, draft: &Draft) {
        let (task, stops) = (draft.model.task, self.shape.touches.iter().filter(|it| it.kind == LaneKind::Route));
        let suits = |entry: &Entry| {
            let effects = task.conditional(draft.schedule.op(entry.step));
            !effects.is_empty()
                && stops.clone().all(|stop| entry.shape.touch(stop.lane).is_some_and(|it| it.needs == stop.needs))
                && { effects }.any(|effect| task.pre[effect].contains(&self.way.gives))
        };
        self.batches = (0..).zip(&self.query.outline.entries).filter(|(_, entry)| suits(entry)).collect();
        draft.effort.spend(3 * self.query.outline.entries.len() as u64 + 100 * self.batches.len() as u64);
    }

    /// How many such steps the target's number lacks. A surplus counts for less. `None` if the step does not help.
    fn repeats(&self, gaps: &[Gap]) -> Option<f64> {
        let Query { model, target, .. } = self.query;
        let (linear, mut gain, mut shortfall) =
            (model.task.comparison(target.fact)?.expr.as_linear()?, 0.0, target.deficit);
        for ((touch, mark), slot) in self.shape.touches.iter().zip(&self.scratch.marks).zip(&self.scratch.slots) {
            if let LaneKind::Number(var) = touch.kind {
                let (weight, room) = (linear.weight(var), gaps[slot.gap as usize].least_room);
                gain += weight * mark.shift;
                shortfall = shortfall.max(weight * room[usize::from(weight < 0.0)]);
            }
        }
        let repeats = shortfall.max(1e-9) / gain;
        (gain > 0.0).then(|| if repeats > 1.0 { repeats.ceil() } else { repeats.max(0.1).sqrt() })
    }
}

fn gap_at(list: &[Gap], lane: &Range<u32>, position: Position) -> u32 {
    lane.start + list[lane.start as usize..lane.end as usize].partition_point(|gap| gap.until < position) as u32
}

/// The least price of an auxiliary step that gives an atom, and needs nothing that the draft uses up for good.
fn restoration(draft: &mut Draft, outline: &Outline, gaps: &mut Gaps, fact: Fact) -> Option<f64> {
    let (model, mut least) = (draft.model, f64::INFINITY);
    let ops = model.producers(fact).map(|producer| op_of(model.task, producer)).filter(|&op| op != NONE);
    for op in ops.take(tuning::MAX_RESTORERS) {
        let shape = draft.effort.shape(model, op);
        let mut used_up = shape.touches.iter().filter(|touch| {
            touch.kind == LaneKind::Atom && touch.needs != NONE && model.producers(touch.needs).next().is_none()
        });
        if shape.is_auxiliary && used_up.all(|touch| gaps.holds(touch.needs, outline.end(), outline, draft)) {
            least = least.min(shape.cost + model.roles.time_price * shape.time as f64);
        }
        draft.effort.spend(30);
    }
    least.is_finite().then_some(least)
}
