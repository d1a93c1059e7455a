//! Runs the methods of repair on one compilation of a problem, and keeps their best plan.
//!
//! Bridging finds few changes in any task. Reinsertion finds good ones in a task that is made of jobs. A* finds the
//! best in a small task.

use super::idle::without_idle_steps;
use super::placed::Placed;
use super::request::Mending;
use crate::base::{Score, Stop};
use crate::engine::planner::call::{Call, Halt};
use crate::engine::planner::refutation::Refutation;
use crate::solve::analysis::TaskView;
use crate::solve::portfolio::{Run, Search, find_best_repair, find_plan, improve_repair, reinsert};
use crate::solve::search::plan_edit::Mender;
use crate::solve::search::{Finding, Scored};
use crate::solve::task::{Op, Task};
use crate::solve::transform::{Anchor, Weighing};
use crate::solve::tuning;
use std::time::Instant;

pub(super) struct Repairer<'a, 'c> {
    call: &'a mut Call<'c>,
    placed: &'a Placed<'a>,
    view: TaskView<'a>,
    mending: Mending<'a>,
    anchor: Anchor<'a>,
    pub(super) best: Option<Scored>,
    /// Once reinsertion has run: whether its plan was then the best.
    pub(super) has_jobs: Option<bool>,
    /// Whether it is proved that no plan is better, idle steps aside.
    pub(super) is_best: bool,
    /// If the options ask for it.
    pub(super) first_ops: Option<(Instant, Vec<Op>)>,
}

impl<'a, 'c> Repairer<'a, 'c> {
    pub(super) fn new(
        call: &'a mut Call<'c>,
        (placed, view): (&'a Placed<'a>, TaskView<'a>),
        (mending, anchor): (Mending<'a>, Anchor<'a>),
    ) -> Self {
        Self { call, placed, view, mending, anchor, best: None, has_jobs: None, is_best: false, first_ops: None }
    }

    /// Says whether the operators are a plan, and the best so far once their idle steps are gone.
    pub(super) fn offer(&mut self, ops: &[Op], finder: Option<&'static str>) -> bool {
        let (anchor, TaskView { task, timing, .. }) = (&self.anchor, self.view);
        let ops = without_idle_steps(
            (self.placed, &self.call.problem.model),
            (&self.mending, anchor),
            ops,
            &mut self.call.budget.meter(),
        );
        let plan = ops.and_then(|ops| Some(Scored { score: anchor.schedule(task, timing, &ops)?.1, ops }));
        let Some(plan) = plan.filter(|it| self.best.as_ref().is_none_or(|best| it.score.beats(best.score))) else {
            return false;
        };
        self.note_plan(&plan.ops);
        (self.best, self.call.statistics.search) = (Some(plan), finder.or(self.call.statistics.search));
        true
    }

    fn note_plan(&mut self, ops: &[Op]) {
        if self.call.options.keeps_first_plan {
            self.first_ops.get_or_insert_with(|| (Instant::now(), ops.to_vec()));
        }
    }

    /// `has_plan` says that there is one already, from this compilation or another.
    pub(super) fn run(&mut self, has_plan: bool) -> Result<(), Halt> {
        let (is_part, is_timed) = (self.mending.whole.is_some(), self.view.timing.is_some());
        let is_priced = self.mending.objective.prices.is_some();
        let may_bridge = self.mending.start.is_none();
        let is_thorough = is_priced && !is_part;
        if is_thorough && is_timed {
            self.reinsert(self.usual_allowance())?;
        }
        if may_bridge && self.best.is_none() {
            self.bridge(is_part || has_plan)?;
        }
        if is_thorough && self.has_jobs.is_none() {
            self.reinsert(self.usual_allowance())?;
        }
        let has_costs = is_timed || self.view.task.cost.iter().any(|it| *it != self.view.task.cost[0]);
        let may_gain = self.avoidable_changes().is_none_or(|it| has_costs || it > tuning::TOO_FEW_TO_REWORK);
        let is_wanted = self.mending.effort.factor > 0.0 && (is_timed || !is_part) && !(is_part && is_priced);
        if is_wanted && may_gain && self.has_jobs.is_none() && (self.best.is_some() || has_plan && !may_bridge) {
            let earned = self.work()(self.best.as_ref().map_or(&self.placed.old.ops, |best| &best.ops));
            if is_timed {
                self.reinsert(earned + self.mending.effort.of(tuning::FIRST_REINSERTION_WORK))?;
            } else if earned > tuning::REINSERTION_SET_UP.of(self.view.task.size()) {
                self.reinsert(earned)?;
            }
        }
        if !is_part {
            self.search_for_the_best()?;
        }
        let is_open = !is_part && !self.is_best && (is_priced || self.mending.effort.factor > 1.0);
        if is_open && (self.has_jobs != Some(true) || self.is_much_delayed()) {
            self.improve();
        }
        Ok(())
    }

    /// The best plan may then wait for a window, where a plan that has little to do with the old one need not.
    fn is_much_delayed(&self) -> bool {
        let (TaskView { task, timing, .. }, old) = (self.view, &self.placed.old);
        let Some((schedule, _)) = self.best.as_ref().and_then(|best| self.anchor.schedule(task, timing, &best.ops))
        else {
            return false;
        };
        let last_old = old.ops.iter().filter_map(|&op| old.starts_of(op).last().copied()).max().unwrap_or(0);
        schedule.steps().any(|step| schedule.span(step)[0] > tuning::LONG_DELAY * last_old)
    }

    /// Those of the best plan.
    fn avoidable_changes(&self) -> Option<u32> {
        self.best.as_ref().map(|best| self.placed.old.avoidable_changes(&best.ops))
    }

    /// For improving a plan.
    fn work(&self) -> impl Fn(&[Op]) -> u64 + Copy + use<'a> {
        let (Mending { objective, effort, .. }, old) = (self.mending, &self.placed.old);
        move |ops| {
            let earned = tuning::WORK_PER_AVOIDABLE_CHANGE * (1 + u64::from(old.avoidable_changes(ops)));
            let is_thorough = objective.prices.is_some() || effort.factor > 1.0;
            effort.of(if is_thorough { tuning::BALANCED_WORK } else { earned.min(tuning::BALANCED_WORK) })
        }
    }

    /// The same for searches that cannot tell when they have stalled, and would spend it all on the smallest task.
    fn search_work(&self, ops: &[Op]) -> u64 {
        let most = if self.mending.effort.factor > 1.0 {
            u64::MAX
        } else {
            tuning::REPAIR_SEARCH_WORK.of(self.view.task.size())
        };
        self.work()(ops).min(most)
    }

    /// For reinsertion, while bridging may yet find a plan.
    fn usual_allowance(&self) -> u64 {
        let first = tuning::SALVAGE_WORK.of(self.placed.old.ops.len() as u64) + tuning::FIRST_REINSERTION_WORK;
        first + self.mending.effort.of(tuning::BALANCED_WORK)
    }

    fn reinsert(&mut self, allowance: u64) -> Result<(), Stop> {
        let is_close = self.avoidable_changes() <= Some(tuning::TOO_FEW_TO_REWORK);
        let close = self.best.as_ref().filter(|_| is_close).map(|best| &best.ops);
        // It takes cancelled jobs out of the start itself, and then shortens the ways that led to them.
        let start = self
            .placed
            .start
            .as_ref()
            .or(close)
            .filter(|_| !self.mending.effort.afresh)
            .unwrap_or(&self.placed.old.ops);
        let (effort, work) = (self.mending.effort, self.work());
        let only_breaks_ties = self.mending.objective.prices.is_none() && self.best.is_some() && effort.factor <= 1.0;
        let patience = effort.factor * if only_breaks_ties { tuning::TIE_BREAKING_PATIENCE } else { 1.0 };
        let found = self.call.search(allowance, |run| {
            run.seed = run.seed.wrapping_add(effort.round);
            reinsert(self.view, (self.anchor, start), (work, patience), run)
        })?;
        self.first_ops = self.first_ops.take().or(self.call.first_ops.take());
        let before = self.best.as_ref().map_or(Score::WORST, |best| best.score);
        let is_best = found.as_ref().is_some_and(|found| self.offer(&found.ops, Some("reinsertion")));
        // A plan that it has left as it was speaks for it too, where other searches would be slow to improve it.
        self.has_jobs = Some(is_best || found.is_some() && self.view.timing.is_some() && before.beats(Score::WORST));
        Ok(())
    }

    /// After a brief try, other methods look for a plan or a proof. With a plan at hand, bridging goes on only in
    /// proportion to the changes that it may save.
    fn bridge(&mut self, is_brief: bool) -> Result<(), Halt> {
        let (Placed { task, timing, old, .. }, budget) = (self.placed, self.call.budget);
        let (brief, bound) = (tuning::BRIEF_MENDING_WORK.of(task.size()), self.mending.bound);
        let allowance = if is_brief { brief } else { tuning::MENDING_WORK.of(task.size()) };
        let mut mender = Mender::new(task, timing.as_ref(), old, budget);
        let (mut may_turn_aside, mut probe) = (!is_brief, Finding::GaveUp);
        let mended = mender.mend(bound, allowance.min(budget.work_limit().unwrap_or(u64::MAX)), |work| {
            if 2 * work >= brief && std::mem::take(&mut may_turn_aside) {
                if self.has_jobs.is_none() && (timing.is_some() || self.mending.objective.prices.is_some()) {
                    self.reinsert(self.usual_allowance())?;
                }
                if self.best.is_none() {
                    probe = search_briefly(self.call, self.view, tuning::PROBE_WORK.of(task.size()))?;
                    if let Finding::Plan(ops) = &probe {
                        self.note_plan(ops);
                    }
                }
            }
            let patience = match (self.avoidable_changes(), &probe) {
                (Some(changes), _) => u64::from(changes) * tuning::BRIDGING_PER_CHANGE,
                (None, Finding::Plan(_)) => tuning::BRIDGING_BESIDE_A_PLAN.of(task.size()),
                // With time, a search that runs out of states proves nothing.
                (None, Finding::Exhausted) if timing.is_none() => return Ok(true),
                (None, _) => return Ok(false),
            };
            Ok(work >= brief + patience)
        });
        self.call.book(mender.counts);
        match (mended?, &probe) {
            (Some(ops), _) => _ = self.offer(&ops, Some("bridging")),
            (None, Finding::Exhausted) if timing.is_none() => return Err(Refutation::Exhausted.into()),
            (None, _) => {}
        }
        if self.best.is_some() || is_brief {
            return Ok(());
        }
        let fallback = if let Finding::Plan(ops) = probe { Some(ops) } else { None };
        if fallback.is_none() && (timing.is_some() || self.has_jobs.is_none()) {
            self.reinsert(if timing.is_some() { u64::MAX } else { self.usual_allowance() })?;
        }
        let allowance = if fallback.is_some() { tuning::PROBE_WORK.of(task.size()) } else { tuning::TAIL_WORK };
        if self.best.is_none()
            && let Some(ops) = with_new_tail(self.call, task, &mut mender, (bound, allowance))?
        {
            self.offer(&ops, Some("a new tail"));
        }
        if let Some(ops) = fallback.and_then(|ops| mender.bring_closer(ops, tuning::FALLBACK_REWORK)) {
            self.offer(&ops, Some("a search from scratch"));
        }
        Ok(())
    }

    fn search_for_the_best(&mut self) -> Result<(), Stop> {
        let (Placed { task, timing, old, .. }, Some(best)) = (self.placed, &self.best) else { return Ok(()) };
        let work = self.search_work(&best.ops) / tuning::EXACT_REPAIR_DIVISOR;
        let work = work.max(self.mending.effort.of(tuning::MIN_EXACT_REPAIR_WORK));
        let can_pay = task.final_cost.is_some() || task.cost.iter().any(|&cost| cost < 0.0);
        if timing.is_some() || can_pay || work < tuning::EXACT_REPAIR_WORK.of(task.size()) {
            return Ok(());
        }
        let max_distance = Some(self.anchor.max_distance).filter(|&most| most < u32::MAX);
        let (weighing, bound) =
            (Weighing { change: self.anchor.change, counts_metric: true, max_distance }, best.score);
        let finder = self.call.statistics.search;
        let finding = self.call.search(work, |run| find_best_repair(task, (old, weighing), bound, run));
        self.call.statistics.search = finder;
        match finding {
            Ok(Finding::Plan(ops)) => self.is_best = self.offer(&ops, Some("astar")),
            Ok(Finding::Exhausted) => self.is_best = true,
            Ok(Finding::GaveUp) | Err(Stop::Work | Stop::Memory) => {}
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    fn improve(&mut self) {
        let Some(best) = self.best.as_ref().filter(|_| self.mending.effort.factor > 0.0) else { return };
        let (work, round, finder) =
            (self.search_work(&best.ops), self.mending.effort.round, self.call.statistics.search);
        let plans = self.call.search(work, |run| {
            run.seed = run.seed.wrapping_add(round);
            improve_repair(self.view, (self.anchor, &best.ops), run)
        });
        self.call.statistics.search = finder;
        plans.iter().for_each(|ops| _ = self.offer(ops, Some("a repriced search")));
    }
}

/// For a first plan from scratch, or a proof.
fn search_briefly(call: &mut Call, view: TaskView, allowance: u64) -> Result<Finding, Stop> {
    let probe = |run: &mut Run| {
        run.polishes = false;
        find_plan(TaskView::new(view.task, view.timing), Search::Auto, run).map(|found| found.0)
    };
    match call.search(allowance, probe) {
        Err(Stop::Work | Stop::Memory) => Ok(Finding::GaveUp),
        finding => finding,
    }
}

/// Runs every old step that still applies, and plans on from there.
fn with_new_tail(
    call: &mut Call,
    task: &Task,
    mender: &mut Mender,
    (bound, allowance): (u32, u64),
) -> Result<Option<Vec<Op>>, Stop> {
    let (applicable, init) = mender.applicable_steps();
    if applicable.is_empty() {
        return Ok(None);
    }
    match call.find_plan(TaskView::new(&Task { init, ..task.clone() }, None), allowance).map(|found| found.0) {
        Ok(Finding::Plan(tail)) => Ok(mender.adopt([applicable, tail].concat(), bound)),
        Ok(_) | Err(Stop::Work) => Ok(None),
        Err(stop) => Err(stop),
    }
}
