//! Replays a capture as another program read it.
//!
//! Such a program gives fields and no bytes, and perhaps only some. So the capture's own messages stand, except those
//! that it reads otherwise: they are encoded anew with its values, or left out if it lost them.

use std::collections::BTreeMap;

use chrono::DateTime;
use serde_json::Value;

use super::comparison::DifferenceKind;
use super::error::Error;
use super::fields::Difference;
use super::reading::MessageReading;
use super::track::{EntityTrack, tracks_of};
use crate::capture::Source;
use crate::protocol::{Schema, Secrets};
use crate::transport::Conversation;
use crate::types::{Direction, MessageHeader, MessageId, SessionId, Time};
use crate::world::Replay;

/// The messages that each side reads otherwise than the capture's replay does.
#[derive(Default)]
pub(super) struct Amendments(BTreeMap<SessionId, BTreeMap<MessageId, [Amendment; 2]>>);

#[derive(PartialEq)]
enum Amendment {
    None,
    Lost,
    Bytes(Vec<u8>),
}

impl Amendments {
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
            with_values(schema, header.direction, bytes, values).map_or(Amendment::None, Amendment::Bytes)
        };
        let amendments = [amendment(0), amendment(1)];
        if amendments[0] != amendments[1] {
            self.0.entry(header.session).or_default().insert(header.id, amendments);
        }
    }

    /// The old and the new tracks of each session that has an amendment.
    pub(super) fn tracks<'a>(
        &'a self,
        replay: &'a Replay,
    ) -> impl Iterator<Item = Result<[Vec<EntityTrack>; 2], Error>> + 'a {
        self.0.iter().map(|(&session, amendments)| {
            let tracks = |side: usize| {
                let amended = replayed(replay, session, |id| amendments.get(&id).map(|both| &both[side]))?;
                Ok::<_, Error>(tracks_of(&amended).map(|track| EntityTrack { session, ..track }).collect())
            };
            Ok([tracks(0)?, tracks(1)?])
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

/// One session as a capture of its own, with its times as they were.
fn replayed<'a>(
    replay: &'a Replay,
    session: SessionId,
    amendment: impl Fn(MessageId) -> Option<&'a Amendment>,
) -> Result<Replay, Error> {
    let mut conversation = Conversation::default();
    conversation.handshake(Time::ZERO);
    for (header, bytes) in replay.raw_messages_after(MessageId(0)).filter(|it| it.0.session == session) {
        match amendment(header.id).unwrap_or(&Amendment::None) {
            Amendment::None => conversation.send(header.time, header.direction, &[bytes]),
            Amendment::Bytes(bytes) => conversation.send(header.time, header.direction, &[bytes]),
            Amendment::Lost => {}
        }
    }
    conversation.acknowledge(replay.end(), Direction::ToServer);
    let name = "the capture as the decoder read it";
    let pcap =
        conversation.into_pcap(DateTime::UNIX_EPOCH).map_err(|cause| Error::Other(format!("{name}: {cause}")))?;
    Ok(Replay::load(&Source::memory(name, pcap), replay.schema().clone(), replay.assets().clone())?)
}
