//! A client for tests, which panics at anything that one of the real clients would not take.
//!
//! It shares no code with the program, so that a mistake in a layout or a checksum cannot cancel out. Like the server
//! it has no socket: the tests of the logic drive it directly, and those of the program over loopback.
#![allow(dead_code, reason = "the tests and the benchmark each use a part of it")]

use std::collections::BTreeMap;

pub(crate) const PASSWORD: &str = "hunter2-swordfish";

const RETRANSMISSION: u32 = 0x1;
const KEYED: u32 = 0x2;
const FRAGMENTS: u32 = 0x4;
pub(crate) const REQUEST_RETRANSMIT: u32 = 0x1000;
const REJECT_RETRANSMIT: u32 = 0x2000;
const ACK: u32 = 0x4000;
pub(crate) const DISCONNECT: u32 = 0x8000;
const LOGIN: u32 = 0x1_0000;
const CONNECT_REQUEST: u32 = 0x4_0000;
const CONNECT_RESPONSE: u32 = 0x8_0000;
const TIME_SYNC: u32 = 0x100_0000;
pub(crate) const ECHO_REQUEST: u32 = 0x200_0000;
const ECHO_RESPONSE: u32 = 0x400_0000;

pub(crate) fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

fn half(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn text(text: &str) -> Vec<u8> {
    let mut bytes = [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

#[derive(Default)]
pub(crate) struct StrictClient {
    /// Loses one in so many of the server's datagrams, unless it is 0.
    pub(crate) loses_one_in: usize,
    /// Leaves LoginComplete to the test.
    pub(crate) never_loads: bool,
    /// What it wants sent, each with the number to add to the server's port.
    pub(crate) outbox: Vec<(u16, Vec<u8>)>,
    /// The server's messages, in order.
    pub(crate) messages: Vec<Vec<u8>>,
    pub(crate) game_times: Vec<f64>,
    pub(crate) echoes: Vec<u32>,
    pub(crate) acks: Vec<u32>,
    pub(crate) rejected: Vec<u32>,
    pub(crate) resent: usize,
    arrivals: usize,
    connection: Option<Connection>,
}

struct Connection {
    /// The ConnectRequest's cookie, id and seeds.
    offer: Vec<u8>,
    server_id: u16,
    server_keys: Keys,
    own_keys: Keys,
    own_sequence: u32,
    own_messages: u32,
    /// All packets up to this one have been handled.
    handled: u32,
    highest: u32,
    held: BTreeMap<u32, Vec<u8>>,
    next_message: u32,
    parts: Vec<Vec<u8>>,
    next_event: u32,
    player: u32,
}

impl StrictClient {
    pub(crate) fn log_in(&mut self) {
        self.connection = None;
        let secret = [&words(&[PASSWORD.len() as u32 + 1])[..], &[PASSWORD.len() as u8], PASSWORD.as_bytes()].concat();
        let rest = [words(&[2, 0, 1_700_000_000]), text("tester"), text(""), secret].concat();
        let login = [text("1802"), words(&[rest.len() as u32]), rest].concat();
        self.outbox.push((0, packet(0, LOGIN, &login, 0)));
    }

    /// Acknowledges what has come, and asks for what is missing. Call it now and then.
    pub(crate) fn tick(&mut self) {
        let Some(connection) = &self.connection else { return };
        let missing = (connection.handled + 1..=connection.highest).filter(|it| !connection.held.contains_key(it));
        let missing = Vec::from_iter(missing.take(114));
        self.send_section(ACK, &words(&[connection.handled]));
        if !missing.is_empty() {
            self.send_section(REQUEST_RETRANSMIT, &[words(&[missing.len() as u32]), words(&missing)].concat());
        }
    }

    pub(crate) fn send_section(&mut self, flag: u32, body: &[u8]) {
        let connection = self.connection.as_mut().unwrap();
        let packet = match flag {
            FRAGMENTS | ECHO_REQUEST => {
                connection.own_sequence += 1;
                let key = connection.own_keys.of_packet(connection.own_sequence);
                packet(connection.own_sequence, flag | KEYED, body, key)
            }
            DISCONNECT => packet(0, flag, body, 0),
            _ => packet(connection.own_sequence, flag, body, 0),
        };
        self.outbox.push((0, packet));
    }

    pub(crate) fn send_message(&mut self, message: &[u8]) {
        let connection = self.connection.as_mut().unwrap();
        connection.own_messages += 1;
        let (queue, id) = match word(message, 0) {
            0xF7B1 => (3, 0x0300_0000),
            0xF7E2..=0xF7EB => (5, 0x2300_0000),
            _ => (4, 0x2300_0000),
        };
        let number = connection.own_messages;
        let header = words(&[number, id + number, 1 | (message.len() as u32 + 16) << 16, queue << 16]);
        self.send_section(FRAGMENTS, &[&header, message].concat());
    }

    pub(crate) fn send_login_complete(&mut self) {
        self.send_message(&words(&[0xF7B1, 1, 0xA1]));
    }

    /// Takes a datagram from the server's first port plus `port`.
    pub(crate) fn receive(&mut self, port: u16, datagram: &[u8]) {
        self.arrivals += 1;
        if self.loses_one_in > 0 && self.arrivals.is_multiple_of(self.loses_one_in) {
            return;
        }
        assert!((20..=484).contains(&datagram.len()));
        assert_eq!(usize::from(half(datagram, 16)), datagram.len() - 20, "size");
        assert_eq!(half(datagram, 18), 1, "iteration");
        let sequence = word(datagram, 0);
        let flags = word(datagram, 4);
        let body = &datagram[20..];
        if flags == CONNECT_REQUEST {
            assert_eq!((port, sequence, body.len()), (0, 0, 32));
            assert_eq!(word(datagram, 8), checksum(datagram, 0), "checksum");
            return self.connect(half(datagram, 12), &body[8..]);
        }
        let connection = self.connection.as_mut().expect("nothing comes before ConnectRequest");
        assert_eq!((port, half(datagram, 12)), (1, connection.server_id), "port and id");
        if flags & KEYED == 0 {
            assert_eq!(word(datagram, 8), checksum(datagram, 0), "checksum");
            assert!(sequence >= connection.highest, "a plain packet repeats the latest number");
            match flags {
                ACK if body.len() == 4 => self.acks.push(word(body, 0)),
                REJECT_RETRANSMIT => self.rejected.extend((1..=word(body, 0) as usize).map(|it| word(body, 4 * it))),
                _ => panic!("a plain packet has the flags {flags:#X}"),
            }
            return;
        }
        assert_eq!(word(datagram, 8), checksum(datagram, connection.server_keys.of_packet(sequence)), "checksum");
        assert!(flags & RETRANSMISSION != 0 || sequence > connection.highest, "only a resend repeats a number");
        self.resent += usize::from(flags & RETRANSMISSION != 0);
        connection.highest = connection.highest.max(sequence);
        if sequence > connection.handled {
            connection.held.insert(sequence, datagram.to_vec());
        }
        while let Some(next) = self.connection.as_mut().and_then(Connection::next_packet) {
            self.handle(&next);
        }
    }

    fn connect(&mut self, server_id: u16, offer: &[u8]) {
        assert!((1..=255).contains(&server_id));
        let connection = self.connection.get_or_insert_with(|| Connection {
            offer: offer.to_vec(),
            server_id,
            server_keys: Keys::new(word(offer, 12)),
            own_keys: Keys::new(word(offer, 16)),
            own_sequence: 1,
            own_messages: 0,
            handled: 1,
            highest: 1,
            held: BTreeMap::new(),
            next_message: 0,
            parts: Vec::new(),
            next_event: 1,
            player: 0,
        });
        assert_eq!(connection.offer, offer, "a repeated login gets the same cookie and seeds");
        self.outbox.push((1, packet(0, CONNECT_RESPONSE, &offer[..8], 0)));
    }

    fn handle(&mut self, datagram: &[u8]) {
        let kind = word(datagram, 4) & !(KEYED | RETRANSMISSION);
        assert!(word(datagram, 0) != 2 || kind == TIME_SYNC, "the first packet is a TimeSync");
        let body = &datagram[20..];
        match (kind, body.len()) {
            (TIME_SYNC, 8) => self.game_times.push(f64::from_le_bytes(body.try_into().unwrap())),
            (ECHO_RESPONSE, 8) => self.echoes.push(word(body, 0)),
            (FRAGMENTS, _) => {
                if let Some(message) = self.connection.as_mut().unwrap().add_fragment(body) {
                    self.act_on(&message);
                    self.messages.push(message);
                }
            }
            _ => panic!("a keyed packet holds one thing, but this has the flags {kind:#X}"),
        }
    }

    fn act_on(&mut self, message: &[u8]) {
        let connection = self.connection.as_mut().unwrap();
        let player = connection.player;
        match word(message, 0) {
            0xF658 => {
                assert_eq!(word(message, 8), 1, "one character");
                connection.player = word(message, 12);
                connection.next_event = 1;
            }
            0xF7E5 => self.send_message(&words(&[0xF7E6, 1, 0])),
            0xF7EA => self.send_message(&words(&[0xF7C8])),
            0xF7DF => self.send_message(&[words(&[0xF657, player]), text("tester")].concat()),
            0xF7B0 => {
                assert_eq!([word(message, 4), word(message, 8)], [player, connection.next_event], "event counter");
                connection.next_event += 1;
            }
            opcode @ (0xF746 | 0xF751) => {
                assert!(opcode == 0xF751 || word(message, 4) == player, "the listed character is the player");
                if !self.never_loads {
                    self.send_login_complete();
                }
            }
            _ => {}
        }
    }

    /// The messages since the world was last entered.
    pub(crate) fn in_the_world(&self) -> &[Vec<u8>] {
        let entry = self.messages.iter().rposition(|message| word(message, 0) == 0xF7DF);
        entry.map_or(&[], |entry| &self.messages[entry + 1..])
    }
}

impl Connection {
    fn next_packet(&mut self) -> Option<Vec<u8>> {
        self.held.remove(&(self.handled + 1)).inspect(|_| self.handled += 1)
    }

    fn add_fragment(&mut self, fragment: &[u8]) -> Option<Vec<u8>> {
        let [count, size, index, queue] = [8, 10, 12, 14].map(|at| usize::from(half(fragment, at)));
        assert_eq!(size, fragment.len(), "one fragment fills the packet");
        assert_eq!([word(fragment, 0), word(fragment, 4)], [self.next_message, 0x8000_0000], "message number and id");
        assert_eq!(index, self.parts.len());
        assert!(index + 1 == count || size == 464, "only a last part is short");
        self.parts.push(fragment[16..].to_vec());
        let expected_queue = match word(&self.parts[0], 0) {
            0xF619 | 0xF625 | 0xF745..=0xF755 | 0xF7DB => 10,
            0xF7E2..=0xF7EB => 5,
            0xF7DE => 4,
            _ => 9,
        };
        assert_eq!(queue, expected_queue, "queue");
        (index + 1 == count).then(|| {
            self.next_message += 1;
            std::mem::take(&mut self.parts).concat()
        })
    }
}

/// A packet with one whole message, and a key that no handshake gave. It is for the benchmark's load.
pub(crate) fn message_packet(sequence: u32, queue: u32, message: &[u8]) -> Vec<u8> {
    let header = words(&[sequence, 0x8000_0000, 1 | (message.len() as u32 + 16) << 16, queue << 16]);
    packet(sequence, FRAGMENTS | KEYED, &[&header, message].concat(), sequence.wrapping_mul(0x9E37_79B9))
}

fn packet(sequence: u32, flags: u32, body: &[u8], key: u32) -> Vec<u8> {
    let connected = u32::from(flags != LOGIN);
    let mut packet = [&words(&[sequence, flags, 0, connected, body.len() as u32 | connected << 16]), body].concat();
    let sum = checksum(&packet, key);
    packet[8..12].copy_from_slice(&sum.to_le_bytes());
    packet
}

/// For a packet of either sections or one fragment.
fn checksum(packet: &[u8], key: u32) -> u32 {
    let header = [&packet[..8], &words(&[0xBADD_70DD]), &packet[12..20]].concat();
    let body = match word(packet, 4) & FRAGMENTS {
        0 => hash(&packet[20..]),
        _ => hash(&packet[20..36]).wrapping_add(hash(&packet[36..])),
    };
    hash(&header).wrapping_add(body ^ key)
}

fn hash(bytes: &[u8]) -> u32 {
    let whole = bytes.len() / 4 * 4;
    let shift = |at: usize| if at < whole { 8 * (at % 4) } else { 24 - 8 * (at % 4) };
    (0..bytes.len()).fold((bytes.len() as u32) << 16, |sum, at| sum.wrapping_add(u32::from(bytes[at]) << shift(at)))
}

/// The ISAAC stream of one direction.
struct Keys {
    table: [u32; 256],
    accumulators: [u32; 3],
    made: Vec<u32>,
}

impl Keys {
    fn new(seed: u32) -> Self {
        let mut v = [0x9E37_79B9_u32; 8];
        let mut table = [0_u32; 256];
        for round in 0..4 + 64_usize {
            let row = round.checked_sub(4).map(|row| row % 32 * 8);
            for (i, value) in v.iter_mut().enumerate() {
                *value = value.wrapping_add(row.map_or(0, |row| table[row + i]));
            }
            for (i, shift) in [11_i32, -2, 8, -16, 10, -4, 8, -9].into_iter().enumerate() {
                let next = v[(i + 1) % 8];
                v[i] ^= if shift > 0 { next << shift } else { next >> -shift };
                v[(i + 3) % 8] = v[(i + 3) % 8].wrapping_add(v[i]);
                v[(i + 1) % 8] = next.wrapping_add(v[(i + 2) % 8]);
            }
            if let Some(row) = row {
                table[row..row + 8].copy_from_slice(&v);
            }
        }
        Self { table, accumulators: [seed; 3], made: Vec::new() }
    }

    fn of_packet(&mut self, sequence: u32) -> u32 {
        let number = sequence as usize - 2;
        while self.made.len() <= number {
            let [a, b, c] = &mut self.accumulators;
            *c = c.wrapping_add(1);
            *b = b.wrapping_add(*c);
            let mut block = Vec::new();
            for i in 0..256 {
                let old = self.table[i];
                *a = (*a ^ [*a << 13, *a >> 6, *a << 2, *a >> 16][i % 4]).wrapping_add(self.table[(i + 128) % 256]);
                self.table[i] = self.table[old as usize / 4 % 256].wrapping_add(*a).wrapping_add(*b);
                *b = self.table[self.table[i] as usize / 1024 % 256].wrapping_add(old);
                block.push(*b);
            }
            self.made.extend(block.into_iter().rev());
        }
        self.made[number]
    }
}
