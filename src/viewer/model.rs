//! The open capture with the one cursor, selection and filter that every panel shows.

use std::path::{Path, PathBuf};

use super::StartPoint;
use super::document::Document;
use super::message_rows::MessageRows;
use super::playback::Playback;
use super::plot::Plot;
use super::saved::{Note, Notes, Place};
use super::session_index::SessionIndex;
use super::task::Workers;
use crate::analysis::{Filter, FilterError};
use crate::capture::recorder_notes;
use crate::protocol::Secrets;
use crate::types::{Cursor, Guid, SessionId, Time};
use crate::world::{Replay, Session};

/// A cursor and a selection that Back or Forward returns to.
pub(super) type HistoryEntry = (Cursor, Option<Guid>);

pub(super) struct Model {
    pub(super) document: Document,
    pub(super) session: SessionId,
    pub(super) cursor: Cursor,
    pub(super) selected: Option<Guid>,
    pub(super) pinned: Vec<Guid>,
    pub(super) plots: Vec<Plot>,
    /// The packet that the detail panel shows in place of the cursor's message.
    pub(super) packet: Option<usize>,
    pub(super) playback: Playback,
    pub(super) filter_text: String,
    /// The last valid filter text that the user finished typing.
    entered_filter: String,
    /// The filter in force; `None` if it is blank.
    pub(super) filter: Option<Filter>,
    pub(super) filter_error: Option<FilterError>,
    pub(super) secrets: Secrets,
    pub(super) notes: Notes,
    /// What aclog's description file says.
    pub(super) recorder_notes: Vec<Note>,
    pub(super) index: SessionIndex,
    /// The stack for Back, and the stack for Forward.
    pub(super) history: [Vec<HistoryEntry>; 2],
    /// Rises whenever the camera should turn to the selection.
    pub(super) frame_requests: u64,
    /// Rises whenever the cursor jumps. Lists then scroll back to it.
    pub(super) jumps: u64,
    /// Rises whenever the cursor jumps to a Use.
    pub(super) use_jumps: u64,
    /// Rises whenever the replay is replaced or the session or filter changes. Panels key their caches by it.
    pub(super) generation: u64,
    /// Where to go once enough has been read. The user's first action cancels it.
    pub(super) start_point: Option<StartPoint>,
    /// The path under which the place in this capture is remembered. The sample and a pipe have none.
    pub(super) remembered_as: Option<PathBuf>,
    /// Where the user last left it, until the start point is reached.
    pub(super) place_left: Option<Place>,
    pub(super) workers: Workers,
}

impl Model {
    pub(super) fn new(
        document: Document,
        start_point: StartPoint,
        secrets: Secrets,
        home: Option<&Path>,
        workers: Workers,
    ) -> Self {
        let session = start_point.session.unwrap_or(SessionId(1));
        let mut playback = Playback::default();
        playback.stays_at_newest = document.follows && start_point.at.is_none() && start_point.session.is_none();
        Self {
            index: SessionIndex::new(&document, session, &workers),
            notes: Notes::of(&document.source, home),
            recorder_notes: Vec::new(),
            document,
            session,
            cursor: Cursor::default(),
            selected: None,
            pinned: Vec::new(),
            plots: Vec::new(),
            packet: None,
            playback,
            filter_text: String::new(),
            entered_filter: String::new(),
            filter: None,
            filter_error: None,
            secrets,
            history: Default::default(),
            frame_requests: 0,
            jumps: 0,
            use_jumps: 0,
            generation: 0,
            start_point: Some(start_point),
            remembered_as: None,
            place_left: None,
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

    /// Swaps in the same capture under another schema or other game files. Keeps the cursor, the selection and the filter.
    pub(super) fn replace_document(&mut self, document: Document) {
        self.document = document;
        let shared = self.document.replay.clone();
        self.reindex(&shared.read());
    }

    pub(super) fn set_session(&mut self, session: SessionId, replay: &Replay) {
        if std::mem::replace(&mut self.session, session) != session {
            self.selected = None;
            self.pinned.clear();
            self.plots.clear();
            self.history = Default::default();
            self.reindex(replay);
        }
    }

    fn reindex(&mut self, replay: &Replay) {
        self.index = SessionIndex::new(&self.document, self.session, &self.workers);
        let text = std::mem::take(&mut self.filter_text);
        self.filter = None;
        self.generation += 1;
        self.set_filter(text, replay);
    }

    pub(super) fn set_filter(&mut self, text: String, replay: &Replay) {
        self.type_filter(text, replay);
        if self.filter_error.is_none() {
            self.entered_filter.clone_from(&self.filter_text);
        }
    }

    /// Applies a filter as it is typed. While the text has a mistake, the last finished filter applies, and not the
    /// last half-typed text that happened to be valid.
    pub(super) fn type_filter(&mut self, text: String, replay: &Replay) {
        let parsed = Filter::parse_with_packets(&text, replay.schema());
        self.filter_text = text;
        self.filter_error = parsed.as_ref().err().cloned();
        let filter = parsed.or_else(|_| Filter::parse_with_packets(&self.entered_filter, replay.schema()));
        let filter = filter.ok().filter(|filter| !filter.is_blank());
        if filter.as_ref().map(Filter::text) != self.filter.as_ref().map(Filter::text) {
            self.filter = filter.map(|filter| filter.with_secrets(self.secrets));
            let find = |filter| MessageRows::find(&self.document.replay, self.session, Some(filter), &self.workers);
            self.index.matching = self.filter.clone().map(find);
            self.generation += 1;
        }
    }
}
