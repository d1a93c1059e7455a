//! How much of a gain in distance is there without any break, because planning from scratch is unsteady.

use crate::front::bench::experiment::Kind;
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Results, grouped};
use crate::front::bench::report::statistics::mean;
use crate::front::bench::report::table::{Cell, Table};

const NOTE: &str = "Mean distances from the old plan, in steps. Each broken case is paired with the harmless change to the \
                    same plan at the same phase, and those without one are left out. A change is the method's distance \
                    less the baseline's. Only what lies beyond the control is owed to how the break is handled.";

pub(super) fn distances(results: &Results, pairs: &[Pair]) -> Table {
    let is_control = |it: &Contest| it.key().disruption == Some(Kind::Harmless) && !it.is_broken();
    let controls = grouped(&results.contests, |it| is_control(&it).then(|| (it.key().task(), it.key().phase)));
    let row = |&pair: &Pair| {
        // Both distances after the break, and after the harmless change.
        let figures = |contest: Contest| {
            let both = |it: Contest| {
                pair.solutions(it).and_then(|(ours, theirs)| Some([ours.distance? as f64, theirs.distance? as f64]))
            };
            let key = contest.key();
            let (_, group) = controls.get_key_value(&((&*key.domain, &*key.problem), key.phase))?;
            Some((both(contest)?, group.iter().find_map(|&it| both(it))?))
        };
        let cell = |figure: fn([f64; 2], [f64; 2]) -> f64| {
            mean(&results.headline, |it| figures(it).map(|(broken, control)| figure(broken, control)))
        };
        let plain = |figure| Cell::Number(cell(figure).map(|it| it.value));
        cell(|_, _| 0.0).map(|_| {
            vec![
                Cell::text(pair.ours),
                plain(|broken, _| broken[0]),
                plain(|broken, _| broken[1]),
                plain(|_, control| control[0]),
                plain(|_, control| control[1]),
                Cell::Estimate(cell(|broken, _| broken[0] - broken[1])),
                Cell::Estimate(cell(|_, control| control[0] - control[1])),
                Cell::Estimate(cell(|broken, control| broken[0] - broken[1] - (control[0] - control[1]))),
            ]
        })
    };
    let columns = [
        "method",
        "broken",
        "baseline's",
        "harmless",
        "baseline's",
        "change, broken",
        "change, harmless",
        "beyond the control",
    ];
    let title = format!("Distance and its control, against {}", results.baseline);
    Table::new(("control", title), NOTE, columns, pairs.iter().filter_map(row))
}
