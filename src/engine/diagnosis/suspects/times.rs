//! Deadlines that might be too early, and windows that might open too late.

use super::{ALL_AT_ONCE, Candidate, Scene, ladder};
use crate::base::arithmetic::{difference, product, sum};
use crate::base::{HashMap, IndexMap};
use crate::engine::cause::Suspect;
use crate::engine::diagnosis::edit::{Edit, grain};
use crate::pddl::model::{GroundChange, Symbol};

/// In the unit of surprise.
const LATER: f64 = 0.5;
const EARLIER: f64 = 3.0;
const MAX_CANDIDATES: usize = 200;
/// A last deadline goes so many times as far as the last timed change, and then so many.
const HORIZONS: [f64; 2] = [4.0, 1000.0];

/// A timed change that may move away from the window that it bounds.
struct Edge {
    place: usize,
    is_closing: bool,
    /// The length of that window, or from now if it has no other edge.
    length: f64,
    /// The times to try.
    targets: Vec<f64>,
}

impl Scene<'_> {
    fn edges(&self) -> Vec<Edge> {
        let (world, mut histories) = (&self.original.world, IndexMap::<_, Vec<usize>>::default());
        world
            .timed
            .iter()
            .enumerate()
            .for_each(|(place, it)| histories.entry(it.change.subject()).or_default().push(place));
        let step = grain(world.timed.iter().map(|it| world.on_clock(it.time)));
        let scale = world.timed.last().map_or(1.0, |last| last.time.ceil().max(1.0));
        let mut edges = Vec::new();
        for (&(symbol, _), places) in &histories {
            let time = |at: usize| places.get(at).map(|&place| world.timed[place].time);
            for (at, &place) in places.iter().enumerate() {
                let (own, before, after) = (world.timed[place].time, at.checked_sub(1).and_then(time), time(at + 1));
                let (is_good, is_bad) = match &world.timed[place].change {
                    GroundChange::Assign(..) => (true, true),
                    change => [true, false]
                        .map(|sign| self.usage.helps(symbol, sign == matches!(change, GroundChange::Add(_))))
                        .into(),
                };
                let later = after
                    .map_or(HORIZONS.map(|times| product(scale, times)).to_vec(), |next| vec![difference(next, step)]);
                let earlier = before.map_or(0.0, |last| sum(last, step));
                edges.extend(is_bad.then(|| Edge {
                    place,
                    is_closing: true,
                    length: own - before.unwrap_or(0.0),
                    targets: later,
                }));
                edges.extend(is_good.then(|| Edge {
                    place,
                    is_closing: false,
                    length: after.unwrap_or(f64::INFINITY) - own,
                    targets: vec![earlier],
                }));
            }
        }
        let moves = |edge: &Edge, target: f64| {
            if edge.is_closing { target > world.timed[edge.place].time } else { target < world.timed[edge.place].time }
        };
        edges.retain(|edge| edge.targets.iter().all(|&target| moves(edge, target)));
        edges
    }

    pub(super) fn times(&self) -> Vec<Candidate> {
        let (edges, timed) = (self.edges(), &self.original.world.timed);
        let (mut leads, mut lengths) = (HashMap::<_, Option<usize>>::default(), HashMap::<_, Vec<f64>>::default());
        for lead in &self.analysis.leads {
            if let Suspect::Window(fact) = &lead.suspect {
                let root = leads.entry((Symbol::Predicate(fact.predicate), &fact.args[..])).or_default();
                *root = root.or(lead.root);
            }
        }
        let kind = |edge: &Edge| (timed[edge.place].change.subject().0, edge.is_closing);
        edges.iter().for_each(|edge| lengths.entry(kind(edge)).or_default().push(edge.length));
        lengths.values_mut().for_each(|all| all.sort_by(f64::total_cmp));
        let mut rated = Vec::from_iter(edges.iter().map(|edge| {
            let (lead, peers) = (leads.get(&timed[edge.place].change.subject()).copied(), &lengths[&kind(edge)]);
            let shortness = Some((peers[peers.len() / 2] / edge.length).ln())
                .filter(|it| !it.is_nan())
                .unwrap_or(0.0)
                .clamp(0.0, 3.0);
            let cost =
                if edge.is_closing { LATER } else { EARLIER } + (peers.len() as f64).ln() / 2.0 - 1.5 * shortness;
            (cost + self.weight(lead), lead.flatten(), edge)
        }));
        rated.sort_by(|one, other| one.0.total_cmp(&other.0));
        let closings = rated
            .iter()
            .filter(|it| it.2.is_closing)
            .filter_map(|it| Some(Edit::Time(it.2.place, *it.2.targets.last()?)));
        let together = Some(Vec::from_iter(closings)).filter(|edits| edits.len() > 1);
        let together = together.map(|edits| Candidate { edits, cost: rated[0].0.max(0.0) + ALL_AT_ONCE, root: None });
        let alone = |&(cost, root, edge): &(f64, _, &Edge)| {
            ladder(Vec::from_iter(edge.targets.iter().map(|&time| Edit::Time(edge.place, time))), cost, root)
        };
        rated.iter().take(MAX_CANDIDATES).flat_map(alone).chain(together).collect()
    }
}
