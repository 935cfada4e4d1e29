//! Writes datagrams as a classic pcap of Ethernet frames, the form that every tool opens.

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};

use chrono::{DateTime, Utc};
use etherparse::PacketBuilder;

use crate::types::Time;

pub(crate) struct PcapWriter<W> {
    out: W,
    start: Time,
    /// Nanoseconds in one unit of a timestamp's fraction.
    tick: i64,
    frame: Vec<u8>,
}

impl<W: Write> PcapWriter<W> {
    /// `start` is the clock at time zero. Microseconds are the safer choice: older tools read nothing else.
    pub(crate) fn new(mut out: W, start: DateTime<Utc>, nanoseconds: bool) -> io::Result<Self> {
        const VERSION: u32 = 4 << 16 | 2;
        const ETHERNET: u32 = 1;
        let (magic, tick) = if nanoseconds { (0xA1B2_3C4D, 1) } else { (0xA1B2_C3D4, 1000) };
        out.write_all([magic, VERSION, 0, 0, 0xFFFF, ETHERNET].map(u32::to_le_bytes).as_flattened())?;
        Ok(Self { out, start: Time(start.timestamp_nanos_opt().unwrap_or(0)), tick, frame: Vec::new() })
    }

    pub(crate) fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    pub(crate) fn datagram(&mut self, time: Time, from: SocketAddr, to: SocketAddr, payload: &[u8]) -> io::Result<()> {
        const TIME_TO_LIVE: u8 = 64;
        let mac = |is_second: bool| [2, 0, 0, 0, 0, 1 + u8::from(is_second)];
        let ethernet = PacketBuilder::ethernet2(mac(from > to), mac(to > from));
        let ip = match (from.ip(), to.ip()) {
            (IpAddr::V4(from), IpAddr::V4(to)) => ethernet.ipv4(from.octets(), to.octets(), TIME_TO_LIVE),
            (IpAddr::V6(from), IpAddr::V6(to)) => ethernet.ipv6(from.octets(), to.octets(), TIME_TO_LIVE),
            _ => return Err(io::Error::other("a datagram cannot go between IPv4 and IPv6")),
        };
        self.frame.clear();
        ip.udp(from.port(), to.port()).write(&mut self.frame, payload).map_err(io::Error::other)?;

        let clock = (self.start + time).0;
        let seconds = u32::try_from(clock.div_euclid(1_000_000_000))
            .map_err(|_| io::Error::other("a pcap cannot hold a time before 1970 or after 2106"))?;
        let fraction = (clock % 1_000_000_000 / self.tick) as u32;
        let length = self.frame.len() as u32;
        self.out.write_all([seconds, fraction, length, length].map(u32::to_le_bytes).as_flattened())?;
        self.out.write_all(&self.frame)
    }
}
