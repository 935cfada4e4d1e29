//! What passes: speech above an entity, blows beside it, sounds and effects below it, and an arrow to its target.

use eframe::egui::{Align2, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use super::Subject;
use super::activity::{Aged, BLOW_SECONDS, CUE_SECONDS, SPEECH_SECONDS};
use super::ink::{Ink, LARGE, MEDIUM, SMALL, fading, lay_out};
use super::room::Room;
use crate::analysis::EntryKind;
use crate::world::Session;

const BUBBLE_WIDTH: f32 = 230.0;
const BUBBLE_ROWS: usize = 4;
/// How far a blow's text rises in a second, in points.
const RISE: f32 = 9.0;

pub(super) struct EventPainter<'a> {
    pub(super) painter: &'a Painter,
    pub(super) ink: &'a Ink,
    pub(super) session: Session<'a>,
}

impl EventPainter<'_> {
    /// Each arrow keeps to its own right, so that two who fight each other show both.
    pub(super) fn arrow(&self, from: Pos2, to: Pos2) {
        let way = to - from;
        if way.length() < 24.0 {
            return;
        }
        let (along, aside) = (way.normalized(), way.normalized().rot90() * -6.0);
        let margin = along * (way.length() * 0.2).min(22.0);
        let (tail, tip) = (from + aside + margin, to + aside - margin);
        let neck = tip - along * 9.0;
        self.painter.line_segment([tail - along, neck], (4.0, self.ink.card.gamma_multiply(0.8)));
        let head = vec![tip, neck + aside * 0.8, neck - aside * 0.8];
        self.painter.add(Shape::convex_polygon(head, self.ink.attack, (1.0, self.ink.card.gamma_multiply(0.8))));
        self.painter.line_segment([tail, neck + along], (2.0, self.ink.attack));
    }

    /// `outwards` is -1 for the subject's left on the screen, and 1 for its right.
    pub(super) fn blows(&self, room: &mut Room, subject: &Subject<'_>, blows: &[Aged], outwards: f32) {
        let ink = self.ink;
        for &(entry, age) in blows {
            let (text, font, colour) = match entry.kind {
                EntryKind::Hit { damage, is_critical: false } => (format!("−{damage}"), LARGE, ink.attack),
                EntryKind::Hit { damage, is_critical: true } => (format!("−{damage} critical"), LARGE, ink.critical),
                EntryKind::Evade => ("evades".to_owned(), MEDIUM, ink.evade),
                _ => ("killed".to_owned(), LARGE, ink.attack),
            };
            let galley = lay_out(self.painter, text, font, colour, BUBBLE_WIDTH, 1);
            let body = subject.body();
            let beside = body.center() + vec2(outwards * (body.width() / 2.0 + 4.0), -RISE * age);
            let align = if outwards < 0.0 { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
            let place = room.take_near(align.anchor_size(beside, galley.size()), &[Vec2::DOWN, Vec2::UP]);
            ink.outlined(&fading(self.painter, age, BLOW_SECONDS), place.min, galley, colour);
        }
    }

    /// A sound is marked by a ring, and an effect by a diamond.
    pub(super) fn cues(&self, room: &mut Room, subject: &Subject<'_>, cues: &[Aged]) {
        for &(entry, age) in cues {
            let is_sound = entry.kind == EntryKind::Sound;
            let colour = if is_sound { self.ink.sound } else { self.ink.effect };
            let galley = lay_out(self.painter, entry.caption(self.session), SMALL, colour, BUBBLE_WIDTH, 1);
            let wanted =
                Align2::CENTER_TOP.anchor_size(subject.foot + vec2(0.0, 12.0), galley.size() + vec2(24.0, 2.0));
            let place = room.take_near(wanted, &[Vec2::DOWN, Vec2::RIGHT, Vec2::LEFT]);
            let painter = fading(self.painter, age, CUE_SECONDS);
            painter.rect_filled(place, 8.0, self.ink.card.gamma_multiply(0.78));
            let mark = place.left_center() + vec2(9.0, 0.0);
            if is_sound {
                painter.circle_stroke(mark, 3.8, (1.0, colour));
                painter.circle_filled(mark, 1.5, colour);
            } else {
                let corners = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|way| mark + way * 4.5);
                painter.add(Shape::convex_polygon(corners.to_vec(), colour, Stroke::NONE));
            }
            painter.galley(place.min + vec2(17.0, 1.0), galley, colour);
        }
    }

    /// A bubble above the speaker's card.
    pub(super) fn speech(&self, room: &mut Room, card: Rect, (entry, age): Aged) {
        let Ink { bubble, speech, .. } = *self.ink;
        let galley = lay_out(self.painter, entry.caption(self.session), MEDIUM, speech, BUBBLE_WIDTH, BUBBLE_ROWS);
        let padding = vec2(8.0, 4.0);
        let wanted =
            Align2::CENTER_BOTTOM.anchor_size(card.center_top() - vec2(0.0, 8.0), galley.size() + padding * 2.0);
        let place = room.take_near(wanted, &[Vec2::UP, Vec2::RIGHT, Vec2::LEFT]);
        let painter = fading(self.painter, age, SPEECH_SECONDS);
        let root = place.shrink(6.0).clamp(card.center());
        let tip = card.clamp(root);
        let aside = (tip - root).normalized().rot90() * 6.0;
        painter.add(Shape::convex_polygon(vec![root + aside, tip, root - aside], bubble, Stroke::NONE));
        painter.rect_filled(place, 7.0, bubble);
        painter.galley(place.min + padding, galley, speech);
    }
}
