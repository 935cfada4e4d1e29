//! Packet checksums, and the ISAAC streams that key them.

use std::collections::VecDeque;
use std::fmt;
use std::num::Wrapping;

use super::packet::{FRAGMENT_HEADER_SIZE, HEADER_SIZE, View};

/// How far a sequence number can be from the newest and still be given its key.
const REACH: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Valid,
    Invalid,
    /// The checksum is keyed and the capture lacks the handshake, or the packet is not all there.
    Unverifiable,
}

impl fmt::Display for Verdict {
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

/// The checksum that a well-formed packet should carry. A plain one has the key 0.
pub(super) fn checksum(view: &View<'_>, key: u32) -> u32 {
    let header = hash(&view.bytes[..HEADER_SIZE]) - Wrapping(view.header.checksum) + Wrapping(0xBADD_70DD);
    let mut at = view.fragments.start;
    let mut body = hash(&view.bytes[HEADER_SIZE..at]);
    for fragment in view.fragments() {
        body += hash(&view.bytes[at..][..FRAGMENT_HEADER_SIZE]) + hash(fragment.data);
        at += fragment.size();
    }
    (header + (body ^ Wrapping(key))).0
}

/// The keys of one direction of a connection, by packet sequence.
pub(super) struct Keys {
    generator: Box<Isaac>,
    /// The sequence of `recent[0]`.
    first: u64,
    recent: VecDeque<u32>,
}

impl Keys {
    pub(super) fn new(seed: u32) -> Self {
        Self { generator: Box::new(Isaac::new(seed)), first: 2, recent: VecDeque::new() }
    }

    /// None for a sequence that is out of reach: a damaged one must not cost billions of steps.
    pub(super) fn get(&mut self, sequence: u32) -> Option<u32> {
        let place = u64::from(sequence).checked_sub(self.first)?;
        if place >= self.recent.len() as u64 + REACH {
            return None;
        }
        while self.recent.len() <= place as usize {
            self.recent.extend(self.generator.block().iter().rev());
        }
        let key = self.recent[place as usize];
        let surplus = self.recent.len().saturating_sub(2 * REACH as usize - 256);
        self.recent.drain(..surplus);
        self.first += surplus as u64;
        Some(key)
    }
}

/// Bob Jenkins's generator with an all-zero key. The game puts its seed in the accumulators.
struct Isaac {
    memory: [Wrapping<u32>; 256],
    a: Wrapping<u32>,
    b: Wrapping<u32>,
    c: Wrapping<u32>,
}

impl Isaac {
    fn new(seed: u32) -> Self {
        fn mix(v: &mut [Wrapping<u32>; 8]) {
            for (i, shift) in [11, 2, 8, 16, 10, 4, 8, 9].into_iter().enumerate() {
                let next = v[(i + 1) % 8];
                v[i] ^= if i % 2 == 0 { next << shift } else { next >> shift };
                v[(i + 3) % 8] += v[i];
                v[(i + 1) % 8] += v[(i + 2) % 8];
            }
        }
        let mut v = [Wrapping(0x9E37_79B9); 8];
        let mut memory = [Wrapping(0); 256];
        (0..4).for_each(|_| mix(&mut v));
        for _ in 0..2 {
            for row in memory.as_chunks_mut::<8>().0 {
                v.iter_mut().zip(*row).for_each(|(v, old)| *v += old);
                mix(&mut v);
                *row = v;
            }
        }
        Self { memory, a: Wrapping(seed), b: Wrapping(seed), c: Wrapping(seed) }
    }

    fn block(&mut self) -> [u32; 256] {
        let Self { memory, a, b, c } = self;
        *c += 1;
        *b += *c;
        std::array::from_fn(|i| {
            let x = memory[i];
            *a ^= [*a << 13, *a >> 6, *a << 2, *a >> 16][i % 4];
            *a += memory[(i + 128) % 256];
            memory[i] = memory[(x.0 >> 2) as usize % 256] + *a + *b;
            *b = memory[(memory[i].0 >> 10) as usize % 256] + x;
            b.0
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leftover_bytes_fill_a_word_from_the_top() {
        let hashes = [0, 1, 3, 4, 7].map(|length| hash(&[1, 2, 3, 4, 5, 6, 7][..length]).0);
        assert_eq!(hashes, [0, 0x0101_0000, 0x0105_0300, 0x0407_0201, 0x0910_0901]);
    }

    #[test]
    fn keys_equal_those_of_ace_in_any_order() {
        let mut keys = Keys::new(0xDEAD_BEEF);
        let found = [512, 0, 256, 1, 255].map(|number| keys.get(number + 2).unwrap());
        assert_eq!(found, [0x8D2C_C4C5, 0x5DA2_2D96, 0x4D3C_FB7B, 0xDB3B_A3B6, 0x3643_EA82]);
    }

    #[test]
    fn a_wild_sequence_has_no_key_and_does_no_harm() {
        let mut keys = Keys::new(0);
        assert_eq!([u32::MAX, 0, 2].map(|sequence| keys.get(sequence)), [None, None, Some(0x1826_00F3)]);
    }
}
