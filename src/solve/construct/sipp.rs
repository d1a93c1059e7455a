//! Safe interval path planning (Phillips and Likhachev 2011) for a variable whose values hold locks.
//!
//! Ours routes through all the remaining stops in one search, and ends where no later step needs the lock. An interval
//! is a stretch of the sequence as well as of time. Overstaying one in time delays another step, which costs extra. So
//! does entering a place where another has come to rest, who is then routed out of the way.

use super::draft::Draft;
use crate::base::{HashMap, HashSet};
use crate::solve::analysis::roles::{KEPT, Lane, LaneKind, Model, Shape, Touch, Variable};
use crate::solve::schedule::{START, StepId};
use crate::solve::task::timing::{NEVER, Ticks};
use crate::solve::task::{Fact, NONE, Op};
use crate::solve::tuning;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A place among the steps of the others.
type Position = u32;

/// When a lock is free of the others.
#[derive(Clone, Copy)]
struct Interval {
    from: Position,
    until: Position,
    opens: Ticks,
    closes: Ticks,
    /// Whether it is only free if another leaves its last place.
    is_occupied: bool,
}

const ALWAYS: Interval = Interval { from: 0, until: NONE, opens: 0, closes: NEVER, is_occupied: false };

/// A stop, and the stretch that its other lanes leave it.
struct Stop {
    op: Op,
    needs: Fact,
    from: Position,
    until: Position,
    ready: Ticks,
    /// The least price of the stops and legs after it.
    rest: f64,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    op: Op,
    stage: u32,
    value: Fact,
    interval: Interval,
    /// The step that led here lies between these positions.
    position: Position,
    limit: Position,
    start: Ticks,
    free_at: Ticks,
    /// Costs and penalties, without the price of time.
    paid: f64,
}

pub(super) fn is_lock_of(model: Model, mover: &Shape, fact: Fact) -> bool {
    mover.touch(mover.moves).is_some_and(|touch| model.roles.variables.locks[touch.leaves as usize] == fact)
}

/// Routes whoever holds a lock out of the way of a step.
pub(super) fn evict(draft: &mut Draft, step: StepId, lock: Fact) -> bool {
    let (model, variables) = (draft.model, &draft.model.roles.variables);
    let takes = |earlier: &StepId| model.task.del[draft.schedule.op(*earlier)].contains(&lock);
    let holds_at_first = |it: &Variable| it.first != NONE && variables.locks[it.first as usize] == lock;
    let holder = draft.before(step).find(takes).map(|taker| draft.shape(taker).moves);
    let holder = holder.or_else(|| Some(variables.list.iter().position(holds_at_first)? as Lane));
    let Some(lane) = holder.filter(|&lane| lane != NONE && lane != draft.shape(step).moves) else { return false };
    reroute(draft, lane, draft.next_stop(lane, step))
}

/// Replaces the legs of a variable from the one that leads to a stop, and moves the stops along with them.
pub(super) fn reroute(draft: &mut Draft, lane: Lane, stop: StepId) -> bool {
    let (anchor, value) = draft.last_stop(lane, stop);
    let survey = Survey::new(draft, lane, anchor);
    let Some(route) = survey.search(draft, (anchor, value)) else { return false };
    survey.replaced.iter().for_each(|&step| draft.remove(step));
    let (mut position, mut after) = (survey.first, anchor);
    for (op, earliest, limit, start) in route {
        let is_before =
            |at: Position| at < earliest || at < limit && draft.starts[survey.others[at as usize] as usize] <= start;
        while is_before(position) {
            (after, position) = (survey.others[position as usize], position + 1);
        }
        after = draft.insert(op, after, start);
    }
    draft.stale.retain(|leg| leg.0 != lane);
    true
}

/// The draft as one variable sees it.
struct Survey {
    lane: Lane,
    others: Vec<StepId>,
    /// The position of the anchor.
    first: Position,
    replaced: Vec<StepId>,
    stops: Vec<Stop>,
    /// By lock, in order.
    intervals: HashMap<Fact, Vec<Interval>>,
}

impl Survey {
    fn new(draft: &Draft, lane: Lane, anchor: StepId) -> Self {
        let (others, replaced, stops, intervals) = Default::default();
        let mut survey = Self { lane, others, first: 0, replaced, stops, intervals };
        let (model, locks) = (draft.model, &draft.model.roles.variables.locks);
        // Where and when each of the others takes its last step.
        let (mut rests, mut holders) = (HashMap::<Lane, (Position, Ticks)>::default(), HashMap::default());
        let mut is_past = anchor == START;
        for (other, variable) in (0..).zip(&model.roles.variables.list).filter(|it| it.0 != lane && it.1.blocks) {
            holders.extend(locks.get(variable.first as usize).map(|&lock| (lock, other)));
            survey.intervals.extend(locks.get(variable.first as usize).map(|&lock| (lock, Vec::new())));
        }
        for step in draft.after(START) {
            let (shape, position) = (draft.shape(step), survey.others.len() as Position);
            if is_past && (shape.moves == lane || shape.stop_on(lane).is_some()) {
                survey.replaced.push(step);
                survey.stops.extend(shape.stop_on(lane).map(|touch| Stop {
                    op: draft.schedule.op(step),
                    needs: touch.needs,
                    from: position,
                    until: position,
                    ready: 0,
                    rest: 0.0,
                }));
                continue;
            }
            survey.others.push(step);
            if step == anchor {
                (is_past, survey.first) = (true, position + 1);
            }
            for touch in shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route && touch.lane != lane) {
                rests.insert(touch.lane, (position + 1, draft.end_of(step)));
                if model.is_fixed(draft.schedule.op(step)) && touch.leaves < KEPT && model.variable(touch.lane).blocks {
                    // A move that is under way has held both locks from the outset.
                    let freed = Interval { from: position + 1, opens: draft.end_of(step), ..ALWAYS };
                    let added = model.task.add[draft.schedule.op(step)].iter();
                    survey.intervals.extend(added.map(|&lock| (lock, vec![freed])));
                    survey.intervals.insert(locks[touch.leaves as usize], Vec::new());
                    holders.insert(locks[touch.leaves as usize], touch.lane);
                } else if shape.moves == touch.lane && model.variable(touch.lane).blocks {
                    let (left, entered) = (locks[touch.needs as usize], locks[touch.leaves as usize]);
                    let taken = survey.intervals.entry(entered).or_insert_with(|| vec![ALWAYS]);
                    if let Some(last) = taken.last_mut().filter(|last| last.until == NONE) {
                        (last.until, last.closes) = (position, draft.starts[step as usize]);
                    }
                    let freed = Interval { from: position + 1, opens: draft.end_of(step), ..ALWAYS };
                    holders.insert(entered, touch.lane);
                    // Someone may have passed through a place whose holder is yet to be routed out of it.
                    if holders.get(&left).is_none_or(|&holder| holder == touch.lane) {
                        holders.remove(&left);
                        survey.intervals.entry(left).or_default().push(freed);
                    }
                }
            }
        }
        for (lock, holder) in holders {
            let (from, opens) = rests.get(&holder).copied().unwrap_or((0, 0));
            survey.intervals.entry(lock).or_default().push(Interval { from, opens, is_occupied: true, ..ALWAYS });
        }
        survey.intervals.remove(&NONE);
        survey.bound_stops(draft);
        draft.effort.spend(60 * survey.others.len() as u64);
        survey
    }

    /// A stop keeps its order with the steps that share another of its lanes.
    fn bound_stops(&mut self, draft: &Draft) {
        let (model, mut rest, mut next) = (draft.model, 0.0, draft.model.variable(self.lane).last);
        for stop in self.stops.iter_mut().rev() {
            let shape = model.shape(stop.op);
            let own = shape.touches.iter().filter(|it| it.is_logical() || matches!(it.kind, LaneKind::Number(_)));
            let interferes = |step: &StepId| {
                own.clone().any(|touch| {
                    let is_read =
                        |other: &Touch| other.kind == LaneKind::Atom && other.leaves == KEPT && touch.leaves == KEPT;
                    draft.shape(*step).touch(touch.lane).is_some_and(|other| !is_read(other))
                })
            };
            let (earlier, later) = self.others.split_at(stop.from as usize);
            let last = earlier[self.first as usize..].iter().rposition(interferes).map(|at| at + self.first as usize);
            (stop.from, stop.ready) = last.map_or((0, 0), |at| (at as Position + 1, draft.end_of(earlier[at])));
            stop.until += later.iter().position(interferes).unwrap_or(later.len()) as Position;
            let left = shape.touch(self.lane).map_or(NONE, |touch| touch.value_after(stop.needs));
            stop.rest = rest + draft.hop(left, next).price(model.roles.time_price);
            (rest, next) = (stop.rest + shape.cost + model.roles.time_price * shape.time as f64, stop.needs);
            draft.effort.spend(6 * self.others.len() as u64);
        }
    }

    fn intervals_of(&self, model: Model, value: Fact) -> &[Interval] {
        self.intervals.get(&model.roles.variables.locks[value as usize]).map_or(&[ALWAYS], Vec::as_slice)
    }

    /// A* over stops done, values and intervals. Returns each operator with its first and last position and its start.
    fn search(
        &self,
        draft: &mut Draft,
        (anchor, value): (StepId, Fact),
    ) -> Option<Vec<(Op, Position, Position, Ticks)>> {
        let (model, end) = (draft.model, self.others.len() as Position);
        let (roles, goal, free_at) = (model.roles, model.variable(self.lane).last, draft.end_of(anchor));
        let own = self.intervals_of(model, Some(value).filter(|&value| value != NONE)?);
        let interval = *own.iter().find(|interval| interval.until >= self.first).filter(|it| it.from <= self.first)?;
        let (position, limit) = (self.first, self.first);
        let root =
            Node { parent: NONE, op: NONE, stage: 0, value, interval, position, limit, start: 0, free_at, paid: 0.0 };
        let (mut nodes, mut open) = (vec![root], BinaryHeap::from([Reverse((0, 0_u64, 0))]));
        let mut closed = HashSet::default();
        let most = tuning::SIPP_NODES_PER_VALUE * roles.variables.values[self.lane].len() * (self.stops.len() + 1);
        let mut successors = Vec::new();
        while let Some(Reverse((_, _, at))) = open.pop().filter(|_| closed.len() < most) {
            let node = nodes[at as usize];
            if !closed.insert((node.stage, node.value, node.interval.from)) {
                continue;
            }
            let stop = self.stops.get(node.stage as usize);
            if stop.is_none()
                && node.interval.until == NONE
                && !node.interval.is_occupied
                && [NONE, node.value].contains(&goal)
            {
                return Some(trace(&nodes, at));
            }
            let wanted = stop.filter(|stop| [NONE, node.value].contains(&stop.needs));
            let movers = roles.variables.out_of[node.value].iter().map(|mover| (mover.op, None));
            for (op, stop) in wanted.map(|stop| (stop.op, Some(stop))).into_iter().chain(movers) {
                self.follow(
                    draft.effort.shape(model, op),
                    model,
                    Node { parent: at, op, ..node },
                    (stop, end),
                    &mut successors,
                );
            }
            draft.effort.spend(80 + 60 * successors.len() as u64);
            for next in successors.drain(..).filter(|it| !closed.contains(&(it.stage, it.value, it.interval.from))) {
                let ahead = self.stops.get(next.stage as usize).map_or((goal, 0.0), |stop| {
                    let shape = model.shape(stop.op);
                    (stop.needs, stop.rest + shape.cost + roles.time_price * shape.time as f64)
                });
                let estimate = (draft.hop(next.value, ahead.0).price(roles.time_price) + ahead.1).max(0.0);
                let total = (next.paid + roles.time_price * next.free_at as f64 + estimate * 1.001).max(0.0);
                if total.is_finite() {
                    open.push(Reverse((total.to_bits(), draft.random.u64(..), nodes.len() as u32)));
                    nodes.push(next);
                }
            }
        }
        None
    }

    /// Adds a node for each interval that a step can lead into. `node` is its parent's, with the new operator.
    fn follow(
        &self,
        shape: &Shape,
        model: Model,
        node: Node,
        (stop, end): (Option<&Stop>, Position),
        found: &mut Vec<Node>,
    ) {
        let value = shape.touch(self.lane).map_or(NONE, |touch| touch.value_after(node.value));
        let (price, here) = (model.roles.time_price, node.interval);
        let (from, until, ready) = stop.map_or((0, end, 0), |stop| (stop.from, stop.until, stop.ready));
        let choices = match value {
            NONE => &[],
            _ if value == node.value => std::slice::from_ref(&here),
            _ => self.intervals_of(model, value),
        };
        for &interval in choices.iter().skip_while(|it| it.until < node.position).take_while(|it| it.from <= here.until)
        {
            let (position, limit) =
                (node.position.max(from).max(interval.from), until.min(here.until).min(interval.until));
            let enters = value != node.value;
            let detour = if enters && interval.is_occupied { shape.time } else { 0 };
            let start = node.free_at.max(ready).max(if enters { interval.opens + detour } else { 0 });
            let fit = model.timing.zip(shape.event).map(|(it, event)| it.first_fit(event.subject, start, shape.time));
            let Some(start) = fit.unwrap_or(Some(0)).filter(|_| position <= limit) else { continue };
            let free_at = start + shape.time + model.separation();
            let overstay = if enters { (free_at - here.closes).max(0) } else { 0 };
            let eviction =
                if enters && interval.is_occupied { tuning::EVICTION_STEPS * model.roles.step_price } else { 0.0 };
            // Of two ways that arrive together, the one with fewer steps is less in the way.
            let own = shape.cost.max(0.0) + 0.05 * price * shape.time as f64 + 1e-6 * model.roles.step_price;
            let paid = node.paid + own + eviction + tuning::OVERSTAY_WEIGHT * price * overstay as f64;
            let stage = node.stage + u32::from(stop.is_some());
            found.push(Node { stage, value, interval, position, limit, start, free_at, paid, ..node });
        }
    }
}

fn trace(nodes: &[Node], last: u32) -> Vec<(Op, Position, Position, Ticks)> {
    let back = std::iter::successors(nodes.get(last as usize), |node| nodes.get(node.parent as usize));
    let limited = back.filter(|node| node.op != NONE).scan(NONE, |limit, node| {
        *limit = node.limit.min(*limit);
        Some((node.op, node.position, *limit, node.start))
    });
    let mut route = Vec::from_iter(limited);
    route.reverse();
    route
}
