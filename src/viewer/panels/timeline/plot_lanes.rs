//! A lane for each plotted number: a line of steps, scaled to the values in view.

use eframe::egui::{Align2, Mesh, Rangef, Rect, Role, Sense, WidgetInfo, pos2, vec2};

use super::axis::Axis;
use super::lanes::Lanes;
use crate::types::Time;
use crate::viewer::action::ModelAction;
use crate::viewer::background_query::BackgroundQuery;
use crate::viewer::plot::{Plot, PlotPoint};
use crate::viewer::theme::SMALL;
use crate::viewer::widgets::one_line;

/// The width of a column, in points.
const COLUMN: f32 = 1.5;
/// The least and the greatest of each so many points are kept, so that a column need not look at them all.
const CHUNK: usize = 256;

#[derive(Default)]
pub(super) struct PlotLanes(Vec<PlotLane>);

struct PlotLane {
    plot: Plot,
    points: BackgroundQuery<u64, PlotPoint, Points>,
    columns: Option<(ColumnsKey, Vec<Option<Extent>>)>,
}

/// The axis, the number of points and the model's generation that columns were worked out for.
type ColumnsKey = (Axis, usize, u64);

/// The least and the greatest of some values.
type Extent = [f64; 2];

fn union(extents: impl IntoIterator<Item = Extent>) -> Option<Extent> {
    extents.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

#[derive(Default)]
struct Points {
    all: Vec<PlotPoint>,
    /// Of each whole chunk.
    extents: Vec<Extent>,
}

impl Extend<PlotPoint> for Points {
    fn extend<I: IntoIterator<Item = PlotPoint>>(&mut self, points: I) {
        self.all.extend(points);
        let chunks = self.all[self.extents.len() * CHUNK..].chunks_exact(CHUNK);
        self.extents.extend(chunks.filter_map(|chunk| union(chunk.iter().map(|point| [point.1; 2]))));
    }
}

impl Points {
    /// Of the values that hold between two times, the one from before included.
    fn extent(&self, from: Time, to: Time) -> Option<Extent> {
        let [start, end] = [from, to].map(|time| self.all.partition_point(|point| point.0.time <= time));
        let start = start.saturating_sub(1);
        let chunks = start.div_ceil(CHUNK)..end / CHUNK;
        let each = |range: std::ops::Range<usize>| self.all[range].iter().map(|point| [point.1; 2]);
        if chunks.is_empty() {
            return union(each(start..end));
        }
        let rest = each(start..chunks.start * CHUNK).chain(each(chunks.end * CHUNK..end));
        union(rest.chain(self.extents[chunks].iter().copied()))
    }
}

impl PlotLanes {
    pub(super) fn show(&mut self, lanes: &mut Lanes<'_>) {
        let mut known = std::mem::take(&mut self.0);
        for plot in &lanes.view.model.plots {
            let kept = known.iter().position(|lane| lane.plot == *plot).map(|place| known.swap_remove(place));
            let mut lane =
                kept.unwrap_or_else(|| PlotLane { plot: plot.clone(), points: Default::default(), columns: None });
            lane.show(lanes);
            self.0.push(lane);
        }
    }
}

impl PlotLane {
    fn show(&mut self, lanes: &mut Lanes<'_>) {
        let Self { plot, points, columns } = self;
        let (view, axis, canvas) = (lanes.view, lanes.axis, lanes.canvas);
        let palette = view.palette;
        let points = points.results(view.model.generation, || plot.start(view));
        let unit = if plot.is_percentage(view) { "%" } else { "" };
        let write = |value: f64| format!("{}{unit}", rounded(value));
        let last_at = |cursor| points.all[..points.all.partition_point(|point| point.0 <= cursor)].last();

        let upper = lanes.add(plot.name(), palette.text, 0.0);
        let (name, upper) = (upper.row.rect, upper.rect);
        let value = last_at(view.cursor).map_or_else(|| "no value yet".to_owned(), |point| write(point.1));
        let lower = lanes.add(&format!("= {value}"), palette.accent, 8.0);
        let (beside_value, lower) = (lower.row.rect, lower.rect);
        let ui = &*lanes.ui;
        let rect = upper.union(lower);
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 2.0, palette.stripe.gamma_multiply(0.8));

        let key = (*axis, points.all.len(), view.model.generation);
        columns.take_if(|columns| columns.0 != key);
        let (_, columns) = columns.get_or_insert_with(|| {
            let edges = Vec::from_iter(axis.edges(COLUMN));
            (key, edges.windows(2).map(|edge| points.extent(edge[0], edge[1])).collect())
        });
        let extent = union(columns.iter().flatten().copied());
        if let Some([least, most]) = extent {
            // A vital starts from zero, or a scratch would look like a death.
            let least = if matches!(plot, Plot::Vital(..)) { least.min(0.0) } else { least };
            let heights = rect.y_range().shrink(2.0);
            let share = |value: f64| if most > least { ((value - least) / (most - least)) as f32 } else { 0.5 };
            let y = |value| heights.max - share(value) * heights.span();
            let width = rect.width() / columns.len() as f32;
            let mut mesh = Mesh::default();
            let mut left = rect.left();
            for run in columns.chunk_by(|a, b| a == b) {
                let across = Rangef::new(left, left + width * run.len() as f32);
                left = across.max;
                if let Some([low, high]) = run[0] {
                    let (line, below) = (y(high) - 0.75..=y(low) + 0.75, y(low)..=rect.bottom());
                    mesh.add_colored_rect(Rect::from_x_y_ranges(across, below), palette.accent.gamma_multiply(0.14));
                    mesh.add_colored_rect(Rect::from_x_y_ranges(across, line), palette.accent);
                }
            }
            painter.add(mesh);
        }
        let range = extent.map(|[least, most]| format!(", from {} to {}", write(least), write(most)));
        let caption = one_line(
            ui,
            format!("{} {}{}", plot.name(), plot.origin(view), range.unwrap_or_default()),
            SMALL,
            palette.weak,
            rect.width(),
        );
        let place = Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(5.0, 0.0), caption.size());
        painter.rect_filled(place.expand2(vec2(3.0, 0.0)), 2.0, palette.panel.gamma_multiply(0.8));
        painter.galley(place.min, caption, palette.weak);

        if let Some(pointer) = canvas.hover_pos().filter(|&at| painter.clip_rect().contains(at) && !canvas.dragged())
            && let Some(&(since, value)) = last_at(view.replay.cursor_at(axis.time(pointer.x)))
        {
            canvas.clone().on_hover_text_at_pointer(format!(
                "{} is {} from {} s",
                plot.name(),
                write(value),
                since.time
            ));
        }
        let cross = Rect::from_center_size(pos2(name.right() - 12.0, beside_value.center().y), vec2(14.0, 14.0));
        let remove = ui.interact(cross, ui.next_auto_id().with("remove"), Sense::CLICK);
        remove.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Remove the plot of {}", plot.name())));
        let colour = if remove.hovered() { palette.strong } else { palette.weak };
        ui.painter().text(cross.center(), Align2::CENTER_CENTER, "×", SMALL, colour);
        if remove.on_hover_text("Remove the plot").clicked() {
            view.ask(ModelAction::TogglePlot(plot.clone()));
        }
    }
}

/// A whole number whole, and any other to a thousandth, unless it is very large or small.
fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 | 0.001..1e15 => format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        _ => format!("{value:.3e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Cursor;

    #[test]
    fn a_column_has_every_value_that_holds_in_it() {
        let value = |index: i64| (index * 7919 % 1009) as f64;
        let mut points = Points::default();
        for part in [0..300, 300..1000] {
            points.extend(part.map(|index| (Cursor { time: Time(10 * index), ..Cursor::default() }, value(index))));
        }

        for (first, last) in [(0, 0), (3, 200), (255, 257), (100, 900), (256, 511), (0, 999)] {
            let expected = union((first..=last).map(|index| [value(index); 2]));
            assert_eq!(points.extent(Time(10 * first + 1), Time(10 * last + 2)), expected);
        }
        assert_eq!(points.extent(Time(-9), Time(-1)), None);
    }
}
