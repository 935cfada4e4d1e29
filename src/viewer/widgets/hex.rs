//! Bytes as hex and text, with one range highlighted.

use std::fmt::Write;
use std::ops::Range;

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, Rect, Role, ScrollArea, Sense, TextFormat, Ui, WidgetInfo, vec2};

use crate::viewer::theme::{MONO, Palette};

const LINE_HEIGHT: f32 = 16.0;
/// Characters before the first byte of a line.
const GUTTER: usize = 6;

/// The columns that a line of `count` bytes takes.
const fn columns(count: usize) -> usize {
    GUTTER + count * 4 + 1
}

#[derive(Default)]
pub(in crate::viewer) struct HexView {
    /// The range that was last brought into view.
    revealed: Range<usize>,
}

impl HexView {
    /// About the height that so many bytes take in a width, in whole lines of at most `most` together.
    pub(in crate::viewer) fn height(count: usize, width: f32, most: f32) -> f32 {
        let lines = count.div_ceil(if width >= columns(16) as f32 * 7.0 + 12.0 { 16 } else { 8 });
        lines.min((most / LINE_HEIGHT) as usize).max(1) as f32 * LINE_HEIGHT
    }

    /// Shows `bytes`, of which those from `unread` on are flagged. Returns the byte that was clicked.
    pub(in crate::viewer) fn show(
        &mut self,
        ui: &mut Ui,
        bytes: &[u8],
        highlighted: Range<usize>,
        unread: usize,
    ) -> Option<usize> {
        let glyph = ui.painter().layout_no_wrap("0".repeat(64), MONO, Color32::WHITE).size().x / 64.0;
        let room = ((ui.available_width() - 10.0) / glyph) as usize;
        let width = [16, 8].into_iter().find(|&count| columns(count) <= room).unwrap_or(4);
        let mut area = ScrollArea::vertical().id_salt("hex").auto_shrink(false).min_scrolled_height(0.0);
        if std::mem::replace(&mut self.revealed, highlighted.clone()) != highlighted {
            let top = (highlighted.start / width) as f32 * LINE_HEIGHT;
            area = area.vertical_scroll_offset((top + LINE_HEIGHT * 3.0 - ui.available_height()).clamp(0.0, top));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        area.show_rows(ui, LINE_HEIGHT, bytes.len().div_ceil(width), |ui, lines| {
            for start in lines.map(|line| line * width) {
                let line = HexLine { start, bytes: &bytes[start..bytes.len().min(start + width)], width, glyph };
                clicked = line.show(ui, &highlighted, unread).or(clicked);
            }
        });
        clicked
    }
}

struct HexLine<'a> {
    start: usize,
    bytes: &'a [u8],
    width: usize,
    glyph: f32,
}

impl HexLine<'_> {
    fn show(&self, ui: &mut Ui, highlighted: &Range<usize>, unread: usize) -> Option<usize> {
        let palette = Palette::of(ui);
        let (rect, response) =
            ui.allocate_exact_size(vec2(columns(self.width) as f32 * self.glyph, LINE_HEIGHT), Sense::CLICK);
        let text_column = GUTTER + self.width * 3 + 1;
        let span = |from: usize, to: usize| {
            Rect::from_x_y_ranges(
                rect.left() + from as f32 * self.glyph..=rect.left() + to as f32 * self.glyph,
                rect.y_range(),
            )
        };
        let [from, to] =
            [highlighted.start, highlighted.end].map(|end| end.saturating_sub(self.start).min(self.bytes.len()));
        if from < to {
            let hex = span(GUTTER + from * 3, GUTTER + to * 3 - 1).expand2(vec2(2.0, 0.0));
            ui.painter().rect_filled(hex, 2.0, palette.selection);
            ui.painter().rect_filled(span(text_column + from, text_column + to), 2.0, palette.selection);
        }
        let colour = |place: usize| match self.start + place {
            offset if highlighted.contains(&offset) => palette.strong,
            offset if offset >= unread => palette.warning,
            _ if self.bytes[place] == 0 => palette.weak,
            _ => palette.text,
        };
        let mut job = LayoutJob::default();
        let mut add = |text: &str, colour| job.append(text, 0.0, TextFormat::simple(MONO, colour));
        add(&format!("{:<GUTTER$}", format!("{:04X}", self.start % 0x10_0000)), palette.weak);
        self.bytes.iter().enumerate().for_each(|(place, byte)| add(&format!("{byte:02X} "), colour(place)));
        add(&" ".repeat((self.width - self.bytes.len()) * 3 + 1), palette.weak);
        self.bytes.iter().enumerate().for_each(|(place, &byte)| add(&character(byte).to_string(), colour(place)));
        let galley = ui.painter().layout_job(job);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, from < to, galley.text()));
        ui.painter().galley(rect.left_center() - vec2(0.0, galley.size().y / 2.0), galley, palette.text);

        let pointer = response.interact_pointer_pos().filter(|_| response.clicked())?;
        let column = ((pointer.x - rect.left()) / self.glyph) as usize;
        let place = if column >= text_column { column - text_column } else { column.checked_sub(GUTTER)? / 3 };
        (place < self.bytes.len()).then_some(self.start + place)
    }
}

fn character(byte: u8) -> char {
    if byte.is_ascii_graphic() || byte == b' ' { byte.into() } else { '.' }
}

/// `4b f7 00 00`, for the clipboard.
pub(in crate::viewer) fn hex_dump(bytes: &[u8]) -> String {
    let mut text = String::new();
    for byte in bytes {
        let _ = write!(text, "{}{byte:02x}", if text.is_empty() { "" } else { " " });
    }
    text
}
