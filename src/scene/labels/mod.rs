//! The text over a scene: names, health, speech, blows, sounds and effects. Start from [`Labels`].
//!
//! Nothing is remembered between frames. What rises or fades does so by its age at the cursor, so a moment looks the
//! same however it is reached.

mod activity;
mod card;
mod events;
mod ink;
mod room;
#[cfg(test)]
mod tests;

use activity::{Activity, activities};
use card::Card;
use eframe::egui::{Align2, Painter, Pos2, Rect, Vec2, pos2, vec2};
use events::EventPainter;
use ink::Ink;
use room::Room;
use rustc_hash::FxHashMap;

use super::{Moment, Scene};
use crate::analysis::LogEntry;
use crate::types::{Guid, MotionCommand, PhysicsState, Stance};
use crate::world::EntityState;

/// A bystander further than this, in metres beyond the camera's target, has no label.
const RANGE: f32 = 35.0;
const MOST_LABELS: usize = 24;

/// What to label a scene with.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels<'a> {
    /// The session's log. With an empty one there are only cards.
    pub(crate) log: &'a [LogEntry],
    pub(crate) with_health: bool,
    pub(crate) selected: Option<Guid>,
    pub(crate) hovered: Option<Guid>,
    pub(crate) pinned: &'a [Guid],
    /// What else lies over the scene, such as buttons.
    pub(crate) keep_clear: &'a [Rect],
}

/// Who is labelled first. The cards of all but bystanders move aside for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Selected,
    Pinned,
    Fighting,
    Hovered,
    /// It speaks, or has a sound or an effect.
    Active,
    Bystander,
}

/// An entity in view.
struct Subject<'a> {
    entity: &'a EntityState,
    activity: Option<&'a Activity>,
    rank: Rank,
    head: Pos2,
    foot: Pos2,
}

impl Subject<'_> {
    /// The action that its animation is playing.
    fn action(&self) -> Option<MotionCommand> {
        let clip = self.entity.sequencer.queue().next().filter(|clip| clip.is_link());
        clip?.command.filter(|command| command.is_action())
    }

    /// Roughly what it covers of the screen.
    fn body(&self) -> Rect {
        let line = Rect::from_two_pos(self.head, self.foot);
        line.expand2(vec2((line.height() * 0.2).clamp(4.0, 60.0), 0.0))
    }
}

impl Labels<'_> {
    /// Paints over a picture of the scene that fills `rect`.
    pub(crate) fn paint(&self, painter: &Painter, rect: Rect, scene: &Scene, moment: &Moment<'_>) {
        let ink = Ink::of(scene.theme);
        let events = EventPainter { painter, ink, session: moment.session };
        let activities = activities(self.log, moment.cursor);
        let subjects = self.subjects(rect, scene, moment, &activities);
        let find = |guid: Option<Guid>| subjects.iter().find(|subject| Some(subject.entity.guid) == guid);
        let mut room = Room::new(rect.shrink(4.0), self.keep_clear);
        let (foremost, bystanders) = subjects.split_at(subjects.partition_point(|it| it.rank < Rank::Bystander));

        let mut cards = Vec::new();
        for subject in foremost {
            let card = Card::new(painter, ink, moment, subject, self.with_health);
            let mut wanted = Align2::CENTER_BOTTOM.anchor_size(subject.head, card.size());
            let opponent = find(subject.activity.and_then(Activity::opponent));
            let outwards = opponent.map_or(1.0, |opponent| side_of(subject, opponent));
            if let Some(opponent) = opponent {
                // Opponents stand close, so each card keeps to its own side of the line between them.
                let between = (subject.head.x + opponent.head.x) / 2.0;
                let overreach = wanted.width() / 2.0 + 3.0 - (subject.head.x - between).abs();
                wanted = wanted.translate(vec2(outwards * overreach.max(0.0), 0.0));
            }
            let place = room.take_near(wanted, &[Vec2::UP, Vec2::RIGHT, Vec2::LEFT, Vec2::DOWN]);
            if place.distance_to_pos(subject.head) > 3.0 {
                painter.line_segment([subject.head, place.clamp(subject.head)], (1.0, ink.weak));
            }
            cards.push((card, place, outwards));
            if let Some(target) = find(subject.activity.and_then(|activity| activity.attacks)) {
                events.arrow(subject.body().center(), target.body().center());
            }
        }
        let fighters = foremost.iter().filter(|subject| subject.activity.and_then(Activity::opponent).is_some());
        fighters.for_each(|fighter| room.reserve(fighter.body()));
        for (subject, (card, place, outwards)) in foremost.iter().zip(cards) {
            card.paint(painter, ink, place);
            if let Some(activity) = subject.activity {
                events.blows(&mut room, subject, &activity.blows, outwards);
                events.cues(&mut room, subject, &activity.cues);
                activity.speech.into_iter().for_each(|speech| events.speech(&mut room, place, speech));
            }
        }
        for subject in bystanders {
            let card = Card::new(painter, ink, moment, subject, self.with_health);
            if let Some(place) = room.take(Align2::CENTER_BOTTOM.anchor_size(subject.head, card.size())) {
                card.paint(painter, ink, place);
            }
        }
    }

    /// Those to label: by rank, and then nearest first.
    fn subjects<'a>(
        &self,
        rect: Rect,
        scene: &Scene,
        moment: &Moment<'a>,
        activities: &'a FxHashMap<Guid, Activity>,
    ) -> Vec<Subject<'a>> {
        let entities: FxHashMap<_, _> = moment.entities.iter().map(|entity| (entity.guid, entity)).collect();
        let on_screen = |point: glam::Vec2| pos2(rect.left() + point.x, rect.top() + point.y);
        let mut subjects = Vec::new();
        for label in scene.labels(glam::vec2(rect.width(), rect.height())) {
            let Some(&entity) = entities.get(&label.guid) else { continue };
            let activity = activities.get(&label.guid);
            let mut subject = Subject {
                entity,
                activity,
                rank: Rank::Bystander,
                head: on_screen(label.at),
                foot: on_screen(label.foot),
            };
            let is_near = !label.is_dimmed && label.distance < scene.camera.distance + RANGE;
            subject.rank = self.rank(&subject, is_near);
            // Hidden is a passing state worth seeing, while NoDraw marks the server's own machinery.
            let is_machinery = entity
                .physics_state
                .is_some_and(|state| state.contains(PhysicsState::NO_DRAW) && !state.contains(PhysicsState::HIDDEN));
            if subject.rank < Rank::Bystander || (is_near && !is_machinery) {
                subjects.push(subject);
            }
        }
        subjects.sort_by_key(|subject| subject.rank);
        subjects.truncate(MOST_LABELS.max(self.pinned.len() + 1));
        subjects
    }

    fn rank(&self, subject: &Subject<'_>, is_near: bool) -> Rank {
        let guid = subject.entity.guid;
        // The log has only the player's own fights. Those of others show in their animations.
        let is_swinging =
            || subject.action().is_some() && subject.entity.stance.is_some_and(|it| it != Stance::NON_COMBAT);
        match subject.activity {
            _ if self.selected == Some(guid) => Rank::Selected,
            _ if self.pinned.contains(&guid) => Rank::Pinned,
            Some(activity) if activity.opponent().is_some() || !activity.blows.is_empty() => Rank::Fighting,
            _ if is_near && is_swinging() => Rank::Fighting,
            _ if self.hovered == Some(guid) => Rank::Hovered,
            Some(activity) if is_near && (activity.speech.is_some() || !activity.cues.is_empty()) => Rank::Active,
            _ => Rank::Bystander,
        }
    }
}

/// -1 if the subject is to the left of its opponent on the screen, and else 1. The two never get the same answer.
fn side_of(subject: &Subject<'_>, opponent: &Subject<'_>) -> f32 {
    if (subject.head.x, subject.entity.guid) < (opponent.head.x, opponent.entity.guid) { -1.0 } else { 1.0 }
}
