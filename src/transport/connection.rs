//! One connection between a client and a server: its handshake, keys and packet numbers.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;

use super::Checksums;
use super::checksum::{ChecksumParts, ChecksumStatus};
use super::departures::Departures;
use super::frame_place::FramePlace;
use super::keys::{KeyLookup, KeyWindow};
use super::liveness::Liveness;
use super::losses::MessageNumbers;
use super::packet::section::{AckSequence, ConnectRequest, RejectRetransmit, RequestRetransmit};
use super::packet::{PacketHeader, PacketView, flag};
use super::resends::ResendRequests;
use super::sequences::SequenceTracker;
use crate::types::{Direction, SessionId, Time};

/// The length of each of a connection's short lists: offers, damaged packets, and packets that may be numbered.
const REMEMBERED: usize = 16;

/// The number by which a ConnectResponse names the ConnectRequest that it answers.
pub(super) type Cookie = u64;

/// A run of logins with no other packet between them, and no answer yet.
pub(super) struct UnansweredLogins {
    /// They are WorldLoginRequests, which continue a session on another server.
    pub(super) to_world: bool,
    /// They came in the middle of a session. They count as its packets unless an answer starts a new one.
    pub(super) are_stray: bool,
    /// The last of them is a copy of the login that began the connection.
    pub(super) is_repeat: bool,
    /// The first bytes of the last of them.
    pub(super) packet: Arc<[u8]>,
    /// A CRC of the last one's body, by which a copy is recognised.
    pub(super) fingerprint: u32,
    pub(super) server: SocketAddr,
    pub(super) first: FramePlace,
    pub(super) last: FramePlace,
    pub(super) checksums: Checksums,
}

/// What a ConnectRequest proposes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Offer {
    pub(super) cookie: Cookie,
    pub(super) server_seed: u32,
    pub(super) client_seed: u32,
}

impl Offer {
    pub(super) fn of(request: &ConnectRequest) -> Self {
        Self { cookie: request.cookie, server_seed: request.server_seed, client_seed: request.client_seed }
    }
}

/// One direction of a connection.
#[derive(Default)]
pub(super) struct HalfConnection {
    pub(super) sequences: SequenceTracker,
    pub(super) keys: Option<KeyWindow>,
    pub(super) messages: MessageNumbers,
    /// Its packets that the other end has asked for.
    pub(super) requests: ResendRequests,
    /// A packet larger than retail's has been reported.
    pub(super) sends_large_packets: bool,
    /// The number of each damaged packet, and how many of its fragments were delivered. An intact copy adds the rest.
    salvaged: VecDeque<(u32, usize)>,
    /// Plain packets that may have taken a sequence number. The next keyed checksum shows whether they did.
    maybe_numbered: Vec<(PacketHeader, FramePlace)>,
    /// The departures from retail that have been reported.
    pub(super) departures: Departures,
}

impl HalfConnection {
    /// Remembers a RejectRetransmit whose number is new. ACE gives it a number of its own and no key. Retail repeats
    /// the number of the packet before, which looks the same if that packet was lost.
    pub(super) fn add_maybe_numbered(&mut self, header: PacketHeader, now: FramePlace) {
        let is_new = self.sequences.is_ahead(header.sequence)
            && self.maybe_numbered.last().is_none_or(|it| it.0.sequence < header.sequence);
        if is_new && self.maybe_numbered.len() < REMEMBERED {
            self.maybe_numbered.push((header, now));
        }
    }

    /// A keyed packet has shown that `unkeyed` of the numbers before it took no key, so those are not lost packets.
    #[cold]
    fn settle_maybe_numbered(&mut self, unkeyed: usize) {
        let maybe_numbered = std::mem::take(&mut self.maybe_numbered);
        if maybe_numbered.len() <= unkeyed {
            maybe_numbered.iter().for_each(|(header, moment)| self.sequences.record(header, *moment));
        }
    }

    pub(super) fn salvage(&mut self, sequence: u32, fragments: usize) {
        if self.salvaged.len() == REMEMBERED {
            self.salvaged.pop_front();
        }
        self.salvaged.push_back((sequence, fragments));
    }

    /// How many fragments were delivered from a damaged copy of this packet, if there was one.
    pub(super) fn take_salvaged(&mut self, sequence: u32) -> Option<usize> {
        let place = self.salvaged.iter().position(|entry| entry.0 == sequence)?;
        self.salvaged.remove(place).map(|entry| entry.1)
    }
}

pub(super) struct Connection {
    /// Differs from that of every other connection, also of an earlier one on the same ports.
    pub(super) serial: u64,
    pub(super) session: SessionId,
    /// Whether a numbered packet has passed, which ends the handshake.
    pub(super) established: bool,
    /// The frame of its latest packet.
    pub(super) last_active: u32,
    /// The session whose list of servers has this server's first port.
    pub(super) listed: Option<SessionId>,
    /// By [`Direction`].
    pub(super) sides: [HalfConnection; 2],
    pub(super) liveness: Liveness,
    /// When the server's latest message came.
    pub(super) last_message: Time,
    /// One end has closed it.
    pub(super) is_closed: bool,
    /// Whether it is in the tracker's set of unsettled connections.
    pub(super) is_listed_as_unsettled: bool,
    /// How many more of its packets are checked for being copies from another connection, with translated addresses.
    pub(super) copy_checks_left: u8,
    /// The fingerprint and time of the login that began it.
    pub(super) login: Option<(u32, Time)>,
    pub(super) unanswered: Option<Box<UnansweredLogins>>,
    offers: Vec<Offer>,
    /// Where the first offer came.
    pub(super) offered: Option<FramePlace>,
    /// The cookie of the ConnectResponse.
    pub(super) accepted: Option<Cookie>,
}

impl Connection {
    pub(super) fn new(serial: u64, session: SessionId) -> Self {
        Self {
            serial,
            session,
            established: false,
            last_active: 0,
            listed: None,
            sides: Default::default(),
            liveness: Liveness::default(),
            last_message: Time::ZERO,
            is_closed: false,
            is_listed_as_unsettled: false,
            copy_checks_left: 0,
            login: None,
            unanswered: None,
            offers: Vec::new(),
            offered: None,
            accepted: None,
        }
    }

    #[inline]
    pub(super) fn side(&mut self, direction: Direction) -> &mut HalfConnection {
        &mut self.sides[direction as usize]
    }

    /// Checks the checksum of an intact packet. The flag says whether its sender skipped keys.
    #[inline]
    pub(super) fn verify(&mut self, view: &PacketView<'_>, direction: Direction) -> (ChecksumStatus, bool) {
        let header = &view.header;
        if !header.has(flag::ENCRYPTED_CHECKSUM) {
            let is_right = ChecksumParts::of(view).key(header.checksum) == 0;
            return (if is_right { ChecksumStatus::Valid } else { ChecksumStatus::Invalid }, false);
        }
        let acknowledged = self.sides[1 - direction as usize].sequences.acknowledged;
        let side = self.side(direction);
        let Some(keys) = &mut side.keys else { return (ChecksumStatus::Unverifiable, false) };
        // A sender that keys its acknowledgements may have sent one for each packet since the last that we saw.
        let keys_needlessly = side.departures.has_needless_keys();
        let ack = if keys_needlessly { view.section::<AckSequence>() } else { None };
        let unseen = ack.map_or(0, |ack| ack.sequence.saturating_sub(acknowledged).saturating_sub(1));
        match keys.take(header, ChecksumParts::of(view), unseen as usize) {
            KeyLookup::Ahead { keys, numbers } => {
                if side.maybe_numbered.last().is_some_and(|it| it.0.sequence < header.sequence) {
                    side.settle_maybe_numbered(numbers.saturating_sub(keys));
                }
                (ChecksumStatus::Valid, keys > numbers && !keys_needlessly)
            }
            KeyLookup::Behind => (ChecksumStatus::Valid, false),
            KeyLookup::Wrong => (ChecksumStatus::Invalid, false),
            KeyLookup::OutOfReach => (ChecksumStatus::Unverifiable, false),
        }
    }

    /// Whether the capture has nothing of it but logins.
    pub(super) fn is_unanswered(&self) -> bool {
        !self.established && !self.has_offers() && self.accepted.is_none()
    }

    pub(super) fn has_offers(&self) -> bool {
        !self.offers.is_empty()
    }

    pub(super) fn has_offer(&self, offer: Offer) -> bool {
        self.offers.contains(&offer)
    }

    pub(super) fn knows_cookie(&self, cookie: Cookie) -> bool {
        self.accepted == Some(cookie) || self.offers.iter().any(|offer| offer.cookie == cookie)
    }

    pub(super) fn offer(&mut self, offer: Offer, now: FramePlace) {
        self.offered.get_or_insert(now);
        self.offers.truncate(REMEMBERED - 1);
        self.offers.insert(0, offer);
        self.take_keys(offer);
    }

    /// A client that logged in twice has had two offers, and its ConnectResponse picks one.
    pub(super) fn accept(&mut self, cookie: Cookie) {
        self.accepted = Some(cookie);
        let offer = self.offers.iter().find(|offer| offer.cookie == cookie);
        if let Some(&offer) = offer.filter(|_| !self.established) {
            self.take_keys(offer);
        }
    }

    fn take_keys(&mut self, offer: Offer) {
        for (direction, seed) in [(Direction::ToClient, offer.server_seed), (Direction::ToServer, offer.client_seed)] {
            let side = self.side(direction);
            if side.keys.as_ref().is_none_or(|keys| keys.seed != seed) {
                side.keys = Some(KeyWindow::new(seed));
            }
            side.sequences.start();
        }
    }

    /// Notes which packets this one asks for, and which it refuses to send again.
    #[cold]
    pub(super) fn read_requests_and_refusals(&mut self, view: &PacketView<'_>, direction: Direction, now: FramePlace) {
        let asked = &mut self.sides[1 - direction as usize];
        for number in view.section().into_iter().flat_map(|it: RequestRetransmit| it.sequences) {
            asked.requests.ask(number, now);
            if let Some(gap) = asked.sequences.gap_mut(number) {
                gap.request.get_or_insert(now.frame);
            }
        }
        let own = self.side(direction);
        for number in view.section().into_iter().flat_map(|it: RejectRetransmit| it.sequences) {
            own.requests.answer(number);
            if let Some(gap) = own.sequences.gap_mut(number) {
                gap.refusal.get_or_insert(now.frame);
            }
        }
    }

    /// Whether it awaits a packet, a message or an answer, or has something to report.
    #[inline]
    pub(super) fn is_unsettled(&self) -> bool {
        let awaits =
            |side: &HalfConnection| side.sequences.has_gaps() || side.messages.has_skips() || !side.requests.is_empty();
        self.sides.iter().any(awaits) || self.liveness.has_suspicions() || self.unanswered.is_some()
    }
}

/// The sender and the receiver.
pub(super) fn parties(direction: Direction) -> (&'static str, &'static str) {
    match direction {
        Direction::ToServer => ("client", "server"),
        Direction::ToClient => ("server", "client"),
    }
}
