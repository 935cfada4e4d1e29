//! The card above an entity: its name and state, whom it attacks, and its health.

use std::sync::Arc;

use eframe::egui::{Color32, Galley, Painter, Rect, Vec2, pos2, vec2};

use super::ink::{Ink, MEDIUM, SMALL, lay_out};
use super::{Rank, Subject};
use crate::scene::Moment;
use crate::types::{Guid, ItemType, PhysicsState, printable};

const WIDEST: f32 = 260.0;
const PADDING: Vec2 = vec2(6.0, 2.0);
const SHORTEST_BAR: f32 = 56.0;

pub(super) struct Card {
    lines: Vec<Arc<Galley>>,
    /// From 0 to 1, and as text.
    health: Option<(f32, Arc<Galley>)>,
    fill: Color32,
}

impl Card {
    pub(super) fn new(
        painter: &Painter,
        ink: &Ink,
        moment: &Moment<'_>,
        subject: &Subject<'_>,
        with_health: bool,
    ) -> Self {
        let Subject { entity, rank, .. } = *subject;
        let is_selected = rank == Rank::Selected;
        let has = |flag| entity.physics_state.is_some_and(|state| state.contains(flag));
        let doing = subject.action().or(entity.cycle.filter(|_| is_selected));
        let flags = [
            has(PhysicsState::HIDDEN).then_some("Hidden"),
            has(PhysicsState::NO_DRAW).then_some("NoDraw"),
            (is_selected && has(PhysicsState::ETHEREAL)).then_some("Ethereal"),
        ];
        let mut title = name(moment, entity.guid);
        title.extend(doing.map(|command| format!(" · {command}")));
        title.extend(flags.into_iter().flatten().map(|flag| format!(" · {flag}")));
        let (font, colour) = if rank <= Rank::Fighting { (MEDIUM, ink.strong) } else { (SMALL, ink.text) };
        let mut lines = vec![lay_out(painter, title, font, colour, WIDEST, 1)];
        if let Some(target) = subject.activity.and_then(|activity| activity.attacks) {
            lines.push(lay_out(painter, format!("attacks {}", name(moment, target)), SMALL, ink.attack, WIDEST, 1));
        }

        let is_creature = entity.description.as_ref().is_none_or(|it| it.item_type.is(ItemType::CREATURE));
        let health =
            (with_health && is_creature).then(|| moment.session.health_at(entity.guid, moment.cursor)).flatten();
        // A full bar on every bystander would say nothing.
        let health = health.filter(|&health| health < 1.0 || rank <= Rank::Fighting).map(|health| {
            // No message says how much health the player can have, so its share is an estimate.
            let about = if moment.session.player_at(moment.cursor) == Some(entity.guid) { "~" } else { "" };
            let percent = if health > 0.0 { (health * 100.0).round().max(1.0) } else { 0.0 };
            (health, lay_out(painter, format!("{about}{percent}%"), SMALL, ink.text, WIDEST, 1))
        });
        let opacity = if rank <= Rank::Fighting { 0.92 } else { 0.78 };
        Self { lines, health, fill: if is_selected { ink.selected_card } else { ink.card.gamma_multiply(opacity) } }
    }

    pub(super) fn size(&self) -> Vec2 {
        let bar = self.health.as_ref().map(|(_, text)| text.size() + vec2(SHORTEST_BAR, 0.0));
        let rows = self.lines.iter().map(|line| line.size()).chain(bar);
        rows.fold(Vec2::ZERO, |all, row| vec2(all.x.max(row.x), all.y + row.y)) + PADDING * 2.0
    }

    pub(super) fn paint(self, painter: &Painter, ink: &Ink, place: Rect) {
        painter.rect_filled(place, 4.0, self.fill);
        let inside = place.shrink2(PADDING);
        let mut top = inside.top();
        for line in self.lines {
            let size = line.size();
            painter.galley(pos2(inside.center().x - size.x / 2.0, top), line, ink.text);
            top += size.y;
        }
        if let Some((health, text)) = self.health {
            let middle = top + text.size().y / 2.0;
            let text_left = inside.right() - text.size().x;
            let bar = Rect::from_x_y_ranges(inside.left()..=text_left - 5.0, middle - 3.0..=middle + 3.0);
            let colour = ink.health[usize::from(health > 0.25) + usize::from(health > 0.5)];
            painter.rect_filled(bar, 2.0, ink.weak.gamma_multiply(0.3));
            painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * health), 2.0, colour);
            painter.galley(pos2(text_left, top), text, ink.text);
        }
    }
}

/// The name that an entity has, or else the first that it will get, or else its guid.
fn name(moment: &Moment<'_>, guid: Guid) -> String {
    let Moment { session, cursor, .. } = *moment;
    let description = session.description_at(guid, cursor).or_else(|| Some(session.next_creation(guid, cursor)?.1));
    description.map_or_else(|| guid.to_string(), |description| printable(&description.name).into_owned())
}
