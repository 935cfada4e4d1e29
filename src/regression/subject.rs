//! A capture under test: its hash, its place and its replay.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::error::Error;
use super::place::CompanionPaths;
use crate::capture::{self, Source};

/// An archive's member up to this size is kept in memory, since it is read twice and a 7z cannot seek back.
const LARGEST_HELD: u64 = 64 << 20;

pub(super) struct CaptureUnderTest {
    /// It can be read more than once.
    pub(super) source: Source,
    pub(super) place: CompanionPaths,
}

impl CaptureUnderTest {
    /// The capture in a folder or archive of one, or else `source` itself.
    pub(super) fn only_one(source: &Source) -> Source {
        match source.path().map(|path| capture::discover(&[path])).as_deref() {
            Some([Ok(only)]) => only.clone(),
            _ => source.clone(),
        }
    }

    pub(super) fn open(source: &Source) -> Result<Self, Error> {
        if source.path().is_some_and(|path| !path.exists()) {
            // This gives the usual error for a missing capture.
            capture::bytes(source)?;
        }
        let place = CompanionPaths::of(source)?;
        let mut source = source.clone();
        if source.path().is_none() {
            let mut bytes = Vec::new();
            match capture::bytes(&source)?.take(LARGEST_HELD).read_to_end(&mut bytes) {
                Ok(size) if (size as u64) < LARGEST_HELD => source = Source::memory(source.name(), bytes),
                Err(error) if !capture::is_damage(&error) => {
                    return Err(capture::Error::unreadable(&source, error).into());
                }
                // A damaged member is read from the archive again, so that the replay reports the damage.
                _ => {}
            }
        }
        Ok(Self { source, place })
    }

    /// The hash of the unpacked content, as far as it can be read.
    pub(super) fn hash(&self) -> Result<String, Error> {
        let mut digest = Sha256::new();
        read_content(&self.source, |bytes| {
            digest.update(bytes);
            Ok(())
        })?;
        Ok(hash_text(digest))
    }
}

/// Gives a capture's bytes to `take`, up to any damage. A failure of this machine is an error.
pub(super) fn read_content(source: &Source, mut take: impl FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error> {
    let mut input = capture::bytes(source)?;
    let mut buffer = vec![0; 64 << 10];
    loop {
        match input.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if !capture::is_damage(&error) => {
                return Err(capture::Error::unreadable(source, error).into());
            }
            Ok(0) | Err(_) => return Ok(()),
            Ok(count) => take(&buffer[..count])?,
        }
    }
}

/// `None` if the file cannot be read.
pub(super) fn hash_of_file(path: &Path) -> Option<String> {
    let mut file = io::BufReader::with_capacity(64 << 10, File::open(path).ok()?);
    let mut digest = Sha256::new();
    while let Some(bytes) = Some(file.fill_buf().ok()?).filter(|bytes| !bytes.is_empty()) {
        digest.update(bytes);
        let count = bytes.len();
        file.consume(count);
    }
    Some(hash_text(digest))
}

fn hash_text(digest: Sha256) -> String {
    format!("sha256:{}", hex::encode(digest.finalize()))
}

/// Quotes an argument for the platform's shell, if it needs that.
pub(super) fn shell_word(word: &str) -> String {
    match cfg!(windows) {
        true if word.contains([' ', '&', '(', ')', '\'', ';', '{']) => format!("\"{}\"", word.replace('"', "\\\"")),
        true => word.to_owned(),
        false => shell_words::quote(word).into_owned(),
    }
}
