//! IP and UDP: from a frame to the datagram in it.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use etherparse::defrag::IpDefragBuf;
use etherparse::{IpFragOffset, IpNumber, Ipv6ExtensionSlice, LaxIpSlice};
use lru::LruCache;

use super::frames::{CapturedFrame, Layer};
use super::{link, tunnel};
use crate::types::Time;

/// Datagrams of up to 64 KB that wait for their other IP fragments.
const MAX_UNFINISHED: usize = 256;
/// Tunnels within tunnels.
const MAX_TUNNELS: usize = 4;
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
    EncryptedWifi,
    DeepTunnel,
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
            Self::EncryptedWifi => "encrypted Wi-Fi",
            Self::DeepTunnel => return write!(f, "in more than {MAX_TUNNELS} tunnels"),
            Self::AsheronsCall2 => "Asheron's Call 2",
        })
    }
}

/// Takes datagrams out of frames, joining IP fragments and opening tunnels.
#[derive(Default)]
pub(crate) struct Network {
    fragments: Fragments,
    /// The last packet that was joined, for each depth of tunnel.
    joined: [Vec<u8>; MAX_TUNNELS + 1],
}

impl Network {
    #[inline]
    pub(crate) fn datagram<'a>(&'a mut self, frame: &CapturedFrame<'a>) -> Result<Datagram<'a>, Skip> {
        let mut packet = match frame.layer {
            Layer::Link(link) => link::ip_packet(link, frame.data)?,
            Layer::Payload { source: &source, target: &target } => {
                let CapturedFrame { number, time, data: payload, .. } = *frame;
                return Ok(Datagram { frame: number, time, source, target, payload, missing: 0 });
            }
        };
        for joined in &mut self.joined {
            // The lax parser copes with aclog, which writes 0 or 65532 for the IPv4 total length.
            let Ok((ip, _)) = &LaxIpSlice::from_slice(packet) else { return Err(Skip::Malformed) };
            let protocol = ip.payload_ip_number();
            match protocol {
                IpNumber::UDP | IpNumber::GRE | IpNumber::IPV4 | IpNumber::IPV6 => {}
                IpNumber::TCP => return Err(Skip::Tcp),
                IpNumber::ICMP | IpNumber::IPV6_ICMP => return Err(Skip::Icmp),
                _ => return Err(Skip::OtherIp),
            }
            let body: &[u8] = if ip.is_fragmenting_payload() {
                *joined = self.fragments.join(ip, frame.time).ok_or(Skip::IpFragment)?;
                joined
            } else {
                // Only the UDP length can be trusted, so look past the end that IP claims.
                &packet[ip.payload().payload.as_ptr().addr() - packet.as_ptr().addr()..]
            };
            packet = match protocol {
                IpNumber::UDP => {
                    let datagram = udp(frame, ip, body)?;
                    match tunnel::in_udp(datagram.target.port(), datagram.payload) {
                        Some(inner) => inner?,
                        None => return Ok(datagram),
                    }
                }
                IpNumber::GRE => tunnel::gre(body)?,
                _ => body,
            };
        }
        Err(Skip::DeepTunnel)
    }
}

#[inline]
fn udp<'a>(frame: &CapturedFrame<'_>, ip: &LaxIpSlice<'_>, udp: &'a [u8]) -> Result<Datagram<'a>, Skip> {
    let (header, rest) = udp.split_first_chunk::<8>().ok_or(Skip::Malformed)?;
    let word = |at: usize| u16::from_be_bytes([header[at], header[at + 1]]);
    let length = usize::from(word(4)).checked_sub(8).unwrap_or(rest.len());
    let (source, target) = match ip {
        LaxIpSlice::Ipv4(ip) => (ip.header().source().into(), ip.header().destination().into()),
        LaxIpSlice::Ipv6(ip) => (ip.header().source().into(), ip.header().destination().into()),
    };
    Ok(Datagram {
        frame: frame.number,
        time: frame.time,
        source: SocketAddr::new(source, word(0)),
        target: SocketAddr::new(target, word(2)),
        payload: &rest[..length.min(rest.len())],
        missing: length.saturating_sub(rest.len()),
    })
}

struct Fragments {
    unfinished: LruCache<(IpAddr, IpAddr, IpNumber, u32), (Time, IpDefragBuf)>,
}

impl Default for Fragments {
    fn default() -> Self {
        Self { unfinished: LruCache::unbounded() }
    }
}

impl Fragments {
    /// The whole payload, if this fragment completes it.
    #[cold]
    fn join(&mut self, ip: &LaxIpSlice<'_>, time: Time) -> Option<Vec<u8>> {
        let (id, offset, more) = fragment_header(ip)?;
        let key = (ip.source_addr(), ip.destination_addr(), ip.payload_ip_number(), id);
        let waiting = self.unfinished.pop(&key).filter(|(since, _)| time - *since < FRAGMENT_LIFETIME);
        let (since, mut parts) = waiting.unwrap_or_else(|| (time, IpDefragBuf::new(key.2, Vec::new(), Vec::new())));
        parts.add(offset, more, ip.payload().payload).ok()?;
        if parts.is_complete() {
            return Some(parts.take_bufs().0);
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
