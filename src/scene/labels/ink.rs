//! The colours and lettering of labels.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Color32, FontId, Galley, Painter, Pos2, vec2};

use crate::scene::Theme;

pub(super) const LARGE: FontId = FontId::proportional(24.0);
pub(super) const MEDIUM: FontId = FontId::proportional(13.0);
pub(super) const SMALL: FontId = FontId::proportional(11.5);

pub(super) struct Ink {
    pub(super) card: Color32,
    pub(super) selected_card: Color32,
    pub(super) text: Color32,
    pub(super) strong: Color32,
    pub(super) weak: Color32,
    pub(super) attack: Color32,
    pub(super) critical: Color32,
    pub(super) evade: Color32,
    pub(super) sound: Color32,
    pub(super) effect: Color32,
    pub(super) bubble: Color32,
    pub(super) speech: Color32,
    /// Low, middling and high.
    pub(super) health: [Color32; 3],
}

const fn rgb(colour: u32) -> Color32 {
    Color32::from_rgb((colour >> 16) as u8, (colour >> 8) as u8, colour as u8)
}

const DARK: Ink = Ink {
    card: rgb(0x15181E),
    selected_card: rgb(0x25446E),
    text: rgb(0xD5DAE3),
    strong: rgb(0xFFFFFF),
    weak: rgb(0xA9B2C2),
    attack: rgb(0xFF8A80),
    critical: rgb(0xFFC857),
    evade: rgb(0x9FD4FF),
    sound: rgb(0x8FE0C0),
    effect: rgb(0xD49BFF),
    bubble: rgb(0xF4F1E8),
    speech: rgb(0x10131A),
    health: [rgb(0xF0564A), rgb(0xF2B63C), rgb(0x5CC87F)],
};

const LIGHT: Ink = Ink {
    card: rgb(0xFCFCFD),
    selected_card: rgb(0xC9DEFA),
    text: rgb(0x1C212A),
    strong: rgb(0x000000),
    weak: rgb(0x4A5464),
    attack: rgb(0xC21F2C),
    critical: rgb(0xA85400),
    evade: rgb(0x0B5CC7),
    sound: rgb(0x0B6E4F),
    effect: rgb(0x7B2FBE),
    bubble: rgb(0x2A303C),
    speech: rgb(0xFFFFFF),
    health: [rgb(0xD8392D), rgb(0xD9960F), rgb(0x2E9E55)],
};

impl Ink {
    pub(super) fn of(theme: Theme) -> &'static Self {
        match theme {
            Theme::Dark => &DARK,
            Theme::Light => &LIGHT,
        }
    }

    /// Text with an edge, which can be read over anything.
    pub(super) fn outlined(&self, painter: &Painter, at: Pos2, galley: Arc<Galley>, colour: Color32) {
        for [x, y] in
            [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [0.0, 2.0], [2.0, 0.0], [0.0, -1.0], [-1.0, 0.0]]
        {
            painter.galley_with_override_text_color(at + vec2(x, y), galley.clone(), self.card);
        }
        // The typeface is thin, so it is drawn twice.
        for x in [0.0, 1.0] {
            painter.galley_with_override_text_color(at + vec2(x, 0.0), galley.clone(), colour);
        }
    }
}

/// Text of at most so many rows of a width, ending in an ellipsis if there is more.
pub(super) fn lay_out(
    painter: &Painter,
    text: String,
    font: FontId,
    colour: Color32,
    width: f32,
    rows: usize,
) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text, font, colour);
    job.wrap = TextWrapping { max_width: width, max_rows: rows, break_anywhere: rows == 1, ..TextWrapping::default() };
    painter.layout_job(job)
}

/// A painter for something that is `age` seconds into a life of `seconds`. It fades in its last half second.
pub(super) fn fading(painter: &Painter, age: f32, seconds: f32) -> Painter {
    let mut painter = painter.clone();
    painter.multiply_opacity(((seconds - age) * 2.0).clamp(0.0, 1.0));
    painter
}
