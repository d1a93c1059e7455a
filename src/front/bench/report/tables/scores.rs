//! The competitions' scores, in all and by domain.

use crate::front::bench::experiment::Mode;
use crate::front::bench::report::breakdown;
use crate::front::bench::report::results::{Contest, Results, count};
use crate::front::bench::report::scores::{agile, best, known, quality};
use crate::front::bench::report::table::{Cell, Table};

pub(super) fn all(results: &Results) -> [Table; 3] {
    let (cases, limit) = (&results.headline, results.experiment.limits.time_limit);
    let speed = |method: &str, it: Contest| Some(agile(it.solution(method)?, limit));
    let worth = |method: &str, it: Contest| {
        it.solution(method).map(|own| quality(own, own.remaining_cost(), best(results, it)))
    };
    let total = |method: &str, cases: &[Contest], score: &dyn Fn(&str, Contest) -> Option<f64>| {
        Cell::Number(Some(cases.iter().filter_map(|&it| score(method, it)).fold(0.0, |sum, it| sum + it)))
    };
    let row = |&method: &&str| {
        let beats = |it: Contest| {
            Some(it.solution(method).and_then(|own| Some(own.score(own.remaining_cost()?)))?.beats(known(results, it)?))
        };
        let counts = [count(cases, |it| it.answer(method).is_some()), count(cases, |it| it.solution(method).is_some())];
        let proved = count(cases, |it| it.solution(method).is_some_and(|own| own.optimal == Some(true)));
        let (scores, records) =
            ([total(method, cases, &speed), total(method, cases, &worth)], count(cases, |it| beats(it) == Some(true)));
        [Cell::text(method)]
            .into_iter()
            .chain(counts.map(Cell::Count))
            .chain(scores)
            .chain([proved, records].map(Cell::Count))
            .collect()
    };
    let note = format!(
        "Sums over {}, with 0 for no plan. Agile: 1 for a first plan within a second, and 1 - log(time) / log(limit) \
         after that. Quality: the best cost over the plan's, where the best is of this experiment or of --best-known.",
        results.scope()
    );
    let by_domain = |name: &str, title: &str, score: &dyn Fn(&str, Contest) -> Option<f64>| {
        let rows = breakdown::by_domain(results).into_iter().map(|(domain, cases)| {
            let scores = results.methods.iter().map(|method| total(method, &cases, score));
            [Cell::Text(domain), Cell::Count(cases.len())].into_iter().chain(scores).collect()
        });
        Table::new((name, title), &note, ["domain", "cases"].into_iter().chain(results.methods.iter().copied()), rows)
            .detail_if(true)
    };
    let columns =
        ["method", "cases", "solved", "agile score", "quality score", "proved optimal", "beats the best known"];
    let rows = results.methods.iter().filter(|_| !cases.is_empty()).map(row);
    [
        Table::new(("scores", "Scores"), &note, columns, rows).detail_if(results.experiment.mode != Mode::Solve),
        by_domain("agile-by-domain", "Agile score by domain", &speed),
        by_domain("quality-by-domain", "Quality score by domain", &worth),
    ]
}
