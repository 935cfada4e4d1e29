//! A tree of fields beside their bytes. Choosing a field lights its bytes, and choosing a byte finds its field.

use std::collections::BTreeSet;

use eframe::egui::{self, CursorIcon, Ui, UiBuilder};

use crate::protocol::FieldValue;
use crate::types::printable;
use crate::viewer::action::ModelAction;
use crate::viewer::panels::field_lines::FieldLine;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, HexView, Table, copy_button, hex_dump};

const COLUMNS: [Column; 2] = [Column::flexible("", 1.0), Column::flexible("", 1.45)];

#[derive(Default)]
pub(super) struct FieldTree {
    table: Table,
    hex: HexView,
    /// The index of the chosen line.
    chosen: Option<usize>,
    /// The indices of the lines that the user has opened or closed.
    toggled: BTreeSet<usize>,
}

impl FieldTree {
    /// `menu` adds to a field's context menu.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        view: &View<'_>,
        lines: &[FieldLine<'_>],
        (bytes, unread): (&[u8], usize),
        menu: impl Fn(&mut Ui, &FieldLine<'_>),
    ) {
        let whole = ui.available_rect_before_wrap();
        let hex_height = HexView::height(bytes.len(), whole.width() - 8.0, whole.height() * 0.36) + 8.0;
        let (mut tree, hex) = match whole.width() > whole.height() * 1.6 && whole.width() > 620.0 {
            true => whole.split_left_right_at_x(whole.right() - 310.0),
            false => whole.split_top_bottom_at_y(whole.bottom() - hex_height),
        };
        ui.painter().rect_filled(hex, 0.0, view.palette.stripe);
        let far_end = if hex.top() > whole.top() { hex.right_top() } else { hex.left_bottom() };
        ui.painter().line_segment([hex.left_top(), far_end], (1.0, view.palette.line));
        let chosen = self.chosen.and_then(|place| lines.get(place));
        if let Some(line) = chosen.filter(|line| line.value.len() > 30) {
            let (rest, text) = tree.split_top_bottom_at_y(tree.bottom() - (tree.height() * 0.4).min(72.0));
            whole_value(
                &mut ui.new_child(UiBuilder::new().id_salt("value").max_rect(text.shrink2(egui::vec2(8.0, 3.0)))),
                line,
            );
            tree = rest;
        }
        let highlighted = chosen.map_or(0..0, |line| line.range.clone());
        self.tree(&mut ui.new_child(UiBuilder::new().id_salt("tree").max_rect(tree)), view, lines, bytes, menu);
        let mut hex_ui =
            ui.new_child(UiBuilder::new().id_salt("bytes").max_rect(hex.shrink(4.0).with_min_x(hex.left() + 6.0)));
        if let Some(offset) = self.hex.show(&mut hex_ui, bytes, highlighted, bytes.len().saturating_sub(unread)) {
            self.choose_byte(lines, offset);
            ui.ctx().request_repaint();
        }
    }

    fn is_open(&self, lines: &[FieldLine<'_>], place: usize) -> bool {
        lines[place].starts_open != self.toggled.contains(&place)
    }

    fn toggle(&mut self, place: usize) {
        if !self.toggled.remove(&place) {
            self.toggled.insert(place);
        }
    }

    /// Chooses the innermost field that holds a byte, and opens those around it.
    fn choose_byte(&mut self, lines: &[FieldLine<'_>], offset: usize) {
        let holders: Vec<_> = (0..lines.len()).filter(|&place| lines[place].range.contains(&offset)).collect();
        self.chosen = holders.iter().copied().rev().max_by_key(|&place| lines[place].depth);
        for place in holders {
            if !self.is_open(lines, place) {
                self.toggle(place);
            }
        }
    }

    fn tree(
        &mut self,
        ui: &mut Ui,
        view: &View<'_>,
        lines: &[FieldLine<'_>],
        bytes: &[u8],
        menu: impl Fn(&mut Ui, &FieldLine<'_>),
    ) {
        let mut shown = Vec::new();
        let mut closed_at = usize::MAX;
        for (place, line) in lines.iter().enumerate() {
            if line.depth <= closed_at {
                closed_at = if self.is_open(lines, place) { usize::MAX } else { line.depth };
                shown.push((place, closed_at == usize::MAX));
            }
        }
        let current = shown.iter().position(|row| Some(row.0) == self.chosen);
        let mut clicked = None;
        let mut is_by_pointer = false;
        self.table.show(ui, &COLUMNS, shown.len(), current, |row| {
            let (place, is_open) = shown[row.index];
            let line = &lines[place];
            row.indent(line.depth, (line.children > 0).then_some(is_open));
            row.text(&line.name, view.palette.weak);
            let value =
                row.mono(&line.value, if line.guid.is_some() { view.palette.accent } else { view.palette.text });
            let link = line.guid.filter(|_| row.ui.rect_contains_pointer(value));
            if link.is_some() {
                row.ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            }
            if row.clicked() {
                link.into_iter().for_each(|guid| view.ask(ModelAction::FrameEntity(Some(guid))));
                clicked = Some(place);
                is_by_pointer = row.response.clicked();
            }
            row.response.context_menu(|ui| {
                menu(ui, line);
                copy_button(ui, "Copy the value", || plain_value(line));
                copy_button(ui, "Copy its bytes", || hex_dump(bytes.get(line.range.clone()).unwrap_or_default()));
                if let Some(guid) = line.guid {
                    ui.separator();
                    view.entity_menu(ui, guid);
                }
            });
        });
        if let Some(place) = clicked {
            // The first click on an open group only lights its bytes.
            if is_by_pointer && lines[place].children > 0 && (self.chosen == clicked || !self.is_open(lines, place)) {
                self.toggle(place);
            }
            self.chosen = clicked;
            ui.ctx().request_repaint();
        }
    }
}

fn plain_value(line: &FieldLine<'_>) -> String {
    match line.node.map(|node| &node.value) {
        Some(FieldValue::Text(text)) => text.clone(),
        Some(FieldValue::Guid(guid)) => guid.to_string(),
        _ => line.value.clone(),
    }
}

/// A value that is too long for its row, wrapped and selectable.
fn whole_value(ui: &mut Ui, line: &FieldLine<'_>) {
    let lines: Vec<_> = plain_value(line).lines().map(|line| printable(line).into_owned()).collect();
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| ui.label(lines.join("\n")));
}
