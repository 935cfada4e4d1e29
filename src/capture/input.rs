//! An open source: its bytes with any gzip undone, what kind of file they are, and how far they have been read.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use flate2::read::MultiGzDecoder;

use super::records::starts_a_capture;
use super::source::Place;
use super::{Error, Source};

/// Archives within archives, and likewise layers of gzip.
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
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it unpacks past the limit of {MAX_EXPANSION} times its size"))
}

/// Bytes as stored, so a gzip file counts its compressed ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) read: u64,
    /// Unknown for a pipe.
    pub(crate) total: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Empty,
    Capture,
    Zip,
    SevenZip,
    Other,
}

pub(super) struct Input {
    pub(super) source: Source,
    pub(super) content: Content,
    pub(super) is_gzip: bool,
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
        };
        let taken = Arc::<AtomicU64>::default();
        let bounded = |stream| Box::new(Bounded { stream, given: 0, packed: source.packed, taken: taken.clone() });
        let mut stream: Stream = bounded(Box::new(Counted(stream, taken.clone())));
        for layers in 0..=MAX_NESTING {
            let mut head = Vec::new();
            stream.by_ref().take(6).read_to_end(&mut head)?;
            let content = match head[..] {
                [0x1F, 0x8B, 8, ..] => None,
                [] => Some(Content::Empty),
                [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Content::Zip),
                [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C] => Some(Content::SevenZip),
                _ if starts_a_capture(&head) => Some(Content::Capture),
                _ => Some(Content::Other),
            };
            stream = Box::new(io::Cursor::new(head).chain(stream));
            let Some(content) = content else {
                stream = bounded(Box::new(MultiGzDecoder::new(stream)));
                continue;
            };
            let (source, size) = (source.clone(), source.size());
            return Ok(Self { source, content, is_gzip: layers > 0, stream, taken, size });
        }
        Err(io::Error::other(format!("its layers of gzip are past the limit of {MAX_NESTING}")))
    }

    pub(super) fn has_shrunk(&self) -> bool {
        match &self.source.place {
            Place::Stored(store) => store.size().is_some_and(|size| size < self.taken.load(Relaxed)),
            Place::Zip(member) => member.has_shrunk(),
            // A member of a 7z was unpacked whole when it was opened.
            Place::StandardInput | Place::SevenZip(_) => false,
        }
    }

    pub(super) fn progress(&self) -> Progress {
        let read = self.taken.load(Relaxed);
        Progress { read, total: self.size.map(|size| size.max(read)) }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}
