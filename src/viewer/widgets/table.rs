//! A virtual list with columns.
//!
//! It scrolls by row number in `f64`. A scroll area counts pixels in `f32`, which cannot tell rows apart
//! beyond a million or so.

use eframe::egui::{
    Align2, Color32, FontId, Rangef, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};

use super::one_line;
use crate::viewer::theme::{BODY, MONO, Palette, SMALL};

pub(super) const ROW_HEIGHT: f32 = 19.0;
const SCROLL_BAR: f32 = 10.0;
const PADDING: f32 = 8.0;
/// The most that a fixed column widens, in points, for numbers that do not fit.
const MOST_EXTRA_WIDTH: f32 = 40.0;

#[derive(Clone, Copy)]
pub(in crate::viewer) struct Column {
    title: &'static str,
    /// In points, or for a flexible column its share of what the others leave.
    width: f32,
    flexible: bool,
    right: bool,
    /// The narrowest table that has room for it.
    min_table_width: f32,
}

impl Column {
    pub(in crate::viewer) const fn fixed(title: &'static str, width: f32) -> Self {
        Self { title, width, flexible: false, right: false, min_table_width: 0.0 }
    }

    pub(in crate::viewer) const fn number(title: &'static str, width: f32) -> Self {
        Self { right: true, ..Self::fixed(title, width) }
    }

    pub(in crate::viewer) const fn flexible(title: &'static str, share: f32) -> Self {
        Self { flexible: true, ..Self::fixed(title, share) }
    }

    /// Leaves the column out of a table narrower than this.
    pub(in crate::viewer) const fn hidden_below(self, min_table_width: f32) -> Self {
        Self { min_table_width, ..self }
    }
}

/// A table's scroll position.
#[derive(Default)]
pub(in crate::viewer) struct Table {
    top: f64,
    /// The current row when it was last brought into view.
    revealed: Option<usize>,
    /// How many rows there is room for.
    visible_rows: f64,
    /// The width that each fixed column has gained, for numbers that did not fit.
    extra_widths: Vec<f32>,
}

/// One row being drawn. Cells go in the order of the columns.
pub(in crate::viewer) struct Row<'a> {
    pub(in crate::viewer) ui: &'a Ui,
    pub(in crate::viewer) index: usize,
    pub(in crate::viewer) response: &'a Response,
    cells: std::slice::Iter<'a, Option<(Rangef, bool)>>,
    indent: f32,
    spans: bool,
    /// The texts of its cells, for a screen reader and for the tooltip of a row that is cut.
    texts: Vec<String>,
    is_cut: bool,
    /// The first column whose number does not fit, counted from the last column.
    too_narrow: Option<usize>,
}

impl Row<'_> {
    /// Draws the next cell, and returns where its text lies.
    pub(in crate::viewer) fn text(&mut self, text: impl ToString, colour: Color32) -> Rect {
        self.cell(text.to_string(), BODY, colour)
    }

    pub(in crate::viewer) fn mono(&mut self, text: impl ToString, colour: Color32) -> Rect {
        let left = self.cells.len();
        let was_cut = std::mem::take(&mut self.is_cut);
        let rect = self.cell(text.to_string(), MONO, colour);
        self.too_narrow = self.too_narrow.or(self.is_cut.then_some(left));
        self.is_cut |= was_cut;
        rect
    }

    /// Moves the next cell right by so many levels, with an arrow if the row can open.
    pub(in crate::viewer) fn indent(&mut self, depth: usize, open: Option<bool>) {
        self.indent = (depth + 1) as f32 * 12.0;
        if let (Some(open), Some(Some((span, _)))) = (open, self.cells.clone().next()) {
            let at = pos2(span.min + self.indent - 7.0, self.response.rect.center().y);
            self.ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                if open { "▾" } else { "▸" },
                MONO,
                Palette::of(self.ui).weak,
            );
        }
    }

    /// Lets the next cell run to the row's end.
    pub(in crate::viewer) fn span_the_rest(&mut self) {
        self.spans = true;
    }

    /// A stripe down the row's left edge.
    pub(in crate::viewer) fn flag(&self, colour: Color32) {
        let rect = self.response.rect;
        self.ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 0.0, colour);
    }

    fn cell(&mut self, text: String, font: FontId, colour: Color32) -> Rect {
        let indent = std::mem::take(&mut self.indent);
        let Some(&Some((span, right))) = self.cells.next().filter(|_| !text.is_empty()) else { return Rect::NOTHING };
        let span = if self.spans { Rangef::new(span.min, self.response.rect.right()) } else { span };
        let galley = one_line(self.ui, text.clone(), font, colour, span.span() - indent);
        let x = if right { span.max - galley.size().x } else { span.min + indent };
        let rect = Rect::from_min_size(pos2(x, self.response.rect.center().y - galley.size().y / 2.0), galley.size());
        self.is_cut |= galley.elided;
        self.texts.push(text);
        self.ui.painter().galley(rect.min, galley, colour);
        rect
    }
}

impl Table {
    /// Fills the rest of `ui`. The `current` row is highlighted, and is scrolled to whenever it changes.
    pub(in crate::viewer) fn show(
        &mut self,
        ui: &mut Ui,
        columns: &[Column],
        count: usize,
        current: Option<usize>,
        mut draw: impl FnMut(&mut Row<'_>),
    ) {
        let palette = Palette::of(ui);
        let whole = ui.available_rect_before_wrap();
        ui.allocate_rect(whole, Sense::hover());
        self.extra_widths.resize(columns.len(), 0.0);
        let widened = |(column, gained): (&Column, &f32)| Column { width: column.width + gained, ..*column };
        let cells = lay_out(&Vec::from_iter(columns.iter().zip(&self.extra_widths).map(widened)), whole.x_range());
        let mut to_widen = None;
        let has_header = columns.iter().any(|column| !column.title.is_empty());
        let body = whole.with_min_y(whole.top() + if has_header { ROW_HEIGHT } else { 0.0 });
        if has_header {
            header(ui, whole.with_max_y(body.top()), columns, &cells);
        }
        if body.height() <= 0.0 {
            return;
        }
        self.scroll(ui, body, count, current);

        let mut ui = ui.new_child(UiBuilder::new().max_rect(body));
        ui.shrink_clip_rect(body);
        let first = self.top as usize;
        let top = (body.top() - self.top.fract() as f32 * ROW_HEIGHT).round();
        for (slot, index) in (first..count).take(self.visible_rows as usize + 2).enumerate() {
            let size = vec2(body.width() - SCROLL_BAR, ROW_HEIGHT);
            let rect = Rect::from_min_size(pos2(body.left(), top + slot as f32 * ROW_HEIGHT), size);
            let response = ui.interact(rect, ui.scope_id().with(("row", slot)), Sense::CLICK);
            let fill = match () {
                () if current == Some(index) => palette.selection,
                () if response.hovered() || response.context_menu_opened() => palette.control,
                () if index % 2 == 1 => palette.stripe,
                () => Color32::TRANSPARENT,
            };
            ui.painter().rect_filled(rect.with_max_x(body.right()), 0.0, fill);
            let mut row = Row {
                ui: &ui,
                index,
                response: &response,
                cells: cells.iter(),
                indent: 0.0,
                spans: false,
                texts: Vec::new(),
                is_cut: false,
                too_narrow: None,
            };
            draw(&mut row);
            let Row { texts, is_cut, too_narrow, .. } = row;
            let can_widen = |&place: &usize| !columns[place].flexible && self.extra_widths[place] < MOST_EXTRA_WIDTH;
            to_widen = to_widen.or(too_narrow.map(|left| columns.len() - left).filter(can_widen));
            response
                .widget_info(|| WidgetInfo::selected(Role::Button, true, current == Some(index), texts.join(" | ")));
            if is_cut {
                response.on_hover_ui_at_pointer(|ui| _ = ui.label(texts.join("   ")));
            }
        }
        if let Some(place) = to_widen {
            self.extra_widths[place] += PADDING;
            ui.ctx().request_repaint();
        }
        self.scroll_bar(&ui, body, count);
    }

    fn scroll(&mut self, ui: &Ui, body: Rect, count: usize, current: Option<usize>) {
        let visible_rows = f64::from(body.height() / ROW_HEIGHT);
        let is_resized = std::mem::replace(&mut self.visible_rows, visible_rows) != visible_rows;
        if ui.rect_contains_pointer(body) {
            self.top -= f64::from(ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y)) / ROW_HEIGHT);
        }
        let is_moved = std::mem::replace(&mut self.revealed, current) != current;
        if let Some(row) = current.filter(|_| is_moved || is_resized).map(|row| row as f64) {
            let is_near = (self.top - 2.0..self.top + visible_rows + 1.0).contains(&row);
            // Keep a few rows in view beyond the current one, unless that would scroll the list under the pointer.
            let margin = if ui.rect_contains_pointer(body) { 0.0 } else { (visible_rows / 6.0).floor().min(3.0) };
            let nudged = self.top.max(row + 1.0 + margin - visible_rows).min(row - margin);
            self.top = if is_near { nudged } else { (row - visible_rows * 0.4).round() };
        }
        self.top = self.top.min(count as f64 - visible_rows).max(0.0);
    }

    fn scroll_bar(&mut self, ui: &Ui, body: Rect, count: usize) {
        let range = count as f64 - self.visible_rows;
        if range <= 0.0 {
            return;
        }
        let track = body.with_min_x(body.right() - SCROLL_BAR);
        let length = (track.height() * (self.visible_rows / count as f64) as f32).max(20.0).min(track.height() * 0.9);
        let travel = track.height() - length;
        let response = ui.interact(track, ui.scope_id().with("scroll bar"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Scroll bar"));
        let start = track.top() + (self.top / range) as f32 * travel;
        if let Some(pointer) = response.interact_pointer_pos() {
            let by = response.drag_delta().y;
            let is_on_handle = (start..start + length).contains(&(pointer.y - by));
            let moved = if is_on_handle { by } else { pointer.y - length / 2.0 - start };
            self.top = (self.top + f64::from(moved / travel) * range).clamp(0.0, range);
        }
        let palette = Palette::of(ui);
        let colour = if response.hovered() || response.dragged() { palette.weak } else { palette.line };
        let handle = Rect::from_x_y_ranges(track.x_range().shrink(2.0), start..=start + length);
        ui.painter().rect_filled(handle, 3.0, colour);
    }
}

/// The span of each column's text and whether it is right-aligned; `None` for a column with no room.
fn lay_out(columns: &[Column], span: Rangef) -> Vec<Option<(Rangef, bool)>> {
    let fits = |column: &Column| column.min_table_width <= span.span();
    let sum =
        |flexible| columns.iter().filter(|it| fits(it) && it.flexible == flexible).map(|it| it.width).sum::<f32>();
    let spare = (span.span() - PADDING - SCROLL_BAR - sum(false)).max(0.0) / sum(true).max(f32::EPSILON);
    let mut x = span.min + PADDING;
    let mut place = |column: &Column| {
        let start = x;
        x += if column.flexible { column.width * spare } else { column.width };
        (Rangef::new(start, (x - PADDING).min(span.max - SCROLL_BAR).max(start)), column.right)
    };
    columns.iter().map(|column| fits(column).then(|| place(column))).collect()
}

fn header(ui: &Ui, rect: Rect, columns: &[Column], cells: &[Option<(Rangef, bool)>]) {
    let palette = Palette::of(ui);
    ui.painter().hline(rect.x_range(), rect.bottom() - 0.5, (1.0, palette.line));
    for (column, &(span, right)) in
        columns.iter().zip(cells).filter_map(|(column, cell)| Some((column, cell.as_ref()?)))
    {
        let (x, align) = if right { (span.max, Align2::RIGHT_CENTER) } else { (span.min, Align2::LEFT_CENTER) };
        ui.painter().text(pos2(x, rect.center().y), align, column.title, SMALL, palette.weak);
    }
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;

    #[test]
    fn a_column_widens_for_a_long_number() {
        let show = |ui: &mut Ui, (table, is_cut): &mut (Table, bool)| {
            table.show(ui, &[Column::number("Time", 70.0), Column::flexible("", 1.0)], 1, None, |row| {
                row.mono("215999.999", Color32::WHITE);
                *is_cut = row.is_cut;
            });
        };
        let mut harness = Harness::new_ui_state(show, Default::default());
        harness.run();

        assert!(harness.state().0.extra_widths[0] > 0.0 && !harness.state().1);
    }

    #[test]
    fn rows_stay_exact_among_five_million() {
        let show = |ui: &mut Ui, (table, clicked): &mut (Table, Option<usize>)| {
            table.show(ui, &[Column::flexible("n", 1.0)], 5_000_000, Some(4_999_990), |row| {
                row.text(row.index, Color32::WHITE);
                *clicked = row.response.clicked().then_some(row.index).or(*clicked);
            });
        };
        let mut harness = Harness::new_ui_state(show, Default::default());
        harness.run();

        let [a, b] = ["4999998", "4999999"].map(|label| harness.get_by_label(label).rect().top());
        harness.get_by_label("4999998").click();
        harness.run();

        assert_eq!(b - a, ROW_HEIGHT);
        assert_eq!(harness.state().1, Some(4_999_998));
    }
}
