//! An open source: its bytes, unzipped if need be, and how far they have been read.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::read::MultiGzDecoder;

use super::source::Place;
use super::{Error, Source};

type Stream = Box<dyn Read + Send>;

/// Bytes as stored, so a gzip file counts its compressed ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) read: u64,
    /// Unknown for a pipe.
    pub(crate) total: Option<u64>,
}

pub(super) struct Input {
    pub(super) source: Source,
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

impl Input {
    pub(super) fn open(source: &Source) -> Result<Self, Error> {
        Self::try_open(source).map_err(|cause| Error::io(source, cause))
    }

    fn try_open(source: &Source) -> io::Result<Self> {
        let (stream, size): (Stream, _) = match &source.place {
            Place::File(path) => {
                let file = File::open(path)?;
                let about = file.metadata()?;
                (Box::new(file), about.is_file().then_some(about.len()))
            }
            Place::StandardInput => (Box::new(io::stdin()), None),
            Place::Memory(bytes) => (Box::new(io::Cursor::new(bytes.clone())), Some(bytes.as_ref().len() as u64)),
        };
        let taken = Arc::<AtomicU64>::default();
        let mut stream = Counted(stream, taken.clone());
        let mut head = Vec::new();
        stream.by_ref().take(2).read_to_end(&mut head)?;
        let gzip = head == [0x1F, 0x8B];
        let stream = io::Cursor::new(head).chain(stream);
        let stream: Stream = if gzip { Box::new(MultiGzDecoder::new(stream)) } else { Box::new(stream) };
        Ok(Self { source: source.clone(), stream, taken, size })
    }

    pub(super) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }

    pub(super) fn has_shrunk(&self) -> bool {
        let about = self.source.path().and_then(|path| path.metadata().ok());
        about.is_some_and(|about| about.is_file() && about.len() < self.taken.load(Relaxed))
    }

    pub(super) fn progress(&self) -> Progress {
        let read = self.taken.load(Relaxed);
        Progress { read, total: self.size.map(|size| size.max(read)) }
    }
}
