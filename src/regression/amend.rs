//! Replays a capture as another program read it.
//!
//! Such a program gives fields and no bytes, and perhaps only some fields. So the capture's own messages are used.
//! One that the program reads differently is encoded again with its values, and one that it lost is left out.

use std::collections::BTreeMap;
use std::thread;

use serde_json::Value;

use super::comparison::DifferenceKind;
use super::fields::Difference;
use super::reading::MessageReading;
use super::track::{EntityTrack, tracks_until};
use crate::protocol::{Schema, Secrets};
use crate::transport::Keep;
use crate::types::{Direction, MessageHeader, MessageId, SessionId};
use crate::world::{Replay, ReplayBuilder};

/// The messages that each side reads otherwise than the capture's replay does.
#[derive(Default)]
pub(super) struct Amendments(BTreeMap<SessionId, BTreeMap<MessageId, [Amendment; 2]>>);

#[derive(PartialEq)]
enum Amendment {
    Unchanged,
    Lost,
    Bytes(Vec<u8>),
}

impl Amendments {
    /// Notes how each side read a message about which they differ.
    pub(super) fn note(
        &mut self,
        schema: &Schema,
        (header, bytes): (MessageHeader, &[u8]),
        both: [Option<&MessageReading>; 2],
        differences: &[Difference],
    ) {
        let amendment = |side: usize| {
            let code = schema.identify(header.direction, bytes).code;
            let is_misread = |reading: &MessageReading| {
                reading.has_failed()
                    || reading.opcode.is_some_and(|opcode| opcode != code.opcode())
                    || reading.subtype.is_some_and(|subtype| Some(subtype) != code.subtype())
            };
            if both[side].is_none_or(is_misread) {
                return Amendment::Lost;
            }
            let changed = differences.iter().filter(|difference| difference.kind == DifferenceKind::Changed);
            let values = changed.filter_map(|it| Some((it.path.strip_prefix("fields.")?, [&it.old, &it.new][side])));
            with_values(schema, header.direction, bytes, values).map_or(Amendment::Unchanged, Amendment::Bytes)
        };
        let amendments = [amendment(0), amendment(1)];
        if amendments[0] != amendments[1] {
            self.0.entry(header.session).or_default().insert(header.id, amendments);
        }
    }

    /// The old and the new tracks of each session that has an amendment.
    pub(super) fn tracks(&self, replay: &Replay) -> impl Iterator<Item = [Vec<EntityTrack>; 2]> {
        self.0.iter().map(|(&session, amendments)| {
            [0, 1].map(|side| {
                let amended = amended_replay(replay, session, |id| amendments.get(&id).map(|both| &both[side]));
                // Animations go on after the last message, until the capture itself ends.
                thread::scope(|scope| {
                    tracks_until(scope, &amended, replay.end()).map(|track| EntityTrack { session, ..track }).collect()
                })
            })
        })
    }
}

/// `None` if the message has these values already, or if they make no message.
fn with_values<'a>(
    schema: &Schema,
    direction: Direction,
    bytes: &[u8],
    values: impl Iterator<Item = (&'a str, &'a Value)>,
) -> Option<Vec<u8>> {
    let message = schema.identify(direction, bytes);
    let mut json = Vec::new();
    message.write_json(&mut json, Secrets::Masked);
    let mut fields = serde_json::from_slice::<Value>(&json).ok()?;
    let mut is_changed = false;
    for (path, value) in values {
        let field = fields.pointer_mut(&format!("/{}", path.replace(['.', '['], "/").replace(']', "")))?;
        is_changed |= std::mem::replace(field, value.clone()) != *value;
    }
    is_changed.then(|| schema.encode(direction, message.name(), &fields).ok())?
}

/// A replay of one session alone, with its messages amended and their times as they were.
fn amended_replay<'a>(
    replay: &'a Replay,
    session: SessionId,
    amendment: impl Fn(MessageId) -> Option<&'a Amendment>,
) -> Replay {
    let mut builder = ReplayBuilder::with_assets(replay.schema().clone(), replay.assets().clone(), Keep::Messages);
    for (header, bytes) in replay.raw_messages_after(MessageId(0)).filter(|(header, _)| header.session == session) {
        match amendment(header.id) {
            None | Some(Amendment::Unchanged) => builder.push_message(header.time, header.direction, bytes),
            Some(Amendment::Bytes(bytes)) => builder.push_message(header.time, header.direction, bytes),
            Some(Amendment::Lost) => {}
        }
    }
    builder.finish()
}
