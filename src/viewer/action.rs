//! What panels, menus and keys ask for. They change nothing themselves.

use std::path::PathBuf;

use super::StartPoint;
use super::desktop::PathPurpose;
use super::live::RecordForm;
use super::panels::Pane;
use super::plot::Plot;
use super::saved::{LayoutSource, Note, SettingsChange, ThemeChoice};
use crate::capture::Source;
use crate::types::{Cursor, Guid, MessageId, SessionId, Time};

/// A change to the cursor, the selection or the playback of the open capture.
#[derive(Clone, Debug)]
pub(super) enum ModelAction {
    /// Goes to a moment, as when scrubbing.
    Seek(Cursor),
    /// Goes to a moment and adds to the history for Back. If an entity is given, it is selected and framed.
    Jump(Cursor, Option<Guid>),
    Select(Option<Guid>),
    /// Selects an entity and turns the camera to it.
    FrameEntity(Option<Guid>),
    TogglePin(Guid),
    TogglePlot(Plot),
    /// Shows a packet in the detail panel, by its index in the capture.
    InspectPacket(usize),
    /// By 1/30 s.
    StepTime {
        forward: bool,
    },
    /// Among the key frames of the selection, or else of the player.
    StepKeyFrame {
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
    JumpToEdge {
        forward: bool,
    },
    /// Back or forward among jumps.
    StepHistory {
        forward: bool,
    },
    TogglePlay,
    ToggleStayAtNewest,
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
    /// The filter's text has changed, and the user is still typing.
    TypeFilter(String),
    SetSession(SessionId),
    /// Removes the first note and adds the second. Either can be absent.
    ChangeNote(Option<Note>, Option<Note>),
    /// Adds or removes a bookmark at the cursor.
    ToggleBookmark,
}

/// A question that the window asks in a dialog.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Question {
    GoTo,
    /// For a desktop with no file dialog, or a user who would rather type.
    Path(PathPurpose),
    ColumnPath,
    FilterName,
    LayoutName,
    /// The new text of this note, or with `None` the text of a new note at the cursor.
    NoteText(Option<Note>),
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Model(ModelAction),
    Open(Source, StartPoint),
    /// Opens a capture that is being recorded.
    Follow(Source),
    OpenSample,
    AskToRecord,
    BrowseForRecording(RecordForm),
    Record(RecordForm),
    /// Stops the relay or the server.
    StopLive,
    DismissLive,
    Browse(PathPurpose),
    ChangeSettings(SettingsChange),
    UseGameFolder(Option<PathBuf>),
    StopLoading,
    Ask(Question),
    Answer(Question, String),
    ShowShortcuts,
    FocusFilter,
    Reveal(Pane),
    UseLayout(LayoutSource),
    SetTheme(ThemeChoice),
    /// Saves an expectation from the Use message with this number.
    Expect(MessageId),
    Quit,
}

impl From<SettingsChange> for Action {
    fn from(change: SettingsChange) -> Self {
        Self::ChangeSettings(change)
    }
}

impl From<ModelAction> for Action {
    fn from(change: ModelAction) -> Self {
        Self::Model(change)
    }
}
