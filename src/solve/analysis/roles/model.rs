//! A task together with its roles.

use super::jobs::Job;
use super::producers::{Producer, gives};
use super::routes::{self, Hop};
use super::shape::{Access, KEPT, Lane, LaneKind, Shape, Touch};
use super::tables::Roles;
use super::variables::Variable;
use crate::solve::task::timing::{Move, NEVER, Phase, Resource, Ticks, Timing, Use};
use crate::solve::task::{Bits, COST, Expr, Fact, NONE, ObjectTables, Op, Task, Var};
use crate::solve::tuning;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) struct Model<'t> {
    pub(crate) task: &'t Task,
    pub(crate) timing: Option<&'t Timing<'t>>,
    pub(crate) roles: &'t Roles,
    pub(crate) objects: &'t (dyn ObjectTables + Sync),
}

impl<'t> Model<'t> {
    #[inline]
    pub(crate) fn is_progress(&self, fact: Fact) -> bool {
        self.roles.owners[fact as usize] != NONE
    }

    /// `NONE` unless it is a service.
    #[inline]
    pub(crate) fn job_of(&self, op: Op) -> Job {
        let changed = gives(self.task, op).chain(self.task.del[op].iter().copied());
        changed.map(|node| self.roles.owners[node as usize]).find(|&job| job != NONE).unwrap_or(NONE)
    }

    /// Whether two operators are of different actions, or differ in at most one argument.
    pub(crate) fn are_neighbours(&self, one: Op, other: Op) -> bool {
        let [one, other] = [one as usize, other as usize];
        let args = |op: usize| self.objects.of_origin(self.task.origin[op]);
        let differences = || args(one).iter().zip(args(other)).filter(|(one, other)| one != other).count();
        self.task.schema[one] != self.task.schema[other] || differences() <= 1
    }

    /// What adds a fact, or changes a number that it compares.
    pub(crate) fn producers(&self, fact: Fact) -> impl Iterator<Item = Producer> + Clone + use<'t> {
        let (producers, first) = (&self.roles.producers, self.task.facts as u32);
        let vars = self.task.comparison(fact).map(|comparison| comparison.expr.vars()).unwrap_or_default();
        producers[fact].iter().chain(vars.into_iter().flat_map(move |var| &producers[first + var])).copied()
    }

    /// Whether an auxiliary operator adds a fact, or changes a number that it compares.
    #[inline]
    pub(crate) fn can_restore(&self, fact: Fact) -> bool {
        match self.task.comparison(fact) {
            Some(comparison) => comparison.expr.vars().into_iter().any(|var| self.can_refill(var)),
            None => self.roles.restorable.has(fact),
        }
    }

    #[inline]
    pub(crate) fn can_refill(&self, var: Var) -> bool {
        self.roles.restorable.has(self.task.facts as u32 + var)
    }

    #[inline]
    pub(crate) fn variable(&self, lane: Lane) -> &'t Variable {
        &self.roles.variables.list[lane as usize]
    }

    /// The number that a value of a counter stands for.
    #[inline]
    pub(crate) fn count(&self, value: Fact) -> f64 {
        self.roles.variables.place.get(value as usize).map_or(0.0, |&place| f64::from(place))
    }

    /// The highest count of a counter.
    #[inline]
    pub(crate) fn capacity(&self, lane: Lane) -> f64 {
        (self.roles.variables.values[lane].len() - 1) as f64
    }

    /// `None` for a comparison or a derived fact.
    #[inline]
    pub(crate) fn lane_of(&self, fact: Fact) -> Option<Lane> {
        self.roles.lanes.get(fact as usize).copied()
    }

    #[inline]
    pub(crate) fn number_lane(&self, var: Var) -> Lane {
        self.roles.first_values.len() as Lane + var
    }

    #[inline]
    pub(crate) fn kind_of(&self, lane: Lane) -> LaneKind {
        match (self.roles.variables.list.get(lane as usize), lane.checked_sub(self.number_lane(0))) {
            (Some(variable), _) if variable.has_movers => LaneKind::Route,
            (Some(variable), _) if variable.counts => LaneKind::Counter,
            (Some(_), _) => LaneKind::Mode,
            (_, None) => LaneKind::Atom,
            (_, Some(var)) if (var as usize) < self.task.init.values.len() => LaneKind::Number(var),
            _ => LaneKind::Resource,
        }
    }

    #[inline]
    pub(crate) fn event(&self, op: Op) -> Option<Move> {
        self.timing.map(|timing| timing.moves[self.task.origin[op as usize] as usize])
    }

    /// Whether it is a timed change, which every plan has and none can move.
    #[inline]
    pub(crate) fn is_fixed(&self, op: Op) -> bool {
        self.event(op).is_some_and(|event| event.phase == Phase::Timed)
    }

    #[inline]
    pub(crate) fn separation(&self) -> Ticks {
        self.timing.map_or(0, |timing| timing.clock.separation)
    }

    /// The cost of an operator without the price of its time, and that time. Conditional effects are left out.
    /// In a task without time each step takes one tick, so that fewer steps win a tie.
    #[inline]
    pub(crate) fn measure(&self, op: Op, values: &[f64]) -> (f64, Ticks) {
        let (task, origin) = (self.task, self.task.origin[op as usize] as usize);
        let costs = task.updates[op].iter().filter(|update| update.var == COST);
        let varying: f64 = costs.map(|update| task.exprs[update.expr as usize].value(values)).sum();
        let cost = task.cost[op as usize] + if varying.is_finite() { varying } else { 0.0 };
        let Some(timing) = self.timing else { return (cost, 1) };
        let time = timing.length(timing.moves[origin], values).shortest.clamp(0, NEVER >> 16);
        (cost - timing.time_weight * timing.charged_time[origin], time)
    }

    /// The ways to a value of a variable, by the place of the value that they start from.
    #[inline]
    pub(crate) fn routes(&self, target: Fact) -> &'t [Hop] {
        self.roles.routes[target as usize].get_or_init(|| {
            routes::to(self.task, self.roles, target, |op| {
                let (cost, time) = self.measure(op, &self.task.init.values);
                (cost, time + self.separation())
            })
        })
    }

    #[inline]
    pub(crate) fn shape(&self, op: Op) -> &'t Shape {
        self.roles.shapes[op as usize].get_or_init(|| Box::new(self.describe(op)))
    }

    #[cold]
    fn describe(&self, op: Op) -> Shape {
        let mut touches = Touches { model: *self, list: SmallVec::new() };
        let moves = self.roles.variables.moved_by[op as usize];
        touches.add_facts(op);
        touches.add_numbers(op);
        for at in 0..touches.list.len() {
            let Touch { lane, kind, .. } = touches.list[at];
            if let (LaneKind::Route, true) = (kind, lane != moves) {
                self.variable(lane).fuel.map(|fuel| touches.on(self.number_lane(fuel.var)));
                self.roles.variables.guards[lane].iter().for_each(|&guard| touches.watch(guard));
            }
        }
        touches.add_times(op);
        if self.task.conditional(op).len() > tuning::MAX_TRACKED_EFFECTS {
            // A step that treats a whole batch names every job, and would be slow to place.
            let is_shared = |lane: Lane| {
                (lane as usize)
                    .checked_sub(self.roles.variables.list.len())
                    .is_none_or(|fact| fact >= self.task.basic_facts || !self.is_progress(fact as Fact))
            };
            let is_shared = |touch: &Touch| touch.is_logical() || is_shared(touch.lane);
            touches.list.retain(|touch| is_shared(touch));
        }
        let timed = self.timing.zip(self.event(op).filter(|event| event.phase == Phase::Whole));
        let loans = timed.iter().flat_map(|(timing, event)| {
            timing
                .loans(event.subject)
                .iter()
                .map(|&loan| (self.number_lane(timing.pools[loan.pool as usize].var), loan))
        });
        let loans: Box<[_]> = loans.collect();
        for &(lane, _) in &loans {
            let touch = touches.on(lane);
            (touch.access, touch.from_end, touch.until_end) = (Some(Access::Write), false, true);
        }
        let filter = touches.list.iter().filter(|touch| touch.kind != LaneKind::Resource);
        let filter = filter.fold(0, |filter, touch| filter | 1 << (touch.lane % 64));
        let (cost, time) = self.measure(op, &self.task.init.values);
        let is_numeric = touches.list.iter().any(|touch| matches!(touch.kind, LaneKind::Number(_)));
        let varies = timed.is_some_and(|(timing, event)| !timing.durations[event.duration as usize].is_constant())
            || self.task.updates[op].iter().any(|update| update.var == COST);
        let job = if self.is_fixed(op) { NONE } else { self.job_of(op) };
        let is_auxiliary = job == NONE && moves == NONE && !self.is_fixed(op);
        let is_own =
            |&fact: &Fact| self.is_progress(fact) || self.kind_of(self.roles.lanes[fact as usize]) == LaneKind::Route;
        let stands_alone = self.task.add[op].iter().chain(&self.task.del[op]).all(is_own)
            && self.task.updates[op]
                .iter()
                .all(|it| it.var == COST || loans.iter().any(|loan| loan.0 == self.number_lane(it.var)))
            && self.task.effects() == self.task.ops;
        let is_private = |touch: &Touch| match touch.kind {
            LaneKind::Atom => {
                [touch.needs, touch.leaves].iter().any(|&it| (it as usize) < self.task.facts && self.is_progress(it))
            }
            LaneKind::Resource => touch.access != Some(Access::Write),
            _ => false,
        };
        let is_escape = job != NONE && cost > 0.0 && touches.list.iter().all(is_private);
        let (touches, event) = (touches.list, self.event(op));
        Shape {
            touches,
            moves,
            job,
            is_auxiliary,
            stands_alone,
            is_escape,
            filter,
            cost,
            time,
            event,
            loans,
            is_numeric,
            varies,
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
            let touch = Touch { lane, kind, needs: NONE, leaves: KEPT, access: None, from_end: true, until_end: false };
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

    fn add_times(&mut self, op: Op) {
        let Some((timing, event)) = self.model.timing.zip(self.model.event(op)) else { return };
        if event.phase == Phase::Timed {
            self.add_uses(&timing.timed[event.subject as usize].1, false, false);
        } else {
            let footprint = timing.footprint(event.subject);
            let held = Vec::from_iter(footprint.held.iter().map(|&(resource, _)| (resource, Use::Read)));
            self.add_uses(&footprint.start, false, false);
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
