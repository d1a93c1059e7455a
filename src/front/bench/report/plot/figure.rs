//! A drawn chart with its caption.

use super::chart::Chart;
use crate::base::Error;
use crate::front::bench::report::table::Table;

pub(in crate::front::bench::report) struct Figure {
    /// That of its file.
    pub(in crate::front::bench::report) name: String,
    pub(in crate::front::bench::report) svg: String,
    pub(in crate::front::bench::report) caption: String,
    /// Its means, which the rows do not hold.
    pub(in crate::front::bench::report) numbers: Option<Table>,
    pub(in crate::front::bench::report) is_detail: bool,
}

/// `None` if there is nothing to draw.
pub(super) type Drawing = Result<Option<Figure>, Error>;

pub(super) fn draw(name: impl Into<String>, caption: String, chart: &Chart) -> Drawing {
    draw_with(name, caption, chart, None)
}

pub(super) fn draw_with(name: impl Into<String>, caption: String, chart: &Chart, numbers: Option<Table>) -> Drawing {
    let is_empty = chart.panels.iter().flat_map(|panel| &panel.series).all(|series| series.marks.is_empty());
    (!is_empty)
        .then(|| Ok(Figure { name: name.into(), svg: chart.svg()?, caption, numbers, is_detail: false }))
        .transpose()
}
