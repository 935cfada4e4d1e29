//! Where a recording's bytes go. Unlike other outputs it grows in place, so that a kill loses nothing.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, bail};

use crate::files::output;

pub(crate) trait Destination: Send {
    /// Hands whole records to the system in one write.
    fn append(&mut self, records: &[u8]) -> io::Result<()>;

    /// Replaces a record with one of the same length, where that can be done.
    fn correct(&mut self, _offset: u64, _record: &[u8]) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a new file, or opens a stream. It refuses a file that exists.
pub(super) fn create(path: &Path) -> anyhow::Result<Box<dyn Destination>> {
    output::refuse_terminal(path, "a pcap")?;
    let failure = || format!("{} cannot be written", path.display());
    if path == Path::new("-") {
        return Ok(Box::new(Stream(io::stdout())));
    }
    let is_filled_file = path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0);
    if output::is_stream(path) && !is_filled_file {
        return Ok(Box::new(Stream(File::options().write(true).open(path).with_context(failure)?)));
    }
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} already exists, and a recording never overwrites a file; choose another name", path.display())
        }
        file => Ok(Box::new(NewFile { file: file.with_context(failure)?, length: 0 })),
    }
}

struct NewFile {
    file: File,
    /// Of its whole records.
    length: u64,
}

impl Destination for NewFile {
    fn append(&mut self, records: &[u8]) -> io::Result<()> {
        // A full disk can take a part of a record.
        self.file.write_all(records).inspect_err(|_| _ = self.file.set_len(self.length))?;
        self.length += records.len() as u64;
        Ok(())
    }

    fn correct(&mut self, offset: u64, record: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(record)?;
        self.file.seek(SeekFrom::Start(self.length)).map(drop)
    }
}

struct Stream<W>(W);

impl<W: Write + Send> Destination for Stream<W> {
    fn append(&mut self, records: &[u8]) -> io::Result<()> {
        self.0.write_all(records)?;
        self.0.flush()
    }
}

/// A recording in memory, whose clones share their bytes.
#[cfg(any(test, fuzzing))]
#[derive(Clone)]
pub(crate) struct Memory {
    bytes: std::sync::Arc<std::sync::Mutex<Vec<u8>>>,
    capacity: usize,
}

#[cfg(any(test, fuzzing))]
impl Memory {
    pub(crate) fn with_room_for(capacity: usize) -> Self {
        Self { bytes: Default::default(), capacity }
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.bytes.lock().unwrap().clone()
    }
}

#[cfg(any(test, fuzzing))]
impl Destination for Memory {
    fn append(&mut self, records: &[u8]) -> io::Result<()> {
        let mut bytes = self.bytes.lock().unwrap();
        if bytes.len() + records.len() > self.capacity {
            return Err(ErrorKind::StorageFull.into());
        }
        bytes.extend(records);
        Ok(())
    }

    fn correct(&mut self, offset: u64, record: &[u8]) -> io::Result<()> {
        self.bytes.lock().unwrap()[offset as usize..][..record.len()].copy_from_slice(record);
        Ok(())
    }
}
