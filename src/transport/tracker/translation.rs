//! Recognises a connection when its addresses have been translated, and counts each of its packets once.

use super::Tracker;
use crate::capture::Datagram;
use crate::transport::copies::RecentPacket;
use crate::transport::flows::{Ends, Route};
use crate::transport::frame_place::FramePlace;
use crate::transport::packet::section::ConnectResponse;
use crate::transport::packet::{PacketView, flag};
use crate::transport::{BatchSink, ChecksumStatus, Packet};
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::Time;
use crate::types::reasons::TRANSLATED_ADDRESS;

/// A copy comes within this time of its original.
const COPY_DELAY: Time = Time(1_000_000_000);
/// The first copy that shows another client address must come sooner, since two clients can send the same login.
const OTHER_CLIENT_DELAY: Time = Time(5_000_000);
/// If this many other connections have just had the same packet, it does not show which of them it is a copy from.
const MAX_LOOKALIKES: usize = 4;

impl Tracker {
    /// Adds a new flow to a known connection as another path, if it is one.
    pub(super) fn translate(&mut self, datagram: &Datagram<'_>, view: &PacketView<'_>, sink: &mut BatchSink) -> bool {
        if let Some(original) = self.original_elsewhere(datagram, view, None) {
            self.add_copied_path(datagram, view, original, sink);
        } else if let Some((slot, direction)) = self.handshake_of(datagram, view) {
            let first = self.flows.ends(slot);
            let ends = Ends::of(datagram, view, direction);
            self.flows.add_path(datagram, ends, slot, direction);
            let text = format!(
                "The client {} has another port, {}, for the server's second port. Both count as one client.",
                first.client,
                ends.client.port()
            );
            self.note(slot, datagram, text, sink);
        } else {
            return false;
        }
        true
    }

    /// Counts a packet as a copy, if another path has just brought it.
    pub(super) fn take_copy(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        route: Route,
        sink: &mut BatchSink,
    ) -> bool {
        let is_copied = |original: &RecentPacket| {
            let Route { slot, path, direction } = original.route;
            let is_timely = delay(original, datagram) < COPY_DELAY;
            slot == route.slot && direction == route.direction && path != route.path && is_timely
        };
        let original = self.recent_packets.with_header(view.header).find(is_copied);
        let Some(original) = original.or_else(|| self.merge_if_copy(datagram, view, route.slot, sink)) else {
            return false;
        };
        let Datagram { frame, time, source, target, payload: bytes, .. } = *datagram;
        let connection = &self.connections[original.route.slot];
        let is_stray = view.header.has(flag::LOGIN | flag::WORLD_LOGIN)
            && connection.unanswered.as_ref().is_some_and(|logins| logins.are_stray);
        let session = connection.session;
        let RecentPacket { route: Route { direction, .. }, checksum, .. } = original;
        let packet = Packet { frame, time, session, direction, source, target, checksum, duplicate: true, bytes };
        let session = self.session(session);
        // A retransmission counts once, however often it was recorded.
        let retransmissions = session.retransmissions;
        session.count(&packet, view);
        session.retransmissions = retransmissions;
        if !is_stray {
            session.include(frame, time);
        }
        sink.packet(&packet);
        true
    }

    /// Merges a new connection into another, if this packet of it is a copy of one of the other's.
    fn merge_if_copy(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        slot: usize,
        sink: &mut BatchSink,
    ) -> Option<RecentPacket> {
        let connection = &mut self.connections[slot];
        connection.copy_checks_left = connection.copy_checks_left.checked_sub(1)?;
        let original = self.original_elsewhere(datagram, view, Some(slot))?;
        self.forget(slot);
        self.add_copied_path(datagram, view, original, sink);
        Some(original)
    }

    /// The packet of another connection than `own` that this one is a translated copy of.
    fn original_elsewhere(
        &self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        own: Option<usize>,
    ) -> Option<RecentPacket> {
        // Plain acknowledgements of two connections can be equal by chance.
        if !view.header.has(flag::ENCRYPTED_CHECKSUM | flag::RELIABLE | flag::HANDSHAKE) {
            return None;
        }
        let is_translated = |original: &RecentPacket| {
            let Route { slot, direction, .. } = original.route;
            let ends = Ends::of(datagram, view, direction);
            let is_same_client = self.flows.has_client(slot, ends.client);
            let is_timely = delay(original, datagram) < if is_same_client { COPY_DELAY } else { OTHER_CLIENT_DELAY };
            // A login is forwarded before it is answered.
            let is_in_flight = !view.header.has(flag::LOGIN) || self.connections[slot].unanswered.is_some();
            // Ends that differ only in the client's port are two clients on one machine.
            let is_other_host = !self.flows.has_hosts(slot, &ends);
            Some(slot) != own && is_timely && is_in_flight && is_other_host && self.flows.has_room(slot)
        };
        let original = self.recent_packets.with_header(view.header).take(MAX_LOOKALIKES).find(is_translated)?;
        let others =
            self.recent_packets.with_header(view.header).filter(|other| other.route.slot != original.route.slot);
        let client = Ends::of(datagram, view, original.route.direction).client;
        let is_unambiguous = self.flows.has_client(original.route.slot, client) || others.count() < MAX_LOOKALIKES;
        is_unambiguous.then_some(original)
    }

    fn add_copied_path(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        original: RecentPacket,
        sink: &mut BatchSink,
    ) {
        let Route { slot, direction, .. } = original.route;
        let first = self.flows.ends(slot);
        let ends = Ends::of(datagram, view, direction);
        self.flows.add_path(datagram, ends, slot, direction);
        self.connections[slot].copy_checks_left = 0;
        let text = format!(
            "The packets between {} and {} are recorded again between {} and {}, as an address is translated. \
             Each counts once.",
            first.client, first.server, ends.client, ends.server
        );
        self.note(slot, datagram, text, sink);
    }

    /// The handshake that this packet continues, if the client uses another port for the server's second port.
    fn handshake_of(&mut self, datagram: &Datagram<'_>, view: &PacketView<'_>) -> Option<(usize, Direction)> {
        let cookie = view.section().map(|response: ConnectResponse| response.cookie);
        let direction = match cookie {
            Some(_) => ToServer,
            None if view.header.sequence == 2 && datagram.missing == 0 => ToClient,
            None => return None,
        };
        let ends = Ends::of(datagram, view, direction);
        let Self { handshakes, flows, connections, .. } = self;
        let mut slots = handshakes.iter().copied().filter(|&slot| flows.has_room(slot) && flows.has_hosts(slot, &ends));
        let slot = match cookie {
            Some(cookie) => {
                let is_offered =
                    |&slot: &usize| connections[slot].knows_cookie(cookie) && connections[slot].accepted.is_none();
                let is_copy = |&slot: &usize| connections[slot].knows_cookie(cookie) && flows.has_several_paths(slot);
                // Without the server's side there is no cookie to go by.
                let is_waiting =
                    |&slot: &usize| connections[slot].unanswered.is_some() && !connections[slot].has_offers();
                let offered = slots.clone().find(is_offered);
                offered.or_else(|| slots.clone().rfind(is_copy)).or_else(|| slots.rfind(is_waiting))
            }
            // Without the client's side, the key of the server's first packet shows which handshake it follows.
            None => slots.find(|&slot| {
                let connection = &mut connections[slot];
                let is_open = connection.accepted.is_none() && !connection.established;
                is_open
                    && view.header.has(flag::ENCRYPTED_CHECKSUM)
                    && connection.verify(view, ToClient).0 == ChecksumStatus::Valid
            }),
        };
        Some((slot?, direction))
    }

    fn note(&self, slot: usize, datagram: &Datagram<'_>, text: String, sink: &mut BatchSink) {
        let now =
            FramePlace { frame: datagram.frame, time: datagram.time, session: Some(self.connections[slot].session) };
        sink.finding(TRANSLATED_ADDRESS.at(now, text));
    }
}

/// A packet that was held is handled after later ones, so either can be the earlier.
fn delay(original: &RecentPacket, copy: &Datagram<'_>) -> Time {
    (copy.time - original.time).max(original.time - copy.time)
}
