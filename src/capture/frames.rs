//! A capture as numbered frames with times that never fall, read one buffer at a time.

use std::io::{self, Read};

use chrono::{DateTime, Utc};

use super::clock::{Clock, Misstamp};
use super::discover::open_one;
use super::failure::{is_cut, is_damage};
use super::input::Input;
use super::records::{Format, RawFrame, RecordRead, starts_a_capture};
use super::{Error, Progress, Source};
use crate::types::Time;

/// Small enough to stay in the processor's cache.
const CHUNK: usize = 128 << 10;
/// How far past damage the next record is sought.
const MAX_DAMAGE: u64 = 16 << 20;

/// One link-layer frame.
pub(crate) struct Frame<'a> {
    pub(crate) number: u32,
    pub(crate) time: Time,
    pub(super) link: u16,
    pub(super) data: &'a [u8],
}

pub(crate) enum Item<'a> {
    Frame(Frame<'a>),
    /// A pcapng comment on the frame just given, or on the file if there has been none.
    Comment(String),
    /// The frame just given has a timestamp that cannot be right.
    Misstamp(Misstamp),
    /// Bytes that cannot be read were passed over.
    Damage(String),
    /// The file ends in the middle of something.
    Cut(String),
}

pub(crate) struct Frames {
    input: Input,
    buffer: Vec<u8>,
    /// `buffer[start..end]` is read and not yet parsed.
    start: usize,
    end: usize,
    /// Where `buffer[0]` lies in the file.
    offset: u64,
    format: Format,
    /// The offset and cause of the damage through which a record is being sought.
    damage: Option<(u64, String)>,
    /// What ended the input early.
    failure: Option<io::Error>,
    /// Items that follow the current frame, last first.
    queued: Vec<Item<'static>>,
    count: u32,
    clock: Clock,
    /// Whether the last read found no more bytes.
    is_drained: bool,
}

impl Frames {
    pub(crate) fn open(source: &Source) -> Result<Self, Error> {
        Ok(Self {
            input: open_one(source)?,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            offset: 0,
            format: Format::default(),
            damage: None,
            failure: None,
            queued: Vec::new(),
            count: 0,
            clock: Clock::default(),
            is_drained: false,
        })
    }

    /// Reads one more buffer. Returns false if no more bytes are there now.
    pub(crate) fn fill(&mut self) -> Result<bool, Error> {
        if let Some((from, cause)) = self.damage.take_if(|damage| self.offset.saturating_sub(damage.0) > MAX_DAMAGE) {
            let limit = MAX_DAMAGE >> 20;
            let text = format!("at byte {from} {cause}, and no record follows within the limit of {limit} MB");
            self.failure = Some(io::Error::other(text));
            self.start = self.end;
        }
        if self.failure.is_some() {
            self.is_drained = true;
            return Ok(false);
        }
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.offset += self.start as u64;
            (self.start, self.end) = (0, self.end - self.start);
        }
        self.buffer.resize(self.buffer.len().max(self.end + CHUNK), 0);
        let count = match self.input.read(&mut self.buffer[self.end..][..CHUNK]) {
            Ok(count) => count,
            Err(error) if !is_damage(&error) => return Err(Error::unreadable(self.source(), error)),
            Err(error) => {
                self.failure = Some(error);
                0
            }
        };
        self.end += count;
        self.is_drained = count == 0;
        let file = || self.source().to_string();
        if self.offset == 0 && !starts_a_capture(&self.buffer[..self.end]) {
            return Err(Error::NotACapture { file: file() });
        }
        if count == 0 && self.input.has_shrunk() {
            return Err(Error::Shrank { file: file() });
        }
        Ok(count > 0)
    }

    /// The next item of the bytes read so far.
    #[inline]
    pub(crate) fn next(&mut self) -> Option<Item<'_>> {
        loop {
            if let Some(item) = self.queued.pop() {
                return Some(item);
            }
            if self.damage.is_some() {
                let (length, found) = self.format.find_record(&self.buffer[self.start..self.end], self.is_drained);
                self.start += length;
                return if found { self.end_damage().map(Item::Damage) } else { None };
            }
            let (at, mut comments) = (self.start, Vec::new());
            match self.format.parse(&self.buffer[at..self.end], &mut comments) {
                RecordRead::Incomplete if self.is_false_length() => {
                    self.begin_damage("a record claims more bytes than the file has".into());
                }
                RecordRead::Incomplete => return None,
                RecordRead::Damaged(cause) => self.begin_damage(cause),
                RecordRead::Record { length, frame } => {
                    let stamp = frame.as_ref().and_then(|frame| frame.stamp);
                    let misstamp = stamp.map_or(Some(None), |stamp| self.keep_time(stamp, at + length))?;
                    self.start += length;
                    if !comments.is_empty() {
                        self.queued.extend(comments.into_iter().rev().map(Item::Comment));
                    }
                    if let Some(misstamp) = misstamp {
                        self.queued.push(Item::Misstamp(misstamp));
                    }
                    if let Some(RawFrame { link, data, .. }) = frame {
                        self.count = self.count.saturating_add(1);
                        let data = &self.buffer[at..][data];
                        return Some(Item::Frame(Frame { number: self.count, time: self.clock.time, link, data }));
                    }
                }
            }
        }
    }

    /// Sets the time by the stamp of the frame that ends at `end`. `None` if that must wait for more bytes.
    #[inline]
    fn keep_time(&mut self, stamp: Time, end: usize) -> Option<Option<Misstamp>> {
        let mut next = None;
        if self.clock.doubts(stamp) {
            match self.buffer[end..self.end].first_chunk() {
                Some(head) => next = self.format.stamp_of(head),
                None if self.is_drained => {}
                None => return None,
            }
        }
        Some(self.clock.advance(stamp, next))
    }

    /// Whether a file that seems to end before its first frame has records in what is left.
    fn is_false_length(&self) -> bool {
        let rest = self.buffer.get(self.start + 1..self.end);
        self.count == 0 && self.is_drained && rest.is_some_and(|rest| self.format.find_record(rest, true).1)
    }

    #[cold]
    fn begin_damage(&mut self, cause: String) {
        self.damage = Some((self.offset + self.start as u64, cause));
        self.format.note_damage(&self.buffer[self.start..self.end], self.count == 0);
        self.start += 1;
    }

    fn end_damage(&mut self) -> Option<String> {
        let (from, cause) = self.damage.take()?;
        let length = self.offset + self.start as u64 - from;
        Some(format!("At byte {from} of the file {cause}; {length} bytes were passed over."))
    }

    /// What is wrong with the file's end. It is an error if there was no frame before it.
    pub(crate) fn finish(&mut self) -> Result<Option<Item<'static>>, Error> {
        let (left, file) = (self.end - self.start, self.source().to_string());
        self.start = self.end;
        let ending = match (self.failure.take(), self.end_damage()) {
            (Some(error), _) if !is_cut(&error) => Some(Item::Damage(format!("Reading stopped: {error}."))),
            (_, Some(damage)) => Some(Item::Damage(damage)),
            (Some(_), None) => Some(Item::Cut("The compressed file is cut short: the rest is missing.".into())),
            (None, None) if left > 0 => Some(Item::Cut(format!(
                "The file is cut short: it ends in the middle of a record, {left} bytes after its start."
            ))),
            (None, None) => None,
        };
        match ending {
            _ if self.count > 0 => Ok(ending),
            Some(Item::Damage(cause) | Item::Cut(cause)) => Err(Error::unreadable(file, cause)),
            _ if self.offset == 0 && self.end == 0 => Err(Error::Empty { file }),
            _ => Err(Error::HeaderOnly { file }),
        }
    }

    pub(crate) fn source(&self) -> &Source {
        &self.input.source
    }

    pub(crate) fn progress(&self) -> Progress {
        self.input.progress()
    }

    /// The wall-clock time of the first frame.
    pub(crate) fn start_time(&self) -> Option<DateTime<Utc>> {
        self.clock.first.map(|stamp| DateTime::from_timestamp_nanos(stamp.0))
    }
}
