//! Reads a capture through to a sink, one buffer at a time.

use std::cmp::Reverse;

use chrono::{DateTime, Utc};

use super::kinds::{self, Moment};
use super::ration::{Ration, Rationed};
use super::tracker::Tracker;
use super::{CaptureSummary, SessionSummary, Sink};
use crate::capture::{Datagram, Error, Frames, Item, Misstamp, Network, Progress, Skip, Source};
use crate::types::{Finding, Time, counted};

const MAX_SESSIONS: usize = 100_000;
/// Frames from several interfaces or processors are often this much out of order.
const JITTER: Time = Time(1_000_000);

/// Reads a whole capture.
#[cfg(any(test, fuzzing, feature = "bench"))]
pub(crate) fn read(source: &Source, sink: &mut impl Sink) -> Result<CaptureSummary, Error> {
    let mut reader = Reader::open(source)?;
    while reader.pump(sink)? {}
    reader.finish(sink)
}

/// An open capture.
pub(crate) struct Reader {
    pub(super) frames: Frames,
    pub(super) network: Network,
    pub(super) pipeline: Pipeline,
    pub(super) ration: Ration,
}

#[derive(Default)]
pub(super) struct Pipeline {
    tracker: Tracker,
    /// The latest frame.
    now: Moment,
}

impl Reader {
    pub(crate) fn open(source: &Source) -> Result<Self, Error> {
        let (network, pipeline, ration) = Default::default();
        Ok(Self { frames: Frames::open(source)?, network, pipeline, ration })
    }

    /// Handles one buffer, and returns false if no more bytes are there now.
    ///
    /// A later call goes on with a file that has grown, wherever it ended before.
    pub(crate) fn pump(&mut self, sink: &mut impl Sink) -> Result<bool, Error> {
        let (more, sink) = (self.frames.fill()?, &mut Rationed { sink, ration: &mut self.ration });
        while let Some(item) = self.frames.next() {
            self.pipeline.handle(item, &mut self.network, sink);
        }
        self.pipeline.check_limits(self.source()).map(|()| more)
    }

    /// Takes the capture to end here, and reports what was cut off or never came.
    pub(crate) fn finish(mut self, sink: &mut impl Sink) -> Result<CaptureSummary, Error> {
        let sink = &mut Rationed { sink, ration: &mut self.ration };
        if let Some(item) = self.frames.finish()? {
            self.pipeline.handle(item, &mut self.network, sink);
        }
        let Pipeline { mut tracker, now } = self.pipeline;
        tracker.finish(sink);
        for session in tracker.sessions.iter().filter(|session| session.asherons_call_2) {
            *tracker.skipped.entry(Skip::AsheronsCall2).or_default() += session.packets + session.damaged;
        }
        let mut skipped = Vec::from_iter(tracker.skipped);
        skipped.sort_by_key(|&(_, count)| Reverse(count));
        let start = self.frames.start_time().unwrap_or_default();
        let summary =
            CaptureSummary { start, duration: now.time, frames: now.frame, skipped, sessions: tracker.sessions };
        if summary.total(|session| session.packets) == 0 {
            let contents = format!("{}: {}", counted(summary.frames, "frame"), summary.describe_skipped());
            return Err(Error::NoTraffic { file: self.frames.source().to_string(), contents });
        }
        Ok(summary)
    }

    /// What is being read: the member, if an archive of one capture was opened.
    pub(crate) fn source(&self) -> &Source {
        self.frames.source()
    }

    pub(crate) fn progress(&self) -> Progress {
        self.frames.progress()
    }

    /// The wall-clock time of the first frame, once that is read.
    pub(crate) fn start_time(&self) -> Option<DateTime<Utc>> {
        self.frames.start_time()
    }

    /// The sessions so far.
    pub(crate) fn sessions(&self) -> &[SessionSummary] {
        &self.pipeline.tracker.sessions
    }
}

impl Pipeline {
    #[inline]
    fn handle(&mut self, item: Item<'_>, network: &mut Network, sink: &mut impl Sink) {
        match item {
            Item::Frame(frame) => {
                self.frame(frame.number, frame.time, network.datagram(&frame).as_ref().map_err(|why| *why), sink)
            }
            other => self.remark(other, sink),
        }
    }

    #[inline]
    pub(super) fn frame(
        &mut self,
        number: u32,
        time: Time,
        content: Result<&Datagram<'_>, Skip>,
        sink: &mut impl Sink,
    ) {
        self.now = Moment { frame: number, time, session: None };
        sink.frame(number, time);
        match content {
            Ok(datagram) => self.tracker.datagram(datagram, sink),
            Err(why) => self.tracker.skip(why),
        }
    }

    pub(super) fn check_limits(&self, source: &Source) -> Result<(), Error> {
        let refusal = || Error::unreadable(source, format!("it is past the limit of {MAX_SESSIONS} sessions"));
        if self.tracker.sessions.len() > MAX_SESSIONS { Err(refusal()) } else { Ok(()) }
    }

    /// Takes any item but a frame.
    pub(super) fn remark(&mut self, item: Item<'_>, sink: &mut impl Sink) {
        match item {
            Item::Frame(_) => {}
            Item::Comment(text) => sink.comment(self.now.frame, self.now.time, &text),
            Item::Misstamp(Misstamp::Behind(by) | Misstamp::FarBehind(by)) if by < JITTER => {}
            Item::Misstamp(misstamp) => sink.finding(self.misstamped(misstamp)),
            Item::Damage(text) => sink.finding(kinds::DAMAGED_FILE.at(self.last_frame(), text)),
            Item::Cut(text) => sink.finding(kinds::CUT_FILE.at(self.last_frame(), text)),
        }
    }

    fn misstamped(&self, misstamp: Misstamp) -> Finding {
        let fell =
            |by, then| kinds::CLOCK_FELL.at(self.now, format!("The capture's clock goes back by {by} s; {then}."));
        match misstamp {
            Misstamp::Behind(by) => fell(by, "times stand still until it catches up"),
            Misstamp::FarBehind(by) => fell(by, "times go on from where they were"),
            Misstamp::Stray(by) => {
                let text = format!("The frame alone is stamped {by} s ahead; it is given the time of the one before.");
                kinds::STRAY_TIME.at(self.now, text)
            }
        }
    }

    fn last_frame(&self) -> Moment {
        Moment { frame: self.now.frame.max(1), ..self.now }
    }
}
