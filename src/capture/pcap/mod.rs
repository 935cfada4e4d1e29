//! The frames of a pcap or pcapng file, and the search for the next record after damage.

mod classic;
mod pcapng;
mod records;

pub(super) use records::starts_a_capture;

use self::records::{Format, Parsed, RawFrame};
use super::buffer::{DamagedStretch, ReadBuffer};
use super::clock::Clock;
use super::frames::{CaptureItem, CapturedFrame, Layer};
use crate::types::Time;

/// How far past damage the next record is sought.
const MAX_DAMAGE: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct PcapParser {
    format: Format,
    /// The damage through which a record is being sought.
    damage: Option<DamagedStretch>,
    /// Items that follow the current frame, last first.
    queued: Vec<CaptureItem<'static>>,
    /// How many frames have been given.
    pub(super) frames: u32,
    pub(super) clock: Clock,
}

impl PcapParser {
    #[inline]
    pub(super) fn next<'a>(&mut self, buffer: &'a mut ReadBuffer) -> Option<CaptureItem<'a>> {
        loop {
            if let Some(item) = self.queued.pop() {
                return Some(item);
            }
            if self.damage.is_some() {
                return self.pass_damage(buffer);
            }
            let mut comments = Vec::new();
            match self.format.parse(buffer.unparsed(), &mut comments) {
                Parsed::Incomplete if self.is_false_length(buffer) => {
                    self.begin_damage(buffer, "a record claims more bytes than the file has".into());
                }
                Parsed::Incomplete => return None,
                Parsed::Damaged(cause) => self.begin_damage(buffer, cause),
                Parsed::Record { length, frame } => {
                    let mut clock_fault = None;
                    if let Some(stamp) = frame.as_ref().and_then(|frame| frame.stamp) {
                        let next = if self.clock.doubts(stamp) { self.stamp_after(buffer, length)? } else { None };
                        clock_fault = self.clock.advance(stamp, next);
                    }
                    if !comments.is_empty() {
                        self.queued.extend(comments.into_iter().rev().map(CaptureItem::Comment));
                    }
                    if let Some(clock_fault) = clock_fault {
                        self.queued.push(CaptureItem::ClockFault(clock_fault));
                    }
                    if let Some(RawFrame { link, data, .. }) = frame {
                        self.frames = self.frames.saturating_add(1);
                        return Some(CaptureItem::Frame(CapturedFrame {
                            number: self.frames,
                            time: self.clock.time,
                            layer: Layer::Link(link),
                            data: &buffer.take(length)[data],
                        }));
                    }
                    buffer.take(length);
                }
            }
        }
    }

    /// The timestamp, if any, of the record after one of `length` bytes. `None` if it takes more bytes to tell.
    fn stamp_after(&self, buffer: &ReadBuffer, length: usize) -> Option<Option<Time>> {
        match buffer.unparsed()[length..].first_chunk() {
            Some(head) => Some(self.format.stamp_of(head)),
            None if buffer.is_drained => Some(None),
            None => None,
        }
    }

    /// Whether a file that seems to end before its first frame has records in what is left.
    fn is_false_length(&self, buffer: &ReadBuffer) -> bool {
        let has_record = |rest| self.format.find_record(rest, true).1;
        self.frames == 0 && buffer.is_drained && buffer.unparsed().get(1..).is_some_and(has_record)
    }

    #[cold]
    fn begin_damage(&mut self, buffer: &mut ReadBuffer, cause: String) {
        self.damage = Some(DamagedStretch { start: buffer.position(), cause });
        self.format.note_damage(buffer.unparsed(), self.frames == 0);
        buffer.take(1);
    }

    /// Seeks the next record, and reports the damage once that is found.
    #[cold]
    fn pass_damage(&mut self, buffer: &mut ReadBuffer) -> Option<CaptureItem<'static>> {
        let (length, is_found) = self.format.find_record(buffer.unparsed(), buffer.is_drained);
        buffer.take(length);
        self.damage.take_if(|_| is_found).map(|damage| CaptureItem::Damage(damage.describe(buffer)))
    }

    /// Why reading must stop, if the search for a record has gone past its limit.
    pub(super) fn give_up_search(&mut self, buffer: &mut ReadBuffer) -> Option<String> {
        let DamagedStretch { start, cause } = self.damage.take_if(|it| buffer.position() - it.start > MAX_DAMAGE)?;
        buffer.take_all();
        Some(format!("at byte {start} {cause}, and no record follows within the limit of {} MB", MAX_DAMAGE >> 20))
    }

    /// What is wrong with the bytes that are left.
    pub(super) fn finish(&mut self, buffer: &mut ReadBuffer) -> Option<CaptureItem<'static>> {
        buffer.finish_records(self.damage.take())
    }
}
