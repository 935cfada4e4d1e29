//! From messages to the datagrams of a constructed conversation.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use chrono::{DateTime, Utc};

use super::isaac::KeyStream;
use super::packet::section::{AckSequence, ConnectRequest, ConnectResponse, LoginRequest};
use super::packet::{Fragment, PacketBody, PacketHeader, flag};
use crate::capture::PcapWriter;
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::Time;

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
    senders: [SenderState; 2],
}

struct SenderState {
    keys: KeyStream,
    /// The number of its latest keyed packet.
    packets: u32,
    /// The number of its latest message.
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

    fn senders() -> [SenderState; 2] {
        [CLIENT_SEED, SERVER_SEED].map(|seed| SenderState { keys: KeyStream::new(seed), packets: 1, messages: 0 })
    }

    /// Starts a session with a placeholder account and no password. Without a handshake, checksums cannot be verified.
    pub(crate) fn handshake(&mut self, time: Time) {
        self.log_in(time, "account", "");
    }

    /// Starts a session with three datagrams: LoginRequest, ConnectRequest and ConnectResponse.
    pub(crate) fn log_in(&mut self, time: Time, account: &str, password: &str) {
        self.senders = Self::senders();
        // The client's clock makes one login differ from the next.
        let unix_time = self.datagrams.len() as u32;
        self.emit(time, ToServer, &PacketBody::of(&LoginRequest::new(account, password, unix_time)));
        let request = ConnectRequest {
            server_time: time.seconds(),
            cookie: COOKIE,
            net_id: CLIENT_ID.into(),
            server_seed: SERVER_SEED,
            client_seed: CLIENT_SEED,
            padding: [0; 4],
        };
        self.emit(time, ToClient, &PacketBody::of(&request));
        self.emit(time, ToServer, &PacketBody::of(&ConnectResponse { cookie: COOKIE }));
    }

    /// Sends messages in order and in as few datagrams as will hold them. Each call starts a new datagram.
    pub(crate) fn send(&mut self, time: Time, direction: Direction, messages: &[impl AsRef<[u8]>]) {
        let mut body = PacketBody::default();
        for message in messages {
            let sender = &mut self.senders[direction as usize];
            sender.messages += 1;
            for fragment in Fragment::split(message.as_ref(), sender.messages, direction) {
                if !body.has_room_for(&fragment) {
                    self.emit(time, direction, &std::mem::take(&mut body));
                }
                body.push(&fragment);
            }
        }
        if !messages.is_empty() {
            self.emit(time, direction, &body);
        }
    }

    /// Acknowledges all that the other end has sent. It makes a frame with no message, such as one to mark an end.
    pub(crate) fn acknowledge(&mut self, time: Time, direction: Direction) {
        let received = self.senders[1 - direction as usize].packets;
        self.emit(time, direction, &PacketBody::of(&AckSequence { sequence: received }));
    }

    /// Sends one packet. It is keyed and numbered if the retail client or a server would do so.
    pub(super) fn emit(&mut self, time: Time, direction: Direction, body: &PacketBody) {
        let sender = &mut self.senders[direction as usize];
        let flags = body.flags();
        let is_numbered = flags & flag::RELIABLE != 0;
        sender.packets += u32::from(is_numbered);
        let sequence = if is_numbered || flags == flag::ACK { sender.packets } else { 0 };
        let key = is_numbered.then(|| sender.keys.next_key());
        let (id, iteration) = match direction {
            _ if flags == flag::LOGIN => (0, 0),
            ToServer => (CLIENT_ID, 1),
            ToClient => (SERVER_ID, 1),
        };
        let half_seconds = (time.0 / 500_000_000) as u16;
        let header = PacketHeader { sequence, id, time: half_seconds, iteration, ..PacketHeader::default() };
        let payload = body.to_packet(header, key);

        let second = SocketAddr::new(self.server.ip(), self.server.port().wrapping_add(1));
        let (source, target) = match direction {
            ToServer => (self.client, if flags & flag::TO_SECOND_PORT != 0 { second } else { self.server }),
            ToClient => (if flags == flag::CONNECT_REQUEST { self.server } else { second }, self.client),
        };
        self.datagrams.push(Sent { time, source, target, payload });
    }

    /// Writes the datagrams so far and drops them, so that a long conversation need not fit in memory.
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
