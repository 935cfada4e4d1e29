//! One pass over many captures: threads read them, a pool decodes their messages, and results come out in order.
//!
//! Reading one capture is sequential. Decoding need not be, so it goes to the pool in parcels, and a single
//! large capture uses every core too.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};

use chrono::{DateTime, Utc};

use super::progress::{conclude, with_progress};
use super::warnings::Warnings;
use crate::analysis::{Filter, StreamMatcher};
use crate::capture::{Batch, Error, Outbox, Progress, Source, cores};
use crate::cli::options::SessionOption;
use crate::transport::{CaptureSummary, Reader, Sink};
use crate::types::{Finding, MessageHeader};

/// Smaller parcels lose time to waking threads, and larger ones outgrow a core's cache.
const PARCEL_BYTES: usize = 250 << 10;
const MAX_IN_FLIGHT: usize = 12;
/// Enough waiting parcels to keep a thread of the pool busy while the feeding thread decodes one.
const JOBS_A_HELPER: usize = 3;
/// A pipe that gives less than this at once is a live capture, whose messages should show as they come.
const TRICKLE: u64 = 4096;

/// Consecutive messages of one capture.
pub(super) struct Parcel {
    pub(super) source: Source,
    /// The wall clock at the capture's first frame.
    pub(super) start: DateTime<Utc>,
    /// Each with the end of its bytes.
    headers: Vec<(MessageHeader, usize)>,
    bytes: Vec<u8>,
    warnings: Warnings,
    then: Then,
}

/// What follows a parcel.
enum Then {
    More,
    Pause,
    /// The capture's end, with no summary if it ended in an error.
    End(Option<CaptureSummary>),
}

impl Parcel {
    fn new(source: &Source) -> Self {
        let (start, headers, bytes, warnings) = Default::default();
        Self { source: source.clone(), start, headers, bytes, warnings, then: Then::More }
    }

    pub(super) fn messages(&self) -> impl Iterator<Item = (&MessageHeader, &[u8])> {
        let mut start = 0;
        self.headers.iter().map(move |(header, end)| (header, &self.bytes[std::mem::replace(&mut start, *end)..*end]))
    }

    fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.headers[..])
    }
}

/// A capture that has ended.
pub(super) struct Ended<'a> {
    pub(super) source: &'a Source,
    /// None if it ended in an error.
    pub(super) summary: Option<&'a CaptureSummary>,
    pub(super) warnings: &'a Warnings,
}

/// Tells the warnings of each capture as it ends, and the bad files after the last.
///
/// `decode` runs on the pool, over the messages of the session that match the filter. `take` gets its results in
/// order, with the summary at each capture's last.
pub(super) fn scan<R: Send>(
    batch: &Batch,
    session: &SessionOption,
    filter: Option<&Filter>,
    decode: impl Fn(&Parcel, &mut Warnings) -> R + Sync,
    mut take: impl FnMut(R, Option<Ended<'_>>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (mut warnings, mut most_sessions) = (Warnings::default(), 0);
    let mut deliver = |(result, parcel): (R, Parcel)| {
        warnings.merge(parcel.warnings);
        let Then::End(summary) = parcel.then else { return take(result, None) };
        let (source, warnings) = (&parcel.source, std::mem::take(&mut warnings));
        most_sessions = most_sessions.max(summary.as_ref().map_or(0, |summary| summary.sessions.len()));
        take(result, Some(Ended { source, summary: summary.as_ref(), warnings: &warnings }))?;
        warnings.tell(source);
        Ok(())
    };
    // A filter leaves little to decode, so then even a second core is spare.
    let has_spare_core = batch.sources().count() == 1 && cores() > 1 + usize::from(filter.is_none());
    let read = |source: &Source, outbox: &Outbox<'_, Parcel>| pack(source, outbox, session, filter, has_spare_core);
    let tally = with_progress(batch, |bar| {
        in_order_on_pool(
            decode,
            |done| bar.suspend(|| deliver(done)),
            |submit| batch.run(read, |_, parcel| submit(parcel)),
        )
    })?;
    conclude(tally)?;
    session.check(most_sessions)
}

/// Runs `feed`. Each parcel that it submits is decoded on the pool, and delivered on this thread in order.
///
/// The pool leaves a core to the reader, which sets the pace. When the pool falls behind, this thread decodes too.
fn in_order_on_pool<R: Send, T>(
    decode: impl Fn(&Parcel, &mut Warnings) -> R + Sync,
    mut deliver: impl FnMut((R, Parcel)) -> anyhow::Result<()>,
    feed: impl FnOnce(&mut dyn FnMut(Parcel) -> anyhow::Result<()>) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let room = (4 * cores()).min(MAX_IN_FLIGHT);
    let helpers = (cores() - 1).min(room);
    let mut in_flight = VecDeque::new();
    let mut drain = |in_flight: &mut VecDeque<Receiver<_>>, keep: usize| {
        in_flight.drain(..in_flight.len().saturating_sub(keep)).try_for_each(|result| deliver(result.recv()?))
    };
    let work = |(mut parcel, done): (Parcel, SyncSender<_>)| {
        let mut warnings = std::mem::take(&mut parcel.warnings);
        done.send((decode(&parcel, &mut warnings), Parcel { warnings, ..parcel })).ok();
    };
    let (jobs, waiting) = sync_channel(JOBS_A_HELPER * helpers);
    let waiting = Mutex::new(waiting);
    let next_job = || waiting.lock().ok()?.recv().ok();
    std::thread::scope(|scope| {
        // Owned here, so that the helpers end with the feed.
        let jobs = jobs;
        for _ in 0..helpers {
            scope.spawn(|| std::iter::from_fn(next_job).for_each(work));
        }
        let fed = feed(&mut |parcel| {
            let (keep, (done, result)) = (if matches!(parcel.then, Then::More) { room } else { 0 }, sync_channel(1));
            if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) = jobs.try_send((parcel, done)) {
                work(job);
            }
            in_flight.push_back(result);
            drain(&mut in_flight, keep)
        })?;
        drain(&mut in_flight, 0).map(|()| fed)
    })
}

/// Reads one capture into parcels.
fn pack(
    source: &Source,
    outbox: &Outbox<'_, Parcel>,
    session: &SessionOption,
    filter: Option<&Filter>,
    has_spare_core: bool,
) -> Result<(), Error> {
    let mut reader = Reader::open(source)?;
    let mut packer = Packer { parcel: Parcel::new(reader.source()), session, matcher: None };
    let (source, mut before, mut is_stopped) = (reader.source().clone(), 0, false);
    let mut between = |packer: &mut Packer<'_>, progress: Progress, start| {
        packer.start(start, filter);
        let is_live = progress.total.is_none() && progress.read - before < TRICKLE;
        before = progress.read;
        if is_live || packer.parcel.size() >= PARCEL_BYTES {
            let mut next = Parcel { start: packer.parcel.start, ..Parcel::new(&source) };
            next.headers.reserve(packer.parcel.headers.len() * 5 / 4);
            next.bytes.reserve(packer.parcel.bytes.len() * 5 / 4);
            let then = if is_live { Then::Pause } else { Then::More };
            outbox.send(Parcel { then, ..std::mem::replace(&mut packer.parcel, next) });
        }
        is_stopped = !outbox.advance(progress.read);
        !is_stopped
    };
    let outcome = match has_spare_core && reader.progress().total.is_some() {
        true => reader.pump_ahead(&mut packer, between),
        false => loop {
            let more = reader.pump(&mut packer);
            if !between(&mut packer, reader.progress(), reader.start_time()) || !matches!(more, Ok(true)) {
                break more.map(drop);
            }
        },
    };
    if is_stopped {
        return Ok(());
    }
    let summary = outcome.and_then(|()| reader.finish(&mut packer));
    outbox.send(Parcel { then: Then::End(summary.as_ref().ok().cloned()), ..packer.parcel });
    summary.map(drop)
}

struct Packer<'a> {
    parcel: Parcel,
    session: &'a SessionOption,
    matcher: Option<StreamMatcher>,
}

impl Packer<'_> {
    /// A filter needs the capture's wall clock, which is known only after the first messages have been packed.
    fn start(&mut self, start: Option<DateTime<Utc>>, filter: Option<&Filter>) {
        let Some(start) = start else { return };
        self.parcel.start = start;
        if let (None, Some(filter)) = (&self.matcher, filter) {
            self.matcher = Some(filter.stream(start));
            let (headers, bytes) = (std::mem::take(&mut self.parcel.headers), std::mem::take(&mut self.parcel.bytes));
            let early = Parcel { headers, bytes, ..Parcel::new(&self.parcel.source) };
            early.messages().for_each(|(header, bytes)| self.message(header, bytes));
        }
    }
}

impl Sink for Packer<'_> {
    #[inline]
    fn message(&mut self, header: &MessageHeader, bytes: &[u8]) {
        if self.session.includes(header.session) && self.matcher.as_mut().is_none_or(|it| it.matches(header, bytes)) {
            self.parcel.bytes.extend_from_slice(bytes);
            self.parcel.headers.push((*header, self.parcel.bytes.len()));
        }
    }

    fn finding(&mut self, finding: Finding) {
        self.parcel.warnings.finding(&finding);
    }
}
