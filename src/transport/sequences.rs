//! The packet numbers of one direction: which have come, which come twice, and which never do.

use std::collections::VecDeque;

use super::frame_place::FramePlace;
use super::packet::{Numbering, PacketHeader, flag};
use crate::types::Time;

/// How many of the latest packets can be recognised as copies.
const WINDOW: u32 = 1024;
/// Past this many open gaps, the oldest is given up.
const MAX_GAPS: usize = 256;
/// Packets are numbered from 2. If the first number seen is at most this, the numbering has just started.
pub(super) const FIRST_NUMBERS: u32 = 4;
/// A network does not delay a packet by this many places. One that seems so late was resent, or is a new count.
const OVERTAKEN: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NumberStatus {
    New,
    Duplicate,
    /// It has no messages, and only repeats a number.
    Unnumbered,
    /// Its number was used by a different packet, or lies far behind: the count has started again.
    Reused,
}

/// A run of numbers that have not come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gap {
    pub(super) first: u32,
    pub(super) last: u32,
    /// The packet after the gap.
    pub(super) noticed: FramePlace,
    /// The frame in which the receiver first asks for one of them.
    pub(super) request: Option<u32>,
    /// The frame in which the sender says that it will not send one of them again.
    pub(super) refusal: Option<u32>,
}

#[derive(Clone, Copy)]
struct NumberedPacket {
    sequence: u32,
    checksum: u32,
    /// False for a keyed acknowledgement or the like, which may only repeat the number of a packet that is yet to come.
    owns_number: bool,
}

#[derive(Default)]
pub(super) struct SequenceTracker {
    /// The first number that the capture could hold, and the highest that it does.
    span: Option<(u32, u32)>,
    /// In order of their numbers.
    gaps: VecDeque<Gap>,
    /// Recent packets, each at its number modulo the window.
    recent: Vec<NumberedPacket>,
    /// The highest number that the receiver says it has.
    pub(super) acknowledged: u32,
}

impl SequenceTracker {
    /// A handshake was seen, so the count starts at 2.
    pub(super) fn start(&mut self) {
        self.span.get_or_insert((2, 1));
    }

    pub(super) fn is_near(&self, sequence: u32) -> bool {
        self.span.is_none_or(|(_, highest)| highest.abs_diff(sequence) < WINDOW)
    }

    pub(super) fn is_ahead(&self, sequence: u32) -> bool {
        self.is_near(sequence) && self.span.is_some_and(|(_, highest)| sequence > highest)
    }

    #[inline]
    pub(super) fn classify(&self, header: &PacketHeader) -> NumberStatus {
        let sequence = header.sequence;
        let resent = header.has(flag::RETRANSMISSION);
        let Some((first, highest)) = self.span.filter(|span| sequence <= span.1) else { return NumberStatus::New };
        let is_unsure = header.numbering() == Numbering::Unsure;
        match self.recent.get((sequence % WINDOW) as usize).filter(|seen| seen.sequence == sequence) {
            Some(seen) if seen.checksum == header.checksum => NumberStatus::Duplicate,
            Some(seen) if !seen.owns_number && !is_unsure => NumberStatus::New,
            Some(_) if resent => NumberStatus::Duplicate,
            Some(_) if is_unsure || sequence == highest && !header.has(flag::FRAGMENTS) => NumberStatus::Unnumbered,
            Some(_) => NumberStatus::Reused,
            None if self.gap_of(sequence).is_some() => NumberStatus::New,
            None if is_unsure => NumberStatus::Unnumbered,
            None if sequence == 2 && first > 64 && !resent => NumberStatus::Reused,
            None if highest - sequence < WINDOW || resent && sequence < first => NumberStatus::New,
            None if resent => NumberStatus::Duplicate,
            None => NumberStatus::Reused,
        }
    }

    /// Whether a packet with one of the first numbers starts the count again. Right after a login, weaker evidence is enough.
    pub(super) fn is_restarted_by(&self, header: &PacketHeader, follows_login: bool) -> bool {
        let sequence = header.sequence;
        let Some((first, highest)) = self.span else { return false };
        if header.has(flag::RETRANSMISSION) || self.gap_of(sequence).is_some() {
            return false;
        }
        let is_reused = self.classify(header) == NumberStatus::Reused;
        if follows_login {
            is_reused || highest >= sequence + OVERTAKEN
        } else {
            is_reused && sequence == 2 && highest > FIRST_NUMBERS || first >= sequence + OVERTAKEN
        }
    }

    #[inline]
    pub(super) fn record(&mut self, header: &PacketHeader, noticed: FramePlace) {
        let sequence = header.sequence;
        let (_, highest) = self.span.get_or_insert((sequence, sequence));
        if sequence > *highest {
            if sequence - *highest > 1 {
                self.gaps.push_back(Gap {
                    first: *highest + 1,
                    last: sequence - 1,
                    noticed,
                    request: None,
                    refusal: None,
                });
            }
            *highest = sequence;
        } else if let Some(place) = self.gap_of(sequence) {
            self.fill(place, sequence);
        }
        let slot = (sequence % WINDOW) as usize;
        if self.recent.len() <= slot {
            self.recent.resize(slot + 1, NumberedPacket { sequence: 0, checksum: 0, owns_number: false });
        }
        self.recent[slot] =
            NumberedPacket { sequence, checksum: header.checksum, owns_number: header.numbering() == Numbering::Own };
    }

    fn gap_of(&self, sequence: u32) -> Option<usize> {
        let place = self.gaps.partition_point(|gap| gap.last < sequence);
        self.gaps.get(place).filter(|gap| gap.first <= sequence).map(|_| place)
    }

    fn fill(&mut self, place: usize, sequence: u32) {
        let Some(gap) = self.gaps.remove(place) else { return };
        if sequence < gap.last {
            self.gaps.insert(place, Gap { first: sequence + 1, ..gap });
        }
        if gap.first < sequence {
            self.gaps.insert(place, Gap { last: sequence - 1, ..gap });
        }
    }

    /// The gap that a number lies in.
    pub(super) fn gap_mut(&mut self, sequence: u32) -> Option<&mut Gap> {
        self.gap_of(sequence).map(|place| &mut self.gaps[place])
    }

    /// Whether the latest gap ends just before a number.
    #[inline]
    pub(super) fn is_gap_before(&self, sequence: u32) -> bool {
        self.gaps.back().is_some_and(|gap| gap.last + 1 == sequence)
    }

    /// The highest number so far, or 0.
    #[inline]
    pub(super) fn highest(&self) -> u32 {
        self.span.map_or(0, |(_, highest)| highest)
    }

    #[inline]
    pub(super) fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    #[inline]
    pub(super) fn is_crowded(&self) -> bool {
        self.gaps.len() > MAX_GAPS
    }

    /// The oldest gap, if it was noticed by `deadline` or there are too many.
    #[inline]
    pub(super) fn give_up(&mut self, deadline: Time) -> Option<Gap> {
        let crowded = self.is_crowded();
        self.gaps.pop_front_if(|gap| crowded || gap.noticed.time <= deadline)
    }
}
