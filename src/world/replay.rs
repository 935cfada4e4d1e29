//! A whole capture, ready to be asked about any moment.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::client::checkpoints::Client;
use super::properties::PropertyIndex;
use super::reported::world::World;
use super::session::Session;
use super::store::recording::Recording;
use crate::assets::Assets;
use crate::capture::{Error, Source};
use crate::ingest::{Reader, read_ahead};
use crate::protocol::{EventReader, ReadEvent, Schema};
use crate::transport::{Keep, MessageBatch};
use crate::types::{Appearance, Finding, MessageId, SessionId, Time, reasons};

const MOST_UNDECODED: usize = 10_000;
const BATCHES_AHEAD: usize = 2;

/// A capture's messages, and the world that each of its sessions saw.
pub struct Replay {
    pub(super) recording: Recording,
    schema: Arc<Schema>,
    /// By session, from 1. A session with no message yet may have none.
    worlds: Vec<World>,
    /// Stands for the world of a session that has no message yet.
    empty_world: World,
    /// When a world may have an object to forget, and the world's index; in order of time.
    countdowns: VecDeque<(Time, usize)>,
    pub(super) client: Client,
    events: Mutex<EventReader>,
    /// Made when a property is first asked for.
    pub(super) properties: Mutex<Option<PropertyIndex>>,
    /// The last message that the worlds have seen.
    applied: MessageId,
    undecoded: Vec<Finding>,
}

impl Replay {
    /// Reads a capture with the built-in schema, and animates it with stand-ins.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(&Source::new(path), Schema::builtin(), Assets::stand_ins())
    }

    pub(crate) fn empty(schema: Arc<Schema>, assets: Arc<Assets>) -> Self {
        Self {
            recording: Recording::default(),
            worlds: Vec::new(),
            empty_world: World::default(),
            countdowns: VecDeque::new(),
            applied: MessageId(0),
            undecoded: Vec::new(),
            client: Client::new(assets),
            events: Mutex::new(EventReader::new(&schema)),
            properties: Mutex::default(),
            schema,
        }
    }

    /// Reads a whole capture: one thread takes the packets apart while this one applies their messages.
    pub(crate) fn load(source: &Source, schema: Arc<Schema>, assets: Arc<Assets>) -> Result<Self, Error> {
        let mut replay = Self::empty(schema, assets);
        replay.read_all(Reader::open(source, Keep::Messages)?)?;
        Ok(replay)
    }

    /// Takes every batch of a reader, which runs ahead on another thread.
    pub(crate) fn read_all(&mut self, reader: Reader) -> Result<(), Error> {
        std::thread::scope(|scope| {
            read_ahead(scope, BATCHES_AHEAD, reader).try_for_each(|batch| batch.map(|batch| self.append(batch)))
        })
    }

    /// Takes the next batch from the capture's transport.
    pub(crate) fn append(&mut self, batch: MessageBatch) {
        self.recording.extend(batch);
        self.apply_new_messages(&[]);
    }

    /// As [`Self::append`], for a batch whose events have already been read, with this replay's schema.
    pub(crate) fn append_with_events(&mut self, batch: MessageBatch, events: &[ReadEvent]) {
        self.recording.extend(batch);
        self.apply_new_messages(events);
    }

    /// The same capture under another schema or other assets. The two share their bytes.
    pub(crate) fn read_again(&self, schema: Arc<Schema>, assets: Arc<Assets>) -> Self {
        let mut replay = Self { recording: self.recording.clone(), ..Self::empty(schema, assets) };
        replay.apply_new_messages(&[]);
        replay
    }

    /// `known` has the events of the first so many.
    fn apply_new_messages(&mut self, known: &[ReadEvent]) {
        let mut known = known.iter().cloned();
        self.client.movement.clear();
        let Self { recording, worlds, countdowns, events, schema, undecoded, .. } = self;
        let events = events.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (header, bytes) in recording.messages_after(self.applied) {
            let session = header.session.0 as usize;
            if worlds.len() < session {
                worlds.resize_with(session, World::default);
            }
            let world = &mut worlds[session - 1];
            let earlier = world.range.last_due();
            let (event, error) = match known.next().unwrap_or_else(|| events.try_read(header.direction, bytes)) {
                Ok(event) => (event, None),
                Err(error) => (None, Some(error)),
            };
            world.receive(schema, &header, bytes, event);
            if let Some(due) = world.range.last_due().filter(|&due| Some(due) != earlier) {
                countdowns.push_back((due, session - 1));
            }
            if let Some(error) = error.filter(|_| undecoded.len() < MOST_UNDECODED) {
                let name = schema.identify(header.direction, bytes).name();
                let text = format!("{name} cannot be decoded, so the replay leaves it out: {error}.");
                undecoded.push(reasons::DECODE_ERROR.at_message(&header, text));
            }
        }
        self.applied = MessageId(recording.message_count());
        let now = if recording.summary.is_some() { Time::MAX } else { recording.end() };
        while let Some((_, index)) = countdowns.pop_front_if(|countdown| countdown.0 <= now) {
            worlds[index].pass_time(now);
        }
    }

    /// Changes what animates the entities, and drops all that was worked out with the old assets.
    pub(crate) fn set_assets(&mut self, assets: Arc<Assets>) {
        self.client = Client::new(assets);
    }

    /// Animates the entities with the game's own files, from the folder that holds `client_portal.dat`.
    ///
    /// An entity whose model or MotionTable the files lack keeps its stand-in.
    pub fn use_game_files(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let name = folder.as_ref().display();
        let assets = Assets::open(folder.as_ref()).map_err(|cause| Error::unreadable(&name, cause))?;
        if !assets.has_files() {
            let problems: Vec<_> = assets.problems().iter().map(ToString::to_string).collect();
            return Err(Error::unreadable(name, problems.join("; ")));
        }
        self.set_assets(assets);
        Ok(())
    }

    /// Notes that no more batches will come, though the capture may not have been read to its end.
    pub(crate) fn close(&mut self) {
        self.recording.is_complete = true;
    }

    pub(crate) fn assets(&self) -> &Arc<Assets> {
        &self.client.assets
    }

    /// The schema that it was read with.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The first of the messages that the replay should have acted on, but could not read.
    pub(crate) fn undecoded(&self) -> &[Finding] {
        &self.undecoded
    }

    /// Every session, in the order of their first packets.
    pub fn sessions(&self) -> impl Iterator<Item = Session<'_>> {
        self.recording.sessions.iter().filter_map(|session| self.session(session.id))
    }

    /// One session, if the capture has so many.
    pub fn session(&self, id: SessionId) -> Option<Session<'_>> {
        (1..=self.recording.sessions.len()).contains(&(id.0 as usize)).then(|| self.session_or_empty(id))
    }

    /// The session with the most messages.
    pub fn main_session(&self) -> Session<'_> {
        self.session_or_empty(self.busiest_session())
    }

    /// A session that may not have been read yet.
    pub(crate) fn session_or_empty(&self, id: SessionId) -> Session<'_> {
        let world = (id.0 as usize).checked_sub(1).and_then(|index| self.worlds.get(index));
        Session::new(self, id, world.unwrap_or(&self.empty_world))
    }

    /// The ObjDesc in a message, as named by [`super::EntityState::appearance`].
    pub(crate) fn appearance(&self, message: MessageId) -> Option<Appearance> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner).appearance(self.recording.message(message)?.1)
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Replay").field("messages", &self.applied).field("end", &self.end()).finish_non_exhaustive()
    }
}
