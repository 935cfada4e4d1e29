//! The playback buttons. Their icons are drawn as shapes, as the fonts have no such glyphs.

use eframe::egui::{Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

#[derive(Clone, Copy)]
pub(in crate::viewer) enum Icon {
    Play,
    Pause,
    /// A fixed step of time.
    Frame {
        forward: bool,
    },
    KeyFrame {
        forward: bool,
    },
    /// One message.
    Message {
        forward: bool,
    },
    /// The entity's next or previous change.
    Change {
        forward: bool,
    },
}

/// `label` names the button for a screen reader.
pub(in crate::viewer) fn icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let width = if matches!(icon, Icon::Play | Icon::Pause) { 36.0 } else { 26.0 };
    let (rect, response) = ui.allocate_exact_size(vec2(width, 22.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), label));
    let painter = ui.painter();
    let visuals = ui.style().interact(&response);
    painter.rect_filled(rect, 4.0, visuals.weak_bg_fill);
    let colour = visuals.fg_stroke.color;
    let sign = match icon {
        Icon::Frame { forward: false }
        | Icon::KeyFrame { forward: false }
        | Icon::Message { forward: false }
        | Icon::Change { forward: false } => -1.0,
        _ => 1.0,
    };
    let at = |x: f32, y: f32| pos2(rect.center().x + x * sign, rect.center().y + y);
    let polygon = |mut points: Vec<_>| {
        if sign < 0.0 {
            points.reverse();
        }
        painter.add(Shape::convex_polygon(points, colour, Stroke::NONE));
    };
    let arrow = |x: f32, size: f32| polygon(vec![at(x, -size), at(x + size * 1.6, 0.0), at(x, size)]);
    let bar = |x: f32, y: f32, w: f32, h: f32| {
        _ = painter.rect_filled(Rect::from_two_pos(at(x, y), at(x + w, y + h)), 0.0, colour)
    };
    match icon {
        Icon::Play => arrow(-4.0, 6.5),
        Icon::Pause => [-5.0, 1.0].into_iter().for_each(|x| bar(x, -6.0, 4.0, 12.0)),
        Icon::Frame { .. } => {
            bar(-5.0, -5.0, 2.0, 10.0);
            arrow(-1.0, 4.5);
        }
        Icon::KeyFrame { .. } => {
            let frame = Rect::from_two_pos(at(-8.0, -4.0), at(-1.0, 4.0));
            painter.rect_stroke(frame, 1.0, (1.5, colour), eframe::egui::StrokeKind::Inside);
            arrow(1.0, 4.5);
        }
        Icon::Message { .. } => {
            [-5.0, -1.0, 3.0].into_iter().for_each(|y| bar(-8.0, y, 7.0, 2.0));
            arrow(1.0, 4.5);
        }
        Icon::Change { .. } => {
            polygon(vec![at(-5.0, -4.0), at(-1.0, 0.0), at(-5.0, 4.0), at(-9.0, 0.0)]);
            arrow(1.0, 4.5);
        }
    }
    response
}
