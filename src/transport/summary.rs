//! What a capture held: its sessions, and an account of every frame.

use std::net::SocketAddr;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::ending::{Ending, Farewell};
use super::packet::{PacketView, flag};
use super::presence::Presence;
use super::{ChecksumStatus, LATEST_RESEND, Packet};
use crate::capture::Skip;
use crate::types::{Direction, SessionId, Time};

/// How many of a session's servers are listed.
const MAX_SERVERS: usize = 64;

/// How many packets have each [`ChecksumStatus`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Checksums {
    pub(crate) valid: u64,
    pub(crate) invalid: u64,
    pub(crate) unverifiable: u64,
}

impl Checksums {
    pub(super) fn count(&mut self, status: ChecksumStatus) {
        match status {
            ChecksumStatus::Valid => self.valid += 1,
            ChecksumStatus::Invalid => self.invalid += 1,
            ChecksumStatus::Unverifiable => self.unverifiable += 1,
        }
    }

    pub(super) fn total(&self) -> u64 {
        self.valid + self.invalid + self.unverifiable
    }
}

/// One client, from its first packet or an answered login to the next. The field names are keys of `info --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct SessionSummary {
    /// One more than its place in the list of sessions.
    #[serde(rename = "session")]
    pub(crate) id: SessionId,
    pub(crate) client: SocketAddr,
    /// The server of each connection, in the order of their first packets.
    pub(crate) servers: Vec<SocketAddr>,
    /// Whether the capture has its LoginRequest.
    pub(crate) login: bool,
    /// The first bytes of that packet, with the account and password in them.
    #[serde(skip)]
    pub(crate) login_packet: Option<Arc<[u8]>>,
    /// LoginRequests from its client to which the capture has no answer.
    pub(crate) unanswered_logins: u64,
    pub(crate) first_frame: u32,
    pub(crate) last_frame: u32,
    pub(crate) start: Time,
    pub(crate) end: Time,
    /// Well-formed packets, duplicates included.
    pub(crate) packets: u64,
    pub(crate) damaged: u64,
    pub(crate) duplicates: u64,
    pub(crate) retransmissions: u64,
    pub(crate) lost: u64,
    pub(crate) messages: u64,
    pub(crate) checksums: Checksums,
    /// It belongs to Asheron's Call 2, which shares the transport. It has no messages and counts as skipped.
    pub(crate) asherons_call_2: bool,
    /// Set at the end of the capture. Until then, ask [`Self::lacks`].
    pub(crate) missing_direction: Option<Direction>,
    /// Set at the end of the capture.
    #[serde(skip)]
    pub(crate) ending: Option<Ending>,
    /// When a packet from the server was first missed, though it may have come later.
    #[serde(skip)]
    pub(crate) first_gap: Option<Time>,
    #[serde(skip)]
    pub(super) farewell: Farewell,
    /// When its acknowledgements showed it to be a recording of a real connection.
    #[serde(skip)]
    pub(super) live_since: Option<Time>,
    /// When the server's message numbers first skipped with no packet lost.
    #[serde(skip)]
    pub(super) abridged_since: Option<Time>,
    #[serde(skip)]
    pub(super) presence: Presence,
    /// A server has referred the client to another, so a handshake need not start a session.
    #[serde(skip)]
    pub(super) is_referred: bool,
}

impl SessionSummary {
    pub(super) fn new(id: SessionId, client: SocketAddr, frame: u32, time: Time) -> Self {
        Self {
            id,
            client,
            servers: Vec::new(),
            login: false,
            login_packet: None,
            unanswered_logins: 0,
            first_frame: frame,
            last_frame: frame,
            start: time,
            end: time,
            packets: 0,
            damaged: 0,
            duplicates: 0,
            retransmissions: 0,
            lost: 0,
            messages: 0,
            checksums: Checksums::default(),
            asherons_call_2: false,
            missing_direction: None,
            ending: None,
            first_gap: None,
            farewell: Farewell::default(),
            live_since: None,
            abridged_since: None,
            presence: Presence::default(),
            is_referred: false,
        }
    }

    /// Whether up to this time the capture has all the server's messages, apart from those of lost packets.
    ///
    /// An extract, a capture of picked messages and a log of whole messages do not show that. The answer is final
    /// [`super::LATEST_VERDICT`] later.
    pub(crate) fn is_whole_until(&self, time: Time) -> bool {
        self.live_since.is_some_and(|since| since <= time + LATEST_RESEND) && !self.is_abridged_by(time)
    }

    /// Whether the server's message numbers show that the capture has left messages out by this time.
    pub(crate) fn is_abridged_by(&self, time: Time) -> bool {
        self.abridged_since.is_some_and(|since| since <= time)
    }

    #[inline]
    pub(super) fn count(&mut self, packet: &Packet<'_>, view: &PacketView<'_>) {
        if view.fault.is_some() {
            self.damaged += 1;
            return;
        }
        self.packets += 1;
        self.checksums.count(packet.checksum);
        self.duplicates += u64::from(packet.duplicate);
        self.retransmissions += u64::from(view.header.has(flag::RETRANSMISSION));
    }

    /// Counts logins that were first counted in another session.
    pub(super) fn add_packets(&mut self, packets: Checksums) {
        self.packets += packets.total();
        self.checksums.valid += packets.valid;
        self.checksums.invalid += packets.invalid;
        self.checksums.unverifiable += packets.unverifiable;
    }

    pub(super) fn remove_packets(&mut self, packets: Checksums) {
        self.packets -= packets.total();
        self.checksums.valid -= packets.valid;
        self.checksums.invalid -= packets.invalid;
        self.checksums.unverifiable -= packets.unverifiable;
    }

    /// Extends its first and last frame, and its times, to include this frame.
    #[inline]
    pub(super) fn include(&mut self, frame: u32, time: Time) {
        self.first_frame = self.first_frame.min(frame);
        self.last_frame = self.last_frame.max(frame);
        self.start = self.start.min(time);
        self.end = self.end.max(time);
    }

    /// Lists a server. One that was listed under its second port is moved to its first, once that is known.
    pub(super) fn note_server(&mut self, server: SocketAddr) {
        if self.servers.contains(&server) {
            return;
        }
        let second = SocketAddr::new(server.ip(), server.port().wrapping_add(1));
        match self.servers.iter().position(|known| *known == second) {
            Some(place) => self.servers[place] = server,
            None if self.servers.len() < MAX_SERVERS => self.servers.push(server),
            None => {}
        }
    }
}

/// A whole capture. Each frame is a packet, a damaged packet, or skipped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CaptureSummary {
    /// The wall-clock time of the first frame.
    pub(crate) start: DateTime<Utc>,
    /// The time of the last frame.
    pub(crate) duration: Time,
    pub(crate) frames: u32,
    /// Commonest first.
    pub(crate) skipped: Vec<(Skip, u64)>,
    pub(crate) sessions: Vec<SessionSummary>,
}

impl CaptureSummary {
    /// Adds up one count over the sessions of Asheron's Call.
    pub(crate) fn total(&self, count: impl Fn(&SessionSummary) -> u64) -> u64 {
        self.sessions.iter().filter(|session| !session.asherons_call_2).map(count).sum()
    }

    pub(crate) fn checksums(&self) -> Checksums {
        Checksums {
            valid: self.total(|session| session.checksums.valid),
            invalid: self.total(|session| session.checksums.invalid),
            unverifiable: self.total(|session| session.checksums.unverifiable),
        }
    }

    /// Such as `420 other UDP, 223 TCP`.
    pub(crate) fn describe_skipped(&self) -> String {
        self.skipped.iter().map(|(why, count)| format!("{count} {why}")).collect::<Vec<_>>().join(", ")
    }
}
