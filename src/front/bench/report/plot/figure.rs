//! A drawn chart with its caption.

use super::chart::Chart;
use crate::base::Error;

pub(in crate::front::bench::report) struct Figure {
    /// That of its file.
    pub(in crate::front::bench::report) name: String,
    pub(in crate::front::bench::report) svg: String,
    pub(in crate::front::bench::report) caption: String,
    pub(in crate::front::bench::report) is_detail: bool,
}

/// `None` if there is nothing to draw.
pub(super) type Drawing = Result<Option<Figure>, Error>;

pub(super) fn draw(name: impl Into<String>, caption: String, chart: &Chart) -> Drawing {
    let is_empty = chart.panels.iter().flat_map(|panel| &panel.series).all(|series| series.marks.is_empty());
    (!is_empty).then(|| Ok(Figure { name: name.into(), svg: chart.svg()?, caption, is_detail: false })).transpose()
}
