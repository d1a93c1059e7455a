//! Beam search for the ways to insert a job: which operators, and into which gaps.
//!
//! This is the insertion heuristic of vehicle routing (Solomon 1987), with lanes in place of routes. Gaps are passed over
//! at random, as in Christiaens and Vanden Berghe (2020).

use super::draft::Draft;
use super::estimate::{Debt, Estimate, Mark, Misfit, Placer, Slot};
use super::gaps::Gaps;
use super::outline::{Outline, Position};
use super::recipes::{Recipes, Way, awaited};
use crate::solve::analysis::roles::producers::op_of;
use crate::solve::analysis::roles::{Access, KEPT, LaneKind, Model, Shape};
use crate::solve::task::timing::Ticks;
use crate::solve::task::{Fact, NONE, Op};
use crate::solve::tuning;
use smallvec::SmallVec;
use std::ops::Range;

/// What an insertion minimises beside the metric. Each weight is a part of the price of time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weights {
    /// Up to here, a longer makespan is free.
    pub(super) aim: Ticks,
    pub(super) busy: f64,
    pub(super) end: f64,
    pub(super) delay: f64,
    pub(super) path: f64,
    /// The chance of passing over a gap.
    pub(super) blink: f32,
    /// What an auxiliary step is expected to add.
    pub(super) shortage: f64,
}

impl Weights {
    /// The part of a candidate's value that trying it measures exactly.
    pub(super) fn measurable(&self, model: Model, cost: f64, busy: Ticks, makespan: Ticks) -> f64 {
        let counts = model.timing.is_some_and(|timing| timing.time_weight > 0.0);
        let excess = if counts { (makespan - self.aim).max(0) } else { 0 };
        cost + model.roles.time_price * (excess as f64 + self.busy * busy as f64)
    }

    /// The rest of it, which breaks ties.
    fn preference(&self, model: Model, estimate: &Estimate) -> f64 {
        let Estimate { end, delay, path, .. } = *estimate;
        model.roles.time_price * (self.end * end as f64 + self.delay * delay as f64 + self.path * path as f64)
    }
}

/// A step of a candidate.
#[derive(Clone, Debug)]
pub(super) struct Label {
    parent: u32,
    pub(super) op: Op,
    gives: Fact,
    pub(super) position: Position,
    /// Whether it is the step at that position, which has a conditional effect that gives the fact.
    pub(super) is_present: bool,
    pub(super) estimate: Estimate,
    pub(super) value: f64,
    pub(super) preference: f64,
    pub(super) shortages: u32,
    marks: Range<u32>,
}

/// A fact that must be made true by a position.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) fact: Fact,
    pub(super) position: Position,
    /// For a comparison, how far it is from holding.
    pub(super) deficit: f64,
}

#[derive(Default)]
pub(super) struct Beam {
    gaps: Gaps,
    recipes: Recipes,
    labels: Vec<Label>,
    marks: Vec<Mark>,
    /// The marks of the label that is being extended, each lane's last first.
    trail: Vec<Mark>,
    given: Vec<Fact>,
    placed: Vec<Mark>,
    values: Vec<f64>,
    /// Labels by value, best first.
    next: Vec<u32>,
    complete: Vec<u32>,
}

/// What one search is about.
#[derive(Clone, Copy)]
struct Query<'a, 't> {
    outline: &'a Outline<'t>,
    target: Target,
    weights: &'a Weights,
    width: usize,
}

impl Beam {
    /// Returns the last label of each of the best few candidates, best first.
    pub(super) fn search<'t>(
        &mut self,
        draft: &mut Draft<'t>,
        outline: &Outline<'t>,
        target: Target,
        weights: &Weights,
    ) -> Vec<u32> {
        self.gaps.clear();
        self.labels.clear();
        self.marks.clear();
        self.values.resize(draft.model.task.init.values.len(), 0.0);
        let gaps = &mut self.gaps;
        self.recipes.find(draft, target.fact, |draft, fact| holds(gaps, outline, draft, fact, target.position));
        let width = (tuning::BEAM_LABELS / self.recipes.steps().max(1) as usize).max(tuning::MIN_BEAM_WIDTH);
        let (query, mut beam, mut ways) = (Query { outline, target, weights, width }, vec![NONE], Vec::new());
        for _ in 0..(self.recipes.steps() + tuning::EXTRA_RECIPE_STEPS).min(tuning::MAX_RECIPE_STEPS) {
            for parent in std::mem::take(&mut beam) {
                self.retrace(parent);
                let Self { gaps, recipes, trail, given, .. } = self;
                if parent != NONE {
                    recipes.count_missing(draft, |fact| {
                        let lane = draft.model.lane_of(fact);
                        match trail.iter().find(|mark| Some(mark.lane) == lane) {
                            Some(mark) => mark.value == fact,
                            None => given.contains(&fact) || holds(gaps, outline, draft, fact, target.position),
                        }
                    });
                }
                recipes.next_ways(&mut ways);
                for way in ways.drain(..) {
                    self.extend(draft, query, parent, &self.recipes.ways[way as usize].clone());
                }
            }
            beam.append(&mut self.next);
        }
        std::mem::take(&mut self.complete)
    }

    pub(super) fn label(&self, label: u32) -> &Label {
        &self.labels[label as usize]
    }

    /// The steps of a candidate, from the last.
    pub(super) fn steps(&self, last: u32) -> impl Iterator<Item = &Label> {
        std::iter::successors(self.labels.get(last as usize), |label| self.labels.get(label.parent as usize))
    }

    fn retrace(&mut self, mut label: u32) {
        self.trail.clear();
        self.given.clear();
        while let Some(Label { parent, marks, gives, .. }) = self.labels.get(label as usize) {
            for mark in self.marks[marks.start as usize..marks.end as usize].iter().rev() {
                if self.trail.iter().all(|later| later.lane != mark.lane) {
                    self.trail.push(*mark);
                }
            }
            self.given.push(*gives);
            label = *parent;
        }
    }

    /// Tries an operator in each gap that its lanes have in common.
    fn extend<'t>(&mut self, draft: &mut Draft<'t>, query: Query<'_, 't>, parent: u32, way: &Way) {
        let (Query { outline, weights, .. }, model) = (query, draft.model);
        let shape = model.shape(way.op);
        let mut lanes: SmallVec<[Range<u32>; 8]> = SmallVec::new();
        let mut slots: SmallVec<[Slot; 8]> = SmallVec::new();
        for touch in &shape.touches {
            lanes.push(self.gaps.of(touch.lane, outline, draft));
            let mark = self.trail.iter().find(|mark| mark.lane == touch.lane).copied();
            slots.push(Slot { gap: 0, mark });
        }
        let stops = shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route);
        let guards = stops.flat_map(|touch| &model.roles.variables.guards[touch.lane]);
        let facts = model.task.pre[way.op].iter().chain(&model.task.del[way.op]).chain(guards).copied();
        let facts = facts.filter(|&fact| model.lane_of(fact).is_some() && model.can_restore(fact));
        let restorable: SmallVec<[_; 4]> =
            facts.filter_map(|it| Some((it, self.restoration(draft, outline, it)?))).collect();
        let Some((mut first, last, owed)) = self.bounds(model, query, way, &lanes, &slots) else { return };
        let given = model.lane_of(way.gives).filter(|_| way.producer != way.op);
        let given = given.map(|lane| (lane, self.gaps.of(lane, outline, draft)));
        let gaps = std::mem::take(&mut self.gaps.list);
        // What a conditional effect gives is not in the operator's shape.
        let mark_given = |position: Position, end: Ticks| {
            let (lane, own) = given.clone()?;
            let gap =
                own.start + gaps[own.start as usize..own.end as usize].partition_point(|it| it.until < position) as u32;
            Some(Mark::given(lane, gap, way.gives, end))
        };
        for (slot, lane) in slots.iter_mut().zip(&lanes) {
            let own = &gaps[lane.start as usize..lane.end as usize];
            slot.gap = lane.start + own.partition_point(|gap| gap.until < first) as u32;
        }
        let before = self.labels.get(parent as usize).map_or(Estimate::default(), |label| label.estimate);
        let (mut tried, mut previous) = (3, NONE);
        let label = |position: Position, is_present: bool, estimate: Estimate, (value, shortages): (f64, u32)| {
            let (op, gives, preference) = (way.op, way.gives, weights.preference(model, &estimate));
            Label {
                parent,
                op,
                gives,
                position,
                is_present,
                estimate,
                value: value + preference,
                preference,
                shortages,
                marks: 0..0,
            }
        };
        for position in if given.is_some() { first..last } else { 0..0 } {
            let entry = &outline.entries[position as usize];
            if std::ptr::eq(entry.shape, shape) {
                let waits =
                    shape.touches.iter().zip(&slots).filter_map(|(touch, slot)| Some(slot.mark?.ready(touch.access?)));
                let start = waits.fold(entry.start, Ticks::max);
                let (end, path) = (start + entry.end - entry.start, before.path.max(start + entry.tail));
                let estimate = Estimate { start, end, path, ..before };
                self.placed.clear();
                self.placed.extend(mark_given(position + 1, end));
                if let Some(value) =
                    self.value(model, query, way, (&estimate, owed), (&gaps, &[])).filter(|_| start <= entry.latest)
                {
                    self.keep(label(position + 1, true, estimate, value), way.is_last, NONE, query.width);
                }
            }
        }
        while first <= last {
            let mut until = last;
            for (touch, slot) in shape.touches.iter().zip(&mut slots) {
                while gaps[slot.gap as usize].until < first {
                    slot.gap += 1;
                }
                let gap = &gaps[slot.gap as usize];
                until = until.min(match touch.access {
                    Some(Access::Write) => gap.until,
                    // Sums commute, so only a later reader minds.
                    Some(Access::Accumulate) if gap.later.due[1] == crate::solve::task::timing::NEVER => last,
                    _ if touch.leaves == KEPT => gap.unchanged_until,
                    _ => gap.until,
                });
            }
            let range = (std::mem::replace(&mut first, until + 1), until);
            if draft.random.f32() < weights.blink {
                continue;
            }
            tried += 1;
            let (values, marks) = (&mut self.values, &mut self.placed);
            let estimate =
                match (Placer { draft, gaps: &gaps, op: way.op, shape, restorable: &restorable, values, marks })
                    .place(&slots, before)
                {
                    Ok(estimate) => estimate,
                    Err(Misfit::Here) => continue,
                    Err(Misfit::TooLate) => break,
                };
            let Some(value) = self.value(model, query, way, (&estimate, owed), (&gaps, &slots)) else { continue };
            let position =
                if model.timing.is_some() { outline.position_at(estimate.start, range.0, range.1) } else { range.0 };
            self.placed.extend(mark_given(position, estimate.end));
            previous = self.keep(label(position, false, estimate, value), way.is_last, previous, query.width);
        }
        draft.effort.spend(tried * (20 + 12 * shape.touches.len() as u64));
        self.gaps.list = gaps;
    }

    /// The least price of an auxiliary step that gives an atom, and needs nothing that the draft uses up for good.
    fn restoration(&mut self, draft: &mut Draft, outline: &Outline, fact: Fact) -> Option<f64> {
        let model = draft.model;
        let mut least = f64::INFINITY;
        for op in model
            .producers(fact)
            .map(|producer| op_of(model.task, producer))
            .filter(|&op| op != NONE)
            .take(tuning::MAX_RESTORERS)
        {
            let shape = draft.effort.shape(model, op);
            let mut used_up = shape.touches.iter().filter(|touch| {
                touch.kind == LaneKind::Atom && touch.needs != NONE && model.producers(touch.needs).next().is_none()
            });
            if shape.is_auxiliary
                && used_up.all(|touch| holds(&mut self.gaps, outline, draft, touch.needs, outline.end()))
            {
                least = least.min(shape.cost + model.roles.time_price * shape.time as f64);
            }
            draft.effort.spend(20);
        }
        least.is_finite().then_some(least)
    }

    /// The first and the last position for an operator, and the debts in other lanes: the hard ones, then the soft.
    fn bounds(
        &self,
        model: Model,
        Query { target, .. }: Query,
        way: &Way,
        lanes: &[Range<u32>],
        slots: &[Slot],
    ) -> Option<(Position, Position, [u32; 2])> {
        let shape: &Shape = model.shape(way.op);
        let (mut first, mut last, mut owed) = (0, target.position, [0; 2]);
        for mark in &self.trail {
            let is_own = shape.touches.iter().any(|touch| touch.lane == mark.lane);
            match mark.debt {
                Debt::Until(position) => (last, owed[0]) = (last.min(position), owed[0] + u32::from(!is_own)),
                Debt::Soft => owed[1] += u32::from(!is_own),
                Debt::None => {}
            }
            if way.producer != way.op && awaited(model, way.producer).any(|need| model.lane_of(need) == Some(mark.lane))
            {
                first = first.max(mark.position);
            }
        }
        let opens = model.timing.zip(shape.event).map_or(Some(0), |(it, event)| it.first_fit(event.subject, 0, 0))?;
        let compared = model.task.comparison(target.fact).filter(|_| way.is_last).map(|it| it.expr.vars());
        for ((touch, lane), slot) in shape.touches.iter().zip(lanes).zip(slots) {
            let gaps = &self.gaps.list[lane.start as usize..lane.end as usize];
            let mut skipped =
                touch.access.map_or(0, |it| gaps.partition_point(|gap| gap.later.due[it as usize] < opens));
            let is_target = match touch.kind {
                LaneKind::Number(var) => compared.as_ref().is_some_and(|vars| vars.contains(&var)),
                _ => way.is_last && Some(touch.lane) == model.lane_of(target.fact),
            };
            if is_target {
                // What comes before the last setting of the lane does not reach the target.
                let settings = gaps[gaps.partition_point(|gap| gap.until < target.position)].settings;
                skipped = skipped.max(gaps.partition_point(|gap| gap.settings < settings));
            }
            first = first.max(skipped.checked_sub(1).map_or(0, |at| gaps[at].until + 1));
            first = first.max(slot.mark.map_or(0, |mark| mark.position));
        }
        (!way.is_last || owed[0] == 0).then_some((first, last, owed))
    }

    /// `None` if the step would end the candidate and cannot.
    #[inline]
    fn value(
        &self,
        model: Model,
        Query { target, weights, outline, .. }: Query,
        way: &Way,
        (estimate, owed): (&Estimate, [u32; 2]),
        (gaps, slots): (&[super::gaps::Gap], &[Slot]),
    ) -> Option<(f64, u32)> {
        let debts = |kind: fn(&Debt) -> bool| self.placed.iter().filter(|mark| kind(&mark.debt)).count() as u32;
        if way.is_last && debts(|debt| matches!(debt, Debt::Until(_))) > 0 {
            return None;
        }
        let shortages = estimate.shortages + owed[1] + debts(|debt| *debt == Debt::Soft);
        let tail = outline.entries.get(target.position as usize).filter(|_| !way.is_last).map_or(0, |it| it.tail);
        let path = estimate.path.max(estimate.end + way.rest.time + tail);
        let (cost, busy) = (estimate.cost + estimate.restoration + way.rest.cost, estimate.busy + way.rest.time);
        let value = weights.measurable(model, cost, busy, path) + f64::from(shortages) * weights.shortage;
        // Of two auxiliary steps, the one that also mends other flaws is better.
        let value = value
            - if model.is_progress(target.fact) { 0.0 } else { f64::from(estimate.gifts) * model.roles.step_price };
        let Some(comparison) = model.task.comparison(target.fact).filter(|_| way.is_last) else {
            return Some((value, shortages));
        };
        // A refill counts by the part of the shortfall that it covers.
        let (linear, touches) = (comparison.expr.as_linear()?, &model.shape(way.op).touches);
        let (mut gain, mut shortfall) = (0.0, target.deficit);
        for ((touch, mark), slot) in touches.iter().zip(&self.placed).zip(slots) {
            if let LaneKind::Number(var) = touch.kind {
                let (weight, room) = (linear.weight(var), gaps[slot.gap as usize].least_room);
                gain += weight * mark.shift;
                shortfall = shortfall.max(weight * room[usize::from(weight < 0.0)]);
            }
        }
        let repeats = shortfall.max(1e-9) / gain;
        let value = value.max(0.0) + 1e-3 * model.roles.step_price;
        (gain > 0.0).then(|| (value * if repeats > 1.0 { repeats.ceil() } else { repeats.max(0.1).sqrt() }, 0))
    }

    /// Adds a label to the best of its kind, and returns its number or `NONE`. It replaces an equal one in the gap before.
    fn keep(&mut self, mut label: Label, is_last: bool, previous: u32, width: usize) -> u32 {
        let (kept, width) = if is_last { (&mut self.complete, tuning::CANDIDATES) } else { (&mut self.next, width) };
        let (labels, value) = (&mut self.labels, label.value);
        if kept.len() == width && kept.last().is_some_and(|&worst| labels[worst as usize].value < value) {
            return NONE;
        }
        if labels.get(previous as usize).is_some_and(|it| it.value == value) {
            kept.retain(|&other| other != previous);
        }
        let alike = |other: &u32| labels[*other as usize].op == label.op;
        if !is_last && kept.iter().filter(|it| alike(it)).count() >= tuning::LABELS_PER_OPERATOR {
            let worst = kept.iter().rposition(alike).filter(|&at| labels[kept[at] as usize].value > value);
            let Some(worst) = worst else { return NONE };
            kept.remove(worst);
        }
        let (number, first) = (labels.len() as u32, self.marks.len() as u32);
        self.marks.extend(self.placed.iter().map(|mark| mark.at(label.position)));
        label.marks = first..self.marks.len() as u32;
        kept.insert(kept.partition_point(|&other| labels[other as usize].value <= value), number);
        kept.truncate(width);
        labels.push(label);
        number
    }
}

/// Whether the draft leaves an atom true at a position. A derived fact is left to its rules.
fn holds(gaps: &mut Gaps, outline: &Outline, draft: &Draft, fact: Fact, position: Position) -> bool {
    let Some(lane) = draft.model.lane_of(fact) else { return false };
    if outline.visits(lane).is_empty() {
        return draft.model.roles.first_values[lane as usize] == fact;
    }
    let own = gaps.of(lane, outline, draft);
    let own = &gaps.list[own.start as usize..own.end as usize];
    own[own.partition_point(|gap| gap.until < position)].value == fact
}
