//! How near each step lies to the timed changes that begin and end what it needs.

use super::links::{Link, Spelt};
use crate::base::HashMap;
use crate::base::arithmetic::difference;
use crate::check::semantics::{Need, Write};
use crate::check::validate::{Actor, Moment};
use crate::pddl::model::World;
use std::sync::Arc;

/// A timed change at which something that a step needs begins or ceases to hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowEdge {
    /// When it happens.
    pub time: f64,
    /// The time between the change and the part of the step that has the need.
    pub distance: f64,
    need: Arc<Spelt>,
}

impl WindowEdge {
    /// What the step needs, spelt as in [`Link::condition`].
    pub fn condition(&self) -> &str {
        &self.need.text
    }
}

/// For each step, given its start and end, the nearest opening and the nearest closing.
pub(super) fn window_edges(links: &[Link], world: &World, spans: &[(f64, f64)]) -> Vec<[Option<WindowEdge>; 2]> {
    let mut closings = HashMap::<Need, Vec<f64>>::default();
    for timed in &world.timed {
        closings.entry(Need::undone_by(&Write::from(&timed.change))).or_default().push(timed.time);
    }
    let mut edges = vec![[None::<WindowEdge>, None]; spans.len()];
    for (link, step) in links.iter().filter_map(|link| Some((link, link.to.actor.step()?))) {
        let (start, end) = spans[step];
        let first = if link.to.moment == Moment::End { end } else { start };
        let last = if link.to.moment == Moment::Start { start } else { end };
        let opening = match link.from.actor {
            Actor::Timed(index) => Some((world.timed[index].time, difference(first, world.timed[index].time))),
            _ => None,
        };
        // An invariant may end just after its window, within what counts as simultaneous.
        let is_past = |&time: &f64| if link.to.moment == Moment::OverAll { time <= first } else { time < last };
        let times = closings.get(&link.need.need).map_or(&[][..], Vec::as_slice);
        let supplied = opening.map_or(f64::NEG_INFINITY, |it| it.0);
        let closing = times.get(times.partition_point(|time| is_past(time) || *time <= supplied));
        let closing = closing.map(|&time| (time, difference(time, last)));
        for (nearest, found) in edges[step].iter_mut().zip([opening, closing]) {
            // A fluent may change, and a disjunction may go on by another alternative, while an invariant lasts.
            let Some((time, distance)) = found.map(|(time, distance)| (time, distance.max(0.0))) else { continue };
            if nearest.as_ref().is_none_or(|nearest| distance < nearest.distance) {
                *nearest = Some(WindowEdge { time, distance, need: link.need.clone() });
            }
        }
    }
    edges
}
