//! Turns the datagrams between clients and the relay into the records of a pcap.

use std::io;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use lru::LruCache;

use super::destination::Destination;
use super::masking::Masker;
use super::monitor::Monitor;
use crate::capture::PcapWriter;
use crate::live::Notices;
use crate::protocol::{Schema, Secrets};
use crate::types::{Direction, Time, counted};

const MOST_PROVISIONAL_RECORDS: NonZeroUsize = NonZeroUsize::new(512).unwrap();

/// When and where a datagram passed.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub(super) time: Time,
    pub(super) client: SocketAddr,
    /// The relay's port that the client used.
    pub(super) relay: SocketAddr,
    pub(super) direction: Direction,
}

impl Passage {
    /// The source and the target.
    pub(super) fn ends(self) -> [SocketAddr; 2] {
        match self.direction {
            Direction::ToServer => [self.client, self.relay],
            Direction::ToClient => [self.relay, self.client],
        }
    }
}

/// A record that was masked before all of its messages had come.
struct ProvisionalRecord {
    offset: u64,
    passage: Passage,
    original: Vec<u8>,
    written: Vec<u8>,
}

pub(crate) struct Recording {
    /// `None` once writing has failed.
    file: Option<PcapFile>,
    /// A failure that has yet to be told.
    failure: Option<io::Error>,
    /// `None` if secrets are shown.
    masker: Option<Masker>,
    /// By frame.
    provisional: LruCache<u64, ProvisionalRecord>,
    monitor: Monitor,
    frames: u64,
    frames_written: u64,
}

impl Recording {
    /// `start` is the clock at time zero. The file's header is written at once, so that it can be followed.
    pub(crate) fn new(to: Box<dyn Destination>, start: DateTime<Utc>, schema: Arc<Schema>, secrets: Secrets) -> Self {
        let (file, failure) = match PcapFile::new(to, start) {
            Ok(file) => (Some(file), None),
            Err(error) => (None, Some(error)),
        };
        Self {
            file,
            failure,
            masker: (secrets == Secrets::Masked).then(|| Masker::new(schema.clone())),
            provisional: LruCache::new(MOST_PROVISIONAL_RECORDS),
            monitor: Monitor::new(schema),
            frames: 0,
            frames_written: 0,
        }
    }

    pub(super) fn push(&mut self, passage: Passage, payload: &[u8]) {
        self.frames += 1;
        self.monitor.push(passage, payload);
        if let Err(error) = self.write(passage, payload) {
            self.file = None;
            self.failure = Some(error);
        }
    }

    fn write(&mut self, passage: Passage, payload: &[u8]) -> io::Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        let masked = self.masker.as_mut().map(|it| it.mask(self.frames, passage.client, passage.direction, payload));
        let shown = masked.as_ref().map_or(payload, |masked| &masked.payload);
        let offset = file.append(passage, shown)?;
        self.frames_written += 1;
        let Some(masked) = masked else { return Ok(()) };
        if masked.is_provisional {
            let record = ProvisionalRecord { offset, passage, original: payload.to_vec(), written: masked.payload };
            self.provisional.put(self.frames, record);
        }
        masked.settles.into_iter().try_for_each(|frame| self.mask_again(frame))
    }

    fn mask_again(&mut self, frame: u64) -> io::Result<()> {
        let (Some(file), Some(masker)) = (&mut self.file, &mut self.masker) else { return Ok(()) };
        let Some(record) = self.provisional.pop(&frame) else { return Ok(()) };
        let masked = masker.mask(frame, record.passage.client, record.passage.direction, &record.original);
        if masked.payload != record.written {
            file.correct(record.offset, record.passage, &masked.payload)?;
        }
        if masked.is_provisional {
            self.provisional.put(frame, ProvisionalRecord { written: masked.payload, ..record });
        }
        Ok(())
    }

    /// Tells what has gone wrong since the last call. With `is_over`, also the packets that are still missing.
    pub(super) fn report(&mut self, notices: &mut Notices, is_over: bool) {
        if let Some(error) = self.failure.take() {
            let kept = counted(self.frames_written, "datagram");
            notices
                .error(format_args!("the recording cannot be written: {error}; it keeps {kept}, and relaying goes on"));
        }
        self.monitor.report(notices, is_over);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.frames == 0
    }

    pub(super) fn status(&self) -> String {
        let counts = format!("{}, {}", counted(self.frames, "datagram"), counted(self.monitor.messages, "message"));
        if self.file.is_some() { counts } else { format!("{counts}, no longer recording") }
    }
}

struct PcapFile {
    destination: Box<dyn Destination>,
    /// It holds one record at a time.
    encoder: PcapWriter<Vec<u8>>,
    length: u64,
}

impl PcapFile {
    fn new(mut destination: Box<dyn Destination>, start: DateTime<Utc>) -> io::Result<Self> {
        let mut encoder = PcapWriter::new(Vec::new(), start, false)?;
        destination.append(encoder.get_mut())?;
        Ok(Self { length: encoder.get_mut().len() as u64, destination, encoder })
    }

    fn encode(&mut self, passage: Passage, payload: &[u8]) -> io::Result<()> {
        let [source, target] = passage.ends();
        self.encoder.get_mut().clear();
        self.encoder.datagram(passage.time, source, target, payload)
    }

    /// Returns the record's offset.
    fn append(&mut self, passage: Passage, payload: &[u8]) -> io::Result<u64> {
        self.encode(passage, payload)?;
        self.destination.append(self.encoder.get_mut())?;
        let offset = self.length;
        self.length += self.encoder.get_mut().len() as u64;
        Ok(offset)
    }

    fn correct(&mut self, offset: u64, passage: Passage, payload: &[u8]) -> io::Result<()> {
        self.encode(passage, payload)?;
        self.destination.correct(offset, self.encoder.get_mut())
    }
}
