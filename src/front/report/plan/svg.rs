//! The causal graph as SVG.

use super::graph::{Edge, Graph};
use super::layout::{Layout, MAX_WIDTH, NODE_HEIGHT, Place};
use super::reasons::listed;
use crate::front::report::drawing::{clipped, pixels};
use maud::{Markup, html};

/// How far aside an edge may be pulled.
const MAX_BOW: f64 = 140.0;

pub(super) fn causal_graph(graph: &Graph) -> Markup {
    let Layout { places, width, height } = Layout::new(graph);
    let width = (width + 2.0 * MAX_BOW).ceil().min(width.ceil().max(MAX_WIDTH));
    html! {
        svg.replan xmlns="http://www.w3.org/2000/svg" width=(width) viewBox={ (-width / 2.0) " 0 " (width) " " (height) }
            role="img" aria-label="Causal graph" {
            @for (&(from, to), edge) in &graph.edges {
                path class=(edge_class(from, edge)) data-from=(graph.nodes[from].id) data-to=(graph.nodes[to].id)
                    d=(arrow(places[from], places[to], edge)) {
                    title {
                        @if edge.conditions.is_empty() { "keeps one step from undoing what another needs" }
                        @else { (listed(&edge.conditions)) }
                    }
                }
            }
            @for (node, place) in graph.nodes.values().zip(&places) {
                g class={ "node " (node.kind.class()) } data-node=(node.id) {
                    title { (node.label) }
                    rect x=(pixels(place.x - place.width / 2.0)) y=(place.y) width=(pixels(place.width)) height=(NODE_HEIGHT) rx="5" {}
                    text x=(place.x) y=(place.y + 16.0) text-anchor="middle" { (clipped(&node.label)) }
                }
            }
        }
    }
}

fn edge_class(from: usize, edge: &Edge) -> &'static str {
    match (edge.is_direct, edge.conditions.is_empty()) {
        (true, false) => "edge",
        (true, true) => "edge protects",
        (false, _) if from == 0 => "edge initial",
        (false, _) => "edge implied",
    }
}

/// A curve with its head. Implied links bow aside, or they would hide behind the chain that implies them.
fn arrow(from: Place, to: Place, edge: &Edge) -> String {
    let (y1, y2, direction) =
        if from.y < to.y { (from.y + NODE_HEIGHT, to.y, 1.0) } else { (from.y, to.y + NODE_HEIGHT, -1.0) };
    let port = |own: Place, other: Place, shift: f64| {
        let reach = own.width / 2.0 - 8.0;
        pixels(own.x + ((other.x - own.x) / 4.0 + shift).clamp(-reach, reach))
    };
    let bow =
        if edge.is_direct { (1.0 - direction) * -8.0 } else { (20.0 + (y2 - y1).abs().sqrt() * 4.0).min(MAX_BOW) };
    let (x1, x2) = (port(from, to, bow), port(to, from, bow));
    let (middle, head) = ((y1 + y2) / 2.0, -5.0 * direction);
    let (c1, c2) = (pixels(x1 + bow), pixels(x2 + bow / 2.0));
    format!("M{x1} {y1}C{c1} {middle} {c2} {middle} {x2} {y2}m-3 {head}l3 {}l3 {head}", -head)
}
