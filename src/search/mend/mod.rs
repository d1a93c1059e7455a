//! Mends a broken sequence of operators with few changes.
//!
//! The old steps are rehearsed to find their gaps, and the gaps are closed from the first to the last, each by a
//! search over edits. None of this is complete, so a failure proves nothing. [`closest`] is exact.

mod bridge;
mod closest;
mod reach;
mod rehearsal;
mod script;
mod tidy;

pub(crate) use closest::DistanceTask;
pub(crate) use script::Script;

use super::{Counts, Terrain, Walker};
use crate::base::{Budget, Meter, Stop};
use crate::task::timing::Timing;
use crate::task::{Fact, NONE, Op, State, Task};
use bridge::{Bridge, Brief};
use reach::Reach;
use rehearsal::{Gap, Rehearsal};

/// How many steps that close a gap at a stroke are tried before any search.
const MAX_SHORTCUTS: usize = 6;

/// Which gaps one search takes on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    /// Those of the first broken step. This suits breaks that have nothing to do with each other.
    First,
    /// All that are open as early as those. This suits breaks that are entangled.
    Joint,
}

pub(crate) struct Mender<'t> {
    task: &'t Task,
    timing: Option<&'t Timing<'t>>,
    script: &'t Script,
    rehearsal: Rehearsal<'t>,
    /// Set up only if a search needs it.
    reach: Option<Reach<'t>>,
    meter: Meter,
    pub(crate) counts: Counts,
}

pub(crate) fn knob(name: &str, default: u64) -> u64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

impl<'t> Mender<'t> {
    pub(crate) fn new(task: &'t Task, timing: Option<&'t Timing<'t>>, script: &'t Script, budget: &Budget) -> Self {
        let (rehearsal, meter) = (Rehearsal::new(task), budget.meter());
        Self { task, timing, script, rehearsal, reach: None, meter, counts: Counts::default() }
    }

    /// A plan at a distance below `bound`, if one is found within about `allowance` work.
    pub(crate) fn mend(&mut self, bound: u32, allowance: u64) -> Result<Option<Vec<Op>>, Stop> {
        let (mut best, mut bound) = (None, bound.min(i32::MAX as u32));
        let (least, began) = (self.script.distance(&self.script.ops), self.work());
        let g = knob("G", 2) as i32;
        for (focus, greed, share) in
            [(Focus::First, g, 64), (Focus::Joint, g, 16), (Focus::First, 6, 2), (Focus::Joint, 6, 2)]
        {
            if best.is_some() && (bound <= least + 1 || greed > g) {
                break;
            }
            // A second opinion is worth about as much as the first took.
            let work = if best.is_some() {
                (self.work() - began) * knob("SO", 2) + knob("SC", 200_000)
            } else {
                allowance / share
            };
            let t = self.work();
            if let Some(mut plan) = self.close_gaps(focus, greed, bound, self.work() + work.min(allowance))? {
                // A limit that cuts in now only leaves the plan longer.
                let _ = self.tidy(&mut plan);
                (bound, best) = (self.script.distance(&plan), Some(plan));
            }
            if knob("V", 0) > 0 {
                eprint!("[{} {}us] ", bound as i32 % i32::MAX, (self.work() - t) / 1000);
            }
        }
        Ok(best)
    }

    /// The old steps that still apply, and the state that they lead to.
    pub(crate) fn salvage(&mut self) -> (Vec<Op>, State) {
        let mut state = self.task.init.clone();
        (self.survivors(&self.script.ops, &mut state), state)
    }

    /// Tidies a plan that was found in some other way. `None` if it has no schedule.
    pub(crate) fn adopt(&mut self, mut plan: Vec<Op>) -> Option<Vec<Op>> {
        self.accepts(plan.iter().copied(), 0).then(|| {
            let _ = self.tidy(&mut plan);
            plan
        })
    }

    fn work(&self) -> u64 {
        self.rehearsal.stepper.work + self.reach.as_ref().map_or(0, |reach| reach.work)
    }

    /// A plan with no gaps left must also have a schedule.
    fn accepts(&mut self, mut ops: impl Iterator<Item = Op>, gaps: i32) -> bool {
        let Some(timing) = self.timing.filter(|timing| gaps == 0 && timing.can_fail()) else { return true };
        let mut walker = Walker::new(Terrain { task: self.task, timing: Some(timing), mutexes: None });
        let scheduled = ops.all(|op| walker.step(op).is_some());
        self.rehearsal.stepper.work += walker.work();
        scheduled
    }

    fn close_gaps(&mut self, focus: Focus, greed: i32, bound: u32, deadline: u64) -> Result<Option<Vec<Op>>, Stop> {
        let mut plan = self.script.ops.clone();
        loop {
            self.rehearsal.run(&self.task.init, plan.iter().copied());
            if self.rehearsal.gaps.is_empty() {
                return Ok(self.accepts(plan.iter().copied(), 0).then_some(plan));
            }
            let (deferred, openings) = self.survey(&plan, focus);
            let deferred = deferred.iter().map(|gap| (gap.at as u32, gap.fact)).collect();
            let brief = Brief { deferred, openings, greed, bound: bound as i32, deadline };
            match Bridge::search(self, &plan, &brief)? {
                Some(edited) => plan = edited,
                None => return Ok(None),
            }
        }
    }

    /// From the last rehearsal: the gaps that can wait, and the places to start on the others.
    fn survey(&mut self, plan: &[Op], focus: Focus) -> (Vec<Gap>, Vec<(usize, Option<Op>, i32)>) {
        let (task, gaps) = (self.task, self.rehearsal.gaps.clone());
        let latest = gaps[0].at;
        let opens_at = |gap: &Gap| {
            let touches = |&op: &Op| task.add[op].contains(&gap.fact) || task.del[op].contains(&gap.fact);
            plan[..gap.at].iter().rposition(touches).map_or(0, |at| at + 1)
        };
        let first = &gaps[..gaps.partition_point(|gap| gap.at == latest)];
        let earliest = first.iter().map(opens_at).min().unwrap_or(0);
        let is_due = |gap: &Gap| {
            let related = focus == Focus::Joint || first.iter().any(|other| other.fact == gap.fact);
            gap.at == latest || related && opens_at(gap) <= latest
        };
        let deferred = gaps.iter().copied().filter(|gap| !is_due(gap)).collect();
        self.rehearsal.stepper.work += (4 * gaps.len() * plan.len()) as u64;

        let mut openings = vec![(latest, None, 0), (earliest, None, 0), (earliest.saturating_sub(1), None, 2)];
        let further_back = (0..).map_while(|power| Some((latest.checked_sub(1 << power)?, None, 3 + power)));
        openings.extend(further_back);
        let shortcuts = self.shortcuts(&plan[..latest], earliest, gaps[0].fact);
        openings.extend(shortcuts.into_iter().map(|(at, op)| (at, Some(op), 0)));
        (deferred, openings)
    }

    /// Places from `earliest` on where one operator would supply the fact, the last first.
    fn shortcuts(&mut self, plan: &[Op], earliest: usize, fact: Fact) -> Vec<(usize, Op)> {
        let task = self.task;
        let achievers = task.add.iter().take(task.ops).filter(|(_, added)| fact != NONE && added.contains(&fact));
        let mut achievers: Vec<(Op, Option<usize>)> = achievers.map(|(op, _)| (op, None)).collect();
        let (stepper, mut state) = (&mut self.rehearsal.stepper, task.init.clone());
        for at in 0..=plan.len() {
            let usable = achievers.iter_mut().filter(|(op, _)| at >= earliest && task.is_applicable(*op, &state));
            usable.for_each(|achiever| achiever.1 = Some(at));
            plan.get(at).map(|&op| stepper.apply(op, &mut state));
        }
        stepper.work += (2 * task.ops + 3 * achievers.len() * (plan.len() - earliest)) as u64;
        let mut found: Vec<(usize, Op)> = achievers.into_iter().filter_map(|(op, at)| Some((at?, op))).collect();
        found.sort_unstable_by(|a, b| b.cmp(a));
        found.truncate(MAX_SHORTCUTS);
        found
    }
}
