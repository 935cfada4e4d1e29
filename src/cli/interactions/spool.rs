//! Holds one capture's output until it is that capture's turn, and puts it in order.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

/// Past this many bytes it moves to a temporary file, as the output can be larger than the capture.
const MOST_IN_MEMORY: usize = 4 << 20;

/// Pieces of text, each with a key.
pub(super) struct Spool<Key> {
    file: BufWriter<SpooledTempFile>,
    pieces: Vec<(Key, Range<u64>)>,
    /// The first error in writing.
    error: Option<io::Error>,
}

impl<Key: Ord> Spool<Key> {
    pub(super) fn new() -> Self {
        let file = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(MOST_IN_MEMORY));
        Self { file, pieces: Vec::new(), error: None }
    }

    pub(super) fn len(&self) -> usize {
        self.pieces.len()
    }

    pub(super) fn push(&mut self, key: Key, piece: &[u8]) {
        let start = self.pieces.last().map_or(0, |(_, last)| last.end);
        self.pieces.push((key, start..start + piece.len() as u64));
        self.error = self.error.take().or_else(|| self.file.write_all(piece).err());
    }

    /// In the order of their keys.
    pub(super) fn for_each(self, mut take: impl FnMut(&Key, &[u8]) -> io::Result<()>) -> io::Result<()> {
        let Self { file, mut pieces, error } = self;
        let mut file = error.map_or_else(|| Ok(file.into_inner()?), Err).map_err(|error: io::Error| {
            io::Error::other(format!("cannot write a temporary file in {}: {error}", std::env::temp_dir().display()))
        })?;
        pieces.sort_by(|a, b| a.0.cmp(&b.0));
        let mut piece = Vec::new();
        for (key, range) in pieces {
            piece.resize((range.end - range.start) as usize, 0);
            file.seek(SeekFrom::Start(range.start))?;
            file.read_exact(&mut piece)?;
            take(&key, &piece)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_come_back_in_order_from_the_file() {
        let mut spool = Spool::new();
        for key in [2u8, 0, 1] {
            spool.push(key, &vec![key; MOST_IN_MEMORY / 2 + usize::from(key)]);
        }

        let mut keys = Vec::new();
        let check = |&key: &u8, piece: &[u8]| {
            assert!(piece == vec![key; MOST_IN_MEMORY / 2 + usize::from(key)]);
            keys.push(key);
            Ok(())
        };
        spool.for_each(check).unwrap();

        assert_eq!(keys, [0, 1, 2]);
    }
}
