//! The monitor's triggers, side by side.

use super::results::Results;
use super::statistics::mean;
use super::table::{Cell, Table};
use crate::bench::row::Episode;

type Figure = fn(&Episode) -> Option<f64>;

const MEANS: [(&str, Figure); 8] = [
    ("false replans", |it| Some(it.false_replans as f64)),
    ("missed replans", |it| Some(it.missed_replans as f64)),
    ("detection delay (steps)", |it| it.detection_delay.map(|steps| steps as f64)),
    ("planning delay (ms)", |it| Some(it.planning_delay * 1000.0)),
    ("searches", |it| Some(it.searches as f64)),
    ("commitments kept (%)", |it| {
        (it.commitments > 0).then(|| 100.0 * it.commitments_kept as f64 / it.commitments as f64)
    }),
    ("duplicated effects", |it| Some(it.duplicated_effects as f64)),
    ("irreversible steps", |it| Some(it.irreversible_steps as f64)),
];

pub(super) fn by_trigger(results: &Results) -> Table {
    let row = |name: &str, cell: &dyn Fn(&str) -> Cell| {
        [Cell::text(name)].into_iter().chain(results.methods.iter().map(|trigger| cell(trigger))).collect()
    };
    let episodes = |trigger: &str| results.answers(trigger).filter_map(|it| it.episode.clone()).collect::<Vec<_>>();
    let counts = [
        row("episodes", &|trigger| Cell::Count(results.answers(trigger).count())),
        row("goals reached", &|trigger| Cell::Count(episodes(trigger).iter().filter(|it| it.goal_reached).count())),
    ];
    let means = MEANS.map(|(name, figure)| {
        row(name, &|trigger| {
            Cell::Estimate(mean(&results.contests, |it| figure(it.answer(trigger)?.episode.as_ref()?)))
        })
    });
    let columns = ["measure"].into_iter().chain(results.methods.iter().map(String::as_str));
    let note =
        "Means for one episode. Each task weighs the same, and brackets hold 95% confidence intervals over tasks.";
    Table::new("Episodes, by trigger", note, columns, counts.into_iter().chain(means))
}
