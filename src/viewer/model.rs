//! The open capture with the one cursor, selection and filter that every panel shows.

use std::path::Path;

use super::action::Goal;
use super::document::Document;
use super::index::Index;
use super::job::Workers;
use super::kept::{Note, Notes};
use super::playback::Playback;
use super::rows::Rows;
use crate::analysis::{Filter, FilterError};
use crate::capture::recorder_notes;
use crate::protocol::Secrets;
use crate::types::{Cursor, Guid, PhysicsState, SessionId, Time, TimeSpec};
use crate::world::{Replay, Session};

/// A place to come back to.
pub(super) type Place = (Cursor, Option<Guid>);

pub(super) struct Model {
    pub(super) document: Document,
    pub(super) session: SessionId,
    pub(super) cursor: Cursor,
    pub(super) selected: Option<Guid>,
    pub(super) pinned: Vec<Guid>,
    /// The packet that the detail panel shows in place of the cursor's message.
    pub(super) packet: Option<usize>,
    pub(super) playback: Playback,
    pub(super) filter_text: String,
    /// The last sound text that the user was done with.
    entered_filter: String,
    /// The one in force, unless that is blank.
    pub(super) filter: Option<Filter>,
    pub(super) filter_error: Option<FilterError>,
    pub(super) secrets: Secrets,
    pub(super) notes: Notes,
    /// What aclog's description file says.
    pub(super) recorder_notes: Vec<Note>,
    pub(super) index: Index,
    /// Where Back leads, and where Forward does.
    pub(super) trail: [Vec<Place>; 2],
    /// Rises whenever the camera should turn to the selection.
    pub(super) framings: u64,
    /// Rises whenever the cursor jumps to a Use.
    pub(super) use_jumps: u64,
    /// Rises whenever what panels have worked out from the replay or the filter is void.
    pub(super) edition: u64,
    /// Where to go once it has been read. The user's first move takes its place.
    pub(super) goal: Option<Goal>,
    pub(super) workers: Workers,
}

impl Model {
    pub(super) fn new(document: Document, goal: Goal, secrets: Secrets, home: Option<&Path>, workers: Workers) -> Self {
        let session = goal.session.unwrap_or(SessionId(1));
        Self {
            index: Index::new(&document, session, &workers),
            notes: Notes::of(&document.source, home),
            recorder_notes: Vec::new(),
            document,
            session,
            cursor: Cursor::default(),
            selected: None,
            pinned: Vec::new(),
            packet: None,
            playback: Playback::default(),
            filter_text: String::new(),
            entered_filter: String::new(),
            filter: None,
            filter_error: None,
            secrets,
            trail: Default::default(),
            framings: 0,
            use_jumps: 0,
            edition: 0,
            goal: Some(goal),
            workers,
        }
    }

    /// Reads the notes beside the capture, and returns what went wrong.
    pub(super) fn load_notes(&mut self) -> Vec<String> {
        let own = self.notes.load().map_err(|error| error.to_string());
        let start = self.document.replay.read().start_clock();
        let recorded = recorder_notes(&self.document.source).map_err(|error| error.to_string()).map(|notes| {
            for note in notes {
                let time = Time((note.clock - start).num_nanoseconds().unwrap_or(0).max(0));
                self.recorder_notes.push(Note::new(Cursor { time, ..Cursor::default() }, None, note.text));
            }
        });
        own.err().into_iter().chain(recorded.err()).collect()
    }

    pub(super) fn session<'a>(&self, replay: &'a Replay) -> Session<'a> {
        replay.session_or_empty(self.session).without_waiting()
    }

    /// Takes the same capture read another way, and keeps the cursor, the selection and the filter.
    pub(super) fn replace_document(&mut self, document: Document) {
        self.document = document;
        let shared = self.document.replay.clone();
        self.reindex(&shared.read());
    }

    pub(super) fn set_session(&mut self, session: SessionId, replay: &Replay) {
        if std::mem::replace(&mut self.session, session) != session {
            (self.selected, self.pinned, self.trail) = Default::default();
            self.reindex(replay);
        }
    }

    fn reindex(&mut self, replay: &Replay) {
        self.index = Index::new(&self.document, self.session, &self.workers);
        let text = std::mem::take(&mut self.filter_text);
        self.filter = None;
        self.edition += 1;
        self.set_filter(text, replay);
    }

    pub(super) fn set_filter(&mut self, text: String, replay: &Replay) {
        self.type_filter(text, replay);
        if self.filter_error.is_none() {
            self.entered_filter.clone_from(&self.filter_text);
        }
    }

    /// A mistake puts the last entered filter in force, and not whatever was half typed on the way.
    pub(super) fn type_filter(&mut self, text: String, replay: &Replay) {
        let parsed = Filter::parse(&text, replay.schema());
        (self.filter_text, self.filter_error) = (text, parsed.as_ref().err().cloned());
        let filter = parsed.or_else(|_| Filter::parse(&self.entered_filter, replay.schema()));
        let filter = filter.ok().filter(|filter| !filter.is_blank());
        if filter.as_ref().map(Filter::text) != self.filter.as_ref().map(Filter::text) {
            self.filter = filter.map(|filter| filter.with_secrets(self.secrets));
            let find = |filter| Rows::find(&self.document.replay, self.session, Some(filter), &self.workers);
            self.index.matching = self.filter.clone().map(find);
            self.edition += 1;
        }
    }

    /// Moves towards the goal while the capture loads. An error says why it cannot be reached.
    pub(super) fn pursue_goal(&mut self, replay: &Replay) -> Result<(), String> {
        let Some(goal) = self.goal.clone() else { return Ok(()) };
        let is_final = !self.document.is_loading();
        let outcome = self.try_goal(&goal, replay);
        if !is_final {
            return Ok(());
        }
        // An empty file that is being followed has nothing to go to yet.
        if replay.message_count() > 0 || replay.is_complete() {
            self.goal = None;
            return outcome;
        }
        Ok(())
    }

    fn try_goal(&mut self, goal: &Goal, replay: &Replay) -> Result<(), String> {
        let of_message = match goal.at {
            Some(TimeSpec::Message(id)) => replay.raw_message(id).map(|(header, _)| header.session),
            _ => None,
        };
        let wanted = goal.session.or(of_message).unwrap_or_else(|| replay.busiest_session());
        let is_there = replay.session(wanted).is_some();
        self.set_session(if is_there { wanted } else { replay.busiest_session() }, replay);
        let session = self.session(replay);
        let first_use = session.uses().first().filter(|_| goal.first_use);
        // A name is looked for once, as that visits every entity.
        let named = goal.entity.as_deref().filter(|_| !self.document.is_loading()).map(|text| session.find(text));
        let entity = named.clone().and_then(Result::ok).or(first_use.map(|used| used.target));
        let asked = goal.at.map(|spec| replay.resolve(spec));
        let cursor = match (asked.clone().and_then(Result::ok), first_use) {
            (Some(cursor), _) => cursor.min(replay.cursor_at(replay.end())),
            (None, Some(used)) => used.cursor,
            (None, None) => opening_cursor(session, entity),
        };
        let used = || session.use_at(cursor).filter(|_| goal.at.is_some()).map(|used| used.target);
        let place = (cursor, entity.or_else(used).or_else(|| session.player_at(cursor)));
        if place != (self.cursor, self.selected) {
            (self.cursor, self.selected) = place;
            self.framings += 1;
            self.use_jumps += u64::from(goal.at.is_some() || goal.first_use);
        }
        if !is_there {
            return Err(format!("there is no session {wanted}; the last is {}", replay.transport_sessions().len()));
        }
        named.transpose()?;
        match asked.transpose()? {
            Some(asked) if asked.time > replay.end() => {
                Err(format!("{} s is past the capture's end, at {} s", asked.time, replay.end()))
            }
            _ => Ok(()),
        }
    }
}

/// The first moment with something to see: a little after the entity, or else the world, appears.
fn opening_cursor(session: Session<'_>, entity: Option<Guid>) -> Cursor {
    let [start, end] = session.span();
    let appears = entity.and_then(|guid| session.first_mention(guid)).or(session.first_placement());
    let time = appears.map_or(start, |appears| {
        // A player is hidden in portal space until the client has loaded the surroundings.
        let soon =
            (1..=20).map(|seconds| session.replay().cursor_at(appears.time + Time::from_seconds(seconds.into())));
        let is_visible = |cursor: &Cursor| {
            let player = session.player_at(*cursor).and_then(|guid| session.entity_at(guid, *cursor));
            !player.and_then(|it| it.physics_state).unwrap_or_default().contains(PhysicsState::HIDDEN)
        };
        soon.into_iter().find(is_visible).unwrap_or(appears).time
    });
    session.replay().cursor_at(time.min(end))
}
