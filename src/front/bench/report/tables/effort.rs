//! Comparisons in which neither side spends more on improving its plan than the other.

use crate::front::bench::experiment::{Approach, Mode};
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Results, count};
use crate::front::bench::report::statistics::{geometric_mean, mean};
use crate::front::bench::report::table::{Cell, Table};

type Figure<'a> = fn(Pair<'a>, Contest) -> Option<f64>;

pub(super) fn equal<'a>(results: &Results<'a>, pairs: &[Pair<'a>]) -> Table {
    let (cases, width) = (&results.headline, if results.experiment.mode == Mode::Repair { 7 } else { 6 });
    let row = |pair: Pair<'a>, effort: String, [time, cost, distance]: [Figure<'a>; 3]| {
        let both = Some(count(cases, |it| time(pair, it).is_some())).filter(|&both| both > 0)?;
        let ratios = [time, cost].map(|figure| Cell::Estimate(geometric_mean(cases, |it| figure(pair, it))));
        let labels = [Cell::text(pair.ours), Cell::text(pair.theirs), Cell::Text(effort), Cell::Count(both)];
        Some(
            labels
                .into_iter()
                .chain(ratios)
                .chain([Cell::Estimate(mean(cases, |it| distance(pair, it)))])
                .take(width)
                .collect(),
        )
    };
    let first =
        pairs.iter().filter(|pair| results.own(pair.ours).is_none_or(|it| !it.options.anytime)).filter_map(|&pair| {
            row(
                pair,
                "first plans".into(),
                [Pair::first_time_ratio, Pair::first_cost_ratio, Pair::first_distance_change],
            )
        });
    let time_of = |name: &str| results.improving_time(name);
    let anytime = results.methods.iter().filter_map(|&method| {
        let (time, is_scratch) =
            (time_of(method)?, |name| results.own(name).is_some_and(|it| it.approach == Approach::Scratch));
        let peer = results
            .methods
            .iter()
            .find(|&&other| is_scratch(other) && time_of(other) == Some(time))
            .filter(|&&it| it != method)?;
        row(
            Pair::new(results, method, peer),
            format!("up to {time} s each"),
            [Pair::time_ratio, Pair::cost_ratio, Pair::distance_change],
        )
    });
    let columns = ["method", "against", "effort", "both solve", "time ratio", "cost ratio", "distance change"];
    let note = format!(
        "Of {} that both solve. First plans are as found, before either side improves them. Anytime methods with the \
         same time limit are compared by their last plans.",
        results.scope()
    );
    Table::new(("equal-effort", "At equal effort"), note, columns.into_iter().take(width), first.chain(anytime))
}
