//! Tunnels and port mirrors: from what an IP packet carries to the IP packet inside it.

use super::Skip;
use super::link::{after, ethernet, starts_as_ip, wifi, with_type_at};

const VXLAN: u16 = 4789;
/// The default of Linux, and so of Flannel and Cilium.
const LINUX_VXLAN: u16 = 8472;
const VXLAN_GPE: u16 = 4790;
const GENEVE: u16 = 6081;
const GRE_IN_UDP: u16 = 4754;
/// What MikroTik's routers stream their captures in.
const TZSP: u16 = 37008;

/// What a UDP payload holds, or `None` if it is no tunnel's.
#[inline]
pub(super) fn in_udp(port: u16, payload: &[u8]) -> Option<Result<&[u8], Skip>> {
    let is_tunnels_port = matches!(port, VXLAN | LINUX_VXLAN | VXLAN_GPE | GENEVE | GRE_IN_UDP | TZSP);
    if is_tunnels_port {
        on_tunnels_port(port, payload)
    } else if payload.starts_with(&[8, 0, 0, 0]) {
        // VXLAN is often moved to another port.
        after(payload, 8).and_then(ethernet).ok().filter(|packet| starts_as_ip(packet)).map(Ok)
    } else {
        None
    }
}

/// A client or server can have such a port too, so a packet of the game is left as it is.
#[cold]
fn on_tunnels_port(port: u16, payload: &[u8]) -> Option<Result<&[u8], Skip>> {
    let inner = match (port, payload) {
        (VXLAN | LINUX_VXLAN, [flags, ..]) if flags & 8 != 0 => after(payload, 8).and_then(ethernet),
        (VXLAN_GPE, [_, 0, 0, 1 | 2, ..]) => after(payload, 8),
        (VXLAN_GPE, [_, 0, 0, 0 | 3, ..]) => after(payload, 8).and_then(ethernet),
        (GENEVE, [options @ 0..0x40, ..]) => with_type_at(payload, 2, 8 + 4 * usize::from(*options)),
        (GRE_IN_UDP, _) => gre(payload),
        (TZSP, [1, 0 | 1, 0, 1, tags @ ..]) => after_tzsp_tags(tags).and_then(ethernet),
        (TZSP, [1, 0 | 1, 0, 18, tags @ ..]) => after_tzsp_tags(tags).and_then(wifi),
        _ => return None,
    };
    match inner {
        Ok(packet) if starts_as_ip(packet) => Some(Ok(packet)),
        Err(why) if !states_its_size_as_the_game_does(payload) => Some(Err(why)),
        _ => None,
    }
}

fn states_its_size_as_the_game_does(payload: &[u8]) -> bool {
    let parts = payload.split_first_chunk::<20>();
    parts.is_some_and(|(header, body)| usize::from(u16::from_le_bytes([header[16], header[17]])) == body.len())
}

fn after_tzsp_tags(mut tags: &[u8]) -> Result<&[u8], Skip> {
    loop {
        tags = match tags {
            [0, rest @ ..] => rest,
            [1, frame @ ..] => return Ok(frame),
            [_, length, rest @ ..] => after(rest, usize::from(*length))?,
            _ => return Err(Skip::Malformed),
        };
    }
}

/// GRE, with NVGRE and the three types of ERSPAN.
#[cold]
pub(super) fn gre(packet: &[u8]) -> Result<&[u8], Skip> {
    const CHECKSUM: u8 = 0x80;
    const KEY: u8 = 0x20;
    const SEQUENCE: u8 = 0x10;
    let &[flags, 0, high, low, ..] = packet else { return Err(Skip::OtherIp) };
    let header = 4 + 4 * (flags & (CHECKSUM | KEY | SEQUENCE)).count_ones() as usize;
    let body = after(packet, header)?;
    let erspan_header = match u16::from_be_bytes([high, low]) {
        0x88BE if flags & SEQUENCE == 0 => 0,
        0x88BE => 8,
        0x22EB if body.get(11).is_some_and(|last| last & 1 != 0) => 20,
        0x22EB => 12,
        _ => return with_type_at(packet, 2, header),
    };
    ethernet(after(body, erspan_header)?)
}
