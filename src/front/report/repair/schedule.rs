//! The old and the new schedule in one Gantt chart, with a pair of lanes for each resource.

use super::changes::{Change, Changes, Damage, Fate};
use crate::base::IndexMap;
use crate::check::causal::Span;
use crate::front::report::gantt::{Axis, Band, Bar, Lane, gantt, natural_order};
use maud::Markup;

/// `clock` is where the axis of a plan with times begins.
pub(super) fn schedule(changes: &Changes, clock: f64) -> Markup {
    let places = || changes.all.iter().flat_map(|change| change.old.into_iter().chain(change.new));
    let low = if changes.has_times { clock } else { places().map(|it| it.0).reduce(f64::min).unwrap_or(0.0) };
    let high = places().map(|it| it.1).fold(low, f64::max);

    let mut lanes = IndexMap::<Option<&str>, [Vec<Bar>; 2]>::default();
    for (id, change) in changes.all.iter().enumerate() {
        let bar = |span: Span, side: &str, fate: Fate| Bar {
            id,
            span: (span.0.max(low), span.1),
            class: fate.name(),
            text: change.label(),
            tooltip: format!("{}, {side}: {}", change.label(), changes.describe(span)),
            ..Bar::default()
        };
        let [old, new] = lanes.entry(change.resource).or_default();
        let old_fate = if matches!(change.fate, Fate::Removed | Fate::Running) { change.fate } else { Fate::Kept };
        old.extend(change.old.map(|it| Bar { flag: change.damage.map(Damage::name), ..bar(it, "old", old_fate) }));
        new.extend(change.new.map(|it| bar(it, "new", change.fate)));
    }
    lanes.sort_by_cached_key(|name, _| (name.is_none(), name.map(natural_order)));
    let unnamed = if lanes.len() == 1 { "plan" } else { "no resource" };
    let band = |(resource, sides): (Option<&str>, [Vec<Bar>; 2])| -> Band {
        let lane = |(mut bars, side): (Vec<Bar>, &str)| {
            bars.sort_by(|a, b| a.span.0.total_cmp(&b.span.0));
            Lane { name: format!("{} {side}", resource.unwrap_or(unnamed)), bars }
        };
        sides.into_iter().zip(["old", "new"]).take(1 + usize::from(changes.has_new_plan)).map(lane).collect()
    };
    let break_time = |change: &Change| change.old.filter(|_| change.damage == Some(Damage::Broken)).map(|it| it.0);
    let mark = changes.all.iter().filter_map(break_time).reduce(f64::min).map(|time| time.max(low));
    let bands: Vec<Band> = lanes.into_iter().map(band).collect();
    gantt(&bands, &Axis { range: (low, high), is_ordinal: !changes.has_times, mark })
}
