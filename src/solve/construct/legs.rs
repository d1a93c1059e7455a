//! Generates the movers between two stops on a variable, from its shortest paths.

use super::draft::Draft;
use super::sipp;
use crate::solve::analysis::roles::{KEPT, Lane, LaneKind, Mover};
use crate::solve::schedule::{END, START, StepId};
use crate::solve::task::timing::Ticks;
use crate::solve::task::{Fact, NONE, Op};
use crate::solve::tuning;
use smallvec::SmallVec;

impl Draft<'_> {
    /// Renews every stale leg. A stop that cannot be reached is left with its flaw.
    /// After a `false` the edits must be undone.
    pub(super) fn renew_legs(&mut self) -> bool {
        // The movers of one variable can be stops on another, and the two may never settle.
        for _ in 0..tuning::LEG_RENEWALS * (self.stale.len() + 4) {
            let Some((lane, stop)) = self.stale.pop() else { return true };
            self.stale.retain(|&other| other != (lane, stop));
            if !self.schedule.contains(stop) {
                continue;
            } else if !self.model.variable(lane).blocks {
                self.renew_leg(lane, stop);
                continue;
            }
            let others = self.stale.iter().filter(|other| other.0 == lane && self.schedule.contains(other.1));
            let first = others.map(|other| other.1).chain([stop]).min_by_key(|&stop| self.schedule.rank(stop));
            if !sipp::reroute(self, lane, first.unwrap_or(stop)) {
                return false;
            }
        }
        false
    }

    /// Leads each variable to its goal. One that cannot get there yet is left with that flaw.
    pub(super) fn renew_last_legs(&mut self) {
        let model = self.model;
        for (lane, _) in (0..).zip(&model.roles.variables.list).filter(|(_, it)| it.has_movers && it.last != NONE) {
            let checkpoint = self.checkpoint();
            if self.value_before(lane, END) != model.variable(lane).last {
                self.stale.push((lane, END));
            }
            if !self.renew_legs() {
                self.undo(checkpoint);
            }
        }
    }

    /// The value that a stop, or the goal, needs.
    pub(super) fn need(&self, lane: Lane, stop: StepId) -> Fact {
        if stop == END {
            self.model.variable(lane).last
        } else {
            self.shape(stop).touch(lane).map_or(NONE, |it| it.needs)
        }
    }

    fn renew_leg(&mut self, lane: Lane, stop: StepId) {
        let ((mut after, mut value), target) = (self.last_stop(lane, stop), self.need(lane, stop));
        let between = self.after(after).take_while(|&step| step != stop);
        let old: SmallVec<[StepId; 16]> = between.filter(|&step| self.shape(step).moves == lane).collect();
        if self.is_shortest(lane, &old, value, target) {
            return;
        }
        old.into_iter().for_each(|step| self.remove(step));
        let mut time = self.end_of(after);
        while let next = self.hop(value, target).next
            && next != NONE
        {
            after = self.place_for(time, after, stop);
            let op = self.choose_mover(value, next, time, self.schedule.next(after));
            let supplies = |step: &StepId| self.supplies(*step, op);
            let earlier = self.before(stop).take_while(|&step| step != after);
            let has_conditions =
                self.model.task.pre[op].len() > 1 + usize::from(self.model.variable(lane).fuel.is_some());
            after = has_conditions.then(|| { earlier }.find(supplies)).flatten().unwrap_or(after);
            after = self.insert(op, after, time);
            (value, time) = (next, self.end_of(after));
        }
    }

    fn is_shortest(&self, lane: Lane, movers: &[StepId], from: Fact, to: Fact) -> bool {
        let (roles, mut value, mut price) = (self.model.roles, from, 0.0);
        for shape in movers.iter().map(|&step| self.shape(step)) {
            let Some(touch) = shape.touch(lane).filter(|touch| touch.needs == value) else { return false };
            price += shape.cost + roles.time_price * shape.time as f64;
            value = touch.leaves;
        }
        let least = self.hop(from, to).price(roles.time_price);
        if to == NONE || from == to { movers.is_empty() } else { value == to && price <= least + 1e-5 * least.abs() }
    }

    /// The step after which one that starts at this time keeps the sequence in order of time.
    /// Without time, that is the last before the stop.
    pub(super) fn place_for(&self, time: Ticks, after: StepId, stop: StepId) -> StepId {
        if self.model.timing.is_none() {
            return self.schedule.previous(stop);
        }
        self.after(after).take_while(|&step| step != stop && self.starts[step as usize] <= time).last().unwrap_or(after)
    }

    /// Whether a step makes true an atom that an operator needs.
    fn supplies(&self, step: StepId, op: Op) -> bool {
        let needed = self.model.shape(op).touches.iter().filter(|it| it.kind == LaneKind::Atom && it.needs != NONE);
        needed.into_iter().any(|need| self.shape(step).touch(need.lane).is_some_and(|it| it.leaves == need.needs))
    }

    /// Of the movers between two values, the one whose other needs are best met before a step.
    fn choose_mover(&mut self, from: Fact, to: Fact, time: Ticks, before: StepId) -> Op {
        let (variables, step_price) = (&self.model.roles.variables, self.model.roles.step_price);
        let movers = variables.out_of[from].iter().filter(|mover| mover.to == to);
        let mut movers: SmallVec<[Mover; 4]> = movers.copied().collect();
        self.effort.spend(variables.out_of[from].len() as u64);
        if let [only] = movers[..] {
            return only.op;
        }
        // Pricing one takes a pass over the plan.
        if movers.len() > tuning::MAX_PRICED_MOVERS {
            movers = self.random.choose_multiple(movers, tuning::MAX_PRICED_MOVERS).into();
        }
        let mut priced = |mover: &Mover| {
            self.effort.shape(self.model, mover.op);
            (self.price_before(mover.op, time, before) + 0.01 * step_price) * (1.0 + 0.3 * self.random.f64())
        };
        let prices = movers.iter().map(|mover| (priced(mover), mover.op));
        prices.min_by(|one, other| one.0.total_cmp(&other.0)).map_or(NONE, |best| best.1)
    }

    /// What an operator and the wait for its other lanes would cost right before a step.
    pub(super) fn price_before(&self, op: Op, time: Ticks, step: StepId) -> f64 {
        let (roles, shape) = (self.model.roles, self.model.shape(op));
        let (mut price, mut start) = (shape.cost, time);
        for touch in shape.touches.iter().filter(|touch| touch.lane != shape.moves) {
            let uses = |earlier: &StepId| self.shape(*earlier).touches.iter().any(|it| it.lane == touch.lane);
            let last = touch
                .access
                .filter(|_| roles.time_price != 0.0)
                .and_then(|_| self.before(step).take(tuning::MOVER_LOOKBACK).find(uses));
            let hop = match touch.kind {
                _ if touch.needs == NONE => self.hop(NONE, NONE),
                LaneKind::Route => self.hop(self.last_stop(touch.lane, step).1, touch.needs),
                _ if self.value_before(touch.lane, step) == touch.needs => self.hop(NONE, NONE),
                _ => self.hop(NONE, touch.needs),
            };
            price += if hop.is_possible() { f64::from(hop.cost) } else { 1e6 * roles.step_price };
            start = start.max(self.end_of(last.unwrap_or(START)) + hop.time());
        }
        price + roles.time_price * (start - time + shape.time) as f64
    }

    /// The value that the last change has left in a lane.
    pub(super) fn value_before(&self, lane: Lane, step: StepId) -> Fact {
        let changes = self.before(step).filter_map(|earlier| self.shape(earlier).touch(lane)).map(|it| it.leaves);
        { changes }.find(|&value| value != KEPT).unwrap_or(self.model.roles.first_values[lane as usize])
    }
}
