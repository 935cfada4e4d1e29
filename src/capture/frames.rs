//! A capture or log as numbered frames with times that never fall, read one buffer at a time.

use std::io;
use std::net::SocketAddr;

use chrono::{DateTime, Utc};

use super::buffer::{ReadBuffer, describe_cut};
use super::clock::ClockFault;
use super::discover::open_one;
use super::failure::{is_cut, is_damage};
use super::input::Input;
use super::logs::{self, LogParser};
use super::pcap::{PcapParser, starts_a_capture};
use super::{Error, Progress, Source};
use crate::types::{Direction, SessionId, Time};

/// A file that is shorter than this may still grow into a form that is known.
const ENOUGH_TO_RECOGNIZE: usize = 128;

/// One frame of a capture, or one datagram of a log.
pub(crate) struct CapturedFrame<'a> {
    pub(crate) number: u32,
    pub(crate) time: Time,
    pub(super) layer: Layer<'a>,
    pub(super) data: &'a [u8],
}

/// What a frame's data starts with.
#[derive(Clone, Copy)]
pub(super) enum Layer<'a> {
    /// The header of a link layer, by its number in tcpdump.org's list.
    Link(u16),
    /// A UDP payload, which went between these addresses.
    Payload { source: &'a SocketAddr, target: &'a SocketAddr },
}

/// An entry of a log of whole messages. It counts as a frame, and came in no packet.
#[derive(Clone, Copy)]
pub(crate) struct LoggedMessage<'a> {
    pub(crate) time: Time,
    pub(crate) session: SessionId,
    pub(crate) direction: Direction,
    pub(crate) bytes: &'a [u8],
}

pub(crate) enum CaptureItem<'a> {
    Frame(CapturedFrame<'a>),
    Message(LoggedMessage<'a>),
    /// A pcapng comment on the frame just given, or on the file if there has been none.
    Comment(String),
    /// The frame just given has a timestamp that cannot be right.
    ClockFault(ClockFault),
    /// Bytes that cannot be read were passed over.
    Damage(String),
    /// The file ends in the middle of something.
    Cut(String),
}

pub(crate) struct FrameReader {
    input: Input,
    buffer: ReadBuffer,
    parser: FormatParser,
    /// The damage that ended the input early.
    failure: Option<io::Error>,
}

enum FormatParser {
    /// Too little has been read to tell the file's form. A file that is followed can be empty when it is opened.
    Undecided,
    Pcap(PcapParser),
    Log(Box<LogParser>),
}

impl FrameReader {
    pub(crate) fn open(source: &Source) -> Result<Self, Error> {
        Ok(Self {
            input: open_one(source)?,
            buffer: ReadBuffer::default(),
            parser: FormatParser::Undecided,
            failure: None,
        })
    }

    /// Reads one more buffer. Returns false if no more bytes are there now.
    pub(crate) fn fill(&mut self) -> Result<bool, Error> {
        if let FormatParser::Pcap(pcap) = &mut self.parser
            && let Some(cause) = pcap.give_up_search(&mut self.buffer)
        {
            self.failure = Some(io::Error::other(cause));
        }
        if self.failure.is_some() {
            self.buffer.is_drained = true;
            return Ok(false);
        }
        match self.buffer.fill(&mut self.input) {
            Err(error) if !is_damage(&error) => return Err(Error::unreadable(self.source(), error)),
            result => self.failure = result.err(),
        }
        if let FormatParser::Undecided = self.parser {
            self.parser = self.choose_parser()?;
        }
        if self.buffer.is_drained && self.input.has_shrunk() {
            return Err(Error::Shrank { file: self.source().to_string() });
        }
        Ok(!self.buffer.is_drained)
    }

    fn choose_parser(&self) -> Result<FormatParser, Error> {
        let head = self.buffer.unparsed();
        if head.len() >= 4 && starts_a_capture(head) {
            Ok(FormatParser::Pcap(PcapParser::default()))
        } else if let Some(log) = LogParser::for_head(head, self.source().is_pipe()) {
            Ok(FormatParser::Log(Box::new(log)))
        } else if head.len() >= if self.buffer.is_drained { ENOUGH_TO_RECOGNIZE } else { logs::HEAD } {
            Err(Error::NotACapture { file: self.source().to_string() })
        } else {
            Ok(FormatParser::Undecided)
        }
    }

    /// The next item of the bytes read so far.
    #[inline]
    pub(crate) fn next(&mut self) -> Option<CaptureItem<'_>> {
        match &mut self.parser {
            FormatParser::Pcap(pcap) => pcap.next(&mut self.buffer),
            FormatParser::Log(log) => log.next(&mut self.buffer),
            FormatParser::Undecided => None,
        }
    }

    /// What is wrong with the file's end. It is an error if there was no frame before it.
    pub(crate) fn finish(&mut self) -> Result<Option<CaptureItem<'static>>, Error> {
        let file = self.source().to_string();
        let ending = match &mut self.parser {
            FormatParser::Pcap(pcap) => pcap.finish(&mut self.buffer),
            FormatParser::Log(log) => log.finish(&mut self.buffer),
            FormatParser::Undecided => match self.buffer.take_all() {
                [] => None,
                head if starts_a_capture(head) || self.failure.is_some() => {
                    Some(CaptureItem::Cut(describe_cut(head.len())))
                }
                _ => return Err(Error::NotACapture { file }),
            },
        };
        let ending = match (self.failure.take(), ending) {
            (Some(error), _) if !is_cut(&error) => Some(CaptureItem::Damage(format!("Reading stopped: {error}."))),
            (_, Some(CaptureItem::Damage(text))) => Some(CaptureItem::Damage(text)),
            (Some(_), _) => Some(CaptureItem::Cut("The compressed file is cut short: the rest is missing.".into())),
            (None, ending) => ending,
        };
        match ending {
            _ if self.has_frames() => Ok(ending),
            Some(CaptureItem::Damage(cause) | CaptureItem::Cut(cause)) => Err(Error::unreadable(file, cause)),
            _ if self.buffer.position() == 0 => Err(Error::Empty { file }),
            _ => Err(Error::HeaderOnly { file }),
        }
    }

    fn has_frames(&self) -> bool {
        match &self.parser {
            FormatParser::Pcap(pcap) => pcap.frames > 0,
            FormatParser::Log(log) => log.frames > 0,
            FormatParser::Undecided => false,
        }
    }

    pub(crate) fn source(&self) -> &Source {
        &self.input.source
    }

    pub(crate) fn progress(&self) -> Progress {
        self.input.progress()
    }

    /// The wall-clock time at time zero, once the first frame is read.
    pub(crate) fn start_time(&self) -> Option<DateTime<Utc>> {
        let start = match &self.parser {
            FormatParser::Pcap(pcap) => pcap.clock.origin,
            FormatParser::Log(log) => log.start,
            FormatParser::Undecided => None,
        };
        start.map(|stamp| DateTime::from_timestamp_nanos(stamp.0))
    }
}
