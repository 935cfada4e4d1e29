//! The bound fields of one message → its event, with the client's defaults for what is absent.

use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use super::Values;
use super::bindings::{Shape, Slot};
use crate::protocol::event::{Attachment, Creation, Event, MotionUpdate, PositionUpdate, Stamps};
use crate::types::{
    CellId, DatId, DescriptionFlags, Guid, ItemType, MotionCommand, MotionState, MoveParameters, Movement, Paced,
    PhysicsState, Position, RawMotionState, RawSlot, Stance,
};

/// The error is a slot that the event cannot do without.
type Built<T> = Result<T, Slot>;

/// In UpdatePosition's flags.
const GROUNDED: u32 = 0x4;
/// In the client's contact byte.
const ON_GROUND: u32 = 0x1;
const HOLD_RUN: u32 = 2;

/// `None` for a movement type that the client would ignore.
#[inline]
pub(super) fn event(shape: Shape, values: &Values) -> Built<Option<Event>> {
    let guid = values.need(Slot::Guid).map(Guid);
    let instance = values.stamp(Slot::InstanceStamp);
    Ok(Some(match shape {
        Shape::CreatePlayer => Event::CreatePlayer { guid: guid? },
        Shape::Create | Shape::Rebuild => {
            Event::Create { object: Arc::new(values.creation()?), rebuild: shape == Shape::Rebuild }
        }
        Shape::Delete => Event::Delete { guid: guid?, instance: instance? },
        Shape::Position => Event::Position { guid: guid?, update: values.position_update()? },
        Shape::Motion => match values.motion_update()? {
            Some(update) => Event::Motion { guid: guid?, instance: instance?, update },
            None => return Ok(None),
        },
        Shape::PositionAndMotion => match (values.position_update()?, values.motion_update()?) {
            (position, Some(motion)) => Event::PositionAndMotion { guid: guid?, position, motion },
            (update, None) => Event::Position { guid: guid?, update },
        },
        Shape::SetState => {
            let state = PhysicsState(values.need(Slot::State)?);
            Event::SetState { guid: guid?, state, instance: instance?, stamp: values.stamp(Slot::StateStamp)? }
        }
        Shape::Vector => Event::Vector {
            guid: guid?,
            velocity: values.vector(Slot::Velocity)?,
            omega: values.vector(Slot::Omega)?,
            instance: instance?,
            stamp: values.stamp(Slot::VectorStamp)?,
        },
        Shape::Appearance => {
            Event::Appearance { guid: guid?, instance: instance?, stamp: values.stamp(Slot::VisualStamp)? }
        }
        Shape::Parent => Event::Parent {
            child: guid?,
            attachment: values.attachment()?,
            placement: values.need(Slot::Placement)?,
            instance: instance?,
            stamp: values.stamp(Slot::PositionStamp)?,
        },
        Shape::Pickup => Event::Pickup { guid: guid?, instance: instance?, stamp: values.stamp(Slot::PositionStamp)? },
        Shape::Contain => Event::Contain { guid: guid?, container: Guid(values.need(Slot::Container)?) },
        Shape::InventoryRemove => Event::InventoryRemove { guid: guid? },
        Shape::Teleport => Event::Teleport { stamp: values.stamp(Slot::TeleportStamp)? },
        Shape::OwnState | Shape::OwnPosition | Shape::OwnJump => Event::OwnMovement {
            position: values.position()?,
            state: (shape == Shape::OwnState).then(|| values.raw_state()),
            velocity: values.vector(Slot::Velocity).ok(),
            grounded: shape != Shape::OwnJump && values.need(Slot::Contact)? & ON_GROUND != 0,
            teleport: values.stamp(Slot::TeleportStamp).ok(),
            force: values.stamp(Slot::ForcePositionStamp).ok(),
        },
        Shape::Use => Event::Use { target: guid?, source: values.word(Slot::Source).map(Guid) },
        Shape::UseDone => Event::UseDone { error: values.need(Slot::Error)? },
    }))
}

impl Values {
    fn need(&self, slot: Slot) -> Built<u32> {
        self.word(slot).ok_or(slot)
    }

    fn stamp(&self, slot: Slot) -> Built<u16> {
        self.need(slot).map(|stamp| stamp as u16)
    }

    fn float(&self, slot: Slot) -> Built<f32> {
        self.need(slot).map(f32::from_bits)
    }

    fn vector(&self, slot: Slot) -> Built<Vec3> {
        self.get(slot).map(|words| Vec3::from_slice(&words.map(f32::from_bits))).ok_or(slot)
    }

    fn position(&self) -> Built<Position> {
        Ok(Position {
            cell: CellId(self.need(Slot::Cell)?),
            origin: self.vector(Slot::Origin)?.into(),
            rotation: self.get(Slot::Rotation).ok_or(Slot::Rotation)?.map(f32::from_bits),
        })
    }

    fn attachment(&self) -> Built<Attachment> {
        Ok(Attachment { holder: Guid(self.need(Slot::Holder)?), point: self.need(Slot::AttachmentPoint)? })
    }

    fn position_update(&self) -> Built<PositionUpdate> {
        Ok(PositionUpdate {
            position: self.position()?,
            velocity: self.vector(Slot::Velocity).ok(),
            placement: self.word(Slot::Placement),
            grounded: self.need(Slot::Contact)? & GROUNDED != 0,
            instance: self.stamp(Slot::InstanceStamp)?,
            stamp: self.stamp(Slot::PositionStamp)?,
            teleport: self.stamp(Slot::TeleportStamp)?,
            force: self.stamp(Slot::ForcePositionStamp)?,
        })
    }

    fn motion_update(&self) -> Built<Option<MotionUpdate>> {
        let Some(movement) = self.movement()? else { return Ok(None) };
        Ok(Some(MotionUpdate {
            movement,
            autonomous: self.need(Slot::Autonomous)? != 0,
            stamp: self.stamp(Slot::MovementStamp)?,
            server_control: self.stamp(Slot::ServerControlStamp)?,
        }))
    }

    fn movement(&self) -> Built<Option<Movement>> {
        let (stance, target) = (self.stance(Slot::Stance), self.word(Slot::Target).map(Guid));
        Ok(Some(match self.need(Slot::MovementType)? {
            0 => Movement::State(self.interpreted_state()),
            6 | 7 => {
                let (cell, origin) = (CellId(self.need(Slot::GoalCell)?), self.vector(Slot::GoalOrigin)?.into());
                let goal = Position { cell, origin, rotation: [1.0, 0.0, 0.0, 0.0] };
                let (parameters, run_rate) = (self.move_parameters()?, self.float(Slot::RunRate)?);
                Movement::MoveTo { stance, target, goal, parameters, run_rate }
            }
            8 | 9 => {
                let parameters = self.move_parameters()?;
                let heading = self.float(Slot::Heading).unwrap_or(parameters.heading);
                Movement::TurnTo { stance, target, heading, parameters }
            }
            _ => return Ok(None),
        }))
    }

    fn move_parameters(&self) -> Built<MoveParameters> {
        Ok(MoveParameters {
            flags: self.need(Slot::MoveFlags)?,
            stop_distance: self.float(Slot::MoveStopDistance).unwrap_or(0.0),
            least_distance: self.float(Slot::MoveLeastDistance).unwrap_or(0.0),
            fail_distance: self.float(Slot::MoveFailDistance).unwrap_or(0.0),
            speed: self.float(Slot::MoveSpeed)?,
            run_threshold: self.float(Slot::MoveRunThreshold).unwrap_or(0.0),
            heading: self.float(Slot::MoveHeading)?,
        })
    }

    /// A command whose index is 0 is ACE's way to say that there is none.
    fn command(&self, slot: Slot) -> Option<MotionCommand> {
        self.word(slot).filter(|command| command & 0xFFFF != 0).map(MotionCommand)
    }

    fn stance(&self, slot: Slot) -> Stance {
        self.command(slot).map_or(Stance::NON_COMBAT, |command| Stance(command.0))
    }

    fn paced(&self, command: Slot, speed: Slot) -> Option<Paced> {
        Some(Paced { command: self.command(command)?, speed: self.float(speed).unwrap_or(1.0) })
    }

    fn interpreted_state(&self) -> MotionState {
        let command = self.command(Slot::ForwardCommand).unwrap_or(MotionCommand::READY);
        MotionState {
            stance: self.stance(Slot::Style),
            forward: Paced { command, speed: self.float(Slot::ForwardSpeed).unwrap_or(1.0) },
            sidestep: self.paced(Slot::SidestepCommand, Slot::SidestepSpeed),
            turn: self.paced(Slot::TurnCommand, Slot::TurnSpeed),
            actions: SmallVec::from_slice(&self.actions),
        }
    }

    fn raw_state(&self) -> RawMotionState {
        let run = |key| self.word(key).filter(|&key| key != 0).map(|key| key == HOLD_RUN);
        let input = |command, speed, key| self.paced(command, speed).map(|motion| RawSlot { motion, run: run(key) });
        RawMotionState {
            run: run(Slot::HoldKey) == Some(true),
            stance: self.stance(Slot::Style),
            forward: input(Slot::ForwardCommand, Slot::ForwardSpeed, Slot::ForwardHoldKey),
            sidestep: input(Slot::SidestepCommand, Slot::SidestepSpeed, Slot::SidestepHoldKey),
            turn: input(Slot::TurnCommand, Slot::TurnSpeed, Slot::TurnHoldKey),
            actions: SmallVec::from_slice(&self.actions),
        }
    }

    fn stamps(&self) -> Built<Stamps> {
        Ok(Stamps {
            position: self.stamp(Slot::PositionStamp)?,
            movement: self.stamp(Slot::MovementStamp)?,
            state: self.stamp(Slot::StateStamp)?,
            vector: self.stamp(Slot::VectorStamp)?,
            teleport: self.stamp(Slot::TeleportStamp)?,
            server_control: self.stamp(Slot::ServerControlStamp)?,
            force_position: self.stamp(Slot::ForcePositionStamp)?,
            visual: self.stamp(Slot::VisualStamp)?,
            instance: self.stamp(Slot::InstanceStamp)?,
        })
    }

    /// Trades buffers with `object`, so that both keep their capacity.
    fn creation(&self) -> Built<Creation> {
        Ok(Creation {
            guid: Guid(self.need(Slot::Guid)?),
            wcid: self.word(Slot::Wcid).unwrap_or(0),
            item_type: ItemType(self.need(Slot::ItemType)?),
            flags: DescriptionFlags(self.need(Slot::DescriptionFlags)?),
            use_radius: self.float(Slot::UseRadius).ok(),
            container: self.word(Slot::Container).map(Guid),
            wielder: self.word(Slot::Wielder).map(Guid),
            state: PhysicsState(self.need(Slot::State)?),
            movement: if self.word(Slot::MovementType).is_some() { self.movement()? } else { None },
            placement: self.word(Slot::Placement),
            position: self.position().ok(),
            setup: self.word(Slot::Setup).map(DatId),
            motion_table: self.word(Slot::MotionTable).map(DatId),
            parent: self.attachment().ok(),
            scale: self.float(Slot::Scale).ok(),
            translucency: self.float(Slot::Translucency).ok(),
            velocity: self.vector(Slot::Velocity).ok(),
            omega: self.vector(Slot::Omega).ok(),
            stamps: self.stamps()?,
            name: self.name.clone(),
            children: self.children.clone(),
        })
    }
}
