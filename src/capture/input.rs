//! An open source: its bytes with any compression undone, what kind of file they are, and how far they have been read.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::content::Content;
use super::failure::{read_retrying, refusal};
use super::names;
use super::source::Storage;
use super::{Error, Source};

/// Archives within archives, and likewise layers of compression.
pub(super) const MAX_NESTING: usize = 4;
/// A guard against archive bombs. A real capture unpacks to about five times its size.
const MAX_EXPANSION: u64 = 500;
/// Any file may unpack to this size. It is lower in tests, so that they reach it quickly.
const ALWAYS_ALLOWED: u64 = if cfg!(any(test, fuzzing)) { 4 << 20 } else { 256 << 20 };

pub(super) type Stream = Box<dyn Read + Send>;

/// How many bytes a file of `packed` bytes may unpack to.
pub(super) fn unpacked_size_limit(packed: u64) -> u64 {
    packed.saturating_mul(MAX_EXPANSION).max(ALWAYS_ALLOWED)
}

pub(super) fn past_size_limit() -> io::Error {
    refusal(format!("it unpacks past the limit of {MAX_EXPANSION} times its size"))
}

/// How far a file has been read. A compressed file counts its compressed bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) read: u64,
    /// Unknown for a pipe.
    pub(crate) total: Option<u64>,
}

pub(super) struct Input {
    pub(super) source: Source,
    pub(super) content: Content,
    pub(super) is_compressed: bool,
    stream: Stream,
    taken: Arc<AtomicU64>,
    size: Option<u64>,
}

struct CountingReader(Stream, Arc<AtomicU64>);

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

/// Limits what one layer of compression unpacks to. Every layer has its own limit, as an inner one could read
/// without end and give nothing out.
struct ExpansionLimiter {
    stream: Stream,
    given: u64,
    /// The size of the outermost archive, if there is one; else the bytes taken so far stand for it.
    packed: Option<u64>,
    taken: Arc<AtomicU64>,
}

impl Read for ExpansionLimiter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.given += count as u64;
        let packed = self.packed.unwrap_or_else(|| self.taken.load(Relaxed));
        if self.given > unpacked_size_limit(packed) { Err(past_size_limit()) } else { Ok(count) }
    }
}

impl Input {
    pub(super) fn open(source: &Source) -> Result<Self, Error> {
        Self::try_open(source).map_err(|cause| Error::io(source, cause))
    }

    fn try_open(source: &Source) -> io::Result<Self> {
        let stream: Stream = match &source.storage {
            Storage::Stored(store) => store.open()?,
            Storage::StandardInput => Box::new(io::stdin()),
            Storage::Zip(member) => member.open()?,
            Storage::SevenZip(member) => member.open()?,
            Storage::Tar(member) => member.open()?,
            Storage::Ring(ring) => Box::new(ring.open(source.name())),
            Storage::Unread(_) => Box::new(io::empty()),
        };
        let taken = Arc::<AtomicU64>::default();
        let bounded =
            |stream| Box::new(ExpansionLimiter { stream, given: 0, packed: source.packed, taken: taken.clone() });
        let mut stream: Stream = bounded(Box::new(CountingReader(stream, taken.clone())));
        for layers in 0..=MAX_NESTING {
            let (content, head) = Content::read(&mut stream)?;
            stream = Box::new(io::Cursor::new(head).chain(stream));
            if let Content::Compressed(compression) = content {
                stream = bounded(compression.decode(stream)?);
                continue;
            }
            let is_compressed = layers > 0;
            return Ok(Self { source: source.clone(), content, is_compressed, stream, taken, size: source.size() });
        }
        Err(refusal(format!("its layers of compression are past the limit of {MAX_NESTING}")))
    }

    /// The error for a file that may hold captures, in a form that is not read.
    pub(super) fn not_read(&self) -> Option<Error> {
        let reason = match (self.content, &self.source.storage) {
            (_, Storage::Unread(reason)) => (*reason).to_owned(),
            (Content::Foreign { what, remedy }, _) => format!("it is {what}; {remedy}"),
            (Content::Other, _) => names::why_not_read(self.source.name(), self.is_compressed)?,
            _ => return None,
        };
        Some(Error::not_read(&self.source, reason))
    }

    pub(super) fn has_shrunk(&self) -> bool {
        match &self.source.storage {
            Storage::Stored(store) => store.size().is_some_and(|size| size < self.taken.load(Relaxed)),
            Storage::Zip(member) => member.has_shrunk(),
            Storage::Tar(member) => member.has_shrunk(),
            // A member of a 7z was unpacked whole when it was opened, and a ring buffer deletes its oldest files.
            Storage::StandardInput | Storage::SevenZip(_) | Storage::Ring(_) | Storage::Unread(_) => false,
        }
    }

    pub(super) fn progress(&self) -> Progress {
        let read = self.taken.load(Relaxed);
        Progress { read, total: self.size.map(|size| size.max(read)) }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        read_retrying(&mut self.stream, buffer)
    }
}
