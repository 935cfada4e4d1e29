//! An open source: its bytes with any compression undone, what kind of file they are, and how far they have been read.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::content::Content;
use super::failure::{read_patiently, refusal};
use super::names;
use super::source::Place;
use super::{Error, Source};

/// Archives within archives, and likewise layers of compression.
pub(super) const MAX_NESTING: usize = 4;
/// Captures shrink to about a fifth.
const MAX_EXPANSION: u64 = 500;
/// Tests cannot wait for so much to unpack.
const ALWAYS_ALLOWED: u64 = if cfg!(any(test, fuzzing)) { 4 << 20 } else { 256 << 20 };

pub(super) type Stream = Box<dyn Read + Send>;

/// How many bytes a file of `packed` bytes may unpack to.
pub(super) fn allowance(packed: u64) -> u64 {
    packed.saturating_mul(MAX_EXPANSION).max(ALWAYS_ALLOWED)
}

pub(super) fn past_allowance() -> io::Error {
    refusal(format!("it unpacks past the limit of {MAX_EXPANSION} times its size"))
}

/// Bytes as stored, so a compressed file counts its compressed ones.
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

struct Counted(Stream, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

/// Stops what one layer unpacks to. Each needs its own, as the next can take endless bytes and give none.
struct Bounded {
    stream: Stream,
    given: u64,
    /// The size of the outermost archive, if there is one; else the bytes taken so far stand for it.
    packed: Option<u64>,
    taken: Arc<AtomicU64>,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.given += count as u64;
        let packed = self.packed.unwrap_or_else(|| self.taken.load(Relaxed));
        if self.given > allowance(packed) { Err(past_allowance()) } else { Ok(count) }
    }
}

impl Input {
    pub(super) fn open(source: &Source) -> Result<Self, Error> {
        Self::try_open(source).map_err(|cause| Error::io(source, cause))
    }

    fn try_open(source: &Source) -> io::Result<Self> {
        let stream: Stream = match &source.place {
            Place::Stored(store) => store.open()?,
            Place::StandardInput => Box::new(io::stdin()),
            Place::Zip(member) => member.open()?,
            Place::SevenZip(member) => member.open()?,
            Place::Tar(member) => member.open()?,
            Place::Ring(ring) => Box::new(ring.open(source.name())),
            Place::Unread(_) => Box::new(io::empty()),
        };
        let taken = Arc::<AtomicU64>::default();
        let bounded = |stream| Box::new(Bounded { stream, given: 0, packed: source.packed, taken: taken.clone() });
        let mut stream: Stream = bounded(Box::new(Counted(stream, taken.clone())));
        for layers in 0..=MAX_NESTING {
            let (content, head) = Content::read(&mut stream)?;
            stream = Box::new(io::Cursor::new(head).chain(stream));
            if let Content::Compressed(compression) = content {
                stream = bounded(compression.decode(stream)?);
                continue;
            }
            let (source, size) = (source.clone(), source.size());
            return Ok(Self { source, content, is_compressed: layers > 0, stream, taken, size });
        }
        Err(refusal(format!("its layers of compression are past the limit of {MAX_NESTING}")))
    }

    /// The error for a file that may hold captures, in a form that is not read.
    pub(super) fn not_read(&self) -> Option<Error> {
        let reason = match (self.content, &self.source.place) {
            (_, Place::Unread(reason)) => (*reason).to_owned(),
            (Content::Foreign { what, remedy }, _) => format!("it is {what}; {remedy}"),
            (Content::Other, _) => names::why_not_read(self.source.name(), self.is_compressed)?,
            _ => return None,
        };
        Some(Error::not_read(&self.source, reason))
    }

    pub(super) fn has_shrunk(&self) -> bool {
        match &self.source.place {
            Place::Stored(store) => store.size().is_some_and(|size| size < self.taken.load(Relaxed)),
            Place::Zip(member) => member.has_shrunk(),
            Place::Tar(member) => member.has_shrunk(),
            // A member of a 7z was unpacked whole when it was opened, and a ring sheds its oldest files.
            Place::StandardInput | Place::SevenZip(_) | Place::Ring(_) | Place::Unread(_) => false,
        }
    }

    pub(super) fn progress(&self) -> Progress {
        let read = self.taken.load(Relaxed);
        Progress { read, total: self.size.map(|size| size.max(read)) }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        read_patiently(&mut self.stream, buffer)
    }
}
