//! One method against the baseline, with a mark for each case.

use super::axis::Axis;
use super::chart::{Chart, Panel, Series, label};
use super::figure::{Drawing, draw};
use crate::front::bench::experiment::{Colouring, Mode};
use crate::front::bench::report::breakdown::{by_domain, kind_name};
use crate::front::bench::report::pair::Pair;
use crate::front::bench::report::results::{Contest, Groups, Results, count, grouped};
use crate::front::bench::row::Measure;

/// More could not be told apart.
const MAX_COLOURS: usize = 21;

/// Something measured, on a logarithmic axis.
type Quantity = (&'static str, fn(&Measure) -> Option<f64>);

const QUANTITIES: [Quantity; 3] = [
    ("seconds", |it| Some(it.seconds.max(1e-6))),
    ("cost + 1", |it| it.remaining_cost().filter(|&cost| cost >= 0.0).map(|cost| cost + 1.0)),
    ("distance + 1", |it| it.distance.map(|steps| steps as f64 + 1.0)),
];

pub(super) fn panels(results: &Results, pair: Pair, colour: Colouring) -> Drawing {
    let (groups, is_repair) = (groups(results, colour), results.experiment.mode == Mode::Repair);
    let panels =
        QUANTITIES[..if is_repair { 3 } else { 2 }].iter().map(|&quantity| panel(pair, &groups, quantity)).collect();
    let chart = Chart { panels, legend: groups.iter().map(|it| label(&it.0)).enumerate().collect(), size: (250, 250) };
    let cases = count(&results.headline, |it| pair.answers(it).is_some());
    let failures = count(&results.headline, |it| {
        pair.answers(it).is_some() && it.decision(pair.ours).and(it.decision(pair.theirs)).is_none()
    });
    let caption = format!(
        "Below the diagonal, {} is lower than {}. In {failures} of {cases} {}, one has neither a plan nor a \
         proof; such marks lie on outer dashed lines. Time is the whole run. Cost and distance leave out unsolvable cases, and cost also negative values.",
        pair.ours,
        pair.theirs,
        results.scope()
    );
    draw(format!("{}-scatter", pair.name()), caption, &chart)
}

/// The smallest share a colour if there are too many.
fn groups<'a>(results: &Results<'a>, colour: Colouring) -> Groups<'a> {
    let by_kind = grouped(&results.headline, |it| it.key().disruption.filter(|_| colour == Colouring::Disruption));
    let mut groups = Vec::from_iter(by_kind.into_iter().map(|(kind, cases)| (kind_name(kind), cases)));
    if groups.is_empty() {
        groups = by_domain(results);
    }
    if groups.len() > MAX_COLOURS {
        groups.sort_by_key(|(_, cases)| std::cmp::Reverse(cases.len()));
        let others = groups.split_off(MAX_COLOURS - 1);
        groups.insert(0, (format!("{} other domains", others.len()), others.into_iter().flat_map(|it| it.1).collect()));
    }
    groups
}

fn panel(pair: Pair, groups: &Groups, (name, of): Quantity) -> Panel {
    // The inner `None` stands for a run without an answer.
    let value = |it: Contest, method| {
        it.answer(method).and_then(|_| it.decision(method).map_or(Some(None), |own| of(own).map(Some)))
    };
    let point = |&it: &Contest| value(it, pair.theirs).zip(value(it, pair.ours));
    let points = || groups.iter().flat_map(|(_, cases)| cases).filter_map(point);
    let inner = Axis::logarithmic("", points().flat_map(|(x, y)| [x, y]).flatten());
    let (low, edge) = (inner.low, inner.high);
    let axis = |who| Axis::logarithmic(format!("{}: {name}", label(who)), [low, edge].into_iter());
    let series = groups.iter().enumerate().map(|(style, (_, cases))| {
        let marks = cases.iter().filter_map(point).map(|(x, y)| (x.unwrap_or(edge), y.unwrap_or(edge)));
        Series { style, marks: marks.collect(), lines: Vec::new() }
    });
    let mut guides = vec![vec![(low, low), (edge, edge)]];
    if points().any(|(x, y)| x.and(y).is_none()) {
        guides.push(vec![(low, edge), (edge, edge), (edge, low)]);
    }
    Panel { x: axis(pair.theirs), y: axis(pair.ours), series: series.collect(), guides }
}
