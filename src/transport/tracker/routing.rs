//! Finds or opens the connection of a flow that has not been seen before.

use std::cmp::Reverse;

use super::Tracker;
use crate::capture::{Datagram, Skip};
use crate::transport::BatchSink;
use crate::transport::connection::Connection;
use crate::transport::flows::{self, Ends, Route};
use crate::transport::packet::{PacketView, flag};
use crate::types::Direction;

/// Past this many, a connection that has long been quiet is forgotten.
const MAX_CONNECTIONS: usize = 2048;
/// Connections to forget are chosen in batches of this size, so that a new connection does not need a search of all.
const CHOSEN_AT_ONCE: usize = 256;
/// How many packets can wait for their flow to show its direction.
const MAX_HELD: usize = 256;
/// How many first packets of a connection are checked for being copies. A capture can start between a packet and its
/// translated copy, and the copy then opens a connection of its own.
const COPY_CHECKS: u8 = 4;

impl Tracker {
    /// Finds the route of a new flow, or else holds or skips the datagram.
    pub(super) fn classify(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        sink: &mut BatchSink,
    ) -> Option<Route> {
        if let Some(route) = self.flows.attach(datagram, view) {
            return Some(route);
        }
        if !flows::is_packet(view, datagram.missing == 0) {
            self.skip(Skip::OtherUdp);
            return None;
        }
        // A client sends the same keep-alive to each of its servers, so a repeated one may be a copy or a new connection.
        let is_ambiguous =
            view.header.has(flag::COMMAND) && self.recent_packets.with_header(view.header).next().is_some();
        if !self.translate(datagram, view, sink) {
            let Some(direction) = flows::direction_of(view).filter(|_| !is_ambiguous) else {
                self.hold(datagram, sink);
                return None;
            };
            self.open(datagram, view, direction, sink);
        }
        self.release_held(sink);
        // The route is looked up again, since the released packets can have merged the new connection into another.
        let route = self.flows.route(datagram).or_else(|| self.flows.attach(datagram, view));
        if route.is_none() {
            self.skip(Skip::OtherUdp);
        }
        route
    }

    fn hold(&mut self, datagram: &Datagram<'_>, sink: &mut BatchSink) {
        self.held.push_back((Datagram { payload: &[], ..*datagram }, datagram.payload.to_vec()));
        if self.held.len() > MAX_HELD {
            self.settle_oldest(sink);
        }
    }

    fn release_held(&mut self, sink: &mut BatchSink) {
        for (held, payload) in std::mem::take(&mut self.held) {
            let datagram = Datagram { payload: &payload, ..held };
            let view = PacketView::as_received(&payload, held.missing);
            match self.flows.route(&datagram).or_else(|| self.flows.attach(&datagram, &view)) {
                Some(route) => self.packet(&datagram, &view, route, sink),
                None => self.held.push_back((held, payload)),
            }
        }
    }

    /// Decides on the packet that has been held longest, without the evidence that it waited for.
    pub(super) fn settle_oldest(&mut self, sink: &mut BatchSink) {
        let Some((held, payload)) = self.held.pop_front() else { return };
        let datagram = Datagram { payload: &payload, ..held };
        let view = PacketView::as_received(&payload, held.missing);
        let is_sure =
            if held.missing == 0 { flows::has_plain_checksum(&view) } else { view.header.has(flag::FRAGMENTS) };
        if is_sure {
            let direction = flows::direction_of(&view).unwrap_or_else(|| flows::guess_direction(&datagram));
            let route = self.open(&datagram, &view, direction, sink);
            self.packet(&datagram, &view, route, sink);
            self.release_held(sink);
        } else {
            self.skip(Skip::OtherUdp);
        }
    }

    fn open(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        direction: Direction,
        sink: &mut BatchSink,
    ) -> Route {
        let ends = Ends::of(datagram, view, direction);
        let known = self.current.get(&ends.client).copied();
        let session = known.unwrap_or_else(|| self.new_session(ends.client, datagram));
        let slot = if self.connections.len() < MAX_CONNECTIONS {
            self.connections.push(Connection::new(0, session));
            self.connections.len() - 1
        } else {
            let slot = self.quietest_slot();
            self.forget(slot);
            slot
        };
        self.restart(slot, session, sink);
        let connection = &mut self.connections[slot];
        connection.last_active = datagram.frame;
        connection.copy_checks_left = if view.header.has(flag::LOGIN) { 0 } else { COPY_CHECKS };
        self.flows.add_path(datagram, ends, slot, direction)
    }

    /// Removes every reference to a slot, so that it can be used again.
    pub(super) fn forget(&mut self, slot: usize) {
        self.flows.clear(slot);
        self.recent_packets.forget(slot);
        self.handshakes.retain(|&other| other != slot);
    }

    fn quietest_slot(&mut self) -> usize {
        loop {
            match self.quietest.pop() {
                Some((slot, last_active)) if self.connections[slot].last_active == last_active => return slot,
                Some(_) => {}
                None => self.choose_quietest(),
            }
        }
    }

    fn choose_quietest(&mut self) {
        // In a flood of logins, only unanswered logins are forgotten, and not a session that is merely idle.
        let unanswered = self.connections.iter().filter(|connection| connection.is_unanswered()).count();
        let is_flood = unanswered > MAX_CONNECTIONS / 2;
        let candidates = self.connections.iter().enumerate().filter(|(_, it)| !is_flood || it.is_unanswered());
        self.quietest = candidates.map(|(slot, connection)| (slot, connection.last_active)).collect();
        self.quietest.sort_unstable_by_key(|&(slot, last_active)| Reverse((last_active, slot)));
        self.quietest.drain(..self.quietest.len() - CHOSEN_AT_ONCE);
    }
}
