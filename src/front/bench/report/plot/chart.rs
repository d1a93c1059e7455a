//! Draws panels side by side, with one legend below them, as SVG. Series differ in shape too, for print without colour.

use super::axis::Axis;
use crate::base::{Error, HashSet};
use crate::front::bench::report::table::without_controls;
use plotters::coord::Shift;
use plotters::prelude::*;

pub(super) type Point = (f64, f64);
type Pixel = (i32, i32);
type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const FONT: (&str, u32) = ("sans-serif", 17);
/// In pixels. The first is a little more than the mean width of a letter.
const LETTER: u32 = 8;
const LEGEND_LINE: u32 = 22;
const BELOW_PANEL: u32 = 48;
const MARGIN: u32 = 12;
const MAX_LABEL_LETTERS: usize = 44;
/// Beyond so many marks in a panel, those that would cover each other are drawn once, so that the file stops growing.
const MAX_DISTINCT_MARKS: usize = 2000;
/// Okabe and Ito's colours, which the colour-blind can tell apart, with grey for their yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(140, 140, 140),
];
const SHAPES: [&[Pixel]; 4] = [
    &[(-3, -3), (3, -3), (3, 3), (-3, 3)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
];
const GUIDE: RGBColor = RGBColor(90, 96, 108);
const GRID: RGBColor = RGBColor(226, 228, 232);

#[derive(Default)]
pub(super) struct Series {
    /// Decides its colour and shape.
    pub(super) style: usize,
    pub(super) marks: Vec<Point>,
    pub(super) lines: Vec<Vec<Point>>,
}

pub(super) struct Panel {
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    /// Dashed lines.
    pub(super) guides: Vec<Vec<Point>>,
}

pub(super) struct Chart {
    pub(super) panels: Vec<Panel>,
    /// Each with its style.
    pub(super) legend: Vec<(usize, String)>,
    /// Of each panel, without its labels.
    pub(super) size: (u32, u32),
}

/// Keeps the end of a long name, where names differ most.
pub(super) fn label(text: &str) -> String {
    let (text, extra) = (without_controls(text), text.chars().count().saturating_sub(MAX_LABEL_LETTERS));
    if extra == 0 { text } else { std::iter::once('…').chain(text.chars().skip(extra + 1)).collect() }
}

fn width_of<'t>(labels: impl Iterator<Item = &'t String>) -> u32 {
    LETTER * labels.map(|label| label.chars().count() as u32).max().unwrap_or(0)
}

impl Chart {
    pub(super) fn svg(&self) -> Result<String, Error> {
        let widths = Vec::from_iter(self.panels.iter().map(|panel| panel.label_width() + self.size.0 + 2 * MARGIN));
        let (width, entry) = (widths.iter().sum::<u32>(), width_of(self.legend.iter().map(|it| &it.1)) + 34);
        let (columns, top) = (((width - 2 * MARGIN) / entry).max(1), self.size.1 + BELOW_PANEL + 2 * MARGIN);
        let (height, mut svg) = (top + LEGEND_LINE * (self.legend.len() as u32).div_ceil(columns) + 4, String::new());
        let canvas = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
        let draw = || {
            canvas.fill(&WHITE)?;
            let mut rest = canvas.split_vertically(top).0;
            for (panel, &width) in self.panels.iter().zip(&widths) {
                let (own, others) = rest.split_horizontally(width);
                panel.draw(&own, &canvas)?;
                rest = others;
            }
            let left = (width - entry * columns.min(self.legend.len() as u32).min(width / entry)) / 2;
            for (place, (style, text)) in (0..).zip(&self.legend) {
                let (x, y) = ((left + place % columns * entry) as i32, (top + place / columns * LEGEND_LINE) as i32);
                mark(&canvas, (x + 8, y + 8), *style, 1.0)?;
                canvas.draw(&Text::new(text.as_str(), (x + 20, y + 2), FONT))?;
            }
            canvas.present()
        };
        draw().map_err(|cause| Error::Internal(format!("cannot plot: {cause}")))?;
        drop(canvas);
        Ok(svg)
    }
}

impl Panel {
    fn label_width(&self) -> u32 {
        width_of(self.y.ticks.iter().map(|tick| &tick.1)) + if self.y.title.is_empty() { 8 } else { 36 }
    }

    fn draw(&self, area: &Canvas, whole: &Canvas) -> Drawn {
        let mut builder = ChartBuilder::on(area);
        builder.margin(MARGIN).x_label_area_size(BELOW_PANEL).y_label_area_size(self.label_width());
        let mut chart = builder.build_cartesian_2d(self.x.clone(), self.y.clone())?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc(&self.x.title)
            .y_desc(&self.y.title)
            .draw()?;
        for guide in &self.guides {
            chart.draw_series(DashedLineSeries::new(guide.iter().copied(), 5, 4, GUIDE.into()))?;
        }
        let marks: usize = self.series.iter().map(|series| series.marks.len()).sum();
        let (opacity, mut drawn) = (if marks > 200 { 0.6 } else { 1.0 }, HashSet::default());
        for Series { style, marks: points, lines } in &self.series {
            let stroke = COLOURS[style % COLOURS.len()].stroke_width(2);
            lines
                .iter()
                .try_for_each(|line| chart.draw_series(LineSeries::new(line.iter().copied(), stroke)).map(drop))?;
            let cut = lines.iter().flatten().map(|end| (end, self.x.side_of(end.0), -self.y.side_of(end.1)));
            for (end, right, down) in cut.filter(|it| (it.1, it.2) != (0, 0)) {
                let (x, y) = chart.backend_coord(end);
                let barb = |side: i32| (x - 5 * right + side * down, y - 5 * down + side * right);
                whole.draw(&PathElement::new([barb(4), (x, y), barb(-4)], stroke))?;
            }
            for (x, y) in points.iter().map(|point| chart.backend_coord(point)) {
                if drawn.insert(if marks > MAX_DISTINCT_MARKS { (x / 5, y / 5, 0) } else { (x, y, *style) }) {
                    mark(whole, (x, y), *style, opacity)?;
                }
            }
        }
        Ok(())
    }
}

/// Eight colours and five shapes give 40 styles.
fn mark(canvas: &Canvas, (x, y): Pixel, style: usize, opacity: f64) -> Drawn {
    let fill = COLOURS[style % COLOURS.len()].mix(opacity).filled();
    match (style % (SHAPES.len() + 1)).checked_sub(1) {
        None => canvas.draw(&Circle::new((x, y), 4, fill)),
        Some(shape) => {
            canvas.draw(&Polygon::new(Vec::from_iter(SHAPES[shape].iter().map(|it| (x + it.0, y + it.1))), fill))
        }
    }
}
