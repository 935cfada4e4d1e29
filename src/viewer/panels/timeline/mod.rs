//! The timeline: the playback controls, a scrubber over the whole session, and lanes over a stretch of it.

mod axis;
mod client_lane;
mod controls;
mod entity_lanes;
mod lanes;
mod movement_lane;
mod plot_lanes;
mod session_lanes;
mod thinning;

use axis::Axis;
use eframe::egui::{
    self, PointerButton, Rangef, Rect, Response, Role, Sense, Shape, Stroke, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};
use egui_tiles::UiResponse;
use entity_lanes::EntityLanes;
use lanes::Lanes;

use crate::types::Time;
use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::viewer::widgets::padded;

/// The width of the lanes' names.
const GUTTER: f32 = 132.0;
const SCRUBBER_HEIGHT: f32 = 16.0;
const RULER_HEIGHT: f32 = 17.0;
/// What a jump to a Use shows, in seconds before and after.
const AROUND_A_USE: [f64; 2] = [1.0, 4.0];

#[derive(Default)]
pub(super) struct Timeline {
    /// The stretch in view, in seconds; without one, the whole session.
    window: Option<[f64; 2]>,
    /// The cursor's time and the model's `use_jumps` in the last frame, to notice when either changes.
    followed: (Time, u64),
    /// Where a drag that marks a loop began.
    loop_start: Option<Time>,
    session: session_lanes::SessionLanes,
    client: client_lane::ClientLane,
    plots: plot_lanes::PlotLanes,
    entities: Vec<EntityLanes>,
    /// How many lanes there were last time, which decides their height.
    lane_count: f32,
}

impl Timeline {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) -> UiResponse {
        ui.spacing_mut().item_spacing.y = 0.0;
        padded(ui, |ui| controls::show(ui, view, &mut self.window));
        let area = ui.available_rect_before_wrap();
        let span = Rangef::new(area.left() + GUTTER, (area.right() - 12.0).max(area.left() + GUTTER + 1.0));
        let whole = Axis::whole(view, span);
        self.follow(view, &whole);
        let (scrubber, rest) = area.split_top_bottom_at_y(area.top() + SCRUBBER_HEIGHT);
        let rest = rest.with_min_y(rest.top() + 2.0);
        let canvas = ui.interact(
            Rect::from_x_y_ranges(span, rest.y_range()),
            ui.scope_id().with("lanes"),
            Sense::CLICK | Sense::DRAG,
        );
        canvas.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Lanes"));
        self.steer(ui, view, &canvas, &whole);
        let axis = whole.showing(self.window);
        self.scrubber(ui, view, scrubber, &whole, &axis);

        let (ruler, body) = rest.split_top_bottom_at_y(rest.top() + RULER_HEIGHT);
        axis.paint_ruler(ui, view, ruler, body.bottom());
        let mut body_ui = ui.new_child(UiBuilder::new().max_rect(body));
        let lanes = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        let source = egui::scroll_area::ScrollSource::MOUSE_WHEEL | egui::scroll_area::ScrollSource::SCROLL_BAR;
        lanes.scroll_source(source).show(&mut body_ui, |ui| self.lanes(ui, view, &axis, &canvas));
        paint_cursor(ui, view, &axis, rest);
        lanes::paint_name(ui, ruler, "Timeline", view.palette.weak, 0.0);
        let grip = ui.interact(ruler.with_max_x(span.min), ui.scope_id().with("grip"), Sense::DRAG);
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Move the timeline"));
        if grip.on_hover_cursor(egui::CursorIcon::Grab).drag_started() {
            UiResponse::DragStarted
        } else {
            UiResponse::None
        }
    }

    /// Keeps the cursor in view when it moves, and zooms in after a jump to a Use.
    fn follow(&mut self, view: &View<'_>, whole: &Axis) {
        let (time, jumps) = std::mem::replace(&mut self.followed, (view.cursor.time, view.model.use_jumps));
        let now = view.cursor.time.seconds();
        let [start, end] = self.window.unwrap_or(whole.seconds);
        if jumps != view.model.use_jumps {
            let length = (end - start).min(AROUND_A_USE[0] + AROUND_A_USE[1]);
            let lead = length * AROUND_A_USE[0] / (AROUND_A_USE[0] + AROUND_A_USE[1]);
            self.window = whole.fit([now - lead, now - lead + length]);
        } else if time != view.cursor.time && !(start..=end).contains(&now) {
            let lead = (end - start) * if now > end { 0.1 } else { 0.9 };
            self.window = whole.fit([now - lead, now - lead + end - start]);
        }
    }

    fn steer(&mut self, ui: &Ui, view: &View<'_>, canvas: &Response, whole: &Axis) {
        let axis = whole.showing(self.window);
        let mut pan = 0.0;
        let mut zoom = 1.0;
        if let Some(pointer) = canvas.interact_pointer_pos().filter(|_| canvas.dragged_by(PointerButton::Primary)) {
            let time = axis.time(axis.span.clamp(pointer.x));
            if canvas.drag_started() && ui.input(|input| input.modifiers.shift) {
                self.loop_start = ui.input(|input| input.pointer.press_origin()).map(|origin| axis.time(origin.x));
            }
            match self.loop_start {
                Some(start) => view.ask(ModelAction::SetLoop(Some([start.min(time), start.max(time)]))),
                None => view.ask(ModelAction::Seek(view.replay.cursor_at(time))),
            }
        } else {
            self.loop_start = None;
            pan = canvas.drag_delta().x;
        }
        // A lane's mark under the pointer asks for a jump later in the frame, which overrides this.
        if let Some(pointer) = canvas.interact_pointer_pos().filter(|_| canvas.clicked()) {
            view.ask(ModelAction::Seek(view.replay.cursor_at(axis.time(pointer.x))));
        }
        let Some(pointer) = ui.input(|input| input.pointer.hover_pos()) else { return };
        if ui.rect_contains_pointer(canvas.rect) {
            let (scroll, pinch) =
                ui.input_mut(|input| (std::mem::take(&mut input.smooth_scroll_delta), input.zoom_delta()));
            pan += scroll.x;
            zoom = f64::from(pinch * (scroll.y / 160.0).exp());
        }
        if pan != 0.0 || zoom != 1.0 {
            self.window = whole.fit(axis.moved(pan, zoom, pointer.x));
        }
    }

    fn scrubber(&mut self, ui: &Ui, view: &View<'_>, row: Rect, whole: &Axis, axis: &Axis) {
        let palette = view.palette;
        let rect = Rect::from_x_y_ranges(whole.span, row.y_range());
        let response = ui.interact(rect, ui.scope_id().with("scrubber"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, view.cursor.time.seconds(), "Scrubber"));
        lanes::paint_name(ui, row, "Whole session", palette.weak, 0.0);
        let painter = ui.painter_at(rect.expand2(vec2(6.0, 0.0)));
        painter.rect_filled(rect, 3.0, palette.control);
        if self.window.is_some() {
            let shown = axis.seconds.map(|seconds| whole.x(Time::from_seconds(seconds)));
            let shown = Rect::from_x_y_ranges(shown[0] - 1.0..=shown[1] + 1.0, rect.y_range());
            painter.rect(shown, 2.0, palette.selection, (1.0, palette.accent), egui::StrokeKind::Middle);
        }
        self.session.paint_overview(&painter, view, whole, rect);
        let x = whole.x(view.cursor.time);
        painter.rect_filled(Rect::from_x_y_ranges(x - 1.5..=x + 1.5, rect.y_range()), 1.5, palette.changed);
        if let Some(pointer) = response.interact_pointer_pos() {
            view.ask(ModelAction::Seek(view.replay.cursor_at(whole.time(whole.span.clamp(pointer.x)))));
        } else if let Some(pointer) = response.hover_pos() {
            let time = whole.time(pointer.x);
            response.on_hover_text_at_pointer(format!("{time} s, {}", view.clock(time, "%H:%M:%S")));
        }
    }

    fn lanes(&mut self, ui: &mut Ui, view: &View<'_>, axis: &Axis, canvas: &Response) {
        let height = ((ui.clip_rect().height().min(ui.available_height()) - 4.0) / self.lane_count.max(1.0))
            .floor()
            .clamp(15.0, 24.0);
        let mut lanes = Lanes { ui, view, axis, canvas, height, count: 0.0 };
        self.session.show(&mut lanes);
        self.client.show(&mut lanes);
        self.plots.show(&mut lanes);
        let selected = view.model.selected.filter(|guid| !view.model.pinned.contains(guid));
        let mut known = std::mem::take(&mut self.entities);
        for guid in selected.into_iter().chain(view.model.pinned.iter().copied()) {
            let cached =
                known.iter().position(|lanes| lanes.is_current(view, guid, axis)).map(|place| known.swap_remove(place));
            let entity = cached.unwrap_or_else(|| EntityLanes::sample(view, guid, axis));
            entity.show(&mut lanes);
            self.entities.push(entity);
        }
        if std::mem::replace(&mut self.lane_count, lanes.count) != lanes.count {
            ui.ctx().request_repaint();
        }
    }
}

fn paint_cursor(ui: &Ui, view: &View<'_>, axis: &Axis, area: Rect) {
    let palette = view.palette;
    let painter = ui.painter_at(Rect::from_x_y_ranges(axis.span.expand(6.0), area.y_range()));
    if let Some([start, end]) = view.model.playback.looped.map(|range| range.map(|time| axis.x(time))) {
        painter.rect_filled(
            Rect::from_x_y_ranges(start..=end, area.y_range()),
            0.0,
            palette.accent.gamma_multiply(0.1),
        );
        painter.rect_filled(Rect::from_x_y_ranges(start..=end, area.top()..=area.top() + 3.0), 0.0, palette.accent);
    }
    let x = axis.x(view.cursor.time);
    painter.vline(x, area.y_range(), (1.5, palette.changed));
    let head = vec![pos2(x - 5.0, area.top()), pos2(x + 5.0, area.top()), pos2(x, area.top() + 7.0)];
    painter.add(Shape::convex_polygon(head, palette.changed, Stroke::NONE));
}
