//! The methods of improvement, as searches of a scheduler.

use super::catalog::{Kind, Search};
use super::run::Run;
use super::scheduler::Scheduler;
use crate::solve::analysis::Context;
use crate::solve::improve::{
    Alternatives, Effort, Improver, Method, Reinsertion, RestartingWastar, Retries, Shortcuts, Windows,
};
use crate::solve::search::Scored;
use crate::solve::tuning;

pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) share: u64,
    /// From a seed. `None` where the method does not apply.
    pub(super) start: for<'t> fn(Context<'t>, u64) -> Option<Box<dyn Method<'t> + 't>>,
}

pub(super) const REINSERTION: Row = Row {
    name: "reinsertion",
    share: tuning::REINSERTION_SHARE,
    start: |it, seed| Some(Box::new(Reinsertion::new(it, seed, Effort::Unlimited)?)),
};
pub(super) const SHORTCUTS: Row =
    Row { name: "shortcuts", share: tuning::SHORTCUTS_SHARE, start: |_, _| Some(Box::new(Shortcuts::default())) };
pub(super) const RETRIES: Row =
    Row { name: "retries", share: tuning::RETRIES_SHARE, start: |_, _| Some(Box::new(Retries::new(false, u32::MAX))) };
pub(super) const LOOKAHEAD_RETRIES: Row =
    Row { name: "lookahead retries", start: |_, _| Some(Box::new(Retries::new(true, u32::MAX))), ..RETRIES };
pub(super) const BOUNDED: Row = Row {
    name: "restarting wastar",
    share: tuning::BOUNDED_SHARE,
    start: |_, _| Some(Box::new(RestartingWastar::default())),
};
pub(super) const WINDOWS: Row =
    Row { name: "windows", share: tuning::WINDOWS_SHARE, start: |_, _| Some(Box::new(Windows::default())) };
pub(super) const ALTERNATIVES: Row = Row {
    name: "alternatives",
    share: tuning::ALTERNATIVES_SHARE,
    start: |context, _| {
        let searches = [Search::Greedy, Search::Width, Search::Agenda, Search::Records, Search::Distance];
        let starts = searches.into_iter().filter_map(|search| match search.kind() {
            Kind::Satisficing { share, start, .. } if share(context) > 0 => Some(start),
            _ => None,
        });
        Some(Box::new(Alternatives::new(starts.collect())))
    },
};

/// Those of a search that goes on for long.
pub(super) const METHODS: [Row; 7] =
    [REINSERTION, BOUNDED, SHORTCUTS, RETRIES, LOOKAHEAD_RETRIES, WINDOWS, ALTERNATIVES];

/// Improvers that all start from `best`, and whose first periods add up to `allowance`. Each has the place of its row.
pub(super) fn improvers<'t>(
    rows: &[Row],
    context: Context<'t>,
    (best, allowance): (&Scored, u64),
    found: &'t (dyn Fn(&Scored) + Sync),
    run: &Run<'t>,
) -> Scheduler<'t> {
    let (mut scheduler, shares) = (Scheduler::new(run), rows.iter().map(|row| row.share).sum::<u64>());
    for (row, place) in rows.iter().zip(0..) {
        let (period, seed) = (allowance.div_ceil(shares) * row.share, run.seed.wrapping_add(place));
        let start = |method| Improver::new(method, context, best.clone(), (period, seed), run.budget, found);
        scheduler.add_started(row.name, row.share, (row.start)(context, seed).map(|it| Box::new(start(it)) as _));
    }
    scheduler
}

/// Makes `best` the best of all their plans, the first among equals, and tells each of it.
pub(super) fn exchange(scheduler: &mut Scheduler, best: &mut Scored) {
    for (_, search) in scheduler.searches() {
        search.best().filter(|plan| plan.score.beats(best.score)).inspect(|plan| best.clone_from(plan));
    }
    scheduler.searches().for_each(|(_, search)| search.learn(best));
}
