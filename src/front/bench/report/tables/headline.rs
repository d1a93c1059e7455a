//! Every method against the baseline, with all that a ratio leaves out beside it.

use super::notes::{INTERVALS, RATIOS};
use crate::front::bench::experiment::Mode;
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Results, count};
use crate::front::bench::report::statistics::{geometric_mean, mean, ratio_of_totals};
use crate::front::bench::report::table::{Cell, Table};

/// Makespans differ by less than this factor where planners only part their steps differently.
const TIE: f64 = 1.001;

pub(super) fn main(results: &Results, pairs: &[Pair]) -> Table {
    let (scope, baseline) =
        (if results.experiment.mode == Mode::Repair { "Broken plans" } else { "All tasks" }, results.baseline);
    table(results, pairs, &results.headline, ("headline", format!("{scope}, against {baseline}")))
}

pub(super) fn unbroken(results: &Results, pairs: &[Pair]) -> Table {
    let cases = Vec::from_iter(results.contests.iter().copied().filter(|it| !it.is_broken()));
    let title = format!("Plans that still work, against {}", results.baseline);
    table(results, pairs, &cases, ("unbroken", title)).detail_if(!results.headline.is_empty())
}

fn table(results: &Results, pairs: &[Pair], cases: &[Contest], names: (&str, String)) -> Table {
    let limit = results.experiment.limits.time_limit;
    let methods = || pairs.iter().map(|pair| pair.ours).chain([results.baseline]);
    let each = |label: &str, cell: &dyn Fn(&str) -> Cell| {
        Vec::from_iter([Cell::text(label)].into_iter().chain(methods().map(cell)))
    };
    let against = |label: &str, cell: &dyn Fn(Pair) -> Cell| {
        Vec::from_iter(
            [Cell::text(label)].into_iter().chain(pairs.iter().copied().map(cell)).chain([Cell::Number(None)]),
        )
    };
    let how_many = |test: &dyn Fn(Contest) -> bool| Cell::Count(count(cases, test));
    let total = |figure: &dyn Fn(Contest) -> Option<f64>| {
        Cell::Number(cases.iter().filter_map(|&it| figure(it)).reduce(|a, b| a + b))
    };
    let ratio = |figure: &dyn Fn(Contest) -> Option<f64>| Cell::Estimate(geometric_mean(cases, figure));
    let mut rows = vec![
        each("cases", &|method| how_many(&|it| it.answer(method).is_some())),
        each("solved", &|method| how_many(&|it| it.solution(method).is_some())),
        each("proved unsolvable", &|method| how_many(&|it| it.refutation(method).is_some())),
        each("no answer", &|method| how_many(&|it| it.answer(method).is_some() && it.decision(method).is_none())),
        each("total time (s)", &|method| total(&|it| Some(it.answer(method)?.seconds))),
        each("time to refute (s)", &|method| total(&|it| Some(it.refutation(method)?.seconds))),
        each("PAR2 (s)", &|method| total(&|it| it.par2(method, limit))),
        against("total time ratio", &|pair| Cell::Estimate(ratio_of_totals(cases, |it| pair.times(it)))),
        against("PAR2 ratio", &|pair| Cell::Estimate(ratio_of_totals(cases, |it| pair.par2(it)))),
        against("both refute", &|pair| how_many(&|it| pair.refutations(it).is_some())),
        against("refuting time ratio", &|pair| ratio(&|it| pair.refuting_ratio(it))),
        against("both solve", &|pair| how_many(&|it| pair.solutions(it).is_some())),
        against("faster", &|pair| how_many(&|it| pair.time_ratio(it).is_some_and(|ratio| ratio < 1.0))),
        against("time ratio", &|pair| ratio(&|it| pair.time_ratio(it))),
        against("first-plan time ratio", &|pair| ratio(&|it| pair.first_time_ratio(it))),
        against("cheaper", &|pair| how_many(&|it| pair.cost_ratio(it).is_some_and(|ratio| ratio < TIE.recip()))),
        against("dearer", &|pair| how_many(&|it| pair.cost_ratio(it).is_some_and(|ratio| ratio > TIE))),
        against("cost ratio", &|pair| ratio(&|it| pair.cost_ratio(it))),
    ];
    let mut note = format!("{RATIOS} {INTERVALS} Cheaper and dearer mean by over 0.1%.");
    if pairs.iter().any(|pair| cases.iter().any(|&it| pair.is_capped(it))) {
        rows.push(against("capped cost ratios", &|pair| how_many(&|it| pair.is_capped(it))));
        rows.push(against("cap", &|pair| Cell::Number(Some(pair.cap))));
        note += " Where only one cost is 0, or their signs differ, the case counts as the cap: the greatest ratio of any other.";
    }
    if results.experiment.mode == Mode::Repair {
        rows.push(against("distance change", &|pair| Cell::Estimate(mean(cases, |it| pair.distance_change(it)))));
        note += " Costs are what remains. The change in distance is in steps: see its control.";
    }
    rows.retain(|_| !cases.is_empty() && !pairs.is_empty());
    Table::new(names, note, ["measure"].into_iter().chain(methods()), rows)
}
