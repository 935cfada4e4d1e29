//! One session of a replay: its world together with the client that animates it.

use super::Cause;
use super::client::checkpoints::{RigLoading, SPACING};
use super::client::object::ClientEvent;
use super::replay::Replay;
use super::reported::world::World;
use super::state::EntityState;
use crate::motion::LookupStep;
use crate::transport;
use crate::types::{Cursor, Direction, Guid, MessageId, SessionId, Time};

/// One client's view of the game. Each answer depends on its cursor alone, not on what was asked before.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub(super) replay: &'a Replay,
    pub(super) world: &'a World,
    pub(super) id: SessionId,
    pub(super) rig_loading: RigLoading,
}

impl<'a> Session<'a> {
    pub(super) fn new(replay: &'a Replay, id: SessionId, world: &'a World) -> Self {
        Self { replay, world, id, rig_loading: RigLoading::Wait }
    }

    /// The same session for a thread that must not wait: a rig still to be read is a stand-in meanwhile.
    pub(crate) fn without_waiting(self) -> Self {
        Self { rig_loading: RigLoading::StandIn, ..self }
    }

    /// The replay that it is a part of.
    pub(crate) fn replay(&self) -> &'a Replay {
        self.replay
    }

    /// Its number in the capture.
    pub fn id(&self) -> SessionId {
        self.id
    }

    /// The state of one entity; `None` before its first mention.
    pub fn entity_at(&self, guid: Guid, cursor: Cursor) -> Option<EntityState> {
        EntityState::at(self, self.world.entity(guid)?, cursor)
    }

    /// The entities in the scene, in order of first mention.
    pub fn scene_at(&self, cursor: Cursor) -> Vec<EntityState> {
        let present: Vec<_> = self.world.present_at(cursor).collect();
        let mut states = Vec::with_capacity(present.len());
        states.extend(present.into_iter().filter_map(|entity| EntityState::at(self, entity, cursor)));
        states
    }

    /// The scene as it is drawn, with each entity where the simulation has it. It is quickest when the cursor is near
    /// that of the last call, as in playback.
    pub(crate) fn scene_in_play(&self, cursor: Cursor) -> Vec<EntityState> {
        let present: Vec<_> = self.world.present_at(cursor).collect();
        let mut states = Vec::with_capacity(present.len());
        self.replay.client.play(self.id, present.into_iter(), cursor, self.rig_loading, |entity, object| {
            states.extend(EntityState::of(self, entity, cursor, object));
        });
        states.iter_mut().for_each(|state| self.locate(state));
        states
    }

    /// Every entity mentioned so far, in the scene or not.
    pub fn entities_at(&self, cursor: Cursor) -> impl Iterator<Item = EntityState> + use<'a> {
        let session = *self;
        self.mentioned_at(cursor).filter_map(move |guid| session.entity_at(guid, cursor))
    }

    /// The entity that a person means by a guid, a unique name or `player`, or why there is none.
    pub(crate) fn find(&self, text: &str) -> Result<Guid, String> {
        if text.trim().eq_ignore_ascii_case("player") {
            let unnamed = || format!("no message of session {} says which entity is its player", self.id);
            return self.world.players.latest().copied().ok_or_else(unnamed);
        }
        let guid = crate::types::parse_number(text).or(text.trim().parse().ok().map(i32::cast_unsigned)).map(Guid);
        if let Some(guid) = guid.filter(|&guid| self.world.entity(guid).is_some()) {
            return Ok(guid);
        }
        match (&self.entities_named(text.trim())[..], guid) {
            (&[guid], _) => Ok(guid),
            ([], Some(guid)) => Err(format!("no message of session {} mentions the entity {guid}", self.id)),
            ([], None) => Err(format!("no entity of session {} is named \"{text}\"", self.id)),
            (guids, _) => {
                let some: Vec<_> = guids.iter().take(12).map(Guid::to_string).collect();
                let more = if guids.len() > some.len() { ", …" } else { "" };
                Err(format!("{} entities are named \"{text}\"; give one guid: {}{more}", guids.len(), some.join(", ")))
            }
        }
    }

    /// Tells `observer` all that the client does with the entity after `from` and until `to`.
    ///
    /// If a cycle repeats many times between two commands, only its first and last laps report their hooks.
    pub(crate) fn follow(&self, guid: Guid, from: Cursor, to: Cursor, mut observer: impl FnMut(ClientEvent<'_>)) {
        let Some(entity) = self.world.entity(guid) else { return };
        self.replay.client.follow(self.id, entity, from, to, self.rig_loading, &mut observer);
    }

    /// How the entity's last motion command was resolved against its table, and where it came from.
    pub(crate) fn last_resolution(&self, guid: Guid, cursor: Cursor) -> Option<(Vec<LookupStep>, Cause)> {
        let entity = self.world.entity(guid)?;
        let input = self.replay.client.object_at(self.id, entity, cursor, self.rig_loading).last_command?;
        let since = entity.inputs[input].since;
        let before = Cursor { message: MessageId(since.message.0.saturating_sub(1)), ..since };
        let mut last = None;
        self.follow(guid, before, since, |event| {
            if let ClientEvent::Command(sequencer, state, sender, cause) = event {
                last = Some((sequencer.explain(state, sender), cause));
            }
        });
        last
    }

    /// The entities and cursors that lay all checkpoints, if their states are asked for in this order. Each takes
    /// about a millisecond, so a background thread can do it while the window stays responsive.
    pub(crate) fn checkpoint_marks(&self) -> Vec<(Guid, Cursor)> {
        const STRIDE: usize = 2000;
        let mut marks = Vec::new();
        for entity in &self.world.entities {
            let ends = entity.spawns.iter().map(|&spawn| spawn as usize).chain([entity.inputs.len()]);
            let mut start = 0;
            for end in ends {
                let life = &entity.inputs[std::mem::replace(&mut start, end)..end];
                let lasts = life.chunks(STRIDE).filter_map(|stretch| stretch.last()).filter(|_| life.len() > SPACING);
                marks.extend(lasts.map(|input| (entity.guid, input.since)));
            }
        }
        marks
    }

    /// The time of its first and last packets.
    pub(crate) fn span(&self) -> [Time; 2] {
        self.traffic().map_or([Time::ZERO; 2], |traffic| [traffic.start, traffic.end])
    }

    /// Whether the capture so far shows that this direction of the session was not recorded.
    pub(crate) fn lacks(&self, direction: Direction) -> bool {
        self.traffic().is_some_and(|traffic| traffic.lacks(direction))
    }

    /// Whether up to this time the capture has all the server's messages, apart from those of lost packets.
    pub(crate) fn is_whole_until(&self, time: Time) -> bool {
        self.traffic().is_some_and(|traffic| traffic.is_whole_until(time))
    }

    /// What the transport knows of it.
    pub(crate) fn traffic(&self) -> Option<&'a transport::SessionSummary> {
        self.replay.recording.sessions.get((self.id.0 as usize).wrapping_sub(1))
    }
}

impl std::fmt::Debug for Session<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Session").field(&self.id).finish()
    }
}
