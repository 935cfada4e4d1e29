//! Drawing one lane after another: names at the left, and spans and marks that can be hovered and clicked.

use eframe::egui::{self, Color32, Painter, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::GUTTER;
use super::axis::Axis;
use crate::types::Time;
use crate::viewer::theme::SMALL;
use crate::viewer::view::View;
use crate::viewer::widgets::one_line;

pub(super) struct Lanes<'a> {
    pub(super) ui: &'a mut Ui,
    pub(super) view: &'a View<'a>,
    pub(super) axis: &'a Axis,
    /// The response of the area that all lanes share, which takes the pointer's clicks and drags.
    pub(super) canvas: &'a Response,
    pub(super) height: f32,
    /// How many have been added.
    pub(super) count: f32,
}

pub(super) struct Lane<'a> {
    ui: &'a Ui,
    axis: &'a Axis,
    canvas: &'a Response,
    pub(super) painter: Painter,
    pub(super) rect: Rect,
    /// The whole row, name included.
    pub(super) row: Response,
    /// Whether a span or mark has already taken the pointer, so that only one shows its tooltip.
    is_claimed: bool,
}

pub(super) fn paint_name(ui: &Ui, row: Rect, name: &str, colour: Color32, indent: f32) {
    let galley = one_line(ui, name.to_owned(), SMALL, colour, GUTTER - indent - 14.0);
    ui.painter().galley(row.left_center() + vec2(8.0 + indent, -galley.size().y / 2.0), galley, colour);
}

impl Lanes<'_> {
    pub(super) fn add(&mut self, name: &str, colour: Color32, indent: f32) -> Lane<'_> {
        self.count += 1.0;
        let (whole, _) = self.ui.allocate_exact_size(vec2(self.ui.available_width(), self.height), Sense::hover());
        let row =
            self.ui.interact(whole.with_max_x(self.axis.span.min), self.ui.next_auto_id().with("name"), Sense::CLICK);
        row.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Lane: {name}")));
        paint_name(self.ui, whole, name, colour, indent);
        let rect = Rect::from_x_y_ranges(self.axis.span, whole.y_range()).shrink2(vec2(0.0, 1.0));
        Lane {
            ui: self.ui,
            axis: self.axis,
            canvas: self.canvas,
            painter: self.ui.painter_at(rect),
            rect,
            row,
            is_claimed: false,
        }
    }
}

impl Lane<'_> {
    /// A stretch of time with a name in it. Returns whether it was clicked.
    ///
    /// Most spans of a long session are too narrow for their text, so it is made only if it shows.
    pub(super) fn span(
        &mut self,
        [start, end]: [Time; 2],
        fill: Color32,
        text: impl FnOnce() -> String,
        tip: impl FnOnce() -> String,
    ) -> bool {
        let left = self.axis.x(start);
        let right = self.axis.x(end);
        let rect = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 2.0), self.rect.y_range());
        self.painter.rect_filled(rect, 2.0, fill);
        let visible = rect.intersect(self.rect);
        if visible.width() > 26.0 {
            let colour = self.ui.visuals().strong_text_color();
            let galley = one_line(self.ui, text(), SMALL, colour, visible.width() - 8.0);
            self.painter.galley(visible.left_center() + vec2(5.0, -galley.size().y / 2.0), galley, colour);
        }
        self.claim(rect.expand2(vec2(1.0, 0.0)), tip)
    }

    /// A diamond at a moment. Returns whether it was clicked.
    pub(super) fn mark(&mut self, time: Time, colour: Color32, tip: impl FnOnce() -> String) -> bool {
        let x = self.axis.x(time);
        let y = self.rect.center().y;
        let r = 4.5;
        let corners = vec![pos2(x, y - r), pos2(x + r, y), pos2(x, y + r), pos2(x - r, y)];
        self.painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
        self.claim(Rect::from_x_y_ranges(x - r..=x + r, self.rect.y_range()), tip)
    }

    /// An upright bar at a moment, as high as a share of the lane. Returns whether it was clicked.
    pub(super) fn bar(&mut self, time: Time, share: f32, colour: Color32, tip: impl FnOnce() -> String) -> bool {
        let x = self.axis.x(time);
        let column = Rect::from_x_y_ranges(x - 1.5..=x + 1.5, self.rect.y_range());
        let height = (share.min(1.0) * column.height()).max(2.0);
        self.painter.rect_filled(column.with_min_y(column.bottom() - height), 0.0, colour);
        self.claim(column.expand2(vec2(1.0, 0.0)), tip)
    }

    /// Words after a mark, if they fit before `until`.
    pub(super) fn caption(&self, time: Time, until: Time, text: &str, colour: Color32) {
        let x = self.axis.x(time) + 8.0;
        let room = self.axis.x(until).min(self.rect.right()) - x - 6.0;
        if room > 40.0 {
            let galley = one_line(self.ui, text.to_owned(), SMALL, colour, room);
            self.painter.galley(pos2(x, self.rect.center().y - galley.size().y / 2.0), galley, colour);
        }
    }

    fn claim(&mut self, rect: Rect, tip: impl FnOnce() -> String) -> bool {
        let is_under =
            self.canvas.hover_pos().is_some_and(|pointer| rect.intersect(self.painter.clip_rect()).contains(pointer));
        if !is_under || self.is_claimed || self.canvas.dragged() {
            return false;
        }
        self.is_claimed = true;
        self.canvas.clone().on_hover_ui_at_pointer(|ui| _ = ui.add(egui::Label::new(tip())));
        self.canvas.clicked()
    }
}
