//! Follows every connection of a capture, from datagrams to messages.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::connection::{Connection, Offer, parties};
use super::flows::{self, Ends, Flows, Route};
use super::kinds::{self, Moment};
use super::packet::{View, flag};
use super::reassembly::Reassembly;
use super::sequences::{Arrival, Sequences};
use super::{Packet, Session, Sink, Verdict};
use crate::capture::{Datagram, Skip};
use crate::types::{Direction, MessageHeader, MessageId, SessionId, Time};

/// Room for an account and a ticket.
const LONGEST_LOGIN: usize = 512;
/// Past this many, the connection that has been quiet for longest is forgotten.
const MAX_CONNECTIONS: usize = 2048;
/// Packets that wait for their flow to show its direction.
const MAX_HELD: usize = 256;
/// How late a packet can be sent again: a server keeps one for two minutes, and retail for up to three.
pub(crate) const LATEST_RESEND: Time = Time(180_000_000_000);
const SWEEP_INTERVAL: Time = Time(10_000_000_000);
/// The sequel's opcodes lie here, and none of ours is above 0xFFFF.
const SEQUEL_OPCODES: Range<u32> = 0x1_0020..0x1_0200;

#[derive(Default)]
pub(super) struct Tracker {
    pub(super) sessions: Vec<Session>,
    pub(super) skipped: BTreeMap<Skip, u64>,
    flows: Flows,
    /// By the slots of `flows`.
    connections: Vec<Connection>,
    /// The latest session of each client.
    current: FxHashMap<SocketAddr, SessionId>,
    /// Datagrams without their payloads, and the payloads.
    held: VecDeque<(Datagram<'static>, Vec<u8>)>,
    reassembly: Reassembly,
    serials: u64,
    messages: u32,
    next_sweep: Time,
}

impl Tracker {
    pub(super) fn skip(&mut self, why: Skip) {
        *self.skipped.entry(why).or_default() += 1;
    }

    #[inline]
    pub(super) fn datagram(&mut self, datagram: &Datagram<'_>, sink: &mut impl Sink) {
        if datagram.time >= self.next_sweep {
            self.next_sweep = datagram.time + SWEEP_INTERVAL;
            self.sweep(datagram.time - LATEST_RESEND, sink);
        }
        let view = View::new(datagram.payload, datagram.missing);
        if let Some(route) = self.flows.route(datagram).or_else(|| self.classify(datagram, &view, sink)) {
            self.packet(datagram, &view, route, sink);
        }
    }

    /// Reports all that is still awaited.
    pub(super) fn finish(&mut self, sink: &mut impl Sink) {
        while !self.held.is_empty() {
            self.settle_oldest(sink);
        }
        self.sweep(Time::MAX, sink);
        self.sessions.iter_mut().filter_map(Session::settle_sides).for_each(|finding| sink.finding(finding));
    }

    /// Finds the route of a new flow, or else holds or skips the datagram.
    fn classify(&mut self, datagram: &Datagram<'_>, view: &View<'_>, sink: &mut impl Sink) -> Option<Route> {
        if let Some(route) = self.flows.attach(datagram, view) {
            return Some(route);
        }
        if !flows::is_packet(view, datagram.missing == 0) {
            self.skip(Skip::OtherUdp);
            return None;
        }
        let Some(direction) = flows::direction_of(view) else {
            self.held.push_back((Datagram { payload: &[], ..*datagram }, datagram.payload.to_vec()));
            if self.held.len() > MAX_HELD {
                self.settle_oldest(sink);
            }
            return None;
        };
        let route = self.open(datagram, view, direction, sink);
        self.release_held(sink);
        Some(route)
    }

    fn release_held(&mut self, sink: &mut impl Sink) {
        for (held, payload) in std::mem::take(&mut self.held) {
            let (datagram, view) = (Datagram { payload: &payload, ..held }, View::new(&payload, held.missing));
            match self.flows.route(&datagram).or_else(|| self.flows.attach(&datagram, &view)) {
                Some(route) => self.packet(&datagram, &view, route, sink),
                None => self.held.push_back((held, payload)),
            }
        }
    }

    /// Decides on the packet that has been held longest, without the evidence that it waited for.
    fn settle_oldest(&mut self, sink: &mut impl Sink) {
        let Some((held, payload)) = self.held.pop_front() else { return };
        let (datagram, view) = (Datagram { payload: &payload, ..held }, View::new(&payload, held.missing));
        let is_sure = if held.missing == 0 { flows::is_proven(&view) } else { view.header.has(flag::FRAGMENTS) };
        if is_sure {
            let route = self.open(&datagram, &view, flows::guess_direction(&datagram), sink);
            self.packet(&datagram, &view, route, sink);
            self.release_held(sink);
        } else {
            self.skip(Skip::OtherUdp);
        }
    }

    fn open(&mut self, datagram: &Datagram<'_>, view: &View<'_>, direction: Direction, sink: &mut impl Sink) -> Route {
        let ends = Ends::of(datagram, view, direction);
        let session =
            self.current.get(&ends.client).copied().unwrap_or_else(|| self.new_session(ends.client, datagram));
        let slot = match self.connections.len() {
            MAX_CONNECTIONS => (0..MAX_CONNECTIONS).min_by_key(|&slot| self.connections[slot].last_active).unwrap_or(0),
            free => free,
        };
        if slot == self.connections.len() {
            self.connections.push(Connection::new(0, session));
        }
        self.restart(slot, session, sink);
        let route = Route { slot, direction };
        self.flows.open(datagram, ends, route);
        route
    }

    fn new_session(&mut self, client: SocketAddr, datagram: &Datagram<'_>) -> SessionId {
        let id = SessionId(self.sessions.len() as u32 + 1);
        self.sessions.push(Session::new(id, client, datagram.frame, datagram.time));
        self.current.insert(client, id);
        id
    }

    /// Ends the connection in a slot, and starts another there.
    fn restart(&mut self, slot: usize, session: SessionId, sink: &mut impl Sink) {
        self.report_losses(slot, Time::MAX, sink);
        self.serials += 1;
        self.connections[slot] = Connection::new(self.serials, session);
    }

    fn sweep(&mut self, deadline: Time, sink: &mut impl Sink) {
        for slot in 0..self.connections.len() {
            self.report_losses(slot, deadline, sink);
        }
        while let Some(finding) = self.reassembly.give_up(deadline) {
            sink.finding(finding);
        }
    }

    #[inline]
    fn report_losses(&mut self, slot: usize, deadline: Time, sink: &mut impl Sink) {
        let connection = &mut self.connections[slot];
        for direction in [Direction::ToServer, Direction::ToClient] {
            while let Some((finding, count)) = connection.give_up(direction, deadline) {
                self.sessions[connection.session.0 as usize - 1].lost += count;
                sink.finding(finding);
            }
        }
    }

    fn packet(&mut self, datagram: &Datagram<'_>, view: &View<'_>, route: Route, sink: &mut impl Sink) {
        let Route { slot, direction } = route;
        let (header, is_sound) = (&view.header, view.fault.is_none() && datagram.missing == 0);
        let is_numbered = header.has(flag::ENCRYPTED_CHECKSUM);
        let mut checksum =
            if is_sound { self.connections[slot].side(direction).verify(view) } else { Verdict::Unverifiable };
        if header.has(flag::HANDSHAKE) && !is_numbered && view.fault.is_none() {
            self.handshake(datagram, view, route, checksum, sink);
        }
        let session = self.connections[slot].session;
        let now = Moment { frame: datagram.frame, time: datagram.time, session: Some(session) };
        // How many fragments an earlier copy gave; None if it gave them all.
        let given = if is_numbered { self.number(view, route, &mut checksum, now, sink) } else { Some(0) };

        let connection = &mut self.connections[slot];
        connection.last_active = now.frame;
        if is_sound {
            connection.read_receipts(view, direction);
            if header.flags == flag::REJECT_RETRANSMIT {
                connection.side(direction).doubt(*header, now);
            }
        } else if let Some(given) = given.filter(|_| is_numbered) {
            connection.side(direction).salvage(header.sequence, given.max(view.fragments().count()));
        }
        let Datagram { frame, time, source, target, payload: bytes, .. } = *datagram;
        let duplicate = given.is_none();
        let packet = Packet { frame, time, session, direction, source, target, checksum, duplicate, bytes };
        self.count(&packet, view, slot);
        sink.packet(&packet);
        if !is_sound || checksum == Verdict::Invalid || header.has(flag::RETRANSMISSION) {
            report_oddity(&packet, view, datagram.missing, now, sink);
        }
        if let Some(given) = given {
            self.deliver(view, given, route, now, sink);
        }
    }

    #[cold]
    fn handshake(
        &mut self,
        datagram: &Datagram<'_>,
        view: &View<'_>,
        route: Route,
        sum: Verdict,
        sink: &mut impl Sink,
    ) {
        let (slot, client) = (route.slot, self.flows.ends(route.slot).client);
        let (connection, mut session) = (&mut self.connections[slot], self.current[&client]);
        if let Some(body) = view.section(flag::LOGIN).or(view.section(flag::WORLD_LOGIN)) {
            if route.direction != Direction::ToServer || connection.repeats_login(body, datagram.time) {
                return;
            }
            let is_new = connection.established;
            if view.header.has(flag::LOGIN) {
                // A client that is still knocking has not begun another session.
                let latest = &self.sessions[session.0 as usize - 1];
                if is_new || latest.messages > 0 || latest.asherons_call_2 {
                    session = self.new_session(client, datagram);
                }
                let session = &mut self.sessions[session.0 as usize - 1];
                (session.login, session.login_packet) = (true, view.bytes.chunks(LONGEST_LOGIN).next().map(Into::into));
            }
            if is_new {
                self.restart(slot, session, sink);
            }
            self.connections[slot].session = session;
            self.connections[slot].log_in(body, datagram.time);
        } else if let Some(cookie) = view.section(flag::CONNECT_RESPONSE) {
            if !connection.has_offers() {
                self.sessions[session.0 as usize - 1].presence.infer(Direction::ToClient);
            }
            connection.accept(cookie);
        } else if let Some(offer) = view.section(flag::CONNECT_REQUEST).map(Offer::read)
            && sum != Verdict::Invalid
            && !connection.has_offer(offer)
        {
            if connection.established {
                self.restart(slot, session, sink);
            }
            self.connections[slot].offer(offer);
        }
    }

    /// Books a packet's sequence number. Returns how many fragments an earlier copy gave, or None if it gave all.
    #[inline]
    fn number(
        &mut self,
        view: &View<'_>,
        route: Route,
        sum: &mut Verdict,
        now: Moment,
        sink: &mut impl Sink,
    ) -> Option<usize> {
        let connection = &mut self.connections[route.slot];
        connection.established = true;
        let (side, sequence) = (connection.side(route.direction), view.header.sequence);
        // The number itself may be what is damaged, so it must not upset the count.
        let is_suspect = view.fault.is_some() || *sum == Verdict::Invalid && sequence != 2;
        match side.sequences.classify(&view.header) {
            Arrival::Duplicate => return side.take_salvaged(sequence),
            Arrival::Reused if is_suspect => return Some(0),
            Arrival::New if is_suspect && !side.sequences.is_near(sequence) => return Some(0),
            Arrival::Reused => self.count_again(sequence, route, sum, now, sink),
            Arrival::New => {}
        }
        let sequences = &mut self.connections[route.slot].side(route.direction).sequences;
        sequences.record(&view.header, now);
        if sequences.is_crowded() {
            self.report_losses(route.slot, now.time - LATEST_RESEND, sink);
        }
        Some(0)
    }

    /// The numbers of one direction have started again, with no handshake in the capture.
    #[cold]
    fn count_again(&mut self, sequence: u32, route: Route, sum: &mut Verdict, now: Moment, sink: &mut impl Sink) {
        self.report_losses(route.slot, Time::MAX, sink);
        let side = self.connections[route.slot].side(route.direction);
        side.sequences = Sequences::default();
        if *sum != Verdict::Valid {
            (side.keys, *sum) = (None, Verdict::Unverifiable);
        }
        let (sender, _) = parties(route.direction);
        let text =
            format!("The {sender}'s packet numbers go back to {sequence}, with no new handshake in the capture.");
        sink.finding(kinds::SEQUENCE_REUSED.at(now, text));
    }

    #[inline]
    fn count(&mut self, packet: &Packet<'_>, view: &View<'_>, slot: usize) {
        let (connection, session) = (&mut self.connections[slot], &mut self.sessions[packet.session.0 as usize - 1]);
        (session.first_frame, session.start) = (session.first_frame.min(packet.frame), session.start.min(packet.time));
        (session.last_frame, session.end) = (session.last_frame.max(packet.frame), session.end.max(packet.time));
        if connection.listed != Some(session.id) {
            let ends = self.flows.ends(slot);
            session.note_server(ends.server);
            connection.listed = ends.certain.then_some(session.id);
        }
        session.presence.see(view, packet.direction);
        if view.fault.is_some() {
            session.damaged += 1;
            return;
        }
        session.packets += 1;
        session.checksums.count(packet.checksum);
        session.duplicates += u64::from(packet.duplicate);
        session.retransmissions += u64::from(view.header.has(flag::RETRANSMISSION));
    }

    #[inline]
    fn deliver(&mut self, view: &View<'_>, given: usize, route: Route, now: Moment, sink: &mut impl Sink) {
        let (connection, direction) = (&self.connections[route.slot], route.direction);
        let session = &mut self.sessions[connection.session.0 as usize - 1];
        for (slot, fragment) in view.fragments().enumerate().skip(given) {
            if session.messages == 0 && is_sequel(session, fragment.opcode(), now, sink) {
                return;
            }
            let bytes = match fragment.count {
                1 => Some(fragment.data),
                _ => self.reassembly.add((connection.serial, direction), &fragment, now, |found| sink.finding(found)),
            };
            let Some(bytes) = bytes else { continue };
            self.messages = self.messages.saturating_add(1);
            session.messages += 1;
            let (id, Moment { frame, time, .. }) = (MessageId(self.messages), now);
            sink.message(&MessageHeader { id, frame, slot: slot as u16, time, session: session.id, direction }, bytes);
        }
    }
}

/// Judges a session by its first opcode.
#[cold]
fn is_sequel(session: &mut Session, opcode: Option<u32>, now: Moment, sink: &mut impl Sink) -> bool {
    if !session.asherons_call_2 && opcode.is_some_and(|opcode| SEQUEL_OPCODES.contains(&opcode)) {
        session.asherons_call_2 = true;
        let text = format!("The traffic of {} is Asheron's Call 2, another game, and is passed over.", session.client);
        sink.finding(kinds::ASHERONS_CALL_2.at(now, text));
    }
    session.asherons_call_2
}

#[cold]
fn report_oddity(packet: &Packet<'_>, view: &View<'_>, missing: usize, now: Moment, sink: &mut impl Sink) {
    let ((sender, receiver), sequence, kept) = (parties(packet.direction), view.header.sequence, packet.bytes.len());
    let (kind, text) = match view.fault {
        _ if missing > 0 => (
            kinds::CUT_PACKET,
            format!(
                "A packet from the {sender} is truncated: the capture's snapshot length (snaplen) kept {kept} of its {} bytes.",
                kept + missing
            ),
        ),
        Some((offset, cause)) => {
            (kinds::DAMAGED_PACKET, format!("A packet from the {sender} is damaged at offset {offset}: {cause}."))
        }
        None if packet.checksum == Verdict::Invalid => (
            kinds::BAD_CHECKSUM,
            format!("Packet {sequence} from the {sender} has an invalid checksum, so the {receiver} would drop it."),
        ),
        None => {
            let sequel = if packet.duplicate { "its messages count once" } else { "the capture has no earlier copy" };
            (kinds::RETRANSMISSION, format!("The {sender} sent packet {sequence} again; {sequel}."))
        }
    };
    sink.finding(kind.at(now, text));
}
