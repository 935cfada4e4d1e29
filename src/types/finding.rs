//! Findings: what is damaged, lost or surprising in a capture.

use std::fmt;

use super::reasons::Reason;
use super::{Direction, Guid, MessageId, SessionId, Time};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is normal.
    Note,
    /// Something was lost, or a client would misbehave.
    Warning,
    /// Bytes in the file cannot be read.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// The stable kebab-case name of a kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct FindingKind(pub(super) &'static str);

impl FindingKind {
    /// The name, such as `stale-message`.
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

/// One thing worth telling about a capture, and its moment.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// When it happened.
    pub time: Time,
    /// The frame, from 1.
    pub frame: u32,
    /// How much it matters.
    pub severity: Severity,
    /// What kind of thing it is.
    pub kind: FindingKind,
    /// The object concerned.
    pub entity: Option<Guid>,
    /// A plain sentence. It can hold text from the capture.
    pub text: String,
    /// The message concerned.
    pub message: Option<MessageId>,
    /// The session concerned.
    pub session: Option<SessionId>,
    /// Other frames that explain it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) related: Vec<RelatedFrame>,
    /// Set if it tells of lost packets.
    #[serde(skip)]
    pub(crate) loss: Option<Loss>,
    #[serde(skip)]
    pub(crate) reason: &'static Reason,
}

/// A frame that a finding leads to. The field names are keys of `findings --json`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct RelatedFrame {
    /// What the frame is to the finding, such as `refusal`.
    pub(crate) role: &'static str,
    pub(crate) frame: u32,
}

/// What is known of some lost packets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loss {
    pub(crate) direction: Direction,
    /// Whether the receiver is known to lack them. Otherwise only the recorder may have missed them.
    pub(crate) is_real: bool,
    pub(crate) held: Held,
}

/// What lost packets held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Held {
    Messages,
    Nothing,
    Unknown,
}

impl Finding {
    /// Adds a related frame, if there is one.
    pub(crate) fn leading_to(mut self, role: &'static str, frame: impl Into<Option<u32>>) -> Self {
        self.related.extend(frame.into().map(|frame| RelatedFrame { role, frame }));
        self
    }
}
