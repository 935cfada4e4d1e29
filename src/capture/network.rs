//! Link layers, IP and UDP: from a frame to the datagram in it.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use etherparse::defrag::IpDefragBuf;
use etherparse::{IpFragOffset, IpNumber, Ipv6ExtensionSlice, LaxIpSlice};
use lru::LruCache;

use super::frames::Frame;
use crate::types::Time;

/// Datagrams of up to 64 KB that wait for their other IP fragments.
const MAX_UNFINISHED: usize = 256;
/// As long as an IP stack waits. After it the 16-bit id may stand for another datagram.
const FRAGMENT_LIFETIME: Time = Time(30_000_000_000);

#[derive(Clone, Copy)]
pub(crate) struct Datagram<'a> {
    pub(crate) frame: u32,
    pub(crate) time: Time,
    pub(crate) source: SocketAddr,
    pub(crate) target: SocketAddr,
    pub(crate) payload: &'a [u8],
    /// Bytes at the end of the payload that were sent and not recorded.
    pub(crate) missing: usize,
}

/// Why a frame gave no Asheron's Call packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    OtherUdp,
    Tcp,
    Icmp,
    OtherIp,
    Arp,
    NotIp,
    /// Part of a datagram that a later frame completes, or none does.
    IpFragment,
    Malformed,
    Link(u16),
    AsheronsCall2,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OtherUdp => "other UDP",
            Self::Tcp => "TCP",
            Self::Icmp => "ICMP",
            Self::OtherIp => "other IP",
            Self::Arp => "ARP",
            Self::NotIp => "not IP",
            Self::IpFragment => "IP fragment",
            Self::Malformed => "cut or malformed headers",
            Self::Link(link) => return write!(f, "unsupported link type {link}"),
            Self::AsheronsCall2 => "Asheron's Call 2",
        })
    }
}

/// Takes datagrams out of frames, joining IP fragments.
pub(crate) struct Network {
    unfinished: LruCache<(IpAddr, IpAddr, u32), (Time, IpDefragBuf)>,
    joined: Vec<u8>,
}

impl Default for Network {
    fn default() -> Self {
        Self { unfinished: LruCache::unbounded(), joined: Vec::new() }
    }
}

impl Network {
    #[inline]
    pub(crate) fn datagram<'a>(&'a mut self, frame: &Frame<'a>) -> Result<Datagram<'a>, Skip> {
        let packet = ip_packet(frame.link, frame.data)?;
        // The lax parser copes with aclog, which writes 0 or 65532 for the IPv4 total length.
        let (ip, _) = LaxIpSlice::from_slice(packet).map_err(|_| Skip::Malformed)?;
        match ip.payload_ip_number() {
            IpNumber::UDP => {}
            IpNumber::TCP => return Err(Skip::Tcp),
            IpNumber::ICMP | IpNumber::IPV6_ICMP => return Err(Skip::Icmp),
            _ => return Err(Skip::OtherIp),
        }
        let udp = if ip.is_fragmenting_payload() {
            self.join(&ip, frame.time).ok_or(Skip::IpFragment)?
        } else {
            // Only the UDP length can be trusted, so look past the end that IP claims.
            &packet[ip.payload().payload.as_ptr().addr() - packet.as_ptr().addr()..]
        };
        let (header, rest) = udp.split_first_chunk::<8>().ok_or(Skip::Malformed)?;
        let word = |at: usize| u16::from_be_bytes([header[at], header[at + 1]]);
        let (source, target, length) = (word(0), word(2), word(4));
        let length = usize::from(length).checked_sub(8).unwrap_or(rest.len());
        Ok(Datagram {
            frame: frame.number,
            time: frame.time,
            source: SocketAddr::new(ip.source_addr(), source),
            target: SocketAddr::new(ip.destination_addr(), target),
            payload: &rest[..length.min(rest.len())],
            missing: length.saturating_sub(rest.len()),
        })
    }

    #[cold]
    fn join(&mut self, ip: &LaxIpSlice<'_>, time: Time) -> Option<&[u8]> {
        let (id, offset, more) = fragment_header(ip)?;
        let key = (ip.source_addr(), ip.destination_addr(), id);
        let waiting = self.unfinished.pop(&key).filter(|(since, _)| time - *since < FRAGMENT_LIFETIME);
        let (since, mut parts) =
            waiting.unwrap_or_else(|| (time, IpDefragBuf::new(IpNumber::UDP, Vec::new(), Vec::new())));
        parts.add(offset, more, ip.payload().payload).ok()?;
        if parts.is_complete() {
            self.joined = parts.take_bufs().0;
            return Some(&self.joined);
        }
        if self.unfinished.len() == MAX_UNFINISHED {
            self.unfinished.pop_lru();
        }
        self.unfinished.put(key, (since, parts));
        None
    }
}

fn fragment_header(ip: &LaxIpSlice<'_>) -> Option<(u32, IpFragOffset, bool)> {
    match ip {
        LaxIpSlice::Ipv4(ip) => {
            let header = ip.header();
            Some((header.identification().into(), header.fragments_offset(), header.more_fragments()))
        }
        LaxIpSlice::Ipv6(ip) => ip.extensions().clone().into_iter().find_map(|extension| match extension {
            Ipv6ExtensionSlice::Fragment(part) => {
                Some((part.identification(), part.fragment_offset(), part.more_fragments()))
            }
            _ => None,
        }),
    }
}

/// Strips the link layer. The numbers are tcpdump.org's link types.
fn ip_packet(link: u16, frame: &[u8]) -> Result<&[u8], Skip> {
    match link {
        // Loopback. Its address family differs between systems, and IP states its own version.
        0 | 108 => frame.get(4..).ok_or(Skip::Malformed),
        12 | 14 | 101 | 228 | 229 => Ok(frame),
        1 => by_ether_type(frame, 12, 14),
        // Linux cooked captures, versions 1 and 2.
        113 => by_ether_type(frame, 14, 16),
        276 => by_ether_type(frame, 0, 20),
        _ => Err(Skip::Link(link)),
    }
}

fn by_ether_type(frame: &[u8], mut type_at: usize, mut body_at: usize) -> Result<&[u8], Skip> {
    loop {
        let body = frame.get(body_at..).ok_or(Skip::Malformed)?;
        match (u16::from_be_bytes([frame[type_at], frame[type_at + 1]]), body) {
            (0x0800 | 0x86DD, _) => return Ok(body),
            // VLAN tags, which can be stacked.
            (0x8100 | 0x88A8 | 0x9100, _) => (type_at, body_at) = (body_at + 2, body_at + 4),
            // PPPoE that carries IPv4 or IPv6.
            (0x8864, [_, _, _, _, _, _, 0, 0x21 | 0x57, packet @ ..]) => return Ok(packet),
            (0x0806, _) => return Err(Skip::Arp),
            _ => return Err(Skip::NotIp),
        }
    }
}
