//! The causal graph for Graphviz.

use super::graph::{Graph, Kind};
use super::groups::Groups;
use super::reasons::shortened;
use crate::check::causal::CausalPlan;

/// The causal graph in the DOT language. Dashed edges only keep a step from undoing what another needs.
///
/// A long plan has a cluster for each group of steps, and only the edges that no others imply.
pub fn plan_dot(causal: &CausalPlan) -> String {
    let graph = Graph::new(causal);
    let mut dot = String::from("digraph plan {\n  node [shape=box, style=rounded];\n  edge [fontsize=10];\n");
    for (index, node) in graph.nodes.values().enumerate() {
        let style = match node.kind {
            Kind::Given => ", shape=ellipse",
            Kind::Critical => ", color=\"#c2410c\", penwidth=2",
            Kind::Plain | Kind::Outside | Kind::Group => "",
            Kind::Idle => ", style=\"rounded,dashed\", fontcolor=gray40",
        };
        dot += &format!("  n{index} [label={}{style}];\n", quoted(&node.label));
    }
    let groups = Groups::new(causal, &graph);
    for group in groups.iter().flat_map(|groups| &groups.all) {
        let members: String = group.members.iter().map(|index| format!(" n{index};")).collect();
        dot += &format!("  subgraph cluster_{} {{ label={};{members} }}\n", group.id, quoted(&group.name));
    }
    for ((from, to), edge) in graph.edges.iter().filter(|(_, edge)| edge.is_direct || groups.is_none()) {
        let label = quoted(&shortened(&edge.conditions).join("\n"));
        let style = if edge.conditions.is_empty() { "style=dashed".into() } else { format!("label={label}") };
        dot += &format!("  n{from} -> n{to} [{style}{}];\n", if edge.is_direct { "" } else { ", color=gray70" });
    }
    dot + "}\n"
}

/// Graphviz reads both backslash escapes and character entities in a label.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n"))
}
