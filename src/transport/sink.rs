//! Where a reader delivers what it reads.

use std::net::SocketAddr;

use super::ChecksumStatus;
use crate::types::{Direction, Finding, MessageHeader, SessionId, Time};

/// Receives a capture as it is read. A frame comes first, then its packet, then the messages that it completes.
pub(crate) trait Sink {
    /// A whole message, opcode first. Ids, frames and times never fall.
    fn message(&mut self, header: &MessageHeader, bytes: &[u8]);

    /// Findings are not in frame order: a loss is known only when the packet can no longer come.
    fn finding(&mut self, finding: Finding);

    /// A datagram between a client and a server, sound or not. The first few of a capture that starts in
    /// mid-session can come late, once a packet has shown which end is the client; they hold no messages.
    fn packet(&mut self, _packet: &Packet<'_>) {}

    /// Every frame of the file, whatever it holds.
    fn frame(&mut self, _number: u32, _time: Time) {}

    /// A pcapng comment. Frame 0 stands for the file as a whole.
    fn comment(&mut self, _frame: u32, _time: Time, _text: &str) {}
}

/// One datagram of a session.
#[derive(Clone, Copy)]
pub(crate) struct Packet<'a> {
    pub(crate) frame: u32,
    pub(crate) time: Time,
    pub(crate) session: SessionId,
    pub(crate) direction: Direction,
    pub(crate) source: SocketAddr,
    pub(crate) target: SocketAddr,
    pub(crate) checksum: ChecksumStatus,
    /// An earlier frame brought the same packet, so this one's messages are left out.
    pub(crate) duplicate: bool,
    /// The UDP payload. A login's holds the password: show it only through [`super::dissect`].
    pub(crate) bytes: &'a [u8],
}
