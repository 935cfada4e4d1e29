//! Link layers: from a frame to the IP packet in it.

use super::Skip;

const ETHERNET: u16 = 1;
/// Stands for the link type of an interface whose description was lost to damage.
pub(super) const LOST: u16 = u16::MAX;

/// Strips the link layer. The numbers are tcpdump.org's link types.
#[inline(always)]
pub(super) fn ip_packet(link: u16, frame: &[u8]) -> Result<&[u8], Skip> {
    match link {
        // pktmon labels the frames of a Wi-Fi adapter as Ethernet.
        ETHERNET => ethernet(frame).or_else(|why| wifi(frame).map_err(|_| why)),
        // Loopback. Its address family differs between systems, and IP states its own version.
        0 | 108 => after(frame, 4),
        12 | 14 | 101 | 228 | 229 => Ok(frame),
        // Linux cooked captures, versions 1 and 2.
        113 => with_type_at(frame, 14, 16),
        276 => with_type_at(frame, 0, 20),
        105 => wifi(frame),
        // Radiotap, which states its own length.
        127 => match *frame {
            [0, _, low, high, ..] => wifi(after(frame, u16::from_le_bytes([low, high]).into())?),
            _ => Err(Skip::Malformed),
        },
        LOST => guess(frame),
        _ => Err(Skip::Link(link)),
    }
}

#[cold]
fn guess(frame: &[u8]) -> Result<&[u8], Skip> {
    let mut packets = [ETHERNET, 113, 276, 0, 101].into_iter().filter_map(|link| ip_packet(link, frame).ok());
    packets.find(|packet| starts_as_ip(packet)).ok_or(Skip::NotIp)
}

pub(super) fn starts_as_ip(packet: &[u8]) -> bool {
    matches!(packet, [0x45..=0x4F | 0x60..=0x6F, ..])
}

pub(super) fn after(bytes: &[u8], header: usize) -> Result<&[u8], Skip> {
    bytes.get(header..).ok_or(Skip::Malformed)
}

#[inline(always)]
pub(super) fn ethernet(frame: &[u8]) -> Result<&[u8], Skip> {
    with_type_at(frame, 12, 14)
}

/// For a header that has an EtherType somewhere in it.
#[inline(always)]
pub(super) fn with_type_at(frame: &[u8], mut type_at: usize, mut body_at: usize) -> Result<&[u8], Skip> {
    loop {
        let body = after(frame, body_at)?;
        match (u16::from_be_bytes([frame[type_at], frame[type_at + 1]]), body) {
            (0x0800 | 0x86DD, _) => return Ok(body),
            // VLAN tags, which can be stacked.
            (0x8100 | 0x88A8 | 0x9100, _) => (type_at, body_at) = (body_at + 2, body_at + 4),
            // A whole Ethernet frame, as tunnels carry.
            (0x6558, _) => (type_at, body_at) = (body_at + 12, body_at + 14),
            // PPPoE that carries IPv4 or IPv6.
            (0x8864, [_, _, _, _, _, _, 0, 0x21 | 0x57, packet @ ..]) => return Ok(packet),
            (0x8847, _) => return mpls(body),
            (0x0806, _) => return Err(Skip::Arp),
            _ => return Err(Skip::NotIp),
        }
    }
}

#[cold]
fn mpls(labels: &[u8]) -> Result<&[u8], Skip> {
    let last = labels.as_chunks::<4>().0.iter().position(|label| label[2] & 1 != 0).ok_or(Skip::Malformed)?;
    Some(&labels[4 * (last + 1)..]).filter(|packet| starts_as_ip(packet)).ok_or(Skip::NotIp)
}

/// An 802.11 data frame.
#[cold]
pub(super) fn wifi(frame: &[u8]) -> Result<&[u8], Skip> {
    const SNAP: [u8; 6] = [0xAA, 0xAA, 3, 0, 0, 0];
    let &[kind, flags, ..] = frame else { return Err(Skip::Malformed) };
    if kind & 0x0F != 0x08 {
        return Err(Skip::NotIp);
    }
    let has_fourth_address = flags & 3 == 3;
    let has_qos = kind & 0x80 != 0;
    let has_ht_control = has_qos && flags & 0x80 != 0;
    let header = 24 + 6 * usize::from(has_fourth_address) + 2 * usize::from(has_qos) + 4 * usize::from(has_ht_control);
    // Some drivers pad the header, or leave the cipher's header in a frame that they have decrypted.
    let mut starts = [0, 2, 8, 10].into_iter().map(|gap| header + gap);
    match starts.find(|&at| frame.get(at..).is_some_and(|body| body.starts_with(&SNAP))) {
        Some(at) => with_type_at(frame, at + 6, at + 8),
        None if flags & 0x40 != 0 => Err(Skip::EncryptedWifi),
        None => Err(Skip::NotIp),
    }
}
