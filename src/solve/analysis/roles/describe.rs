//! Works out the shape of an operator from its conditions, its effects and its footprint in time.

use super::model::Model;
use super::shape::{Access, KEPT, Lane, LaneKind, Shape, Touch};
use crate::solve::task::timing::{Loan, Phase, Resource, Use};
use crate::solve::task::{COST, Expr, Fact, NONE, Op, Var};
use crate::solve::tuning;
use smallvec::SmallVec;

impl<'t> Model<'t> {
    #[inline]
    pub(crate) fn shape(&self, op: Op) -> &'t Shape {
        self.roles.shapes[op as usize].get_or_init(|| Box::new(self.describe(op)))
    }

    #[cold]
    fn describe(&self, op: Op) -> Shape {
        let (task, moves, is_fixed) = (self.task, self.roles.variables.moved_by[op as usize], self.is_fixed(op));
        let mut touches = Touches { model: *self, list: SmallVec::new() };
        touches.add_facts(op);
        touches.add_numbers(op);
        touches.add_needs_of_movers(moves);
        touches.add_times(op);
        let loans = touches.add_loans(op);
        let mut touches = touches.list;
        if task.conditional(op).len() > tuning::MAX_TRACKED_EFFECTS {
            // A step that treats a whole batch names every job, and would be slow to place.
            touches.retain(|touch| touch.is_logical() || !self.is_lane_of_a_job(touch));
        }
        touches.iter_mut().for_each(|touch| touch.is_listed = self.is_listed(touch, moves));
        let (job, (cost, time)) = (if is_fixed { NONE } else { self.job_of(op) }, self.measure(op, &task.init.values));
        let is_routed = |&fact: &Fact| self.kind_of(self.roles.lanes[fact as usize]) == LaneKind::Route;
        let is_borrowed = |var: Var| loans.iter().any(|loan| loan.0 == self.number_lane(var));
        let timed = self.timing.zip(self.event(op).filter(|event| event.phase == Phase::Whole));
        let logical = touches.iter().filter(|touch| touch.kind != LaneKind::Resource);
        Shape {
            moves,
            job,
            is_auxiliary: job == NONE && moves == NONE && !is_fixed,
            stands_alone: task.add[op]
                .iter()
                .chain(&task.del[op])
                .all(|fact| self.is_progress(*fact) || is_routed(fact))
                && task.updates[op].iter().all(|update| update.var == COST || is_borrowed(update.var))
                && task.effects() == task.ops,
            is_escape: job != NONE && cost > 0.0 && !touches.iter().any(|touch| self.is_contended(touch)),
            filter: logical.fold(0, |filter, touch| filter | 1 << (touch.lane % 64)),
            cost,
            time,
            event: self.event(op),
            is_numeric: touches.iter().any(|touch| matches!(touch.kind, LaneKind::Number(_))),
            varies: timed.is_some_and(|(timing, event)| !timing.durations[event.duration as usize].is_constant())
                || task.updates[op].iter().any(|update| update.var == COST),
            loans,
            touches,
        }
    }

    fn is_lane_of_a_job(&self, touch: &Touch) -> bool {
        let atom = (touch.kind == LaneKind::Atom).then(|| touch.lane - self.roles.variables.list.len() as Lane);
        atom.is_some_and(|fact| self.is_progress(fact))
    }

    /// Whether other jobs may want the lane at the same time.
    pub(crate) fn is_contended(&self, touch: &Touch) -> bool {
        let is_used =
            touch.is_logical() || matches!(touch.kind, LaneKind::Number(_)) || touch.access == Some(Access::Write);
        is_used && !self.is_lane_of_a_job(touch)
    }

    /// Movers are generated anew around a new stop, so they count only where they have effects of their own.
    fn is_listed(&self, touch: &Touch, moves: Lane) -> bool {
        let Some(variable) = self.roles.variables.list.get(moves as usize) else { return true };
        !variable.blocks
            && match touch.kind {
                LaneKind::Number(var) => variable.fuel.is_none_or(|fuel| fuel.var != var),
                LaneKind::Atom => touch.leaves != KEPT,
                _ => touch.is_logical() && touch.lane != moves,
            }
    }
}

struct Touches<'t> {
    model: Model<'t>,
    list: SmallVec<[Touch; 4]>,
}

impl Touches<'_> {
    fn on(&mut self, lane: Lane) -> &mut Touch {
        let at = self.list.iter().position(|touch| touch.lane == lane).unwrap_or_else(|| {
            let kind = self.model.kind_of(lane);
            let touch = Touch {
                lane,
                kind,
                needs: NONE,
                leaves: KEPT,
                access: None,
                from_end: true,
                until_end: false,
                is_listed: true,
            };
            self.list.push(touch);
            self.list.len() - 1
        });
        &mut self.list[at]
    }

    fn add_facts(&mut self, op: Op) {
        let Model { task, roles, .. } = self.model;
        let needed = task.pre[op].iter().copied().filter(|&fact| (fact as usize) < task.basic_facts);
        let implied = needed.clone().map(|fact| roles.implied[fact as usize]).filter(|&fact| fact != NONE);
        implied.chain(needed).for_each(|fact| self.on(roles.lanes[fact as usize]).needs = fact);
        for &fact in &task.del[op] {
            let touch = self.on(roles.lanes[fact as usize]);
            if touch.kind == LaneKind::Atom || touch.needs == fact {
                touch.leaves = NONE;
            }
        }
        for &fact in &task.add[op] {
            let touch = self.on(roles.lanes[fact as usize]);
            touch.leaves = if touch.needs == fact { KEPT } else { fact };
        }
    }

    /// Includes the lanes that a fact depends on.
    fn watch(&mut self, fact: Fact) {
        let model = self.model;
        let vars = model.task.comparison(fact).into_iter().flat_map(|comparison| comparison.expr.vars());
        vars.map(|var| model.number_lane(var)).chain(model.lane_of(fact)).for_each(|lane| _ = self.on(lane));
    }

    fn add_numbers(&mut self, op: Op) {
        let model @ Model { task, .. } = self.model;
        let compared = task.pre[op].iter().filter_map(|&fact| task.comparison(fact)).map(|it| &it.expr);
        let timed = model.timing.zip(model.event(op).filter(|event| event.phase == Phase::Whole));
        let bounds = timed.map(|(timing, event)| &timing.durations[event.duration as usize]);
        let bounds = bounds.into_iter().flat_map(|bounds| bounds.at_least.iter().chain(&bounds.at_most));
        let amounts = task.updates[op].iter().map(|update| &task.exprs[update.expr as usize]);
        let changed = task.updates[op].iter().map(|update| update.var).filter(|&var| var != COST);
        for var in compared.chain(bounds).chain(amounts).flat_map(Expr::vars).chain(changed) {
            self.on(model.number_lane(var));
        }
    }

    /// A stop changes the legs around it, and so bears on their fuel and their other conditions.
    fn add_needs_of_movers(&mut self, moves: Lane) {
        let stops = self.list.iter().filter(|touch| touch.kind == LaneKind::Route && touch.lane != moves);
        for lane in Vec::from_iter(stops.map(|touch| touch.lane)) {
            let model = self.model;
            model.variable(lane).fuel.map(|fuel| self.on(model.number_lane(fuel.var)));
            model.roles.variables.guards[lane].iter().for_each(|&guard| self.watch(guard));
        }
    }

    fn add_loans(&mut self, op: Op) -> Box<[(Lane, Loan)]> {
        let Some((timing, event)) = self.model.timing.zip(self.model.event(op)) else { return Box::default() };
        let add = |&loan: &Loan| {
            let touch = self.on(self.model.number_lane(timing.pools[loan.pool as usize].var));
            (touch.access, touch.from_end, touch.until_end) = (Some(Access::Write), false, true);
            (touch.lane, loan)
        };
        timing.loans(event).iter().map(add).collect()
    }

    fn add_times(&mut self, op: Op) {
        let Some((timing, event)) = self.model.timing.zip(self.model.event(op)) else { return };
        if event.phase == Phase::Timed {
            self.add_uses(&timing.timed[event.subject as usize].1, false, false);
        } else {
            let footprint = timing.footprint(event.subject);
            let held = Vec::from_iter(footprint.held.iter().map(|&(resource, _)| (resource, Use::Read)));
            self.add_uses(if event.phase == Phase::End { &[] } else { &footprint.start }, false, false);
            self.add_uses(&held, false, true);
            self.add_uses(&footprint.end, true, true);
        }
        // An implied value has no use of its own.
        for touch in self.list.iter_mut().filter(|touch| touch.access.is_none() && touch.needs != NONE) {
            (touch.access, touch.from_end) = (Some(Access::Read), false);
        }
    }

    fn add_uses(&mut self, uses: &[(Resource, Use)], from_end: bool, until_end: bool) {
        let model = self.model;
        for &(resource, kind) in uses {
            let known = model.roles.resource_lanes.get(resource as usize).copied().filter(|&lane| lane != NONE);
            let touch = self.on(known.unwrap_or(model.number_lane(model.task.init.values.len() as Var) + resource));
            let access = Access::of(kind);
            touch.access = Some(if touch.access.is_none_or(|old| old == access) { access } else { Access::Write });
            (touch.from_end, touch.until_end) = (touch.from_end && from_end, touch.until_end || until_end);
        }
    }
}
