//! The figures of a report, in their order.

mod axis;
mod chart;
mod curves;
mod figure;
mod ratios;
mod scatter;

pub(super) use figure::Figure;

use super::breakdown;
use super::pair::Pair;
use super::results::Results;
use crate::base::Error;
use crate::front::bench::experiment::{Colouring, Mode};

/// How many rivals share a figure that has a row for each part of the cases. Each other has its own.
const LEADING: usize = 2;

pub(super) fn figures(results: &Results, colour: Colouring) -> Result<Vec<Figure>, Error> {
    let (mode, mut pairs, mut figures) = (results.experiment.mode, Pair::all(results), Vec::new());
    pairs.retain(|_| mode != Mode::Episodes);
    let leading = &pairs[..pairs.len().min(LEADING)];
    if mode == Mode::Repair {
        figures.extend(ratios::forest(results, leading, "disruption", breakdown::by_kind(results))?);
        figures.extend(ratios::front(results, &pairs)?);
    }
    figures.extend(curves::cactus(results)?);
    if mode != Mode::Episodes {
        figures.extend(curves::quality(results)?);
    }
    for (place, &pair) in pairs.iter().enumerate() {
        let own = [ratios::by_size(results, pair, false)?, scatter::panels(results, pair, colour)?];
        figures.extend(own.into_iter().flatten().map(|figure| Figure { is_detail: place > 0, ..figure }));
        let mut details = vec![ratios::by_size(results, pair, true)?];
        if place >= LEADING {
            let groups = [("disruption", breakdown::by_kind(results)), ("domain", breakdown::by_domain(results))];
            for (by, groups) in groups {
                let forest = ratios::forest(results, &[pair], by, groups)?;
                details.push(forest.map(|it| Figure { name: format!("{}-{}", pair.name(), it.name), ..it }));
            }
        }
        figures.extend(details.into_iter().flatten().map(|figure| Figure { is_detail: true, ..figure }));
    }
    figures.extend(ratios::forest(results, leading, "reach", breakdown::by_reach(results))?);
    figures.extend(ratios::forest(results, leading, "domain", breakdown::by_domain(results))?);
    Ok(figures)
}
