//! Packet checksums.

use std::fmt;
use std::num::Wrapping;

use super::packet::{FRAGMENT_HEADER_SIZE, HEADER_SIZE, PacketView};

/// Whether a packet's checksum is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChecksumStatus {
    Valid,
    Invalid,
    /// The checksum is keyed and the capture lacks the handshake, or the packet is not all there.
    Unverifiable,
}

impl fmt::Display for ChecksumStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Unverifiable => "unverifiable",
        })
    }
}

fn hash(bytes: &[u8]) -> Wrapping<u32> {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|word| Wrapping(u32::from_le_bytes(*word)));
    let rest = rest.iter().zip([24, 16, 8]).map(|(&byte, shift)| Wrapping(u32::from(byte) << shift));
    Wrapping((bytes.len() as u32) << 16) + words.sum::<Wrapping<u32>>() + rest.sum::<Wrapping<u32>>()
}

/// The two parts of a well-formed packet's checksum.
#[derive(Clone, Copy)]
pub(crate) struct ChecksumParts {
    header: u32,
    pub(crate) body: u32,
}

impl ChecksumParts {
    #[inline]
    pub(crate) fn of(view: &PacketView<'_>) -> Self {
        // The header is hashed with a constant in place of its checksum.
        let header = hash(&view.bytes[..HEADER_SIZE]) - Wrapping(view.header.checksum) + Wrapping(0xBADD_70DD);
        let mut at = view.fragments.start;
        let mut body = hash(&view.bytes[HEADER_SIZE..at]);
        for fragment in view.fragments() {
            body += hash(&view.bytes[at..][..FRAGMENT_HEADER_SIZE]) + hash(fragment.data);
            at += fragment.size();
        }
        Self { header: header.0, body: body.0 }
    }

    /// The key that would give this checksum.
    #[inline]
    pub(crate) fn key(self, checksum: u32) -> u32 {
        checksum.wrapping_sub(self.header) ^ self.body
    }
}

/// The checksum that a well-formed packet should carry. A plain one has the key 0.
pub(crate) fn checksum(view: &PacketView<'_>, key: u32) -> u32 {
    let ChecksumParts { header, body } = ChecksumParts::of(view);
    header.wrapping_add(body ^ key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leftover_bytes_fill_a_word_from_the_top() {
        let hashes = [0, 1, 3, 4, 7].map(|length| hash(&[1, 2, 3, 4, 5, 6, 7][..length]).0);
        assert_eq!(hashes, [0, 0x0101_0000, 0x0105_0300, 0x0407_0201, 0x0910_0901]);
    }
}
