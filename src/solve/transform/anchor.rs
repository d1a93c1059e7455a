//! What it costs to depart from an old plan, and a task whose step costs lean the same way.
//!
//! Distance is no sum of step costs, since an old step is free only as often as the old plan has it. So searches are
//! guided by a surcharge on new steps, and their results are judged by the true price.

use super::old_plan::OldPlan;
use crate::base::{HashMap, Score, pair_in_order};
use crate::solve::schedule::Schedule;
use crate::solve::task::timing::{Ticks, Timing};
use crate::solve::task::{Fact, Op, Task};
use crate::solve::tuning;

#[derive(Clone, Copy)]
pub(crate) struct Anchor<'a> {
    pub(crate) old: &'a OldPlan,
    /// The price of a step that is added or removed, and of a tick by which a start moves.
    pub(crate) change: f64,
    pub(crate) shift: f64,
    /// More than any gain in the metric. It is charged for each change past the bound.
    pub(crate) penalty: f64,
    /// For each pinned step that goes.
    pub(crate) unpinning: f64,
    pub(crate) max_distance: u32,
    /// By label: how many such steps are to stay. None of them counts as idle.
    pub(crate) pinned: &'a [i32],
    /// The goals that may be missed, each with its priority.
    pub(crate) soft_goals: &'a HashMap<Fact, f64>,
}

impl Anchor<'_> {
    /// A new step is charged for itself and for the old step that it displaces.
    fn surcharge(&self, op: Op) -> f64 {
        match self.old.label[op as usize] {
            OldPlan::FREE => 0.0,
            OldPlan::NEW => 2.0 * self.change,
            _ => tuning::OLD_STEP_SURCHARGE * self.change,
        }
    }

    pub(crate) fn repriced(&self, task: &Task) -> Task {
        let cost = (0..).zip(&task.cost).map(|(op, cost)| cost + self.surcharge(op)).collect();
        Task { cost, ..task.clone() }
    }

    pub(crate) fn is_pinned(&self, op: Op) -> bool {
        self.pinned.get(self.old.label[op as usize] as usize).is_some_and(|&count| count > 0)
    }

    /// What these steps cost beside the metric, their times aside.
    pub(crate) fn price(&self, ops: impl IntoIterator<Item = Op>) -> f64 {
        let tally = self.old.tally(ops);
        let unpinned: i32 = (0..).zip(self.pinned).map(|(label, count)| (count - tally.count_of(label)).max(0)).sum();
        let excess = (tally.distance as u32).saturating_sub(self.max_distance);
        self.change * f64::from(tally.distance)
            + self.penalty * f64::from(excess)
            + self.unpinning * f64::from(unpinned)
    }

    /// What to add to their cost in the repriced task, to get the metric and that price.
    pub(crate) fn correction(&self, ops: impl Iterator<Item = Op> + Clone) -> f64 {
        self.price(ops.clone()) - ops.map(|op| self.surcharge(op)).sum::<f64>()
    }

    /// How far an old step moves at the least, if it starts in this range.
    pub(crate) fn least_shift(&self, op: Op, (earliest, latest): (Ticks, Ticks)) -> Ticks {
        let starts = self.old.starts_of(op);
        let after = starts.partition_point(|&start| start < earliest);
        let nearest = starts[after.saturating_sub(1)..].iter().take(2);
        nearest.map(|start| (earliest - start).max(start - latest).max(0)).min().unwrap_or(0)
    }

    /// The schedule of a plan in which the old steps move as little as is worth it, with its whole price.
    pub(crate) fn schedule<'t>(
        &self,
        task: &'t Task,
        timing: Option<&'t Timing<'t>>,
        ops: &[Op],
    ) -> Option<(Schedule<'t>, Score)> {
        let mut schedule = Schedule::new(task, timing, ops);
        schedule.score()?;
        let wanted = self.old_starts(&schedule);
        let (schedule, score) = schedule.steadied(&wanted, self.shift)?;
        Some((schedule, Score(score.0 + self.price(ops.iter().copied()))))
    }

    /// A plan without time, with its kept steps in their old order if that works and costs no more.
    pub(crate) fn in_old_order(&self, task: &Task, ops: &[Op]) -> Vec<Op> {
        let mut waiting = HashMap::<Op, Vec<usize>>::default();
        self.old.ops.iter().enumerate().rev().for_each(|(place, &op)| waiting.entry(op).or_default().push(place));
        let places = Vec::from_iter(ops.iter().map(|op| waiting.get_mut(op)?.pop()));
        if places.iter().flatten().is_sorted() {
            return ops.to_vec();
        }
        // A new step goes before the first of the kept steps that followed it, or after the last of those before it.
        let keys =
            |steps: &mut dyn Iterator<Item = &Option<usize>>, mut bound: usize, pick: fn(usize, usize) -> usize| {
                Vec::from_iter(steps.map(|place| {
                    bound = place.map_or(bound, |it| pick(bound, it));
                    place.unwrap_or(bound)
                }))
            };
        let mut early = keys(&mut places.iter().rev(), usize::MAX, usize::min);
        early.reverse();
        let score = |ops: &[Op]| Schedule::new(task, None, ops).score();
        let mut sorted = [early, keys(&mut places.iter(), 0, usize::max)].into_iter().map(|keys| {
            let mut order = Vec::from_iter(0..ops.len());
            order.sort_by_key(|&at| keys[at]);
            Vec::from_iter(order.into_iter().map(|at| ops[at]))
        });
        let before = score(ops).unwrap_or(Score::WORST);
        sorted.find(|it| score(it).is_some_and(|new| !before.beats(new))).unwrap_or_else(|| ops.to_vec())
    }

    /// By place in the sequence: when the old plan started that step.
    fn old_starts(&self, schedule: &Schedule) -> Vec<Option<Ticks>> {
        let steps = schedule.steps().enumerate().map(|(place, step)| {
            (self.old.label[schedule.op(step) as usize], schedule.span(step)[0], schedule.op(step), place)
        });
        let mut steps = Vec::from_iter(steps);
        steps.sort_unstable();
        let mut wanted = vec![None; steps.len()];
        for equals in steps.chunk_by(|one, next| one.0 == next.0) {
            let starts = self.old.starts_of(equals[0].2);
            let old = Vec::from_iter(starts.iter().map(|&start| start as f64));
            for (was, at) in pair_in_order(&old, &Vec::from_iter(equals.iter().map(|it| it.1 as f64))) {
                wanted[equals[at].3] = Some(starts[was]);
            }
        }
        wanted
    }
}
