//! One connection between a client and a server: its handshake, keys and packet numbers.

use std::collections::VecDeque;

use super::checksum::{Keys, Verdict, checksum};
use super::kinds::{LOST_PACKET, Moment};
use super::packet::{Header, View, flag, u32_at};
use super::sequences::{Gap, Sequences};
use crate::types::{Direction, Finding, SessionId, Time};

/// How many ConnectRequests, and how many damaged packets, are remembered.
const REMEMBERED: usize = 16;
const MOST_UNKEYED: usize = 1024;
/// Within this time, the same login again is a copy of the first.
const LOGIN_REPEATS: Time = Time(10_000_000_000);

/// What a ConnectRequest proposes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Offer {
    pub(super) cookie: [u32; 2],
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
    /// The numbers of packets that drew no key, in order.
    unkeyed: Vec<u32>,
    /// Packets that may be such, until the next keyed checksum tells.
    doubted: Vec<(Header, Moment)>,
}

impl Side {
    /// Judges the checksum of a packet that is whole and well-formed.
    #[inline]
    pub(super) fn verify(&mut self, view: &View<'_>) -> Verdict {
        let sequence = view.header.sequence;
        let settles =
            view.header.has(flag::ENCRYPTED_CHECKSUM) && self.doubted.last().is_some_and(|it| it.0.sequence < sequence);
        if settles {
            let doubted = std::mem::take(&mut self.doubted);
            if self.verify_after(view, doubted.len()) == Verdict::Valid {
                for (header, moment) in doubted {
                    self.sequences.record(&header, moment);
                    self.unkeyed.push(header.sequence);
                }
            }
        }
        self.verify_after(view, 0)
    }

    /// ACE gives a RejectRetransmit a number of its own and no key, which shifts every later key. Retail repeats
    /// the last number, and that looks the same if the last packet was lost.
    pub(super) fn doubt(&mut self, header: Header, now: Moment) {
        let is_new = self.sequences.is_ahead(header.sequence)
            && self.doubted.last().is_none_or(|it| it.0.sequence < header.sequence);
        if is_new && self.doubted.len() < REMEMBERED && self.unkeyed.len() < MOST_UNKEYED {
            self.doubted.push((header, now));
        }
    }

    /// As if so many more packets had drawn no key.
    #[inline]
    fn verify_after(&mut self, view: &View<'_>, more: usize) -> Verdict {
        let sequence = view.header.sequence;
        let key = match &mut self.keys {
            _ if !view.header.has(flag::ENCRYPTED_CHECKSUM) => Some(0),
            Some(_) if sequence < 2 => return Verdict::Invalid,
            Some(keys) => {
                let skipped = self.unkeyed.partition_point(|&unkeyed| unkeyed < sequence) + more;
                keys.get(sequence.saturating_sub(skipped as u32))
            }
            None => None,
        };
        match key {
            Some(key) if checksum(view, key) == view.header.checksum => Verdict::Valid,
            Some(_) => Verdict::Invalid,
            None => Verdict::Unverifiable,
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
    /// The checksum of the login's body, and its time.
    login: Option<(u32, Time)>,
    offers: Vec<Offer>,
}

impl Connection {
    pub(super) fn new(serial: u64, session: SessionId) -> Self {
        let sides = Default::default();
        Self {
            serial,
            session,
            established: false,
            last_active: 0,
            listed: None,
            sides,
            login: None,
            offers: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn side(&mut self, direction: Direction) -> &mut Side {
        &mut self.sides[direction as usize]
    }

    pub(super) fn repeats_login(&self, body: &[u8], now: Time) -> bool {
        self.login.is_some_and(|(sum, time)| sum == crc32fast::hash(body) && now - time < LOGIN_REPEATS)
    }

    pub(super) fn log_in(&mut self, body: &[u8], now: Time) {
        self.login = Some((crc32fast::hash(body), now));
    }

    pub(super) fn has_offers(&self) -> bool {
        !self.offers.is_empty()
    }

    pub(super) fn has_offer(&self, offer: Offer) -> bool {
        self.offers.contains(&offer)
    }

    pub(super) fn offer(&mut self, offer: Offer) {
        self.offers.truncate(REMEMBERED - 1);
        self.offers.insert(0, offer);
        self.take_keys(offer);
    }

    /// A client that logged in twice has had two offers, and its ConnectResponse picks one.
    pub(super) fn accept(&mut self, cookie: &[u8]) {
        let cookie = [u32_at(cookie, 0), u32_at(cookie, 4)];
        if let Some(&offer) = self.offers.iter().find(|offer| offer.cookie == cookie).filter(|_| !self.established) {
            self.take_keys(offer);
        }
    }

    fn take_keys(&mut self, offer: Offer) {
        for (direction, seed) in [(Direction::ToClient, offer.server_seed), (Direction::ToServer, offer.client_seed)] {
            let side = self.side(direction);
            side.keys = Some(Keys::new(seed));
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
