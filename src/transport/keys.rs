//! The keys of one direction of a connection, judged as ACE judges them.
//!
//! Every keyed datagram takes the next key of its sender's stream, whatever its sequence number. The receiver
//! recovers the key from the checksum and looks for it a little way ahead.

use std::collections::VecDeque;

use super::checksum::ChecksumParts;
use super::isaac::KeyStream;
use super::packet::{PacketHeader, flag};

/// How many keys ACE lets a sender pass over.
const LOOK_AHEAD: usize = 256;
/// How many packets can be missing in a row, and how many keys are kept for late packets.
const REACH: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum KeyLookup {
    /// A new key. Since the last, so many keys and so many sequence numbers were passed over.
    Ahead { keys: usize, numbers: usize },
    /// The key of a late packet, or of the packet that this one repeats.
    Behind,
    /// It is not in the stream near here, or another packet has used it.
    Wrong,
    /// The packet's number is too far off to search for its key. A damaged number would cost billions of steps.
    OutOfReach,
}

struct DrawnKey {
    value: u32,
    /// A fingerprint of the packet that used it, or zero if none has.
    user: u32,
}

/// The keys of a stream around the one that is due.
pub(super) struct KeyWindow {
    pub(super) seed: u32,
    stream: Box<KeyStream>,
    window: VecDeque<DrawnKey>,
    /// The place in `window` of the key that is due.
    next: usize,
    /// The highest number of a packet that drew a key.
    last_sequence: u32,
}

impl KeyWindow {
    pub(super) fn new(seed: u32) -> Self {
        Self { seed, stream: Box::new(KeyStream::new(seed)), window: VecDeque::new(), next: 0, last_sequence: 1 }
    }

    /// Looks for a packet's key, and uses it up. The recorder may have missed `unseen` packets that have no number.
    #[inline]
    pub(super) fn take(&mut self, header: &PacketHeader, parts: ChecksumParts, unseen: usize) -> KeyLookup {
        let value = parts.key(header.checksum);
        let user = parts.body.wrapping_add(header.sequence) << 1 | 1;
        let numbers = header.sequence.saturating_sub(self.last_sequence).saturating_sub(1) as usize;
        let furthest = LOOK_AHEAD + numbers.saturating_add(unseen).min(REACH);
        match (0..=furthest).find(|keys| self.at(self.next + keys).value == value) {
            Some(keys) => {
                self.window[self.next + keys].user = user;
                self.advance(keys + 1, header.sequence);
                KeyLookup::Ahead { keys, numbers }
            }
            None => self.take_earlier(header, DrawnKey { value, user }, numbers),
        }
    }

    #[cold]
    fn take_earlier(&mut self, header: &PacketHeader, wanted: DrawnKey, numbers: usize) -> KeyLookup {
        let is_free = |key: &DrawnKey| key.user == 0 || key.user == wanted.user || header.has(flag::RETRANSMISSION);
        let depth = if header.sequence > self.last_sequence { LOOK_AHEAD } else { REACH };
        let mut earlier = self.window.range_mut(..self.next).rev().take(depth);
        if let Some(key) = earlier.find(|key| key.value == wanted.value && is_free(key)) {
            key.user = wanted.user;
            return KeyLookup::Behind;
        }
        let lateness = self.last_sequence.saturating_sub(header.sequence) as usize;
        if numbers >= REACH || header.sequence != 0 && lateness >= REACH {
            return KeyLookup::OutOfReach;
        }
        // The sender has used up a key even so. Moving on keeps the window in step through a run of bad checksums.
        if header.sequence > self.last_sequence && numbers < LOOK_AHEAD {
            self.advance(numbers + 1, header.sequence);
        }
        KeyLookup::Wrong
    }

    #[inline]
    fn at(&mut self, place: usize) -> &DrawnKey {
        while self.window.len() <= place {
            self.window.push_back(DrawnKey { value: self.stream.next_key(), user: 0 });
        }
        &self.window[place]
    }

    #[inline]
    fn advance(&mut self, keys: usize, sequence: u32) {
        self.last_sequence = self.last_sequence.max(sequence);
        self.next += keys;
        while self.next > REACH {
            self.window.pop_front();
            self.next -= 1;
        }
    }
}
