//! One row, as a panel fills it. The same calls paint the row, or only give its texts for sorting and copying.

use eframe::egui::{Align2, Color32, FontId, Rangef, Rect, Response, Ui, pos2};

use super::columns::CellPlace;
use crate::viewer::theme::{BODY, MONO, Palette};
use crate::viewer::widgets::one_line;

/// One row being filled. Cells go in the order of the columns.
pub(in crate::viewer) struct Row<'a> {
    pub(in crate::viewer) ui: &'a Ui,
    /// Its place in the panel's own list, however the table is sorted.
    pub(in crate::viewer) index: usize,
    pub(in crate::viewer) response: &'a Response,
    /// Empty if the row is only read.
    places: &'a [Option<CellPlace>],
    is_clicked: bool,
    indent: f32,
    spans: bool,
    pub(super) content: RowContent,
}

/// What a panel put in a row.
#[derive(Default)]
pub(super) struct RowContent {
    /// One for each column, even one that is left out.
    pub(super) texts: Vec<String>,
    /// Whether it belongs to the row above, and so stays with it in a sort.
    pub(super) is_child: bool,
    pub(super) is_cut: bool,
    /// The whole width of the text in each column that can grow, by the column's place.
    pub(super) text_widths: Vec<(usize, f32)>,
}

impl RowContent {
    /// The texts of the columns that show.
    pub(super) fn shown<'a>(&'a self, places: &'a [Option<CellPlace>]) -> impl Iterator<Item = &'a str> {
        self.texts.iter().zip(places).filter(|(_, place)| place.is_some()).map(|(text, _)| text.as_str())
    }
}

impl<'a> Row<'a> {
    pub(super) fn new(
        ui: &'a Ui,
        index: usize,
        response: &'a Response,
        places: &'a [Option<CellPlace>],
        is_clicked: bool,
    ) -> Self {
        Self { ui, index, response, places, is_clicked, indent: 0.0, spans: false, content: RowContent::default() }
    }

    /// Whether the user has gone to this row, by a plain click or with a key. A click that selects does not count.
    pub(in crate::viewer) fn clicked(&self) -> bool {
        self.is_clicked
    }

    /// Fills the next cell, and returns where its text lies.
    pub(in crate::viewer) fn text(&mut self, text: impl ToString, colour: Color32) -> Rect {
        self.cell(text.to_string(), BODY, colour)
    }

    pub(in crate::viewer) fn mono(&mut self, text: impl ToString, colour: Color32) -> Rect {
        self.cell(text.to_string(), MONO, colour)
    }

    /// Moves the next cell right by so many levels, with an arrow if the row can open. In a sort, only the rows of
    /// level 0 that can open move, and each takes along the rows beneath it.
    pub(in crate::viewer) fn indent(&mut self, depth: usize, open: Option<bool>) {
        self.indent = (depth + 1) as f32 * 12.0;
        self.content.is_child = depth > 0 || open.is_none();
        if let (Some(open), Some(place)) = (open, self.next_place()) {
            let at = pos2(place.span.min + self.indent - 7.0, self.response.rect.center().y);
            let arrow = if open { "▾" } else { "▸" };
            self.ui.painter().text(at, Align2::CENTER_CENTER, arrow, MONO, Palette::of(self.ui).weak);
        }
    }

    /// Lets the next cell run to the row's end.
    pub(in crate::viewer) fn span_the_rest(&mut self) {
        self.spans = true;
    }

    /// A stripe down the row's left edge.
    pub(in crate::viewer) fn flag(&self, colour: Color32) {
        if !self.places.is_empty() {
            let rect = self.response.rect;
            self.ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 0.0, colour);
        }
    }

    fn next_place(&self) -> Option<CellPlace> {
        *self.places.get(self.content.texts.len())?
    }

    fn cell(&mut self, text: String, font: FontId, colour: Color32) -> Rect {
        let indent = std::mem::take(&mut self.indent);
        let place = self.next_place().filter(|_| !text.is_empty());
        let rect = place.map_or(Rect::NOTHING, |place| self.paint(place, indent, &text, font, colour));
        self.content.texts.push(text);
        rect
    }

    fn paint(&mut self, place: CellPlace, indent: f32, text: &str, font: FontId, colour: Color32) -> Rect {
        let span = if self.spans { Rangef::new(place.span.min, self.response.rect.right()) } else { place.span };
        let line = |width| one_line(self.ui, text.to_owned(), font.clone(), colour, width);
        let galley = line(span.span() - indent);
        if place.grows && !self.spans {
            let whole = if galley.elided { line(f32::INFINITY).size().x } else { galley.size().x };
            self.content.text_widths.push((self.content.texts.len(), indent + whole));
        }
        let x = if place.right { span.max - galley.size().x } else { span.min + indent };
        let rect = Rect::from_min_size(pos2(x, self.response.rect.center().y - galley.size().y / 2.0), galley.size());
        self.content.is_cut |= galley.elided;
        self.ui.painter().galley(rect.min, galley, colour);
        rect
    }
}
