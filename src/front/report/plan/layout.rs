//! Places the nodes of a causal graph in rows, each node below those that it follows.
//!
//! Unlike a Sugiyama layout, it wraps wide ranks to fit a page, and adds no node where an edge crosses a rank.

use super::graph::Graph;
use crate::front::report::drawing::{clipped, text_width};

pub(super) const NODE_HEIGHT: f64 = 24.0;
pub(super) const MAX_WIDTH: f64 = 1100.0;
const GAP: f64 = 14.0;
const RANK_GAP: f64 = 26.0;
/// Between the rows of a rank that is too wide for one.
const WRAP_GAP: f64 = 8.0;

/// The middle of a node's upper edge, and its width.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
}

/// `x` runs from `-width / 2` to `width / 2`.
pub(super) struct Layout {
    pub(super) places: Vec<Place>,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Layout {
    pub(super) fn new(graph: &Graph) -> Self {
        let width = |label: &str| text_width(&clipped(label)) + 16.0;
        let places = graph.nodes.values().map(|node| Place { width: width(&node.label), ..Place::default() }).collect();
        let mut layout = Self { places, width: 0.0, height: GAP };
        let mut parents = vec![Vec::new(); graph.nodes.len()];
        for (&(from, to), _) in graph.edges.iter().filter(|(_, edge)| edge.is_direct) {
            parents[from.max(to)].push(from.min(to));
        }
        for rank in ranks(&parents) {
            let under_parents = |node: usize| {
                parents[node].iter().map(|&parent| layout.places[parent].x).sum::<f64>()
                    / parents[node].len().max(1) as f64
            };
            let mut wishes: Vec<(usize, f64)> = rank.into_iter().map(|node| (node, under_parents(node))).collect();
            wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
            layout.place_rank(&wishes);
        }
        layout.height += GAP - RANK_GAP;
        layout
    }

    /// Splits a wide rank into rows round-robin, so that each node can stay near its parents.
    fn place_rank(&mut self, wishes: &[(usize, f64)]) {
        let row = |rows: usize, first: usize| wishes.iter().copied().skip(first).step_by(rows);
        let span = |rows, first| row(rows, first).map(|(node, _)| self.places[node].width + GAP).sum::<f64>();
        let fewest = ((span(1, 0) / MAX_WIDTH).ceil() as usize).max(1);
        let rows = (fewest..).find(|&rows| (0..rows).all(|first| span(rows, first) <= MAX_WIDTH)).unwrap_or(fewest);
        for first in 0..rows {
            self.place_row(&row(rows, first).collect::<Vec<_>>());
            self.height += NODE_HEIGHT + WRAP_GAP;
        }
        self.height += RANK_GAP - WRAP_GAP;
    }

    /// Packs the row once from each side, as near its wishes as fits, and takes the mean.
    fn place_row(&mut self, row: &[(usize, f64)]) {
        let halves: Vec<f64> = row.iter().map(|&(node, _)| (self.places[node].width + GAP) / 2.0).collect();
        let pack = |items: &mut dyn Iterator<Item = (f64, f64)>| {
            let (mut edge, mut room) = (-MAX_WIDTH / 2.0, 2.0 * halves.iter().sum::<f64>());
            let place = |(wish, half): (f64, f64)| {
                let x = wish.min(MAX_WIDTH / 2.0 - room + half).max(edge + half);
                (edge, room) = (x + half, room - 2.0 * half);
                x
            };
            items.map(place).collect::<Vec<f64>>()
        };
        let items = || row.iter().zip(&halves).map(|(&(_, wish), &half)| (wish, half));
        let (rightwards, mirrored) = (pack(&mut items()), pack(&mut items().rev().map(|(wish, half)| (-wish, half))));
        for ((&(node, _), right), left) in row.iter().zip(rightwards).zip(mirrored.into_iter().rev()) {
            let place = &mut self.places[node];
            (place.x, place.y) = (((right - left) / 2.0).round(), self.height);
            self.width = self.width.max(2.0 * (place.x.abs() + GAP) + place.width);
        }
    }
}

/// The first node and the last, the initial state and the goal, have ranks of their own. A node that follows no other,
/// such as a timed change, lies just above the first that follows it.
fn ranks(parents: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (mut rank_of, mut above) = (Vec::<usize>::new(), vec![None::<usize>; parents.len()]);
    for (node, own) in parents.iter().enumerate() {
        let below =
            if node + 1 == parents.len() { rank_of.iter().max() } else { own.iter().map(|&it| &rank_of[it]).max() };
        let rank = below.map_or(node.min(1), |rank| rank + 1);
        own.iter().for_each(|&parent| above[parent] = Some(above[parent].map_or(rank - 1, |it| it.min(rank - 1))));
        rank_of.push(rank);
    }
    let mut ranks = vec![Vec::new(); rank_of.last().map_or(0, |last| last + 1)];
    for (node, rank) in rank_of.into_iter().enumerate() {
        ranks[above[node].filter(|_| node > 0 && parents[node].is_empty()).unwrap_or(rank)].push(node);
    }
    ranks
}
