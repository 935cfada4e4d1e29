//! One connection between a client and a server: its handshake, keys and packet numbers.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Checksums;
use super::checksum::{ChecksumStatus, Sums};
use super::departures::Departures;
use super::keys::{Keys, Lookup};
use super::kinds::{LOST_PACKET, Moment};
use super::packet::{Header, View, flag, u32_at};
use super::sequences::{Gap, Sequences};
use crate::types::{Direction, Finding, SessionId, Time};

/// How many ConnectRequests, and how many damaged packets, are remembered.
const REMEMBERED: usize = 16;

pub(super) type Cookie = [u32; 2];

/// A run of logins with no other packet between them, and no answer yet.
pub(super) struct Logins {
    /// They are WorldLoginRequests, which carry a session on.
    pub(super) to_world: bool,
    /// They came while a session was under way, and count as its packets until they are answered.
    pub(super) are_stray: bool,
    /// The last is a copy of the login that began the connection.
    pub(super) is_repeat: bool,
    /// The start of the last.
    pub(super) packet: Arc<[u8]>,
    /// The checksum of the last one's body.
    pub(super) fingerprint: u32,
    pub(super) first: Moment,
    pub(super) last: Moment,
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
    pub(super) fn read(section: &[u8]) -> Self {
        let [low, high, server_seed, client_seed] = [8, 12, 20, 24].map(|at| u32_at(section, at));
        Self { cookie: [low, high], server_seed, client_seed }
    }
}

/// One direction of a connection.
#[derive(Default)]
pub(super) struct Side {
    pub(super) sequences: Sequences,
    pub(super) keys: Option<Keys>,
    /// Packets that were not whole, each with the number of fragments that it gave. A later copy gives the rest.
    salvaged: VecDeque<(u32, usize)>,
    /// Packets that may have a number of their own, until the next keyed checksum tells.
    doubted: Vec<(Header, Moment)>,
    /// Those that have been noted.
    pub(super) departures: Departures,
}

impl Side {
    /// ACE gives a RejectRetransmit a number of its own and no key. Retail repeats the last number, and that looks
    /// the same if the last packet was lost.
    pub(super) fn doubt(&mut self, header: Header, now: Moment) {
        let is_new = self.sequences.is_ahead(header.sequence)
            && self.doubted.last().is_none_or(|it| it.0.sequence < header.sequence);
        if is_new && self.doubted.len() < REMEMBERED {
            self.doubted.push((header, now));
        }
    }

    /// A packet has shown that so many of the numbers before it drew no key.
    #[cold]
    fn settle_doubts(&mut self, unkeyed: usize) {
        let doubted = std::mem::take(&mut self.doubted);
        if doubted.len() <= unkeyed {
            doubted.iter().for_each(|(header, moment)| self.sequences.record(header, *moment));
        }
    }

    pub(super) fn salvage(&mut self, sequence: u32, fragments: usize) {
        if self.salvaged.len() == REMEMBERED {
            self.salvaged.pop_front();
        }
        self.salvaged.push_back((sequence, fragments));
    }

    /// How many fragments a damaged copy of this packet gave, if there was one.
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
    pub(super) last_active: u32,
    /// The session in whose list of servers it stands, under its first port.
    pub(super) listed: Option<SessionId>,
    /// By [`Direction`].
    pub(super) sides: [Side; 2],
    /// Whether the tracker's sweep comes by for its gaps.
    pub(super) is_swept: bool,
    /// For so many more packets, it can turn out to be another connection under translated addresses.
    pub(super) unproven: u8,
    /// The fingerprint and time of the login that began it.
    pub(super) login: Option<(u32, Time)>,
    pub(super) unanswered: Option<Box<Logins>>,
    offers: Vec<Offer>,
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
            is_swept: false,
            unproven: 0,
            login: None,
            unanswered: None,
            offers: Vec::new(),
            accepted: None,
        }
    }

    #[inline]
    pub(super) fn side(&mut self, direction: Direction) -> &mut Side {
        &mut self.sides[direction as usize]
    }

    /// Judges the checksum of a packet that is whole and well-formed, and tells whether its sender passed over keys.
    #[inline]
    pub(super) fn verify(&mut self, view: &View<'_>, direction: Direction) -> (ChecksumStatus, bool) {
        let header = &view.header;
        if !header.has(flag::ENCRYPTED_CHECKSUM) {
            let is_right = Sums::of(view).key(header.checksum) == 0;
            return (if is_right { ChecksumStatus::Valid } else { ChecksumStatus::Invalid }, false);
        }
        let acknowledged = self.sides[1 - direction as usize].sequences.acknowledged;
        let side = self.side(direction);
        let Some(keys) = &mut side.keys else { return (ChecksumStatus::Unverifiable, false) };
        // A sender that keys its acknowledgements may have sent one for each packet since the last that we saw.
        let keys_needlessly = side.departures.has_needless_keys();
        let ack = if keys_needlessly { view.section(flag::ACK) } else { None };
        let unseen = ack.map_or(0, |ack| u32_at(ack, 0).saturating_sub(acknowledged).saturating_sub(1));
        match keys.take(header, Sums::of(view), unseen as usize) {
            Lookup::Ahead { keys, numbers } => {
                if side.doubted.last().is_some_and(|it| it.0.sequence < header.sequence) {
                    side.settle_doubts(numbers.saturating_sub(keys));
                }
                (ChecksumStatus::Valid, keys > numbers && !keys_needlessly)
            }
            Lookup::Behind => (ChecksumStatus::Valid, false),
            Lookup::Wrong => (ChecksumStatus::Invalid, false),
            Lookup::OutOfReach => (ChecksumStatus::Unverifiable, false),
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

    pub(super) fn offer(&mut self, offer: Offer) {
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
                side.keys = Some(Keys::new(seed));
            }
            side.sequences.start();
        }
    }

    /// Notes what a packet says of the packets before it.
    #[inline]
    pub(super) fn read_receipts(&mut self, view: &View<'_>, direction: Direction) {
        if let Some(ack) = view.section(flag::ACK) {
            self.sides[1 - direction as usize].sequences.acknowledged = u32_at(ack, 0);
        }
        if let Some(list) = view.section(flag::REJECT_RETRANSMIT) {
            let sequences = &mut self.side(direction).sequences;
            list.chunks(4).skip(1).for_each(|number| sequences.refuse(u32_at(number, 0)));
        }
    }

    /// The next loss that was noticed by `deadline`, and the number of packets in it.
    #[inline]
    pub(super) fn give_up(&mut self, direction: Direction, deadline: Time) -> Option<(Finding, u64)> {
        let sequences = &mut self.side(direction).sequences;
        let gap = sequences.give_up(deadline)?;
        Some(describe_loss(gap, direction, sequences.acknowledged))
    }
}

/// The cookie of a ConnectResponse.
pub(super) fn cookie_of(view: &View<'_>) -> Option<Cookie> {
    view.section(flag::CONNECT_RESPONSE).map(|section| [u32_at(section, 0), u32_at(section, 4)])
}

fn describe_loss(gap: Gap, direction: Direction, acknowledged: u32) -> (Finding, u64) {
    let (sender, receiver) = parties(direction);
    let Gap { first, last, noticed, refused } = gap;
    let (packets, are, them) = match last - first {
        0 => (format!("Packet {first}"), "is", "it"),
        _ => (format!("Packets {first} to {last}"), "are", "them"),
    };
    let sequel = match refused {
        true => format!("the {sender} refused to send {them} again"),
        false if acknowledged >= last => format!("the {receiver} acknowledged {them}, so the recorder missed {them}"),
        false => "no copy follows".to_owned(),
    };
    let text = format!("{packets} from the {sender} {are} lost: {sequel}.");
    (LOST_PACKET.at(noticed, text), u64::from(last - first) + 1)
}

/// The sender and the receiver.
pub(super) fn parties(direction: Direction) -> (&'static str, &'static str) {
    match direction {
        Direction::ToServer => ("client", "server"),
        Direction::ToClient => ("server", "client"),
    }
}
