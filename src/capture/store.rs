//! Bytes that can be read from any offset, and by several threads at once, as an archive's must.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::failure::{is_damage, read_retrying, temporary_folder_failed};

pub(super) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

#[derive(Clone)]
pub(super) enum Store {
    /// It is opened anew for each use, so that thousands of archives do not keep thousands of files open.
    File(Arc<Path>),
    Memory(Bytes),
    Spooled(Slice),
}

#[derive(Clone)]
pub(super) struct Bytes(Arc<Cow<'static, [u8]>>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Store {
    pub(super) fn memory(bytes: Cow<'static, [u8]>) -> Self {
        Self::Memory(Bytes(Arc::new(bytes)))
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn ReadSeek>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Memory(bytes) => Box::new(io::Cursor::new(bytes.clone())),
            Self::Spooled(slice) => Box::new(slice.clone()),
        })
    }

    pub(super) fn size(&self) -> Option<u64> {
        match self {
            Self::File(path) => path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()),
            Self::Memory(bytes) => Some(bytes.as_ref().len() as u64),
            Self::Spooled(slice) => Some(slice.length),
        }
    }
}

/// One nameless temporary file, for the archives that come out of a pipe or of other archives.
#[derive(Default)]
pub(super) struct Spool {
    file: Option<Arc<Mutex<File>>>,
    length: u64,
}

impl Spool {
    /// Returns what could be read of `bytes`, and the damage that ended them early.
    pub(super) fn add(&mut self, bytes: &mut dyn Read) -> io::Result<(Store, Option<io::Error>)> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(Mutex::new(tempfile::tempfile().map_err(temporary_folder_failed)?))),
        };
        let mut slice = Slice { file: file.clone(), start: self.length, length: 0, position: 0 };
        // `bytes` may come from this very file, so the lock is not held while they are read.
        let damage = copy_to_temporary(bytes, |part| {
            slice.with_file_at(slice.length, |file| io::Write::write_all(file, part))?;
            slice.length += part.len() as u64;
            Ok(())
        })?;
        self.length += slice.length;
        Ok((Store::Spooled(slice), damage))
    }
}

/// Hands all of `bytes` to `write`. Returns the damage that ended them early; any other failure is an error.
pub(super) fn copy_to_temporary(
    bytes: &mut dyn Read,
    mut write: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<Option<io::Error>> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match read_retrying(bytes, &mut buffer) {
            Ok(0) => return Ok(None),
            Ok(count) => write(&buffer[..count]).map_err(temporary_folder_failed)?,
            Err(error) if is_damage(&error) => return Ok(Some(error)),
            Err(error) => return Err(error),
        }
    }
}

#[derive(Clone)]
pub(super) struct Slice {
    file: Arc<Mutex<File>>,
    start: u64,
    length: u64,
    position: u64,
}

impl Slice {
    fn with_file_at<T>(&self, position: u64, act: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + position))?;
        act(&mut file)
    }
}

impl Read for Slice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = self.position.min(self.length);
        let count = self.with_file_at(position, |file| read_retrying(&mut file.take(self.length - position), buffer));
        let count = count.map_err(temporary_folder_failed)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Slice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
