//! The report as one page, with no script and no link to anything outside.

use super::plot::Figure;
use super::table::Table;
use crate::front::report::page;
use maud::{Markup, PreEscaped, html};

pub(super) fn render(
    extent: &str,
    notices: impl Iterator<Item = String>,
    setting: &str,
    tables: &[Table],
    figures: &[Figure],
) -> String {
    let (details, headlines): (Vec<&Table>, Vec<&Table>) = tables.iter().partition(|table| table.is_detail);
    let (minor, main): (Vec<&Figure>, Vec<&Figure>) = figures.iter().partition(|figure| figure.is_detail);
    let body = html! {
        h1 { "replan bench: " (extent) }
        @for notice in notices { p.notice { (notice) } }
        p { (setting) "." }
        @for headline in headlines { (table(headline)) }
        (plots("Figures", &main))
        @for detail in details { (table(detail)) }
        (plots("Further figures", &minor))
    };
    page("replan bench", &[include_str!("page.css")], body)
}

fn plots(title: &str, figures: &[&Figure]) -> Markup {
    html! {
        @if !figures.is_empty() { h2 { (title) } }
        div.plots {
            @for it in figures {
                figure { (PreEscaped(&it.svg)) figcaption { (it.caption) " " code { "figures/" (it.name) ".svg" @if it.numbers.is_some() { ", .csv" } } } }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    let is_text: Vec<bool> = (0..table.columns.len()).map(|column| table.is_text(column)).collect();
    html! {
        h2 { (table.title) }
        p { (table.note) " " code { "tables/" (table.name) ".tex, .csv" } }
        div.scroll {
            table {
                thead { tr { @for (name, &is_text) in table.columns.iter().zip(&is_text) { th.text[is_text] { (name) } } } }
                tbody {
                    @for row in &table.rows {
                        tr { @for (cell, &is_text) in row.iter().zip(&is_text) { td.text[is_text] { (cell) } } }
                    }
                }
            }
        }
    }
}
