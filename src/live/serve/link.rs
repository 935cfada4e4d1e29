//! The server's end of one connection: numbered and keyed packets, acknowledgements, the clock and resends.

use std::collections::{BTreeSet, VecDeque};

use crate::live::{milliseconds, seconds};
use crate::transport::isaac::KeyStream;
use crate::transport::packet::section::{
    AckSequence, EchoRequest, EchoResponse, RejectRetransmit, RequestRetransmit, TimeSync,
};
use crate::transport::packet::{Fragment, PacketBody, PacketHeader, PacketView, flag};
use crate::types::{Direction, Time};

const SERVER_ID: u16 = 11;
const ACK_INTERVAL: Time = seconds(2);
const SYNC_INTERVAL: Time = seconds(20);
/// A client notices a loss only by a later packet. So if the last message goes unacknowledged, a few TimeSyncs follow.
const PROBE_INTERVAL: Time = milliseconds(300);
const MOST_PROBES: u32 = 4;
/// A default Linux socket holds about 170 full datagrams, so at most a burst is sent in each interval.
const BURST: usize = 5;
const BURST_INTERVAL: Time = milliseconds(5);
pub(super) const MOST_UNACKNOWLEDGED: usize = 8192;
/// As many as a packet of the usual size can name.
const MOST_IN_A_REQUEST: usize = 114;

/// The header of a packet from the server.
pub(super) fn header(now: Time, sequence: u32, flags: u32) -> PacketHeader {
    let half_seconds = (now.0 / 500_000_000) as u16;
    PacketHeader { sequence, flags, id: SERVER_ID, time: half_seconds, iteration: 1, ..PacketHeader::default() }
}

struct SentPacket {
    key: u32,
    body: PacketBody,
}

pub(super) struct Link {
    keys: KeyStream,
    /// The game's clock at time zero. It runs in real time, or a client would take itself for a speed hack.
    game_epoch: f64,
    latest_sequence: u32,
    next_message: u32,
    /// Fragments that have yet to be sent.
    queue: VecDeque<PacketBody>,
    /// The latest packets, the last of which has `latest_sequence`.
    unacknowledged: VecDeque<SentPacket>,
    to_resend: BTreeSet<u32>,
    to_reject: BTreeSet<u32>,
    echo: Option<f32>,
    /// The highest number that the client has used. Its lost packets are never asked for.
    highest_received: u32,
    next_ack: Time,
    next_sync: Time,
    probe: Probe,
    burst_start: Time,
    burst_size: usize,
}

#[derive(Default)]
struct Probe {
    /// The latest packet that held a fragment.
    sequence: u32,
    due: Time,
    left: u32,
}

impl Link {
    pub(super) fn new(now: Time, seed: u32, game_epoch: f64) -> Self {
        Self {
            keys: KeyStream::new(seed),
            game_epoch,
            latest_sequence: 1,
            next_message: 0,
            queue: VecDeque::new(),
            unacknowledged: VecDeque::new(),
            to_resend: BTreeSet::new(),
            to_reject: BTreeSet::new(),
            echo: None,
            highest_received: 1,
            next_ack: now + ACK_INTERVAL,
            next_sync: now,
            probe: Probe::default(),
            burst_start: now,
            burst_size: 0,
        }
    }

    /// Each fragment gets a packet to itself, since some clients read no more than that.
    pub(super) fn send(&mut self, message: &[u8]) {
        for fragment in Fragment::split(message, self.next_message, Direction::ToClient) {
            let mut body = PacketBody::default();
            body.push(&fragment);
            self.queue.push_back(body);
        }
        self.next_message = self.next_message.wrapping_add(1);
    }

    /// How many fragments wait to be sent.
    pub(super) fn backlog(&self) -> usize {
        self.queue.len()
    }

    /// Whether the next burst could take more than is waiting.
    pub(super) fn has_room(&self) -> bool {
        self.backlog() < BURST
    }

    /// Makes a message the next thing to be sent, in place of all that waits.
    pub(super) fn interrupt(&mut self, message: &[u8]) {
        self.queue.clear();
        self.to_resend.clear();
        self.burst_size = 0;
        self.send(message);
    }

    /// Takes the sections of a client's packet. Its checksum is not verified: real clients differ too much in that.
    pub(super) fn receive(&mut self, packet: &PacketView<'_>) {
        self.highest_received = self.highest_received.max(packet.header.sequence);
        if let Some(AckSequence { sequence }) = packet.section() {
            let left = self.latest_sequence.saturating_sub(sequence) as usize;
            self.unacknowledged.drain(..self.unacknowledged.len().saturating_sub(left));
        }
        if let Some(RequestRetransmit { sequences }) = packet.section() {
            for sequence in sequences.into_iter().take(MOST_IN_A_REQUEST) {
                if self.kept(sequence).is_some() {
                    self.to_resend.insert(sequence);
                } else if self.to_reject.len() < MOST_IN_A_REQUEST {
                    self.to_reject.insert(sequence);
                }
            }
        }
        if let Some(EchoRequest { client_time }) = packet.section() {
            self.echo = Some(client_time);
        }
    }

    fn kept(&self, sequence: u32) -> Option<&SentPacket> {
        self.unacknowledged.iter().nth_back(self.latest_sequence.checked_sub(sequence)? as usize)
    }

    /// The packets to send now.
    pub(super) fn poll(&mut self, now: Time) -> Vec<Vec<u8>> {
        if now - self.burst_start >= BURST_INTERVAL {
            self.burst_start = now;
            self.burst_size = 0;
        }
        let room = BURST - self.burst_size;
        let packets = Vec::from_iter(std::iter::from_fn(|| self.next_packet(now)).take(room));
        self.burst_size += packets.len();
        packets
    }

    fn next_packet(&mut self, now: Time) -> Option<Vec<u8>> {
        let is_probe_due = self.probe.left > 0 && now >= self.probe.due && self.kept(self.probe.sequence).is_some();
        if now >= self.next_sync || is_probe_due {
            self.next_sync = now + SYNC_INTERVAL;
            self.probe.due = now + PROBE_INTERVAL;
            self.probe.left = self.probe.left.saturating_sub(1);
            return Some(self.numbered(now, PacketBody::of(&TimeSync { game_time: self.game_epoch + now.seconds() })));
        }
        if now >= self.next_ack {
            self.next_ack = now + ACK_INTERVAL;
            return Some(self.plain(now, &PacketBody::of(&AckSequence { sequence: self.highest_received })));
        }
        if let Some(client_time) = self.echo.take() {
            return Some(self.numbered(now, PacketBody::of(&EchoResponse { client_time, holding_time: 0.0 })));
        }
        if !self.to_reject.is_empty() {
            let sequences = Vec::from_iter(std::mem::take(&mut self.to_reject));
            return Some(self.plain(now, &PacketBody::of(&RejectRetransmit { sequences })));
        }
        while let Some(sequence) = self.to_resend.pop_first() {
            if let Some(sent) = self.kept(sequence) {
                return Some(sent.body.to_packet(header(now, sequence, flag::RETRANSMISSION), Some(sent.key)));
            }
        }
        let body = self.queue.pop_front()?;
        let packet = self.numbered(now, body);
        self.probe = Probe { sequence: self.latest_sequence, due: now + PROBE_INTERVAL, left: MOST_PROBES };
        Some(packet)
    }

    fn plain(&self, now: Time, body: &PacketBody) -> Vec<u8> {
        body.to_packet(header(now, self.latest_sequence, 0), None)
    }

    fn numbered(&mut self, now: Time, body: PacketBody) -> Vec<u8> {
        self.latest_sequence = self.latest_sequence.wrapping_add(1);
        let key = self.keys.next_key();
        let packet = body.to_packet(header(now, self.latest_sequence, 0), Some(key));
        if self.unacknowledged.len() == MOST_UNACKNOWLEDGED {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back(SentPacket { key, body });
        packet
    }
}
