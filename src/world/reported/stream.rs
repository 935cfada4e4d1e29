//! The reported layer for a stream of messages. It follows the replay's rules, but keeps only the present.

use std::sync::Arc;

use super::entity::{Description, EntityIndex};
use super::placements::PlacementLog;
use super::world::World;
use crate::protocol::{EventReader, Schema};
use crate::types::{Direction, Guid, MessageHeader};

/// These are much of all traffic, and have no say in whether a client has an object.
const SKIPPED_TYPES: [&str; 4] = ["UpdateMotion", "SetState", "VectorUpdate", "ObjDescEvent"];
/// The fewest messages between two drops of history. A world with more entities waits longer, to keep the cost linear.
const DROP_INTERVAL: usize = 4096;

/// What each entity is after the latest message, in every session.
pub(crate) struct LatestDescriptions {
    schema: Arc<Schema>,
    reader: EventReader,
    /// By type id.
    is_skipped: Vec<bool>,
    /// By session, from 1.
    sessions: Vec<StreamedWorld>,
}

#[derive(Default)]
struct StreamedWorld {
    world: World,
    messages_since_drop: usize,
}

impl LatestDescriptions {
    pub(crate) fn new(schema: &Arc<Schema>) -> Self {
        let mut is_skipped = vec![false; schema.types().len()];
        for kind in SKIPPED_TYPES.iter().filter_map(|name| schema.type_named(Direction::ToClient, name)) {
            is_skipped[kind.id.index()] = true;
        }
        Self { schema: Arc::clone(schema), reader: EventReader::new(schema), is_skipped, sessions: Vec::new() }
    }

    /// It must be given every message, in order.
    pub(crate) fn receive(&mut self, header: &MessageHeader, bytes: &[u8]) {
        if self.schema.identify(header.direction, bytes).kind.is_some_and(|kind| self.is_skipped[kind.id.index()]) {
            return;
        }
        let session = header.session.0 as usize;
        if self.sessions.len() < session {
            self.sessions.resize_with(session, StreamedWorld::default);
        }
        let StreamedWorld { world, messages_since_drop } = &mut self.sessions[session - 1];
        world.receive(&self.schema, header, bytes, self.reader.read(header.direction, bytes));
        *messages_since_drop += 1;
        if *messages_since_drop >= DROP_INTERVAL.max(world.entities.len()) {
            world.drop_history();
            *messages_since_drop = 0;
        }
    }

    /// What the entity's last CreateObject in the message's session said. It outlives the object.
    pub(crate) fn get(&self, header: &MessageHeader, guid: Guid) -> Option<&Description> {
        let world = &self.sessions.get(header.session.0 as usize - 1)?.world;
        let life = world.entity(guid).map(|entity| entity.life()).or_else(|| world.retired.get(&guid))?;
        life.description.as_deref()
    }

    /// The own player of the message's session.
    pub(crate) fn player(&self, header: &MessageHeader) -> Option<Guid> {
        self.sessions.get(header.session.0 as usize - 1)?.world.players.latest().copied()
    }
}

impl World {
    /// Keeps only what the next messages need. After this, the world cannot be asked about the past.
    fn drop_history(&mut self) {
        let mut new_indices = Vec::with_capacity(self.entities.len());
        self.by_guid.clear();
        self.entities.retain_mut(|entity| {
            let is_kept = self.alive.contains(&EntityIndex(new_indices.len() as u32)) || !entity.held.is_empty();
            let new_index = EntityIndex(self.by_guid.len() as u32);
            new_indices.push(is_kept.then_some(new_index));
            if is_kept {
                entity.drop_history();
                self.by_guid.insert(entity.guid, new_index);
            } else {
                self.retired.insert(entity.guid, entity.life().clone());
            }
            is_kept
        });
        let renumber = |index: EntityIndex| new_indices[index.0 as usize];
        self.alive = self.alive.iter().copied().filter_map(renumber).collect();
        self.placements = PlacementLog::without_history(self.placements.latest().into_iter().filter_map(renumber));
        self.range.renumber(renumber);
        self.players.keep_latest();
        self.apply_outcomes.clear();
        self.uses.clear();
        self.teleports.clear();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::{Object, PLAYER, Story, spot};
    use crate::types::{CellId, Cursor, MessageId, Position};

    const GUIDS: [Guid; 4] = [PLAYER, Guid(0x8000_0001), Guid(0x8000_0002), Guid(0x8000_0003)];

    /// One of the things that bear on a lifetime. Each CreateObject has a name of its own.
    fn act(story: Story, number: usize, (deed, guid, stamp): (u8, Guid, u16)) -> Story {
        let place = Position { cell: CellId(0xA9B4_0021 + 0x0200_0000 * u32::from(stamp)), ..spot(5.0, 5.0, 0.0) };
        let object = Object::item(guid, &number.to_string()).set("physics.instance_stamp", stamp);
        match deed {
            0..=2 => story.create(object.set("description.wcid", deed)),
            3 => story.server("DeleteObject", json!({"guid": guid, "instance_stamp": stamp})),
            4 | 5 => story.position(guid, place),
            6 => story.server("InventoryRemoveObject", json!({"guid": guid})),
            7 => story.server("CreatePlayer", json!({"guid": guid})),
            8 => story.motion(guid, "Ready"),
            _ => story.after(13.0),
        }
    }

    #[test]
    fn a_stream_describes_as_a_replay_does_whenever_it_drops_its_history() {
        let deed = (0..12u8, prop::sample::select(&GUIDS[..]), 0..3u16);
        let cases = (prop::collection::vec(deed, 30..60), 1..8u32);
        let outcome = prop::test_runner::TestRunner::deterministic().run(&cases, |(deeds, interval)| {
            let story = deeds.into_iter().enumerate().fold(Story::new(), |story, (n, deed)| act(story, n, deed));
            let replay = story.replay();
            let mut stream = LatestDescriptions::new(replay.schema());
            for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
                stream.receive(&header, bytes);
                if header.id.0 % interval == 0 {
                    stream.sessions[0].world.drop_history();
                }
                let cursor = Cursor { time: header.time, message: header.id };
                for guid in GUIDS {
                    let replayed = replay.main_session().description_at(guid, cursor);
                    prop_assert_eq!(stream.get(&header, guid), replayed.map(|it| &**it));
                }
            }
            Ok(())
        });
        outcome.unwrap();
    }

    #[test]
    fn a_long_stream_keeps_few_records_and_only_the_descriptions_of_what_is_gone() {
        let guids = (0..DROP_INTERVAL as u32).map(|number| Guid(0x8000_0000 + number));
        let visit = |story: Story, guid| {
            story.create(Object::item(guid, "Apple")).position(PLAYER, spot(1.0, 1.0, 0.0)).delete(guid)
        };
        let replay = guids.fold(Story::new(), visit).replay();
        let mut stream = LatestDescriptions::new(replay.schema());

        replay.raw_messages_after(MessageId(0)).for_each(|(header, bytes)| stream.receive(&header, bytes));

        let world = &stream.sessions[0].world;
        assert!(world.entities.len() < 10 && world.entity(PLAYER).unwrap().reports.len() < 10);
        let (header, _) = replay.raw_message(MessageId(1)).unwrap();
        assert_eq!(stream.get(&header, Guid(0x8000_0000)).unwrap().name, "Apple");
    }
}
