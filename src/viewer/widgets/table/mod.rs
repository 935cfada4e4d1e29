//! A virtual list with columns. Start from [`Table::show`].
//!
//! A panel only says what each row holds. The table sorts, resizes, selects, copies and takes the keys by itself.
//!
//! It scrolls by row number in `f64`. A scroll area counts pixels in `f32`, which cannot tell rows apart
//! beyond a million or so.

mod columns;
mod header;
mod keyboard;
mod row;
mod scroll_bar;
mod selection;
mod sorting;
#[cfg(test)]
mod tests;

pub(in crate::viewer) use columns::Column;
use columns::{CellPlace, ColumnLayout, ColumnState};
use eframe::egui::{Color32, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use header::Header;
pub(in crate::viewer) use keyboard::table_takes_arrows;
pub(in crate::viewer) use row::Row;
use row::RowContent;
use selection::Selection;
pub(in crate::viewer) use sorting::ColumnReader;
use sorting::Sorting;

use crate::types::counted;
use crate::viewer::theme::Palette;

const ROW_HEIGHT: f32 = 19.0;
/// The most rows that go to the clipboard. They are read within one frame.
const MOST_COPIED: usize = 10_000;

/// What a table remembers from frame to frame.
#[derive(Default)]
pub(in crate::viewer) struct Table {
    /// The position of the row at the top, and how many points the columns are scrolled to the left.
    top: f64,
    left: f32,
    /// How many rows there is room for.
    visible_rows: f64,
    /// The current row in the last frame.
    current: Option<usize>,
    /// Whether to scroll to the current row even if it has not changed.
    must_reveal: bool,
    /// Whether the user went to a row in the last frame. If the current row now changes, that is why.
    has_just_moved: bool,
    /// The count of jumps last given to [`Self::following`].
    jumps: Option<u64>,
    version: u64,
    wants_keyboard: bool,
    columns: Vec<ColumnState>,
    sorting: Sorting,
    selection: Selection,
}

/// What only some lists need.
#[derive(Clone, Copy, Default)]
pub(in crate::viewer) struct TableOptions<'a> {
    /// Reads a column on another thread, for a sort. Without it a long list is read a little in each frame.
    pub(in crate::viewer) column_reader: Option<&'a dyn Fn(usize) -> ColumnReader>,
    /// Adds to the menu of a column's title.
    pub(in crate::viewer) header_menu: Option<&'a dyn Fn(&mut Ui)>,
    /// The main list gets the keys while no table has them. Unless it is sorted, it leaves ↑ and ↓ to the shortcuts.
    pub(in crate::viewer) is_main: bool,
}

impl Table {
    /// Says which list this is. When `version` changes, the rows are sorted again and the selection is dropped.
    /// A list that only grows at its end needs no new version.
    pub(in crate::viewer) fn listing(&mut self, version: impl std::hash::Hash) -> &mut Self {
        let version = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, version);
        if std::mem::replace(&mut self.version, version) != version {
            self.sorting = Sorting::new(self.sorting.by());
            self.selection = Selection::default();
        }
        self
    }

    /// For a list whose current row is the last one before the cursor. Whenever `jumps` changes, it scrolls back to
    /// that row, or to its start if there is none.
    pub(in crate::viewer) fn following(&mut self, jumps: u64) -> &mut Self {
        self.must_reveal |= self.jumps.replace(jumps) != Some(jumps);
        self
    }

    /// Sorts as a click on a column's title does.
    #[cfg(feature = "bench")]
    pub(in crate::viewer) fn sort_by(&mut self, column: usize) {
        self.sorting = Sorting::new(Some(sorting::SortBy { column, descending: false }));
    }

    #[cfg(feature = "bench")]
    pub(in crate::viewer) fn is_sorting(&self) -> bool {
        self.sorting.is_at_work()
    }

    /// Gives it the keys when it is next shown, as a click on it would.
    pub(in crate::viewer) fn take_keyboard(&mut self) {
        self.wants_keyboard = true;
    }

    /// Fills the rest of `ui`. The `current` row is highlighted, and is scrolled to whenever it changes.
    ///
    /// `fill` is also called for rows that are out of view, to sort, copy or go to them.
    pub(in crate::viewer) fn show(
        &mut self,
        ui: &mut Ui,
        columns: &[Column<'_>],
        count: usize,
        current: Option<usize>,
        fill: impl FnMut(&mut Row<'_>),
    ) {
        self.show_with(ui, columns, count, current, TableOptions::default(), fill);
    }

    pub(in crate::viewer) fn show_with(
        &mut self,
        ui: &mut Ui,
        columns: &[Column<'_>],
        count: usize,
        current: Option<usize>,
        options: TableOptions<'_>,
        mut fill: impl FnMut(&mut Row<'_>),
    ) {
        let whole = ui.available_rect_before_wrap();
        let id = ui.allocate_rect(whole, Sense::hover()).id;
        if columns::match_states(&mut self.columns, columns) {
            self.sorting = Sorting::default();
        }
        let span = whole.with_max_x(whole.right() - scroll_bar::THICKNESS).x_range();
        let layout = columns::lay_out(columns, &self.columns, span, self.left);
        let takes_arrows = !options.is_main || self.sorting.by().is_some();
        let has_keyboard = keyboard::hold(ui, id, whole, takes_arrows, std::mem::take(&mut self.wants_keyboard));
        let mut body = whole;
        let mut copies = false;
        if columns.iter().any(|column| !column.title.is_empty()) {
            let rect;
            (rect, body) = whole.split_top_bottom_at_y(whole.top() + ROW_HEIGHT);
            let menu = options.header_menu;
            copies = self.header(ui, &Header { rect, columns, places: &layout.places, has_keyboard, menu });
        }
        if body.height() <= 0.0 {
            return;
        }
        let mut ui = ui.new_child(UiBuilder::new().max_rect(body));
        ui.shrink_clip_rect(body);

        // A row that is only read gets a response that nothing can touch.
        let inert = ui.interact(Rect::from_min_size(body.min, vec2(0.0, 0.0)), id.with("unseen"), Sense::hover());
        let mut read = |index, is_clicked| {
            let mut row = Row::new(&ui, index, &inert, &[], is_clicked);
            fill(&mut row);
            row.content
        };
        self.sorting.advance(ui.ctx(), count, options.column_reader, |index, column| {
            let content = read(index, false);
            (!content.is_child).then(|| content.texts.into_iter().nth(column).unwrap_or_default())
        });
        self.follow_current(&ui, body, current);
        if has_keyboard || (options.is_main && keyboard::is_free(ui.ctx())) {
            copies |= self.obey_keys(&ui, count, |index| _ = read(index, true));
        }
        if copies {
            self.copy(&ui, count, &layout.places, |index| read(index, false));
        }
        self.scroll(&ui, body, count, layout.overflow);
        let text_widths = self.rows(&ui, body, count, &layout.places, fill);
        if columns::fit(columns, &mut self.columns, &text_widths, layout.overflow > 0.0) {
            ui.ctx().request_repaint();
        }
        self.scroll_bars(&ui, body, count, &layout);
    }

    fn follow_current(&mut self, ui: &Ui, body: Rect, current: Option<usize>) {
        let visible_rows = f64::from(body.height() / ROW_HEIGHT);
        let is_resized = std::mem::replace(&mut self.visible_rows, visible_rows) != visible_rows;
        let is_moved = std::mem::replace(&mut self.current, current) != current;
        let must_reveal = std::mem::take(&mut self.must_reveal);
        let is_own_move = std::mem::take(&mut self.has_just_moved);
        if self.selection.caret.is_none() {
            self.selection.move_caret(current);
        }
        if is_own_move && !is_resized {
            return;
        }
        if (is_moved || must_reveal) && !is_own_move {
            self.selection.move_caret(current);
        }
        match current {
            // Keep a few rows in view beyond the current one, unless that would scroll the list under the pointer.
            Some(row) if is_moved || must_reveal || is_resized => self.reveal(row, !ui.rect_contains_pointer(body)),
            None if self.jumps.is_some() && (is_moved || must_reveal) => self.top = 0.0,
            _ => {}
        }
    }

    fn reveal(&mut self, row: usize, with_margin: bool) {
        let position = self.sorting.order.position(row) as f64;
        let is_near = (self.top - 2.0..self.top + self.visible_rows + 1.0).contains(&position);
        let margin = if with_margin { (self.visible_rows / 6.0).floor().min(3.0) } else { 0.0 };
        let nudged = self.top.max(position + 1.0 + margin - self.visible_rows).min(position - margin);
        self.top = if is_near { nudged } else { (position - self.visible_rows * 0.4).round() };
    }

    /// Returns whether the keys ask to copy the selection.
    fn obey_keys(&mut self, ui: &Ui, count: usize, go_to: impl FnOnce(usize)) -> bool {
        let keys = keyboard::take(ui, (self.visible_rows as isize - 1).max(1));
        if keys.selects_all {
            self.selection.select_all(count);
        }
        if keys.rows != 0 && count > 0 {
            let order = &self.sorting.order;
            let from = self.selection.caret.map_or(-1, |row| order.position(row) as isize);
            let row = order.row((from + keys.rows).clamp(0, count as isize - 1) as usize);
            if keys.extends {
                self.selection.extend_to(row, count, order);
            } else if self.selection.caret != Some(row) {
                self.selection.select_only(row);
                self.has_just_moved = true;
                go_to(row);
            }
            // A page key scrolls by as much as it moves.
            self.top += if keys.rows.abs() > 1 { keys.rows as f64 } else { 0.0 };
            self.reveal(row, true);
            ui.ctx().request_repaint();
        }
        keys.copies
    }

    /// Copies the selected rows as they stand on the screen, with a tab between cells.
    fn copy(&self, ui: &Ui, count: usize, places: &[Option<CellPlace>], mut read: impl FnMut(usize) -> RowContent) {
        let in_order = (0..count).map(|position| self.sorting.order.row(position));
        let mut selected = in_order.filter(|&row| self.selection.contains(row));
        let line = |row| Vec::from_iter(read(row).shown(places).map(clipboard_cell)).join("\t");
        let mut lines: Vec<_> = selected.by_ref().take(MOST_COPIED).map(line).collect();
        if let left @ 1.. = selected.count() {
            lines.push(format!("({} not copied)", counted(left, "more row")));
        }
        if !lines.is_empty() {
            ui.ctx().copy_text(lines.join("\n"));
        }
    }

    fn scroll(&mut self, ui: &Ui, body: Rect, count: usize, overflow: f32) {
        let left = self.left;
        if ui.rect_contains_pointer(body) {
            let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta));
            self.top -= f64::from(wheel.y / ROW_HEIGHT);
            self.left -= wheel.x;
        }
        // The sideways scroll bar covers half a row.
        let covered = if overflow > 0.0 { 0.5 } else { 0.0 };
        self.top = self.top.min(count as f64 + covered - self.visible_rows).max(0.0);
        self.left = self.left.clamp(0.0, overflow);
        if self.left != left {
            ui.ctx().request_repaint();
        }
    }

    /// Draws the rows in view, and returns the width of each column's widest text.
    fn rows(
        &mut self,
        ui: &Ui,
        body: Rect,
        count: usize,
        places: &[Option<CellPlace>],
        mut fill: impl FnMut(&mut Row<'_>),
    ) -> Vec<f32> {
        let palette = Palette::of(ui);
        let mut text_widths = vec![0.0_f32; places.len()];
        let top = (body.top() - self.top.fract() as f32 * ROW_HEIGHT).round();
        for (slot, position) in (self.top as usize..count).take(self.visible_rows as usize + 2).enumerate() {
            let index = self.sorting.order.row(position);
            let size = vec2(body.width() - scroll_bar::THICKNESS, ROW_HEIGHT);
            let rect = Rect::from_min_size(pos2(body.left(), top + slot as f32 * ROW_HEIGHT), size);
            let response = ui.interact(rect, ui.scope_id().with(("row", slot)), Sense::CLICK);
            let is_clicked = response.clicked() && self.click(ui, index, count);
            let is_current = self.current == Some(index);
            let is_selected = self.selection.contains(index);
            let background = match () {
                () if is_current => palette.selection,
                () if is_selected => palette.tint(palette.selection, 0.6),
                () if response.hovered() || response.context_menu_opened() => palette.control,
                () if position % 2 == 1 => palette.stripe,
                () => Color32::TRANSPARENT,
            };
            ui.painter().rect_filled(rect.with_max_x(body.right()), 0.0, background);
            let mut row = Row::new(ui, index, &response, places, is_clicked);
            fill(&mut row);
            let content = row.content;
            for &(column, width) in &content.text_widths {
                text_widths[column] = text_widths[column].max(width);
            }
            let line = |gap| Vec::from_iter(content.shown(places).filter(|text| !text.is_empty())).join(gap);
            response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current || is_selected, line(" | ")));
            if content.is_cut {
                response.on_hover_ui_at_pointer(|ui| _ = ui.label(line("   ")));
            }
        }
        text_widths
    }

    /// Changes the selection, and returns whether the click was a plain one.
    fn click(&mut self, ui: &Ui, row: usize, count: usize) -> bool {
        let modifiers = ui.input(|input| input.modifiers);
        ui.ctx().request_repaint();
        match (modifiers.shift, modifiers.command) {
            (true, _) => self.selection.extend_to(row, count, &self.sorting.order),
            (false, true) => self.selection.toggle(row, count),
            (false, false) => {
                self.selection.select_only(row);
                self.has_just_moved = true;
            }
        }
        !modifiers.shift && !modifiers.command
    }

    fn scroll_bars(&mut self, ui: &Ui, body: Rect, count: usize, layout: &ColumnLayout) {
        let (rest, track) = body.split_left_right_at_x(body.right() - scroll_bar::THICKNESS);
        if count as f64 > self.visible_rows {
            self.top = scroll_bar::show(ui, track, "Scroll bar", self.top, self.visible_rows, count as f64);
        }
        let track = rest.with_min_y(rest.bottom() - scroll_bar::THICKNESS);
        let [left, visible, whole] = [self.left, rest.width(), rest.width() + layout.overflow].map(f64::from);
        self.left = scroll_bar::show(ui, track, "Sideways scroll bar", left, visible, whole) as f32;
    }
}

/// A cell's text, made safe to paste into a terminal or a spreadsheet.
fn clipboard_cell(text: &str) -> String {
    let is_number = text.split(' ').next().is_some_and(|word| word.parse::<f64>().is_ok());
    let is_plain_number = is_number && text.chars().all(|c| c.is_ascii_alphanumeric() || " .,+-".contains(c));
    if is_plain_number { text.to_owned() } else { crate::export::spreadsheet_text(text) }
}
