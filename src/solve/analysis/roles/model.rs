//! A task together with its roles.

use super::jobs::{Job, job_of};
use super::producers::Producer;
use super::routes::{self, Hop};
use super::shape::{Lane, LaneKind};
use super::tables::Roles;
use super::variables::Variable;
use crate::solve::task::timing::{Move, NEVER, Ticks, Timing};
use crate::solve::task::{Bits, COST, Fact, NONE, ObjectTables, Op, Task, Var};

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
        self.owner(fact) != NONE
    }

    /// The job whose progress a fact records, or `NONE`.
    #[inline]
    pub(crate) fn owner(&self, fact: Fact) -> Job {
        self.roles.owners[fact as usize]
    }

    /// `NONE` unless it is a service.
    #[inline]
    pub(crate) fn job_of(&self, op: Op) -> Job {
        job_of(self.task, &self.roles.owners, op)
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

    #[inline]
    pub(crate) fn is_fixed(&self, op: Op) -> bool {
        self.timing.zip(self.event(op)).is_some_and(|(timing, event)| timing.fixed_time(event).is_some())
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
            routes::to(self.task, &self.roles.variables, (self.roles.time_price, self.roles.step_price), target, |op| {
                let (cost, time) = self.measure(op, &self.task.init.values);
                (cost, time + self.separation())
            })
        })
    }
}
