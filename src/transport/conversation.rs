//! From messages to the datagrams of a constructed conversation.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use chrono::{DateTime, Utc};

use super::checksum::checksum;
use super::isaac::KeyStream;
use super::packet::{FRAGMENT_HEADER_SIZE, Fragment, HEADER_SIZE, Header, View, flag, u32_at};
use crate::capture::PcapWriter;
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::Time;

const FRAGMENT_DATA: usize = 448;
const MAX_BODY: usize = FRAGMENT_HEADER_SIZE + FRAGMENT_DATA;
const CLIENT_SEED: u32 = 0x00C1_1E27;
const SERVER_SEED: u32 = 0x005E_27E2;
const COOKIE: u64 = 0x0C00_C1E5;
const CLIENT_ID: u16 = 1;
const SERVER_ID: u16 = 11;

/// One datagram of a conversation.
#[derive(Clone, Debug)]
pub(crate) struct Sent {
    pub(crate) time: Time,
    pub(crate) source: SocketAddr,
    pub(crate) target: SocketAddr,
    pub(crate) payload: Vec<u8>,
}

/// One connection between a client and a server, framed as ACE and the game's client frame it.
pub(crate) struct Conversation {
    /// In the order of sending. A test can drop, repeat, reorder or damage them, or add those of another client.
    pub(crate) datagrams: Vec<Sent>,
    client: SocketAddr,
    server: SocketAddr,
    /// By [`Direction`].
    senders: [Sender; 2],
}

struct Sender {
    keys: KeyStream,
    packets: u32,
    messages: u32,
}

impl Default for Conversation {
    fn default() -> Self {
        Self::new(Self::CLIENT, Self::SERVER)
    }
}

impl Conversation {
    /// Addresses that RFC 5737 sets aside for examples.
    pub(crate) const CLIENT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 10)), 50_000);
    pub(crate) const SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), 9000);

    /// `server` has the first of the server's two ports.
    pub(crate) fn new(client: SocketAddr, server: SocketAddr) -> Self {
        Self { datagrams: Vec::new(), client, server, senders: Self::senders() }
    }

    fn senders() -> [Sender; 2] {
        [CLIENT_SEED, SERVER_SEED].map(|seed| Sender { keys: KeyStream::new(seed), packets: 1, messages: 0 })
    }

    /// Starts a session with a placeholder account and no password. Without a handshake, checksums cannot be verified.
    pub(crate) fn handshake(&mut self, time: Time) {
        self.log_in(time, "account", "");
    }

    /// Starts a session with three datagrams: LoginRequest, ConnectRequest and ConnectResponse.
    pub(crate) fn log_in(&mut self, time: Time, account: &str, password: &str) {
        self.senders = Self::senders();
        self.emit(time, ToServer, flag::LOGIN, &login_request(account, password, self.datagrams.len() as u32));
        let mut offer = [time.seconds().to_le_bytes(), COOKIE.to_le_bytes()].concat();
        offer.extend([CLIENT_ID.into(), SERVER_SEED, CLIENT_SEED, 0].map(u32::to_le_bytes).as_flattened());
        self.emit(time, ToClient, flag::CONNECT_REQUEST, &offer);
        self.emit(time, ToServer, flag::CONNECT_RESPONSE, &COOKIE.to_le_bytes());
    }

    /// Sends messages in order and in as few datagrams as will hold them. Each call starts a new datagram.
    pub(crate) fn send(&mut self, time: Time, direction: Direction, messages: &[impl AsRef<[u8]>]) {
        const FLAGS: u32 = flag::ENCRYPTED_CHECKSUM | flag::FRAGMENTS;
        let mut body = Vec::new();
        for message in messages {
            let sender = &mut self.senders[direction as usize];
            sender.messages += 1;
            for fragment in fragments(message.as_ref(), sender.messages, direction) {
                if body.len() + fragment.size() > MAX_BODY {
                    self.emit(time, direction, FLAGS, &std::mem::take(&mut body));
                }
                fragment.write(&mut body);
            }
        }
        if !body.is_empty() {
            self.emit(time, direction, FLAGS, &body);
        }
    }

    /// Acknowledges all that the other end has sent. It makes a frame with no message, such as one to mark an end.
    pub(crate) fn acknowledge(&mut self, time: Time, direction: Direction) {
        let received = self.senders[1 - direction as usize].packets;
        self.emit(time, direction, flag::ACK, &received.to_le_bytes());
    }

    pub(super) fn emit(&mut self, time: Time, direction: Direction, flags: u32, body: &[u8]) {
        let sender = &mut self.senders[direction as usize];
        let is_numbered = flags & flag::ENCRYPTED_CHECKSUM != 0;
        sender.packets += u32::from(is_numbered);
        let sequence = if is_numbered || flags == flag::ACK { sender.packets } else { 0 };
        let key = if is_numbered { sender.keys.next_key() } else { 0 };
        let (id, iteration) = match direction {
            _ if flags == flag::LOGIN => (0, 0),
            ToServer => (CLIENT_ID, 1),
            ToClient => (SERVER_ID, 1),
        };
        let (half_seconds, size) = ((time.0 / 500_000_000) as u16, body.len() as u16);
        let mut payload = Vec::with_capacity(HEADER_SIZE + body.len());
        Header { sequence, flags, checksum: 0, id, time: half_seconds, size, iteration }.write(&mut payload);
        payload.extend(body);
        let sum = checksum(&View::new(&payload, 0), key);
        payload[8..12].copy_from_slice(&sum.to_le_bytes());

        let second = SocketAddr::new(self.server.ip(), self.server.port().wrapping_add(1));
        let (source, target) = match direction {
            ToServer => (self.client, if flags == flag::CONNECT_RESPONSE { second } else { self.server }),
            ToClient => (if flags == flag::CONNECT_REQUEST { self.server } else { second }, self.client),
        };
        self.datagrams.push(Sent { time, source, target, payload });
    }

    /// Writes the datagrams so far and lets go of them, so that a long conversation need not fit in memory.
    pub(crate) fn flush(&mut self, out: &mut PcapWriter<impl Write>) -> io::Result<()> {
        self.datagrams.drain(..).try_for_each(|sent| out.datagram(sent.time, sent.source, sent.target, &sent.payload))
    }

    /// The conversation as a pcap file, with `start` as the clock at time zero. A reader counts from the first datagram.
    pub(crate) fn into_pcap(mut self, start: DateTime<Utc>) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        let nanoseconds = self.datagrams.iter().any(|sent| sent.time.0 % 1000 != 0);
        self.flush(&mut PcapWriter::new(&mut file, start, nanoseconds)?)?;
        Ok(file)
    }
}

fn fragments(message: &[u8], sequence: u32, direction: Direction) -> impl Iterator<Item = Fragment<'_>> {
    let queue = match (u32_at(message, 0), direction) {
        (0xF7E2..=0xF7EB, _) => 5,
        (0xF7B1, ToServer) => 3,
        (0xF6EA, ToServer) => 2,
        (0xF7DE, _) | (_, ToServer) => 4,
        (0xF619 | 0xF625 | 0xF745..=0xF755 | 0xF7DB, ToClient) => 10,
        (_, ToClient) => 9,
    };
    let id = match direction {
        ToServer => (if queue < 4 { 0x0300_0000 } else { 0x2300_0000 }) | sequence & 0xFFFF,
        ToClient => 0x8000_0000,
    };
    let count = message.len().div_ceil(FRAGMENT_DATA).max(1) as u16;
    (0..count).map(move |index| {
        let data = message.chunks(FRAGMENT_DATA).nth(index.into()).unwrap_or_default();
        Fragment { sequence, id, count, index, queue, data }
    })
}

/// `clock` stands for the client's, which makes one login differ from the next.
fn login_request(account: &str, password: &str, clock: u32) -> Vec<u8> {
    let string = |text: &str| {
        let mut bytes = [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes
    };
    let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let (method, secret) = match password.len() {
        0 => (1, Vec::new()),
        length => (2, [&[length as u8], password.as_bytes()].concat()),
    };
    let words = [method, 0, clock].map(u32::to_le_bytes).concat();
    [string("1802"), counted(&[words, string(account), string(""), counted(&secret)].concat())].concat()
}
