//! Tells damage to a file from the other reasons why reading it can fail.
//!
//! What comes before damage is kept, and the capture is reported as damaged. A failure of this machine, or a limit,
//! says nothing about the capture, so it is an error.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct NotDamage(String);

/// An error that is not damage.
pub(super) fn refusal(cause: impl Into<String>) -> io::Error {
    io::Error::other(NotDamage(cause.into()))
}

pub(super) fn temporary_folder_failed(cause: io::Error) -> io::Error {
    let folder = tempfile::env::temp_dir();
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    refusal(format!(
        "the temporary folder {} cannot be used to unpack it: {cause}; make room there, or set {variable} to another",
        folder.display()
    ))
}

/// Whether an error from reading a capture's bytes is the fault of those bytes.
pub(crate) fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_none() && !error.get_ref().is_some_and(|inner| inner.is::<NotDamage>())
}

pub(super) fn is_cut(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::UnexpectedEof
}

pub(super) fn copy_of(error: &io::Error) -> io::Error {
    if is_damage(error) { io::Error::new(error.kind(), error.to_string()) } else { refusal(error.to_string()) }
}

/// Remembers what happened to a decoder's input, as decoders reword its errors or take them for damage.
#[derive(Clone, Default)]
pub(super) struct InputMonitor(Arc<Mutex<InputStatus>>);

#[derive(Default)]
struct InputStatus {
    error: Option<io::Error>,
    has_ended: bool,
}

impl InputMonitor {
    fn status(&self) -> MutexGuard<'_, InputStatus> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn watch<R>(&self, input: R) -> Monitored<R> {
        Monitored { input, monitor: self.clone() }
    }

    /// The input's first error.
    pub(super) fn error(&self) -> Option<io::Error> {
        self.status().error.as_ref().map(copy_of)
    }

    /// The input's error if it had one, and else the decoder's.
    pub(super) fn true_cause(&self, error: io::Error) -> io::Error {
        self.error().unwrap_or(error)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.status().has_ended
    }
}

pub(super) struct Monitored<R> {
    input: R,
    monitor: InputMonitor,
}

impl<R: Read> Read for Monitored<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = read_retrying(&mut self.input, buffer);
        let mut status = self.monitor.status();
        match &result {
            Ok(count) => status.has_ended = *count == 0 && !buffer.is_empty(),
            Err(error) => _ = status.error.get_or_insert_with(|| copy_of(error)),
        }
        result
    }
}

/// A seek fails when a damaged archive asks for an impossible place, so its errors are not remembered.
impl<R: Seek> Seek for Monitored<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to).map_err(|cause| io::Error::other(cause.to_string()))
    }
}

/// Reads again if a signal interrupts.
pub(super) fn read_retrying(input: &mut (impl Read + ?Sized), buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match input.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
