//! Where a message stands in its capture.

use std::fmt;

use super::Time;

/// Who sent a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Direction {
    /// From the client to the server.
    #[serde(rename = "c2s")]
    ToServer,
    /// From the server to the client.
    #[serde(rename = "s2c")]
    ToClient,
}

impl Direction {
    /// `c2s` or `s2c`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ToServer => "c2s",
            Self::ToClient => "s2c",
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A message's number in its capture, from 1, counted over all sessions in the order of completion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct MessageId(pub u32);

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A session's number in its capture, from 1. A session is one client, from a login to its next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct SessionId(pub u32);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What the transport knows of a whole message, besides its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageHeader {
    /// Its number in the capture.
    pub id: MessageId,
    /// The frame, from 1, that brought its last missing fragment.
    pub frame: u32,
    /// The place of that fragment in the frame, from 0.
    pub slot: u16,
    /// The frame's time. It never falls from one message to the next.
    pub time: Time,
    /// The session that it belongs to.
    pub session: SessionId,
    /// Who sent it.
    pub direction: Direction,
}
