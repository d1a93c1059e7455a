//! An old plan placed in a compiled task, and the way back from operators to steps.

use super::request::Mending;
use crate::base::{HashMap, IndexMap};
use crate::engine::planner::call::{Call, Halt};
use crate::engine::planner::options::Options;
use crate::engine::planner::temporal::timed_plan;
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};
use crate::solve::analysis::TaskView;
use crate::solve::ground::{Grounding, Keep, Split};
use crate::solve::schedule::{Schedule, sequence};
use crate::solve::task::timing::{Move, Phase, Ticks, Timing};
use crate::solve::task::{Fact, Lists, NONE, ObjectTables, Op, Task};
use crate::solve::transform::{Anchor, OldPlan};
use crate::solve::tuning;

pub(super) struct Placed<'g> {
    pub(super) task: Task,
    pub(super) timing: Option<Timing<'g>>,
    pub(super) old: OldPlan,
    /// By old step.
    pub(super) labels: Vec<u32>,
    /// The operators of the plan to improve, which need not be a plan here.
    pub(super) start: Option<Vec<Op>>,
    /// By label: how many such steps must stay.
    pinned: Vec<i32>,
    grounding: &'g Grounding,
}

/// The old plan in terms of ground actions.
struct OldActions {
    /// By step: its ground action or `NONE`, and its label.
    actions: Vec<u32>,
    steps: Vec<u32>,
    /// By ground action.
    labels: Vec<u32>,
    quota: Vec<i32>,
}

impl OldActions {
    fn new(grounding: &Grounding, old: &Plan) -> Self {
        let mut distinct: IndexMap<_, (&Step, i32)> = IndexMap::default();
        let mut label_of = |step| {
            let entry = distinct.entry(Step::name(step));
            let label = entry.index() as u32;
            entry.or_insert((step, 0)).1 += 1;
            label
        };
        let steps: Vec<u32> = old.steps.iter().map(&mut label_of).collect();
        let (distinct, quota): (Vec<&Step>, Vec<i32>) = distinct.into_values().unzip();
        let actions = grounding.actions_named(&distinct);
        let mut labels = vec![OldPlan::NEW; grounding.action_count()];
        for (label, &action) in (0..).zip(&actions).filter(|(_, action)| **action != NONE) {
            labels[action as usize] = label;
        }
        Self { actions: steps.iter().map(|&label| actions[label as usize]).collect(), steps, labels, quota }
    }

    /// `offered` lists the actions that the task has, in order. `arrange` turns one for each old step into operators.
    fn placed(
        &self,
        grounding: &Grounding,
        old: &Plan,
        offered: &[u32],
        label: Vec<u32>,
        arrange: impl Fn(&[u32]) -> Vec<Op>,
    ) -> OldPlan {
        let lost: Vec<usize> =
            (0..old.steps.len()).filter(|&at| offered.binary_search(&self.actions[at]).is_err()).collect();
        let stand_ins = grounding.stand_ins(&lost.iter().map(|&at| &old.steps[at]).collect::<Vec<_>>(), offered);
        let mut replaced = self.actions.clone();
        lost.iter().zip(&stand_ins).for_each(|(&at, &action)| replaced[at] = action);
        let with_stand_ins = stand_ins.iter().any(|&action| action != NONE).then(|| arrange(&replaced));
        OldPlan {
            ops: arrange(&self.actions),
            with_stand_ins,
            label,
            quota: self.quota.clone(),
            starts: Lists::default(),
        }
    }
}

impl<'g> Placed<'g> {
    /// Compiles the problem, with `split` if it has time. `None` if the goal is out of reach.
    pub(super) fn new(
        call: &mut Call,
        grounding: &'g mut Grounding,
        mending: &Mending,
        split: Option<Split>,
    ) -> Result<Option<Self>, Halt> {
        let (old, Options { epsilon, margin, .. }) = (mending.old, call.options);
        let (named, start) =
            (OldActions::new(grounding, old), mending.start.map(|it| (it, OldActions::new(grounding, it))));
        let actions = named.actions.iter().chain(start.iter().flat_map(|it| &it.1.actions));
        let mut kept: Vec<u32> = actions.copied().filter(|&action| action != NONE).collect();
        kept.sort_unstable();
        let compiled = call.grounding(|problem, budget| {
            let Some(split) = split else {
                let compiled = grounding.sequential(problem, Keep::RelevantAnd(&kept), budget)?;
                return Ok(compiled.map(|task| (task, None, &*grounding)));
            };
            let spacing = grounding.scales(problem, *epsilon).epsilon_apart().with_margin(*margin);
            let compiled = grounding.temporal(problem, split, spacing, &kept, budget)?;
            Ok(compiled.map(|it| (it.task, Some(it.timing), it.grounding)))
        })?;
        let Some((task, timing, grounding)) = compiled else { return Ok(None) };
        (call.statistics.facts, call.statistics.operators) = (task.facts, task.ops);
        call.meter.hold(grounding.bytes() + 2 * task.bytes())?;
        let place = |plan: &Plan, named: &OldActions| match &timing {
            Some(timing) => in_time(&task, timing, named, grounding, plan),
            None => in_sequence(&task, named, grounding, plan),
        };
        let (mut pinned, labels) =
            (vec![0; named.quota.len()], HashMap::from_iter(old.steps.iter().map(Step::name).zip(&named.steps)));
        mending
            .idle
            .pinned
            .iter()
            .filter_map(|step| labels.get(&step.name()))
            .for_each(|&&it| pinned[it as usize] += 1);
        let (old, start) = (place(old, &named), start.map(|(plan, named)| place(plan, &named).ops));
        Ok(Some(Self { old, labels: named.steps.clone(), start, pinned, task, timing, grounding }))
    }

    pub(super) fn names(&self) -> impl ObjectTables + Sync {
        self.grounding.names(&self.task, self.timing.as_ref())
    }

    pub(super) fn view<'a>(&'a self, names: &'a (impl ObjectTables + Sync)) -> TaskView<'a> {
        TaskView::new(&self.task, self.timing.as_ref()).naming(names)
    }

    /// Where the distance comes first, a change is priced above any likely gain in the metric.
    pub(super) fn anchor<'a>(&'a self, mending: &Mending, soft_goals: &'a HashMap<Fact, f64>) -> Anchor<'a> {
        let (Objective { prices, max_distance, .. }, costs) = (mending.objective, &self.task.cost);
        let dearest = costs.iter().fold(0.0, |most: f64, cost| most.max(cost.abs()));
        let old: f64 = self.old.ops.iter().map(|&op| costs[op as usize].abs()).sum();
        let varying =
            if self.task.has_varying_costs() || self.task.final_cost.is_some() { tuning::UNKNOWN_COST } else { 0.0 };
        let penalty = Some(2.0 * (old + 4.0 * dearest + varying))
            .filter(|&it| it > 0.0)
            .map_or(1.0, |it| it.log2().ceil().exp2());
        let tick = self.timing.as_ref().map_or(0.0, |timing| timing.clock.tick());
        let (change, shift) = prices.map_or((penalty, 0.0), |it| (it.change, it.shift * tick));
        let penalty = penalty + 4.0 * change;
        // Where the distance comes first, a step stays anyway unless it is in the way.
        let unpinning = if prices.is_some() { penalty } else { 0.0 };
        let max_distance = max_distance.and_then(|most| u32::try_from(most).ok()).unwrap_or(u32::MAX);
        Anchor { old: &self.old, change, shift, penalty, unpinning, max_distance, pinned: &self.pinned, soft_goals }
    }

    /// `task` may have fewer goals than its own. `None` if the operators have no schedule.
    pub(super) fn plan(&self, task: &Task, anchor: &Anchor, ops: &[Op]) -> Option<Plan> {
        let Some(timing) = &self.timing else {
            let ops = anchor.in_old_order(task, ops);
            return Some(ops.iter().map(|&op| self.grounding.names(task, None).step(op)).collect());
        };
        let (mut schedule, _) = anchor.schedule(task, Some(timing), ops)?;
        if !schedule.separate() {
            // The old times may leave no room for a separation.
            schedule = Schedule::new(task, Some(timing), ops);
            schedule.separate().then_some(())?;
        }
        Some(timed_plan(self.grounding, &mut schedule))
    }
}

fn in_sequence(task: &Task, named: &OldActions, grounding: &Grounding, old: &Plan) -> OldPlan {
    let op_of = |action: &u32| task.origin.binary_search(action).ok().map(|op| op as Op);
    let label = task.origin.iter().map(|&action| named.labels[action as usize]).collect();
    named.placed(grounding, old, &task.origin, label, |actions| actions.iter().filter_map(op_of).collect())
}

fn in_time(task: &Task, timing: &Timing, named: &OldActions, grounding: &Grounding, old: &Plan) -> OldPlan {
    let moves: Vec<Move> = task.origin.iter().map(|&origin| timing.moves[origin as usize]).collect();
    let begins = |step: &Move| !matches!(step.phase, Phase::End | Phase::Timed);
    let label = moves.iter().map(|step| if begins(step) { named.labels[step.subject as usize] } else { OldPlan::FREE });
    let mut offered: Vec<u32> = moves.iter().filter(|step| begins(step)).map(|step| step.subject).collect();
    offered.dedup();
    let arrange = |actions: &[u32]| in_order_of_time(task, timing, &moves, old, actions);
    let order = old.places_by_start();
    let starts = order.iter().filter_map(|&at| Some((named.steps[at], timing.clock.ticks(old.steps[at].time?))));
    OldPlan {
        starts: Lists::grouped(named.quota.len(), starts),
        ..named.placed(grounding, old, &offered, label.collect(), arrange)
    }
}

/// The old times put starts, ends and timed changes in order.
fn in_order_of_time(task: &Task, timing: &Timing, moves: &[Move], old: &Plan, actions: &[u32]) -> Vec<Op> {
    let mut starts: HashMap<u32, Vec<Op>> = actions.iter().map(|&action| (action, Vec::new())).collect();
    let mut ends = HashMap::<u32, Vec<Op>>::default();
    // At one time, ends come before timed changes, and those before starts.
    let mut events: Vec<([Ticks; 2], u8, Op)> = Vec::new();
    for (op, step) in (0..).zip(moves) {
        match step.phase {
            Phase::Timed => events.push(([timing.timed[step.subject as usize].0; 2], 1, op)),
            Phase::End => ends.entry(step.subject).or_default().push(op),
            _ => starts.get_mut(&step.subject).into_iter().for_each(|choices| choices.push(op)),
        }
    }
    for (action, time) in timing.running.iter().rev() {
        events.extend(ends.get_mut(action).and_then(Vec::pop).map(|op| ([*time; 2], 0, op)));
    }
    let mut clock = 0;
    for (step, action) in old.steps.iter().zip(actions) {
        let ticks = |time| timing.clock.ticks(time);
        let (start, duration) = (step.time.map_or(clock, ticks), step.duration.map_or(0, ticks).max(1));
        clock = start.saturating_add(duration);
        let misfit = |&&op: &&Op| match moves[op as usize] {
            Move { phase: Phase::Instant, .. } => 0,
            step => timing.length(step, &task.init.values).shortest.abs_diff(duration),
        };
        let Some(&op) = starts[action].iter().min_by_key(misfit) else { continue };
        events.push(([start, clock], 2, op));
        let end = ends.get(action).and_then(|ops| ops.first()).filter(|_| moves[op as usize].phase == Phase::Start);
        events.extend(end.map(|&op| ([clock; 2], 0, op)));
    }
    events.sort_by_key(|&(span, rank, _)| (span[0], rank));
    let steps = Vec::from_iter(events.iter().map(|&(span, _, op)| (moves[op as usize], span)));
    sequence(timing, &steps).into_iter().map(|at| events[at].2).collect()
}
