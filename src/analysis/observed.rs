//! One message as the checks and the linker see it.

use std::ops::Range;

use crate::protocol::event::Event;
use crate::protocol::{Field, MessageView, Plan, Value};
use crate::types::{Cursor, Guid, MessageHeader, MessageId, MotionCommand, Movement, Stance, Time};
use crate::world::{ApplyOutcome, Handling, Session};

/// A message, what it means to the world, and what the world did with it.
pub(super) struct ObservedMessage<'a> {
    pub(super) session: Session<'a>,
    pub(super) header: MessageHeader,
    pub(super) bytes: &'a [u8],
    pub(super) message: MessageView<'a>,
    pub(super) event: Option<&'a Event>,
    pub(super) apply_outcomes: &'a [ApplyOutcome],
    pub(super) stances: &'a Plan,
}

impl ObservedMessage<'_> {
    pub(super) fn cursor(&self) -> Cursor {
        Cursor { time: self.header.time, message: self.header.id }
    }

    /// The cursor that does not see the message yet.
    pub(super) fn before(&self) -> Cursor {
        Cursor { message: MessageId(self.header.id.0.saturating_sub(1)), ..self.cursor() }
    }

    /// The object that it creates or updates.
    pub(super) fn object(&self) -> Option<Guid> {
        self.event?.object()
    }

    /// The movement that it gives its object.
    pub(super) fn movement(&self) -> Option<&Movement> {
        match self.event? {
            Event::Create { object, .. } => object.movement.as_ref(),
            Event::Motion { update: motion, .. } | Event::PositionAndMotion { motion, .. } => Some(&motion.movement),
            _ => None,
        }
    }

    /// The stance at the head of its movement. A motion state names a second one, and the event holds only that.
    pub(super) fn leading_stance(&self) -> Option<Stance> {
        let mut stance = None;
        self.message.walk(self.stances, &mut |_: &Field, value: Value<'_>, _: Range<usize>| {
            if let Value::Number(index @ 1..) = value {
                stance = Some(Stance(MotionCommand::widen(index as u16).0));
            }
        });
        stance
    }

    /// The command that its movement holds, if it names one.
    pub(super) fn cycle(&self) -> Option<MotionCommand> {
        if let Movement::State(state) = self.movement()? { Some(state.forward.command) } else { None }
    }

    /// Why a client that has the object would not apply it. An object that is only out of range gives no reason.
    pub(super) fn rejection(&self) -> Option<Handling> {
        let mut handlings = self.apply_outcomes.iter().map(|outcome| outcome.handling);
        handlings.find(|handling| matches!(handling, Handling::Stale(_) | Handling::Early { .. } | Handling::Gone))
    }

    pub(super) fn name_of(&self, guid: Guid) -> String {
        name_at(self.session, guid, self.cursor())
    }
}

/// An entity's name, or its guid if it has none yet.
pub(super) fn name_at(session: Session<'_>, guid: Guid, cursor: Cursor) -> String {
    let description = session.description_at(guid, cursor).filter(|it| !it.name.is_empty());
    description.map_or_else(|| guid.to_string(), |it| crate::types::printable(&it.name).into_owned())
}

pub(super) const fn millis(millis: i64) -> Time {
    Time(millis * 1_000_000)
}
