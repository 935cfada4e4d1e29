//! The bytes of a file that have been read and not yet parsed.

use std::io::{self, Read};

use super::frames::CaptureItem;

/// Small enough to stay in the processor's cache.
const CHUNK: usize = 128 << 10;

#[derive(Default)]
pub(super) struct ReadBuffer {
    bytes: Vec<u8>,
    /// `bytes[start..end]` is not yet parsed.
    start: usize,
    end: usize,
    /// Where `bytes[0]` lies in the file.
    offset: u64,
    /// Whether the last read found no more bytes. A file that grows can have more later.
    pub(super) is_drained: bool,
}

impl ReadBuffer {
    /// Reads once more, after what is not yet parsed.
    pub(super) fn fill(&mut self, input: &mut impl Read) -> io::Result<()> {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            self.offset += self.start as u64;
            self.end -= self.start;
            self.start = 0;
        }
        self.bytes.resize(self.bytes.len().max(self.end + CHUNK), 0);
        self.is_drained = true;
        let count = input.read(&mut self.bytes[self.end..][..CHUNK])?;
        self.end += count;
        self.is_drained = count == 0;
        Ok(())
    }

    #[inline]
    pub(super) fn unparsed(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Marks the next bytes as parsed, and returns them.
    #[inline]
    pub(super) fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.bytes[self.start - count..self.start]
    }

    pub(super) fn take_all(&mut self) -> &[u8] {
        self.take(self.end - self.start)
    }

    /// Where the first byte that is not yet parsed lies in the file.
    pub(super) fn position(&self) -> u64 {
        self.offset + self.start as u64
    }

    /// Ends a file of binary records, and says what is wrong with the bytes that are left.
    pub(super) fn finish_records(&mut self, damage: Option<DamagedStretch>) -> Option<CaptureItem<'static>> {
        let bytes_left = self.take_all().len();
        match damage {
            Some(damage) => Some(CaptureItem::Damage(damage.describe(self))),
            None => (bytes_left > 0).then(|| CaptureItem::Cut(describe_cut(bytes_left))),
        }
    }
}

/// A stretch of a binary file in which no record can be read.
pub(super) struct DamagedStretch {
    pub(super) start: u64,
    pub(super) cause: String,
}

impl DamagedStretch {
    /// The sentence for a stretch that ends where the buffer now stands.
    pub(super) fn describe(self, buffer: &ReadBuffer) -> String {
        let length = buffer.position() - self.start;
        format!("At byte {} of the file {}; {length} bytes were passed over.", self.start, self.cause)
    }
}

/// The sentence for a binary file that ends in the middle of a record.
pub(super) fn describe_cut(bytes_left: usize) -> String {
    format!("The file is cut short: it ends in the middle of a record, {bytes_left} bytes after its start.")
}
