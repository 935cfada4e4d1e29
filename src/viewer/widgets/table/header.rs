//! A table's titles. A click on one sorts, its right edge is dragged to resize, and its menu chooses the columns.

use eframe::egui::{Align2, CursorIcon, Rangef, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2};

use super::Table;
use super::columns::{CellPlace, Column, NARROWEST, PADDING, match_states};
use super::sorting::{SortBy, Sorting};
use crate::viewer::theme::{Palette, SMALL};
use crate::viewer::widgets::one_line;

/// How far to each side of a column's edge a drag takes hold of it.
const GRIP: f32 = 3.0;

pub(super) struct Header<'a> {
    pub(super) rect: Rect,
    pub(super) columns: &'a [Column<'a>],
    pub(super) places: &'a [Option<CellPlace>],
    pub(super) has_keyboard: bool,
    pub(super) menu: Option<&'a dyn Fn(&mut Ui)>,
}

impl Table {
    /// Returns whether its menu asked to copy the selection.
    pub(super) fn header(&mut self, ui: &mut Ui, header: &Header<'_>) -> bool {
        let palette = Palette::of(ui);
        let mut ui = ui.new_child(UiBuilder::new().id_salt("header").max_rect(header.rect));
        ui.shrink_clip_rect(header.rect);
        let line = if header.has_keyboard { palette.accent } else { palette.line };
        ui.painter().hline(header.rect.x_range(), header.rect.bottom() - 0.5, (1.0, line));
        let shown = || header.places.iter().enumerate().filter_map(|(column, place)| Some((column, (*place)?)));
        let mut copies = false;
        for (column, place) in shown() {
            copies |= self.title(&ui, header, column, place);
        }
        // The edges come second, so that they lie on top of the titles.
        shown().for_each(|(column, place)| self.edge(&ui, header, column, place));
        copies
    }

    fn title(&mut self, ui: &Ui, header: &Header<'_>, column: usize, place: CellPlace) -> bool {
        let palette = Palette::of(ui);
        let Column { title, sorts, .. } = header.columns[column];
        let rect = Rect::from_x_y_ranges(place.span.expand(PADDING / 2.0), header.rect.y_range());
        let response = ui.interact(rect, ui.scope_id().with(("title", column)), Sense::CLICK);
        let by = self.sorting.by().filter(|by| by.column == column);
        let mark = match by {
            None => "",
            Some(_) if self.sorting.is_at_work() => " …",
            Some(SortBy { descending: false, .. }) => " ↑",
            Some(SortBy { descending: true, .. }) => " ↓",
        };
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Column: {title}{mark}")));
        let colour = if by.is_some() || (sorts && response.hovered()) { palette.strong } else { palette.weak };
        let mark = one_line(ui, mark.to_owned(), SMALL, palette.accent, f32::INFINITY);
        let text = one_line(ui, title.to_owned(), SMALL, colour, place.span.span() + PADDING / 2.0 - mark.size().x);
        let mut x = if place.right { place.span.max - text.size().x - mark.size().x } else { place.span.min };
        for galley in [text, mark] {
            let at = Align2::LEFT_CENTER.anchor_size(pos2(x, rect.center().y), galley.size());
            x = at.right();
            ui.painter().galley(at.min, galley, colour);
        }
        if sorts && response.clicked() {
            self.sort(match by {
                None => Some(SortBy { column, descending: false }),
                Some(SortBy { descending: false, .. }) => Some(SortBy { column, descending: true }),
                Some(_) => None,
            });
            ui.ctx().request_repaint();
        }
        let mut copies = false;
        response.context_menu(|ui| {
            self.column_choices(ui, header);
            copies = ui.button("Copy the selected rows").clicked();
            if let Some(menu) = header.menu {
                ui.separator();
                menu(ui);
            }
        });
        copies
    }

    fn sort(&mut self, by: Option<SortBy>) {
        self.sorting = Sorting::new(by);
        // The point of a sort is what comes first. The list's own order goes back to the current row.
        self.top = 0.0;
        self.must_reveal = by.is_none();
    }

    fn column_choices(&mut self, ui: &mut Ui, header: &Header<'_>) {
        let titled =
            || header.columns.iter().zip(header.places).enumerate().filter(|(_, (it, _))| !it.title.is_empty());
        let is_one_left = titled().filter(|(_, (_, place))| place.is_some()).count() == 1;
        for (index, (column, place)) in titled() {
            let mut is_shown = place.is_some();
            if ui.checkbox(&mut is_shown, column.title).changed() && (is_shown || !is_one_left) {
                self.columns[index].is_wanted = Some(is_shown);
            }
        }
        ui.separator();
        if ui.button("Reset the columns").clicked() {
            self.columns.clear();
            match_states(&mut self.columns, header.columns);
            self.sort(None);
        }
    }

    fn edge(&mut self, ui: &Ui, header: &Header<'_>, column: usize, place: CellPlace) {
        let palette = Palette::of(ui);
        let x = place.span.max + PADDING / 2.0;
        let grip = Rect::from_x_y_ranges(Rangef::point(x).expand(GRIP), header.rect.y_range());
        let response = ui.interact(grip, ui.scope_id().with(("edge", column)), Sense::CLICK | Sense::DRAG);
        let title = header.columns[column].title;
        response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, format!("Edge: {title}")));
        let colour = if response.hovered() || response.dragged() { palette.accent } else { palette.line };
        ui.painter().vline(ui.painter().round_to_pixel_center(x), header.rect.y_range().shrink(4.0), (1.0, colour));
        if response.double_clicked() {
            self.columns[column].dragged_width = None;
        } else if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            // Flexible columns to the left keep their widths, or the edge would slide from under the pointer.
            for (state, earlier) in self.columns.iter_mut().zip(header.places).take(column) {
                if let Some(earlier) = earlier.filter(|earlier| !earlier.grows) {
                    state.dragged_width = Some(earlier.span.span() + PADDING);
                }
            }
            self.columns[column].dragged_width = Some((pointer.x + PADDING / 2.0 - place.span.min).max(NARROWEST));
            ui.ctx().request_repaint();
        }
        response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    }
}
