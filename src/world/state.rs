//! The state of one entity at one cursor.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::cause::Cause;
use super::client::effects::Effects;
use super::client::object::ClientObject;
use super::reported::entity::{Description, Entity, Place, Status, Whereabouts};
use super::reported::travel::WorldTransform;
use super::session::Session;
use crate::assets::{Fallback, Placement, RigSource};
use crate::motion::Sequencer;
use crate::protocol::event::Attachment;
use crate::types::{CellId, Cursor, DatId, Guid, MessageId, MotionCommand, PartPose, PhysicsState, Position, Stance};

/// An entity at a cursor. A value that nothing has set yet is `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityState {
    /// Its id.
    pub guid: Guid,
    /// Whether the client has it.
    pub status: Status,
    /// What its last CreateObject said.
    pub description: Option<Arc<Description>>,
    /// Whether it has a position, or a holder that is in the scene.
    pub in_scene: bool,
    /// The entity that holds it.
    pub parent: Option<Guid>,
    /// As last reported.
    pub position: Option<Position>,
    /// After the hooks of its animations, and what the client does as Hidden changes.
    pub physics_state: Option<PhysicsState>,
    /// The stance that the client has it in.
    pub stance: Option<Stance>,
    /// The command that the client holds it in, such as `On` or `Ready`.
    pub cycle: Option<MotionCommand>,
    /// From the last message that the stamps accepted.
    pub wire_physics_state: Option<PhysicsState>,
    /// From the last message that the stamps accepted.
    pub wire_stance: Option<Stance>,
    /// From the last message that the stamps accepted. A MoveTo or TurnTo names none.
    pub wire_cycle: Option<MotionCommand>,
    /// What set each value.
    pub causes: Causes,
    pub(crate) cursor: Cursor,
    /// Its rig, clips and pose.
    pub(crate) sequencer: Sequencer,
    pub(crate) effects: Effects,
    /// After hooks.
    pub(crate) scale: f32,
    /// Where it is drawn, if it is on the ground. It is as reported, until [`Session::locate`] has simulated it.
    pub(crate) transform: Option<WorldTransform>,
    /// What is drawn in place of `sequencer`, if its simulated body plays another cycle, such as Falling.
    pub(crate) moving_sequencer: Option<Box<Sequencer>>,
    pub(crate) attachment: Option<Attachment>,
    /// The message that holds its ObjDesc; see [`super::Replay::appearance`].
    pub(crate) appearance: Option<MessageId>,
    pub(crate) omega: Vec3,
    /// The message that last sent a velocity and `omega`.
    pub(crate) impulse: Option<Cause>,
    pub(crate) steering: Option<Steering>,
}

/// What set the values of an [`EntityState`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Causes {
    /// What created, deleted or first mentioned it.
    pub status: Cause,
    /// What last gave it a holder, or put it on the ground or took it away.
    pub parent: Option<Cause>,
    /// The message that reported its position.
    pub position: Option<Cause>,
    /// What last changed its PhysicsState.
    pub physics_state: Option<Cause>,
    /// What last changed its stance.
    pub stance: Option<Cause>,
    /// What last changed its cycle.
    pub cycle: Option<Cause>,
}

/// A MoveTo or TurnTo that is under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Steering {
    /// Whether it is a MoveTo.
    pub(crate) moves: bool,
    pub(crate) target: Option<Guid>,
    /// In world coordinates.
    pub(crate) goal: Option<DVec3>,
    pub(crate) cause: Cause,
}

impl EntityState {
    pub(super) fn at(session: &Session<'_>, entity: &Entity, cursor: Cursor) -> Option<Self> {
        let object = session.replay.client.object_at(session.id, entity, cursor, session.rig_loading);
        Self::of(session, entity, cursor, object)
    }

    /// `object` is the entity's at the cursor.
    pub(super) fn of(session: &Session<'_>, entity: &Entity, cursor: Cursor, mut object: ClientObject) -> Option<Self> {
        let life = entity.lives.at(cursor)?;
        let whereabouts = entity.whereabouts.at(cursor);
        let Whereabouts { place, placement } = whereabouts.map(|record| record.value).unwrap_or_default();
        object.sequencer.set_placement(placement.map_or(Placement::RESTING, Placement));
        let attachment = if let Place::Held(attachment) = place { Some(attachment) } else { None };
        let report = entity.reports.at(cursor);
        let vectors = entity.vectors.at(cursor);
        if let Some((occupancy, physics)) = session.occupancy(entity, &object, cursor).zip(object.physics.as_mut()) {
            physics.value = physics.value.with(PhysicsState::ETHEREAL, true);
            physics.cause = occupancy.cause;
        }
        let physics_state = object.physics.map(|physics| physics.value);

        let transform = report.filter(|_| place == Place::Ground).map(|it| WorldTransform::from(&it.value.position));
        let steer = entity.steers.at(cursor).filter(|_| object.is_steering());
        let description = life.value.description.clone();
        Some(Self {
            guid: entity.guid,
            status: life.value.status,
            in_scene: session.world.grounded_holder(entity, cursor).is_some(),
            parent: attachment.map(|attachment| attachment.holder),
            position: report.map(|record| record.value.position),
            physics_state,
            stance: object.stance.map(|stance| stance.value),
            cycle: object.cycle.map(|cycle| cycle.value),
            wire_physics_state: object.wire_physics,
            wire_stance: object.wire_stance,
            wire_cycle: object.wire_cycle,
            causes: Causes {
                status: Cause::of(life),
                parent: whereabouts.map(Cause::of),
                position: report.map(Cause::of),
                physics_state: object.physics.map(|physics| physics.cause),
                stance: object.stance.map(|stance| stance.cause),
                cycle: object.cycle.map(|cycle| cycle.cause),
            },
            cursor,
            scale: object.effects.scale(cursor.time).or(description.as_ref().map(|it| it.scale)).unwrap_or(1.0),
            description,
            sequencer: object.sequencer,
            effects: object.effects,
            transform,
            moving_sequencer: None,
            attachment,
            appearance: entity.appearances.at(cursor).map(|record| record.cause),
            omega: vectors.map_or(Vec3::ZERO, |record| record.value.omega),
            impulse: vectors.map(Cause::of),
            steering: steer.map(|record| {
                let steer = &record.value;
                Steering { moves: steer.moves, target: steer.target, goal: steer.goal, cause: Cause::of(record) }
            }),
        })
    }

    /// Its name, once a CreateObject has given one.
    pub fn name(&self) -> Option<&str> {
        self.description.as_ref().map(|description| description.name.as_str())
    }

    /// The animation that is playing, and the fractional frame within it.
    pub fn animation(&self) -> Option<(DatId, f64)> {
        self.sequencer.playing().map(|playing| (playing.animation, playing.frame))
    }

    /// Where each part of its model is: a whole key frame, as the client shows it.
    pub fn pose(&self) -> Vec<PartPose> {
        self.sequencer.pose().iter().map(|part| part.to_part_pose()).collect()
    }

    /// Whether a stand-in animates it, and not the game's own files.
    pub fn is_stand_in(&self) -> bool {
        self.sequencer.rig().is_stand_in()
    }

    /// Whether its stand-in serves only until its own rig has been read.
    pub(crate) fn awaits_rig(&self) -> bool {
        let names_setup = self.description.as_ref().and_then(|it| it.setup).is_some_and(|setup| setup.0 != 0);
        names_setup && matches!(self.sequencer.rig().source, RigSource::StandIn { why: Fallback::NoSetup, .. })
    }

    /// The compass heading at which it is drawn, to a tenth of a degree.
    pub(crate) fn drawn_heading(&self) -> Option<f32> {
        // Adding zero turns -0.0 into 0.0.
        self.transform.map(|transform| (transform.heading() * 10.0).round() % 3600.0 / 10.0 + 0.0)
    }

    /// The clips that are drawn.
    pub(crate) fn drawn_sequencer(&self) -> &Sequencer {
        self.moving_sequencer.as_deref().unwrap_or(&self.sequencer)
    }

    /// The cell that it was last reported in.
    pub(crate) fn cell(&self) -> Option<CellId> {
        self.position.map(|position| position.cell)
    }
}

/// A stand-in animation's name, or a real one's id.
pub(crate) fn animation_label(animation: DatId) -> String {
    crate::assets::stand_in::animation_name(animation).map_or_else(|| animation.to_string(), str::to_owned)
}
