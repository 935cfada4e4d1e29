//! What each entity is, for a filter that has a stream of messages and no replay.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::protocol::event::Event;
use crate::protocol::{EventReader, Schema};
use crate::types::{Direction, Guid, MessageHeader, SessionId};
use crate::world::Description;

const FOLLOWED: [&str; 4] = ["CreateObject", "UpdateObject", "DeleteObject", "CreatePlayer"];

/// The latest description of every entity.
pub(super) struct Entities {
    reader: EventReader,
    /// The types that it reads, by their places.
    followed: Vec<usize>,
    sessions: FxHashMap<SessionId, Known>,
}

#[derive(Default)]
struct Known {
    /// Each with the visit in which the client has it; none once it is deleted.
    objects: FxHashMap<Guid, (Description, Option<u32>)>,
    /// How many times a character has entered the world, which clears the client.
    visit: u32,
}

impl Entities {
    pub(super) fn new(schema: &Arc<Schema>) -> Self {
        let place = |name: &&str| Some(schema.type_named(Direction::ToClient, name)?.id.index());
        let followed = FOLLOWED.iter().filter_map(place).collect();
        Self { reader: EventReader::new(schema), followed, sessions: FxHashMap::default() }
    }

    /// `slot` is the place of the message's type.
    pub(super) fn see(&mut self, slot: usize, header: &MessageHeader, bytes: &[u8]) {
        if !self.followed.contains(&slot) {
            return;
        }
        let Known { objects, visit } = self.sessions.entry(header.session).or_default();
        match self.reader.read(header.direction, bytes) {
            Some(Event::Create { object, rebuild }) => {
                let is_stale = |(old, held): &(Description, Option<u32>)| {
                    *held == Some(*visit) && (old.instance.wrapping_sub(object.stamps.instance).cast_signed()) > 0
                };
                if rebuild || !objects.get(&object.guid).is_some_and(is_stale) {
                    objects.insert(object.guid, (object.into(), Some(*visit)));
                }
            }
            Some(Event::Delete { guid, instance }) => {
                if let Some((_, held)) = objects.get_mut(&guid).filter(|(old, _)| old.instance == instance) {
                    *held = None;
                }
            }
            Some(Event::CreatePlayer { .. }) => *visit += 1,
            _ => {}
        }
    }

    pub(super) fn describe(&self, session: SessionId, guid: Guid) -> Option<&Description> {
        Some(&self.sessions.get(&session)?.objects.get(&guid)?.0)
    }
}
