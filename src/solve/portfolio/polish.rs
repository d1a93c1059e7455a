//! Spends on a first plan about as much again as finding it took, and more for as long as that pays well.

use super::catalog::Search;
use super::improvers::{BOUNDED, LOOKAHEAD_RETRIES, REINSERTION, RETRIES, Row, SHORTCUTS, exchange, improvers};
use super::run::Run;
use crate::solve::analysis::{Context, TaskView};
use crate::solve::improve::{Effort, Reinsertion, Retries, tidied};
use crate::solve::search::{Finding, Scored};
use crate::solve::tuning;

const DRAFT_AND_REINSERTION: Row = Row {
    start: |it, seed| Some(Box::new(Reinsertion::new(it, seed, Effort::Brief { drafts: true })?)),
    ..REINSERTION
};
const BRIEF_REINSERTION: Row = Row {
    start: |it, seed| Some(Box::new(Reinsertion::new(it, seed, Effort::Brief { drafts: false })?)),
    ..REINSERTION
};
const FEW_RETRIES: [Row; 2] = [
    Row { start: |_, _| Some(Box::new(Retries::new(false, tuning::MAX_POLISH_RETRIES))), ..RETRIES },
    Row { start: |_, _| Some(Box::new(Retries::new(true, tuning::MAX_POLISH_RETRIES))), ..LOOKAHEAD_RETRIES },
];

struct Polisher<'a, 't> {
    context: Context<'t>,
    run: &'a Run<'a>,
    best: Scored,
}

/// `work` is what finding the plan took.
pub(super) fn polish(context: Context, finding: Finding, work: u64, run: &Run) -> Finding {
    let (Finding::Plan(ops), true) = (&finding, run.polishes) else { return finding };
    let (TaskView { task, timing, .. }, mut meter) = (context.view, run.budget.meter());
    let Some(best) = tidied(context.view, ops.clone(), tuning::FIRST_TIDYING_WORK + work / 2, &mut meter) else {
        return finding;
    };
    let can_pay = task.final_cost.is_some() || task.cost.iter().any(|cost| *cost < 0.0);
    if best.score.0 <= 0.0 && !can_pay && !task.has_varying_costs() {
        return Finding::Plan(best.ops);
    }
    let allowance = (work / 2 + tuning::POLISH_WORK.of(task.size())).min(tuning::MAX_POLISH_WORK);
    let allowance = allowance + if timing.is_some() { tuning::TEMPORAL_POLISH_WORK } else { 0 };
    let (mut polisher, has_costs) = (Polisher { context, run, best }, task.cost.iter().any(|it| *it != task.cost[0]));
    let is_priced = timing.is_some() || has_costs || can_pay || task.has_varying_costs();
    let is_inserted = run.finder == Some(Search::Insertion.name());
    if is_priced {
        // On a small task the retries leave work over, and a systematic search makes better use of it.
        let (unused, _) = polisher.spend(&FEW_RETRIES, 2 * allowance, 2 * allowance);
        // Only that search looks for steps that pay, but that the goal does not need.
        let work = if can_pay { unused.max(tuning::NUMERIC_POLISH_WORK) } else { unused };
        polisher.spend(&[BOUNDED], work, work);
    } else if task.is_numeric() {
        // A relaxed plan repeats the first effect that helps, where another would do in fewer steps.
        polisher.spend(&[BOUNDED], tuning::NUMERIC_POLISH_WORK, tuning::NUMERIC_POLISH_WORK);
    }
    // Without prices, nobody has said that a shorter plan is worth a wait.
    let row = if is_inserted { BRIEF_REINSERTION } else { DRAFT_AND_REINSERTION };
    if is_priced && task.has_several_goals() && polisher.spend(&[row], allowance, tuning::MAX_REINSERTION_WORK).1 {
        let best = polisher.best;
        return Finding::Plan(tidied(context.view, best.ops.clone(), allowance, &mut meter).unwrap_or(best).ops);
    }
    let allowance =
        if task.is_numeric() && !is_priced { allowance / tuning::NUMERIC_SHORTCUT_DIVISOR } else { allowance };
    polisher.spend(&[SHORTCUTS], allowance / 2, allowance / 2);
    Finding::Plan(polisher.best.ops)
}

impl Polisher<'_, '_> {
    /// Returns what is left of the allowance, and whether the plan has improved.
    fn spend(&mut self, rows: &[Row], period: u64, allowance: u64) -> (u64, bool) {
        if allowance == 0 {
            return (0, false);
        }
        let (mut run, before) = (Run { allowance, work: 0, report: &|_| {}, ..*self.run }, self.best.score);
        let mut scheduler = improvers(rows, self.context, (&self.best, period), &|_| {}, &run);
        // A limit that cuts in now only leaves the plan as it is.
        let _ = scheduler.run(&mut run, allowance);
        exchange(&mut scheduler, &mut self.best);
        (allowance.saturating_sub(run.work), self.best.score.beats(before))
    }
}
