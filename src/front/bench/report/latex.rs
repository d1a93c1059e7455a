//! A table as a `tabular`, to `\input` into a document that uses the package `booktabs`.

use super::table::{Cell, Table, without_controls};

/// The title and the note are comments, from which to write a caption.
pub(super) fn tabular(table: &Table) -> String {
    let line = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
    let alignment = String::from_iter((0..table.columns.len()).map(|it| if table.is_text(it) { 'l' } else { 'r' }));
    let head = line(table.columns.iter().map(|title| escaped(title)).collect());
    let body = String::from_iter(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    let (title, note) = (without_controls(&table.title), without_controls(&table.note));
    format!(
        "% {title}\n% {note}\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n"
    )
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => escaped(text),
        Cell::Number(None) | Cell::Estimate(None) => "--".into(),
        number => number.to_string().replace('-', "$-$").replace(" [", " {\\scriptsize[").replace(']', "]}"),
    }
}

fn escaped(text: &str) -> String {
    let spell = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '"' => "\\texttt{\"}".into(),
        // At the start of a row, these would be read as part of the line break before it.
        '[' | '*' => format!("{{{c}}}"),
        c => c.into(),
    };
    String::from_iter(without_controls(text).chars().map(spell)).replace("--", "-{}-")
}
