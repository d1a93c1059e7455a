//! The drawings and the reasons together, as a page or as a fragment for a notebook.

use super::graph::{Graph, Kind};
use super::groups::Groups;
use super::reasons::{Reasons, critical_path, footprint_heading, footprint_lines, listed, reasons, room, shortened};
use super::schedule::schedule;
use super::svg::causal_graph;
use crate::check::causal::CausalPlan;
use crate::check::validate::Actor;
use crate::front::report::drawing::{STYLE, interval};
use crate::front::report::interactive::{figure_list, flag_swatch, interactive_page, swatch, zoomable};
use maud::{Markup, html};

/// HTML without scripts, to embed in a notebook: the Gantt chart of a temporal plan, and the causal graph.
pub fn plan_fragment(causal: &CausalPlan) -> String {
    let graph = Graph::new(causal);
    let groups = Groups::new(causal, &graph);
    let fragment = html! {
        div style="max-height: 40em; overflow: auto" {
            style { (STYLE) }
            @if let Some(chart) = schedule(causal, &graph, groups.as_ref()) { (chart) }
            (graphs(&graph, groups.as_ref()))
        }
    };
    fragment.into_string()
}

/// One self-contained page: the drawings, why each step is there, and the footprint once `after` steps have run.
pub fn plan_html(causal: &CausalPlan, title: &str, after: usize) -> String {
    let graph = Graph::new(causal);
    let groups = Groups::new(causal, &graph);
    let body = html! {
        (figures(causal))
        (legend(groups.is_some(), !causal.critical_waits().is_empty()))
        @if let Some(chart) = schedule(causal, &graph, groups.as_ref()) {
            h2 { "Schedule" }
            p { "Click a step for its reasons. A line from its end then shows its slack." }
            (zoomable(chart))
            details open[groups.is_none()] { summary { "Critical path" } p { (critical_path(causal)) } }
        }
        h2 { "Causal graph" }
        @if let Some(groups) = &groups {
            p {
                "The steps are grouped by " (groups.basis) ". Each group lies below the earlier one that it waits for most often. "
                "Open a group to see its steps."
            }
        } @else {
            p { "Each step lies below those that it follows. Click a step to see what it needs and gives." }
        }
        (graphs(&graph, groups.as_ref()))
        details open[groups.is_none()] {
            summary { h2 { "Why each step is there" } }
            (table(causal, &graph))
        }
        @if let Some(footprint) = causal.footprint(after) {
            details open[groups.is_none()] {
                summary { h2 { (footprint_heading(after)) } }
                p { "A change to anything else leaves the rest of the plan valid." }
                ul.footprint { @for line in footprint_lines(&footprint) { li { (line) } } }
            }
        }
    };
    interactive_page(title, body)
}

fn graphs(graph: &Graph, groups: Option<&Groups>) -> Markup {
    let Some(groups) = groups else { return html! { figure { (causal_graph(graph)) } } };
    html! {
        figure { (causal_graph(&groups.overview())) }
        @for (group, inside) in groups.all.iter().zip(groups.insides()) {
            details data-group=(group.id) {
                summary { b { (group.name) } ": " (group.summary) }
                figure { (causal_graph(&inside)) }
            }
        }
    }
}

fn figures(causal: &CausalPlan) -> Markup {
    let count = |count: usize| Some(count as f64);
    let figures = [
        ("steps", count(causal.plan().steps().len())),
        ("cost", causal.verdict().cost()),
        ("makespan", causal.verdict().makespan()),
        ("causal links", count(causal.links().len())),
        ("parallel layers", count(causal.layers().len())),
        ("on the critical path", count(causal.critical_path().len())),
        ("serve nothing", count(causal.idle_steps().len())),
    ];
    figure_list(&figures)
}

fn legend(is_grouped: bool, has_waits: bool) -> Markup {
    let nodes = [(Kind::Critical, "critical path"), (Kind::Plain, "other step"), (Kind::Idle, "serves nothing")];
    let edges =
        [("edge", "supplies"), ("edge implied", "supplies, order implied"), ("edge protects", "must come first")];
    html! {
        ul.legend {
            @for (kind, meaning) in nodes { (swatch(kind.class(), meaning)) }
            @if has_waits { (flag_swatch("waits", "critical, and waits for a window")) }
            @if is_grouped { (swatch(Kind::Outside.class(), "of another group")) }
            @for (class, meaning) in edges {
                li { svg.replan width="26" height="14" { path class=(class) d="M0 7H26" {} } (meaning) }
            }
        }
    }
}

fn table(causal: &CausalPlan, graph: &Graph) -> Markup {
    let mut reasons = reasons(causal);
    let is_temporal = causal.verdict().makespan().is_some();
    html! {
        table.reasons {
            thead { tr { th { "Step" } th { "Needs" } th { "Gives" } th { "After" } @if is_temporal { th { "Room" } } } }
            tbody {
                @for (index, (actor, node)) in graph.nodes.iter().enumerate().skip(1) {
                    @let Reasons { needs, gives, after } = reasons.remove(actor).unwrap_or_default();
                    tr data-node=(index) tabindex="0" {
                        th scope="row" {
                            (node.label)
                            @if is_temporal && *actor != Actor::Goal { small { (interval(node.interval)) } }
                            @if node.kind == Kind::Idle { small { "serves nothing" } }
                        }
                        td data-name="Needs" { @for line in shortened(needs) { div { (line) } } }
                        td data-name="Gives" { @for line in shortened(gives) { div { (line) } } }
                        td data-name="After" { (listed(after)) }
                        @if is_temporal {
                            @let timing = actor.step().map(|step| &causal.timings()[step]);
                            td data-name="Room" { @for line in timing.into_iter().flat_map(room) { div { (line) } } }
                        }
                    }
                }
            }
        }
    }
}
