//! Where connections and sessions start: when a server answers a login, or packet numbers start again.
//!
//! A login alone starts nothing, since a client can send one in the middle of a session and carry on.

use super::{Tracker, numbers_go_back};
use crate::capture::Datagram;
use crate::transport::connection::{Cookie, Offer, UnansweredLogins};
use crate::transport::flows::Route;
use crate::transport::frame_place::FramePlace;
use crate::transport::packet::section::{ConnectRequest, ConnectResponse};
use crate::transport::packet::{Numbering, PacketView, flag};
use crate::transport::sequences::FIRST_NUMBERS;
use crate::transport::{BatchSink, ChecksumStatus, Checksums};
use crate::types::Direction::{ToClient, ToServer};
use crate::types::Time;

/// How many bytes of a login are kept. They hold an account and a ticket.
const LONGEST_LOGIN: usize = 512;
/// Within this time, the same login again is a copy of the first.
const LOGIN_REPEATS: Time = Time(10_000_000_000);
/// What comes later than this after a login is no answer to it.
const LATEST_ANSWER: Time = Time(60_000_000_000);
/// How many handshakes can be under way and still be joined from another port.
const OPEN_HANDSHAKES: usize = 64;

impl Tracker {
    /// Takes a step of a handshake, or a Referral. Returns whether it is a stray login: one in mid-session.
    #[cold]
    pub(super) fn handshake(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        route: Route,
        checksum: ChecksumStatus,
        sink: &mut BatchSink,
    ) -> bool {
        let slot = route.slot;
        if view.header.has(flag::REFERRAL) {
            self.session(self.connections[slot].session).is_referred = true;
        }
        if view.header.numbering() != Numbering::None || !view.header.has(flag::HANDSHAKE) {
            return false;
        }
        if !self.handshakes.contains(&slot) {
            if self.handshakes.len() == OPEN_HANDSHAKES {
                self.handshakes.pop_front();
            }
            self.handshakes.push_back(slot);
        }
        self.give_up_logins(slot, datagram.time - LATEST_ANSWER, sink);
        if let Some(body) = view.section_bytes(flag::LOGIN).or(view.section_bytes(flag::WORLD_LOGIN)) {
            return route.direction == ToServer && self.log_in(datagram, view, body, slot, checksum);
        } else if let Some(ConnectResponse { cookie }) = view.section() {
            self.connect_response(datagram, cookie, slot, sink);
        } else if let Some(request) = view.section::<ConnectRequest>().filter(|_| checksum != ChecksumStatus::Invalid) {
            self.connect_request(datagram, Offer::of(&request), slot, sink);
        }
        false
    }

    /// Remembers a login until it is answered. Returns whether it is a stray.
    fn log_in(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        body: &[u8],
        slot: usize,
        checksum: ChecksumStatus,
    ) -> bool {
        let to_world = !view.header.has(flag::LOGIN);
        let latest = self.current[&self.flows.ends(slot).client];
        let session = &self.sessions[latest.0 as usize - 1];
        let is_under_way = session.messages > 0 || session.asherons_call_2;
        let connection = &mut self.connections[slot];
        let are_stray = connection.established || is_under_way && !to_world;
        if !are_stray {
            connection.session = latest;
        }

        let now = FramePlace { frame: datagram.frame, time: datagram.time, session: Some(connection.session) };
        let is_continued = |run: &UnansweredLogins| {
            let is_alike = run.to_world == to_world && run.are_stray == are_stray && run.last.session == now.session;
            is_alike && (run.last.frame == connection.last_active || !are_stray)
        };
        let run = connection.unanswered.as_deref().filter(|run| is_continued(run));
        let (first, mut checksums) = run.map_or((now, Checksums::default()), |run| (run.first, run.checksums));
        checksums.count(checksum);
        let fingerprint = crc32fast::hash(body);
        let is_repeat =
            connection.login.is_some_and(|(old, time)| old == fingerprint && now.time - time < LOGIN_REPEATS);
        let packet = view.bytes[..view.fragments.end.min(LONGEST_LOGIN)].into();
        let logins = UnansweredLogins {
            to_world,
            are_stray,
            is_repeat,
            packet,
            fingerprint,
            server: datagram.target,
            first,
            last: now,
            checksums,
        };

        let session = &mut self.sessions[connection.session.0 as usize - 1];
        if !to_world {
            session.unanswered_logins += 1;
            if !are_stray {
                session.login = true;
                session.login_packet = Some(logins.packet.clone());
            }
        }
        connection.unanswered = Some(Box::new(logins));
        are_stray
    }

    fn connect_request(&mut self, datagram: &Datagram<'_>, offer: Offer, slot: usize, sink: &mut BatchSink) {
        let connection = &self.connections[slot];
        // A test server can make the same offer to every login.
        let is_awaited = connection.unanswered.as_ref().is_some_and(|it| !it.is_repeat || !connection.established);
        if is_awaited || !connection.has_offer(offer) {
            self.answer(datagram, slot, sink);
            let connection = &mut self.connections[slot];
            connection.offer(
                offer,
                FramePlace { frame: datagram.frame, time: datagram.time, session: Some(connection.session) },
            );
            if connection.login.is_none() {
                self.sessions[connection.session.0 as usize - 1].presence.infer(ToServer);
            }
        }
    }

    /// If the capture lacks the server's ConnectRequest, the client's ConnectResponse shows that there was one.
    fn connect_response(&mut self, datagram: &Datagram<'_>, cookie: Cookie, slot: usize, sink: &mut BatchSink) {
        let connection = &self.connections[slot];
        let is_answer = connection.unanswered.as_ref().is_some_and(|logins| {
            !connection.established || !connection.knows_cookie(cookie) || !connection.has_offers() && !logins.is_repeat
        });
        if is_answer {
            self.answer(datagram, slot, sink);
        }
        let connection = &mut self.connections[slot];
        connection.accept(cookie);
        if !connection.has_offers() {
            self.sessions[connection.session.0 as usize - 1].presence.infer(ToClient);
        }
    }

    /// Starts a connection anew if a packet with one of the first numbers shows that a handshake went unrecorded.
    #[cold]
    pub(super) fn follow_restart(
        &mut self,
        datagram: &Datagram<'_>,
        view: &PacketView<'_>,
        route: Route,
        sink: &mut BatchSink,
    ) {
        let Route { slot, direction, .. } = route;
        self.give_up_logins(slot, datagram.time - LATEST_ANSWER, sink);
        let connection = &mut self.connections[slot];
        let follows_login = connection.unanswered.is_some();
        if !connection.established {
            if follows_login {
                self.answer(datagram, slot, sink);
            }
            return;
        }
        if !connection.side(direction).sequences.is_restarted_by(&view.header, follows_login) {
            return;
        }
        let has_own_key =
            view.header.has(flag::ENCRYPTED_CHECKSUM) && connection.verify(view, direction).0 == ChecksumStatus::Valid;
        if follows_login {
            self.answer(datagram, slot, sink);
        } else if !has_own_key {
            self.answer(datagram, slot, sink);
            let now = FramePlace {
                frame: datagram.frame,
                time: datagram.time,
                session: Some(self.connections[slot].session),
            };
            sink.finding(numbers_go_back(view.header.sequence, direction, now));
        }
    }

    /// Ends the handshake at a connection's first numbered packet.
    #[cold]
    pub(super) fn establish(&mut self, slot: usize, sequence: u32) {
        let connection = &mut self.connections[slot];
        // The capture starts in mid-session, and the logins before this packet were strays.
        if connection.is_unanswered() && sequence > FIRST_NUMBERS {
            let logins = connection.unanswered.take();
            if logins.is_some_and(|logins| !logins.are_stray && !logins.to_world) {
                let session = &mut self.sessions[connection.session.0 as usize - 1];
                session.login = false;
                session.login_packet = None;
            }
        }
        connection.established = true;
    }

    /// A server has answered. That starts a connection, and a session too unless one server hands over to another.
    fn answer(&mut self, datagram: &Datagram<'_>, slot: usize, sink: &mut BatchSink) {
        let client = self.flows.ends(slot).client;
        let connection = &mut self.connections[slot];
        let logins = connection.unanswered.take();
        let was_established = connection.established;
        let old = connection.session;
        let latest = self.current[&client];
        let starts_session = match &logins {
            Some(logins) => !logins.to_world && (logins.are_stray || was_established),
            None => was_established && !self.session(latest).is_referred,
        };
        let session = if starts_session { self.new_session(client, datagram) } else { latest };
        if was_established {
            self.restart(slot, session, sink);
        }
        self.connections[slot].session = session;

        let Some(logins) = logins else { return };
        self.connections[slot].login = Some((logins.fingerprint, logins.last.time));
        if !logins.to_world {
            self.session(old).unanswered_logins -= logins.checksums.total();
        }
        if logins.are_stray {
            self.session(old).remove_packets(logins.checksums);
            self.session(session).add_packets(logins.checksums);
            self.session(session).include(logins.first.frame, logins.first.time);
        }
        if starts_session {
            let session = self.session(session);
            session.login = true;
            session.login_packet = Some(logins.packet);
        }
    }
}
