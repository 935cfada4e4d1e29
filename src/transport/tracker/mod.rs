//! Follows every connection of a capture, from datagrams to messages.
//!
//! This file has the path that every packet takes. `routing` finds the connection of a new flow, `translation` that
//! of a flow whose addresses were translated, `handshake` decides where connections and sessions start, and `health`
//! tells what goes wrong with them.

mod handshake;
mod health;
mod routing;
mod translation;
mod whole_messages;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::connection::{Connection, parties};
use super::copies::{RecentPacket, RecentPackets};
use super::departures::{Departures, is_checksum_ignored};
use super::flows::{Flows, Route};
use super::frame_place::FramePlace;
use super::losses::MessageNumbers;
use super::packet::{Numbering, PacketView, flag};
use super::reassembly::Reassembly;
use super::sequences::{FIRST_NUMBERS, NumberStatus, SequenceTracker};
use super::{BatchSink, ChecksumStatus, Packet, SessionSummary};
use crate::capture::{Datagram, Skip};
use crate::types::reasons;
use crate::types::{Direction, Finding, Held, Loss, MessageHeader, MessageId, SessionId, Time};

/// How late a packet can be sent again: a server keeps one for two minutes, and retail for up to three.
pub(crate) const LATEST_RESEND: Time = Time(180_000_000_000);
/// How often lost packets and incomplete messages are looked for.
const SWEEP_INTERVAL: Time = Time(10_000_000_000);
/// By this time after it, a loss has been reported, if the capture has had a packet since.
pub(crate) const LATEST_VERDICT: Time = Time(LATEST_RESEND.0 + 2 * SWEEP_INTERVAL.0);
/// No opcode of Asheron's Call is above 0xFFFF.
const ASHERONS_CALL_2_OPCODES: Range<u32> = 0x1_0020..0x1_0200;

#[derive(Default)]
pub(super) struct Tracker {
    pub(super) sessions: Vec<SessionSummary>,
    pub(super) skipped: BTreeMap<Skip, u64>,
    flows: Flows,
    /// By the slots of `flows`.
    connections: Vec<Connection>,
    /// The slots whose connections await something.
    unsettled: BTreeSet<usize>,
    /// Slots to reuse, the quietest last, each with the frame of its last packet when it was chosen.
    quietest: Vec<(usize, u32)>,
    /// The slots of the latest handshakes, oldest first.
    handshakes: VecDeque<usize>,
    /// The latest session of each client.
    current: FxHashMap<SocketAddr, SessionId>,
    /// Datagrams that wait until their flow shows which end is the client. Each one's payload is kept beside it.
    held: VecDeque<(Datagram<'static>, Vec<u8>)>,
    /// The sessions of whole messages, by the numbers that their source gave them.
    labelled: FxHashMap<SessionId, SessionId>,
    recent_packets: RecentPackets,
    reassembly: Reassembly,
    /// How many connections have started.
    serials: u64,
    /// How many messages have been delivered.
    messages: u32,
    next_sweep: Time,
    /// The time of the latest datagram, and at last that of the capture's end.
    now: Time,
}

impl Tracker {
    pub(super) fn skip(&mut self, why: Skip) {
        *self.skipped.entry(why).or_default() += 1;
    }

    #[inline]
    pub(super) fn datagram(&mut self, datagram: &Datagram<'_>, view: &PacketView<'_>, sink: &mut BatchSink) {
        self.now = datagram.time;
        if datagram.time >= self.next_sweep {
            self.next_sweep = datagram.time + SWEEP_INTERVAL;
            self.sweep(datagram.time - LATEST_RESEND, sink);
        }
        if let Some(route) = self.flows.route(datagram).or_else(|| self.classify(datagram, view, sink)) {
            self.packet(datagram, view, route, sink);
        }
    }

    /// Ends the capture: reports what never came, the sides that are missing, and how each session ended.
    pub(super) fn finish(&mut self, end: Time, sink: &mut BatchSink) {
        self.now = end;
        while !self.held.is_empty() {
            self.settle_oldest(sink);
        }
        (0..self.connections.len()).for_each(|slot| self.close(slot, sink));
        self.sweep(Time::MAX, sink);
        self.sessions.iter_mut().filter_map(SessionSummary::settle_sides).for_each(|finding| sink.finding(finding));
        for session in self.sessions.iter_mut().filter(|session| !session.asherons_call_2) {
            // The analysis reports a dismissal, since it takes the schema to read the reason.
            let ending = Some(session.settle_ending(end)).filter(|ending| ending.dismissal.is_none());
            ending.and_then(|ending| ending.finding(None)).into_iter().for_each(|finding| sink.finding(finding));
        }
    }

    #[inline]
    fn session(&mut self, id: SessionId) -> &mut SessionSummary {
        &mut self.sessions[id.0 as usize - 1]
    }

    fn new_session(&mut self, client: SocketAddr, datagram: &Datagram<'_>) -> SessionId {
        let id = SessionId(self.sessions.len() as u32 + 1);
        self.sessions.push(SessionSummary::new(id, client, datagram.frame, datagram.time));
        if let Some(earlier) = self.current.insert(client, id) {
            self.session(earlier).farewell.is_replaced = true;
        }
        id
    }

    /// Ends the connection in a slot, and starts another there.
    fn restart(&mut self, slot: usize, session: SessionId, sink: &mut BatchSink) {
        self.close(slot, sink);
        self.serials += 1;
        self.connections[slot] = Connection::new(self.serials, session);
    }

    /// Reports all that has been awaited since `deadline` or earlier.
    fn sweep(&mut self, deadline: Time, sink: &mut BatchSink) {
        for slot in std::mem::take(&mut self.unsettled) {
            self.settle(slot, deadline, sink);
            self.connections[slot].is_listed_as_unsettled = false;
            self.list_if_unsettled(slot);
        }
        while let Some(finding) = self.reassembly.give_up(deadline) {
            sink.finding(finding);
        }
    }

    fn packet(&mut self, datagram: &Datagram<'_>, view: &PacketView<'_>, route: Route, sink: &mut BatchSink) {
        let Route { slot, direction, .. } = route;
        let may_be_copy = self.flows.has_several_paths(slot) || self.connections[slot].copy_checks_left > 0;
        if may_be_copy && self.take_copy(datagram, view, route, sink) {
            return;
        }
        let header = &view.header;
        let numbering = header.numbering();
        let is_intact = view.fault.is_none() && datagram.missing == 0;
        if header.sequence <= FIRST_NUMBERS && numbering == Numbering::Own && is_intact {
            self.follow_restart(datagram, view, route, sink);
        }
        let (mut checksum, skips_keys) = if is_intact {
            self.connections[slot].verify(view, direction)
        } else {
            (ChecksumStatus::Unverifiable, false)
        };
        let mut is_stray = false;
        if header.has(flag::HANDSHAKE | flag::REFERRAL) && view.fault.is_none() {
            is_stray = self.handshake(datagram, view, route, checksum, sink);
        }
        let session = self.connections[slot].session;
        let now = FramePlace { frame: datagram.frame, time: datagram.time, session: Some(session) };
        // How many of its fragments an earlier copy has delivered. None means all, so this is a duplicate.
        let delivered = match numbering {
            Numbering::None => Some(0),
            _ => self.record_number(view, route, &mut checksum, now, sink),
        };

        self.watch(view, route, now, sink);
        let connection = &mut self.connections[slot];
        connection.last_active = now.frame;
        if is_intact {
            let side = connection.side(direction);
            if header.flags == flag::REJECT_RETRANSMIT {
                side.add_maybe_numbered(*header, now);
            }
            let departures = Departures::of(view, direction, checksum, skips_keys);
            if !side.departures.contains(departures) {
                side.departures.add(departures, direction, now, |finding| sink.finding(finding));
            }
        } else if let Some(delivered) = delivered.filter(|_| numbering != Numbering::None) {
            connection.side(direction).salvage(header.sequence, delivered.max(view.fragments().count()));
        }
        self.recent_packets.add(RecentPacket { header: *header, time: now.time, route, checksum });

        let Datagram { frame, time, source, target, payload: bytes, .. } = *datagram;
        let duplicate = delivered.is_none();
        let packet = Packet { frame, time, session, direction, source, target, checksum, duplicate, bytes };
        self.session(session).count(&packet, view);
        if !is_stray {
            self.extend_session(&packet, view, slot);
        }
        sink.packet(&packet);
        let is_dropped = checksum == ChecksumStatus::Invalid && !is_checksum_ignored(view, direction);
        if !is_intact || is_dropped || header.has(flag::RETRANSMISSION) {
            sink.finding(packet_finding(&packet, view, datagram.missing, now));
        }
        if let Some(delivered) = delivered {
            self.deliver(view, delivered, route, now, sink);
        }
        self.list_if_unsettled(slot);
    }

    /// Records a packet's sequence number. Returns how many of its fragments an earlier copy delivered, or None for all.
    #[inline]
    fn record_number(
        &mut self,
        view: &PacketView<'_>,
        route: Route,
        checksum: &mut ChecksumStatus,
        now: FramePlace,
        sink: &mut BatchSink,
    ) -> Option<usize> {
        let sequence = view.header.sequence;
        if !self.connections[route.slot].established {
            self.establish(route.slot, sequence);
        }
        let side = self.connections[route.slot].side(route.direction);
        side.requests.answer(sequence);
        // The number itself may be what is damaged, so it must not upset the count.
        let is_suspect = view.fault.is_some() || *checksum == ChecksumStatus::Invalid && sequence != 2;
        match side.sequences.classify(&view.header) {
            NumberStatus::Duplicate => return side.take_salvaged(sequence),
            NumberStatus::Unnumbered => return Some(0),
            NumberStatus::Reused if is_suspect => return Some(0),
            NumberStatus::New if is_suspect && !side.sequences.is_near(sequence) => return Some(0),
            NumberStatus::Reused => self.restart_numbering(sequence, route, checksum, now, sink),
            NumberStatus::New => {}
        }
        let connection = &mut self.connections[route.slot];
        let sequences = &mut connection.sides[route.direction as usize].sequences;
        sequences.record(&view.header, now);
        if route.direction == Direction::ToClient && sequences.has_gaps() {
            self.sessions[connection.session.0 as usize - 1].first_gap.get_or_insert(now.time);
        }
        if sequences.is_crowded() {
            self.report_losses(route.slot, now.time - LATEST_RESEND, sink);
        }
        Some(0)
    }

    /// The numbers of one direction have gone back, within one connection.
    #[cold]
    fn restart_numbering(
        &mut self,
        sequence: u32,
        route: Route,
        checksum: &mut ChecksumStatus,
        now: FramePlace,
        sink: &mut BatchSink,
    ) {
        self.report_losses(route.slot, Time::MAX, sink);
        let side = self.connections[route.slot].side(route.direction);
        side.sequences = SequenceTracker::default();
        side.messages = MessageNumbers::default();
        if *checksum != ChecksumStatus::Valid {
            side.keys = None;
            *checksum = ChecksumStatus::Unverifiable;
        }
        sink.finding(numbers_go_back(sequence, route.direction, now));
    }

    /// Updates the session's last frame, its list of servers, and which of its sides were recorded.
    #[inline]
    fn extend_session(&mut self, packet: &Packet<'_>, view: &PacketView<'_>, slot: usize) {
        let connection = &mut self.connections[slot];
        let session = &mut self.sessions[packet.session.0 as usize - 1];
        session.include(packet.frame, packet.time);
        session.presence.see(view, packet.direction);
        if connection.listed != Some(session.id) {
            let ends = self.flows.ends(slot);
            session.note_server(ends.server);
            connection.listed = ends.certain.then_some(session.id);
        }
    }

    /// Hands over the messages that a packet's fragments complete, after skipping those already `delivered`.
    #[inline]
    fn deliver(
        &mut self,
        view: &PacketView<'_>,
        delivered: usize,
        route: Route,
        now: FramePlace,
        sink: &mut BatchSink,
    ) {
        let connection = &mut self.connections[route.slot];
        let direction = route.direction;
        let session = &mut self.sessions[connection.session.0 as usize - 1];
        for (slot, fragment) in view.fragments().enumerate().skip(delivered) {
            if session.messages == 0 && is_asherons_call_2(session, fragment.opcode(), now, sink) {
                return;
            }
            let bytes = match fragment.count {
                1 => Some(fragment.data),
                _ => self.reassembly.add((connection.serial, direction), &fragment, now, |found| sink.finding(found)),
            };
            let Some(bytes) = bytes else { continue };
            self.messages = self.messages.saturating_add(1);
            session.messages += 1;
            let id = MessageId(self.messages);
            let FramePlace { frame, time, .. } = now;
            let header = MessageHeader { id, frame, slot: slot as u16, time, session: session.id, direction };
            connection.side(direction).messages.record(&fragment, view.header.sequence, direction, time);
            if direction == Direction::ToClient {
                connection.last_message = time;
            }
            session.farewell.see_message(&header, bytes);
            sink.message(&header, bytes);
        }
    }
}

/// Decides by a session's first opcode whether it belongs to the other game, and reports it once.
#[cold]
fn is_asherons_call_2(
    session: &mut SessionSummary,
    opcode: Option<u32>,
    now: FramePlace,
    sink: &mut BatchSink,
) -> bool {
    if !session.asherons_call_2 && opcode.is_some_and(|opcode| ASHERONS_CALL_2_OPCODES.contains(&opcode)) {
        session.asherons_call_2 = true;
        let text = format!("The traffic of {} is Asheron's Call 2, another game, and is passed over.", session.client);
        sink.finding(reasons::ASHERONS_CALL_2.at(now, text));
    }
    session.asherons_call_2
}

/// The finding for a packet that is cut, damaged, badly checksummed or sent again.
#[cold]
fn packet_finding(packet: &Packet<'_>, view: &PacketView<'_>, missing: usize, now: FramePlace) -> Finding {
    let (sender, receiver) = parties(packet.direction);
    let sequence = view.header.sequence;
    let kept = packet.bytes.len();
    let (kind, text) = match view.fault {
        _ if missing > 0 => (
            reasons::CUT_PACKET,
            format!(
                "A packet from the {sender} is truncated: the capture's snapshot length (snaplen) kept {kept} of its {} bytes.",
                kept + missing
            ),
        ),
        Some((offset, cause)) => {
            (reasons::DAMAGED_PACKET, format!("A packet from the {sender} is damaged at offset {offset}: {cause}."))
        }
        None if packet.checksum == ChecksumStatus::Invalid => (
            reasons::BAD_CHECKSUM,
            format!("Packet {sequence} from the {sender} has an invalid checksum, so the {receiver} would drop it."),
        ),
        None => {
            let outcome = if packet.duplicate { "its messages count once" } else { "the capture has no earlier copy" };
            (reasons::RETRANSMISSION, format!("The {sender} sent packet {sequence} again; {outcome}."))
        }
    };
    let loss = (missing > 0).then_some(Loss { direction: packet.direction, is_real: false, held: Held::Messages });
    Finding { loss, ..kind.at(now, text) }
}

fn numbers_go_back(sequence: u32, direction: Direction, now: FramePlace) -> Finding {
    let (sender, _) = parties(direction);
    let text = format!("The {sender}'s packet numbers go back to {sequence}, with no new handshake in the capture.");
    reasons::SEQUENCE_REUSED.at(now, text)
}
