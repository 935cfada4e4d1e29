//! What panels, menus and keys ask for. They change nothing themselves.

use std::path::PathBuf;

use super::kept::{LayoutSource, Note, Pane, ThemeChoice};
use crate::capture::Source;
use crate::types::{Cursor, Guid, MessageId, SessionId, Time, TimeSpec};

/// A change to the cursor, the selection or the playback of the open capture.
#[derive(Clone, Debug)]
pub(super) enum Move {
    /// Goes to a moment, as when scrubbing.
    Seek(Cursor),
    /// Goes to a moment, so that Back returns. An entity is selected and framed.
    Jump(Cursor, Option<Guid>),
    Select(Option<Guid>),
    /// Selects an entity and turns the camera to it.
    Frame(Option<Guid>),
    TogglePin(Guid),
    /// Shows a packet in the detail panel, by its place in the recording.
    InspectPacket(usize),
    StepFrame {
        forward: bool,
    },
    /// Among the messages that the filter lets through.
    StepMessage {
        forward: bool,
    },
    StepChange {
        forward: bool,
    },
    StepUse {
        forward: bool,
    },
    /// To the session's start or end.
    Edge {
        forward: bool,
    },
    /// Back or forward among jumps.
    Retrace {
        forward: bool,
    },
    TogglePlay,
    SetSpeed(f64),
    StepSpeed {
        forward: bool,
    },
    SetLoop(Option<[Time; 2]>),
    /// Puts the loop's start or end at the cursor.
    MarkLoop {
        end: bool,
    },
    TogglePauseOnMatch,
    SetFilter(String),
    /// The filter's text changes, and the user is still at it.
    TypeFilter(String),
    SetSession(SessionId),
    /// Adds, replaces or removes a note: what goes, and what comes.
    ChangeNote(Option<Note>, Option<Note>),
    /// Adds or removes a bookmark at the cursor.
    ToggleBookmark,
}

/// Where to be in a capture once enough of it has been read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Goal {
    pub(crate) session: Option<SessionId>,
    pub(crate) at: Option<TimeSpec>,
    /// A guid or a name.
    pub(crate) entity: Option<String>,
    /// At the first Use, with its target framed.
    pub(crate) first_use: bool,
}

impl Goal {
    pub(super) fn message(id: MessageId) -> Self {
        Self { at: Some(TimeSpec::Message(id)), ..Self::default() }
    }
}

/// A question that the window puts in a dialog.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Question {
    GoTo,
    OpenPath,
    GameFolder,
    LayoutName,
    /// The text of a note, which replaces this one or is new at the cursor.
    NoteText(Option<Note>),
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Move(Move),
    Open(Source, Goal),
    OpenSample,
    BrowseForCapture,
    BrowseForGameFolder,
    UseGameFolder(Option<PathBuf>),
    StopLoading,
    Ask(Question),
    Answer(Question, String),
    ShowShortcuts,
    FocusFilter,
    Reveal(Pane),
    UseLayout(LayoutSource),
    SetTheme(ThemeChoice),
    /// Writes an expectation from the Use that this message is.
    Expect(MessageId),
    Quit,
}

impl From<Move> for Action {
    fn from(change: Move) -> Self {
        Self::Move(change)
    }
}
