//! The records of a classic pcap file. They have no mark of their own, so damage is known by implausible values.

use pcap_parser::PcapHeader;

use super::records::{MAX_FRAME, NANOS, Parsed, RawFrame, too_long, word};
use crate::types::Time;

const DAY: u32 = 86_400;

pub(super) struct Pcap {
    magic: u32,
    big_endian: bool,
    record_header_size: usize,
    /// Nanoseconds in one unit of a timestamp's fraction.
    tick: i64,
    link: u16,
    /// The seconds of the last record, sound or not.
    last_seconds: u32,
    /// The seconds of the last sound record. The bytes after a false length can look like a record with any time.
    trusted_seconds: Option<u32>,
    /// Whether two records in a row have agreed on the time.
    is_time_confirmed: bool,
}

pub(super) struct RecordHeader {
    seconds: u32,
    fraction: u32,
    /// How many bytes were recorded.
    size: u32,
    /// How many bytes were sent.
    original_size: u32,
}

impl Pcap {
    pub(super) fn new(magic: u32, header: &PcapHeader) -> Self {
        Self {
            magic,
            big_endian: header.is_bigendian(),
            record_header_size: if header.is_modified_format() { 24 } else { 16 },
            tick: if header.is_nanosecond_precision() { 1 } else { 1000 },
            // The upper half describes the frame check sequence.
            link: header.network.0 as u16,
            last_seconds: 0,
            trusted_seconds: None,
            is_time_confirmed: false,
        }
    }

    /// Files joined with `cat` have a header in the middle.
    #[inline]
    pub(super) fn starts_again(&self, bytes: &[u8]) -> bool {
        bytes.len() >= 4 && word(bytes, 0, false) == self.magic
    }

    #[inline(always)]
    pub(super) fn record_header(&self, head: &[u8]) -> RecordHeader {
        let word_at = |at| word(head, at, self.big_endian);
        RecordHeader { seconds: word_at(0), fraction: word_at(4), size: word_at(8), original_size: word_at(12) }
    }

    #[inline]
    pub(super) fn record(&mut self, bytes: &[u8]) -> Parsed {
        let Some(head) = bytes.first_chunk::<16>() else { return Parsed::Incomplete };
        let header = self.record_header(head);
        if header.size as usize > MAX_FRAME {
            return too_long(header.size as usize, MAX_FRAME);
        }
        let is_sound = self.is_sound(&header);
        if !is_sound && let Some(cause) = self.fault(bytes) {
            return Parsed::Damaged(cause.into());
        }
        let length = self.record_header_size + header.size as usize;
        if bytes.len() < length {
            return Parsed::Incomplete;
        }
        let last = std::mem::replace(&mut self.last_seconds, header.seconds);
        if is_sound && (self.trusted_seconds.is_none() || last.abs_diff(header.seconds) < DAY) {
            self.is_time_confirmed = self.trusted_seconds.replace(header.seconds).is_some();
        }
        let data = self.record_header_size..length;
        Parsed::Record { length, frame: Some(RawFrame { stamp: Some(self.stamp(&header)), link: self.link, data }) }
    }

    /// Why a record that is not sound must be damage. Some recorders write odd lengths, so it takes a second sign.
    #[cold]
    fn fault(&self, bytes: &[u8]) -> Option<&'static str> {
        let RecordHeader { seconds, size, original_size, .. } = self.record_header(bytes);
        let body = bytes.get(self.record_header_size..).unwrap_or_default();
        let body = &body[..body.len().min(size as usize)];
        if bytes[..16] == [0; 16] {
            // A recorder that crashed can leave space that it never wrote to.
            Some("there are zeros where a record should be")
        } else if !self.is_near(seconds) {
            Some("a record has an impossible time")
        } else {
            let next = body.get(original_size as usize..)?.get(..16).filter(|_| original_size > 0)?;
            let next = self.record_header(next);
            (self.is_sound(&next) && self.is_near(next.seconds))
                .then_some("a record's length runs into the next record")
        }
    }

    #[inline]
    pub(super) fn stamp(&self, header: &RecordHeader) -> Time {
        Time(i64::from(header.seconds) * NANOS as i64 + i64::from(header.fraction) * self.tick)
    }

    fn is_near(&self, seconds: u32) -> bool {
        self.trusted_seconds.is_none_or(|trusted| trusted.abs_diff(seconds) < DAY)
    }

    /// `None` if it takes more bytes to tell.
    pub(super) fn starts_a_record(&self, bytes: &[u8], is_at_end: bool) -> Option<bool> {
        let header = self.record_header(bytes);
        if !self.is_sound(&header) {
            return Some(false);
        }
        let is_near = self.trusted_seconds.is_some() && self.is_near(header.seconds);
        if is_near || self.is_time_confirmed {
            return Some(is_near);
        }
        // Without a time to compare with, many bytes look like a header. A real one is followed by another, or by
        // the end of the file.
        let rest = bytes.get(self.record_header_size + header.size as usize..)?;
        let Some(next) = rest.get(..16) else { return is_at_end.then_some(true) };
        let next = self.record_header(next);
        Some(self.is_sound(&next) && next.seconds.abs_diff(header.seconds) < DAY)
    }

    #[inline]
    fn is_sound(&self, header: &RecordHeader) -> bool {
        (20..=header.original_size).contains(&header.size)
            && header.original_size as usize <= MAX_FRAME
            && i64::from(header.fraction) * self.tick < NANOS as i64
    }
}
