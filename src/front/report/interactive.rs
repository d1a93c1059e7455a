//! The frame and the parts of the pages on which a reader can choose a step.

use super::drawing::STYLE;
use super::gantt::ZOOMS;
use super::page::page;
use crate::base::Decimal;
use maud::{Markup, PreEscaped, html};

pub(super) fn interactive_page(title: &str, body: Markup) -> String {
    let body = html! {
        h1 { (title) }
        (body)
        aside hidden aria-live="polite" {}
        script { (PreEscaped(include_str!("interactive.js"))) }
    };
    page(title, &[STYLE.0, include_str!("interactive.css")], body)
}

/// Those that have a value, to three decimals.
pub(super) fn figure_list(figures: &[(&str, Option<f64>)]) -> Markup {
    html! {
        ul.figures {
            @for (name, value) in figures {
                @if let Some(value) = value { li { b { (Decimal((value * 1e3).round() / 1e3)) } (name) } }
            }
        }
    }
}

/// An item of a legend.
pub(super) fn swatch(class: &str, meaning: &str) -> Markup {
    html! {
        li {
            svg.replan width="26" height="14" { g class={ "node " (class) } { rect x="1" y="1" width="24" height="12" rx="3" {} } }
            (meaning)
        }
    }
}

/// An item of a legend, for a strip above a bar.
pub(super) fn flag_swatch(class: &str, meaning: &str) -> Markup {
    html! { li { svg.replan width="26" height="14" { line class={ "flag " (class) } x2="26" y1="7" y2="7" {} } (meaning) } }
}

/// A Gantt chart with buttons that stretch its axis.
pub(super) fn zoomable(chart: Markup) -> Markup {
    html! {
        section {
            p.zoom { "Zoom" @for zoom in ZOOMS { button value=(zoom) aria-pressed=(zoom == 1) { (zoom) "×" } } }
            figure { (chart) }
        }
    }
}
