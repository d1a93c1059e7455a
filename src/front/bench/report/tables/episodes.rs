//! The monitor's triggers, side by side.

use super::notes::INTERVALS;
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Results, count};
use crate::front::bench::report::statistics::{geometric_mean, mean};
use crate::front::bench::report::table::{Cell, Table};
use crate::front::bench::row::{Episode, Measure, Status};

type Figure = fn(&Episode) -> Option<f64>;

const ANY: f64 = f64::INFINITY;
/// Each with the most that it can be.
const MEANS: [(&str, f64, Figure); 8] = [
    ("false replans", ANY, |it| Some(it.false_replans as f64)),
    ("missed replans", ANY, |it| Some(it.missed_replans as f64)),
    ("detection delay (steps)", ANY, |it| it.detection_delay.map(|steps| steps as f64)),
    ("planning delay (ms)", ANY, |it| Some(it.planning_delay * 1000.0)),
    ("searches", ANY, |it| Some(it.searches as f64)),
    ("commitments kept (%)", 100.0, |it| {
        (it.commitments > 0).then(|| 100.0 * it.commitments_kept as f64 / it.commitments as f64)
    }),
    ("duplicated effects", ANY, |it| Some(it.duplicated_effects as f64)),
    ("irreversible steps", ANY, |it| Some(it.irreversible_steps as f64)),
];

/// One that was killed at a limit has no counts to carry the flag.
fn is_cut_off(measure: &Measure) -> bool {
    matches!(measure.status, Status::Timeout | Status::OutOfMemory)
        || measure.episode.as_ref().is_some_and(|it| it.cut_off)
}

pub(super) fn by_trigger(results: &Results) -> Table {
    let row = |name: &str, cell: &dyn Fn(&str) -> Cell| {
        [Cell::text(name)].into_iter().chain(results.methods.iter().map(|trigger| cell(trigger))).collect()
    };
    let episodes = |trigger: &str| results.answers(trigger).filter_map(|it| it.episode.clone()).collect::<Vec<_>>();
    let counts = [
        row("episodes", &|trigger| Cell::Count(results.answers(trigger).count())),
        row("cut off", &|trigger| Cell::Count(results.answers(trigger).filter(|it| is_cut_off(it)).count())),
        row("goals reached", &|trigger| Cell::Count(episodes(trigger).iter().filter(|it| it.goal_reached).count())),
    ];
    let means = MEANS.map(|(name, most, figure)| {
        row(name, &|trigger| {
            let whole = mean(&results.contests, |it| {
                figure(it.answer(trigger).filter(|it| !is_cut_off(it))?.episode.as_ref()?)
            });
            Cell::Estimate(whole.map(|estimate| estimate.bounded(most)))
        })
    });
    let both = row(&format!("reached by {} too", results.baseline), &|trigger| {
        Cell::Count(count(&results.contests, |it| it.solution(trigger).and(it.solution(results.baseline)).is_some()))
    });
    let costs = row(&format!("cost ratio to {}", results.baseline), &|trigger| {
        let pair = Pair::new(results, trigger, results.baseline);
        Cell::Estimate(geometric_mean(&results.contests, |it| pair.cost_ratio(it)))
    });
    let columns = ["measure"].into_iter().chain(results.methods.iter().copied());
    let note = "Means for one episode, without those that were cut off. The cost ratio is of the steps that ran, against \
                the baseline, where both reached the goal.";
    Table::new(
        ("episodes", "Episodes, by trigger"),
        format!("{note} {INTERVALS}"),
        columns,
        counts.into_iter().chain(means).chain([both, costs]),
    )
}
